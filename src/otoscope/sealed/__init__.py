"""A held-out suite: sealing it, serving it, and running a model against its server."""
