"""One input line, cleaned of what terminals and browsers add, and a view of the lines that follow it."""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator

from xreftui.listing.shapes import pattern

LOOKAHEAD = 32
NO_BREAK_SPACE = b"\xc2\xa0"
ESCAPE = 0x1B

_COLOUR = pattern(rb"\x1b\[[\d;]*+[mK]|\x1b\]8;[^\x07\x1b]*+(?:\x07|\x1b\\)")
# Escapes are the producer's if they come in the first field or in grep's or rg's own spelling. Others are source text.
_COLOURED = pattern(rb"\A\s*+[^\s:\x1b]*+\x1b|m\x1b\[K|\x1b\[0m\x1b\[1m\x1b\[31m")
_RED = pattern(rb"\x1b\[(?:0?1;)?31m(?:\x1b\[(?:K|1m))?([^\x1b]++)")


class Line:
    """`text` is `raw` with no colours, no-break spaces or outer white space; `indent` is what it lost on the left."""

    __slots__ = ("after_blank", "indent", "number", "raw", "text")

    def __init__(self, number: int, raw: bytes, after_blank: bool) -> None:
        self.number = number
        self.raw = raw
        self.after_blank = after_blank
        text = raw
        if not text.isascii():
            self.raw = raw.removeprefix(BOM_UTF8)
            text = self.raw.replace(NO_BREAK_SPACE, b" ")
        if ESCAPE in text and _COLOURED.search(text):
            text = _COLOUR.sub(b"", text)
        text = text.rstrip()
        self.text = text.lstrip()
        self.indent = len(text) - len(self.text)

    def marked(self) -> list[bytes]:
        """The texts shown in red, which is how grep, rg and git mark a match."""
        return _RED.findall(self.raw) if ESCAPE in self.raw and _COLOURED.search(self.raw) else []


class Undecided(Exception):
    """The line's meaning depends on one that has not arrived."""


class Window:
    """The non-blank lines not yet read. The first is the one being read."""

    def __init__(self, *, final: bool = False) -> None:
        self.lines: deque[Line] = deque()
        self.final = final  # no more lines will come

    def ahead(self) -> Iterator[Line]:
        """Up to LOOKAHEAD lines after the first. Asking for one that is still to come raises Undecided."""
        for at in range(1, LOOKAHEAD + 1):
            if at >= len(self.lines):
                if self.final:
                    return
                raise Undecided
            yield self.lines[at]

    def following(self) -> bytes:
        """The next line's text; empty at the end of the input."""
        return next((line.text for line in self.ahead()), b"")
