"""What stands out in a row: the listing's symbols, and what the filter matched."""

from collections.abc import Iterator
from functools import lru_cache

from xreftui.query.alignment import align
from xreftui.query.language import NAME_TESTS, Query, Term, Test
from xreftui.query.text import Needle, word_pattern

LONGEST_ALIGNED = 200  # characters of a name; aligning is quadratic


def symbol_spans(text: str, symbol: str) -> list[tuple[int, int]]:
    """As a whole word where it is one; otherwise as a part, in any case, as a plain grep may have matched it."""
    found = list(word_pattern(symbol).finditer(text)) or list(Needle(symbol, True).pattern().finditer(text))
    return [match.span() for match in found]


def literal_spans(text: str, terms: list[Term]) -> Iterator[tuple[int, int]]:
    for term in terms:
        if pattern := term.pattern:
            yield from pattern.spans(text)
        else:
            yield from (match.span() for match in Needle(term.value, term.ignores_case).pattern().finditer(text))


@lru_cache(1024)
def name_spans(name: str, qualifier: int, query: Query, near: bool) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    for term in query.wanted(*NAME_TESTS):
        literal = list(literal_spans(name, [term]))
        if term.test is not Test.FUZZY:
            bare_first = sorted(literal, key=lambda span: span[0] != qualifier)
            spans += literal[-1:] if term.test is Test.SUFFIX else bare_first[:1]
        elif found := align(term.value, name[:LONGEST_ALIGNED], qualifier):
            spans += [(at, at + 1) for at in found[1]]
        elif near:
            from rapidfuzz.distance import Indel

            blocks = Indel.opcodes(term.value.lower(), name.lower())
            spans += [(block.dest_start, block.dest_end) for block in blocks if block.tag == "equal"]
    return spans
