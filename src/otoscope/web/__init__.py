"""The review app and the sealed-suite server."""
