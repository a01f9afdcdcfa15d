"""Inferring a listing's symbol from what its rows share."""

import re
from collections import Counter
from collections.abc import Sequence

IDENTIFIER = re.compile(r"(?<![\w$])(?:[^\W\d]|\$)[\w$]*")
LONGEST_TEXT = 2000  # of a minified line, only so much is looked at
# A producer may cut the symbol off a long line, so it need not be in every row.
ENOUGH = 0.9
# Rows can share a keyword by chance, so one is the symbol only if nothing else is shared.
KEYWORDS = frozenset(
    "auto bool break case char class const def define else fn for func function if import in include int let "  # noqa: SIM905
    "long new nullptr override private pub public return self static struct this unsigned var virtual void "
    "while".split()
)


class Sample:
    """Some of a listing's rows, kept as how many of them hold each identifier."""

    def __init__(self) -> None:
        self.size = 0
        self._rows: Counter[str] = Counter()

    def add(self, texts: Sequence[str]) -> None:
        self.size += len(texts)
        self._rows.update(word for text in texts for word in set(IDENTIFIER.findall(text[:LONGEST_TEXT])))

    def shared_words(self) -> list[str]:
        """The identifiers that the most rows hold, provided that nearly all do."""
        most = max(self._rows.values(), default=0)
        if most < ENOUGH * self.size:
            return []
        words = sorted(word for word, count in self._rows.items() if count == most)
        return [word for word in words if word not in KEYWORDS] or words


def infer_symbol(shared: Sequence[str], rows: int, origin: str) -> str | None:
    """The one shared word that stands out. `origin`, the listing's name or command, breaks a tie."""
    if len(shared) == 1 and rows > 1:
        return shared[0]
    named = set(shared) & set(IDENTIFIER.findall(re.sub(r"\s-+[\w-]+", "", origin)))  # less its options
    return named.pop() if len(named) == 1 else None
