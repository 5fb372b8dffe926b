"""Pure decisions: verifying, matching objections, the gate, the debate, merging lists."""
