"""What a model is shown for an item: prompts, transcripts, the cascade and long-audio windows."""
