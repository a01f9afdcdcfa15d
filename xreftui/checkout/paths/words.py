"""Finds whole words in a file's bytes, with the boundaries and encodings that ripgrep has."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from xreftui.model.languages import is_code
from xreftui.model.marks_header import holds_marks

Hit = tuple[int, bytes]

_ASCII_WORD = re.compile(rb"\w+")
_SEPARATORS_TO_SPACE = bytes(byte if _ASCII_WORD.match(bytes([byte])) else 32 for byte in range(256))
_FEW = 8  # up to this many words, a scan for each beats splitting the file once
_SHORT = 6
_WORD_CATEGORIES = ("L", "M", "Nd", "Nl", "Pc")
_VIDEO_PACKET = 188  # bytes, of which the first is a G
_JOINERS = "\u200c\u200d"


def plain_text(data: bytes) -> bytes:
    """`data` without a byte order mark, and as UTF-8 if the mark said UTF-16."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8)


def is_binary(text: bytes, path: str = "") -> bool:
    """A NUL makes it so, unless `path` is that of code. But video is saved as `.ts` too."""
    return b"\0" in text and (not is_code(path) or text[: 4 * _VIDEO_PACKET : _VIDEO_PACKET] == b"GGGG")


def is_source(text: bytes, path: str = "") -> bool:
    """False for a binary file, and for a marks file, which only quotes source."""
    return not is_binary(text, path) and not holds_marks(text)


class Words:
    """Literal words to look for. One that is empty, or that no line of text could hold, matches nothing."""

    def __init__(self, words: Iterable[str]) -> None:
        encoded = (word.encode("utf-8", "surrogateescape") for word in words)
        self.words = {word for word in encoded if word and b"\n" not in word and b"\0" not in word}
        self._irregular = {word for word in self.words if not _ASCII_WORD.fullmatch(word)}

    def occur_in(self, data: bytes, path: str = "") -> bool:
        text = plain_text(data)
        return next(self._offsets(text), None) is not None and is_source(text, path)

    def lines(self, data: bytes, path: str = "") -> list[Hit]:
        """The number and text of each line that holds a word; none for a file that is not source."""
        text = plain_text(data)
        offsets = sorted(self._offsets(text))
        if not offsets or not is_source(text, path):
            return []
        hits = []
        line, end = 1, 0
        for offset in offsets:
            if offset >= end:
                line += text.count(b"\n", end, offset)
                start, end = text.rfind(b"\n", 0, offset) + 1, text.find(b"\n", offset)
                if end < 0:
                    end = len(text)
                hits.append((line, text[start:end].rstrip()))
        return hits

    def among(self, text: bytes) -> set[bytes]:
        """The words that `text` may hold."""
        if len(self.words) <= _FEW:
            return self.words
        return self.words.intersection(text.translate(_SEPARATORS_TO_SPACE).split()) | self._irregular

    def _offsets(self, text: bytes) -> Iterator[int]:
        return (start for word in self.among(text) for start in occurrences(word, text))


@lru_cache(maxsize=256)
def word_pattern(word: bytes) -> re.Pattern[bytes]:
    """Finds `word` with no ASCII word character on either side. It leads with the literal, which `re` seeks fast."""
    literal = re.escape(word)
    return re.compile(rb"%s(?<!\w%s)(?!\w)" % (literal, literal))


def occurrences(word: bytes, text: bytes) -> Iterator[int]:
    """The offsets at which `word` stands alone."""
    start = text.find(word)
    while start >= 0:
        # A short word is mostly found inside others, and only then is a pattern worth compiling.
        if len(word) < _SHORT:
            if not (found := word_pattern(word).search(text, start)):
                return
            start = found.start()
        end = start + len(word)
        edges = text[max(start - 1, 0) : start] + text[end : end + 1]
        is_alone = not _ASCII_WORD.search(edges) and (edges.isascii() or _stands_alone(text, start, end))
        if is_alone:
            yield start
        start = text.find(word, end if is_alone else start + 1)


def _stands_alone(text: bytes, start: int, end: int) -> bool:
    before = text[max(start - 4, 0) : start].decode("utf-8", "surrogateescape")[-1:]
    after = text[end : end + 4].decode("utf-8", "surrogateescape")[:1]
    return not any(map(_continues_word, before + after))


def _continues_word(character: str) -> bool:
    """Unicode's word characters, and any byte that is not UTF-8: it may be a letter in another encoding."""
    return character in _JOINERS or unicodedata.category(character).startswith((*_WORD_CATEGORIES, "Cs"))
