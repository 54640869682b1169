"""The functions that the package exports, and nothing else."""
