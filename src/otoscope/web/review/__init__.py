"""The review app: a loopback server, and the page in `static/`."""
