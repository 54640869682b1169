"""`otoscope build screen`: which items of a suite need repair."""
