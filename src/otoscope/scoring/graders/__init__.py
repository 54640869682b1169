"""Settling a reply that the rules are unsure of, by asking a model."""
