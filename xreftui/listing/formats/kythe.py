"""Kythe CS pages as text: a legend, headings that give the kind, bare paths, and right-aligned numbered rows."""

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.lost_newlines import has_plain_break, split_rows
from xreftui.listing.formats.numbered import ROW, code_rows, has_scope, is_mostly_scoped, is_search
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import NUMBER, could_be_path, looks_like_code, names_a_file, path_of, pattern
from xreftui.model.reference import Kind, Row

HEADINGS = {
    b"Definitions": Kind.DEFINITION,
    b"Declarations": Kind.DECLARATION,
    b"References": Kind.REFERENCE,
    b"Derived Classes": Kind.DERIVED,
    b"Overrides": Kind.OVERRIDE,
    b"Overridden By": Kind.OVERRIDE,
}
_LEGEND = pattern(
    rb"(?:(?:reference, declaration \S{1,6} definition|reference to multiple definitions \S{1,6} definitions"
    rb"|definition \S{1,6} references, declarations, derived classes, virtual overrides|unreferenced)(?:[\s|]++|\Z))++"
    rb"(?=%s |\Z)" % NUMBER
)
_NUMBER_WIDTH = 5


class Kythe(Format):
    path: str | None = None
    kind = Kind.UNKNOWN
    started = False  # whether there has been a row
    legend = False  # a legend has come, and no path since
    kept_newlines = False  # this page has had two rows running, each on its own line

    def opens(self, line: Line, window: Window) -> bool:
        text = line.text
        if _LEGEND.match(text):
            return text != b"unreferenced"
        if text in HEADINGS:
            later = window.ahead()
            path = next(later, None)
            return bool(path and could_be_path(path.text) and (row := next(later, None)) and _is_row(row.text))
        if ROW.match(text):
            if self._flattened(text, window):
                return True
            is_aligned = _is_aligned(line) and line.indent > 0 and _all_aligned(code_rows(line, window))
            return is_aligned and is_search(line, window, self.sink)
        if not names_a_file(text):
            return False
        first = next(window.ahead(), None)
        return bool(first and (rows := code_rows(first, window)) and all(_is_row(row.text) for row in rows))

    def read(self, line: Line, window: Window) -> bool:
        text = line.text
        if legend := _LEGEND.match(text):
            self.path, self.kind, self.legend, self.started = None, Kind.UNKNOWN, True, False
            self.kept_newlines = False
            rest = text[legend.end() :]
            if ROW.match(rest):
                self._add(split_rows(rest, self.sink.warn))
            return True
        if text in HEADINGS:
            self.path, self.kind, self.started = None, HEADINGS[text], False
        elif row := ROW.match(text):
            if has_scope(text) and not self.forced:
                return False
            flattened = self._flattened(text, window)
            self.kept_newlines |= self.started
            self._add(split_rows(text, self.sink.warn) if flattened else [(int(row[1]), row[2] or b"")])
        elif self._is_path(text) and _is_row(window.following()):
            self.path, self.legend, self.started = path_of(text), False, False
        else:
            return False
        return True

    def _is_path(self, text: bytes) -> bool:
        return names_a_file(text) or (self.kind != Kind.UNKNOWN and could_be_path(text))

    def _flattened(self, text: bytes, window: Window) -> bool:
        """Whether `text` holds all the rows of a file, or of the page."""
        if self.started or self.kept_newlines:
            return False
        rows = split_rows(text)
        if len(rows) < 2 or is_mostly_scoped(rows) or ROW.match(window.following()):
            return False
        if self.legend or (self.path and has_plain_break(rows)):
            return True
        is_mostly_code = 2 * sum(looks_like_code(code) for _, code in rows) > len(rows)
        return (len(rows) > 2 or has_plain_break(rows)) and (self.forced or is_mostly_code)

    def _add(self, rows: list[tuple[int, bytes]]) -> None:
        self.started = True
        for number, text in rows:
            self.sink.add(Row(self.path, number, text, None, self.kind))


def _is_row(text: bytes) -> bool:
    return bool(ROW.match(text)) and not has_scope(text)


def _is_aligned(line: Line) -> bool:
    return line.indent + line.text.find(b" ") == _NUMBER_WIDTH


def _all_aligned(rows: list[Line]) -> bool:
    return bool(rows) and all(_is_aligned(row) and _is_row(row.text) for row in rows)
