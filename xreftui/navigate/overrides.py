"""Which methods override, where the source does not say so on the spot. Classes are known by their bare names."""

import re
from collections import defaultdict
from collections.abc import Iterable

from xreftui.languages.old.grammars import GRAMMARS
from xreftui.model.languages import language_of
from xreftui.model.reference import Kind
from xreftui.navigate.files import Files
from xreftui.navigate.names import may_be_same
from xreftui.syntax.facts import DefinitionRow
from xreftui.syntax.tree import Sort, Trait

_TYPE = rb"\b(?:class|struct|interface|trait|type|object|record|module|enum)\s[^:;(){}]*?\b(?:%b)\b(?!\s*[;*&])"


def as_method(path: str, definition: DefinitionRow | None) -> DefinitionRow | None:
    """`definition` if it is a method's, with `most` kept only where the number of parameters tells overloads apart."""
    if not definition or not definition.traits & Trait.METHOD or not definition.scope:
        return None
    grammar = GRAMMARS.get(language_of(path).grammar)
    return definition if not grammar or grammar.overloads else definition._replace(most=0)


class Overrides:
    """The methods of the names asked about, and the bases of their classes."""

    def __init__(self, finder: Files) -> None:
        self._finder = finder
        self._methods: dict[tuple[str, str, int], list[DefinitionRow]] = defaultdict(list)  # by class, name, parameters
        self._bases: dict[str, set[str]] = {}

    def add(self, method: DefinitionRow) -> None:
        owner = method.scope[-1]
        self._methods[owner, method.name, method.most].append(method)
        if method.bases or bool(method.traits & Trait.VIRTUAL):
            self._bases.setdefault(owner, set()).update(method.bases)

    def complete(self, methods: Iterable[DefinitionRow]) -> None:
        """Find the classes above those of `methods`: one that only inherits a method never matched its name."""
        virtual = {one.name for same in self._methods.values() for one in same if bool(one.traits & Trait.VIRTUAL)}
        owners = {method.scope[-1] for method in methods if method.name in virtual}
        while unknown := sorted({name for owner in owners for name in self._ancestors(owner)} - self._bases.keys()):
            self._finder.inquiry.progress("finding base classes")
            self._bases.update({name: set() for name in unknown})
            likely = re.compile(_TYPE % b"|".join(re.escape(name.encode()) for name in unknown))
            for source in self._finder.definers(unknown, likely):
                for one in (source.facts.definition(at) for name in unknown for at in source.facts.defining(name)):
                    if one.sort is Sort.TYPE:
                        self._bases[one.name].update(one.bases)

    def overrides(self, method: DefinitionRow) -> bool:
        twins = self._twins(method)
        return any(bool(twin.traits & Trait.OVERRIDES) for twin in twins) or any(
            bool(inherited.traits & Trait.VIRTUAL)
            for ancestor in self._above(twins)
            for inherited in self._methods.get((ancestor, method.name, method.most), ())
        )

    def descends(self, method: DefinitionRow, ancestor: str) -> bool:
        """Whether the class of `method` derives from `ancestor`, directly or not."""
        return ancestor in self._above(self._twins(method))

    def _twins(self, method: DefinitionRow) -> list[DefinitionRow]:
        """`method`, and for a definition outside its class, the declaration inside it."""
        if method.bases or bool(method.traits & Trait.VIRTUAL) or method.kind is not Kind.DEFINITION:
            return [method]
        same = self._methods[method.scope[-1], method.name, method.most]
        return [method, *(one for one in same if one.kind is Kind.DECLARATION and may_be_same(one.scope, method.scope))]

    def _above(self, methods: list[DefinitionRow]) -> set[str]:
        bases = {base for method in methods for base in method.bases}
        return bases.union(*map(self._ancestors, bases))

    def _ancestors(self, name: str) -> set[str]:
        found: set[str] = set()
        stack = [name]
        while stack:
            new = self._bases.get(stack.pop(), set()) - found
            found |= new
            stack += new
        return found
