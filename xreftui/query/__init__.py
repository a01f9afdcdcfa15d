"""The query language, fuzzy ranking and evaluation."""
