"""`line:text` rows: from a search of one file, or under a bare path with `--heading`."""

from collections.abc import Iterator
from itertools import chain

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.grep_fields import Columns, Header, file_of, is_bare_name, note_binary_match
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import NUMBER, has_extension, is_simple_path, looks_like_code, names_a_file, pattern
from xreftui.listing.sink import Sink

_ROW = pattern(rb"(%s)([-:=])(.*)" % NUMBER)
_CLOCK_OR_DATE = pattern(rb"\d\d?:[0-5]\d(?::[0-5]\d(?!\d)|\s|\Z|[ap]m)|\d{1,4}-\d\d?-\d")


class GrepHeading(Format):
    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self.path: str | None = None
        self.last_line = 0
        self.columns = Columns()
        self.header = Header()

    def opens(self, line: Line, window: Window) -> bool:
        if _ROW.match(line.text) and not self._is_heading(line, window):
            return not self.sink.doubts_numbers and _are_hits(chain([line], window.ahead()), headed=False)
        return self._is_heading(line, window) and _are_hits(window.ahead(), headed=True)

    def read(self, line: Line, window: Window) -> bool:
        if self._is_heading(line, window):
            self.path, self.last_line = file_of(line.text.rstrip(b"\0")), 0
            return True
        row = _ROW.match(line.text)
        if not row:
            return line.text == b"--" or note_binary_match(line.text, self.sink)
        number, role, rest = int(row[1]), row[2], row[3]
        if role == b":":
            hit = self.columns.row(self.path, number, rest, _later(window))
            if number < self.last_line and self.path:
                self.sink.warn(f"Line numbers start again after {self.path}, so the file of those hits is unknown.")
                self.path = None
            self.sink.matches(line.marked)
            self.sink.add(self.header.scoped(hit._replace(path=self.path)))
            self.last_line = number
        elif role == b"=":
            self.header.set(self.path, rest)
        return True

    def _is_heading(self, line: Line, window: Window) -> bool:
        text = line.text.rstrip(b"\0")
        row = _ROW.match(text)
        if row and not (has_extension(text) and is_simple_path(row[3]) and (line.after_blank or row[2] != b":")):
            return False
        if text == b"--" or (path := file_of(text)) is None:
            return False
        # Above the first row, a capitalised word is likelier a title than a file.
        if not (self.path or names_a_file(text.strip(b'"')) or is_bare_name(path) or not path[0].isupper()):
            return False
        following = _ROW.match(window.following())
        if not following or not row:
            return bool(following)
        # `2024-notes.md` reads as a row too, but a row's number would fit between its neighbours'.
        number, next_number = int(row[1]), int(following[1])
        if row[2] == b"-":
            return not (number == next_number - 1 or (number == self.last_line + 1 < next_number and self.last_line))
        return not self.last_line <= number <= next_number


def _later(window: Window) -> Iterator[tuple[int, bytes]]:
    return ((int(row[1]), row[3]) for line in window.ahead() if (row := _ROW.match(line.text)) and row[2] == b":")


def _are_hits(lines: Iterator[Line], *, headed: bool) -> bool:
    """Whether rows with rising numbers lead to one that is no time of day and no item of a list in prose."""
    previous = 0
    for line in lines:
        if line.text == b"--":
            continue
        row = _ROW.match(line.text)
        if not row or int(row[1]) < previous:
            break
        previous, text = int(row[1]), row[3]
        if row[2] != b":" or (_CLOCK_OR_DATE.match(line.text) and not headed):
            continue
        if headed or looks_like_code(text) or not (text[:1].isdigit() or (text[:1] == b" " and text[1:2].isalnum())):
            return True
    return False
