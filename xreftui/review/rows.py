"""One file of one listing, as identity sees it: rows in line order, each a text without white space in a function.

A row is a place in that order. It stands for more than one reference where the listing gives a line again.
"""

import struct
import zlib
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from xreftui.model.reference import Status, decode
from xreftui.review.entry import Finding, Identity, Place, gist
from xreftui.runtime.pace import paced
from xreftui.runtime.spans import Ints, offsets, ranges
from xreftui.store.listing import Listing
from xreftui.store.members import Members
from xreftui.store.store import Store

NEAR = 4  # rows on each side that an entry remembers
TAG = 4  # characters by which it remembers each
LONGEST_TEXT = 400  # the rest of a minified line is stored as a checksum
SLICE = 1024  # rows handled between breaths
FILES_AT_ONCE = 64
_VERIFIED = (Status.EXACT.value, Status.MOVED.value)


def squeeze(text: bytes) -> str:
    """`text` without white space, which producers and formatters change freely."""
    return _shortened("".join(decode(text).split()))


def _shortened(squeezed: str) -> str:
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
        name = str(tape[start:end], "utf-8", "xreftui.latin1")
        if not name.isidentifier() or len(name) > LONGEST_TEXT:
            scope, operator, rest = _shortened("".join(name.split())).partition("operator")
            name = scope.rpartition("::")[2] + operator + rest.rpartition("::")[2]
        names[function] = name or None
    return list(map(names.__getitem__, ids))


def message_key(squeezed: str) -> str:
    return gist(squeezed) if len(squeezed) <= LONGEST_TEXT else squeezed


def findings_among(store: Store, refs: Ints) -> Iterator[tuple[int, Finding]]:
    """Those of `refs` that are messages, by their places in it."""
    ids = store.detail[refs]
    messages = {id: store.details[id] for id in set(ids.tolist()) if store.details[id].is_message}
    for at in np.flatnonzero(np.isin(ids, list(messages))).tolist() if messages else ():
        detail = messages[ids[at]]
        yield at, Finding(detail.rule or "", detail.severity or "", " ".join(decode(detail.source or b"").split()))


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


class _Columns(NamedTuple):
    """A value for each of some references."""

    refs: list[int]
    listed_lines: list[int]
    lines: list[int]  # the best known
    texts: list[str]
    spaced: list[str]  # the same, as people read them
    functions: list[str | None]
    listed_functions: list[str | None]
    statuses: list[int]
    findings: list[Finding | None]  # of the messages

    @classmethod
    def read(cls, store: Store, refs: Ints) -> "_Columns":
        whole: list[list[Any]] = [[] for _ in cls._fields]
        for start in paced(range(0, len(refs), SLICE)):
            part = refs[start : start + SLICE]
            raw, statuses = _texts_to_mark(store, part)
            words = [text.decode("utf-8", "xreftui.latin1").split() for text in raw]
            texts, spaced = list(map("".join, words)), list(map(" ".join, words))
            if max(map(len, texts)) > LONGEST_TEXT:
                texts = list(map(_shortened, texts))
                spaced = [text if len(text) > LONGEST_TEXT else one for text, one in zip(texts, spaced, strict=True)]
            findings: list[Finding | None] = [None] * len(part)
            for at, finding in findings_among(store, part):
                texts[at], findings[at] = message_key(texts[at]), finding
            listed = best = function_names(store, store.listed_function[part])
            if store.placed_function.written:
                best = function_names(store, store.functions_of(part))
            lines, today = store.line[part], store.current_line[part]
            numbers = part.tolist(), lines.tolist(), np.where(today, today, lines).tolist()
            for at, more in enumerate((*numbers, texts, spaced, best, listed, statuses, findings)):
                whole[at] += more
        return cls(*whole)


def _texts_to_mark(store: Store, refs: Ints) -> tuple[list[bytes], list[int]]:
    """With their statuses. A rewritten row is marked as it will be listed next time: a saved listing stays as it is."""
    texts, statuses = store.texts.many(refs), store.status[refs].tolist()
    if store.rewritten:
        is_saved = np.array([listing.file is not None for listing in store.listings])
        saved = is_saved[store.file_listing[store.files_of(refs)]].tolist()
        for at, now in enumerate(store.texts_now(refs)):
            if now != texts[at] and saved[at]:
                statuses[at] = Status.CHANGED
            else:
                texts[at] = now
    return texts, statuses


class FileRows:
    """A snapshot: `RowsByFile` makes another when the file's rows or their places change."""

    def __init__(self, store: Store, file: int, columns: Sequence[list[Any]], complete: bool) -> None:
        """`columns` are `_Columns` in order of listed line, which is the same with a checkout and without."""
        self.place = place_of(store, file)
        self.listing = store.listing_of(file)
        self.complete = complete
        self.known: dict[int, int] = {}  # the row of each identity that was made here, by its `id`: a hash is slow
        self._made: list[Identity] = []  # so that no other object gets their `id`
        self.repeats: dict[int, list[int]] = {}  # per row: its references after the first
        self._alike: dict[tuple[str, bool], dict[str | None, list[int]]] = {}
        if len(set(columns[1])) < len(columns[1]):
            columns = self._merge_repeats(_Columns(*columns))
        self.refs: list[int] = columns[0]  # per row: its first
        self._lines, self.texts, self._spaced, self.functions, self.listed_functions, self.statuses = columns[2:-1]
        self.findings: list[Finding | None] = columns[-1]
        self.same: dict[str, list[int]] = {}  # the rows of each text
        for row, text in enumerate(self.texts):
            self.same.setdefault(text, []).append(row)

    def _merge_repeats(self, columns: _Columns) -> list[list[Any]]:
        rows: dict[tuple[int, str], int] = {}
        kept = list[int]()
        for at, key in enumerate(paced(zip(columns.listed_lines, columns.texts, strict=True))):
            if (row := rows.setdefault(key, len(kept))) < len(kept):
                self.repeats.setdefault(row, []).append(columns.refs[at])
            else:
                kept.append(at)
        return [[column[at] for at in kept] for column in columns]

    def __len__(self) -> int:
        return len(self.texts)

    def rows_of(self, refs: list[int]) -> Iterable[int]:
        return range(len(refs)) if refs == self.refs else map(self._row_by_ref.__getitem__, refs)

    def refs_of(self, row: int) -> tuple[int, ...]:
        return self.refs[row], *self.repeats.get(row, ())

    @cached_property
    def _row_by_ref(self) -> dict[int, int]:
        return {ref: row for row in paced(range(len(self))) for ref in self.refs_of(row)}

    def verified(self, row: int) -> bool:
        """Whether the checkout holds the row's very text."""
        return self.statuses[row] in _VERIFIED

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
        return finding.source.replace(" ", "") if (finding := self.findings[row]) else ""

    def tag(self, row: int) -> str:
        return self._tags[0][TAG * row : TAG * (row + 1)]

    def near(self, row: int) -> tuple[str, str]:
        """The tags of the rows before `row` and of those after it, nearest first."""
        (forwards, backwards), after, before = self._tags, TAG * (row + 1), TAG * (len(self.texts) - row)
        return backwards[before : before + TAG * NEAR], forwards[after : after + TAG * NEAR]

    def identities(self, rows: Iterable[int], place: Place) -> list[Identity]:
        """Marking many rows spends its time here, so `near` and `verified` are written out."""
        symbols = tuple(sorted(symbol.rpartition("::")[2] for symbol in symbols_of(self.listing)))
        texts, functions, listed_functions, known = self.texts, self.functions, self.listed_functions, self.known
        (forwards, backwards), count, partial, made = self._tags, len(texts), not self.complete, list[Identity]()
        width, is_one_symbol = TAG * NEAR, len(symbols) <= 1
        for row in rows:
            text, function, listed = texts[row], functions[row], listed_functions[row]
            order = alike = file_order = file_alike = 1
            if len(same := self.same[text]) > 1:
                twins = self.alike(text, function)
                order, alike = bisect_left(twins, row) + 1, len(twins)
                file_order, file_alike = bisect_left(same, row) + 1, len(same)
            after, before = TAG * (row + 1), TAG * (count - row)
            identity = tuple.__new__(Identity, (
                place, function, text, order, alike, file_order, file_alike, None if listed == function else listed,
                count, backwards[before : before + width], forwards[after : after + width],
                self.statuses[row] in _VERIFIED, partial,
                symbols if is_one_symbol else tuple([s for s in symbols if s in text]) or symbols,
                self._spaced[row], self._lines[row], self.findings[row] and self._finding(row),
            ))  # fmt: skip
            known[id(identity)] = row
            made.append(identity)
        self._made += made
        return made

    def _finding(self, row: int) -> Finding | None:
        finding = self.findings[row]
        return finding and finding._replace(is_alone=self._on_source[self._source_key(row)] == 1)

    def _source_key(self, row: int) -> tuple[str, str | None, str]:
        return self.texts[row], self.functions[row], self.source(row)

    @cached_property
    def _on_source(self) -> Counter[tuple[str, str | None, str]]:
        return Counter(self._source_key(row) for row, finding in enumerate(self.findings) if finding)

    @cached_property
    def _tags(self) -> tuple[str, str]:
        """Those of all rows end to end, and the same with the last row first."""
        sums = [crc & 0xFFFF for crc in map(zlib.crc32, map(str.encode, self.texts))]
        return struct.pack(f">{len(sums)}H", *sums).hex(), struct.pack(f">{len(sums)}H", *sums[::-1]).hex()

    @cached_property
    def by_tag(self) -> dict[str, list[int]]:
        rows: dict[str, list[int]] = {}
        for row in paced(range(len(self))):
            rows.setdefault(self.tag(row), []).append(row)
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
        self._members = Members(np.zeros(0, np.int32), np.zeros(1, np.int64))
        self._kept: dict[int, tuple[FileRows, int, tuple[object, ...]]] = {}  # with the store's version, and a stamp

    def __getitem__(self, file: int) -> FileRows:
        if not self._is_checked(file):
            self.prepare([file])
        return self._kept[file][0]

    def _is_checked(self, file: int) -> bool:
        kept = self._kept.get(file)
        return kept is not None and kept[1] == self._store.version and kept[0].complete == kept[0].listing.complete

    def in_passing(self, files: list[int]) -> Iterator[FileRows]:
        """Rows that are not kept, a few files at a time, so that they stay in the processor's cache."""
        for at in range(0, len(files), FILES_AT_ONCE):
            refs, bounds = self._refs_by_line(some := files[at : at + FILES_AT_ONCE])
            columns = _Columns.read(self._store, refs)
            for file, (low, high) in zip(some, bounds, strict=True):
                yield FileRows(self._store, file, [column[low:high] for column in columns], complete=True)

    def prepare(self, files: Iterable[int]) -> None:
        """Bring these files up to date together, which is many times as quick as one by one."""
        store, version = self._store, self._store.version
        if not (due := [file for file in files if not self._is_checked(file)]):
            return
        # Read before the rows, which can only be more by then.
        listings = {listing.id: (listing.complete, symbols_of(listing)) for listing in list(store.listings)}
        refs, bounds = self._refs_by_line(due)
        places = store.placed_function[refs].astype(np.int64) << 32 | store.detail[refs]
        places ^= store.status[refs].astype(np.int64) << 60
        if store.rewritten:
            places ^= np.array([hash(store.rewritten.get(ref, 0)) for ref in refs.tolist()], np.int64)
        placed, stamps = places.tobytes(), {}
        for file, listing, (low, high) in zip(paced(due), store.file_listing[due].tolist(), bounds, strict=True):
            stamp = listings[listing], store.best_path(file), placed[8 * low : 8 * high]
            if (kept := self._kept.get(file)) and kept[2] == stamp:
                self._kept[file] = kept[0], version, stamp
            else:
                stamps[file] = stamp
        if len(stamps) < len(due):
            refs, bounds = self._refs_by_line(list(stamps))
        columns = _Columns.read(store, refs)
        for (file, stamp), (low, high) in zip(paced(stamps.items()), bounds, strict=True):
            rows = FileRows(store, file, [column[low:high] for column in columns], stamp[0][0])
            self._kept[file] = rows, version, stamp

    def _refs_by_line(self, files: list[int]) -> tuple[Ints, list[tuple[int, int]]]:
        """Those of each file in turn, and where each file's are among them."""
        if len(self._members.refs) != self._store.count or max(files, default=0) >= len(self._members.bounds) - 1:
            self._members = self._store.by_file()
        numbers = np.array(files, int)
        starts = self._members.bounds[numbers]
        counts = self._members.bounds[numbers + 1] - starts
        refs = self._members.refs[ranges(starts, counts)]
        order = np.argsort(np.arange(len(files)).repeat(counts) << 32 | self._store.line[refs], kind="stable")
        return refs[order], list(pairwise(offsets(counts).tolist()))
