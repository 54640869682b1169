"""A run as people and programs read it: the terminal, JSON and HTML."""
