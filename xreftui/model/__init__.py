"""The nouns that every package shares. Imports nothing else of ours."""
