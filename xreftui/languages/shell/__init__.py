"""Shell scripts, as Bash reads them."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {"shell": Conventions(exits="return|exit", called_unasked="main|command_not_found_handle")}
