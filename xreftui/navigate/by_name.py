"""Answers from the files that have a word, and their facts. It knows no types: a name is a name."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from xreftui.checkout.paths.ignore import walk
from xreftui.checkout.paths.words import Words
from xreftui.checkout.syntax.facts import Definition, Sort, Trait
from xreftui.checkout.syntax.source import Mention, Source, most_telling
from xreftui.index.index import Finder, Index
from xreftui.model.languages import is_prose
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.model.reference import Kind, decode
from xreftui.navigate.calls.level import level
from xreftui.navigate.names import Name
from xreftui.navigate.overrides import Overrides, as_method

_KIND_OF = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION)

_Line = tuple[Hit, list[Mention]]  # its kind is still to be judged


class ByName:
    """An `Answerer`. Files stream in the search's order, but those that depend on other files' classes come last."""

    label = "by name"

    def __init__(self, index: Index) -> None:
        self._index = index

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        if question.relation in (Relation.CALLERS, Relation.CALLEES):
            yield from level(self._index.finder(inquiry), question)
            return
        names = [Name.parse(text) for text in question.names]
        place = question.place if question.relation is Relation.DEFINITIONS and names else None
        if place and (local := self._local_definition(names[0], place)):
            yield [local]
            return
        try:
            inquiry.progress("searching")
            finder = self._index.finder(inquiry)
            yield from filter(None, self._search(_Judge(question, names, Overrides(finder)), finder, inquiry))
        finally:
            inquiry.progress("")

    def _search(self, judge: "_Judge", finder: Finder, inquiry: Inquiry) -> Iterator[list[Hit]]:
        held: list[list[_Line]] = []
        undecided: list[Definition] = []
        unclassified = []
        matched = 0
        paths = finder.paths(judge.words, defining=judge.skips_locals)
        for lines in self._index.map(partial(_lines, Words(judge.words)), paths, inquiry, judge.words):
            if not lines:
                continue
            matched += 1
            if lines[0][1][0].role is Kind.UNKNOWN:
                unclassified.append(lines[0][0].path)
            if waiting := judge.learn(lines):
                held.append(lines)
                undecided += waiting
            else:
                yield judge.hits(lines, finder.answered_by)
        judge.overrides.complete(undecided)
        for lines in held:
            if not inquiry.cancelled.is_set():
                yield judge.hits(lines, finder.answered_by)
        if inquiry.cancelled.is_set():
            return
        if len(unclassified) < matched:  # beside code, prose is no loss
            unclassified = [path for path in unclassified if not is_prose(path)]
        if unclassified and judge.kind:
            inquiry.warn(unclassified_warning(unclassified, "matching"))
        root = self._index.checkout.root
        if not matched and next(iter(walk(root)), None) is None:
            inquiry.warn(f"there are no files to search in {root}")

    def _local_definition(self, name: Name, place: Place) -> Hit | None:
        """The nearest parameter or variable of that name at or above `place`, in its function."""
        source = self._index.source(place.path)
        if name.qualifier or name.only or not source or not (function := source.function_at(place.line)):
            return None
        if re.search(r"(\.|->|::)\s*\w*\Z", decode(source.text_at(place.line))[: place.column - 1]):
            return None
        for line, mentions in reversed(source.mentions(name.word).items()):
            introduces = any(mention.is_local and mention.role in _DEFINING for mention in mentions)
            if introduces and line <= place.line and source.function_at(line) == function:
                return Hit(place.path, line, source.text_at(line), Kind.DEFINITION, function, None, "name")
        return None


def unclassified_warning(paths: Sequence[str], what: str) -> str:
    files = f"1 {what} file" if len(paths) == 1 else f"{len(paths):,} {what} files"
    listed = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
    return f"{files} could not be classified (no grammar, or too large): {listed}"


def _lines(words: Words, source: Source) -> list[_Line]:
    names = sorted(word.decode("utf-8", "surrogateescape") for word in words.among(source.data))
    lines = []
    for line in sorted({line for name in names for line in source.mentions(name)}):
        function = source.function_at(line)
        holder = None if function else source.holder_at(line)
        hit = Hit(source.path, line, source.text_at(line), Kind.UNKNOWN, function, holder)
        lines.append((hit, source.mentions_at(line, names)))
    return lines


class _Judge:
    """Decides which lines answer a question, and the kind of each."""

    def __init__(self, question: Question, names: list[Name], overrides: Overrides) -> None:
        self.words = list(dict.fromkeys(name.word for name in names))
        self.kind = _KIND_OF.get(question.relation)  # None where every kind answers
        self.overrides = overrides
        # Seen from a known place, the variables of other functions cannot be meant.
        self.skips_locals = question.place is not None and self.kind in _DEFINING
        self._names = names
        self._seeks_overrides = question.relation in (Relation.OVERRIDES, Relation.RELATED)

    def learn(self, lines: list[_Line]) -> list[Definition]:
        """Take note of a file's methods. Returns those that cannot be judged before every file is seen."""
        if not self._seeks_overrides:
            return []
        methods = [one for hit, mentions in lines for m in mentions if (one := as_method(hit.path, m.definition))]
        for method in methods:
            self.overrides.add(method)
        qualified = any(name.qualifier for name in self._names)
        return [
            method
            for method in methods
            if (qualified or Trait.OVERRIDES not in method.traits) and (method.bases or method.kind is Kind.DEFINITION)
        ]

    def hits(self, lines: list[_Line], answered_by: str) -> list[Hit]:
        judged = ((hit, self._line_kind(hit.path, mentions)) for hit, mentions in lines)
        return [hit._replace(kind=kind, answered_by=answered_by) for hit, kind in judged if kind is not None]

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
    is_member = one.sort is Sort.FIELD or Trait.METHOD in one.traits
    is_sort = {"": True, "type": one.sort is Sort.TYPE, "member": is_member}[name.only]
    return is_sort and (name.fits(path, one.scope) or (one.sort is Sort.ENUMERATOR and name.qualifier[-1] == one.type))
