"""Names and definitions while a tree is being read, by offsets, and how they become `Facts`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from xreftui.checkout.syntax.facts import Access, Definition, Facts, Flow, Import, Link, Sort, Span, Trait, Use
from xreftui.model.reference import Kind

_HOLDERS = (Sort.MACRO, Sort.TYPE, Sort.ALIAS, Sort.VARIABLE)


class Name:
    """A `Use` to be. Most of its fields keep their defaults, which so cost nothing."""

    kind = Kind.REFERENCE
    access = Access.READ
    arguments = 0
    link = Link.NONE
    receiver: "Name | None" = None
    type = ""
    local = False
    flow = Flow.NONE
    target: "Name | None" = None
    number = -1  # among the uses
    may_be_local = True
    is_use = True  # and not just a definition's name
    is_inferred = False  # its type is that of its first value
    variable: "Name | None" = None  # where the local that it names was introduced

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start = text, start


@dataclass(slots=True, eq=False)
class Draft:
    """A `Definition` to be, or a scope that is none."""

    name: str
    sort: Sort
    name_start: int
    start: int
    end: int
    kind: Kind = Kind.DEFINITION
    traits: Trait = Trait.NONE
    prefix: str = ""
    scope: tuple[str, ...] = ()
    bases: list[str] = field(default_factory=list)  # a method shares its class's list
    type: str = ""
    least: int = 0
    most: int = 0
    qualifies: bool = True  # its name is a part of the qualified names within it
    value: Name | None = None  # it has this name's type, if that is a local
    outer: frozenset[str] = frozenset()  # the names that it says are not its own


Local = tuple[int, int, Name]  # from where to where it can be named


def link_locals(names: Iterable[Name], introduced: list[Local], *, dynamic: bool) -> None:
    """Tell which of `names`, which are in order, are locals, and give them their types."""
    waiting = sorted(introduced, key=lambda local: local[0])[::-1]
    visible: dict[str, list[Local]] = {}
    found = []
    for name in names:
        while waiting and waiting[-1][0] <= name.start:
            _, end, new = local = waiting.pop()
            others = visible.setdefault(new.text, [])
            if dynamic and others and others[-1][1] == end:  # the same variable, assigned again
                _assign(others[-1][2], new)
            else:
                others.append(local)
        if (candidates := visible.get(name.text)) and name.may_be_local and not name.link and not name.local:
            while candidates and candidates[-1][1] <= name.start:
                candidates.pop()
            if candidates:
                name.local, name.variable = True, candidates[-1][2]
                found.append((name, name.variable))
                if dynamic and name.access is Access.WRITE:
                    _assign(name.variable, name)
    for name, variable in found:
        name.type = variable.type


def _assign(variable: Name, again: Name) -> None:
    if variable.is_inferred and variable.type != again.type:
        variable.type = ""
    again.variable = variable
    again.type = variable.type


def facts_of(
    data: bytes,
    drafts: Sequence[Draft],
    names: Sequence[Name],
    literals: Iterable[tuple[int, int, Kind]],
    imports: Iterable[Import],
    broken: Sequence[Span],
    reached: int,
) -> Facts:
    """`names` are the uses, in order. Nothing is known from the offset `reached` on."""
    starts = np.concatenate(([0], np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1))

    def places(offsets: Sequence[int]) -> tuple[list[int], list[int]]:
        lines = starts.searchsorted(offsets, "right")
        return lines.tolist(), (offsets - starts[lines - 1]).astype(int).tolist()

    def lines_of(spans: Sequence[Span]) -> Iterable[Span]:
        firsts, lasts = [start for start, _ in spans], [max(start, end - 1) for start, end in spans]
        return zip(places(firsts)[0], places(lasts)[0], strict=True)

    spans = [(one.start, one.end) for one in drafts]
    definitions = [
        Definition(
            *(one.name, one.sort, line, column, *lines, one.kind, one.traits, one.prefix, one.scope, (*one.bases,)),
            *(one.type or (one.value.type if one.value and one.value.local else ""), one.least, one.most),
        )
        for one, line, column, lines in zip(
            drafts, *places([one.name_start for one in drafts]), lines_of(spans), strict=True
        )
    ]
    offsets = [name.start for name in names]
    holders = np.full(len(names), -1)
    held = np.searchsorted(offsets, spans).tolist()
    for sorts in (_HOLDERS, (Sort.FUNCTION,)):
        for at, one in enumerate(drafts):  # outer before inner
            if one.sort in sorts and one.kind is Kind.DEFINITION:
                holders[slice(*held[at])] = at
    for number, name in enumerate(names):
        name.number = number
    uses = [
        Use(
            name.text,
            line,
            column,
            name.kind,
            holder,
            name.access,
            name.arguments,
            name.link,
            name.receiver.number if name.receiver else -1,
            name.type,
            name.local,
            name.flow,
            name.target.number if name.target else -1,
        )
        for name, line, column, holder in zip(names, *places(offsets), holders.tolist(), strict=True)
    ]
    unread = places([reached])[0][0] if reached < len(data) else 0
    gaps = [*broken, (reached, len(data) + 1)] if unread else broken
    return Facts.of(definitions, uses, literals, imports, lines_of(gaps), unread)
