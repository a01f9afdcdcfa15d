"""Which methods override, where the source does not say so on the spot. Classes are known by their bare names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.syntax.facts import Mention
from xreftui.model.question import Inquiry
from xreftui.model.reference import Kind
from xreftui.navigate.names import may_be_same
from xreftui.navigate.reading import Match, classify, matches

_CLASS = rb"\b(?:class|struct|interface|trait|type)\s[^:;(){}]*?\b(?:%b)\b(?!\s*[;*&])"


class Hierarchy:
    """The methods of the names asked about, and the bases of their classes."""

    def __init__(self, checkout: Checkout, inquiry: Inquiry) -> None:
        self._checkout = checkout
        self._inquiry = inquiry
        self._methods: dict[tuple[str, str, int | None], list[Mention]] = defaultdict(list)  # by class, name, arity
        self._bases: dict[str, set[str]] = {}

    def add(self, method: Mention) -> None:
        owner = method.scope[-1]
        self._methods[owner, method.name, method.arity].append(method)
        if method.bases or method.virtual:
            self._bases.setdefault(owner, set()).update(method.bases)

    def complete(self, methods: Iterable[Mention]) -> None:
        """Find the classes above those of `methods`: one that only inherits a method never matched its name."""
        virtual = {method.name for same in self._methods.values() for method in same if method.virtual}
        owners = {method.scope[-1] for method in methods if method.name in virtual}
        while unknown := {name for owner in owners for name in self._ancestors(owner)} - self._bases.keys():
            self._inquiry.progress("finding base classes")
            self._bases.update({name: set() for name in unknown})
            for file in classify(self._class_definitions(sorted(unknown)), self._inquiry):
                for mention in (mention for line in file.lines for mention in line.mentions):
                    if mention.role is Kind.DEFINITION:
                        self._bases[mention.name].update(mention.bases)

    def _class_definitions(self, names: list[str]) -> Iterator[Match]:
        likely = re.compile(_CLASS % b"|".join(re.escape(name.encode()) for name in names))
        for match in matches(self._checkout, names, self._inquiry):
            if lines := [(number, text) for number, text in match.lines if likely.search(text)]:
                yield match._replace(lines=lines)

    def overrides(self, method: Mention) -> bool:
        twins = self._twins(method)
        return any(twin.overrides for twin in twins) or any(
            inherited.virtual
            for ancestor in self._above(twins)
            for inherited in self._methods.get((ancestor, method.name, method.arity), ())
        )

    def descends(self, method: Mention, ancestor: str) -> bool:
        """Whether the class of `method` derives from `ancestor`, directly or not."""
        return ancestor in self._above(self._twins(method))

    def _twins(self, method: Mention) -> list[Mention]:
        """`method`, and for a definition outside its class, the declaration inside it."""
        if method.bases or method.virtual or not method.is_method:
            return [method]
        same = self._methods[method.scope[-1], method.name, method.arity]
        declared = [
            other for other in same if other.role is Kind.DECLARATION and may_be_same(other.scope, method.scope)
        ]
        return [method, *declared] if method.role is Kind.DEFINITION else [method]

    def _above(self, methods: list[Mention]) -> set[str]:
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
