"""The five-call pipeline as each peer would write it. Each runs in its own environment."""
