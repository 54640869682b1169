"""`otoscope build synth`: suites voiced from scripts, with exact turns and evidence."""
