"""How each language writes what is said, so that an error rate charges only for what was misheard."""
