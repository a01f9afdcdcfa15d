"""Keeps segments in SQLite, and knows which of them has each file. For one thread at a time.

Each change is one transaction, so a kill leaves whole segments. All that is read back has a checksum.
"""

import marshal
import sqlite3
import threading
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from xreftui.index.segment import BUCKETS, SLOTS, Segment, compress, word_keys
from xreftui.runtime.spans import Ints

FAILURES = (sqlite3.Error, zstandard.ZstdError, UnicodeDecodeError)  # the last, from a damaged schema
_PAGE = 16384
_FEW_BUCKETS = 8  # after so many the file is mapped, as each takes a small part of a page in every segment
_SCHEMA = f"""
    PRAGMA page_size = {_PAGE}; PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS segments (id INTEGER PRIMARY KEY AUTOINCREMENT, version, files);
    CREATE TABLE IF NOT EXISTS postings (id INTEGER PRIMARY KEY, data);  -- segment * BUCKETS + bucket
    CREATE TABLE IF NOT EXISTS facts (id INTEGER PRIMARY KEY, data);  -- segment * SLOTS + slot
    CREATE TABLE IF NOT EXISTS lists (id INTEGER PRIMARY KEY, data);  -- segment * len(LISTS) + its place there
    CREATE TABLE IF NOT EXISTS notes (id PRIMARY KEY, data);
    COMMIT;
"""
LISTS = ("functions", "names", "table_names")


class _Decompressors(threading.local):
    """Making one takes longer than most entries do."""

    def __init__(self) -> None:
        self.mine = zstandard.ZstdDecompressor()


_DECOMPRESSORS = _Decompressors()


class DamageError(sqlite3.DatabaseError):
    pass


class _Files(NamedTuple):
    """A segment's, by slot."""

    paths: list[str]
    stamps: list[int | None]  # None once the file is out of date


class Database:
    """Its methods raise one of FAILURES. `numbers` and `stamps` are by path, as of the last transaction."""

    def __init__(self, file: str, most_bytes: int, version: str) -> None:
        """A segment that was added with a `version` counts only while that is the same."""
        self._version = version
        self._connection = sqlite3.connect(file, timeout=20, isolation_level=None, check_same_thread=False)
        self.numbers: dict[str, int] = {}
        self.stamps: dict[str, int | None] = {}
        self.segments: dict[int, _Files] = {}
        self.changes = 0  # rises whenever those change
        self._outdated: list[int] = []
        self._seen = None
        self._buckets: dict[int, tuple[NDArray[np.uint32], Ints]] = {}
        self._buckets_as_of = -1
        self._marked: dict[bytes, tuple[int, frozenset[str]]] = {}  # as of so many changes
        try:
            if not self._connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'notes'").fetchall():
                self._connection.executescript(_SCHEMA)
            self._connection.executescript(
                f"PRAGMA synchronous = NORMAL; PRAGMA max_page_count = {most_bytes // _PAGE};"
                f"PRAGMA journal_size_limit = {32 << 20}"
            )
            self.catch_up()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def size(self) -> int:
        return _PAGE * int(self._connection.execute("PRAGMA page_count").fetchone()[0])

    def catch_up(self) -> None:
        """Learn what other programs have written."""
        with self._transaction():
            pass

    def add(self, segment: Segment, *, versioned: bool) -> None:
        with self._transaction("IMMEDIATE") as sql:
            self._remove(segment.paths)
            files = _Files(segment.paths, [*segment.stamps])
            row = (self._version if versioned else "", _packed(tuple(files)))
            number = sql.execute("INSERT INTO segments (version, files) VALUES (?, ?)", row).lastrowid or 0
            lists = [getattr(segment, name) for name in LISTS]
            for table, rows in (("postings", segment.postings), ("facts", segment.facts), ("lists", lists)):
                sql.executemany(f"INSERT INTO {table} VALUES (?, ?)", enumerate(rows, number * _WIDTHS[table]))
            self._learn(number, files)

    def remove(self, paths: Iterable[str]) -> None:
        with self._transaction("IMMEDIATE"):
            self._remove(paths)

    def note(self, name: str) -> Any:
        """None if there is none."""
        row = self._connection.execute("SELECT data FROM notes WHERE id = ?", (name,)).fetchone()
        return row and marshal.loads(_unpacked(row[0]))

    def set_note(self, name: str, value: Any) -> None:
        self._connection.execute("REPLACE INTO notes VALUES (?, ?)", (name, _packed(value)))

    def facts(self, path: str) -> bytes | None:
        row = self._connection.execute("SELECT data FROM facts WHERE id = ?", (self.numbers[path],)).fetchone()
        return _unpacked(row[0]) if row and row[0] else None

    def listed(self, segment: int, name: str) -> bytes | None:
        """One of a segment's LISTS. None if another program has just removed it."""
        number = segment * len(LISTS) + LISTS.index(name)
        with self._transaction() as sql:
            row = sql.execute("SELECT data FROM lists WHERE id = ?", (number,)).fetchone()
        return _unpacked(row and row[0]) if segment in self.segments else None

    def postings(self, keys: NDArray[np.uint64], *, defining: bool) -> dict[int, list[str]]:
        """The files that have each of the words with those keys."""
        found = defaultdict(list)
        with self._transaction() as sql:
            numbers = np.array(list(self.segments), np.int64)
            for bucket in sorted({key >> 24 for key in keys.tolist()}):
                held, starts = self._bucket(sql, numbers, bucket)
                wanted = (keys[keys >> np.uint64(24) == bucket] & np.uint64(0xFFFFFF)).astype(np.uint32)
                is_wanted = np.isin(held >> 8, wanted) if len(wanted) > 1 else held - (wanted[0] << 8) < 256
                is_wanted[starts[:-1]] = False
                places = is_wanted.nonzero()[0]
                places = places[held[places] & defining == 0]
                segments = numbers[starts.searchsorted(places, "right") - 1]
                for number, key in zip(segments.tolist(), held[places].tolist(), strict=True):
                    paths, stamps = self.segments[number]
                    if stamps[slot := key >> 1 & SLOTS - 1] is not None:
                        found[bucket << 24 | key >> 8].append(paths[slot])
        return found

    def marked(self, mark: bytes) -> frozenset[str]:
        """The files that have one of a segment's made-up words. Every question asks, so they are kept."""
        if mark not in self._marked or self._marked[mark][0] != self.changes:
            found = self.postings(word_keys([mark])[0], defining=False)
            self._marked[mark] = self.changes, frozenset(path for paths in found.values() for path in paths)
        return self._marked[mark][1]

    def _bucket(self, sql: sqlite3.Connection, numbers: Ints, bucket: int) -> tuple[NDArray[np.uint32], Ints]:
        """Its keys in all segments, and where each segment's begin. A walk asks for hundreds, so they are kept."""
        if self._buckets_as_of != self.changes:
            self._buckets, self._buckets_as_of = {}, self.changes
        if bucket not in self._buckets:
            if len(self._buckets) == _FEW_BUCKETS:
                sql.execute(f"PRAGMA mmap_size = {1 << 31}")
            query = "SELECT data FROM json_each(?) AS wanted CROSS JOIN postings ON postings.id = wanted.value"
            rows = [row for (row,) in sql.execute(query, (str((numbers * BUCKETS + bucket).tolist()),))]
            if len(rows) != len(numbers) or not all(map(_is_intact, rows)):
                raise DamageError("a list of words is spoilt")
            self._buckets[bucket] = np.frombuffer(b"".join(rows), "<u4"), np.cumsum([0, *map(len, rows)]) // 4
        return self._buckets[bucket]

    @contextmanager
    def _transaction(self, mode: str = "") -> Iterator[sqlite3.Connection]:
        sql = self._connection
        try:
            with sql:
                sql.execute(f"BEGIN {mode}")
                sql.execute("SELECT 1 FROM segments LIMIT 1").fetchall()  # from here on, others' writes are not seen
                if (seen := sql.execute("PRAGMA data_version").fetchone()) != self._seen:
                    self._load()
                    self._seen = seen
                yield sql
        except BaseException:
            self._seen = None
            raise

    def _load(self) -> None:
        self.numbers, self.stamps, self.segments, self._outdated = {}, {}, {}, []
        self.changes += 1
        for number, version, files in self._connection.execute("SELECT * FROM segments").fetchall():
            if version in ("", self._version):
                self._learn(number, _Files(*marshal.loads(_unpacked(files))))
            else:
                self._outdated.append(number)

    def _learn(self, number: int, files: _Files) -> None:
        self.segments[number] = files
        self.changes += 1
        numbers: Iterable[tuple[str, int]] = zip(files.paths, range(number * SLOTS, (number + 1) * SLOTS), strict=False)
        stamps: Iterable[tuple[str, int | None]] = zip(*files, strict=True)
        if None in files.stamps:
            numbers = [pair for pair in numbers if files.stamps[pair[1] % SLOTS] is not None]
            stamps = [pair for pair in stamps if pair[1] is not None]
        self.numbers.update(numbers)
        self.stamps.update(stamps)

    def _remove(self, paths: Iterable[str]) -> None:
        sql, touched = self._connection, set()
        for path in paths:
            if (number := self.numbers.pop(path, None)) is not None:
                del self.stamps[path]
                self.segments[number // SLOTS].stamps[number % SLOTS] = None
                sql.execute("DELETE FROM facts WHERE id = ?", (number,))
                touched.add(number // SLOTS)
                self.changes += 1
        for number in touched:
            if any(stamp is not None for stamp in self.segments[number].stamps):
                sql.execute(
                    "UPDATE segments SET files = ? WHERE id = ?", (_packed(tuple(self.segments[number])), number)
                )
            else:
                del self.segments[number]
                self._outdated.append(number)
        while self._outdated:
            number = self._outdated.pop()
            for table, width in _WIDTHS.items():
                sql.execute(f"DELETE FROM {table} WHERE id >= ? AND id < ?", (number * width, (number + 1) * width))


_WIDTHS = {"segments": 1, "postings": BUCKETS, "facts": SLOTS, "lists": len(LISTS)}


def _packed(value: Any) -> bytes:
    return compress(marshal.dumps(value))


def _unpacked(data: object) -> bytes:
    if not isinstance(data, bytes) or not 0 <= zstandard.frame_content_size(data) < 1 << 31:
        raise DamageError("an entry is spoilt")
    return _DECOMPRESSORS.mine.decompress(data)


def _is_intact(row: object) -> bool:
    return isinstance(row, bytes) and zlib.crc32(row[4:]).to_bytes(4) == row[:4]
