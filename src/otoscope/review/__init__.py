"""The review app: its state on disk, a loopback server, and the page in `static/`."""
