"""Frozen models: all that actors say to each other."""
