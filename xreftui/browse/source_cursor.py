"""A cursor in the source, which moves by line and by identifier."""

from xreftui.checkout.lines import Lines
from xreftui.store.symbol import IDENTIFIER, KEYWORDS, LONGEST_TEXT

MOST_PASSED = 200  # lines with no identifier


class SourceCursor:
    def __init__(self, lines: Lines, line: int, column: int = 0) -> None:
        """It starts on the identifier at `column`, counted from 1, if there is one."""
        self.lines, self.line = lines, line
        self.word: tuple[int, int] | None = None
        self.move(0)
        self.word = next((span for span in self._words(self.line) if span[0] < column <= span[1]), self.word)

    @property
    def name(self) -> str | None:
        return (self.word and self.lines[self.line][slice(*self.word)]) or None

    def move(self, lines: int) -> None:
        """On the new line it takes the first call, since that is what most people follow."""
        self.line = max(min(self.line + lines, len(self.lines)), 1)
        text, words = self.lines[self.line], self._words(self.line)
        calls = [span for span in words if text[span[1] : span[1] + 2].lstrip().startswith("(")]
        self.word = next(iter(calls or words), None)

    def step(self, by: int) -> None:
        """To the next identifier, or the one before, on this line or another."""
        for line in range(self.line, self.line + by * MOST_PASSED, by):
            words = self._words(line)[::by] if 0 < line <= len(self.lines) else []
            if line == self.line and self.word in words:
                words = words[words.index(self.word) + 1 :]
            if words:
                self.line, self.word = line, words[0]
                return

    def _words(self, line: int) -> list[tuple[int, int]]:
        return [
            word.span() for word in IDENTIFIER.finditer(self.lines[line], 0, LONGEST_TEXT) if word[0] not in KEYWORDS
        ]
