"""Rows of the form `12 text`, which OpenGrok and Kythe share with recipes and tables of contents."""

from itertools import chain

from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import NUMBER, looks_like_code, pattern

ROW = pattern(rb"(%s)(?: (.*))?\Z" % NUMBER)
SCOPE_BYTES = 200

_SCOPE_NAME = pattern(rb"[^ ]{1,%d}|operator(?: [^ ]{1,40}){1,4}" % SCOPE_BYTES)
_SCOPED = pattern(rb"(?:  |[;{}] )in (?:operator )?[^ ]{1,200}\(\)(?:  ?[a-z]+(?: in \S+)?)?\Z")
_DATE_OR_CLOCK = pattern(rb"[\w ,/-]{0,16}\d\d:\d\d:\d\d")
_LONGEST_FILE = 5_000_000  # a greater number is a timestamp or an identifier


def has_scope(text: bytes) -> bool:
    """Whether `text` ends in what can only be an OpenGrok scope."""
    return b"()" in text and bool(_SCOPED.search(text[-600:]))


def is_mostly_scoped(rows: list[tuple[int, bytes]]) -> bool:
    return 3 * sum(has_scope(text) for _, text in rows) > len(rows)


def cut_scope(text: bytes) -> tuple[bytes, bytes | None]:
    """`text` less what may be a scope and one space, and the name in that scope."""
    text = text.removesuffix(b" ")
    code, found, name = text[:-2].rpartition(b" in ") if text.endswith(b"()") else (b"", b"", b"")
    return (code, name) if found and _SCOPE_NAME.fullmatch(name) else (text, None)


def code_rows(first: Line, window: Window) -> list[Line]:
    """The rows from `first` on that show it to be a hit: rising numbers before mostly code. Empty if there are none."""
    rows: list[Line] = []
    previous = code = 0
    for line in chain([first], (line for line in window.ahead() if line.number > first.number)):
        row = ROW.match(line.text)
        if not row or not row[2] or not previous <= int(row[1]) <= _LONGEST_FILE or _DATE_OR_CLOCK.match(row[2]):
            break
        previous = int(row[1])
        rows.append(line)
        code += looks_like_code(row[2])
        if has_scope(line.text) or (2 * code > len(rows) and (code > 1 or line.text.endswith((b";", b"{")))):
            return rows
    return rows if 2 * code > len(rows) else []
