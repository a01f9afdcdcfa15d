"""Keeps answers about calls beside the index, each with the words and the files that it rests on.

It only saves work. Whatever goes wrong with it, it acts as if it were empty.
"""

import marshal
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import zstandard

from xreftui.index.folder import meaning_version
from xreftui.index.segment import compress

_SCHEMA = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; PRAGMA max_page_count = 65536;
    CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY AUTOINCREMENT, version, stamps);
    CREATE TABLE IF NOT EXISTS edges (question PRIMARY KEY, grounds, answer);
"""
_IS_CURRENT = "EXISTS (SELECT 1 FROM state WHERE id = ?)"

Stamps = Mapping[str, int]


class Edges:
    """Safe to share among threads and programs. Its answers hold for one state of the files."""

    def __init__(self, folder: Path) -> None:
        self._file, self._lock = folder / "edges.sqlite", threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._state: int | None = None

    def catch_up(self, stamps: Stamps, touched: Callable[[list[str]], Collection[str] | None]) -> None:
        """Forget what may not hold for the files that have `stamps`.

        `touched` is given those that have changed. It returns the grounds that they touch, or None for all.
        """
        self._state, row = None, None
        with self._using() as sql:
            row = sql.execute("SELECT id, stamps FROM state WHERE version = ?", (meaning_version(),)).fetchone()
            row = row and (row[0], marshal.loads(zstandard.decompress(row[1])))
        if row and row[1] == stamps:
            self._state = row[0]
            return
        is_none_gone = row and row[1].keys() <= stamps.keys()
        grounds = (
            touched([path for path in stamps if row[1].get(path) != stamps[path]]) if row and is_none_gone else None
        )
        with self._using() as sql:
            sql.execute("BEGIN IMMEDIATE")
            if row and grounds is not None and sql.execute(f"SELECT {_IS_CURRENT}", (row[0],)).fetchone()[0]:
                _forget(sql, {ground.encode("utf-8", "surrogateescape") for ground in grounds})
            else:
                sql.execute("DELETE FROM edges")
            sql.execute("DELETE FROM state")
            state = meaning_version(), compress(marshal.dumps(dict(stamps)))
            self._state = sql.execute("INSERT INTO state (version, stamps) VALUES (?, ?)", state).lastrowid

    def get(self, question: str) -> bytes | None:
        with self._using() as sql:
            query = f"SELECT answer FROM edges WHERE question = ? AND {_IS_CURRENT}"
            if row := sql.execute(query, (question, self._state)).fetchone():
                return zstandard.decompress(row[0])
        return None

    def put(self, question: str, grounds: Collection[str], answer: bytes) -> None:
        packed = compress("\0".join(sorted(grounds)).encode("utf-8", "surrogateescape")), compress(answer)
        with self._using() as sql:
            sql.execute(f"REPLACE INTO edges SELECT ?, ?, ? WHERE {_IS_CURRENT}", (question, *packed, self._state))

    @contextmanager
    def _using(self) -> Iterator[sqlite3.Connection]:
        """One that is busy is passed over, and one that is damaged or full is removed."""
        with self._lock:
            try:
                with (sql := self._connection or self._open()):
                    yield sql
            except (sqlite3.Error, zstandard.ZstdError) as error:
                self._state = None
                if not getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    self._discard()

    def _open(self) -> sqlite3.Connection:
        try:
            self._connection = sqlite3.connect(self._file, isolation_level=None, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        except sqlite3.Error:
            self._discard()
            self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            self._connection.executescript(_SCHEMA)
        return self._connection

    def _discard(self) -> None:
        self._connection = None
        for suffix in ("-wal", "-shm", ""):
            with suppress(OSError):
                Path(f"{self._file}{suffix}").unlink()


def _forget(sql: sqlite3.Connection, touched: set[bytes]) -> None:
    rows, unpack = sql.execute("SELECT rowid, grounds FROM edges"), zstandard.ZstdDecompressor().decompress
    stale = [(number,) for number, grounds in rows if not touched.isdisjoint(unpack(grounds).split(b"\0"))]
    sql.executemany("DELETE FROM edges WHERE rowid = ?", stale)
