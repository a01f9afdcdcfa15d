"""The relations of a symbol, as requests to a server that keeps to the specification."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from xreftui.analysis.lsp.connection import Json, RefusedError
from xreftui.analysis.lsp.positions import Positions, Spot, UnaskableError, locations_in
from xreftui.analysis.lsp.session import Session
from xreftui.analysis.lsp.waiting import Waiter
from xreftui.analysis.places import character
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Relation
from xreftui.model.reference import Kind
from xreftui.source.source import Mention, Source

Found = list[tuple[Spot, Kind]]  # a spot may come more than once


class Subject(NamedTuple):
    """A symbol, by its bare name and one place where that stands."""

    name: str
    spot: Spot


class UnknownSymbolError(XreftuiError):
    """The server is well, but has nothing to say about that place or name."""


class Relations:
    """Serves one question, and gathers its `warnings` and `blind_spots`."""

    def __init__(self, session: Session, waiter: Waiter, source: Callable[[str], Source | None]) -> None:
        self.session, self.source = session, source
        self.subjects: list[Subject] = []  # the symbols that the answer is about
        self.positions = Positions(session.checkout, session.encoding, session.line_ends)
        self.warnings: list[str] = []
        self.blind_spots: set[BlindSpot] = set()
        self._waiter = waiter
        self._replies: dict[tuple[object, ...], Json] = {}

    def find(self, subject: Subject, relation: Relation) -> Found:
        self.subjects.append(subject)
        found = self._find(subject, relation)
        if not found and not self._is_known(subject):
            raise self._unknown(subject)
        return found

    def find_all(self, subjects: Sequence[Subject], relation: Relation) -> Found:
        """The relation of symbols that were found by their name."""
        found: Found = []
        for done, subject in enumerate(subjects):
            self._waiter.activity = f"asking {self.session.name}: {done}/{len(subjects)}"
            try:
                found += self.find(subject, relation)
            except UnknownSymbolError as error:
                self.warnings.append(str(error))
            except UnaskableError as error:
                self.blind_spots.add(BlindSpot(None, str(error)))
        return found

    def named(self, name: str) -> list[Subject]:
        """The symbols whose name ends with the parts of `name`: `run`, `Job::run`, `Job.run`."""
        wanted = name_parts(name)
        return [
            Subject(wanted[-1], self.positions.name_within(symbol["location"], wanted[-1]))
            for symbol in self._symbols(wanted[-1])
            if (name_parts(symbol.get("containerName") or "") + name_parts(symbol["name"]))[-len(wanted) :] == wanted
        ]

    def identity(self, subject: Subject) -> set[object]:
        """Two mentions of one symbol have some of this in common. Empty where the server knows no symbol."""
        with suppress(RefusedError):
            return set(self._locations("definition", subject))
        return set()

    def defines_a_name(self, spot: Spot) -> bool:
        """Whether a definition's name stands at `spot`. It is the check for a subtype, whose name is not known."""
        word = self.positions.word_at(spot)
        source = self.source(spot.path) if word else None
        if source is None or not self.positions.holds(spot, word):
            return False
        return not source.has_grammar or any(mention.definition for mention in self._syntax_at(spot, word))

    def callees(self, subject: Subject) -> list[tuple[Spot, Subject]]:
        """Each call in a function's body, with what it calls: by the call hierarchy, or else call by call."""
        if (calls := self._calls("outgoing", subject)) is not None:
            here = (self.session.checkout.root / subject.spot.path).as_uri()
            return [
                (self.positions.name_within({"uri": here, "range": span}, name), Subject(name, target))
                for call in calls
                for name in name_parts(call["to"]["name"])[-1:]
                for target in [self._defined(Subject(name, self.positions.spot(call["to"], name)))]
                for span in call["fromRanges"]
            ]
        if not self._is_known(subject):
            raise self._unknown(subject)
        sites = calls_in(self.source(subject.spot.path), subject.spot.line)
        return [
            (site.spot, Subject(site.name, target))
            for site in (Subject(name, Spot(subject.spot.path, line, column)) for name, line, column in sites)
            if self.identity(site)
            for target in self._definitions(site) or self._locations("definition", site)[:1]
        ]

    def _defined(self, subject: Subject) -> Spot:
        """Where a symbol is defined, if that is not where it has been found."""
        is_declared = any(mention.role is Kind.DECLARATION for mention in self._syntax_at(subject.spot, subject.name))
        return min(self._definitions(subject), default=subject.spot) if is_declared else subject.spot

    def _syntax_defines(self, spot: Spot, name: str) -> bool:
        """Whether the line reads as a definition of `name`."""
        return any(mention.role is Kind.DEFINITION for mention in self._syntax_at(spot, name))

    def _syntax_at(self, spot: Spot, name: str) -> list[Mention]:
        source = self.source(spot.path) if spot.inside else None
        return source.mentions_at(spot.line, [name]) if source else []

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
            case Relation.FAMILY:
                return self._family(subject)
            case Relation.CALLERS:
                return labelled(self._callers(subject), Kind.REFERENCE)
            case _:
                raise XreftuiError(f"{self.session.name} cannot find {relation}")

    def _callers(self, subject: Subject) -> set[Spot]:
        """By the call hierarchy, or else the references that read as calls."""
        if (calls := self._calls("incoming", subject)) is None:
            return {spot for spot in self._uses(subject) if self._may_be_call(spot, subject.name)}
        sites = [{"uri": call["from"]["uri"], "range": span} for call in calls for span in call["fromRanges"]]
        return {self.positions.name_within(site, subject.name) for site in sites}

    def _may_be_call(self, spot: Spot, name: str) -> bool:
        """Syntax can rule out only a place where the name stands."""
        if spot.inside and not self.positions.holds(spot, name):
            return True
        return any(mention.role is Kind.CALL for mention in self._syntax_at(spot, name))

    def _calls(self, direction: str, subject: Subject) -> list[Json] | None:
        """None if the server has no such hierarchy, or none for this symbol."""
        with suppress(RefusedError):
            if items := self.session.offers("callHierarchy") and self._ask("prepareCallHierarchy", subject):
                method, request = f"callHierarchy/{direction}Calls", self.session.connection.request
                return [call for item in items for call in request(method, {"item": item}, self._waiter) or []]
        return None

    def _family(self, subject: Subject) -> Found:
        """Servers link a method to those above it, below it or both, so each one found is asked about in turn."""
        self._require("implementation", "overrides")
        found: Found = []
        pending, seen = [subject.spot], set[Spot]()
        while pending:
            if (spot := pending.pop(0)) in seen or not spot.inside:
                continue
            self.subjects.append(member := Subject(subject.name, spot))
            self._waiter.activity = f"asking {self.session.name} about {spot.path}"
            own = self._own(member)
            seen |= {spot, *(place for place, _ in own)}
            uses = self._references(member, declarations=True)
            kin = self._implementing_methods(member)
            kin |= {use for use in uses if any(one.definition for one in self._syntax_at(use, member.name))}
            pending += sorted(other for other in kin if self.positions.holds(other, member.name))
            found += own + labelled(uses | kin, Kind.REFERENCE)
        return found

    def _mentions(self, subject: Subject) -> Found:
        return labelled(self._uses(subject), Kind.REFERENCE) + self._own(subject)

    def _own(self, subject: Subject) -> Found:
        if self.session.offers("declaration"):
            return self._introductions(subject)
        return labelled(self._definitions(subject), Kind.DEFINITION)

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
            return {spot for spot in self._implementations(subject) if not self._is_named(spot, subject)}
        # Asked at a method or a variable, a server may give its class.
        types = [item for item in self._types(subject) if name_parts(item["name"])[-1:] == [subject.name]]
        return {self.positions.spot(sub, sub["name"]) for item in types for sub in self._subtypes(item)}

    def _overrides(self, subject: Subject) -> set[Spot]:
        subtypes = self._derived(subject) if self.session.offers("typeHierarchy") else set()
        return self._implementing_methods(subject) - subtypes - self._definitions(subject)

    def _implementing_methods(self, subject: Subject) -> set[Spot]:
        """A type's implementations have names of their own, and a method's the method's. One with neither stays."""
        spots = self._implementations(subject)
        return {spot for spot in spots if self._is_named(spot, subject) or not self.defines_a_name(spot)}

    def _is_named(self, spot: Spot, subject: Subject) -> bool:
        return self.positions.holds(spot, subject.name) or self._syntax_defines(spot, subject.name)

    def _types(self, subject: Subject) -> list[Json]:
        with suppress(RefusedError):  # which is how gopls says that this is no type
            return self._ask("prepareTypeHierarchy", subject) or []
        return []

    def _implementations(self, subject: Subject) -> list[Spot]:
        with suppress(RefusedError):  # and that it is neither a type nor a method
            return self._locations("implementation", subject)
        return []

    def _subtypes(self, item: Json) -> list[Json]:
        return self.session.connection.request("typeHierarchy/subtypes", {"item": item}, self._waiter) or []

    def _references(self, subject: Subject, declarations: bool) -> set[Spot]:
        self._require("references", "references")
        reply = self._ask("references", subject, context={"includeDeclaration": declarations})
        by_file = sorted(reply or [], key=lambda location: location["uri"])  # so that each file is read once
        return set(self.positions.spots(by_file, subject.name))

    def _locations(self, feature: str, subject: Subject) -> list[Spot]:
        self._require(feature, "overrides or derived types" if feature == "implementation" else f"{feature}s")
        reply = self._ask(feature, subject)
        if feature == "implementation":  # a subtype's range may have the subject's name in it, among its bases
            return [self.positions.spot(location, subject.name) for location in locations_in(reply)]
        return self.positions.spots(reply, subject.name)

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


def calls_in(source: Source | None, line: int) -> list[tuple[str, int, int]]:
    """The name, line and column of each call in the function whose name is on `line`."""
    if not source or not (function := source.function_at(line)):
        return []
    uses = source.facts.uses
    inside = (uses["kind"] == Kind.CALL.value) & (uses["line"] >= line) & (uses["line"] <= function.last_line)
    return [
        (use.name, use.line, character(source, use.line, use.column))
        for use in map(source.facts.use, inside.nonzero()[0].tolist())
        if source.function_at(use.line) == function
    ]


def labelled(spots: Iterable[Spot], kind: Kind) -> Found:
    return [(spot, kind) for spot in spots]


def name_parts(name: str) -> list[str]:
    """`a::B<c::D>::run(int)` as `a`, `B`, `run`. An operator keeps its signs."""
    scope, *operator = re.split(r"\b(operator\b.+)", name, maxsplit=1)
    while (shorter := re.sub(r"<[^<>]*>|(?<=\w)\([^()]*\)", "", scope)) != scope:
        scope = shorter
    return [part for part in re.split(r"::|\.", scope) if part] + operator[:1]
