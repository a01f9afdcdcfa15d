"""Functions that nothing in the checkout names. They are candidates: a library's callers may live elsewhere.

Doubt counts as a use. A string names a function, and so does a file with no grammar, unless it is prose.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.checkout.syntax.grammars import grammar_of
from xreftui.checkout.syntax.source import Source
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_prose
from xreftui.model.question import Hit, Inquiry
from xreftui.model.reference import Function, Kind, decode
from xreftui.navigate.pasting import pasted
from xreftui.navigate.reading import Match, matches, unclassified_warning
from xreftui.runtime.workers import imap

_WORDS = (re.compile(r"\w+"), re.compile(r"#?[\w$]+"))  # as the search sees them, and as JavaScript does


@dataclass
class _Evidence:
    """What one file shows about some names."""

    used: set[str] = field(default_factory=set)
    recursive: set[str] = field(default_factory=set)  # named inside a function of the same name
    introduced: set[str] = field(default_factory=set)  # methods open to overriding, and not marked as overrides
    overriding: set[str] = field(default_factory=set)
    definitions: Counter[str] = field(default_factory=Counter)


def unreferenced(checkout: Checkout, under: str, inquiry: Inquiry) -> Iterator[list[Hit]]:
    """A DEFINITION hit for each such function at or below `under`, a file at a time."""
    paths = checkout.files(under)
    if not paths:
        raise XreftuiError(f"there are no files to search in {checkout.root / under}")
    try:
        candidates = _candidates(checkout, paths, inquiry)
        unused = _unused(checkout, {name for name, _ in candidates}, inquiry)
        candidates = [(name, hit) for name, hit in candidates if name in unused]
        built = _built_by_macros(checkout, candidates, inquiry)
    finally:
        inquiry.progress("")
    for _, hits in groupby((hit for name, hit in candidates if name not in built), key=lambda hit: hit.path):
        if inquiry.cancelled.is_set():
            return
        yield list({hit.line: hit for hit in hits}.values())


def _candidates(checkout: Checkout, paths: list[str], inquiry: Inquiry) -> list[tuple[str, Hit]]:
    """The functions that their own file does not use. That rules out most, before the costly search."""
    sources = [path for path in paths if grammar_of(path)]
    jobs = ((path, checkout.read(path)) for path in sources)
    candidates = []
    unread = []
    results = imap(unused_in_own_file, jobs, inquiry.cancelled, on_crash=lambda job: None)
    for done, (path, found) in enumerate(zip(sources, results, strict=False), 1):
        inquiry.progress(f"reading functions: {done:,} of {len(sources):,} files")
        if found is None:
            unread.append(path)
        candidates += found or []
    if unread or not sources:
        inquiry.warn(unclassified_warning(unread or paths, "searched"))
    return candidates


def unused_in_own_file(job: tuple[str, bytes | None]) -> list[tuple[str, Hit]] | None:
    path, data = job
    source = Source(path, plain_text(data or b""))
    if data is None or not source.grammar:
        return None
    constructors = re.compile(source.grammar.constructors)
    functions = [function for function in source.functions if not _is_called_unasked(function, constructors)]
    used = _examine(source, sorted({function.name for function in functions})).used
    return [
        (function.name, Hit(path, function.name_line, source.text_at(function.name_line), Kind.DEFINITION, function))
        for function in sorted(functions, key=lambda function: function.name_line)
        if function.name not in used
    ]


def _is_called_unasked(function: Function, constructors: re.Pattern[str]) -> bool:
    """Also true where the real name is hidden, as in `TEST(Pool, Grows)` or `[Symbol.iterator]`."""
    owner = re.split(r"::|\.", function.qualified)[-2:-1]
    is_word = _WORDS[1].fullmatch(function.name)
    return not is_word or owner == [function.name] or bool(constructors.fullmatch(function.name))


def _unused(checkout: Checkout, names: set[str], inquiry: Inquiry) -> set[str]:
    inquiry.progress(f"searching for {len(names):,} names")
    total = _Evidence()

    def jobs() -> Iterator[Match]:
        for match in matches(checkout, sorted(names), inquiry):
            text = decode(b"\n".join(text for _, text in match.lines))
            present = names & {word for pattern in _WORDS for word in pattern.findall(text)}
            if (open_names := present - total.used) and not is_prose(match.path):
                yield Match(match.path, match.data, sorted(open_names), [])

    def on_crash(match: Match) -> _Evidence:
        inquiry.warn(f"the parser crashed on {match.path}")
        return _Evidence(used=set(match.words))

    for evidence in imap(examine_file, jobs(), inquiry.cancelled, on_crash):
        total.used.update(evidence.used)
        total.recursive.update(evidence.recursive)
        total.introduced.update(evidence.introduced)
        total.overriding.update(evidence.overriding)
        total.definitions.update(evidence.definitions)
    # What looks like recursion may be one overload or override calling another.
    shared = {name for name in total.recursive if total.definitions[name] > 1}
    # A method that is only ever overridden here belongs to a library, which calls it.
    return names - total.used - shared - (total.overriding - total.introduced)


def examine_file(match: Match) -> _Evidence:
    return _examine(Source(match.path, match.data), match.words)


def _examine(source: Source, names: Sequence[str]) -> _Evidence:
    evidence = _Evidence()
    for name in names:
        if _is_used(source, name, evidence):
            evidence.used.add(name)
    return evidence


def _is_used(source: Source, name: str, evidence: _Evidence) -> bool:
    """Stops at the first use; up to there, the other mentions are noted in `evidence`."""
    if not source.has_grammar:
        return True
    for line in source.lines_with([name]):
        function = source.function_at(line)
        for mention in source.mentions_at(line, [name]):
            if mention.arity is not None:
                evidence.definitions[name] += mention.role is Kind.DEFINITION
                if mention.virtual or mention.overrides:
                    (evidence.overriding if mention.overrides else evidence.introduced).add(name)
            elif mention.role is Kind.COMMENT:
                continue
            elif function and function.name == name:
                evidence.recursive.add(name)
            else:
                return True
    return False


def _built_by_macros(checkout: Checkout, candidates: list[tuple[str, Hit]], inquiry: Inquiry) -> set[str]:
    names: dict[str, set[str]] = {}
    for name, hit in candidates:
        if (grammar := grammar_of(hit.path)) and grammar.preprocessed:
            names.setdefault(hit.path, set()).add(name)
    inquiry.progress("following macros")
    return pasted(checkout, names, inquiry)
