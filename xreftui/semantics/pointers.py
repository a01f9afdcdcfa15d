"""Joins the functions that are stored in a field or a variable with the calls that go through it."""

from collections.abc import Iterator
from typing import NamedTuple

from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.inference import signature
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.symbols import definitions_of
from xreftui.syntax.tree import NOWHERE, Flow, Link, Sort, Trait, Use


class Pointer(NamedTuple):
    """Something that holds a function."""

    word: str
    family: str
    entities: tuple[Entity, ...] = ()  # none if it may be any field of that name

    @classmethod
    def of(cls, entity: Entity) -> "Pointer":
        return cls(entity.name, entity.file.dialect.family, (entity,))

    @classmethod
    def meant_by(cls, resolution: Resolution, family: str) -> "Pointer | None":
        if resolution.unknown:
            return cls(resolution.unknown, family)
        data = tuple(
            e for e in resolution.entities if e.is_data and e.sort is not Sort.PARAMETER and not e.file.is_prelude
        )
        return cls(data[0].name, family, data) if data else None

    def may_be(self, other: "Pointer") -> bool:
        is_open = not (self.entities and other.entities)
        return self[:2] == other[:2] and (is_open or not set(self.entities).isdisjoint(other.entities))

    @property
    def name(self) -> str:
        return self.entities[0].qualified if len({entity.qualified for entity in self.entities}) == 1 else self.word

    @property
    def is_field(self) -> bool:
        return all(entity.sort is Sort.FIELD for entity in self.entities)


class Stored(NamedTuple):
    function: Entity
    file: File
    at: int  # the use that names it
    is_certain: bool


def can_hold_function(semantics: Semantics, entity: Entity) -> bool:
    """False for a field or variable whose type shows that it holds none."""
    if not entity.is_data or entity.has(Trait.CALLABLE):
        return entity.is_data
    declared = declared_type(semantics, entity)
    return class_of(declared) is None or signature(semantics, entity.file, declared) is not None


def holding(semantics: Semantics, file: File, at: int) -> Pointer | None:
    """Where the function that a use names is stored."""
    use, family = file.uses[at], file.dialect.family
    if special := semantics.rules(file).stored_in(file, at):
        return Pointer.meant_by(special, family)
    if use.flow is Flow.STORED and use.target != NOWHERE:
        return Pointer.meant_by(semantics.resolve(file, use.target), family)
    holder = file.entity(use.initialises) if use.initialises != NOWHERE else file.holder(at)
    return Pointer.of(holder) if holder and holder.is_data and use.flow is not Flow.PASSED else None


def stored_functions(semantics: Semantics, pointer: Pointer) -> list[Stored]:
    key, paths = ("stored", pointer), files_with(semantics, pointer, Role.STORED)
    if key not in semantics.searches:
        semantics.searches[key] = [
            stored
            for place in dict.fromkeys(_stored_values(semantics, pointer, paths))
            for stored in _functions(semantics, *place)
        ]
    found: list[Stored] = semantics.searches[key]
    return found


def _functions(semantics: Semantics, file: File, at: int, is_certain: bool) -> Iterator[Stored]:
    if file.uses[at].arguments is None and semantics.rules(file).may_name_function(file, at):
        resolution = semantics.resolve(file, at)
        for named in (entity for entity in resolution.entities if entity.is_code and not entity.file.is_prelude):
            for function in definitions_of(semantics, [named]):
                yield Stored(function, file, at, is_certain and named in resolution.certain)


def _stored_values(semantics: Semantics, pointer: Pointer, paths: list[str]) -> Iterator[tuple[File, int, bool]]:
    """The uses whose values go into it, each with whether that is certain."""
    for file, at in _uses(semantics, pointer, paths):
        value = file.uses[at].assigned
        if isinstance(value, int) and (is_certain := _means(semantics, file, at, pointer)) is not None:
            yield file, value, is_certain
    for entity in pointer.entities:
        file, value = entity.file, entity.definition.value
        initialisers = [*file.syntax.held_by(entity.at), *([value] if isinstance(value, int) else [])]
        places = [*((file, at) for at in initialisers), *semantics.rules(file).stored_by_position(entity)]
        for file, at in places:
            if (
                file.uses[at].flow is not Flow.NONE
                and (holder := holding(semantics, file, at))
                and entity in holder.entities
            ):
                yield file, at, True


def calls_through(semantics: Semantics, pointer: Pointer) -> list[tuple[File, int]]:
    key, paths = ("through", pointer), files_with(semantics, pointer, Role.CALLED)
    if key not in semantics.searches:
        is_bare = _has_bare_uses(semantics, pointer)
        uses = ((f, at) for f, at in _uses(semantics, pointer, paths) if is_bare or _may_be_member(f.uses[at]))
        called = ((file, at) for file, at in uses if is_invoked(semantics, file, at))
        semantics.searches[key] = [
            (file, at) for file, at in called if _means(semantics, file, at, pointer) is not None
        ]
    found: list[tuple[File, int]] = semantics.searches[key]
    return found


def _may_be_member(use: Use) -> bool:
    """A macro may be given the bare name of one."""
    return use.link is not Link.NONE or use.flow is Flow.PASSED


def is_called(file: File, at: int) -> bool:
    return file.uses[at].arguments is not None or file.uses[at].is_called_element


def is_invoked(semantics: Semantics, file: File, at: int) -> bool:
    """Whether it is called, be it by a macro that it is given to."""
    return is_called(file, at) or semantics.rules(file).is_called_by_macro(file, at)


def files_with(semantics: Semantics, pointer: Pointer, role: Role) -> list[str]:
    """Those that may store into it, or call through it."""
    if pointer.entities and all(entity.is_local for entity in pointer.entities):
        return [pointer.entities[0].file.path]
    return semantics.program.having(pointer.word, Role.ANY if _has_bare_uses(semantics, pointer) else role)


def _has_bare_uses(semantics: Semantics, pointer: Pointer) -> bool:
    return any(not e.is_member or semantics.rules(e.file).has_bare_uses(e) for e in pointer.entities)


def _uses(semantics: Semantics, pointer: Pointer, paths: list[str]) -> Iterator[tuple[File, int]]:
    files = semantics.program.files_among(paths, pointer.family)
    return ((file, at) for file in files for at in file.syntax.using(pointer.word))


def _means(semantics: Semantics, file: File, at: int, pointer: Pointer) -> bool | None:
    """Whether a use certainly means it. None if it certainly does not."""
    if pointer.entities and semantics.rules(file).is_plainly_other(file, at, pointer.entities):
        return None
    resolution = semantics.resolve(file, at)
    if resolution.unknown:
        return False if pointer.is_field and file.uses[at].link is not Link.NONE else None
    if not pointer.entities:
        return False if any(entity.sort is Sort.FIELD for entity in resolution.entities) else None
    if not set(resolution.entities).isdisjoint(pointer.entities):
        return not set(resolution.certain).isdisjoint(pointer.entities)
    return None
