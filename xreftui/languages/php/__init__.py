"""PHP."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {"php": Conventions(exits="return|goto|throw|exit|die", called_unasked=r"__\w+|.*\)", ignores_case=True)}
