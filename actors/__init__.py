"""Writer, critic, reviser, verifier, budget and supervisor, and the paid step that they share."""
