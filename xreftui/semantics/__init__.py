"""What each use of a name means. It reads no source text and names no language. `resolver.py` is the place to start."""
