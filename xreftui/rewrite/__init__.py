"""Planned edits to source files: their diff, applying them, and undoing them. No line is ever added or removed."""
