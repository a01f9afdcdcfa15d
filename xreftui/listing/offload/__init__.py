"""Parsing a large listing in a second process."""
