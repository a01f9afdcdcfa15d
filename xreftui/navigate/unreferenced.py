"""Functions that nothing in the checkout names. They are candidates: a library's callers may live elsewhere.

Doubt counts as a use. A string names a function, and so do a line that could not be parsed, and a file with no
grammar, unless it is prose.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import groupby, takewhile

import numpy as np

from xreftui.checkout.paths.ignore import why_no_files
from xreftui.checkout.paths.words import Words
from xreftui.index.index import Finder, Index
from xreftui.languages.old.grammars import GRAMMARS
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import is_prose, language_of
from xreftui.model.question import Hit, Inquiry
from xreftui.model.reference import Function, Kind
from xreftui.navigate.by_name import unclassified_warning
from xreftui.navigate.meaning.linker import Linkers
from xreftui.navigate.namesakes import unmeant
from xreftui.navigate.pasting import pasted
from xreftui.navigate.places import character
from xreftui.source.source import C_GRAMMARS, Source
from xreftui.source.unread import hiding_words, is_partly_read
from xreftui.syntax.tree import Sort, Trait

_WORD = re.compile(r"#?[\w$]+")
_CALLED_BY_C = r"~.*|operator\b.*|w?main|w?WinMain|DllMain"


@dataclass
class _Evidence:
    """What files show about some names."""

    used: set[str] = field(default_factory=set)
    recursive: set[str] = field(default_factory=set)  # named inside a function of the same name
    introduced: set[str] = field(default_factory=set)  # methods open to overriding, and not marked as overrides
    overriding: set[str] = field(default_factory=set)
    definitions: Counter[str] = field(default_factory=Counter)


def unreferenced(index: Index, under: str, inquiry: Inquiry, excepted: Sequence[str] = ()) -> Iterator[list[Hit]]:
    """A DEFINITION hit for each such function at or below `under`, a file at a time. `excepted` are globs of names."""
    paths = index.checkout.files(under)
    if not paths:
        raise XreftuiError(why_no_files(index.checkout.root, under) or f"{under} is outside the checkout")
    try:
        linkers = Linkers(index)
        if not linkers.complete(inquiry):
            return
        finder = Finder(index, inquiry, is_ready=True)
        candidates = _candidates(finder, paths)
        unused = _unused(finder, {name for name, _ in candidates})
        candidates = [(name, hit) for name, hit in candidates if name in unused]
        candidates += _with_namesakes(linkers, finder, paths, unused)
        built = _built_by_macros(finder, candidates)
        index.report_hidden_functions(under, inquiry)
    finally:
        inquiry.progress("")
    order = {path: at for at, path in enumerate(paths)}
    kept = [hit for name, hit in candidates if name not in built and not _is_excepted(hit, excepted)]
    for _, hits in groupby(sorted(kept, key=lambda hit: (order[hit.path], hit.line)), key=lambda hit: hit.path):
        if inquiry.cancelled.is_set():
            return
        yield list({hit.line: hit for hit in hits}.values())


def _is_excepted(hit: Hit, patterns: Sequence[str]) -> bool:
    names = (hit.function.name, hit.function.qualified.replace("::", ".")) if hit.function else ()
    return any(fnmatchcase(name, pattern.replace("::", ".")) for name in names for pattern in patterns)


def _with_namesakes(linkers: Linkers, finder: Finder, paths: list[str], unused: set[str]) -> Iterator[tuple[str, Hit]]:
    known, inquiry = [path for path in paths if language_of(path).grammar], finder.inquiry
    for done, path in enumerate(takewhile(lambda _: not inquiry.cancelled.is_set(), known), 1):
        inquiry.progress(f"telling namesakes apart: {done:,} of {len(known):,} files")
        with linkers.indexed(inquiry) as linker:
            file = linker.program.file(path)
            found = list(unmeant(linker, file, {one.name for one in _called_by_name(file.source)} - unused))
        yield from ((one.name, _hit(file.source, file.source.facts.function(one.at))) for one in found)


def _hit(source: Source, function: Function) -> Hit:
    line, text = function.name_line, source.text_at(function.name_line)
    column = next((one.column for one in source.mentions(function.name).get(line, ()) if one.definition), 0)
    return Hit(source.path, line, text, Kind.DEFINITION, function, None, "index", character(source, line, column))


def _called_by_name(source: Source) -> list[Function]:
    grammar = GRAMMARS.get(language_of(source.path).grammar)
    constructors = re.compile(grammar.constructors if grammar else _CALLED_BY_C)
    return [one for one in source.functions if not _is_called_unasked(one, constructors)]


def _candidates(finder: Finder, paths: list[str]) -> list[tuple[str, Hit]]:
    """The functions that their own file does not use. That rules out most, before the costly search."""
    known = [path for path in paths if language_of(path).grammar]
    candidates = []
    for done, found in enumerate(finder.index.map(_unused_in_own_file, known, finder.inquiry, None), 1):
        finder.inquiry.progress(f"reading functions: {done:,} of {len(known):,} files")
        candidates += found
    if not known:
        finder.inquiry.warn(unclassified_warning(paths, "searched"))
    return candidates


def _unused_in_own_file(source: Source) -> list[tuple[str, Hit]]:
    used = _plainly_used(source)
    functions = [one for one in _called_by_name(source) if one.name not in used]
    _examine(source, {function.name for function in functions}, evidence := _Evidence())
    return [(one.name, _hit(source, one)) for one in functions if one.name not in evidence.used]


def _plainly_used(source: Source) -> set[str]:
    """The names that code uses outside any definition of the same name. It spares a look at each mention."""
    uses, defined = source.facts.uses, source.facts.definitions["name"]
    is_plain = (uses["name"] != np.append(defined, -1)[uses["holder"]]) & (uses["kind"] != Kind.DEFINITION.value)
    return set(map(source.facts.text, np.unique(uses["name"][is_plain]).tolist()))


def _is_called_unasked(function: Function, constructors: re.Pattern[str]) -> bool:
    """Also true where the real name is hidden, as in `TEST(Pool, Grows)` or `[Symbol.iterator]`."""
    owner = re.split(r"::|\.", function.qualified)[-2:-1]
    is_word = _WORD.fullmatch(function.name)
    return not is_word or owner == [function.name] or bool(constructors.fullmatch(function.name))


def _unused(finder: Finder, names: set[str]) -> set[str]:
    finder.inquiry.progress(f"searching for {len(names):,} names")
    total, words = _Evidence(), Words(names)
    paths = (path for path in finder.paths(sorted(names)) if not is_prose(path))
    for source in finder.index.sources(paths, finder.inquiry):
        present = {word.decode() for word in words.among(source.data)}
        for name in present if is_partly_read(source) else ():
            if spot := hiding_words(source, [name]):
                finder.inquiry.report_blind_spot(spot)
                total.used.add(name)
        if present := present - total.used:
            total.used |= present & _plainly_used(source)
            _examine(source, present - total.used, total)
    # What looks like recursion may be one overload or override calling another.
    shared = {name for name in total.recursive if total.definitions[name] > 1}
    # A method that is only ever overridden here belongs to a library, which calls it.
    return names - total.used - shared - (total.overriding - total.introduced)


def _examine(source: Source, names: Iterable[str], evidence: _Evidence) -> None:
    evidence.used.update([name for name in names if _is_used(source, name, evidence)])


def _is_used(source: Source, name: str, evidence: _Evidence) -> bool:
    """Stops at the first use; up to there, the other mentions are noted in `evidence`."""
    for line, mentions in source.mentions(name).items():
        function = source.function_at(line)
        for mention in mentions:
            if (one := mention.definition) and one.sort is Sort.FUNCTION:
                evidence.definitions[name] += mention.role is Kind.DEFINITION
                if one.traits & (Trait.VIRTUAL | Trait.OVERRIDES):
                    (evidence.overriding if bool(one.traits & Trait.OVERRIDES) else evidence.introduced).add(name)
            elif mention.role is Kind.COMMENT:
                continue
            elif function and function.name == name:
                evidence.recursive.add(name)
            else:
                return True
    return False


def _built_by_macros(finder: Finder, candidates: list[tuple[str, Hit]]) -> set[str]:
    names: dict[str, set[str]] = {}
    for name, hit in candidates:
        if language_of(hit.path).grammar in C_GRAMMARS:
            names.setdefault(hit.path, set()).add(name)
    finder.inquiry.progress("following macros")
    return pasted(finder, names)
