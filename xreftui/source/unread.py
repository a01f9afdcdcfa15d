"""Says whether what was not read of a file matters to a question."""

from collections.abc import Collection, Iterable, Iterator

from xreftui.checkout.paths.words import Words, occurrences
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import language_of
from xreftui.model.reference import Kind
from xreftui.source.source import C_GRAMMARS, Source


def is_partly_read(source: Source) -> bool:
    """Whether it is in a language that has a reader, and some or all of it may have been missed."""
    return bool(source.facts.broken) if source.has_grammar else bool(source.data and language_of(source.path).grammar)


def hiding_words(source: Source, words: Collection[str]) -> BlindSpot | None:
    """A blind spot, if one of `words`, or a name that the file imports it by, stands where it was not read."""
    if not is_partly_read(source):
        return None
    aliases = {imported.alias for imported in source.facts.imports if imported.alias and imported.name in words}
    spellings = Words([*words, *aliases]).among(source.data)
    if _is_wholly_unread(source):
        has_word = any(next(occurrences(spelling, source.data), None) is not None for spelling in spellings)
        return _blind_spot(source, [1] if has_word else [])
    names = (spelling.decode("utf-8", "surrogateescape") for spelling in spellings)
    return _blind_spot(source, (line for name in names for line in _doubtful_lines(source, name)))


def hiding_lines(source: Source, first: int, last: int) -> BlindSpot | None:
    """A blind spot, if any of those lines was not read."""
    overlaps = (max(start, first) for start, end in source.facts.broken if start <= last and first <= end)
    return _blind_spot(source, overlaps)


def hiding_functions(source: Source) -> BlindSpot | None:
    """A blind spot, if a function may have been missed."""
    if not is_partly_read(source):
        return None
    if _is_wholly_unread(source):
        return _blind_spot(source, [1])
    lines = (line for first, last in source.facts.broken for line in range(first, last + 1))
    return _blind_spot(source, (line for line in lines if not source.function_at(line) and source.text_at(line)))


def _is_wholly_unread(source: Source) -> bool:
    return not source.has_grammar or bool(source.facts.unread)


def _doubtful_lines(source: Source, name: str) -> Iterator[int]:
    """C's reader goes by tokens, so a name that it has seen inside a function is rightly read whatever is around."""
    is_c = language_of(source.path).grammar in C_GRAMMARS
    for line, mentions in source.mentions(name).items():
        roles = {mention.role for mention in mentions} - {Kind.COMMENT}
        is_settled = is_c and Kind.UNKNOWN not in roles and source.function_at(line)
        if roles and source.is_broken_at(line) and not is_settled:
            yield line


def _blind_spot(source: Source, lines: Iterable[int]) -> BlindSpot | None:
    if (line := min(lines, default=None)) is None:
        return None
    if not source.has_grammar:
        return BlindSpot(source.path, "is too large to parse")
    if source.facts.unread:
        return BlindSpot(source.path, "took too long to parse")
    return BlindSpot(source.path, f"could not be parsed around line {line}")
