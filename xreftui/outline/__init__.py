"""Grouping, order and folds: which row shows what."""
