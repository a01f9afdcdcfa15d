"""One source file, parsed when first asked about. Lines end at `\\n` alone and count from 1."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from xreftui.checkout.syntax.facts import Facts, Mention, word_pattern
from xreftui.checkout.syntax.grammars import grammar_of
from xreftui.model.reference import Function

if TYPE_CHECKING:
    from xreftui.checkout.syntax.reader import Reader

MAX_BYTES = 12 << 20
MAX_MENTIONS_A_LINE = 50  # a minified file is one line


class Source(Facts):
    """A binary file, or one over MAX_BYTES, counts as having no grammar."""

    def __init__(self, path: str, data: bytes) -> None:
        self.data = data
        self.grammar = grammar_of(path) if len(data) <= MAX_BYTES and b"\0" not in data[:8192] else None

    @property
    def has_grammar(self) -> bool:
        return self.grammar is not None

    @cached_property
    def functions(self) -> list[Function]:
        if not self.grammar:
            return []
        line = self._line_of
        return [
            Function(found.name, found.qualified, line(found.start), line(found.end - 1), line(found.name_start))
            for found in sorted(self._reader.functions, key=lambda found: (found.start, -found.end))
        ]

    @cached_property
    def broken(self) -> list[tuple[int, int]]:
        if not self.grammar:
            return []
        return [(self._line_of(start), self._line_of(end - 1)) for start, end in self._reader.broken]

    def mentions_at(self, line: int, names: Sequence[str]) -> list[Mention]:
        if not self.grammar or not 0 < line < len(self._starts):
            return []
        start, end = self._starts[line - 1], self._starts[line]
        matches = [
            (name, match) for name in names if name for match in word_pattern(name).finditer(self.data, start, end)
        ]
        return [self._reader.mention(name, *match.span()) for name, match in matches[:MAX_MENTIONS_A_LINE]]

    def lines_with(self, names: Sequence[str]) -> list[int]:
        """The lines on which any of `names` stands as a whole word."""
        offsets = (match.start() for name in names if name for match in word_pattern(name).finditer(self.data))
        return sorted(set(map(self._line_of, offsets)))

    def text_at(self, line: int) -> bytes:
        return self.data[self._starts[line - 1] : self._starts[line]].rstrip() if 0 < line < len(self._starts) else b""

    def _line_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    @cached_property
    def _starts(self) -> list[int]:
        """The offset of each line, and one past the last."""
        return list(accumulate((len(line) + 1 for line in self.data.split(b"\n")), initial=0))

    @cached_property
    def _reader(self) -> "Reader":
        from xreftui.checkout.syntax.c_reader import CReader
        from xreftui.checkout.syntax.table_reader import TableReader

        assert self.grammar
        return (CReader if self.grammar.preprocessed else TableReader)(self.grammar, self.data)
