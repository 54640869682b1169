"""Files that survive a crash, and the cache that runs share."""
