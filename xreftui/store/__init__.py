"""The loaded references, in columns."""
