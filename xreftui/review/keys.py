"""A whole store's rows as `rows.py` sees one file's, but in columns, with a hash for each text and function."""

import numpy as np

from xreftui.review.rows import (
    LONGEST_TEXT,
    NEAR,
    TAG,
    findings_among,
    function_names,
    message_key,
    squeeze,
)
from xreftui.runtime.pace import paced
from xreftui.runtime.spans import Bools, Ints, offsets
from xreftui.store.store import Store

_SPACES = bytes(byte for byte in range(128) if chr(byte).isspace() and byte != ord("\n"))
_SPREAD = np.int64(0x1E3779B97F4A7C15)  # odd, so that no two numbers give one product
_AT_ONCE = 8192


def mixed(hashes: Ints, numbers: Ints) -> Ints:
    """A hash of each pair."""
    return hashes + numbers * _SPREAD


class Keys:
    """Rows are in order of file, then line. References that give one line again are one row. 0 is no function."""

    def __init__(self, store: Store, count: int, files: int) -> None:
        file, texts = store.files_of(slice(count)), _text_hashes(store, count)
        sources = np.zeros(count, np.int64)
        for ref, finding in paced(findings_among(store, np.arange(count)) if store.detail.written else ()):
            texts[ref] = hash(message_key(squeeze(store.texts[ref])).encode())
            sources[ref] = hash(finding.source.replace(" ", ""))
        places = file.astype(np.int64) << 32 | store.line[:count]
        refs = np.argsort(places, kind="stable")
        firsts, places = np.arange(count), places[refs]
        is_again = np.flatnonzero(places[1:] == places[:-1])
        if len(shared := np.union1d(is_again, is_again + 1)):
            _, first, same = np.unique(mixed(texts[refs[shared]], places[shared]), True, True)
            firsts[shared] = shared[first][same]
        is_first = firsts == np.arange(count)
        self._row_of = np.empty(count, np.int32)
        self._row_of[refs] = (np.cumsum(is_first) - 1)[firsts]
        refs = refs[is_first]
        self.file, self.line, self.text = file[refs], store.line[refs], texts[refs]
        self.source = sources[refs]  # of a message: the line that it is about, or 0
        self.bounds = offsets(np.bincount(self.file, minlength=files))
        best = store.functions_of(refs)
        names = _name_hashes(store)
        self.function, self.listed_function = names[best], names[store.listed_function[refs]]
        self.knows_functions = np.bincount(self.file[self.function != 0], minlength=files) > 0
        self.paired = np.zeros(len(refs), np.bool_)
        tags = self.text.astype(np.int32)
        self._tags, self._tags_backwards = str(tags.tobytes(), "latin-1"), str(tags[::-1].tobytes(), "latin-1")

    @property
    def paired_refs(self) -> Bools:
        return np.asarray(self.paired[self._row_of])

    def rows_in(self, file: int) -> Ints:
        return np.arange(self.bounds[file], self.bounds[file + 1])

    def tag(self, row: int) -> str:
        return self._tags[TAG * row : TAG * (row + 1)]

    def near(self, row: int) -> tuple[str, str]:
        """The tags of the file's rows before `row` and of those after it, nearest first."""
        file, back = self.file.item(row), len(self.file) - row
        before, after = min(row - self.bounds.item(file), NEAR), min(self.bounds.item(file + 1) - row - 1, NEAR)
        return self._tags_backwards[TAG * back : TAG * (back + before)], self._tags[
            TAG * (row + 1) : TAG * (row + 1 + after)
        ]


def _text_hashes(store: Store, count: int) -> Ints:
    """Of what `squeeze` gives. For a short line of ASCII that is only its bytes without white space."""
    hashes = np.empty(count, np.int64)
    for first, data, bounds in store.texts.stretches(0, count):
        for at in paced(range(0, len(bounds) - 1, _AT_ONCE)):
            edges = bounds[at : at + _AT_ONCE + 1]
            part, edges = data[edges[0] : edges[-1]], edges - edges[0]
            block, is_odd = part.tobytes(), np.diff(edges) > LONGEST_TEXT
            found = np.fromiter(map(hash, block.translate(None, _SPACES).split(b"\n")), np.int64)
            if len(found) == len(edges):
                found = found[:-1]
            else:  # some text is there twice, or has a newline
                lines = np.flatnonzero(part == ord("\n")).searchsorted(edges)
                found, is_odd = found[lines[:-1]], is_odd | (np.diff(lines) > 1)
            if not block.isascii():
                is_odd[edges.searchsorted(np.flatnonzero(part > 127), "right") - 1] = True
            odd = store.texts.many(np.flatnonzero(is_odd) + first + at)
            found[is_odd] = [hash(squeeze(text).encode()) for text in odd]
            hashes[first + at : first + at + len(found)] = found
    return hashes


def _name_hashes(store: Store) -> Ints:
    """Per function, of what `function_names` gives."""
    table = store.functions
    count = table.count
    bounds, hashes = table.bounds[: count + 1], np.empty(count, np.int64)
    tape = table.tape[: bounds[-1]]
    names, starts = tape.tobytes(), bounds[:-1] + table.qualifier[:count]
    for at in paced(range(0, count, _AT_ONCE)):
        spans = zip(starts[at : at + _AT_ONCE].tolist(), bounds[at + 1 : at + _AT_ONCE + 1].tolist(), strict=True)
        hashes[at : at + _AT_ONCE] = [hash(names[start:end]) for start, end in spans]
    is_odd = (np.diff(bounds) > LONGEST_TEXT) | table.is_holder[:count]
    is_odd[bounds.searchsorted(np.flatnonzero((tape <= 32) | (tape > 127) | (tape == ord(":"))), "right") - 1] = True
    odd = np.flatnonzero(is_odd)
    hashes[odd] = [hash(name.encode()) if name else 0 for name in paced(function_names(store, odd))]
    return hashes
