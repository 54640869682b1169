"""Forms and tool calls: reading them from a reply, and comparing them with those expected, by value."""
