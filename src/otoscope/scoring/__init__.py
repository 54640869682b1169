"""Pure functions of an item and a reply."""
