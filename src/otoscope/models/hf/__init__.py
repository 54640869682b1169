"""Checkpoints that run in this process, on transformers."""
