"""Ruby."""

from xreftui.languages.conventions import Conventions

_HOOKS = (
    r"initialize\w*|(?:method|const)_missing|respond_to_missing\?|to_(?:s|str|a|ary|h|hash|proc)|inspect|hash|eql\?"
    r"|each|coerce|included|extended|prepended|inherited|\W+|.*\)"
)

CONVENTIONS = {"ruby": Conventions(exits="return|raise|throw", called_unasked=_HOOKS)}
