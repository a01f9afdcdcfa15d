"""The relations of a symbol, as requests to a server that keeps to the specification."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xreftui.checkout.syntax.source import Mention, Source
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Relation
from xreftui.model.reference import Kind
from xreftui.navigate.lsp.connection import Json
from xreftui.navigate.lsp.positions import Positions, Spot, occurrences
from xreftui.navigate.lsp.session import Session
from xreftui.navigate.lsp.waiting import Waiter

Found = list[tuple[Spot, Kind]]  # a spot may come more than once


class Subject(NamedTuple):
    """A symbol, by its bare name and one place where that stands."""

    name: str
    spot: Spot


class UnknownSymbolError(XreftuiError):
    """The server is well, but has nothing to say about that place or name."""


class Relations:
    """Serves one question, and gathers its `warnings`."""

    def __init__(self, session: Session, waiter: Waiter) -> None:
        self.session = session
        self.positions = Positions(session.checkout, session.encoding)
        self.warnings: list[str] = []
        self._waiter = waiter
        self._replies: dict[tuple[object, ...], Json] = {}

    def find(self, subject: Subject, relation: Relation) -> Found:
        found = self._find(subject, relation)
        if not found and not self._is_known(subject):
            raise self._unknown(subject)
        return found

    def find_all(self, subjects: Sequence[Subject], relation: Relation) -> Found:
        """The relation of symbols that `named` gave."""
        found: Found = []
        for done, subject in enumerate(subjects):
            self._waiter.activity = f"asking {self.session.name}: {done}/{len(subjects)}"
            if relation is Relation.DEFINITIONS and self._syntax_defines(subject.spot, subject.name):
                found.append((subject.spot, Kind.DEFINITION))  # saves the server a parse
                continue
            try:
                found += self.find(subject, relation)
            except UnknownSymbolError as error:
                self.warnings.append(str(error))
        return found

    def named(self, name: str) -> list[Subject]:
        """The symbols whose name ends with the parts of `name`: `run`, `Job::run`, `Job.run`."""
        wanted = name_parts(name)
        return [
            Subject(wanted[-1], self.positions.name_within(symbol["location"], wanted[-1]))
            for symbol in self._symbols(wanted[-1])
            if (name_parts(symbol.get("containerName") or "") + name_parts(symbol["name"]))[-len(wanted) :] == wanted
        ]

    def _syntax_defines(self, spot: Spot, name: str) -> bool:
        """Whether the line reads as a definition of `name`."""
        return any(mention.role is Kind.DEFINITION for mention in self._syntax_at(spot, name))

    def _syntax_at(self, spot: Spot, name: str) -> list[Mention]:
        data = self.session.checkout.read(spot.path) if spot.inside else None
        return Source(spot.path, data).mentions_at(spot.line, [name]) if data else []

    def _find(self, subject: Subject, relation: Relation) -> Found:
        match relation:
            case Relation.DEFINITIONS:
                return self._definitions_or_nearest(subject)
            case Relation.DECLARATIONS:
                return [(spot, kind) for spot, kind in self._introductions(subject) if kind is Kind.DECLARATION]
            case Relation.DERIVED:
                return labelled(self._derived(subject), Kind.DERIVED)
            case Relation.OVERRIDES:
                return labelled(self._overrides(subject), Kind.OVERRIDE)
            case Relation.REFERENCES:
                return self._mentions(subject)
            case Relation.RELATED:
                return self._mentions(subject) + self._descendants(subject)
            case _:
                raise XreftuiError(f"the language server is not asked for {relation}")

    def _mentions(self, subject: Subject) -> Found:
        uses = labelled(self._uses(subject), Kind.REFERENCE)
        if self.session.offers("declaration"):
            return uses + self._introductions(subject)
        return uses + labelled(self._definitions(subject), Kind.DEFINITION)

    def _descendants(self, subject: Subject) -> Found:
        """Derived types and overrides, as far as the server can tell them."""
        offers, found = self.session.offers, []
        if offers("implementation") or offers("typeHierarchy"):
            found += labelled(self._derived(subject), Kind.DERIVED)
        if offers("implementation"):
            found += labelled(self._overrides(subject), Kind.OVERRIDE)
        else:
            lacking = "overrides" if offers("typeHierarchy") else "overrides or derived types"
            self.warnings.append(f"{self.session.name} cannot find {lacking}")
        return found

    def _is_known(self, subject: Subject) -> bool:
        return bool(self._locations("definition", subject))

    def _unknown(self, subject: Subject) -> UnknownSymbolError:
        path, line, column, _ = subject.spot
        return UnknownSymbolError(f"{self.session.name} knows no symbol at {path}:{line}:{column}")

    def _definitions(self, subject: Subject) -> set[Spot]:
        return set(self._locations("definition", subject))

    def _definitions_or_nearest(self, subject: Subject) -> Found:
        return labelled(self._definitions(subject), Kind.DEFINITION)

    def _introductions(self, subject: Subject) -> Found:
        """Definitions, and the declarations that are not also definitions."""
        declarations = set(self._locations("declaration", subject))
        definitions = self._definitions(subject)
        return labelled(definitions, Kind.DEFINITION) + labelled(declarations - definitions, Kind.DECLARATION)

    def _uses(self, subject: Subject) -> set[Spot]:
        """The symbol's mentions, of which those that introduce it may be missing."""
        return self._references(subject, declarations=True)

    def _derived(self, subject: Subject) -> set[Spot]:
        if not self.session.offers("typeHierarchy"):
            return {spot for spot in self._locations("implementation", subject) if not self._is_named(spot, subject)}
        # Asked at a method or a variable, a server may give its class.
        types = [item for item in self._types(subject) if name_parts(item["name"])[-1:] == [subject.name]]
        return {self.positions.spot(sub, sub["name"]) for item in types for sub in self._subtypes(item)}

    def _overrides(self, subject: Subject) -> set[Spot]:
        # A type's implementations have names of their own, and a method's have the method's.
        spots = {spot for spot in self._locations("implementation", subject) if self._is_named(spot, subject)}
        return spots - self._derived(subject) - self._definitions(subject)

    def _is_named(self, spot: Spot, subject: Subject) -> bool:
        text = self.positions.text(spot.path, spot.line) if spot.inside else None
        return spot.column in occurrences(text or "", subject.name) or self._syntax_defines(spot, subject.name)

    def _types(self, subject: Subject) -> list[Json]:
        return self._ask("prepareTypeHierarchy", subject) or []

    def _subtypes(self, item: Json) -> list[Json]:
        return self.session.connection.request("typeHierarchy/subtypes", {"item": item}, self._waiter) or []

    def _references(self, subject: Subject, declarations: bool) -> set[Spot]:
        self._require("references", "references")
        reply = self._ask("references", subject, context={"includeDeclaration": declarations})
        by_file = sorted(reply or [], key=lambda location: location["uri"])  # so that each file is read once
        return set(self.positions.spots(by_file, subject.name))

    def _locations(self, feature: str, subject: Subject) -> list[Spot]:
        self._require(feature, "overrides or derived types" if feature == "implementation" else f"{feature}s")
        return self.positions.spots(self._ask(feature, subject), subject.name)

    def _symbols(self, name: str) -> list[Json]:
        """The symbols of that bare name; the server's own search is fuzzy."""
        self._require("workspaceSymbol", "a symbol by its name alone")
        if (key := ("symbol", name)) not in self._replies:
            symbols = self.session.connection.request("workspace/symbol", {"query": name}, self._waiter) or []
            self._replies[key] = [symbol for symbol in symbols if name_parts(symbol["name"])[-1:] == [name]]
        return list(self._replies[key])

    def _ask(self, method: str, subject: Subject, **extra: Json) -> Json:
        if (key := (method, subject.spot, repr(extra))) not in self._replies:
            document = self.session.documents.open(subject.spot.path)
            params = {"textDocument": document, "position": self.positions.position(subject.spot), **extra}
            self._replies[key] = self.session.connection.request(f"textDocument/{method}", params, self._waiter)
        return self._replies[key]

    def _require(self, feature: str, what: str) -> None:
        if not self.session.offers(feature):
            raise XreftuiError(f"{self.session.name} cannot find {what}")


def labelled(spots: Iterable[Spot], kind: Kind) -> Found:
    return [(spot, kind) for spot in spots]


def name_parts(name: str) -> list[str]:
    """`a::B<c::D>::run(int)` as `a`, `B`, `run`. An operator keeps its signs."""
    scope, *operator = re.split(r"\b(operator\b.+)", name, maxsplit=1)
    while (shorter := re.sub(r"<[^<>]*>|(?<=\w)\([^()]*\)", "", scope)) != scope:
        scope = shorter
    return [part for part in re.split(r"::|\.", scope) if part] + operator[:1]
