"""The parts of the reader. Each extends the one before it: types, patterns, expressions, macros."""
