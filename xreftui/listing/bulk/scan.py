"""A format's reading of a whole block, as columns with one entry a line."""

from collections.abc import Callable, Sequence

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.listing.bulk.block import REACH, Block
from xreftui.listing.bulk.grouping import group_rows
from xreftui.listing.shapes import pattern
from xreftui.model.reference import NO_DETAIL, Row
from xreftui.runtime.spans import Bools, Bytes, Ints

# Paths of the commonest shape, which every format accepts, and then one other. One match checks a block's worth.
_COMMON_PATHS = pattern(rb"((?:(?:\./)?+/?+\w(?:[\w/+]++|-(?!\d++-))*+(?:\.[A-Za-z]{1,8}+)++\n)*+)(?:([^\n]*+)\n)?")


class Scan:
    """Subclasses fill the columns. They need to be right only for `regular` lines, and only while `fits` holds."""

    regular: Bools  # the lines that the scan can read; the others go to the line reader
    is_row: Bools  # the regular lines that are references rather than furniture
    line: Ints
    text_start: Ints
    text_end: Ints
    path: Ints  # places in `paths`
    names: tuple[Ints, Ints] | None = None  # start and length; None for a format that has no functions
    column: Ints | None = None

    def __init__(self, block: Block) -> None:
        self.block = block
        self.paths: dict[str | None, int] = {}
        self._kind: Ints | None = None
        self._detail: Ints | None = None
        self._details = {NO_DETAIL: 0}

    def fits(self, at: int) -> bool:
        """Whether the format, as it stands, would read the regular lines from `at` on as the scan has."""
        raise NotImplementedError

    def advance(self, first: int, stop: int) -> None:
        """Leave the format as if it had read these regular lines."""

    def is_outdated(self) -> bool:
        """Whether the format has learnt something by which a new scan would read more."""
        return False

    def is_blank(self, at: int) -> bool:
        return bool(self.block.start[at] == self.block.end[at])

    def number_paths(self, paths: Sequence[str | None]) -> Ints:
        return np.array([self.paths.setdefault(path, len(self.paths)) for path in paths], np.int32)

    def first_fields(self, separator: bytes) -> tuple[Ints, Bytes]:
        """The length of each line's first field, and the window in which that was sought."""
        block = self.block
        window = block.window(block.start, 64)
        length = block.distance(block.start, separator, window)
        return np.minimum(length, block.end - block.start, out=length), window

    def read_paths(self, start: Ints, length: Ints, window: Bytes, read: Callable[[bytes], str | None]) -> Bools:
        """Fill `path` from those fields, of which `read` gives None for any it refuses. Returns where all is well."""
        block = self.block
        runs = np.flatnonzero(block.changes(start, length, window))
        paths = paths_in(block.texts(start[runs], start[runs] + length[runs]), read)
        self.path = np.repeat(self.number_paths(paths), np.diff(runs, append=len(block)))
        return np.asarray(block.clean & (length < REACH) & (self.path != self.paths.get(None, -1)))

    def batch(self, taken: Bools, patches: Sequence[tuple[int, Row]]) -> Batch | None:
        """The rows among the `taken` lines, with the rows that the line reader made of lines between them."""
        keep = taken & self.is_row
        data = self._patch(patches, keep) if patches else self.block.data
        if not keep.any():
            return None
        rows = slice(None) if keep.all() else np.flatnonzero(keep)
        path = self.path[rows]
        if self.names:
            start, length = self.names[0][rows], self.names[1][rows]
            group, first = group_rows(self.block, path, start, length)
            group_path, first_groups = _by_first_appearance(path[first])
            start, length, used = start[first], length[first], path[first[first_groups]]
        else:
            group, first = _by_first_appearance(path)
            group_path, used = np.arange(len(first), dtype=np.int32), path[first]
            start = length = np.zeros(len(first), np.int32)
        paths = list(self.paths)
        return Batch(
            data=data,
            text_start=self.text_start[rows].astype(np.int32),
            text_end=self.text_end[rows].astype(np.int32),
            line=self.line[rows],
            group=group,
            group_path=group_path,
            names=self.block.gather(start, start + length),
            name_length=length.astype(np.int32),
            paths=[paths[number] for number in used.tolist()],
            kind=None if self._kind is None else self._kind[rows],
            column=None if self.column is None else self.column[rows],
            detail=None if self._detail is None else self._detail[rows],
            details=list(self._details),
        )

    def _patch(self, patches: Sequence[tuple[int, Row]], keep: Bools) -> bytes:
        """Write the rows into the columns. Returns the data, copied only if some text had been rewritten."""
        block = self.block
        lines, rows = np.array([at for at, _ in patches]), [row for _, row in patches]
        rewritten: bytearray | None = None
        starts = []
        for row, start, stop in zip(rows, block.start[lines].tolist(), block.newline[lines].tolist(), strict=True):
            found = block.data.rfind(row.text, start, stop) if stop - start < 4 * REACH else -1
            if found < 0:
                # Cleaning only ever shortens a line, so its text fits where the line was.
                rewritten = rewritten or bytearray(block.data)
                rewritten[start : start + len(row.text)] = row.text
            starts.append(max(found, start))
        keep[lines] = True
        self.text_start[lines] = starts
        self.text_end[lines] = self.text_start[lines] + [len(row.text) for row in rows]
        self.line[lines] = [row.line for row in rows]
        self.path[lines] = self.number_paths([row.path for row in rows])
        if any(row.kind for row in rows):
            self._kind = np.zeros(len(block), np.uint8)
            self._kind[lines] = [row.kind for row in rows]
        if self.column is not None or any(row.column for row in rows):
            self.column = np.zeros(len(block), np.int32) if self.column is None else self.column
            self.column[lines] = [row.column for row in rows]
        if any(row.detail != NO_DETAIL for row in rows):
            self._detail = np.zeros(len(block), np.int32)
            self._detail[lines] = [self._details.setdefault(row.detail, len(self._details)) for row in rows]
        names = [(row.function or "").encode() for row in rows]
        if self.names is None and any(names):
            self.names = np.zeros(len(block), np.intp), np.zeros(len(block), np.intp)
        if self.names:
            lengths = np.array([len(name) for name in names])
            self.names[0][lines] = block.append(b"".join(names)) + np.cumsum(lengths) - lengths
            self.names[1][lines] = lengths
        return block.data if rewritten is None else bytes(rewritten)


def paths_in(fields: bytes, read: Callable[[bytes], str | None]) -> list[str | None]:
    """The paths in newline-terminated `fields`. Only those of an uncommon shape are put to `read`."""
    paths: list[str | None] = []
    for run in _COMMON_PATHS.finditer(fields):
        paths += ("\n" + run[1].decode()).replace("\n./", "\n").split("\n")[1:-1]
        paths += [] if run[2] is None else [read(run[2])]
    return paths


def _by_first_appearance(values: Ints) -> tuple[Ints, Ints]:
    """`values` renumbered from 0 in order of first appearance, and where each first appears. Fast on long runs."""
    runs = np.flatnonzero(np.concatenate(([True], values[1:] != values[:-1])))
    _, first, run_value = np.unique(values[runs], return_index=True, return_inverse=True)
    order = first.argsort()
    rank = order.argsort().astype(np.int32)
    return np.repeat(rank[run_value], np.diff(runs, append=len(values))), runs[first[order]]
