"""Wire formats, prices, and what an error means."""
