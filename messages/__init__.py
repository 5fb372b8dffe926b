"""Immutable values: all that actors say to each other."""
