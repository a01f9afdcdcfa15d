"""One file of one listing, as identity sees it: rows in line order, each a text without white space in a function.

A row is a place in that order. It stands for more than one reference where the listing gives a line again.
"""

import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from xreftui.model.reference import Status, decode
from xreftui.review.entry import Finding, Identity, Place, gist
from xreftui.runtime.pace import BulkPace, paced
from xreftui.runtime.spans import Ints
from xreftui.store.listing import Listing
from xreftui.store.store import Members, Store

NEAR = 4  # rows on each side that an entry remembers
TAG = 4  # characters by which it remembers each
LONGEST_TEXT = 400  # the rest of a minified line is stored as a checksum
SLICE = 1024  # rows handled between breaths


def squeeze(text: bytes) -> str:
    """`text` without white space, which producers and formatters change freely."""
    squeezed = "".join(decode(text).split())
    if len(squeezed) > LONGEST_TEXT and squeezed[LONGEST_TEXT:-8] != "…":
        return f"{squeezed[:LONGEST_TEXT]}…{zlib.crc32(squeezed.encode()):08x}"
    return squeezed


def function_names(store: Store, functions: Ints) -> list[str | None]:
    """Bare names, spelled alike whoever told them: `operator ==` and `Pool::operator==` are `operator==`."""
    table, ids = store.functions, functions.tolist()
    distinct = np.fromiter(set(ids), np.int64)
    ends = table.bounds[distinct + 1]
    starts = np.where(table.is_holder[distinct], ends, table.bounds[distinct] + table.qualifier[distinct])
    tape, names = table.tape.data.data, {}
    for function, start, end in zip(distinct.tolist(), starts.tolist(), ends.tolist(), strict=True):
        name = squeeze(tape[start:end].tobytes())
        if "::" in name:
            scope, operator, rest = name.partition("operator")
            name = scope.rpartition("::")[2] + operator + rest.rpartition("::")[2]
        names[function] = name or None
    return [names[function] for function in ids]


def best_functions(store: Store, refs: Ints) -> Ints:
    placed = store.placed_function[refs]
    functions: Ints = np.where(placed, placed - 1, store.listed_function[refs])
    return functions


def place_of(store: Store, file: int) -> Place:
    best, listed = store.best_path(file), store.paths[file]
    if listed is None:
        return Place(best, f"<{store.listing_of(file).name}>")
    return Place(best, None if listed == best else listed)


def symbols_of(listing: Listing) -> tuple[str, ...]:
    """The words that a listing may be about."""
    return listing.symbols or listing.shared_words


def split_tags(tags: str) -> list[str]:
    return [tags[at : at + TAG] for at in range(0, len(tags), TAG)]


class FileRows:
    """A snapshot: `RowsByFile` makes another when the file's rows or their places change."""

    def __init__(self, store: Store, file: int, refs: Ints, complete: bool, pace: BulkPace) -> None:
        self.place = place_of(store, file)
        self.listing = store.listing_of(file)
        self.complete = complete
        self._store = store
        self.symbols = symbols_of(self.listing)
        self.known: dict[Identity, int] = {}  # identities that are surely these rows
        self.texts: list[str] = []
        self.functions: list[str | None] = []
        self.listed_functions: list[str | None] = []
        self.statuses = bytearray()
        self.findings: dict[int, Finding] = {}  # the rows that are messages
        self.same: dict[str, list[int]] = {}  # the rows of each text
        self._pace = pace
        self._alike: dict[tuple[str, bool], dict[str | None, list[int]]] = {}
        self._repeats: dict[int, list[int]] = {}  # per row: its references after the first
        self._refs = refs  # rising
        self._rows = np.empty(len(refs), np.int32)  # of each of them
        self._first_refs = np.empty(len(refs), np.int32)  # per row
        self._read(store)

    def _read(self, store: Store) -> None:
        # Listed lines give the order, since they are the same with a checkout and without.
        by_line = np.argsort(store.line[self._refs], kind="stable")
        on_line: dict[str, int] = {}
        last_line = -1
        for start in range(0, len(by_line), SLICE):
            self._pace.breathe()
            part = by_line[start : start + SLICE]
            refs, first_row = self._refs[part], len(self.texts)
            listed = best = function_names(store, store.listed_function[refs])
            if store.placed_function.written:
                best = function_names(store, best_functions(store, refs))
            rows, first_refs = [], []
            columns = (refs.tolist(), store.line[refs].tolist(), listed, best, store.status[refs].tolist())
            messages = {ref: store.detail_of(ref) for ref in refs[store.detail[refs] > 0].tolist()}
            for raw, ref, line, listed_as, function, status in zip(store.texts.many(refs), *columns, strict=True):
                text = squeeze(raw)
                if is_message := ref in messages and messages[ref].is_message:
                    text = gist(text) if len(text) <= LONGEST_TEXT else text
                if line != last_line:
                    on_line.clear()
                    last_line = line
                row = on_line.setdefault(text, len(self.texts))
                rows.append(row)
                if row < len(self.texts):
                    self._repeats.setdefault(row, []).append(ref)
                    continue
                if is_message:
                    rule, severity, source = messages[ref].rule, messages[ref].severity, messages[ref].source
                    self.findings[row] = Finding(rule or "", severity or "", " ".join(decode(source or b"").split()))
                first_refs.append(ref)
                self.same.setdefault(text, []).append(row)
                self.texts.append(text)
                self.functions.append(function)
                self.listed_functions.append(listed_as)
                self.statuses.append(status)
            self._rows[part] = rows
            self._first_refs[first_row : len(self.texts)] = first_refs

    def __len__(self) -> int:
        return len(self.texts)

    def rows_of(self, refs: Ints) -> list[int]:
        rows: list[int] = self._rows[np.searchsorted(self._refs, refs.astype(self._refs.dtype))].tolist()
        return rows

    def refs_of(self, row: int) -> tuple[int, ...]:
        return int(self._first_refs[row]), *self._repeats.get(row, ())

    def refs_where(self, rows: bytearray) -> Ints:
        """The references of the rows whose byte is set."""
        return self._refs[np.frombuffer(rows, np.bool_)[self._rows]]

    def verified(self, row: int) -> bool:
        """Whether the checkout holds the row's very text."""
        return self.statuses[row] in (Status.EXACT, Status.MOVED)

    def alike(self, text: str, function: str | None, *, listed: bool = False) -> list[int]:
        """The rows of `function` that have `text`; with `listed`, by the producer's idea of functions."""
        functions, rows = self.listed_functions if listed else self.functions, self.same.get(text, [])
        if len(rows) <= NEAR:
            return [row for row in rows if functions[row] == function]
        if (text, listed) not in self._alike:
            grouped = self._alike[text, listed] = {}
            for row in rows:
                grouped.setdefault(functions[row], []).append(row)
        return self._alike[text, listed].get(function, [])

    def source(self, row: int) -> str:
        """The line that a message is about, without white space; empty if the row is none or that is unknown."""
        return self.findings[row].source.replace(" ", "") if row in self.findings else ""

    def tag(self, row: int) -> str:
        return f"{zlib.crc32(self.texts[row].encode()) & 0xFFFF:04x}"

    def line(self, row: int) -> int:
        return int(self._store.line[self._first_refs[row]])

    def near(self, row: int) -> tuple[str, str]:
        """The tags of the rows before `row` and of those after it, nearest first."""
        tags = self._tags
        return "".join(reversed(tags[max(row - NEAR, 0) : row])), "".join(tags[row + 1 : row + 1 + NEAR])

    def identities(self, rows: list[int], place: Place) -> Iterator[Identity]:
        store, refs = self._store, self._first_refs[rows]
        lines = np.where(store.current_line[refs], store.current_line[refs], store.line[refs]).tolist()
        symbols = sorted(symbol.rpartition("::")[2] for symbol in self.symbols)
        for row, raw, line in zip(rows, store.texts.many(refs), lines, strict=True):
            text, function, listed = self.texts[row], self.functions[row], self.listed_functions[row]
            counts = 1, 1, 1, 1
            if len(same := self.same[text]) > 1:
                alike = self.alike(text, function)
                counts = bisect_left(alike, row) + 1, len(alike), bisect_left(same, row) + 1, len(same)
            identity = Identity._make((
                place, function, text, *counts, None if listed == function else listed, len(self.texts),
                *self.near(row), self.verified(row), not self.complete, tuple([s for s in symbols if s in text]),
                " ".join(decode(raw).split()) if len(text) <= LONGEST_TEXT else text, line, self._finding(row),
            ))  # fmt: skip
            self.known[identity] = row
            yield identity

    def _finding(self, row: int) -> Finding | None:
        if row not in self.findings:
            return None
        return self.findings[row]._replace(is_alone=self._on_source[self._source_key(row)] == 1)

    def _source_key(self, row: int) -> tuple[str, str | None, str]:
        return self.texts[row], self.functions[row], self.source(row)

    @cached_property
    def _on_source(self) -> Counter[tuple[str, str | None, str]]:
        return Counter(map(self._source_key, self.findings))

    @cached_property
    def _tags(self) -> list[str]:
        return [self.tag(row) for row in paced(range(len(self)))]

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in paced(range(len(self))):
            rows.setdefault(self._tags[row], []).append(row)
        return rows

    @cached_property
    def by_function(self) -> dict[str | None, list[int]]:
        """The rows of each function, under the checkout's name for it and under the producer's."""
        rows: dict[str | None, list[int]] = {}
        for row in paced(range(len(self))):
            for name in {self.functions[row], self.listed_functions[row] or self.functions[row]}:
                rows.setdefault(name, []).append(row)
        return rows

    @cached_property
    def knows_functions(self) -> bool:
        return any(self.functions)


class RowsByFile:
    """The rows of each file of a store, made on demand and kept for as long as it is true."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._pace = BulkPace()
        self._members = Members(np.zeros(0, np.int32), np.zeros(1, np.int64))
        self._kept: dict[int, tuple[FileRows, int, tuple[object, ...]]] = {}  # with the store's version, and a stamp

    def refs(self, file: int) -> Ints:
        if len(self._members.refs) != self._store.count or file >= len(self._members.bounds) - 1:
            self._members = self._store.by_file()
        return self._members.of(file)

    def fresh(self, file: int) -> FileRows:
        """Rows that are not kept."""
        complete = self._store.listing_of(file).complete  # read first: the rows can only be more by then
        return FileRows(self._store, file, self.refs(file), complete, self._pace)

    def __getitem__(self, file: int) -> FileRows:
        store = self._store
        version, complete = store.version, store.listing_of(file).complete
        rows, checked, stamp = self._kept.get(file, (None, -1, ()))
        if rows is not None and checked == version and rows.complete == complete:
            return rows
        refs = self.refs(file)
        placed = store.placed_function[refs].tobytes(), store.status[refs].tobytes(), store.detail[refs].tobytes()
        now = complete, store.best_path(file), symbols_of(store.listing_of(file)), placed
        if rows is None or now != stamp:
            rows = self.fresh(file)
        self._kept[file] = rows, version, now
        return rows
