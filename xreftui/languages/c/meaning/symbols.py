"""Which definitions and declarations are one symbol."""

from xreftui.languages.c.meaning.classes import Classes
from xreftui.languages.c.meaning.linkage import Linkage
from xreftui.languages.c.meaning.macros.preprocessor import Preprocessor
from xreftui.languages.c.meaning.namespaces import Form, Namespaces, is_in_class, likest, namespace_of
from xreftui.languages.c.meaning.written import (
    ends_alike,
    has_row,
    is_cpp,
    is_defined,
    is_marker,
    is_out_of_line,
    overload_of,
    scope_of,
    signature_of,
)
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution
from xreftui.syntax.tree import Sort, Trait


class Symbols:
    def __init__(
        self, semantics: Semantics, linkage: Linkage, namespaces: Namespaces, classes: Classes, macros: Preprocessor
    ) -> None:
        self._semantics, self._program = semantics, semantics.program
        self._linkage, self._namespaces, self._classes = linkage, namespaces, classes
        self._macros = macros
        self._symbols: dict[Entity, list[Entity]] = {}

    def symbol(self, entity: Entity) -> list[Entity]:
        if not has_row(entity) or entity.file.is_prelude:
            return [entity]
        if entity not in self._symbols:
            self._symbols[entity] = list(dict.fromkeys([entity, *self._parts(entity)]))
        return self._symbols[entity]

    def _parts(self, entity: Entity) -> list[Entity]:
        if entity.sort is Sort.NAMESPACE:
            namesakes = self._program.definitions(entity.name, "c")
            return [e for e in namesakes if e.sort is Sort.NAMESPACE and scope_of(e) == scope_of(entity)]
        is_friend = entity.sort is Sort.TYPE and not is_defined(entity) and len(self._classes.symbol(entity)) == 1
        if is_in_class(entity) and not is_friend:
            return self._classes.symbol(entity)
        if is_out_of_line(entity) and class_of_member(self._semantics, entity):
            return self._classes.symbol(entity)
        if names := self._macros.generated.names_of_body(entity):
            declared = (other for name in names for other in self._program.definitions(name, "c"))
            return [other for other in declared if not is_defined(other) and entity in self.symbol(other)]
        return self._outside_classes(entity)

    def _outside_classes(self, entity: Entity) -> list[Entity]:
        """A declaration is one with all that its file may mean by it. A definition is one with its variants, and with
        the declarations that may mean it."""
        name, file = entity.name, self._program.file(entity.file.path) or entity.file
        is_written = any(has_row(other) and is_defined(other) and not is_in_class(other) for other in file.named(name))
        made = [] if is_written else self._macros.generated.in_file(file, name)
        nearby = dict.fromkeys([entity, *file.named(name), *made])
        own = [other for other in nearby if self._may_be_one(entity, other)]
        if self._linkage.is_private(entity) and all(other.has(Trait.STATIC) for other in own):
            return own
        namesakes = [other for other in self._program.definitions(name, "c") if self._may_be_one(entity, other)]
        meant = self._meant_by(entity, namesakes := list(dict.fromkeys([*namesakes, *own])))
        if not entity.is_type and not any(map(is_defined, meant.certain or meant.candidates)):
            namesakes += [other for other in self._macros.definitions(name) if self._may_be_one(entity, other)]
            meant = self._meant_by(entity, namesakes := list(dict.fromkeys(namesakes)))
        if is_defined(entity):
            definitions = [entity, *(meant.certain if entity in meant.certain else ())]
        else:
            definitions = list(meant.entities)
        parts = [*own, *definitions]
        for other in (other for other in namesakes if not is_defined(other) or is_marker(other)):
            theirs = self._meant_by(other, namesakes)
            if not set(theirs.entities).isdisjoint(definitions):
                parts += [other, *(theirs.certain if entity in theirs.certain else ())]
        return parts

    def _meant_by(self, entity: Entity, namesakes: list[Entity]) -> Resolution:
        """What its name means in its own file."""
        usable = [other for other in namesakes if not is_marker(other) and (is_defined(other) or not other.is_type)]
        return self._namespaces.meaning_of_symbol(entity.file, usable or namesakes) or Resolution()

    def _may_be_one(self, entity: Entity, other: Entity) -> bool:
        if not has_row(other) or other.sort is Sort.NAMESPACE or other.sort is Sort.FIELD:
            return False
        if entity.is_type or other.is_type:
            return other.sort is entity.sort and self._is_same_type(entity, other)
        if Sort.MACRO in (entity.sort, other.sort):
            return not other.has(Trait.METHOD) and not is_in_class(other)
        if not _are_in_one_namespace(entity, other) or is_in_class(other):
            return False
        if entity.name != other.name:  # a body that follows an invocation
            return True
        if not (entity.is_function and other.is_function and self._namespaces.has_overloads(entity.file)):
            return True
        return overload_of(entity) == overload_of(other) or self._is_spelled_otherwise(entity, other)

    def _is_same_type(self, entity: Entity, other: Entity) -> bool:
        if is_in_class(entity) or is_in_class(other):  # a friend's declaration stands in a class, and is not of it
            nested = entity if is_in_class(entity) else other
            return not is_defined(nested) and len(self._classes.symbol(nested)) == 1
        return _are_in_one_namespace(entity, other)

    def _is_spelled_otherwise(self, entity: Entity, other: Entity) -> bool:
        """Whether one is the definition of the other, though they spell their parameters differently."""
        if is_defined(entity) == is_defined(other):
            return False
        definition, declaration = (entity, other) if is_defined(entity) else (other, entity)
        namesakes = self._namespaces.within(entity.name, Form.CALL, frozenset([namespace_of(declaration)]))
        if any(is_defined(e) and signature_of(e) == signature_of(declaration) for e in namesakes):
            return False
        is_likest = declaration in likest(definition, [e for e in namesakes if not is_defined(e)])
        return is_likest and definition in self._namespaces.defined_elsewhere([declaration])


def _are_in_one_namespace(entity: Entity, other: Entity) -> bool:
    own, theirs = namespace_of(entity), namespace_of(other)
    if own == theirs or not (is_cpp(entity.file) and is_cpp(other.file)):
        return own == theirs
    shorter = entity if len(own) < len(theirs) else other
    return ends_alike(own, theirs) and is_out_of_line(shorter)
