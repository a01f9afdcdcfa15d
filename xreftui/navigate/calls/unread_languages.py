"""Files that may call a function, though xreftui has no reader for them."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from xreftui.index.index import Index
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import language_of

_INTERPRETERS = {
    "python": rb"python",
    "ruby": rb"ruby",
    "javascript": rb"node|deno|bun",
    "php": rb"php",
    "lua": rb"lua",
    "shell": rb"\b(?:ba|da|k|z)?sh\b",
}


def unread_callers(index: Index, paths: Iterable[str], grammar: str) -> Iterator[BlindSpot]:
    """Those of `paths`, which have a function's name, that can call a function in that grammar."""
    for path in paths:
        if grammar in language_of(path).calls.split():
            yield BlindSpot(path, "has the name, and its language is not read")
        elif grammar in _INTERPRETERS and "." not in posixpath.basename(path):
            first_line = index.text(path).partition(b"\n")[0]
            if first_line.startswith(b"#!") and re.search(_INTERPRETERS[grammar], first_line):
                yield BlindSpot(path, "has the name, and a script with no extension is not read")
