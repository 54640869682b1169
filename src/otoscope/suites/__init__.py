"""Reading, writing and checking suites, their transcripts and files of replies."""
