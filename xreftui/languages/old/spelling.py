"""Reads the text of types and imports, which languages spell so much alike that their trees are not needed."""

import re
from collections.abc import Iterator
from functools import lru_cache

from xreftui.syntax.facts import Import

_NOISE = re.compile(
    r"&\s*'\w+|'\w+\s*,|\b(?:mut|dyn|impl|const|readonly|ref|out|in|extends|final)\s|@\w+|^\s*:|[&*?!\"']|\.\.\."
    r"|\|\s*(?:None|null|undefined)\b|\b(?:None|null|undefined)\s*\|"
)
_GO_ELEMENTS = re.compile(r"^(?:\[\w*\]|map\[[\w.]+\])+")
_TYPE = re.compile(r"(?:[\w$]*(?:\.|::|\\))*([\w$]+)(?:[<\[](.*)[>\]])?", re.DOTALL)
_BRACKETED = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_KEYED = re.compile(r"(?i).*(map|mapping|dict|dictionary|record)")
_SEQUENCE = re.compile(r"(?i).*(array|list|set|vec|deque|sequence|collection|iterable|iterator|enumerable)")
_UNTOLD = {"var", "dynamic", "any", "Any", "unknown", "mixed", "Union"}
_TRANSPARENT = {"Optional", "Final", "ClassVar", "Annotated"}


@lru_cache(maxsize=4096)
def type_named(text: str) -> str:
    """`Pool` for `&mut a::Pool` or `Pool | None`, `List<Pool` for `List<Pool>`; empty if it is not one named type.

    The argument of a map is the type of its values, as that is what a subscript gives.
    """
    match = _TYPE.fullmatch(_GO_ELEMENTS.sub("", "".join(_NOISE.sub("", text).split())))
    if not match or match[1] in _UNTOLD:
        return ""
    name, inside = match.groups()
    if inside is None:
        return name
    if not inside:
        return f"Array<{name}"
    arguments = _BRACKETED.sub("", _BRACKETED.sub("", inside)).split(",")
    argument = type_named(arguments[-1 if _KEYED.fullmatch(name) else 0])
    if name in _TRANSPARENT and text.rstrip("\"'").endswith("]"):  # Python's
        return argument if "," in inside else type_named(inside)
    return f"{name}<{argument}" if argument else name


def element_of(declared: str) -> str:
    """The type of what a loop takes from a `type_named`, if that is sure."""
    name, _, argument = declared.partition("<")
    return argument if _SEQUENCE.fullmatch(name) else ""


def class_named(text: str) -> str:
    """`Pool`, from `Pool`, `&mut a::Pool<T>` or the receiver `(p *Pool[T])`."""
    words = re.findall(r"[\w$]+", re.split(r"(?<=\w)[<\[]", text)[0])
    return str(words[-1]) if words else text


_COMMENT = re.compile(r"(?:#|//).*|/\*(?s:.*?)\*/|\\\r?\n|[()]|\b(?:type|function|const)\s+(?!as\b)")
_GROUP = re.compile(r"(?<![\w:\\])([\w:\\]*)\{([^{}]*)\}")
_ITEM = re.compile(r"\s*(?:(\S*)(?:\.|::|\\))?([\w$*]+)(?:(?:\s+as\s+|\s*:\s+)([\w$]+))?\s*")


def imports_in(match: re.Match[str], name: str) -> Iterator[Import]:
    """See `rules.Imports`."""
    groups = match.groupdict("")
    module, names = groups.get("module", ""), _COMMENT.sub("", groups.get("names", ""))
    if "names" not in groups:
        yield Import(module, name, groups.get("alias", ""))
    count = 1
    while count:
        names, count = _GROUP.subn(lambda group: ",".join(group[1] + one.strip() for one in group[2].split(",")), names)
    for item in names.split(","):
        if parts := _ITEM.fullmatch(item.replace("::self", "")):
            path, last, alias = parts.groups("")
            yield Import(module or path, last, groups.get("alias") or alias or last.strip("*"))
