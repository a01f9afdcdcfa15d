"""Rows in columns: what a parser hands to the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xreftui.model.reference import NO_DETAIL, Detail, Kind, Row, decode
from xreftui.runtime.spans import OVERRUN, Bytes, Ints, as_array, offsets, pack_spans


@dataclass(slots=True)
class Batch:
    """Consecutive rows of one listing, with repeats not yet merged.

    Texts are spans of `data`. Rows of one path and function
    share a group; groups and paths are distinct within the batch and numbered by first appearance.
    """

    data: bytes | memoryview
    text_start: Ints
    text_end: Ints
    line: Ints
    group: Ints
    group_path: Ints  # per group: its place in `paths`
    names: Bytes  # the groups' function names, end to end
    name_length: Ints  # per group; 0 for "in no function"
    paths: list[str | None]
    kind: Ints | None = None
    occurrences: Ints | None = None
    column: Ints | None = None
    detail: Ints | None = None  # places in `details`
    details: Sequence[Detail] = (NO_DETAIL,)
    packed: bool = False  # `data` is just the texts, each with a newline after it

    def __len__(self) -> int:
        return len(self.line)

    @classmethod
    def from_rows(cls, rows: Sequence[Row]) -> "Batch":
        paths: dict[str | None, int] = {}
        groups: dict[tuple[str | None, str | None], int] = {}
        group = [groups.setdefault((row.path, row.function or None), len(groups)) for row in rows]
        group_path = [paths.setdefault(path, len(paths)) for path, _ in groups]
        details = {NO_DETAIL: 0}
        detail = [details.setdefault(row.detail, len(details)) for row in rows]
        column = [row.column for row in rows]
        names = [(name or "").encode("utf-8", "replace") for _, name in groups]
        bounds = offsets(np.array([len(row.text) + 1 for row in rows], np.int64))
        return cls(
            data=b"\n".join([*(row.text for row in rows), b""]),
            text_start=bounds[:-1],
            text_end=bounds[1:] - 1,
            line=np.array([row.line for row in rows], np.int32),
            group=np.array(group, np.int32),
            group_path=np.array(group_path, np.int32),
            names=np.frombuffer(b"".join(names), np.uint8),
            name_length=np.array([len(name) for name in names], np.int32),
            paths=list(paths),
            kind=np.array([row.kind for row in rows], np.uint8),
            occurrences=np.array([row.occurrences for row in rows], np.int32),
            column=np.array(column, np.int32) if any(column) else None,
            detail=np.array(detail, np.int32) if any(detail) else None,
            details=list(details),
            packed=True,
        )

    def pack(self) -> None:
        """Drop from `data` all but the texts: paths and names are often most of it."""
        if not self.packed:
            lengths = self.text_end - self.text_start
            bounds = offsets(lengths + 1)
            texts = np.empty(bounds[-1] + OVERRUN, np.uint8)
            pack_spans(as_array(self.data), self.text_start, lengths, texts, bounds[:-1])
            texts[bounds[1:] - 1] = ord("\n")
            self.data, self.packed = texts[: bounds[-1]].data, True
            self.text_start = bounds[:-1].astype(np.int32)
            self.text_end = self.text_start + lengths

    def rows(self) -> Iterator[Row]:
        """The inverse of `from_rows`."""
        bounds = offsets(self.name_length)
        for at, group in enumerate(self.group):
            yield Row(
                self.paths[self.group_path[group]],
                int(self.line[at]),
                bytes(self.data[self.text_start[at] : self.text_end[at]]),
                decode(self.names[bounds[group] : bounds[group + 1]].tobytes()) or None,
                Kind.UNKNOWN if self.kind is None else Kind(self.kind[at]),
                1 if self.occurrences is None else int(self.occurrences[at]),
                0 if self.column is None else int(self.column[at]),
                self.details[0 if self.detail is None else self.detail[at]],
            )
