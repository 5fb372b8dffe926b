"""Whether a critic earns its cost: scores, comparisons, rules, probes and tuning."""
