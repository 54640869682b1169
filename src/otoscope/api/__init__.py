"""What the package exports: run, score and their kin."""
