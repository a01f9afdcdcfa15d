"""Files that talk about code and hold none, so that a name in them is no use of it."""

import posixpath
import re

_PROSE = frozenset((".md", ".markdown", ".rst", ".txt", ".adoc", ".tex", ".po", ".log", ".patch", ".diff"))
_PROSE_NAMES = re.compile(r"(readme|changelog|changes|news|todo|tags|cscope|g?r?tags)(\.out)?", re.IGNORECASE)


def is_prose(path: str) -> bool:
    name = posixpath.basename(path)
    return posixpath.splitext(name)[1].lower() in _PROSE or bool(_PROSE_NAMES.fullmatch(name))
