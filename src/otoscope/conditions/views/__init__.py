"""What each unmodified condition shows of an item."""
