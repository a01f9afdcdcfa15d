"""Python."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {"python": Conventions(exits="return|raise", called_unasked=r"__\w+__|main")}
