"""Searches a checkout and has the workers say what each matching line does with the words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xreftui.checkout.cache import describe
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import search
from xreftui.checkout.paths.words import plain_text
from xreftui.checkout.syntax.facts import Mention
from xreftui.model.question import Inquiry
from xreftui.model.reference import Function
from xreftui.runtime.workers import imap


class Line(NamedTuple):
    number: int
    text: bytes
    function: Function | None
    mentions: list[Mention]


class File(NamedTuple):
    """The matching lines of a file. They have no mentions unless it was `classified`."""

    path: str
    lines: list[Line]
    classified: bool


class Match(NamedTuple):
    """A file that holds some of `words`, and the lines to classify."""

    path: str
    data: bytes
    words: Sequence[str]
    lines: list[tuple[int, bytes]]


def matches(checkout: Checkout, words: Sequence[str], inquiry: Inquiry) -> Iterator[Match]:
    for path, lines in search(checkout, words, inquiry.cancelled):
        yield Match(path, plain_text(checkout.read(path) or b""), words, lines)


def classify(found: Iterable[Match], inquiry: Inquiry) -> Iterator[File]:
    def on_crash(match: Match) -> File:
        inquiry.warn(f"the parser crashed on {match.path}")
        return _unclassified(match)

    return imap(classify_file, found, inquiry.cancelled, on_crash)


def classify_file(match: Match) -> File:
    facts = describe(match.path, match.data)
    if not facts.has_grammar:
        return _unclassified(match)
    lines = [Line(at, text, facts.function_at(at), facts.mentions_at(at, match.words)) for at, text in match.lines]
    return File(match.path, lines, True)


def _unclassified(match: Match) -> File:
    return File(match.path, [Line(number, text, None, []) for number, text in match.lines], False)


def unclassified_warning(paths: Sequence[str], what: str) -> str:
    files = f"1 {what} file" if len(paths) == 1 else f"{len(paths):,} {what} files"
    listed = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
    return f"{files} could not be classified (no grammar, or too large): {listed}"
