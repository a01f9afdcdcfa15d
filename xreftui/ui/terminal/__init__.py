"""Owning the terminal: its streams, its signals, and the bytes that it sends."""
