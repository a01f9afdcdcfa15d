"""The calls into a function, and those out of it."""

import threading
from collections.abc import Collection, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.model.reference import Kind
from xreftui.semantics import pointers
from xreftui.semantics.classes import bodies
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import named_by
from xreftui.semantics.matching import CERTAIN, Match, could_name, match
from xreftui.semantics.members import constructors, inherited
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import class_of_member, descendants
from xreftui.semantics.pointers import Pointer
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.resolver import choose_overload
from xreftui.semantics.signatures import takes
from xreftui.semantics.symbols import definitions_of, functions_of, with_declarations
from xreftui.semantics.usages import Usage, usages
from xreftui.semantics.values import NULL, Instance, Static, Union, Unknown, Value
from xreftui.syntax.terms import Parent
from xreftui.syntax.tree import NOWHERE, Access, Flow, Link, Sort, Trait, Want

MOST_GUESSES = 12  # callees of a call of which nothing is known; if there are more, none is named
_MOST_FILES_GUESSED_FROM = 60


class Call(NamedTuple):
    file: File
    at: int  # the use
    callee: Entity | None  # None if it is outside the checkout, or if too many may be meant
    match: Match
    is_call: bool = True  # or else the function is only handed to something that may call it

    @property
    def caller(self) -> Entity | None:
        return self.file.holder(self.at)


class Indirect(NamedTuple):
    """One half of some indirect calls: a call through a pointer, or with `stored`, a function put in one."""

    pointer: Pointer
    file: File
    at: int
    stored: Entity | None = None

    def calling(self, function: Entity) -> list[Call]:
        """The call, unless its arguments do not fit."""
        arguments, name = self.file.uses[self.at].arguments, self.pointer.name
        is_counted = arguments is not None and not self.file.dialect.dynamic and function.definition.parameters
        if is_counted and not takes(function, arguments or ()):
            return []
        return [Call(self.file, self.at, function, Match(False, f"what `{name}` holds at that time", name))]


@query(in_cycle=outside())
def callees_of_use(semantics: Semantics, file: File, at: int) -> Resolution:
    """What runs at a call: the function that it names, a constructor, or the method that calls an object."""
    use, named = file.uses[at], semantics.resolve(file, at)
    if use.arguments is None or named.unknown or any(entity.is_code for entity in named.entities):
        return named
    value = named_by(semantics, file, at)
    if use.link is Link.CONSTRUCTOR and isinstance(value, Static) and isinstance(value.instance, Unknown):
        return unknown(use.name, value.instance.because or f"the class that `{use.name}` constructs")
    options = value.options if isinstance(value, Union) and value != NULL else (value,)
    ways = [_run_by_calling(semantics, option) for option in options]
    if not any(ways):
        return named
    found = either([way or outside() for way in ways], named.because or f"which class `{use.name}` is")
    return choose_overload(semantics, file, use, found.doubted(named.because) if named.candidates else found)


def _run_by_calling(semantics: Semantics, value: Value) -> Resolution | None:
    if isinstance(value, Static) and isinstance(value.instance, Instance):
        made = constructors(semantics, value.instance.cls)
        return replace(one_symbol(made), receiver=value.instance) if made else None
    if isinstance(value, Instance) and (name := value.cls.file.dialect.call_method):
        return inherited(semantics, value, name, Want.FUNCTION)
    return None


def runs(semantics: Semantics, file: File, at: int, code: Entity) -> bool:
    """Whether a use runs what it names: by a call, as a decorator, or as a property."""
    use = file.uses[at]
    if use.arguments is not None:
        return True
    if (special := semantics.rules(file).runs(file, at, code)) is not None:
        return special
    if code.has(Trait.PROPERTY) and not use.is_import:
        return use.link is not Link.NONE or file.dialect.implicit_self
    return use.is_annotation and code.is_function


class Graph:
    """Without `guesses`, it has only the calls that are certain."""

    def __init__(self, semantics: Semantics, cancelled: threading.Event, *, guesses: bool = True) -> None:
        self._semantics, self._cancelled, self._guesses = semantics, cancelled, guesses
        self.put_off: list[Indirect] | None = None  # if it is a list, indirect calls are noted there and not followed

    def through(self, half: Indirect) -> list[Call]:
        if self.put_off is not None:
            self.put_off.append(half)
            return []
        semantics, pointer = self._semantics, half.pointer
        if half.stored:
            sites = (Indirect(pointer, file, at) for file, at in pointers.calls_through(semantics, pointer))
            return [call for site in sites for call in site.calling(half.stored)]
        stored = dict.fromkeys(each.function for each in pointers.stored_functions(semantics, pointer))
        return [call for function in stored for call in half.calling(function)]

    # Into a function

    def callers(self, target: Entity) -> Iterator[Call]:
        semantics = self._semantics
        for file, at, _, found in self._usages(target):
            if target.is_data:
                if pointers.is_invoked(semantics, file, at):
                    yield Call(file, at, target, found)
            elif runs(semantics, file, at, target):
                yield Call(file, at, target, found)
            elif self._guesses and target.is_function:
                yield from self._handed_on(file, at, target, found)
        yield from self.unnamed_calls(target)

    def _usages(self, target: Entity) -> Iterator[Usage]:
        """A call means a function that it sees only the declaration of."""
        seen = set()
        for entity in with_declarations(self._semantics, [target]):
            for usage in usages(self._semantics, entity, self._cancelled):
                if usage[:2] not in seen:
                    seen.add(usage[:2])
                    yield usage

    def unnamed_calls(self, method: Entity) -> Iterator[Call]:
        """The calls that run a constructor, or the method that makes an object callable, without naming it."""
        semantics, dialect = self._semantics, method.file.dialect
        cls = class_of_member(semantics, method) if method.is_function else None
        if cls is None or not (method.has(Trait.CONSTRUCTOR) or method.name == dialect.call_method):
            return
        is_inherited = dialect.inherits_constructors or not method.has(Trait.CONSTRUCTOR)
        classes = [cls, *descendants(semantics, cls)] if is_inherited else [cls]
        files = dict.fromkeys(body.file for heir in classes for body in bodies(semantics, heir))
        sites: dict[tuple[File, int], Match | None] = {}
        for usage in (usage for heir in classes for usage in usages(semantics, heir, self._cancelled)):
            files[usage.file] = None
            if usage.file.uses[usage.at].arguments is not None and method.has(Trait.CONSTRUCTOR):
                sites[usage.file, usage.at] = usage.match
        for file in files:
            for at in self._calls_of_values(file, method):
                sites.setdefault((file, at), None)
        for site in self._calls_typed_by_target(method):
            sites.setdefault(site, None)
        sites = dict.fromkeys(semantics.rules(cls.file).constructions(cls, files)) | sites
        declared = set(with_declarations(semantics, [method]))
        for (file, at), of_class in sites.items():
            use, called = file.uses[at], callees_of_use(semantics, file, at)
            if called.unknown and (of_class or use.link is Link.CONSTRUCTOR):
                fits = dialect.dynamic or any(takes(entity, use.arguments or ()) for entity in declared)
                if fits and not declared.isdisjoint(constructors(semantics, cls)):
                    yield Call(file, at, method, Match(False, called.because))
            elif (meant := declared.intersection(called.entities)) and not self._names(file, at, meant):
                yield Call(file, at, method, match(semantics, file, use, called, meant.pop()) or CERTAIN)

    def _names(self, file: File, at: int, entities: set[Entity]) -> bool:
        return not entities.isdisjoint(self._semantics.resolve(file, at).entities)

    def _calls_typed_by_target(self, method: Entity) -> Iterator[tuple[File, int]]:
        """A construction that takes its class from where it goes may stand in a file that never names that class."""
        program, dialect = self._semantics.program, method.file.dialect
        words = [word for word in dialect.constructing_words if word in dialect.unspelled_words]
        for word in words if method.has(Trait.CONSTRUCTOR) else ():
            for file in program.files_among(program.having(word, Role.UNSPELLED), dialect.family):
                yield from ((file, at) for at in file.syntax.using(word))

    def _calls_of_values(self, file: File, method: Entity) -> Iterator[int]:
        """The calls in a file that name no function and no class, and so may construct or call an object."""
        words = set(file.dialect.constructing_words)
        if file.dialect.dynamic or not method.has(Trait.CONSTRUCTOR):
            definitions = file.syntax.definitions
            words.update(
                d.name for d in definitions if d.sort in (Sort.VARIABLE, Sort.PARAMETER, Sort.FIELD, Sort.ALIAS)
            )
        return (at for word in sorted(words) for at in file.syntax.using(word) if file.uses[at].arguments is not None)

    def calls_of_undefined(self, word: str, defining_families: Collection[str] = ()) -> Iterator[Call]:
        """Of a function from outside the checkout. Where a family has a namesake, only the certain, bare ones."""
        program = self._semantics.program
        for file in program.files_among(program.having(word), ""):
            for at in (at for at in file.syntax.using(word) if file.uses[at].arguments is not None):
                resolution = self._semantics.resolve(file, at)
                own = [entity for entity in resolution.entities if not entity.file.is_prelude]
                is_plainly_outside = file.uses[at].link is Link.NONE and not resolution.unknown
                if file.dialect.family in defining_families and not is_plainly_outside:
                    continue
                if all(entity.has(Trait.DECLARATION) and not entity.is_member for entity in own):
                    yield Call(file, at, None, Match(not resolution.unknown, resolution.because))

    def _handed_on(self, file: File, at: int, target: Entity, found: Match) -> Iterator[Call]:
        """The calls through where a use stores a function; failing those, the use itself."""
        semantics, use = self._semantics, file.uses[at]
        if semantics.rules(file).only_exports(file, at) or use.access is Access.WRITE or use.link is Link.LABEL:
            return
        # Of an unknown object, a member that goes nowhere is far likelier a field.
        if semantics.resolve(file, at).unknown and (use.flow is Flow.NONE or use.want is Want.DATA):
            return
        pointer = pointers.holding(semantics, file, at)
        if pointer and (calls := self.through(Indirect(pointer, file, at, target))):
            yield from calls
            return
        holder = file.holder(at)
        if use.flow is Flow.PASSED and use.target != NOWHERE:
            via = f"passed to {file.uses[use.target].name}"
        elif pointer or (use.flow is Flow.STORED and use.target != NOWHERE):
            via = f"stored in {pointer.name if pointer else file.uses[use.target].name}"
        elif holder and holder.is_code:
            via = "named"
        else:
            return
        yield Call(file, at, target, Match(False, found.because or "whether it is ever called", via), is_call=False)

    # Out of a function

    def callees(self, caller: Entity) -> Iterator[Call]:
        semantics, file = self._semantics, caller.file
        uses = sorted(file.syntax.held_by(caller.at), key=lambda at: file.uses[at].offset)
        semantics.program.look_up({file.uses[at].name for at in uses if pointers.is_called(file, at)}, Role.DEFINED)
        for at in uses:
            if self._cancelled.is_set():
                return
            if pointers.is_invoked(semantics, file, at):
                yield from self._called(file, at)
            elif semantics.rules(file).may_run_unasked(file, at):
                resolution = semantics.resolve(file, at)
                named = [e for e in resolution.entities if e.is_code and runs(semantics, file, at, e)]
                yield from self._calls_of(file, at, resolution, named)

    def _called(self, file: File, at: int) -> Iterator[Call]:
        semantics, use = self._semantics, file.uses[at]
        called = callees_of_use(semantics, file, at)
        if not (self._guesses or called.certain):
            return
        is_common = (
            bool(called.unknown) and len(semantics.program.having(use.name, Role.DEFINED)) > _MOST_FILES_GUESSED_FROM
        )
        named = [entity for entity in called.entities if not entity.is_data]
        if called.unknown and not is_common:
            namesakes = semantics.program.definitions(called.unknown, file.dialect.family)
            guesses = [e for e in namesakes if e.is_code and could_name(semantics, file, use, e)]
            named += guesses if len(definitions_of(semantics, guesses)) <= MOST_GUESSES else []
        calls = list(self._calls_of(file, at, called, named))
        if self._guesses and called.dispatches:
            others = [e for e in semantics.program.definitions(use.name, file.dialect.family) if e.is_function]
            calls += self._calls_of(file, at, called, [entity for entity in others if entity not in named])
        if self._guesses and not is_common and (pointer := Pointer.meant_by(called, file.dialect.family)):
            calls += self.through(Indirect(pointer, file, at))
        is_through_local = any(entity.is_data and entity.is_local for entity in called.certain)
        is_implicit = use.link is Link.CONSTRUCTOR and use.kind is not Kind.CALL  # as the declaration of an object is
        is_mere_syntax = not use.is_spelled and (use.link is Link.MEMBER or isinstance(use.receiver, Parent))  # `a[0]`
        if not calls and use.arguments is not None and not (is_through_local or is_implicit or is_mere_syntax):
            data = [entity for entity in called.certain if not entity.file.is_prelude]
            is_certain = not (called.unknown or called.candidates)
            calls = [Call(file, at, data[0] if len(data) == 1 else None, Match(is_certain, called.because))]
        yield from calls

    def _calls_of(self, file: File, at: int, called: Resolution, named: list[Entity]) -> Iterator[Call]:
        seen = set()
        for entity in (entity for entity in named if not entity.file.is_prelude):
            if found := match(self._semantics, file, file.uses[at], called, entity):
                for definition in functions_of(self._semantics, [entity]):
                    if definition not in seen:
                        seen.add(definition)
                        yield Call(file, at, definition, found)
