"""Reading a reply's text: markup, numbers, options, assertions and citations."""
