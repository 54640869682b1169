"""The server of a sealed suite."""
