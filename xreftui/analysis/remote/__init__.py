"""Asking a code-search server: OpenGrok or Zoekt."""
