"""The only code that decodes or encodes sound and pictures."""
