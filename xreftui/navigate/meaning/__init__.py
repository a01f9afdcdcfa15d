"""Which definition a name means, from the facts of files alone.

Where they do not settle it, every candidate stays: to leave out the right one is worse than to be unsure.
"""
