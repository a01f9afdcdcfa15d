"""What can be asked about a symbol, and the one interface that answers. Imports nothing heavy."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple, Protocol

from xreftui.model.blind_spots import BlindSpot
from xreftui.model.reference import NO_DETAIL, Detail, Function, Kind, Symbol


class Relation(StrEnum):
    REFERENCES = "references"  # every mention, whatever its kind
    DEFINITIONS = "definitions"
    DECLARATIONS = "declarations"
    DERIVED = "derived"
    OVERRIDES = "overrides"
    RELATED = "related"  # all of the above at once, each line with its kind
    CALLERS = "callers"
    CALLEES = "callees"
    FAMILY = "family"  # all that a change of its signature touches
    BASES = "bases"
    IMPORTERS = "importers"
    IMPORTS = "imports"
    AFFECTED = "affected"  # all that a change of it may reach in one step

    @property
    def is_of_calls(self) -> bool:
        return self in (Relation.CALLERS, Relation.CALLEES)

    @property
    def is_of_files(self) -> bool:
        return self in (Relation.IMPORTERS, Relation.IMPORTS)

    @property
    def unfolds(self) -> bool:
        """Whether each of its rows leads to something of which it can be asked in turn."""
        return self.is_of_calls or self.is_of_files or self in (Relation.DERIVED, Relation.BASES, Relation.AFFECTED)

    @property
    def points_at_root(self) -> bool:
        """Whether it is the child that calls, imports or derives from its parent in a tree."""
        return self in (Relation.CALLERS, Relation.IMPORTERS, Relation.DERIVED, Relation.AFFECTED)


class Place(NamedTuple):
    """A position in the checkout: a path relative to the root, then line and character, both from 1."""

    path: str
    line: int
    column: int


class Question(NamedTuple):
    """A relation of `names`. `place` is where the one name stands, when that is known."""

    names: tuple[str, ...]
    relation: Relation
    place: Place | None = None

    @classmethod
    def about(cls, symbol: Symbol, relation: Relation) -> "Question":
        is_named_whole = symbol.is_file or (relation.is_of_files and not symbol.is_defined)
        word = symbol.name if is_named_whole else re.sub(r"^(?:[\w$#]+(?:::|[.:\\]))+", "", symbol.name)
        return cls((word,), relation, Place(*symbol[1:]) if symbol.is_defined else None)


class Route(NamedTuple):
    """Steers a walk or a chain."""

    via: tuple[str, ...] = ()  # names that a chain must pass, in order
    avoid: tuple[str, ...] = ()  # a function that is one of these, or uses one, is left out
    leaves_out: Callable[[str], bool] | None = None  # says the same of paths


class Hit(NamedTuple):
    """One line of the checkout. `text` keeps its indentation and has no trailing white space."""

    path: str
    line: int
    text: bytes
    kind: Kind
    function: Function | None
    holder: Function | None = None  # outside any function: the macro, type or table around it
    answered_by: str = ""  # `name` or `index`; empty where the answerer's own name says it
    column: int = 0  # in characters from 1
    detail: Detail = NO_DETAIL
    leads_to: Symbol | None = None  # of a call: the caller among callers, and the callee among callees
    overloads: tuple[Symbol, ...] = ()  # of a possible call: it certainly means one of these


def each_line_once(answer: Iterable[list[Hit]]) -> Iterator[list[Hit]]:
    """Of an answer that may come to a file more than once."""
    given: dict[str, list[Hit]] = {}
    for hits in filter(None, answer):
        if earlier := given.get(hits[0].path):
            lines = {hit.line for hit in earlier}
            hits = [hit for hit in hits if hit.line not in lines]
        if hits:
            given[hits[0].path] = [*(earlier or ()), *hits]
            yield hits


@dataclass
class Inquiry:
    """The line between an asker and a running answer."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    progress: Callable[[str], None] = lambda message: None  # what is going on; "" when nothing is
    warn: Callable[[str], None] = lambda message: None  # what the answer lacks
    patient: bool = True  # wait for a whole answer; otherwise a partial one will do, with a warning
    report_blind_spot: Callable[[BlindSpot], None] = lambda spot: None  # the same one may be reported again
    every_use: bool = False  # a hit for each use on a line, and not only for the one that tells most


class Answerer(Protocol):
    label: str  # completes "answered ...": "by name", "by clangd"

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        """Yield hits a file at a time, in line order, each line once. Blocks; raises XreftuiError if it cannot.

        A relation that unfolds is asked one level at a time, and has a hit for each step that leads on.
        """
