"""A file's text without its comments, and the tokens of a short stretch of it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import accumulate

import numpy as np

from xreftui.model.reference import decode
from xreftui.runtime.spans import Ints, as_array
from xreftui.syntax.facts import Table

TOKEN = re.compile(
    r"""([A-Za-z_$\x80-\xff][\w$\x80-\xff]*+|\.?\d(?:[eEpP][-+]|[\w.'])*+|"++|'++
    |->\*?|::|\.\.\.|\+\+|--|&&|\|\||\#\#|<=>|<<=?|>>=|[-+*/%&|^!=<>]=|[^\s\\])""",
    re.VERBOSE | re.ASCII,
)
OPENING = {")": "(", "]": "[", "}": "{"}
_DIRECTIVE = re.compile(r"^[ \t]*+#(?:[^\n\\]++|\\\r?\n?)*+", re.MULTILINE)
_ENDS_COMPARISON = frozenset((";", "||", "?", "&&", "{"))
_MARKS = frozenset((*"()[]{}<>", *_ENDS_COMPARISON))
_BRACKET_OR_END = re.compile(r"[(){;]")
_MARGIN = 3  # tokens at each end, so that a look at a token's neighbours needs no check
_LONGEST_HEAD = 8000  # bytes


def is_name(word: str) -> bool:
    """Keywords too."""
    return word[0].isalpha() or word[0] in "_$" or word[0] > "\x7f"


def spelled(word: str) -> str:
    """A word of `Text.code` as the file's encoding has it."""
    return word if word.isascii() else decode(word.encode("latin-1"))


def without_directives(code: str) -> str:
    return _DIRECTIVE.sub(lambda directive: " " * len(directive[0]), code) if "#" in code else code


class Tokens:
    """A bracket's `partner` is the place of the other of its pair, and that of any other token is its own."""

    def __init__(self, code: str, start: int = 0, *, has_templates: bool) -> None:
        parts = TOKEN.split(code)
        self.start, self.end = start, start + len(code)
        self.words = [*";" * _MARGIN, *parts[1::2], *";" * _MARGIN]
        offsets = list(accumulate(map(len, parts), initial=start))[1:-1:2]
        self.offsets = [*[-1] * _MARGIN, *offsets, *[self.end] * _MARGIN]
        self.first, self.last = _MARGIN, len(self.words) - _MARGIN  # the first token, and one past the last
        self.partner = list(range(len(self.words)))
        self._positions: dict[int, tuple[int, int]] = {}
        self._pair_brackets(has_templates)

    @staticmethod
    def is_one(word: str) -> bool:
        return TOKEN.fullmatch(word) is not None

    def at(self, offset: int) -> int:
        """The first token at or after an offset."""
        return bisect_left(self.offsets, offset, self.first, self.last)

    def opens(self, at: int) -> bool:
        return self.partner[at] > at

    def closes(self, at: int) -> bool:
        return self.partner[at] < at

    def forward(self, start: int, end: int | None = None) -> Iterator[int]:
        """From `start`, without what brackets hold, and no further than the bracket that closes around it."""
        at, end, partner = start, self.last if end is None else end, self.partner
        while at < end and partner[at] >= at:
            yield at
            at = partner[at] + 1

    def backward(self, end: int) -> Iterator[int]:
        """The same from the token before `end`. A pair of brackets is given by its closing one."""
        at, partner = end - 1, self.partner
        while at >= self.first and partner[at] <= at:
            yield at
            at = partner[at] - 1

    def position_of(self, at: int) -> tuple[int, int]:
        """The bracket that holds a token, or else a place in the margin, and how many of its commas precede it."""
        if at not in self._positions:
            opener = min([at, *(self.partner[before] for before in self.backward(at))]) - 1
            commas = 0
            for inner in self.forward(opener + 1):
                self._positions[inner] = opener, commas
                commas += self.words[inner] == ","
        return self._positions.get(at, (0, 0))

    def items(self, opener: int) -> list[tuple[int, int]]:
        """The spans between the commas in a pair of brackets."""
        end = self.partner[opener]
        commas = [at for at in self.forward(opener + 1, end) if self.words[at] == ","]
        spans = list(zip((at + 1 for at in (opener, *commas)), (*commas, end), strict=True))
        return spans if spans[-1][0] < end else spans[:-1]

    def find(self, start: int, end: int | None, *words: str) -> int:
        """The first of some words outside any inner brackets, or else the end of the stretch."""
        after = start
        for at in self.forward(start, end):
            if self.words[at] in words:
                return at
            after = self.partner[at] + 1
        return after

    def _pair_brackets(self, has_templates: bool) -> None:
        """A `<` after a name is taken for a bracket until something follows that no template's arguments have."""
        words, partner = self.words, self.partner
        open_: list[int] = []
        for at in [at for at, word in enumerate(words) if word in _MARKS]:
            word = words[at]
            if word in OPENING or (word in _ENDS_COMPARISON and open_ and not self._is_in_type(at)):
                while open_ and words[open_[-1]] == "<" and (word in ")]};" or words[open_[-1] - 1] != "template"):
                    open_.pop()
            if word in "([{" or (word == "<" and has_templates and self._may_be_template(at - 1)):
                open_.append(at)
            elif open_ and words[open_[-1]] == OPENING.get(word, "<" if word == ">" else ""):
                opener = open_.pop()
                if word != ">" or words[at + 1][0] not in "0123456789\"'":
                    partner[opener], partner[at] = at, opener
        for opener in (opener for opener in open_ if words[opener] != "<"):  # the stretch ends within them
            partner[opener] = self.last

    def _is_in_type(self, at: int) -> bool:
        """`T &&>` is a reference, and `is_a<T> && is_b<T>` is likelier in an argument than two comparisons."""
        if self.words[at] not in ("&&", "||"):
            return False
        is_after_trait = self.closes(at - 1) and self.words[at - 1] == ">"
        return self.words[at + 1] in (">", ",", "...") or is_after_trait or self.words[at - 3 : at - 1] == [">", "::"]

    def _may_be_template(self, at: int) -> bool:
        return is_name(self.words[at]) and self.words[at] != "operator"


class Text:
    """Is read when it is first asked about. Every byte keeps its offset."""

    def __init__(self, read: Callable[[], bytes], literals: Table, *, has_templates: bool) -> None:
        self._read, self._literals, self._has_templates = read, literals, has_templates
        self._tokens: dict[tuple[int, int, bool], Tokens] = {}

    @cached_property
    def data(self) -> bytes:
        return self._read()

    @cached_property
    def line_starts(self) -> Ints:
        """Of each line, and one past the last."""
        starts: Ints = (as_array(b"\n%b\n" % self.data) == ord("\n")).nonzero()[0]
        return starts

    @cached_property
    def code(self) -> str:
        """One character for each byte. A comment is spaces, and a string is as many quotes as it is long."""
        data = as_array(self.data)
        literals = self._literals[self._literals["end"] <= len(data)]
        edges = np.concatenate([[0], np.stack([literals["start"], literals["end"]], 1).ravel(), [len(data)]])
        fillers = np.zeros(len(edges) - 1, np.uint8)
        firsts = data[literals["start"].clip(max=len(data) - 1)]
        fillers[1::2] = np.where((firsts == ord('"')) | (firsts == ord("'")), firsts, ord(" "))
        filled = fillers.repeat(np.diff(np.maximum.accumulate(edges)))
        return np.where(filled, filled, data).tobytes().decode("latin-1")

    def offset(self, line: int, column: int = 0) -> int:
        return int(self.line_starts[min(line, len(self.line_starts)) - 1]) + column

    def place(self, offset: int) -> tuple[int, int]:
        """Its line and column."""
        line = max(int(self.line_starts.searchsorted(offset, "right")), 1)
        return line, offset - int(self.line_starts[line - 1])

    def before(self, offset: int) -> str:
        """The end of the code before an offset, without the space that follows it."""
        return self.code[max(offset - 120, 0) : offset].rstrip(" \t\r\n\\")

    def after(self, offset: int) -> str:
        return self.code[offset : offset + 200].lstrip(" \t\r\n\\")

    def tokens(self, start: int, end: int, *, is_macro: bool = False) -> Tokens:
        """Outside a macro, directives are left out."""
        if (key := (start, end, is_macro)) not in self._tokens:
            code = self.code[start:end]
            code = code if is_macro else without_directives(code)
            self._tokens[key] = Tokens(code, start, has_templates=self._has_templates)
        return self._tokens[key]

    def head(self, offset: int, first_line: int) -> Tokens:
        """A declaration from before its first line to its `;` or its body. `offset` lies in it."""
        code, start = self.code, self.offset(first_line)
        earliest = max(start - _LONGEST_HEAD // 8, 0)
        ended = max(code.rfind(";", earliest, start), code.rfind("}", earliest, start), earliest)
        depth, end = 0, min(offset + _LONGEST_HEAD, len(code))
        for mark in _BRACKET_OR_END.finditer(code, offset, end):
            depth += (mark[0] == "(") - (mark[0] == ")")
            if depth <= 0 and mark[0] in "{;":
                end = mark.end()
                break
        return self.tokens(code.rfind("\n", 0, ended) + 1, end)
