"""Asking with a store, retries and scheduling; the run folder."""
