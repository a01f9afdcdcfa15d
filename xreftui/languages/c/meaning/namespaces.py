"""Finds the names that stand outside any class: at the top of a file, or in a namespace."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, cached_property

from msgspec.structs import replace

from xreftui.languages.c.lowering.records import Named
from xreftui.languages.c.meaning.conversions import can_deduce
from xreftui.languages.c.meaning.includes import is_unit
from xreftui.languages.c.meaning.linkage import Linkage
from xreftui.languages.c.meaning.written import (
    Path,
    ends_alike,
    has_row,
    is_cpp,
    is_defined,
    is_marker,
    is_out_of_line,
    is_specialisation,
    overload_of,
    row_of,
    scope_of,
    signature_of,
)
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.overloads import best_overloads
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution, either, one_symbol
from xreftui.syntax.tree import Sort, Trait, Want

Levels = tuple[frozenset[Path], ...]  # the namespaces that a look-up tries, from the inside out; those of a set at once
GLOBAL: Levels = (frozenset([()]),)


class Form(Enum):
    """How a name is used, which decides what it can mean."""

    TAG = auto()  # after `struct`, `union` or `enum`
    TYPE = auto()
    CALL = auto()
    VALUE = auto()

    @classmethod
    def of(cls, use: Named) -> "Form":
        if use.arguments is not None:
            return cls.CALL
        if use.want is Want.TYPE:
            return cls.TAG if use.is_tag else cls.TYPE
        return cls.VALUE


def namespace_of(entity: Entity) -> Path:
    """C has none, and what is nested in a struct there stands outside it."""
    return scope_of(entity) if is_cpp(entity.file) else ()


def is_in_class(entity: Entity) -> bool:
    """As far as its row shows. What is written with a qualifier may belong to a class or to a namespace."""
    if entity.sort is Sort.FIELD:
        return True
    return bool(entity.definition.prefix) and is_cpp(entity.file) and not is_out_of_line(entity)


class Namespaces:
    def __init__(self, semantics: Semantics, linkage: Linkage) -> None:
        self._semantics, self._program, self._linkage = semantics, semantics.program, linkage
        self.namesakes, self._by_namespace = cache(self._namesakes), cache(self._grouped)
        self._is_in_header = cache(self._is_in_some_header)
        self.visible, self._meaning = cache(self._visible), cache(self._linked)

    def has_overloads(self, file: File) -> bool:
        """A header that shows nothing of C++ is still compiled as that, if nothing is compiled as C."""
        return is_cpp(file) or (file.path.endswith(".h") and not self._has_c_units)

    @cached_property
    def _has_c_units(self) -> bool:
        return any(path.endswith(".c") for path in self._program.paths)

    # All that has a name

    def _namesakes(self, name: str, form: Form) -> list[Entity]:
        """Those in the whole checkout that a name of that form can mean. Members of classes may be among them."""
        role = Role.TYPE if form in (Form.TAG, Form.TYPE) else Role.DEFINED
        return usable([entity for entity in self._program.definitions(name, "c", role) if has_row(entity)], form)

    def _grouped(self, name: str, form: Form) -> dict[Path, list[Entity]]:
        built_in = usable([entity for entity in self._program.prelude_definitions(name, "c") if has_row(entity)], form)
        grouped: dict[Path, list[Entity]] = {}
        for entity in self.namesakes(name, form):
            if entity.sort is not Sort.FIELD:
                grouped.setdefault(() if entity.sort is Sort.MACRO else namespace_of(entity), []).append(entity)
        own = {path for path, entities in grouped.items() if not all(map(is_specialisation, entities))}
        for entity in (entity for entity in built_in if scope_of(entity) not in own):
            grouped.setdefault(scope_of(entity), []).append(entity)
        return grouped

    def is_declared_for(self, file: File, name: str, form: Form) -> bool:
        """Whether the file or some header has the name, so that no macro in the file is likely to define it too."""
        if any(is_defined(entity) and not is_in_class(entity) for entity in file.named(name) if has_row(entity)):
            return True
        return self._is_in_header(name, form)

    def _is_in_some_header(self, name: str, form: Form) -> bool:
        namesakes = (entity for entities in self._by_namespace(name, form).values() for entity in entities)
        return any(not is_unit(entity.file.path) and not is_in_class(entity) for entity in namesakes)

    def paths_having(self, name: str, form: Form) -> Sequence[Path]:
        return list(self._by_namespace(name, form))

    def within(self, name: str, form: Form, paths: frozenset[Path]) -> list[Entity]:
        grouped = self._by_namespace(name, form)
        return [
            entity for path in sorted(paths & grouped.keys()) for entity in grouped[path] if not is_in_class(entity)
        ]

    # What a file means

    def _linked(self, file: File, namesakes: tuple[Entity, ...]) -> Resolution | None:
        return self._linkage.meaning(file, list(namesakes)) if namesakes else None

    def in_c(self, file: File, name: str, form: Form, made: Sequence[Entity] = ()) -> Resolution | None:
        """`made` are the definitions that macros make of the name."""
        made = [entity for entity in usable(list(made), form) if entity.sort is not Sort.FIELD]
        own = usable([entity for entity in file.named(name) if has_row(entity) and entity.sort is not Sort.FIELD], form)
        own += [entity for entity in made if entity.file.path == file.path and entity not in own]
        own = [entity for entity in own if form is Form.TAG or row_of(entity).sort is not Sort.TYPE]
        is_own_alone = own and all(entity.has(Trait.STATIC) or entity.is_type for entity in own)
        if is_own_alone and any(map(is_defined, own)):  # which spares a look at its namesakes in other units
            return one_symbol(filter(is_defined, own))
        namesakes = [entity for entity in self.within(name, form, GLOBAL[0]) if not entity.file.is_prelude]
        return self._meaning(file, tuple(dict.fromkeys([*namesakes, *made])))

    def _visible(self, file: File, name: str, form: Form, levels: Levels) -> tuple[Entity, ...]:
        """Those of the innermost level that has any. One that the file does not include hides nothing."""
        by_level = (self._linkage.reachable(file, self.within(name, form, paths)) for paths in levels)
        filled = [entities for entities in by_level if entities]
        for entities in filled if len(filled) > 1 else ():
            if any(self._linkage.is_seen(file, entity) for entity in entities):
                return tuple(entities)
        return tuple(filled[0]) if filled else ()

    def choose(self, file: File, use: Named, namesakes: Sequence[Entity]) -> Resolution | None:
        """What a use in C++ means, among all that its look-up has found."""
        symbols = self._symbols(file, namesakes)
        if len(symbols) > 1 and use.arguments is not None and all(symbol[0].is_function for symbol in symbols):
            declared = {_with_defaults(symbol): symbol for symbol in symbols}
            viable = [function for function in declared if can_deduce(self._semantics, file, use, function)]
            chosen = best_overloads(self._semantics, file, viable or list(declared), use.arguments, None)
            symbols = [declared[function] for function in chosen]
        ways = [way for symbol in symbols if (way := self.meaning_of_symbol(file, symbol))]
        if len(ways) < 2:
            return ways[0] if ways else None
        are_overloads = all(way.certain and way.certain[0].is_function for way in ways)
        if use.is_import and all(way.certain for way in ways):
            return one_symbol(entity for way in ways for entity in way.certain)
        because = f"which {'overload of ' * are_overloads}`{use.name}` is meant"
        return replace(either(ways, because), are_overloads=are_overloads)

    def _symbols(self, file: File, namesakes: Sequence[Entity]) -> list[list[Entity]]:
        """By namespace and signature, without those that the file does not see. A macro is a variant of any."""
        grouped: dict[object, list[Entity]] = {}
        macros = [entity for entity in namesakes if entity.sort is Sort.MACRO]
        others = [entity for entity in namesakes if entity.sort is not Sort.MACRO]
        # A definition that spells its namespace or its parameters otherwise is found through its declaration.
        qualified = [entity for entity in others if not entity.is_type and is_out_of_line(entity)]
        if 0 < len(qualified) < len(others):
            declared = {(namespace_of(entity), overload_of(entity)) for entity in others if entity not in qualified}
            others = [e for e in others if e not in qualified or (namespace_of(e), overload_of(e)) in declared]
        for entity in others:
            grouped.setdefault((namespace_of(entity), len(others) > 1 and overload_of(entity)), []).append(entity)
        symbols = list(grouped.values())
        if len(symbols) > 1:
            seen = [s for s in symbols if any(self._linkage.is_seen(file, entity) for entity in s)]
            symbols = seen or symbols
        return [[*symbol, *macros] for symbol in symbols] or [macros]

    def meaning_of_symbol(self, file: File, symbol: Sequence[Entity]) -> Resolution | None:
        if symbol and all(entity.file.is_prelude for entity in symbol):
            return one_symbol(symbol)
        return self._meaning(file, tuple(dict.fromkeys([*symbol, *self.defined_elsewhere(symbol)])))

    def defined_elsewhere(self, symbol: Sequence[Entity]) -> list[Entity]:
        """The definitions of some declarations that spell their namespace or their parameters in another way."""
        if not symbol or any(map(is_defined, symbol)) or not is_cpp(symbol[0].file):
            return []
        declaration, path = symbol[0], namespace_of(symbol[0])
        namesakes = self.namesakes(declaration.name, Form.VALUE)
        nearby = [e for e in namesakes if e.sort is declaration.sort and _may_be_in(e, path) and not is_in_class(e)]
        prototypes = [entity for entity in nearby if not is_defined(entity)]
        linked = [entity for entity in nearby if is_defined(entity) and not entity.has(Trait.STATIC)]
        seeing = [entity for entity in linked if self._linkage.is_seen(entity.file, declaration)]
        return [entity for entity in seeing if declaration in likest(entity, prototypes)]


def _may_be_in(entity: Entity, path: Path) -> bool:
    own = namespace_of(entity)
    return own == path or (len(own) < len(path) and ends_alike(own, path) and is_out_of_line(entity))


def _with_defaults(symbol: list[Entity]) -> Entity:
    """Defaults are written in one declaration alone."""
    functions = [entity for entity in symbol if entity.is_function]
    return min(functions, key=lambda function: row_of(function).least)


def likest(definition: Entity, declarations: Sequence[Entity]) -> list[Entity]:
    """Those that it may be the definition of. An alias lets the two spell one type differently."""
    own = signature_of(definition)
    counted = [other for other in declarations if len(signature_of(other)) == len(own)]
    likeness = {other: sum(a == b for a, b in zip(own, signature_of(other), strict=True)) for other in counted}
    return [other for other in counted if likeness[other] == max(likeness.values())]


def usable(namesakes: list[Entity], form: Form) -> list[Entity]:
    """Those that a name of that form can mean."""
    namesakes = [e for e in namesakes if e.sort is not Sort.NAMESPACE and (is_defined(e) or not e.is_type)]
    if form is Form.TAG:
        return [entity for entity in namesakes if entity.sort is Sort.TYPE]
    if form is Form.TYPE:
        return [entity for entity in namesakes if entity.is_type and not _is_tag_in_c(entity, namesakes)]
    namesakes = [entity for entity in namesakes if not is_marker(entity)] or namesakes
    values = [entity for entity in namesakes if not entity.is_type or not _is_hidden_type(entity, namesakes)]
    if form is Form.CALL:
        return [entity for entity in values if entity.sort is not Sort.ENUMERATOR]
    return [entity for entity in values if not (entity.sort is Sort.MACRO and entity.has(Trait.CALLABLE))] or values


def _is_tag_in_c(entity: Entity, namesakes: list[Entity]) -> bool:
    """Without `struct` before it, a name means the typedef that shares it with a tag."""
    aliases = (other for other in namesakes if other.sort is Sort.ALIAS and not other.definition.prefix)
    return entity.sort is Sort.TYPE and not is_cpp(entity.file) and any(not is_cpp(other.file) for other in aliases)


def _is_hidden_type(entity: Entity, namesakes: list[Entity]) -> bool:
    """A function or a variable hides a struct of its name in its namespace."""
    if entity.sort is not Sort.TYPE:
        return False
    hiding = (other for other in namesakes if other.sort in (Sort.FUNCTION, Sort.VARIABLE, Sort.ALIAS))
    path = namespace_of(entity)
    return any(
        namespace_of(other) == path and (other.file is entity.file or not is_cpp(entity.file)) for other in hiding
    )
