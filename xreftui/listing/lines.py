"""One input line, cleaned of what terminals and browsers add, and a view of the lines that follow it."""

from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator, Sequence

from xreftui.listing.shapes import pattern

LOOKAHEAD = 32
NO_BREAK_SPACE = b"\xc2\xa0"
ESCAPE = 0x1B

# ECMA-48: a control sequence, a string such as a hyperlink, or a short escape. `tput sgr0` may end in a shift-in.
_SEQUENCE = pattern(rb"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|[]PX^_][^\x07\x1b]*+(?:\x07|\x1b\\)|[ -/]*+[0-~])\x0f?")
# Escapes are the producer's if they come in the first field or before any line number, or are spelt as grep, rg, git
# and tput spell them. Others are source text.
_COLOURED = pattern(
    rb"\A\s*+[^\s:\x1b]*+\x1b|\A(?:(?!\d[-:=\s\0])[^\x1b])*+\x1b"
    rb"|m\x1b\[K|\x1b\[0m\x1b\[1m\x1b\[|\x1b\[1;31m[^\x1b]++\x1b\[m|\x1b\(B|\x1b\[m\x0f"
)
_QUOTING = pattern(rb">(?: ?>)*+ (?=.)")
_RED = pattern(rb"\x1b\[(?:0?1;)?31m(?:\x1b\[(?:K|1m))?([^\x1b]++)")


class Line:
    """`raw` has lost only a byte order mark and the producer's escapes. `text` has no no-break spaces, outer white
    space or a mail's `>` either, and `indent` is what it lost on the left.
    """

    __slots__ = ("after_blank", "indent", "is_quoted", "marked", "number", "raw", "text")

    def __init__(self, number: int, raw: bytes, after_blank: bool) -> None:
        self.number = number
        self.after_blank = after_blank
        self.marked: Sequence[bytes] = ()  # the texts shown in red, which is how grep, rg and git mark a match
        if ESCAPE in raw and _COLOURED.search(raw):
            self.marked, raw = _RED.findall(raw), without_escapes(raw)
        text = self.raw = raw
        if not text.isascii():
            self.raw = raw.removeprefix(BOM_UTF8)
            text = self.raw.replace(NO_BREAK_SPACE, b" ")
        text = text.rstrip()
        self.text = text.lstrip()
        self.is_quoted = False
        if self.text[:1] == b">" and (quoting := _QUOTING.match(self.text)):
            text, self.is_quoted = self.text[quoting.end() :], True
            self.text = text.lstrip()
        self.indent = len(text) - len(self.text)


def without_escapes(text: bytes) -> bytes:
    return _SEQUENCE.sub(b"", text) if ESCAPE in text else text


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
