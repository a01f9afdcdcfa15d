"""C#."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {
    "csharp": Conventions(exits="return|goto|throw|yield break", called_unasked=r"Main|~.*|operator\b.*|this\[\]")
}
