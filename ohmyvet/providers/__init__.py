"""One call to a model: its wire format, its price, its answer, and what an error means."""
