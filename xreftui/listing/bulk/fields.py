"""Scans for the formats that name the file on every line: cscope and grep."""

import numpy as np

from xreftui.listing.bulk.block import REACH, Block, as_word
from xreftui.listing.bulk.scan import Scan
from xreftui.listing.formats import quickfix
from xreftui.listing.formats.cscope import NO_FUNCTION, Cscope, is_plain_path
from xreftui.listing.formats.grep import Grep, is_unambiguous_path
from xreftui.listing.shapes import path_of, pattern

# Newline-terminated paths of the commonest shape, which both formats accept. One match checks a block's worth.
_COMMON_PATHS = pattern(rb"(?:(?:\./)?+/?+\w[\w/+-]*+(?:\.[A-Za-z]{1,8}+)++\n)*+")
_CONTEXT_MARK = pattern(rb"-\d++-")


def _common_paths(fields: bytes) -> list[str | None] | None:
    if not _COMMON_PATHS.fullmatch(fields):
        return None
    return list(("\n" + fields.decode()).replace("\n./", "\n").split("\n")[1:-1])


class CscopeScan(Scan):
    def __init__(self, block: Block, form: Cscope) -> None:
        super().__init__(block)
        self._form = form
        name, regular = self.leading_paths(b" ", self._paths)
        window = block.window(name, 32)
        length = block.distance(name, b" ", window)
        self.line, self.text_start, numbered = block.number(name + length + 1, b" ")
        self.text_end = block.end
        self.is_row = self.regular = (
            regular & numbered & (length > 0) & (length < REACH) & (self.text_start < block.end)
        )
        first_word = window.view(np.uint64)[:, 0]
        for placeholder in NO_FUNCTION:
            alike = np.flatnonzero((first_word == as_word(placeholder)) & (length == len(placeholder)))
            length[alike[block.byte(name[alike], len(placeholder) - 1) == placeholder[-1]]] = 0
        self.names = name, length

    def fits(self, at: int) -> bool:
        return self._form.enclosing is True

    @staticmethod
    def _paths(fields: bytes) -> list[str | None]:
        return _common_paths(fields) or [
            path_of(field) if is_plain_path(field) else None for field in fields.split(b"\n")[:-1]
        ]


class GrepScan(Scan):
    def __init__(self, block: Block, form: Grep) -> None:
        super().__init__(block)
        self._form = form
        self._columns = bool(form.columns.present)
        self._after_path, regular = self.leading_paths(b":", self._paths)
        self.line, self.text_start, numbered = block.number(self._after_path, b":")
        if self._columns:
            regular &= numbered
            column, self.text_start, numbered = block.number(self.text_start, b":")
            first = np.flatnonzero(regular & numbered & (column == 1) & (self.text_start <= block.end))
            regular[first[block.holding(quickfix.TRACES, self.text_start[first], block.end[first])]] = False
        self.text_end = block.end
        self.is_row = self.regular = regular & numbered & (self.text_start <= block.end)

    def fits(self, at: int) -> bool:
        return self._form.columns.present is self._columns and not self._form.header.active

    def advance(self, first: int, stop: int) -> None:
        self._form.field = self.block.data[self.block.start[stop - 1] : self._after_path[stop - 1] - 1]

    @staticmethod
    def _paths(fields: bytes) -> list[str | None]:
        paths = _common_paths(fields)
        if paths is None:
            return [path_of(field) if is_unambiguous_path(field) else None for field in fields.split(b"\n")[:-1]]
        at = place = 0
        for mark in _CONTEXT_MARK.finditer(fields):
            place += fields.count(b"\n", at, at := mark.start())
            paths[place] = None
        return paths
