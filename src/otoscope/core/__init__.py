"""Frozen values and the errors that every other package shares. No I/O."""
