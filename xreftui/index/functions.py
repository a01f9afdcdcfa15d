"""Many functions in columns, as the index hands them out."""

import marshal
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from xreftui.index.database import Database
from xreftui.index.segment import FUNCTION, SLOTS
from xreftui.index.storage import Storage
from xreftui.model.languages import language_of
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import offsets
from xreftui.syntax.facts import Table

_ROWS_AT_ONCE = 1 << 16


class FunctionRows(NamedTuple):
    """A file's functions are together, in the order of their names' places."""

    paths: list[str]
    table: Table  # of `segment.FUNCTION`; `file` is a place in `paths`
    names: bytes  # qualified, end to end
    texts: bytes  # the lines of their names, each with a newline

    @classmethod
    def unpack(cls, paths: list[str], data: bytes) -> "FunctionRows":
        table, names, texts = marshal.loads(data)
        return cls(paths, np.frombuffer(table, FUNCTION), names, texts)

    def of_files(self, start: int, stop: int) -> "FunctionRows":
        low, high = self.table["file"].searchsorted([start, stop])
        if high - low == len(self.table):
            return self
        names, texts = (offsets(self.table[column])[[low, high]] for column in ("name_length", "text_length"))
        return FunctionRows(self.paths, self.table[low:high], self.names[slice(*names)], self.texts[slice(*texts)])

    @classmethod
    def join(cls, parts: Sequence["FunctionRows"]) -> "FunctionRows":
        """With only the paths that have a function."""
        table = np.frombuffer(bytearray().join(part.table.data for part in parts), FUNCTION)
        paths = [path for part in parts for path in part.paths]
        firsts = offsets(np.array([len(part.paths) for part in parts]))[:-1]
        files = table["file"] + firsts.repeat([len(part.table) for part in parts])
        is_new = np.diff(files, prepend=-1) != 0
        table["file"] = is_new.cumsum() - 1
        names, texts = b"".join(part.names for part in parts), b"".join(part.texts for part in parts)
        return cls([paths[file] for file in files[is_new].tolist()], table, names, texts)


def stored_functions(
    storage: Storage, wanted: dict[str, None], now: Mapping[str, int] | None = None
) -> Iterator[FunctionRows]:
    """Those of the files in `wanted` that the database has, with the stamps in `now`. They are taken out of it."""

    def find(database: Database) -> list[tuple[str, int]]:
        numbers, stamps = database.numbers, database.stamps
        held = [path for path in wanted if path in numbers]
        return [(path, numbers[path]) for path in held if now is None or stamps[path] == now.get(path)]

    held = storage.use(find)
    sources = [(path, number) for path, number in held if language_of(path).grammar]
    numbers = np.array([number for _, number in sources], np.int64)
    starts = ((np.diff(numbers, prepend=-2) != 1) | (numbers % SLOTS == 0)).nonzero()[0].tolist()
    parts, rows, pace = list[FunctionRows](), 0, Pace()
    last: tuple[int, FunctionRows | None] = (-1, None)
    lost: set[str] = set()
    for start, stop in zip(starts, [*starts[1:], len(sources)], strict=False):
        pace.breathe()
        segment, slot = divmod(sources[start][1], SLOTS)
        if segment != last[0]:
            last = segment, storage.use(partial(_functions_of, segment))
        if last[1] is None:
            lost.update(path for path, _ in sources[start:stop])
        else:
            parts.append(last[1].of_files(slot, slot + stop - start))
            rows += len(parts[-1].table)
        if rows and (rows >= _ROWS_AT_ONCE or stop == len(sources)):
            yield FunctionRows.join(parts)
            parts, rows = [], 0
    for path, _ in held:
        if path not in lost:
            del wanted[path]


def _functions_of(segment: int, database: Database) -> FunctionRows | None:
    data = database.listed(segment, "functions")
    return None if data is None else FunctionRows.unpack(database.segments[segment].paths, data)
