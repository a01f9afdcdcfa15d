"""The scan for cscope's rows."""

import numpy as np

from xreftui.listing.bulk.block import REACH, Block, as_word
from xreftui.listing.bulk.scan import Scan
from xreftui.listing.formats.cscope import NO_FUNCTION, Cscope, is_plain_path
from xreftui.listing.shapes import path_of


class CscopeScan(Scan):
    def __init__(self, block: Block, form: Cscope) -> None:
        super().__init__(block)
        self._form = form
        length, window = self.first_fields(b" ")
        name, regular = block.start + length + 1, self.read_paths(block.start, length, window, _path)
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


def _path(field: bytes) -> str | None:
    return path_of(field) if is_plain_path(field) else None
