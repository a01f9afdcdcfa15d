"""C and C++.

`reading/` turns texts into the columns of facts that the index keeps. `lowering/` makes scopes, definitions and uses of
those on demand, and parses only the declaration or expression that is asked about. `rules.py` and `meaning/` say what
a name means.
"""
