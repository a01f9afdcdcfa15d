"""`path:line:text` from grep, rg and git grep, with their context rows, columns and function headers."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.grep_fields import Columns, Header, file_of, is_bare_name, note_binary_match
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import (
    NUMBER,
    PATH_BYTES,
    has_extension,
    is_padded_vim_entry,
    is_simple_path,
    looks_like_code,
    path_of,
    pattern,
)
from xreftui.listing.sink import Sink

SEPARATOR = pattern(rb"([-:=\0])(%s)(?=([-:=\0]))" % NUMBER)
_NUL_ENDED_NAME = pattern(rb"[^\0]{1,1024}+(?=\0%s[-:=\0])" % NUMBER)
_UNNAMED = pattern(rb"%s[-:]" % NUMBER)
_CLOCK = pattern(rb"(?<![A-SU-Za-z_.])\d{1,4}:[0-5]\d:[0-5]\d(?!\d)")
_HIT, _CONTEXT, _HEADER = b":", b"-", b"="


class _Fields(NamedTuple):
    role: bytes
    field: bytes
    path: str
    number: int
    rest: bytes


class Grep(Format):
    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self.columns = Columns()
        self.header = Header()
        self.field = b""  # the first field of the last row
        self.is_heading = False  # that field ended in a NUL, so under --heading the next rows do not repeat it
        self.has_context = False
        self.marked_line = 0  # the last row's number, if that was a hit marked with `>`, or its context

    def opens(self, line: Line, window: Window) -> bool:
        row = self._fields(line.text)
        if not row:
            return b"inary file" in line.text and b" matches" in line.text
        if row.role != _HIT:
            # Context comes before the hit that bears it out.
            for later in window.ahead():
                if later.text != b"--" and not later.text.startswith(row.field):
                    return False
                if later.text.startswith((b":", b"\0"), len(row.field)):
                    return True
            return has_extension(row.field)
        if _is_sure(row):
            return True
        later_rows = (self._fields(later.text) for later in window.ahead())
        return any(later.role == _HIT and _is_sure(later) for later in takewhile(bool, later_rows) if later)

    def read(self, line: Line, window: Window) -> bool:
        row = self._fields(line.text)
        if not row:
            return line.text == b"--" or note_binary_match(line.text, self.sink)
        if not self.forced and row.field != self.field and is_padded_vim_entry(line.text, line.indent):
            return False
        is_context = self._is_around_marked_hit(line, row, window)
        if row.role == _HIT and not is_context:
            hit = self.columns.row(row.path, row.number, row.rest, self._later(window))
            self.sink.matches(line.marked)
            self.sink.add(self.header.scoped(hit))
        elif row.role == _HEADER:
            self.header.set(row.path, row.rest)
        self.has_context |= row.role == _CONTEXT
        self.field, self.marked_line = row.field, row.number * (line.is_quoted or is_context)
        self.is_heading = line.text.startswith(row.field + b"\0") or not line.text.startswith(row.field)
        return True

    def _later(self, window: Window) -> Iterator[tuple[int, bytes]]:
        rows = (self._fields(line.text) for line in window.ahead())
        return ((row.number, row.rest) for row in rows if row and row.role == _HIT)

    def _is_around_marked_hit(self, line: Line, row: _Fields, window: Window) -> bool:
        """PowerShell's Select-String writes context like hits, and marks the hits with `>`."""
        if line.is_quoted or line.indent < 2:
            return False
        if self.marked_line and (row.field, row.number) == (self.field, self.marked_line + 1):
            return True
        for number, later in enumerate(window.ahead(), row.number + 1):
            if not later.text.startswith(b"%s:%d:" % (row.field, number)):
                break
            if later.is_quoted:
                return True
        return False

    def _fields(self, text: bytes) -> _Fields | None:
        """Names like `v-1-2.c` and texts like `a:1:b` allow several readings. The likeliest path decides."""
        best, best_rank = None, -1
        if self.is_heading and 0 not in text and _UNNAMED.match(text):
            text = self.field + b"\0" + text
        # Under -Z a NUL ends the name, whatever the name holds.
        named = 0 in text and _NUL_ENDED_NAME.match(text)
        for match in SEPARATOR.finditer(text, named.end() if named else 1, PATH_BYTES):
            field, (before, number, after) = text[: match.start()], match.groups()
            if before not in (after, b"\0"):
                continue
            role = _HIT if after == b"\0" else after
            path = path_of(field) if before == b"\0" and field.decode("latin-1").isprintable() else file_of(field)
            if path and not (role == _HIT and _is_clock(text, match.start())):
                rank = 2 if field == self.field or before == b"\0" else int(has_extension(field.rstrip(b'"')))
                # With nothing to tell them apart, a hit outranks context, so that no reference is lost.
                if rank > best_rank or (rank == best_rank == 0 and role == _HIT and is_simple_path(field)):
                    rest = text[match.end() + 1 :]
                    if best and best.role != _HIT and _starts_code(best.rest):
                        break
                    best, best_rank = _Fields(role, field, path, int(number), rest), rank
            if role == _HIT or best_rank == 2:
                break
        if best and best.role != _HIT and best_rank == 0 and best.field != self.field and b" " in best.field:
            return None
        return best


def _is_sure(row: _Fields) -> bool:
    """Whether a hit needs no others to bear it out, unlike `localhost:80: refused`, `ann:1000:1000:` or `INFO:7:up`."""
    if is_simple_path(row.field) and (has_extension(row.field) or b"/" in row.field):
        return True
    if row.rest[:1] == b" " and row.rest[1:2].isalnum():
        return looks_like_code(row.rest)
    if has_extension(row.field.rstrip(b'"')) or is_bare_name(row.path):
        return True
    return looks_like_code(row.rest) if row.rest[:2] == b"1:" else not (row.rest[:1].isdigit() or row.path.isupper())


def is_unambiguous_path(field: bytes) -> bool:
    """Whether `field`, then `:12:`, can be read in one way only."""
    return is_simple_path(field) and not SEPARATOR.search(field) and not field[-1:].isdigit()


def _starts_code(rest: bytes) -> bool:
    """Whether `rest` starts as no remainder of a file's name would."""
    return rest[:1] in (b" ", b"\t", b"#", b"/", b"*")


def _is_clock(text: bytes, colon: int) -> bool:
    """Whether the colon is the first in a time of day, as in `Mar 3 10:30:45` or `2026-03-03T10:30:45`."""
    if not text[colon - 1 : colon].isdigit() or has_extension(text[:colon]):
        return False
    return any(clock.start() < colon for clock in _CLOCK.finditer(text, max(0, colon - 4), colon + 7))
