"""Parse results kept on disk, one entry for each content, so that a second run over the same files parses nothing.

The cache is disposable: an entry that is missing, damaged or cannot be written only costs a parse.
"""

import contextlib
import hashlib
import importlib.util
import json
import os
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
from xreftui.runtime.files import replacing

# Entries are spread over 256 folders, and a write trims only its own: a bound with no index and no lock.
FOLDER_BYTES = 1 << 20
_BLOCK = 4096  # what the smallest file takes on disk


class _Description(Facts):
    """A cache entry. It grows by the mentions of each name that it is asked about."""

    def __init__(self, source: Source, file: Path) -> None:
        self._source, self._file = source, file
        try:
            # zlib's checksum is what detects damage.
            functions, broken, mentions = json.loads(zlib.decompress(file.read_bytes()))
        except (OSError, zlib.error, ValueError, TypeError):
            functions, broken, mentions = source.functions, source.broken, {}
        self._functions = [Function(*function) for function in functions]
        self._broken = [(first, last) for first, last in broken]
        self._mentions: dict[str, dict[str, Any]] = mentions  # by name, then by line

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
        if new := [name for name in names if name not in self._mentions]:
            for name in new:
                lines = self._source.lines_with([name])
                self._mentions[name] = {str(at): self._source.mentions_at(at, [name]) for at in lines}
            entry = json.dumps((self._functions, self._broken, self._mentions))
            with contextlib.suppress(OSError):
                _write(self._file, zlib.compress(entry.encode(), 1))
        return [
            Mention(name, Kind(role), tuple(scope), tuple(bases), *flags)
            for name in names
            for _, role, scope, bases, *flags in self._mentions[name].get(str(line), ())
        ]


def describe(path: str, data: bytes) -> Facts:
    """What `Source(path, data)` answers, with no parse if this content was asked the same before."""
    source = Source(path, data)
    if not source.grammar:
        return source
    key = hashlib.sha256(_version(source.grammar.loader).encode() + data).hexdigest()
    return _Description(source, platformdirs.user_cache_path("xreftui") / "syntax" / key[:2] / key[2:40])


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
    with replacing(file) as out:
        out.write(entry)
    # Trimming looks at every entry, so it is done once for each quarter of a folder written, by lot of the name.
    if int(file.name[:4], 16) / 0x10000 > 4 * max(len(entry), _BLOCK) / FOLDER_BYTES:
        return
    room = FOLDER_BYTES
    with os.scandir(file.parent) as entries:
        newest_first = sorted(entries, key=lambda other: -other.stat().st_mtime_ns)
    for other in newest_first:
        room -= max(other.stat().st_size, _BLOCK)
        if room < 0:
            os.unlink(other)
