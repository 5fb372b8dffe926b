"""Whether a critic earns its cost: scorers, comparison, rules and the probe."""
