"""Files as numbered lines or rows, and finding or replacing a quote in them."""
