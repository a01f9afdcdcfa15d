"""Finds the source file of a listing that names none, from its rows' text and function names.

One pass over the tree for telling fragments gives a shortlist, and each file on it is then compared row by row. A file
leads only if it fits well and accounts for clearly more than each of the others.
"""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

from xreftui.anchor.quotes import CUT, WORD, SourceLines, squeeze
from xreftui.anchor.scopes import bare
from xreftui.checkout.paths.ignore import walk
from xreftui.checkout.paths.ripgrep import relative_path, ripgrep
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import is_source, plain_text, word_pattern
from xreftui.model.reference import Row, decode

Item = TypeVar("Item")
FilesWith = Callable[[list[str]], list[set[str]] | None]  # for each text, the files that have all its words, if known

_ROW_PROBES, _FUNCTION_PROBES = 40, 16  # together few enough for ripgrep's vectorised search
_TELLING = 12  # characters; a shorter fragment is all over the tree
_SHORTLIST = 12
_SHORTLIST_SHARE = 0.1  # of the best file's weight
_FITS = 0.2  # the share of rows and functions that makes a file worth offering
_LEADS = 0.3
_SPACED = 0.25  # the share of rows, as far from the next as they were, that is more than chance
_TWINS = 200
_CLEAR = 3  # a leader has this many times as much evidence of its own as any other file


class Candidate(NamedTuple):
    """A file that holds the text of `found` of the listing's `total` rows."""

    path: str
    found: int
    total: int


class Located(NamedTuple):
    leader: str | None
    candidates: list[Candidate]  # best first


class _Fit(NamedTuple):
    candidate: Candidate
    share: float
    evidence: set[object]  # the texts and function names that the file has, and the rows still in place or in step
    confirmed: bool  # by more than text, which boilerplate shares


def locate(
    checkout: Checkout, rows: Sequence[Row], cancelled: threading.Event, files_with: FilesWith | None = None
) -> Located:
    """The files that `rows` could be from, and the one they are from if that is clear."""
    quotes = list({(row.line, row.text): row for row in rows if row.text.strip()}.values())
    quotes.sort(key=lambda row: row.line)
    functions = sorted({name for row in rows if (name := bare(row.function)) and name.isidentifier()})
    fits = []
    for path in _shortlist(checkout, quotes, functions, cancelled, files_with):
        if cancelled.is_set():
            break
        data = plain_text(checkout.read(path) or b"")
        if is_source(data) and not _is_the_listing(data, quotes):
            fits.append(_fit(path, data, quotes, functions))
    fits = sorted(
        (fit for fit in fits if fit.candidate.found and fit.share >= _FITS),
        key=lambda fit: (-fit.share, -len(fit.evidence), fit.candidate.path),
    )
    if cancelled.is_set() or not fits:
        return Located(None, [])
    best, *others = fits
    convincing = best.share >= _LEADS and (best.confirmed or (best.share == 1 and not others))
    leads = convincing and all(_outweighs(best, other) for other in others)
    return Located(best.candidate.path if leads else None, [fit.candidate for fit in fits])


def _outweighs(fit: _Fit, other: _Fit) -> bool:
    own, theirs = len(fit.evidence - other.evidence), len(other.evidence - fit.evidence)
    return own >= _CLEAR * theirs and (own >= _CLEAR or own >= len(other.evidence))


def _fit(path: str, data: bytes, quotes: Sequence[Row], functions: Sequence[str]) -> _Fit:
    lines = SourceLines(data, stripped=True)
    twins = {row: lines.twins(row.text) for row in quotes}
    found = [row for row in quotes if twins[row]]
    texts = {squeeze(row.text) for row in found}
    named = {name for name in functions if word_pattern(name.encode("utf-8", "surrogateescape")).search(data)}
    share = len(texts) / len({squeeze(row.text) for row in quotes})
    if functions:
        share = (share + len(named) / len(functions)) / 2
    in_place = {row.line for row in found if lines.is_quoted(row.line, row.text)}
    shifts = {row: {twin - row.line for twin in twins[row][:_TWINS]} for row in found}
    in_step = {(row.line, following.line) for row, following in pairwise(found) if shifts[row] & shifts[following]}
    if functions:
        confirmed = 2 * len(named) >= len(functions) and len(named) + len(in_step) + len(in_place) > 1
    else:
        confirmed = len(in_step) + len(in_place) > _SPACED * len(found)
    return _Fit(Candidate(path, len(found), len(quotes)), share, {*texts, *named, *in_place, *in_step}, confirmed)


def _is_the_listing(data: bytes, quotes: Sequence[Row]) -> bool:
    """Whether the file is this listing or another like it, saved in the checkout."""
    sample = _spread(quotes, 4)
    return all(re.search(rb"%d\W+%b" % (row.line, re.escape(row.text.strip())), data) for row in sample)


def _shortlist(
    checkout: Checkout,
    quotes: Sequence[Row],
    functions: Sequence[str],
    cancelled: threading.Event,
    files_with: FilesWith | None,
) -> list[str]:
    fragments = list(dict.fromkeys(filter(None, (_fragment(row.text) for row in quotes))))
    names = sorted(functions, key=len, reverse=True)[:_FUNCTION_PROBES]
    probes = sorted({*_spread(fragments, _ROW_PROBES), *map(str.encode, names)}, key=lambda probe: (-len(probe), probe))
    if not fragments:
        return []
    worded = [probe for probe in probes if re.search(rb"\b[A-Za-z_]", probe)]
    known = files_with(list(map(decode, worded))) if files_with and worded else None
    try:
        sightings = {(path, probe) for probe, paths in zip(worded, known or (), strict=False) for path in paths}
        sightings = sightings or set(_by_ripgrep(checkout, probes, cancelled))
    except OSError:
        sightings = set(_by_reading(checkout, probes, _shared_word(quotes), cancelled))
    files = Counter(probe for _, probe in sightings)
    weights: dict[str, float] = defaultdict(float)
    for path, probe in sorted(sightings):
        weights[path] += files[probe] ** -0.5  # the rarer, the more telling
    ranked = sorted(weights, key=lambda path: -weights[path])[:_SHORTLIST]
    return [path for path in ranked if weights[path] >= _SHORTLIST_SHARE * weights[ranked[0]]]


def _fragment(text: bytes) -> bytes:
    """A literal that the row's line holds however it is spaced, if that is telling; else the row as it is."""
    plain = max(re.split(f"[{CUT}\0\r]|[^\\x00-\\x7f]", decode(text)), key=len).strip()
    longest = max(plain.split(), key=len, default="")
    return (longest if len(longest) >= _TELLING else plain)[:80].encode()


def _by_ripgrep(checkout: Checkout, probes: list[bytes], cancelled: threading.Event) -> Iterator[tuple[str, bytes]]:
    options = ["--fixed-strings", "--only-matching", "--with-filename", "--no-heading", "--no-line-number"]
    for lot in ripgrep(checkout.root, options, probes, b"\n", cancelled):
        for record in set(lot):
            name, _, probe = record.partition(b"\0")
            if probe in probes:
                yield relative_path(name), probe


def _by_reading(
    checkout: Checkout, probes: list[bytes], shared: bytes, cancelled: threading.Event
) -> Iterator[tuple[str, bytes]]:
    for path in walk(checkout.root):
        if cancelled.is_set():
            return
        data = plain_text(checkout.read(path) or b"")
        if shared in data:
            yield from ((path, probe) for probe in probes if probe in data)


def _shared_word(quotes: Sequence[Row]) -> bytes:
    """The longest ASCII word that every row has, perhaps none. A file without it holds no row."""
    words = set.intersection(*(set(WORD.findall(decode(row.text))) for row in quotes))
    return max(filter(str.isascii, sorted(words)), key=len, default="").encode()


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: (len(items) - 1) // most + 1] if items else items
