"""`otoscope build annotate`: from recordings to timed, speaker-labelled clips."""
