"""`global -x`: `symbol line file text`."""

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.tag_table import PLACE, row_at
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import is_source_file, looks_like_code, pattern
from xreftui.model.reference import Row

_ROW = pattern(rb"(\S{1,400}+)" + PLACE)


class Global(Format):
    def opens(self, line: Line, window: Window) -> bool:
        found = _parse(line.text)
        if not found or found[0] not in found[1].text:
            return False
        return is_source_file(found[1].path) or looks_like_code(found[1].text)

    def read(self, line: Line, window: Window) -> bool:
        if found := _parse(line.text):
            # Under -g and -P the first column holds a pattern or a fixed word instead.
            if found[0] in found[1].text:
                self.sink.symbol(found[0])
            self.sink.add(found[1])
        return bool(found)


def _parse(text: bytes) -> tuple[bytes, Row] | None:
    fields = _ROW.match(text)
    return (fields[1], row) if fields and (row := row_at(fields[2], fields[3])) else None
