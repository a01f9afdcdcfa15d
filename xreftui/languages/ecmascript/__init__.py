"""JavaScript, TypeScript and TSX."""

from xreftui.languages.conventions import Conventions

# A test's callback has a name that ends in a bracket, and so has a method whose key is a symbol.
_CONVENTIONS = Conventions(called_unasked=r"constructor|main|toString|toJSON|valueOf|.*[)\]]")

CONVENTIONS = dict.fromkeys(("javascript", "typescript", "tsx"), _CONVENTIONS)
