"""The user's source files: finding, parsing and re-anchoring."""
