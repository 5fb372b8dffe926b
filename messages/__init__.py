"""Immutable values: all that actors say to each other, and what is stored."""
