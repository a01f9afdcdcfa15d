"""Answers from the files that have a word, and their facts. It knows no types: a name is a name."""

import re
from collections.abc import Generator, Iterator, Sequence
from functools import partial

from xreftui.checkout.paths.ignore import why_no_files
from xreftui.checkout.paths.words import Words
from xreftui.index.index import Finder, Index
from xreftui.model.languages import is_prose, language_of
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.model.reference import Detail, Kind, decode
from xreftui.navigate.files import Files
from xreftui.navigate.names import Name
from xreftui.navigate.overrides import Overrides, as_method
from xreftui.navigate.places import character, hit_at
from xreftui.source.source import Mention, Source, most_telling
from xreftui.syntax.facts import DefinitionRow
from xreftui.syntax.tree import Access, Sort, Trait

_KIND_OF = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION)

_DATA = (Sort.FIELD, Sort.VARIABLE)
_ACCESSES = {
    Access.NONE: 0,
    Access.READ: 1,
    Access.ADDRESS: 2,
    Access.WRITE: 3,
}  # of those on a line, the highest counts
_DETAILS = {access: Detail(access=access.name.lower() if access else None) for access in Access}

_Line = tuple[Hit, list[Mention]]  # its kind is still to be judged


class ByName:
    """An `Answerer`. Files stream in the search's order, but those that depend on other files' classes come last."""

    label = "by name"

    def __init__(self, index: Index, finder: Finder | None = None) -> None:
        self._index, self._finder = index, finder

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        names = [Name.parse(text) for text in question.names]
        place = question.place if question.relation is Relation.DEFINITIONS and names else None
        if place and (local := local_definition(self._index.source(place.path), names[0], place)):
            yield [local]
            return
        try:
            inquiry.progress("searching")
            matched = yield from judged(question, self._finder or self._index.finder(inquiry))
            if not (matched or inquiry.cancelled.is_set()) and (why := why_no_files(self._index.checkout.root)):
                inquiry.warn(why)
        finally:
            inquiry.progress("")


def judged(question: Question, finder: Files) -> Generator[list[Hit], None, int]:
    """The hits among the files that `finder` gives. Returns how many of those had the word."""
    names, inquiry = [Name.parse(text) for text in question.names], finder.inquiry
    judge = _Judge(question, names, Overrides(finder))
    held: list[list[_Line]] = []
    ready: list[list[_Line]] = []  # for one who waits anyway: by then it is known whether the name is a variable's
    undecided: list[DefinitionRow] = []
    unclassified = []
    matched = 0
    for lines in finder.map(partial(_lines, Words(judge.words)), judge.words, defining=judge.skips_locals):
        if not lines:
            continue
        matched += 1
        if not language_of(lines[0][0].path).grammar:
            unclassified.append(lines[0][0].path)
        if waiting := judge.learn(lines):
            held.append(lines)
            undecided += waiting
        elif inquiry.patient and (ready or judge.awaits_definition(lines)):
            ready.append(lines)
        elif hits := judge.hits(lines, finder.answered_by):
            yield hits
    judge.overrides.complete(undecided)
    for lines in ready + held:
        if not inquiry.cancelled.is_set() and (hits := judge.hits(lines, finder.answered_by)):
            yield hits
    if inquiry.cancelled.is_set():
        return matched
    if len(unclassified) < matched:  # beside code, prose is no loss
        unclassified = [path for path in unclassified if not is_prose(path)]
    if unclassified and judge.kind:
        inquiry.warn(unclassified_warning(unclassified, "matching"))
    return matched


def local_definition(source: Source | None, name: Name, place: Place) -> Hit | None:
    """The nearest parameter or variable of that name at or above `place`, in its function."""
    if name.qualifier or name.only or not source or not (function := source.function_at(place.line)):
        return None
    if re.search(r"(\.|->|::)\s*\w*\Z", decode(source.text_at(place.line))[: place.column - 1]):
        return None
    for line, mentions in reversed(source.mentions(name.word).items()):
        introduces = any(mention.is_local and mention.role in _DEFINING for mention in mentions)
        if introduces and line <= place.line and source.function_at(line) == function:
            column = character(source, line, mentions[0].column)
            return Hit(place.path, line, source.text_at(line), Kind.DEFINITION, function, None, "name", column)
    return None


def unclassified_warning(paths: Sequence[str], what: str) -> str:
    files = f"1 {what} file" if len(paths) == 1 else f"{len(paths):,} {what} files"
    listed = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
    return f"{files} could not be classified (no grammar): {listed}"


def _lines(words: Words, source: Source) -> list[_Line]:
    names = sorted(word.decode("utf-8", "surrogateescape") for word in words.among(source.data))
    lines = sorted({line for name in names for line in source.mentions(name)})
    return [(hit_at(source, line, Kind.UNKNOWN), source.mentions_at(line, names)) for line in lines]


class _Judge:
    """Decides which lines answer a question, and the kind of each."""

    def __init__(self, question: Question, names: list[Name], overrides: Overrides) -> None:
        self.words = list(dict.fromkeys(name.word for name in names))
        self.kind = _KIND_OF.get(question.relation)  # None where every kind answers
        self.overrides = overrides
        # Seen from a known place, the variables of other functions cannot be meant.
        self.skips_locals = question.place is not None and self.kind in _DEFINING
        self._names = names
        self._sorts: set[tuple[str, bool]] = set()  # of the definitions so far: the name, and whether it is data
        self._seeks_overrides = question.relation in (Relation.OVERRIDES, Relation.RELATED)

    def learn(self, lines: list[_Line]) -> list[DefinitionRow]:
        """Take note of a file's methods. Returns those that cannot be judged before every file is seen."""
        self._sorts.update((m.name, m.definition.sort in _DATA) for _, some in lines for m in some if m.definition)
        if not self._seeks_overrides:
            return []
        methods = [one for hit, mentions in lines for m in mentions if (one := as_method(hit.path, m.definition))]
        for method in methods:
            self.overrides.add(method)
        qualified = any(name.qualifier for name in self._names)
        return [
            method
            for method in methods
            if (qualified or not method.traits & Trait.OVERRIDES) and (method.bases or method.kind is Kind.DEFINITION)
        ]

    def hits(self, lines: list[_Line], answered_by: str) -> list[Hit]:
        found = []
        for (path, line, text, _, function, holder, *_), mentions in lines:
            if (kind := self._line_kind(path, mentions)) is not None:
                telling = mentions[0] if len(mentions) == 1 else min(mentions, key=lambda one: one.kind is not kind)
                column = 1 + (telling.column if text.isascii() else len(decode(text[: telling.column])))
                access = max(map(self._access, mentions), key=_ACCESSES.__getitem__) if telling.access else Access.NONE
                found.append(Hit(path, line, text, kind, function, holder, answered_by, column, _DETAILS[access]))
        return found

    def awaits_definition(self, lines: list[_Line]) -> bool:
        return any(mention.access and not mention.is_local for _, mentions in lines for mention in mentions)

    def _access(self, mention: Mention) -> Access:
        """Syntax has the names of types and functions read too."""
        is_data, is_other = ((mention.name, sort) in self._sorts for sort in (True, False))
        is_variable = (is_data or not is_other) if mention.is_member else (is_data and not is_other)
        return (
            mention.access
            if is_variable or mention.is_local or (mention.access is Access.WRITE and not is_other)
            else Access.NONE
        )

    def _line_kind(self, path: str, mentions: list[Mention]) -> Kind | None:
        kinds = [kind for mention in mentions if (kind := self._kind(path, mention)) is not None]
        if self.kind:
            return self.kind if self.kind in kinds else None
        return most_telling(kinds) if kinds else None

    def _kind(self, path: str, mention: Mention) -> Kind | None:
        """None for a definition or declaration of some other thing of that name."""
        if mention.role not in _DEFINING:
            return mention.role
        if mention.is_local and self.skips_locals:
            return None
        names = [name for name in self._names if name.word == mention.name]
        fits = any(_fits(name, path, mention) for name in names)
        if not self._seeks_overrides:
            return None if not fits else mention.role if self.kind else mention.kind
        method = as_method(path, mention.definition)
        if (
            method
            and self.overrides.overrides(method)
            and any(not name.qualifier or self.overrides.descends(method, name.qualifier[-1]) for name in names)
        ):
            return Kind.OVERRIDE
        return mention.role if fits else None


def _fits(name: Name, path: str, mention: Mention) -> bool:
    if not (one := mention.definition):
        return not mention.is_local or not (name.qualifier or name.only)
    is_member = one.sort is Sort.FIELD or bool(one.traits & Trait.METHOD)
    is_sort = {"": True, "type": one.sort is Sort.TYPE, "member": is_member}[name.only]
    return is_sort and (name.fits(path, one.scope) or (one.sort is Sort.ENUMERATOR and name.qualifier[-1] == one.type))
