"""What follows `@` in a condition's name."""
