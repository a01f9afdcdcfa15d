"""`ctags -x`: `name kind line file text`. Every row defines or declares its name."""

from xreftui.listing.formats.base import Format
from xreftui.listing.formats.opengrok_page import kind_of
from xreftui.listing.formats.tag_table import PLACE, row_at
from xreftui.listing.lines import Line, Window
from xreftui.listing.shapes import is_source_file, looks_like_code, pattern
from xreftui.model.reference import Row

_ROW = pattern(rb"(\S(?:.{0,400}?\S)??)( ++)([a-z][A-Za-z0-9]*+)" + PLACE)
_NAME_WIDTH = 16


class Ctags(Format):
    def opens(self, line: Line, window: Window) -> bool:
        fields = _ROW.match(line.text)
        if not fields or not (row := _parse(line.text)):
            return False
        padded = len(fields[2]) > 1 and fields.end(2) == _NAME_WIDTH + 1
        return padded or (fields[1].split()[-1] in row.text and (is_source_file(row.path) or looks_like_code(row.text)))

    def read(self, line: Line, window: Window) -> bool:
        if row := _parse(line.text):
            self.sink.add(row)
        return bool(row)


def _parse(text: bytes) -> Row | None:
    fields = _ROW.match(text)
    return row_at(fields[4], fields[5], kind_of(fields[3])) if fields else None
