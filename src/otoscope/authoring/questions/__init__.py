"""`otoscope build questions`: from annotations to a suite."""
