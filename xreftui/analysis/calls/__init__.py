"""Callers and callees: one level, a walk of many, and the chains between two functions."""
