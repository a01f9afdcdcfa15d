"""Makes C and C++ text fit for a grammar that knows no preprocessor. Every change keeps each byte's offset.

Comments, the insides of strings and directives are blanked. What remains has balanced braces wherever the file has,
so function bodies can be found without a parse, and an error in one cannot spread beyond it.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field

from xreftui.checkout.syntax.reader import Span
from xreftui.model.reference import Kind

_LITERAL = re.compile(
    rb"""/(?:/(?:[^\n\\]++|\\\r?\n?)*+|\*(?:[^*]++|\*(?!/))*+(?:\*/)?)
    |"(?<=R")(?<![^\WLuU8]R")([^\s()\\"]{0,16})\((?s:.*?)(?:\)\1"|\Z)
    |"(?:[^"\\\n]++|\\\r?(?s:.))*+"?
    |'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:[^'\\\n]|\\.){1,10}+'""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rb"\#[ \t]*(\w*)((?:[^\n\\]++|\\[ \t\r]*\n?)*+)")


def blank(code: bytearray, start: int, end: int) -> None:
    code[start:end] = b" " * (end - start)


class Spans:
    """Spans in rising order that do not overlap."""

    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans
        self._starts = [start for start, _ in spans]

    def around(self, offset: int) -> Span | None:
        at = bisect_right(self._starts, offset) - 1
        return self.spans[at] if at >= 0 and offset < self.spans[at][1] else None


@dataclass
class _Conditional:
    """An `#if` whose `#endif` is still to come."""

    start: int  # of the current branch
    never: bool  # the current branch is `#if 0`
    branches: list[tuple[int, int, bool]] = field(default_factory=list)


class CText:
    """`bare` has no comments or strings' insides. `code` also has no directives, nor branches that clash."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        code = bytearray(data)
        if data.startswith(b"\xef\xbb\xbf"):
            blank(code, 0, 3)
        literals = [match.span() for match in _LITERAL.finditer(data)]
        for start, end in literals:
            blank(code, start, end)
            if data[start] != ord("/"):
                code[start] = code[end - 1] = ord('"')
                if data[start - 1 : start] == b"R":
                    code[start - 1] = ord(" ")
                elif data[start] == ord("'"):
                    code[start : start + 3] = b"'c'"
                    blank(code, start + 3, end)
        self._literals = Spans(literals)
        self.bare = bytes(code)
        self.dropped: list[Span] = []  # the branches that were blanked
        self.directives = Spans(self._blank_directives(code))
        self.code = bytes(code)

    def literal_at(self, offset: int) -> Kind | None:
        """COMMENT or STRING, inside one."""
        if span := self._literals.around(offset):
            return Kind.COMMENT if self._data[span[0]] == ord("/") else Kind.STRING
        return None

    def _blank_directives(self, code: bytearray) -> list[Span]:
        spans = []
        stack: list[_Conditional] = []
        for match in _DIRECTIVE.finditer(self.bare):
            start, end = match.span()
            spans.append((start, end))
            blank(code, start, end)
            word = match[1]
            if word.startswith(b"if"):
                stack.append(_Conditional(end, match[2].strip() == b"0"))
            elif stack and word.startswith((b"el", b"endif")):
                conditional = stack[-1]
                conditional.branches.append((conditional.start, start, conditional.never))
                conditional.start, conditional.never = end, False
                if word == b"endif":
                    self._drop_clashing(code, stack.pop().branches)
        return spans

    def _drop_clashing(self, code: bytearray, branches: list[tuple[int, int, bool]]) -> None:
        """Keep every branch if they can stand one after another, and otherwise the first that can be compiled."""
        if len(branches) == 1 and not branches[0][2]:
            return
        has_one = False
        for start, end, never in branches:
            text = code[start:end].rstrip()
            balanced = text.count(b"{") == text.count(b"}") and text.count(b"(") == text.count(b")")
            whole = balanced and (text.endswith((b"}", b",", b":")) or b";" in text)
            if text and not whole and (has_one or never):
                blank(code, start, end)
                self.dropped.append((start, end))
            has_one |= bool(text) and not never
