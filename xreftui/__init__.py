"""A terminal browser for code cross-references.

The public surface is the command line and `__version__`. Every module below is internal.
"""

__version__ = "0.1.0"
