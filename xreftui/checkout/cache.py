"""Parse results kept on disk, so that a second run over the same files and names parses nothing.

The cache is disposable: an entry that is missing, damaged or cannot be written only costs a parse.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
import threading
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from xreftui.checkout import syntax
from xreftui.checkout.syntax.facts import Facts, Mention
from xreftui.checkout.syntax.source import Source
from xreftui.model.reference import Function, Kind

# Entries are spread over 256 folders, and a write trims only its own: a bound with no index and no lock.
FOLDER_BYTES = 1 << 20
_BLOCK = 4096  # what the smallest file takes on disk


class _Description(Facts):
    """A cache entry. A question about other names than it was made for goes to the source."""

    def __init__(self, source: Source, names: Sequence[str], entry: Any) -> None:
        functions, broken, mentions = entry
        self._source = source
        self._names = frozenset(names)
        self._functions = [Function(*function) for function in functions]
        self._broken = [(first, last) for first, last in broken]
        self._mentions = dict(mentions)

    @property
    def has_grammar(self) -> bool:
        return True

    @property
    def functions(self) -> list[Function]:
        return self._functions

    @property
    def broken(self) -> list[tuple[int, int]]:
        return self._broken

    def mentions_at(self, line: int, names: Sequence[str]) -> list[Mention]:
        if not self._names.issuperset(names):
            return self._source.mentions_at(line, names)
        return [
            Mention(name, Kind(role), tuple(scope), tuple(bases), *flags)
            for name, role, scope, bases, *flags in self._mentions.get(line, ())
            if name in names
        ]


def describe(path: str, data: bytes, names: Sequence[str]) -> Facts:
    """What `Source(path, data)` answers, with no parse if this content was described for `names` before."""
    source = Source(path, data)
    if not source.language:
        return source
    names = sorted(set(names))
    digest = hashlib.sha256(json.dumps([_version(source.language.grammar), names]).encode())
    digest.update(data)
    key = digest.hexdigest()
    file = platformdirs.user_cache_path("xreftui") / "syntax" / key[:2] / key[2:40]
    try:
        # zlib's checksum is what detects damage.
        return _Description(source, names, json.loads(zlib.decompress(file.read_bytes())))
    except (OSError, zlib.error, ValueError, TypeError):
        mentions = [(line, source.mentions_at(line, names)) for line in source.lines_with(names)]
        entry = (source.functions, source.broken, mentions)
    with contextlib.suppress(OSError):
        _write(file, zlib.compress(json.dumps(entry).encode(), 1))
    return _Description(source, names, entry)


@cache
def _version(grammar: str) -> str:
    """Changes with the code that reads trees and writes entries, and when the grammar is installed anew."""
    digest = hashlib.sha256(grammar.encode())
    for file in [Path(__file__), *sorted(Path(syntax.__file__).parent.glob("*.py"))]:
        digest.update(file.read_bytes())
    for module in ("tree_sitter", grammar.split(".")[0]):
        if (spec := importlib.util.find_spec(module)) and spec.origin:
            digest.update(str(os.stat(spec.origin).st_mtime_ns).encode())
    return digest.hexdigest()


def _write(file: Path, entry: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    draft.write_bytes(entry)
    draft.replace(file)
    room = FOLDER_BYTES
    with os.scandir(file.parent) as entries:
        newest_first = sorted(entries, key=lambda other: -other.stat().st_mtime_ns)
    for other in newest_first:
        room -= max(other.stat().st_size, _BLOCK)
        if room < 0:
            os.unlink(other)
