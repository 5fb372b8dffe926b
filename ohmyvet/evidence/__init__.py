"""Files as numbered lines, and finding a quote in them."""
