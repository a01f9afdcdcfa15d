"""The one door to what code means. `analysis.Analysis` takes questions and gives plain data."""
