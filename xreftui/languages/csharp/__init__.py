"""C#."""

from xreftui.languages.conventions import Conventions

_CALLED_UNASKED = r"Main|~.*|operator\b.*|this\[\]|Deconstruct|Get(?:Async)?Enumerator|GetAwaiter|PrintMembers"

CONVENTIONS = {"csharp": Conventions(exits="return|goto|throw|yield break", called_unasked=_CALLED_UNASKED)}
