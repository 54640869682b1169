"""Encrypting a held-out suite, with a public sample beside it."""
