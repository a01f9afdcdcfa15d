"""Whole-word search of a checkout.

ripgrep, where it is on PATH, only narrows down the files; the lines always come from `Words`, so the results are the
same without it. Files come in path order, except that a ripgrep run of over a second is streamed in sorted lots.
"""

import os
import re
import threading
from collections.abc import Iterator, Sequence

from xreftui.checkout.paths.ignore import walk
from xreftui.checkout.paths.ripgrep import UnreadFilesError, relative_path, ripgrep
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import Hit, Words

_MANY = 32  # with more patterns than this, ripgrep 13 is ten times as fast on bare literals


def search(checkout: Checkout, words: Sequence[str], cancelled: threading.Event) -> Iterator[tuple[str, list[Hit]]]:
    """Each file that holds one of the literal `words`, with the number and text of each such line."""
    wanted = Words(words)
    for path, data in _likely_files(checkout, wanted, cancelled):
        if data and (hits := wanted.lines(data, path)):
            yield path, hits


def files_with(checkout: Checkout, words: Sequence[str], cancelled: threading.Event) -> Iterator[str]:
    """The files that `search` would give, and those that cannot be read, since they may hold a word too."""
    wanted = Words(words)
    likely_files = _likely_files(checkout, wanted, cancelled)
    return (path for path, data in likely_files if data is None or wanted.occur_in(data, path))


def _likely_files(checkout: Checkout, wanted: Words, cancelled: threading.Event) -> Iterator[tuple[str, bytes | None]]:
    """The path and bytes of every file that holds one of the words, among others that may not."""
    for path in _paths(checkout, sorted(wanted.words), cancelled) if wanted.words else ():
        if cancelled.is_set():
            return
        data = checkout.read(path)
        if data is not None or checkout.absolute(path):
            yield path, data


def _paths(checkout: Checkout, words: list[bytes], cancelled: threading.Event) -> Iterator[str]:
    options, patterns = (["--fixed-strings"], words) if len(words) > _MANY else ([], [*map(_expression, words)])
    given: set[str] = set()
    try:
        for lot in ripgrep(checkout.root, ["--files-with-matches", "--binary", *options], patterns, b"\0", cancelled):
            paths = sorted(map(relative_path, lot), key=lambda path: path.split("/"))
            given.update(paths)
            yield from paths
    except UnreadFilesError:
        yield from (path for path in walk(checkout.root) if not os.access(checkout.root / path, os.R_OK))
    except OSError:
        yield from (path for path in walk(checkout.root) if path not in given)


def _expression(word: bytes) -> bytes:
    """A ripgrep pattern that matches wherever `word` stands alone. ASCII boundaries keep it on its fast engine."""
    literal = re.sub(rb"\W", lambda found: rb"\x%02x" % found[0][0], word)
    start, end = (rb"\b" if re.match(rb"\w", edge) else b"" for edge in (word[:1], word[-1:]))
    return b"(?-u:%s%s%s)" % (start, literal, end)
