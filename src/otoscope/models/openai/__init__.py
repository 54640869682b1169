"""OpenAI's chat completions, and the dialects of compatible servers."""
