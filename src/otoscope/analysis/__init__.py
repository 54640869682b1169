"""From results to tables: intervals, paired tests and the diagnosis. Calls no model."""
