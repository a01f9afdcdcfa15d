"""The one door to what the code means. Plain data goes in and comes out; `analysis.py` is the place to start."""
