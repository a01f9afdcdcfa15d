"""Whole-word search of a checkout.

ripgrep, where it is on PATH, only narrows down the files; the lines always come from `Words`, so the results are the
same without it. Files come in path order, except that a ripgrep run of over a second is streamed in sorted lots.
"""

import os
import re
import selectors
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from xreftui.checkout.root import Checkout
from xreftui.checkout.words import Hit, Words

_LOT_SECONDS = 1.0
_POLL_SECONDS = 0.05
# With its default DFA cache, ripgrep 13 takes ten times as long over a few thousand words.
_RIPGREP_OPTIONS = "--no-config --no-messages --files-with-matches --null --dfa-size-limit 200M --file - ./"


def search(checkout: Checkout, words: Sequence[str], cancelled: threading.Event) -> Iterator[tuple[str, list[Hit]]]:
    """Each file that holds one of the literal `words`, with the number and text of each such line."""
    wanted = Words(words)
    for path, data in likely_files(checkout, wanted, cancelled):
        if hits := wanted.lines(data):
            yield path, hits


def files_with(checkout: Checkout, words: Sequence[str], cancelled: threading.Event) -> Iterator[str]:
    """The files that `search` would give."""
    wanted = Words(words)
    return (path for path, data in likely_files(checkout, wanted, cancelled) if wanted.occur_in(data))


def likely_files(checkout: Checkout, wanted: Words, cancelled: threading.Event) -> Iterator[tuple[str, bytes]]:
    """The path and bytes of every file that holds one of the words, among others that may not."""
    for path in _paths(checkout, wanted.words, cancelled) if wanted.words else ():
        if cancelled.is_set():
            return
        if data := checkout.read(path):
            yield path, data


def _paths(checkout: Checkout, words: Iterable[bytes], cancelled: threading.Event) -> Iterator[str]:
    given: set[str] = set()
    if program := shutil.which("rg"):
        try:
            for path in _ripgrep(os.path.abspath(program), checkout, words, cancelled):
                given.add(path)
                yield path
            return
        except OSError:
            pass  # it could not run or finish, so the walk covers what it left
    from xreftui.checkout.ignore import walk

    yield from (path for path in walk(checkout.root) if path not in given)


def _ripgrep(program: str, checkout: Checkout, words: Iterable[bytes], cancelled: threading.Event) -> Iterator[str]:
    with tempfile.TemporaryFile() as patterns, tempfile.TemporaryFile() as complaints:
        patterns.write(b"\n".join(map(_expression, sorted(words))))
        patterns.seek(0)
        command = [program, *_RIPGREP_OPTIONS.split()]
        with subprocess.Popen(
            command, cwd=checkout.root, stdin=patterns, stdout=subprocess.PIPE, stderr=complaints
        ) as process:
            assert process.stdout
            try:
                for lot in _lots(process.stdout, cancelled):
                    paths = (os.fsdecode(name).removeprefix("./") for name in lot)
                    yield from sorted(paths, key=lambda path: path.split("/"))
                status = 0 if cancelled.is_set() else process.wait()
            finally:
                process.kill()
        # Status 2 with nothing said is an unreadable file or an empty tree, which the walk would pass over too.
        if status not in (0, 1) and (status != 2 or complaints.tell()):
            raise ChildProcessError(f"rg ended with status {status}")


def _expression(word: bytes) -> bytes:
    """A ripgrep pattern that matches wherever `word` stands alone. ASCII boundaries keep it on its fast engine."""
    literal = re.sub(rb"\W", lambda found: rb"\x%02x" % found[0][0], word)
    start, end = (rb"\b" if re.match(rb"\w", edge) else b"" for edge in (word[:1], word[-1:]))
    return b"(?-u:%s%s%s)" % (start, literal, end)


def _lots(stream: IO[bytes], cancelled: threading.Event) -> Iterator[list[bytes]]:
    """The NUL-ended names on `stream`, as many at a time as arrive in `_LOT_SECONDS`."""
    pending = b""
    due = time.monotonic() + _LOT_SECONDS
    with selectors.DefaultSelector() as selector:
        selector.register(stream, selectors.EVENT_READ)
        ended = False
        while not ended and not cancelled.is_set():
            if selector.select(_POLL_SECONDS):
                chunk = os.read(stream.fileno(), 1 << 16)
                pending, ended = pending + chunk, not chunk
            if ended or time.monotonic() > due:
                *names, pending = pending.split(b"\0")
                yield names
                due = time.monotonic() + _LOT_SECONDS
