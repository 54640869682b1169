"""CTranslate2, the engine of Whisper and T5: converting checkpoints for it, and running them on a GPU."""
