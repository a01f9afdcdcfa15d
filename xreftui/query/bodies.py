"""Looks for a word in the source of whole functions, where `has:` and `uses:` ask what their rows cannot tell."""

from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xreftui.checkout.paths.words import occurrences
from xreftui.query.language import Term, Test
from xreftui.runtime.files import Stamp, stamp
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import Bools, Ints
from xreftui.store.snapshot import Snapshot

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.source.source import Source

KEPT_FILES = 1 << 17  # whose lines are remembered, for all terms together


class Verdicts(NamedTuple):
    """Per function. One that is in neither was read, and lacks the word."""

    having: Bools
    unknown: Bools


class Bodies:
    def __init__(self, index: Callable[[], "Index | None"] = lambda: None) -> None:
        """`index` gives that of the checkout, once there is one."""
        self._index = index
        self._lines_with = lru_cache(KEPT_FILES)(self._read_lines_with)

    def search(self, snapshot: Snapshot, term: Term, functions: Ints, check: Callable[[], None]) -> Verdicts:
        having, unknown = np.zeros((2, len(snapshot.function_file)), np.bool_)
        unknown[functions] = True
        if (index := self._index()) is None:
            return Verdicts(having, unknown)
        spans, pace = snapshot.store.functions, Pace()
        placed = functions[spans.first_line[functions] > 0]
        in_file_order = placed[np.argsort(snapshot.function_file[placed], kind="stable")].tolist()
        for file, of_file in groupby(in_file_order, lambda function: int(snapshot.function_file[function])):
            check()
            pace.breathe()
            path = snapshot.current_paths.get(file)
            lines = self._lines_with(index, path, stamp(f"{index.checkout.root}/{path}"), term) if path else None
            if lines is None:
                continue
            for function in of_file:
                nearest = bisect_left(lines, spans.first_line[function])
                having[function] = nearest < len(lines) and lines[nearest] <= spans.last_line[function]
                unknown[function] = False
        return Verdicts(having, unknown)

    @staticmethod
    def _read_lines_with(index: "Index", path: str, version: Stamp | None, term: Term) -> list[int] | None:
        """None if the file cannot be read. `version` only keeps an edited file from being answered from memory."""
        source = index.source(path)
        return None if source is None else _lines_with(source, term)


def _lines_with(source: "Source", term: Term) -> list[int]:
    text = source.data.lower() if term.ignores_case else source.data
    lines, line, counted_to = [], 1, 0
    for offset in occurrences(term.value.encode("utf-8", "surrogateescape"), text):
        line += text.count(b"\n", counted_to, offset)
        counted_to = offset
        if term.test is Test.HAS or not source.literal_at(offset):
            lines.append(line)
    return lines
