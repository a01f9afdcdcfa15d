"""Reads some files into a *segment*: all that the index keeps about them, ready to be written. Runs in workers.

A segment never changes, except that its files go out of date. A file is known by its segment and its slot there.
"""

import marshal
import os
import time
import zlib
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from xreftui.checkout.paths.words import is_source, plain_text
from xreftui.index.roles import roles_in
from xreftui.languages.table import conventions_of
from xreftui.model.languages import is_code
from xreftui.model.reference import Kind, decode
from xreftui.runtime.failures import explain
from xreftui.runtime.processes import reuse_memory
from xreftui.runtime.spans import Ints, as_array, joined_spans, offsets
from xreftui.source.source import MAX_BYTES, Source, read_facts
from xreftui.source.unread import is_partly_read
from xreftui.syntax.facts import DEFINITION, NO_FACTS, Facts, has_body
from xreftui.syntax.hashing import PADDING, among, hashes, runs
from xreftui.syntax.tree import Sort, Trait

SLOTS = 128
BUCKETS = 256
ANY_WORD = b"_words_not_known"  # stands for all the words of a file that is over MAX_BYTES, or cannot be read
PARTLY_READ = b"_partly_read"  # is among the words of a file whose facts are not whole
LONGEST_TEXT = 2000  # of a function's line; a minified file has all its functions on one
MANY_MACROS = 1000  # in one file, they are a generated table
_WORD_BYTES = bytes(byte for byte in range(128) if chr(byte).isalnum() or byte == ord("_"))

_NUMBERS = ("file", "line", "column", "first_line", "last_line", "prefix_length", "name_length", "text_length")
FUNCTION = np.dtype([*((name, "<i4") for name in _NUMBERS), ("overloaded", "?")])


class Segment(NamedTuple):
    paths: list[str]
    stamps: list[int]
    facts: list[bytes | None]
    postings: list[bytes]  # per bucket: a checksum, then sorted keys
    functions: bytes
    names: bytes  # of what is defined, qualified, each with a newline
    table_names: bytes  # the same for tables of macros, which are most of some checkouts' names


class Job(NamedTuple):
    root: str
    paths: list[str]
    parse: bool = True


def compress(data: bytes) -> bytes:
    return zstandard.ZstdCompressor(1, write_checksum=True).compress(data)


def stamp_of(status: os.stat_result) -> int:
    """A file's `Stamp` as one number."""
    return hash((status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def word_keys(texts: Sequence[bytes]) -> tuple[NDArray[np.uint64], Ints]:
    """32 bits for each ASCII word that is not a number, and how many such words each text has."""
    text = b"\n".join([b"", *texts, PADDING])
    starts, lengths = runs(among(text, _WORD_BYTES))
    named = (as_array(text).take(starts) > ord("9")).nonzero()[0]
    starts, bounds = starts.take(named), offsets(np.array([len(text) + 1 for text in texts], np.intp))
    return hashes(text, starts, lengths.take(named)) >> np.uint64(32), np.diff(starts.searchsorted(bounds))


def parse(files: Sequence[tuple[str, bytes]], only: Collection[str] | None = None) -> list[Facts | None]:
    """Like `read_facts`, but a fault in reading one file is logged, and costs that file alone."""
    try:
        return read_facts(files, only)
    except Exception as error:
        if len(files) > 1:
            return [facts for file in files for facts in parse([file], only)]
        error.add_note(f"While reading {files[0][0]}")
        explain(error)
        return [None]


def read_segment(job: Job) -> Segment:
    reuse_memory()
    stamps, texts = zip(*(_read(os.path.join(job.root, path)) for path in job.paths), strict=True)
    files = [
        (path if text is not ANY_WORD and job.parse else "", text) for path, text in zip(job.paths, texts, strict=True)
    ]
    facts = parse(files)
    defined = _Defined([one or NO_FACTS for one in facts])
    names, table_names = defined.qualified_names()
    sources = [Source(*file, has_grammar=file[2] is not None) for file in zip(job.paths, texts, facts, strict=True)]
    defining = [defined.bare_names(slot) + _defined_beside(source) for slot, source in enumerate(sources)]
    used = list(map(_used_words, sources))
    return Segment(
        job.paths,
        list(stamps),
        [compress(one.pack()) if one else None for one in facts],
        _postings(_in_any_case(sources, used), _in_any_case(sources, defining)),
        *map(compress, (defined.functions(texts), names, table_names)),
    )


def _defined_beside(source: Source) -> bytes:
    """Its roles, and the text that was not read, of which any word may be a definition."""
    if not source.has_grammar or source.facts.unread:
        return source.data
    lines = {line for first, last in source.facts.broken for line in range(first, last + 1)}
    return b"\n".join([roles_in(source), *map(source.text_at, lines)])


def _in_any_case(sources: Sequence[Source], texts: Sequence[bytes]) -> list[bytes]:
    """The words of a language that ignores case are kept in lower case too."""
    pairs = zip(sources, texts, strict=True)
    return [text + b" " + text.lower() if conventions_of(source.path).ignores_case else text for source, text in pairs]


def _used_words(source: Source) -> bytes:
    words = source.data if source.has_grammar else b""
    return words + b" " + PARTLY_READ if is_partly_read(source) else words


def _read(path: str) -> tuple[int, bytes]:
    """The stamp of a file, and a text that is no older. It is empty if the file is binary."""
    stamp = 0
    try:
        stamp = stamp_of(status := os.lstat(path))
        # A second write within one tick of the file system's clock would leave the stamp as it is.
        tick = 0.02 if status.st_ctime_ns % 10**9 else 2.0
        if 0 < (wait := status.st_ctime + tick - time.time()) <= tick:
            time.sleep(wait)
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb", buffering=0) as file:
            text = plain_text(file.read(8192 if status.st_size > MAX_BYTES else -1) or b"")
    except OSError:
        return stamp, ANY_WORD if is_code(path) else b""
    return stamp, b"" if not is_source(text, path) else ANY_WORD if status.st_size > MAX_BYTES else text


def _postings(texts: Sequence[bytes], defining: Sequence[bytes]) -> list[bytes]:
    """A key has 24 bits of a word's hash, 7 of the slot, and one that is clear if the file defines the word."""
    words, counts = word_keys([*defining, *texts])
    slots = np.arange(len(texts), dtype=np.uint64) << np.uint64(1)
    keys = words << np.uint64(8) | np.concatenate([slots, slots + np.uint64(1)]).repeat(counts)
    keys.sort()
    keys = keys[np.diff(keys >> np.uint64(1), prepend=~np.uint64(0)) != 0]
    bounds = (4 * keys.searchsorted(np.arange(BUCKETS + 1, dtype=np.uint64) << np.uint64(32))).tolist()
    data = keys.astype("<u4").tobytes()
    buckets = (data[bounds[bucket] : bounds[bucket + 1]] for bucket in range(BUCKETS))
    return [zlib.crc32(bucket).to_bytes(4) + bucket for bucket in buckets]


class _Defined:
    """The definitions of a segment's files, as one table."""

    def __init__(self, facts: Sequence[Facts]) -> None:
        self._table = table = np.frombuffer(b"".join(one.definitions.tobytes() for one in facts), DEFINITION)
        counts = np.array([len(one.definitions) for one in facts])
        self._slot = np.arange(len(facts)).repeat(counts)
        self._words = as_array(b"".join(one.words for one in facts))
        ends = (self._words == ord("\n")).nonzero()[0]
        first = ends.searchsorted(offsets(np.array([len(one.words) for one in facts]))[:-1]).repeat(counts)
        self._prefixes, self._names = (
            (ends[at] + 1, ends[at + 1] - ends[at]) for at in (first + table["prefix"], first + table["name"])
        )
        self._bare = joined_spans(self._words, *self._names)
        self._bare_bounds = offsets(self._names[1])[offsets(counts)]

    def bare_names(self, slot: int) -> bytes:
        return self._bare[self._bare_bounds[slot] : self._bare_bounds[slot + 1]]

    def qualified_names(self) -> tuple[bytes, bytes]:
        is_macro = self._table["sort"] == Sort.MACRO.value
        in_table = is_macro & (np.bincount(self._slot[is_macro], minlength=SLOTS) >= MANY_MACROS)[self._slot]
        is_virtual = self._table["traits"] & Trait.VIRTUAL.value > 0  # it may have no body at all
        is_defined = (self._table["kind"] == Kind.DEFINITION.value) | is_virtual
        return self._qualified((is_defined & ~in_table).nonzero()[0]), self._qualified(in_table.nonzero()[0])

    def functions(self, texts: Sequence[bytes]) -> bytes:
        """A table of FUNCTION, their qualified names, and their lines, whose lengths count a newline."""
        table = self._table
        rows = has_body(table).nonzero()[0]
        rows = rows[np.lexsort((table["column"][rows], table["line"][rows], self._slot[rows]))]
        found = np.zeros(len(rows), FUNCTION)
        found["file"] = self._slot[rows]
        for column in ("line", "first_line", "last_line"):
            found[column] = table[column][rows]
        names = (
            self._prefixes[0][rows].astype(np.int64) << 32 | self._names[0][rows]
        )  # places, which files do not share
        _, same, counts = np.unique(names, return_inverse=True, return_counts=True)
        found["overloaded"] = counts[same] > 1
        lines: list[bytes] = []
        for slot in dict.fromkeys(found["file"].tolist()):
            text = texts[slot] + b"\n"
            ends = np.concatenate([[-1], (as_array(text) == ord("\n")).nonzero()[0]])
            numbers = found["line"][found["file"] == slot]
            spans = zip((ends[numbers - 1] + 1).tolist(), ends[numbers].tolist(), strict=True)
            lines += [text[start : min(end, start + LONGEST_TEXT)].rstrip() for start, end in spans]
        columns = zip(lines, table["column"][rows].tolist(), strict=True)
        found["column"] = [1 + (at if line.isascii() else len(decode(line[:at]))) for line, at in columns]
        found["prefix_length"] = self._prefixes[1][rows] - 1
        found["name_length"] = found["prefix_length"] + self._names[1][rows] - 1
        found["text_length"] = np.fromiter(map(len, lines), np.int32, len(lines)) + 1
        return marshal.dumps((found.tobytes(), self._qualified(rows).replace(b"\n", b""), b"\n".join([*lines, b""])))

    def _qualified(self, rows: Ints) -> bytes:
        starts = np.stack([self._prefixes[0][rows], self._names[0][rows]], 1).ravel()
        lengths = np.stack([self._prefixes[1][rows] - 1, self._names[1][rows]], 1).ravel()
        return joined_spans(self._words, starts, lengths)
