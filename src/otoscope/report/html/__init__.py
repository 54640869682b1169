"""The HTML pages, and the recordings that they play."""
