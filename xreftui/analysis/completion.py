"""Finds defined names from a part of them, or from a misspelling.

Names lie end to end, each with two sets of bits: its letters, and its pairs of letters. Those rule out nearly all,
and of the rest the shortest are read first.
"""

import re
import threading
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from xreftui.analysis.names import Name
from xreftui.checkout.paths.ignore import walk
from xreftui.index.index import Index
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry
from xreftui.model.reference import decode
from xreftui.runtime.pace import Pace
from xreftui.runtime.spans import Ints, as_array, joined_spans
from xreftui.syntax.hashing import among

_BLOCK = 1 << 18  # bytes
_ENOUGH = 400  # matches, from which the best are chosen
_MOST_READ = 200_000  # names for one key
_SMALL_FILES, _SMALL_BYTES = 2000, 2 << 20  # a checkout in which near misses are sought with no index
_SEPARATORS = re.compile(r"::|->|\.")


class Completer:
    """Safe to share among threads. It knows what the index holds at the time, and never builds it."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._lock = threading.Lock()
        self._segments: set[int] = set()
        self._tape = bytearray()
        self._bounds: Ints = np.zeros(1, np.int64)
        self._bare: Ints = np.zeros(0, np.uint8)  # the length of each name without its qualifier
        self._letters, self._pairs = np.zeros(0, np.uint32), np.zeros(0, np.uint64)

    def prepare(self) -> None:
        """Load what is new. The first time takes a second for a large checkout, so it can be done ahead."""
        with self._lock:
            segments = [at for at in self._index.segments() if at not in self._segments]
            self._add(b"".join(self._index.names(at) for at in segments))
            self._segments.update(segments)

    def learn(self, names: Iterable[str]) -> None:
        """Offer some names that the index lacks."""
        with self._lock:
            if lines := "".join(f"{name}\n" for name in names):
                self._add(lines.encode("utf-8", "replace"))

    def complete(self, text: str, limit: int = 50) -> list[str]:
        """The qualified names that have the letters of `text` in order, best first."""
        self.prepare()
        parts = [part.encode("utf-8", "replace").lower() for part in _SEPARATORS.split(text.replace(" ", ""))]
        if not any(parts):
            return []
        literal = re.compile(rb"(?:::|\.)".join(map(re.escape, parts)))
        steps = [re.escape(bytes([byte])) for byte in b"".join(parts)]
        scattered = re.compile(steps[0] + b"".join(rb"[^\n%b]*+%b" % (step, step) for step in steps[1:]))
        with self._lock:
            letters, pairs = (np.bitwise_or.reduce(bits) for bits in _bits(b"\n".join([*filter(None, parts), b""])))
            found = self._matching((self._pairs & pairs == pairs) & (self._letters & letters == letters), literal)
            if len(found) < limit and (found or not text.isupper()):
                found |= self._matching(self._letters & letters == letters, scattered)
        # Tables of macros are too large to keep at hand.
        for segment in self._index.segments() if not found else ():
            found.update(islice(_lines_with(self._index.names(segment, tables=True), literal), _ENOUGH))
            if len(found) >= _ENOUGH:
                break
        if not found and text.isupper():
            with self._lock:
                found = self._matching(self._letters & letters == letters, scattered)
        return sorted(map(decode, found), key=lambda name: (*_rank(name, text, parts), len(name), name))[:limit]

    def near(self, text: str, limit: int = 5) -> list[str]:
        """The defined names that `text` may be a slip for, likeliest first. A name in another scope is one."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        self.prepare()
        name = Name.parse(text)
        word = name.word.encode("utf-8", "replace").lower()
        slips = 0 if len(word) < 3 else 1 if len(word) < 8 else 2
        with self._lock:
            if not self._tape:
                self._add(self._names_without_index())
            lacking = np.bitwise_count(_bits(word + b"\n")[0] & ~self._letters)
            ids = ((lacking <= slips) & (abs(self._bare.astype(int) - len(word)) <= slips)).nonzero()[0]
            ends = self._bounds[ids + 1]
            bare = self._spans(ends - 1 - self._bare[ids], ends).lower().split(b"\n")[:-1]
            close = process.extract(word, bare, scorer=OSA.distance, score_cutoff=slips, limit=_ENOUGH)
            names = {decode(self._names(ids[[at]])[:-1]): edits for _, edits, at in close}
        ranked = sorted(names, key=lambda other: (names[other], OSA.distance(text, other), other))
        others = [other for other in ranked if Name.parse(other)[:2] != name[:2]]
        return others[:limit] or [
            other for other in self.complete(text, limit) if word.decode() in other.lower() != text.lower()
        ]

    def _names_without_index(self) -> bytes:
        checkout = self._index.checkout
        paths = list(islice(walk(checkout.root), _SMALL_FILES))
        files = {path: file for path in paths if language_of(path).grammar and (file := checkout.absolute(path))}
        if len(paths) == _SMALL_FILES or sum(file.stat().st_size for file in files.values()) > _SMALL_BYTES:
            return b""
        facts = (source.facts for source in self._index.sources(files, Inquiry()))
        return "".join(
            f"{one.function(at).qualified}\n" for one in facts for at in range(len(one.definitions))
        ).encode()

    def _add(self, names: bytes) -> None:
        columns, start, pace = [(self._bounds, self._bare, self._letters, self._pairs)], 0, Pace()
        while start < len(names):
            pace.breathe()
            end = names.find(b"\n", start + _BLOCK) + 1 or len(names)
            marks = among(block := names[start:end], b":.\n").nonzero()[0]
            is_end = as_array(block)[marks] == ord("\n")
            bare = (np.diff(marks, prepend=-1)[is_end] - 1).clip(max=255).astype(np.uint8)
            columns.append((marks[is_end] + 1 + start + len(self._tape), bare, *_bits(block.lower())))
            start = end
        if names:
            self._bounds, self._bare, self._letters, self._pairs = map(np.concatenate, zip(*columns, strict=True))
            self._tape += names

    def _matching(self, possible: NDArray[np.bool_], pattern: re.Pattern[bytes]) -> set[bytes]:
        ids = possible.nonzero()[0]
        ids, found = ids[self._bare[ids].argsort(kind="stable")], set[bytes]()
        for start in range(0, min(len(ids), _MOST_READ), 4096):
            found.update(islice(_lines_with(self._names(ids[start : start + 4096]), pattern), 4 * _ENOUGH))
            if len(found) >= _ENOUGH:
                break
        return found

    def _names(self, ids: Ints) -> bytes:
        return self._spans(self._bounds[ids], self._bounds[ids + 1])

    def _spans(self, starts: Ints, ends: Ints) -> bytes:
        return joined_spans(np.frombuffer(self._tape, np.uint8), starts, ends - starts)


def _bits(names: bytes) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
    """For each line, which letters it has, and which pairs of letters."""
    data = as_array(names)
    is_end = data == ord("\n")
    starts = np.concatenate([[0], is_end[:-1].nonzero()[0] + 1])
    pairs = ((data * np.uint8(11) + np.roll(data, 1) * np.uint8(37)) & 63) * ~(is_end | np.roll(is_end, 1))
    letters = np.bitwise_or.reduceat(np.uint32(1) << (data & 31) * ~is_end, starts)
    return letters & ~np.uint32(1), np.bitwise_or.reduceat(np.uint64(1) << pairs, starts) & ~np.uint64(1)


def _lines_with(names: bytes, pattern: re.Pattern[bytes]) -> Iterator[bytes]:
    lowered, end = names.lower(), 0
    while match := pattern.search(lowered, end):
        end = names.find(b"\n", match.end())
        yield names[names.rfind(b"\n", 0, match.start()) + 1 : end]


def _rank(name: str, text: str, parts: list[bytes]) -> tuple[int, int]:
    """The whole name, its start, a part of it, and then the letters that begin the fewest stretches inside words."""
    bare, word = _SEPARATORS.split(name)[-1], decode(parts[-1])
    if word in bare.lower():
        return (0 if bare.lower() == word else 1 if bare.lower().startswith(word) else 2), not name.endswith(text)
    wanted, cost, at = decode(b"".join(parts)), 0, 0
    starts = [found.start() for found in re.finditer(r"(?<![^\W_])[^\W_]|(?<=[a-z])[A-Z]|\d", name)]
    for done, letter in enumerate(wanted):
        if name[at : at + 1].lower() != letter:
            rest = re.compile(".*?".join(map(re.escape, wanted[done:])), re.IGNORECASE)
            start = next((start for start in starts if start >= at and rest.match(name, start)), None)
            cost += 3 if start is None else 1
            at = name.lower().find(letter, at) if start is None else start
        at += 1
    return 3, cost
