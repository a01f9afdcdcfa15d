"""Where the resolver gets its files: from the index or from texts in memory, and from texts laid over those."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from xreftui.checkout.paths.words import is_source, occurrences
from xreftui.index.index import Index
from xreftui.index.segment import parse
from xreftui.languages.table import conventions_of
from xreftui.model.languages import language_of
from xreftui.model.reference import decode
from xreftui.source.source import Source
from xreftui.syntax.facts import Facts
from xreftui.syntax.roles import Role
from xreftui.syntax.tree import Syntax

_SOURCES_KEPT = 512
_ASCII_WORD = re.compile(rb"\b[A-Za-z_]\w*")


class Catalog:
    """The `Catalog` of `semantics/program.py`. `stamps` has every file, with a number that changes when it does."""

    is_whole = True

    def __init__(self, stamps: Mapping[str, int]) -> None:
        self.stamps = stamps

    def paths(self) -> Collection[str]:
        return self.stamps.keys()

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        raise NotImplementedError

    def source(self, path: str) -> Source | None:
        """None for a file that is binary, or cannot be read."""
        raise NotImplementedError

    def names_with(self, piece: str) -> Iterable[str]:
        """The qualified names of the definitions that have `piece` in them, and perhaps others."""
        paths = (path for path in self.stamps if language_of(path).grammar and piece.encode() in self.text(path))
        for facts in (source.facts for source in map(self.source, paths) if source):
            yield from (facts.function(at).qualified for at in range(len(facts.definitions)))

    def suspects(self, paths: Iterable[str]) -> Iterable[str]:
        """Those of `paths` of which a part may not have been read."""
        return paths

    def syntax(self, path: str) -> Syntax | None:
        return source.syntax() if (source := self.source(path)) else None

    def text(self, path: str) -> bytes:
        return source.data if (source := self.source(path)) else b""


class TextCatalog(Catalog):
    """Of files that are few enough to be held in memory. Each is read, and parsed, when that is first needed."""

    def __init__(self, stamps: Mapping[str, int], read: Callable[[str], bytes | None]) -> None:
        super().__init__(stamps)
        self._read = lru_cache(maxsize=None)(read)
        self.parsed: dict[str, Source | None] = {}

    @classmethod
    def of(cls, texts: Mapping[str, bytes]) -> "TextCatalog":
        return cls({path: hash(text) for path, text in texts.items()}, dict(texts).get)

    @classmethod
    def of_some(cls, sources: Iterable[Source]) -> "TextCatalog":
        """Of a few files of a checkout whose other files are not at hand."""
        by_path = {source.path: source for source in sources}
        catalog = cls.of({path: source.data for path, source in by_path.items()})
        catalog.parsed.update(by_path)
        catalog.is_whole = False
        return catalog

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        if role is Role.UNSPELLED:
            return [self._code.keys() for _ in words]
        texts = self._lowered if role in (Role.ANY_CASE, Role.DEFINED_IN_ANY_CASE) else self._code
        return [_having(texts, word.encode("utf-8", "surrogateescape")) for word in words]

    @cached_property
    def _lowered(self) -> dict[str, bytes]:
        return {path: text.lower() for path, text in self._code.items() if conventions_of(path).ignores_case}

    @cached_property
    def _code(self) -> dict[str, bytes]:
        return {path: self._read(path) or b"" for path in self.stamps if language_of(path).grammar}

    def source(self, path: str) -> Source | None:
        if path not in self.parsed:
            data = self._read(path) if path in self.stamps else None
            self.parsed[path] = _parsed(path, data) if data is not None and is_source(data, path) else None
        return self.parsed[path]

    def text(self, path: str) -> bytes:
        return (self._read(path) if path in self.stamps else None) or b""


def _having(texts: Mapping[str, bytes], name: bytes) -> list[str]:
    """As in the index, a file has a name such as `size=` if it has all the words in that."""
    if not (words := _ASCII_WORD.findall(name)):
        return [path for path, text in texts.items() if name and name in text]
    paths: Iterable[str] = texts
    for word in words:
        paths = [path for path in paths if word in (text := texts[path]) and _has_word(text, word)]
    return list(paths)


def _has_word(text: bytes, word: bytes) -> bool:
    return not text.isascii() or next(occurrences(word, text), None) is not None


def _parsed(path: str, data: bytes) -> Source:
    (facts,) = parse([(path, data)]) if language_of(path).grammar else [None]
    return Source(path, data, facts, has_grammar=facts is not None)


class IndexCatalog(Catalog):
    """The index has to be whole and fresh."""

    def __init__(self, index: Index) -> None:
        super().__init__(index.stamps())
        self._index = index
        self._source = lru_cache(_SOURCES_KEPT)(self._load)

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        is_defining = role in (Role.DEFINED, Role.DEFINED_IN_ANY_CASE)
        is_plain = is_defining or role in (Role.ANY, Role.ANY_CASE)
        keys = list(words) if is_plain else [role + word for word in words]
        if (by_word := self._index.files_by_word(keys, defining=is_defining)) is not None:
            return [*by_word]
        if len(words) > 1:
            return [paths for word in words for paths in self.having([word], role)]
        return [self._index.search(words[0])]

    def source(self, path: str) -> Source | None:
        return self._source(path)

    def _load(self, path: str) -> Source | None:
        if path not in self.stamps:
            return None
        if (facts := self._index.facts(path)) and not facts.unread:
            return _Stored(self._index, path, facts)
        source = self._index.listed_source(path)  # a parse that ran out of time gets another try
        return _parsed(path, source.data) if source and is_source(source.data, path) else None

    def names_with(self, piece: str) -> Iterable[str]:
        line = re.compile(rb"^.*%b.*$" % re.escape(piece.encode()), re.MULTILINE)
        lists = (
            self._index.names(segment, tables=kind) for segment in self._index.segments() for kind in (False, True)
        )
        return (decode(name) for names in lists if piece.encode() in names for name in line.findall(names))

    def suspects(self, paths: Iterable[str]) -> Iterable[str]:
        return sorted(self._index.partly_read().intersection(paths))


class _Stored(Source):
    """Most files are read for their facts alone, so the text waits until it is asked for."""

    def __init__(self, index: Index, path: str, facts: Facts) -> None:
        super().__init__(path, b"", facts)
        self._index = index
        del self.data

    @cached_property
    def data(self) -> bytes:  # type: ignore[override]
        return self._index.text(self.path)


class Overlay(Catalog):
    """Some texts in the place of files, such as an editor's unsaved buffers. The files at `gone` are left out."""

    def __init__(
        self, below: Catalog, texts: Mapping[str, bytes], gone: Collection[str] = (), earlier: "Overlay | None" = None
    ) -> None:
        """What `earlier` has parsed of the same texts is not parsed again."""
        self.below, self.texts, self._above = below, texts, TextCatalog.of(texts)
        self._hidden = {*texts, *gone}
        stamps = {**below.stamps, **self._above.stamps}
        super().__init__({path: stamp for path, stamp in stamps.items() if path not in gone} if gone else stamps)
        if earlier:
            parsed = earlier._above.parsed
            self._above.parsed.update((path, parsed[path]) for path in parsed if texts.get(path) == earlier.texts[path])

    def having(self, words: Sequence[str], role: Role) -> list[Collection[str]]:
        pairs = zip(self.below.having(words, role), self._above.having(words, role), strict=True)
        return [set(below).difference(self._hidden).union(above) for below, above in pairs]

    def source(self, path: str) -> Source | None:
        return (self._above if path in self._hidden else self.below).source(path)

    def text(self, path: str) -> bytes:
        return (self._above if path in self._hidden else self.below).text(path)

    def names_with(self, piece: str) -> Iterable[str]:
        return [*self.below.names_with(piece), *self._above.names_with(piece)]

    def suspects(self, paths: Iterable[str]) -> Iterable[str]:
        paths = set(paths)
        return [*self.below.suspects(paths - self._hidden), *sorted(paths.intersection(self._above.stamps))]
