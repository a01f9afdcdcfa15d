"""Scans for grep's rows and their context: with the path on every line, or under a heading."""

import numpy as np

from xreftui.listing.bulk.block import REACH, Block, as_word
from xreftui.listing.bulk.scan import Scan, paths_in
from xreftui.listing.formats import quickfix
from xreftui.listing.formats.grep import SEPARATOR, Grep, is_unambiguous_path
from xreftui.listing.formats.grep_fields import OMISSION
from xreftui.listing.formats.grep_heading import GrepHeading
from xreftui.listing.shapes import has_extension, path_of, pattern
from xreftui.runtime.spans import Bools, Ints

_NOT_ASCII = pattern(rb"[\x80-\xff]++")


class _HitScan(Scan):
    def __init__(self, block: Block, form: Grep | GrepHeading) -> None:
        super().__init__(block)
        self._columns, self._header = form.columns, form.header
        self._has_columns = bool(form.columns.present)

    def fits(self, at: int) -> bool:
        return self._columns.present is self._has_columns and not self._header.active

    def _gaps(self) -> Bools:
        """The lines `--`, which part one hit's context from the next."""
        block = self.block
        return np.asarray((block.end - block.start == 2) & (block.word(block.start) & 0xFFFF == as_word(b"--")))

    def _read_texts(self, hits: Bools) -> Bools:
        """Take any column off `text_start`. Returns the `hits` whose text then stands as it is."""
        block = self.block
        self.text_end = block.end
        if self._has_columns:
            column, self.text_start, numbered = block.number(self.text_start, b":")
            hits = hits & numbered
        hits = hits & (self.text_start <= block.end)
        suspects = [(OMISSION, block.byte(block.end, -1) == ord("]"), block.end)]
        if self._has_columns:
            suspects.append((quickfix.TRACES, column == 1, block.end))
            points = (column <= block.end - self.text_start) & ((column > 1) | (block.byte(self.text_start) > 32))
            self.column = column * (points & (not self._columns.are_offsets))
            if not block.data.isascii():
                suspects.append((_NOT_ASCII, self.column > 1, self.text_start + column - 1))
        for sign, where, ends in suspects:
            if len(rows := np.flatnonzero(hits & where)):
                hits[rows[block.holding(sign, self.text_start[rows], ends[rows])]] = False
        return hits


class GrepScan(_HitScan):
    def __init__(self, block: Block, form: Grep) -> None:
        super().__init__(block, form)
        self._form, self._has_context = form, form.has_context
        self._start, (self._length, window) = block.start, self.first_fields(b":")
        if form.has_context:
            context, gaps = self._read_context(), self._gaps()
            gaps[0] = False
            before = np.maximum.accumulate(np.arange(len(block)) * ~gaps)  # a gap stays in the run of its path
            self._start, self._length = block.start[before], self._length[before]
            window = block.window(self._start, window.shape[1])
        named = self.read_paths(self._start, self._length, window, _path)
        self.line, self.text_start, numbered = block.number(block.start + self._length + 1, b":")
        if not form.has_context:
            self.is_row = self.regular = self._read_texts(named & numbered)
            return
        self.is_row = self._read_texts(named & numbered & ~context & ~gaps)
        # Context is sure only after a name with an extension.
        is_file = np.array([has_extension((path or "").encode(errors="replace")) for path in self.paths])
        self.regular = self.is_row | (named & context & is_file[self.path])
        self.regular |= gaps & self.regular[before]

    def _read_context(self) -> Bools:
        """End the first field at `-12-` where that comes before any colon. Returns where it does."""
        block = self.block
        dashes = block.positions(ord("-"))
        dashes = dashes[block.byte(dashes, 1) - ord("1") < 9]
        dashes = dashes[block.number(dashes + 1, b"-")[2]]
        lines = block.newline.searchsorted(dashes)
        length = self._length.copy()
        length[lines[::-1]] = (dashes - block.start[lines])[::-1]  # the first on each line is written last
        context: Bools = length < self._length
        np.minimum(length, self._length, out=self._length)
        return context

    def is_outdated(self) -> bool:
        return self._has_context != self._form.has_context

    def fits(self, at: int) -> bool:
        form = self._form
        is_gap = self._start[at] != self.block.start[at]
        return super().fits(at) and not is_gap and not SEPARATOR.search(form.field + b":")

    def advance(self, first: int, stop: int) -> None:
        start = self._start[stop - 1]
        self._form.field = self.block.data[start : start + self._length[stop - 1]]
        self._form.is_heading, self._form.marked_line = False, 0


class HeadingScan(_HitScan):
    def __init__(self, block: Block, form: GrepHeading) -> None:
        super().__init__(block, form)
        self._form = form
        self.line, self.text_start, hits = block.number(block.start, b":")
        numbered = (hits | block.number(block.start, b"-")[2]) & block.clean
        # `2024-notes.md` may be a heading. A row that holds a space or starts with a tab cannot.
        maybe = np.flatnonzero(numbered & (block.byte(self.text_start) > 32) & (block.end - self.text_start > 1))
        length = np.minimum(block.end[maybe] - block.start[maybe], REACH)
        is_word = block.distance_back(block.end[maybe], b" ") >= length
        numbered[maybe[is_word & (block.distance_back(block.end[maybe], b".") < np.minimum(length, 17))]] = False
        blank = (block.start == block.end) & block.clean
        furniture = blank | self._gaps()
        self._is_heading = self._read_headings(np.flatnonzero(~numbered & ~furniture & block.clean), numbered)
        self._hits = hits & numbered
        place = self._page << 32 | self.line * self._hits
        self._highest = np.maximum.accumulate(place)
        rising = (place == self._highest) | (self.path == self.paths.get(None, -1))
        self.is_row = self._read_texts(self._hits & rising)
        self.regular = self.is_row | (numbered & ~hits) | furniture | self._is_heading

    def _read_headings(self, others: Ints, numbered: Bools) -> Bools:
        """Give each line the path of the last heading. Returns which lines those are."""
        block = self.block
        others = others[np.append(numbered[1:], False)[others] & (block.byte(block.start[others]) - ord("0") > 9)]
        paths = paths_in(block.texts(block.start[others], block.end[others]), _heading)
        headings = others[[path is not None for path in paths]]
        self._page_paths = [self._form.path, *filter(None, paths)]
        is_heading = np.zeros(len(block), np.bool_)
        is_heading[headings] = True
        self._page = np.cumsum(is_heading)
        self.path = self.number_paths(self._page_paths).take(self._page)
        return is_heading

    def fits(self, at: int) -> bool:
        form = self._form
        same_page = form.path == self._page_paths[self._page[at]]
        rises = form.path is None or form.last_line <= self._highest[at] & 0xFFFFFFFF
        return super().fits(at) and bool(self._is_heading[at] or (same_page and rises))

    def advance(self, first: int, stop: int) -> None:
        if len(moves := np.flatnonzero(self._hits[first:stop] | self._is_heading[first:stop])):
            last = first + moves[-1]
            self._form.path = self._page_paths[self._page[last]]
            self._form.last_line = int(self.line[last] * self._hits[last])


def _path(field: bytes) -> str | None:
    return path_of(field) if is_unambiguous_path(field) else None


def _heading(text: bytes) -> str | None:
    return _path(text) if has_extension(text) or b"/" in text else None
