"""Find out where a speech or audio model fails."""

__version__ = "0.1.0"
