"""The one mapping between our places and an editor's positions.

Ours count lines by LF alone and columns in characters, both from 1. An editor's count from 0, end a line at a lone CR
too, and count columns in the units of the encoding that was agreed on.
"""

import re
from bisect import bisect_right
from functools import cached_property

from lsprotocol import types

from xreftui.model.reference import decode

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}  # with the bytes of a unit
_NAME = re.compile(r"[#~]?[\w$]+")


class Positions:
    """Of one text."""

    def __init__(self, data: bytes, encoding: str) -> None:
        self._text = decode(data)
        self._codec, self._unit = _CODECS[encoding]

    def position(self, line: int, column: int) -> types.Position:
        offset = self._offset(line, column)
        number = bisect_right(self._their_starts, offset) - 1
        before = self._text[self._their_starts[number] : offset]
        return types.Position(number, len(before.encode(self._codec, "surrogatepass")) // self._unit)

    def place(self, position: types.Position) -> tuple[int, int]:
        """The line and the column. One beyond the end of its line stands for that end."""
        starts = self._their_starts
        start = starts[min(position.line, len(starts) - 1)]
        line = re.split("[\r\n]", self._text[start : start + position.character], maxsplit=1)[0]
        before = line.encode(self._codec, "surrogatepass")[: position.character * self._unit].decode(
            self._codec, "ignore"
        )
        number = bisect_right(self._our_starts, start)
        return number, start + len(before) - self._our_starts[number - 1] + 1

    def name_range(self, line: int, column: int) -> types.Range:
        """Of the name that starts there, which is empty if none does."""
        name = _NAME.match(self._text, self._offset(line, column)) if column else None
        return self.range(line, column, len(name[0]) if name else 0)

    def range(self, line: int, column: int, length: int) -> types.Range:
        return types.Range(self.position(line, column), self.position(line, max(column, 1) + length))

    def lines_range(self, first: int, last: int) -> types.Range:
        start = self._offset(last, 1)
        length = len(self._text[start : self._offset(last + 1, 1)].rstrip("\r\n"))
        return types.Range(self.position(first, 1), self.position(last, length + 1))

    def _offset(self, line: int, column: int) -> int:
        if line > len(self._our_starts):
            return len(self._text)
        return min(self._our_starts[max(line, 1) - 1] + max(column, 1) - 1, len(self._text))

    @cached_property
    def _our_starts(self) -> list[int]:
        return [0, *(end.end() for end in re.finditer("\n", self._text))]

    @cached_property
    def _their_starts(self) -> list[int]:
        if "\r" not in self._text:
            return self._our_starts
        return [0, *(end.end() for end in re.finditer("\r\n?|\n", self._text))]
