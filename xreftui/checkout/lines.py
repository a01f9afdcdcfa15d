"""A source file as numbered lines, decoded only as they are asked for."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import is_binary, plain_text
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import decode
from xreftui.runtime.spans import as_array

LARGEST_FILE = 64 << 20
LONGEST_LINE = 1 << 16  # bytes; the rest of a longer line is left out


class Lines:
    """Indexed from 1."""

    def __init__(self, data: bytes) -> None:
        self.data = data if data.endswith(b"\n") or not data else data + b"\n"
        self._ends = np.flatnonzero(as_array(self.data) == ord("\n"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lines) and self.data == other.data

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, line: int) -> str:
        start = int(self._ends[line - 2]) + 1 if line > 1 else 0
        return decode(self.data[start : min(int(self._ends[line - 1]), start + LONGEST_LINE)].rstrip())


def source_lines(checkout: Checkout, relative: str) -> Lines:
    """Raises XreftuiError for a file that is missing, binary or huge."""
    return _lines_at(checkout.absolute(relative), relative)


def quoted(job: tuple[Path, list[tuple[str | None, int | None]]]) -> list[str | None]:
    """For a worker: the text at each path and line under a root, or None where there is none."""
    root, places = job
    find = Checkout(root).finder()

    @lru_cache(16)
    def lines_of(path: str) -> Lines:
        with suppress(XreftuiError):
            return _lines_at(find(path), path)
        return Lines(b"")

    return [lines[line] if path and line and line <= len(lines := lines_of(path)) else None for path, line in places]


def _lines_at(path: Path | str | None, relative: str) -> Lines:
    with suppress(OSError), open(path or "", "rb", buffering=0) as file:
        if os.fstat(file.fileno()).st_size > LARGEST_FILE:
            raise XreftuiError(f"{relative} is over {LARGEST_FILE >> 20} MB, too large to show")
        return text_lines(relative, plain_text(file.read()))
    raise XreftuiError(f"{relative} cannot be read")


def text_lines(path: str, data: bytes) -> Lines:
    if is_binary(data, path):
        raise XreftuiError(f"{path} is a binary file")
    return Lines(data)
