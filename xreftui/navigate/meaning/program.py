"""Finds files and definitions by word, and keeps what it has found. It holds for one state of the checkout."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property

from xreftui.checkout.paths.words import is_source, occurrences
from xreftui.index.index import Index
from xreftui.index.roles import Role
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry
from xreftui.navigate.meaning.dialects import DIALECTS
from xreftui.navigate.meaning.entities import Entity, File
from xreftui.source.source import Source
from xreftui.syntax.facts import Facts
from xreftui.syntax.tree import Sort

_SAMPLE = 4  # files that are enough to tell a namespace by


class _Stored(Source):
    """Most files are read for their facts alone, so the text waits until it is asked for."""

    def __init__(self, index: Index, path: str, facts: Facts) -> None:
        super().__init__(path, b"", facts)
        self._index = index
        del self.data

    @cached_property
    def data(self) -> bytes:  # type: ignore[override]
        return self._index.text(self.path)


class Program:
    """Reads the index. With `pool` it needs none, and knows only those files: all there are, if `is_whole`."""

    def __init__(self, index: Index, pool: Iterable[Source] | None = None, *, is_whole: bool = True) -> None:
        self.index, self.is_whole = index, is_whole
        self._pool = None if pool is None else {source.path: source for source in pool}
        self.files: dict[str, File] = {}
        self._paths: dict[tuple[str, bool], list[str]] = {}

    @property
    def work(self) -> int:
        """A measure of what has been done that is the same on every machine."""
        return len(self.files) + 2 * len(self._paths)

    def file(self, path: str) -> File:
        """One that cannot be read is empty."""
        if path not in self.files:
            source = (self._pool and self._pool.get(path)) or self._read(path)
            self.files[path] = File(source or Source(path, b"", has_grammar=False))
        return self.files[path]

    def _read(self, path: str) -> Source | None:
        if self._pool is None and language_of(path).grammar and (facts := self.index.facts(path)):
            return _Stored(self.index, path, facts)
        source = self.index.listed_source(path)
        return source if source and is_source(source.data, path) else None

    def exists(self, path: str) -> bool:
        if self._pool is None:
            return self.index.has(path)
        return not path.startswith(("../", "/")) and os.path.isfile(f"{self.index.checkout.root}/{path}")

    def paths(self, word: str, *, defining: bool = False, role: Role | None = None) -> list[str]:
        """In order: the files that have a word, define it or give it that role, and perhaps others."""
        key = (role or "") + word if word.isascii() and word.isidentifier() and self._pool is None else word, defining
        if key not in self._paths:
            self.look_up([key[0]], defining=defining)
        return self._paths[key]

    def look_up(self, words: Iterable[str], *, defining: bool = False) -> None:
        """Prepare for `paths`. Many words at once are quicker than one by one."""
        wanted = [word for word in dict.fromkeys(words) if (word, defining) not in self._paths]
        found = self.index.files_by_word(wanted, defining=defining) if wanted and self._pool is None else None
        for at, word in enumerate(wanted):
            if found is not None:
                self._paths[word, defining] = sorted(found[at], key=lambda path: path.split("/"))
            elif self._pool is not None:
                spelling = word.encode("utf-8", "surrogateescape")
                having = (
                    path for path, one in self._pool.items() if word and any(1 for _ in occurrences(spelling, one.data))
                )
                self._paths[word, defining] = list(having)
            elif len(wanted) > 1:
                self.look_up([word], defining=defining)
            else:
                from xreftui.checkout.paths.search import files_with

                self._paths[word, defining] = list(files_with(self.index.checkout, [word], Inquiry().cancelled))

    def named(self, word: str, family: str = "", *, beside: str = "") -> list[Entity]:
        """All that is defined or declared by that name; with `beside`, in the files that have that word too."""
        paths = self.paths(word, defining=True)
        if beside and len(paths) > _SAMPLE:
            paths = list(filter(set(self.paths(beside)).__contains__, paths))
        return self._in(paths, word, family)

    def types(self, word: str, family: str = "") -> list[Entity]:
        return [
            one for one in self._in(self.paths(word, role=Role.TYPE), word, family) if one.is_type and one.is_defined
        ]

    def is_namespace(self, word: str) -> bool:
        some = self._in(self.paths(word, defining=True)[:_SAMPLE], word, "")
        return any(one.sort is Sort.NAMESPACE for one in some) and not any(one.sort is Sort.TYPE for one in some)

    @cached_property
    def path_parts(self) -> set[str]:
        """The names of all folders, and those of all files without their endings."""
        paths = self._pool if self._pool is not None and self.is_whole else self.index.checkout.files()
        return {part.partition(".")[0] for part in set("/".join(paths).split("/"))}

    def _in(self, paths: list[str], word: str, family: str) -> list[Entity]:
        return [one for file in self.of_family(paths, family) for one in file.named(word)]

    def of_family(self, paths: Iterable[str], family: str) -> Iterator[File]:
        """Those in any language with a grammar, if `family` is empty."""
        families = ((path, DIALECTS.get(language_of(path).grammar)) for path in paths)
        return (self.file(path) for path, dialect in families if dialect and family in ("", dialect.family))
