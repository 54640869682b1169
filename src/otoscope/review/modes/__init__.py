"""One file for each kind of work that the page offers."""
