"""`otoscope build overlap`: which transcripts and questions of a suite occur in a corpus."""
