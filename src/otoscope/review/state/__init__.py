"""What people do to a suite or a run: write and check items, answer them, and judge replies."""
