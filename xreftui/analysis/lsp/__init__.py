"""Exact answers from a language server."""
