"""Request in, reply out: one folder a provider."""
