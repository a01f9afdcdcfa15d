"""Answers from a whole-word search and the syntax around each match. It knows no types: a name is a name."""

import re
from collections.abc import Iterator

from xreftui.checkout.paths.ignore import walk
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.syntax.facts import Mention, most_telling
from xreftui.checkout.syntax.source import Source
from xreftui.model.languages import is_prose
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.model.reference import Kind, decode
from xreftui.navigate.hierarchy import Hierarchy
from xreftui.navigate.names import Name
from xreftui.navigate.reading import File, Line, classify, matches, unclassified_warning

_KIND_OF = {
    Relation.DEFINITIONS: Kind.DEFINITION,
    Relation.DECLARATIONS: Kind.DECLARATION,
    Relation.DERIVED: Kind.DERIVED,
    Relation.OVERRIDES: Kind.OVERRIDE,
}
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION)


class ByName:
    """An `Answerer`. Files stream in the search's order, but those that depend on other files' classes come last."""

    label = "by name"

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        names = [Name.parse(text) for text in question.names]
        place = question.place if question.relation is Relation.DEFINITIONS and names else None
        if place and (local := self._local_definition(names[0], place)):
            yield [local]
            return
        try:
            inquiry.progress("searching")
            yield from filter(None, self._search(_Sieve(question, names, Hierarchy(self._checkout, inquiry)), inquiry))
        finally:
            inquiry.progress("")

    def _search(self, sieve: "_Sieve", inquiry: Inquiry) -> Iterator[list[Hit]]:
        held: list[File] = []
        undecided: list[Mention] = []
        unclassified = []
        matched = 0
        for file in classify(matches(self._checkout, sieve.words, inquiry), inquiry):
            matched += 1
            if not file.classified:
                unclassified.append(file.path)
            if waiting := sieve.learn(file):
                held.append(file)
                undecided += waiting
            else:
                yield sieve.hits(file)
        sieve.hierarchy.complete(undecided)
        for file in held:
            if not inquiry.cancelled.is_set():
                yield sieve.hits(file)
        if inquiry.cancelled.is_set():
            return
        if len(unclassified) < matched:  # beside code, prose is no loss
            unclassified = [path for path in unclassified if not is_prose(path)]
        if unclassified and sieve.kind:
            inquiry.warn(unclassified_warning(unclassified, "matching"))
        if not matched and next(iter(walk(self._checkout.root)), None) is None:
            inquiry.warn(f"there are no files to search in {self._checkout.root}")

    def _local_definition(self, name: Name, place: Place) -> Hit | None:
        """The nearest parameter or variable of that name at or above `place`, in its function."""
        source = Source(place.path, self._checkout.read(place.path) or b"")
        function = source.function_at(place.line)
        if name.qualifier or not function:
            return None
        if re.search(r"(\.|->|::)\s*\w*\Z", decode(source.text_at(place.line))[: place.column - 1]):
            return None
        for line in range(place.line, function.first_line - 1, -1):
            if source.function_at(line) == function and any(m.is_local for m in source.mentions_at(line, [name.word])):
                return Hit(place.path, line, source.text_at(line), Kind.DEFINITION, function)
        return None


class _Sieve:
    """Decides which lines answer a question, and the kind of each."""

    def __init__(self, question: Question, names: list[Name], hierarchy: Hierarchy) -> None:
        self.words = list(dict.fromkeys(name.word for name in names))
        self.kind = _KIND_OF.get(question.relation)  # None where every kind answers
        self.hierarchy = hierarchy
        self._names = names
        self._seeks_overrides = question.relation in (Relation.OVERRIDES, Relation.RELATED)
        # Seen from a known place, the variables of other functions cannot be meant.
        self._skips_locals = question.place is not None and self.kind in _DEFINING

    def learn(self, file: File) -> list[Mention]:
        """Take note of the file's methods. Returns those that cannot be judged before every file is seen."""
        if not self._seeks_overrides:
            return []
        methods = [mention for line in file.lines for mention in line.mentions if mention.is_method and mention.scope]
        for method in methods:
            self.hierarchy.add(method)
        qualified = any(name.qualifier for name in self._names)
        return [
            method
            for method in methods
            if (qualified or not method.overrides) and (method.bases or method.role is Kind.DEFINITION)
        ]

    def hits(self, file: File) -> list[Hit]:
        judged = ((line, self._line_kind(file.path, line)) for line in file.lines)
        return [
            Hit(file.path, line.number, line.text, kind, line.function) for line, kind in judged if kind is not None
        ]

    def _line_kind(self, path: str, line: Line) -> Kind | None:
        kinds = [kind for mention in line.mentions if (kind := self._kind(path, mention)) is not None]
        if self.kind:
            return self.kind if self.kind in kinds else None
        return most_telling(kinds) if kinds or not line.mentions else None

    def _kind(self, path: str, mention: Mention) -> Kind | None:
        """None for a definition or declaration of some other thing of that name."""
        if mention.role not in _DEFINING:
            return mention.role
        if mention.is_local and self._skips_locals:
            return None
        names = [name for name in self._names if name.word == mention.name]
        fitting = [name for name in names if name.fits(path, mention.scope)]
        if not self._seeks_overrides:
            return None if not fitting else mention.role if self.kind else mention.kind
        if self.hierarchy.overrides(mention) and any(
            not name.qualifier or self.hierarchy.descends(mention, name.qualifier[-1]) for name in names
        ):
            return Kind.OVERRIDE
        return mention.role if fitting else None
