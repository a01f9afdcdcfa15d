"""The scan for OpenGrok's one-file pages: `xref:` lines, repeated titles, and hits with a wide scope or none."""

import numpy as np

from xreftui.listing.bulk.block import REACH, Block, as_word
from xreftui.listing.bulk.scan import Scan
from xreftui.listing.formats.numbered import SCOPE_BYTES
from xreftui.listing.formats.opengrok import TAGS, OpenGrok
from xreftui.listing.shapes import pattern
from xreftui.runtime.spans import Bools, Ints

_TITLE = pattern(rb"Lines Matching")
_INNER_NUMBER = pattern(rb"\s\d++ ")
_XREF = b"xref: /"
_TAG_WORDS = np.array(sorted({as_word(tag) for tag in TAGS}), np.uint64)


class OpenGrokScan(Scan):
    def __init__(self, block: Block, form: OpenGrok) -> None:
        super().__init__(block)
        self._form = form
        self._wide = form.gap == 2
        self.line, self.text_start, numbered = block.number(block.start, b" ")
        numbered &= block.clean & (self.text_start < block.end)
        others = np.flatnonzero(~numbered & block.clean)
        self._is_xref = self._read_pages(others)
        self.is_row = numbered & self._read_tails() & self._rising(numbered)
        self._leave_run_together(numbered)
        self._is_title = self._titles(others)
        self.regular = self.is_row | self._is_xref | self._is_title

    def fits(self, at: int) -> bool:
        form = self._form
        if not form.started or (self._wide and form.gap != 2):
            return False
        if self._is_xref[at]:
            return True
        same_page = form.folder is None and form.path == self._page_paths[self._page[at]]
        return same_page and (form.path is None or form.last_line <= self._highest[at] & 0xFFFFFFFF)

    def advance(self, first: int, stop: int) -> None:
        while stop > first and self._is_title[stop - 1]:
            stop -= 1
        if stop > first:
            form = self._form
            form.path, form.folder = self._page_paths[self._page[stop - 1]], None
            form.last_line = 0 if self._is_xref[stop - 1] else int(self.line[stop - 1])
            if form.gap != 2 and self._scoped[first:stop].any():
                form.gap = 2

    def _read_pages(self, others: Ints) -> Bools:
        """Give each line the path of the last `xref:`. Returns which lines those are."""
        block = self.block
        starts_so = block.word(block.start[others]) << 8 == as_word(_XREF) << 8
        xrefs = others[starts_so & (block.byte(block.end[others], -1) != ord(")"))]  # not "(revision …)"
        xrefs = np.delete(xrefs, block.holding(_TITLE, block.start[xrefs], block.end[xrefs]))
        paths = block.texts(block.start[xrefs] + len(_XREF) - 1, block.end[xrefs])
        self._page_paths = [self._form.path, *paths.decode("utf-8", "surrogateescape").split("\n")[:-1]]
        is_xref = np.zeros(len(block), np.bool_)
        is_xref[xrefs] = True
        self._page = np.repeat(np.arange(len(xrefs) + 1), np.diff(xrefs, prepend=0, append=len(block)))
        self.path = self.number_paths(self._page_paths).take(self._page)
        return is_xref

    def _leave_run_together(self, numbered: Bools) -> None:
        """A hit that stands alone and holds another number may be all of its page's hits, with their newlines lost."""
        beside = np.pad(numbered, 1)
        alone = np.flatnonzero(numbered & ~beside[:-2] & ~beside[2:])
        self.is_row[alone[self.block.holding(_INNER_NUMBER, self.text_start[alone], self.block.end[alone])]] = False

    def _titles(self, others: Ints) -> Bools:
        """The lines that repeat the title last read, and so say nothing new."""
        block, title = self.block, self._form.title
        is_title = np.zeros(len(block), np.bool_)
        if title and len(title) <= REACH:
            alike = others[block.end[others] - block.start[others] == len(title)]
            is_title[alike] = (block.window(block.start[alike], len(title)) == np.frombuffer(title, np.uint8)).all(1)
        return is_title

    def _rising(self, numbered: Bools) -> Bools:
        """Where numbers have not fallen within a file's page, which would start a page with no name."""
        place = self._page << 32 | self.line * numbered
        self._highest = np.maximum.accumulate(place)
        rising: Bools = (place == self._highest) | (self.path == self.paths.get(None, -1))
        return rising

    def _read_tails(self) -> Bools:
        """Cut off `  in NAME()`. Returns where that, or nothing, is surely all that follows the code."""
        block = self.block
        length = block.distance_back(block.end, b" ")
        last_word = block.end - length
        before = block.word(last_word, -8)
        call = (block.byte(block.end, -1) == ord(")")) & (block.byte(block.end, -2) == ord("("))
        self._scoped = scoped = call & (before >> 24 == as_word(b"  in ")) & (length > 2) & (length <= SCOPE_BYTES)
        scoped &= last_word - 5 > self.text_start
        self.text_end, exact = block.trim(self.text_start, block.end - (length + 5) * scoped)
        self.names = last_word, (length - 2) * scoped

        doubtful = call | (before >> 32 == as_word(b" in ")) | (before >> 32 == as_word(b"()  ")) | (length == REACH)
        # On a page of wide gaps, a tag follows two spaces or a scope.
        after_gap = (before >> 48 == as_word(b"  ")) | (before >> 48 == as_word(b") "))
        words = np.flatnonzero(~call & after_gap if self._wide else ~call)
        kept_bits = np.minimum(length[words], 8).astype(np.uint64) * 8
        word = block.word(last_word[words]) & (np.uint64(1) << kept_bits) - 1
        doubtful[words] |= _TAG_WORDS.take(_TAG_WORDS.searchsorted(word), mode="clip") == word  # isin imports numpy.ma
        return np.asarray(exact & (scoped | ~doubtful))
