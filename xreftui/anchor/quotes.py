"""Which lines of a file a row's text could be a quotation of.

White space never counts. cscope strips comments, and OpenGrok cuts long lines: with `…`, or up to 1.0 with no mark.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from xreftui.model.reference import decode

CUT = "…"
WORD = re.compile(r"\w+")

_CUT_WIDTH = 100  # OpenGrok shows this many characters of a line
_UNMARKED_CUT = 80  # the least that an unmarked cut leaves, allowing for white space lost in copying
_STRING_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])')|/\*.*?(?:\*/|$)|//.*""")


def squeeze(text: bytes) -> str:
    """`text` without white space: the key by which lines are compared."""
    return "".join(decode(text).split())


def indentation(text: bytes) -> int:
    return len(text) - len(text.lstrip())


def is_indented(text: bytes) -> bool:
    """Whether `text` shows that its listing keeps lines as they are. cscope leaves one space at most."""
    return text.startswith((b"\t", b"  "))


class SourceLines:
    """A file's lines, counted from 1. `stripped` says that the listing may have lost the comments."""

    def __init__(self, data: bytes, *, stripped: bool) -> None:
        self._lines = data.removesuffix(b"\n").split(b"\n") if data else []
        self._stripped = stripped
        self._cut_from: dict[bytes, list[int]] = {}

    def __len__(self) -> int:
        return len(self._lines)

    def text(self, line: int) -> bytes:
        return self._lines[line - 1].rstrip() if 0 < line <= len(self._lines) else b""

    def indentation(self, line: int) -> int:
        return indentation(self._lines[line - 1])

    def key(self, line: int) -> str:
        """The line as the listing would have quoted it, squeezed."""
        return self._without_comments(self.keys[line - 1]) if self._stripped else self.keys[line - 1]

    def is_quoted(self, line: int, text: bytes) -> bool:
        """Whether `text` quotes `line`."""
        source = self.text(line)
        if source == text:
            return True
        key, whole = squeeze(text), squeeze(source)
        return key == whole or (self._stripped and key == self._without_comments(whole)) or _is_cut(text, key, source)

    def twins(self, text: bytes) -> list[int]:
        """Every line that `text` quotes, in order. The list is shared: do not change it."""
        key = squeeze(text)
        if whole := self._lines_by_key.get(key):
            return whole
        fragment = key.strip(CUT)
        if not fragment or (fragment == key and len(key) < _UNMARKED_CUT // 4):
            return []
        if text not in self._cut_from:
            # The words at the ends may be cut in two. Any other narrows the search, the rarest most.
            inner = WORD.findall(decode(text))[1:-1]
            lines = min((self._long_lines_by_word.get(word, []) for word in inner), key=len, default=self._long_lines)
            cut = [line for line in lines if fragment in self.keys[line - 1] and _is_cut(text, key, self.text(line))]
            self._cut_from[text] = sorted({*cut, *self._lines_by_key.get(fragment, ())})
        return self._cut_from[text]

    def by_word(self, lines: Iterable[int]) -> dict[str, list[int]]:
        """Which of `lines` each word stands on."""
        found = defaultdict(list)
        for line in lines:
            for word in set(WORD.findall(decode(self.text(line)))):
                found[word].append(line)
        return found

    @cached_property
    def keys(self) -> list[str]:
        """Each line squeezed, comments and all."""
        return ["".join(line.split()) for line in decode(b"\n".join(self._lines)).split("\n")]

    @cached_property
    def _lines_by_key(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for line, key in enumerate(self.keys, 1):
            lines[key].append(line)
            if self._stripped and "/" in key and (code := self._without_comments(key)) != key:
                lines[code].append(line)
        return lines

    @cached_property
    def _long_lines(self) -> list[int]:
        return [line for line, text in enumerate(self._lines, 1) if len(text) > _UNMARKED_CUT]

    @cached_property
    def _long_lines_by_word(self) -> dict[str, list[int]]:
        return self.by_word(self._long_lines)

    @staticmethod
    def _without_comments(key: str) -> str:
        if "/" not in key:
            return key
        # What is left of a comment that opened on an earlier line goes last.
        code = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", key)
        return code if '"' in code.partition("*/")[0] else code.rpartition("*/")[2]


def _is_cut(text: bytes, key: str, source: bytes) -> bool:
    """Whether `text`, which squeezes to `key`, is what OpenGrok leaves of the long line `source`."""
    fragment, whole = key.strip(CUT), squeeze(source)
    if not fragment or fragment not in whole:
        return False
    if fragment != key:
        return (key.startswith(CUT) or whole.startswith(fragment)) and (key.endswith(CUT) or whole.endswith(fragment))
    shown = len(decode(text.strip()))
    return len(source) > _CUT_WIDTH >= shown >= max(_UNMARKED_CUT - indentation(source), _UNMARKED_CUT // 2)
