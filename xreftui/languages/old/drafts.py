"""Names and definitions while a tree is being read, by offsets, and how they become `Facts`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xreftui.languages.old.spelling import element_of
from xreftui.model.reference import Kind
from xreftui.syntax.facts import FARTHEST, USE, DefinitionRow, Facts, Import, Span, Table
from xreftui.syntax.tree import Access, Flow, Link, Sort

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
    may_be_local = True
    is_use = True  # and not just a definition's name
    is_inferred = False  # its type is that of its first value

    element_of: "Name | None" = None

    def __init__(self, text: str, start: int) -> None:
        self.text, self.start = text, start


@dataclass(slots=True, eq=False)
class Draft:
    """A `DefinitionRow` to be, or a scope that is none."""

    name: str
    sort: Sort
    name_start: int
    start: int
    end: int
    kind: Kind = Kind.DEFINITION
    traits: int = 0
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
            if new.element_of and new.element_of.local:
                new.type = element_of(new.element_of.type)
            others = visible.setdefault(new.text, [])
            if dynamic and others and others[-1][1] == end:  # the same variable, assigned again
                _assign(others[-1][2], new)
                found.append((new, others[-1][2]))
            else:
                others.append(local)
        if (candidates := visible.get(name.text)) and name.may_be_local and not name.link and not name.local:
            while candidates and candidates[-1][1] <= name.start:
                candidates.pop()
            if candidates:
                name.local, variable = True, candidates[-1][2]
                found.append((name, variable))
                if dynamic and name.access is Access.WRITE:
                    _assign(variable, name)
                name.type = variable.type
    for name, variable in found:
        name.type = variable.type


def _assign(variable: Name, again: Name) -> None:
    """A variable that holds values of several types has none."""
    if variable.is_inferred and variable.type != again.type:
        variable.type = ""


def facts_of(
    data: bytes,
    drafts: Sequence[Draft],
    names: Sequence[Name],
    literals: Iterable[tuple[int, int, Kind]],
    imports: Iterable[Import],
    broken: Sequence[Span],
) -> Facts:
    """`names` are the uses, in order."""
    starts = np.concatenate(([0], np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1))

    def places(offsets: Sequence[int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        wanted = np.array(offsets, np.intp)
        lines = starts.searchsorted(wanted, "right")
        return lines, wanted - starts[lines - 1]

    def lines_of(spans: Sequence[Span]) -> Iterable[Span]:
        firsts, lasts = [start for start, _ in spans], [max(start, end - 1) for start, end in spans]
        return zip(places(firsts)[0].tolist(), places(lasts)[0].tolist(), strict=True)

    spans = [(one.start, one.end) for one in drafts]
    definitions = [
        DefinitionRow(
            *(one.name, one.sort, line, column, *lines, one.kind, one.traits, one.prefix, one.scope, (*one.bases,)),
            *(one.type or (one.value.type if one.value and one.value.local else ""), one.least, one.most),
        )
        for one, line, column, lines in zip(
            drafts, *places([one.name_start for one in drafts]), lines_of(spans), strict=True
        )
    ]
    facts = Facts.of(definitions, literals, imports, lines_of(broken))

    words = {word: at for at, word in enumerate(facts.words.decode().split("\n")[1:-1])}
    uses, offsets = _columns(names, words), [name.start for name in names]
    uses["line"], uses["column"] = places(offsets)
    holders, held = uses["holder"], np.searchsorted(offsets, spans).tolist()
    holders[:] = -1
    for sorts in (_HOLDERS, (Sort.FUNCTION,)):
        for at, one in enumerate(drafts):  # outer before inner
            if one.sort in sorts and one.kind is Kind.DEFINITION:
                holders[slice(*held[at])] = at
    return replace(facts, words="\n".join(["", *words, ""]).encode(errors="replace"), uses=uses)


def _columns(names: Sequence[Name], words: dict[str, int]) -> Table:
    """What `Facts.of` makes of uses, but for their places, and several times as fast. Adds to `words`."""
    uses: Any = np.zeros(len(names), USE)
    uses["name"] = [words.setdefault(name.text, len(words)) for name in names]
    uses["type"] = [words.setdefault(name.type, len(words)) if name.type else 0 for name in names]
    for column in ("kind", "access", "arguments", "link", "local", "flow"):
        uses[column] = np.frombuffer(bytes(map(attrgetter(column), names)), np.uint8)
    numbers = {name: at for at, name in enumerate(names)}
    for column in ("receiver", "target"):
        back = np.array([at - numbers.get(other, at) for at, other in enumerate(map(attrgetter(column), names))])
        uses[column] = np.where(abs(back) <= FARTHEST, back, 0)
    return uses  # type: ignore[no-any-return]
