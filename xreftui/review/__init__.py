"""Marks, notes and comparison with an earlier listing."""
