"""Lua."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {"lua": Conventions(exits=r"return|goto|error(?=\()", called_unasked=r"__\w+|.*\)")}
