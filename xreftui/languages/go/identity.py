"""Whether two types that are written apart are one. It decides what implements an interface."""

from xreftui.languages.go.types import IN_BODY
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import Function, Instance, Outside, Product, Unknown, Value
from xreftui.syntax.tree import Sort


def may_be_identical(one: Value, other: Value) -> bool:
    """False only where two types certainly differ. An outside name may be an alias of any type outside."""
    classes = [cls for cls in (class_of(one), class_of(other)) if cls]
    if any(cls.sort is Sort.TYPE_PARAMETER for cls in classes) or Unknown in (type(one), type(other)):
        return True
    if Outside in (type(one), type(other)):
        return Product not in (type(one), type(other)) and all(cls.file.is_prelude or not cls.name for cls in classes)
    if isinstance(one, Instance) and isinstance(other, Instance):
        if one.cls is not other.cls:
            return not (one.cls.name or other.cls.name)
        return all(map(may_be_identical, one.arguments, other.arguments))
    if isinstance(one, Product) and isinstance(other, Product):
        return len(one.items) == len(other.items) and all(map(may_be_identical, one.items, other.items))
    kinds = {type(one), type(other)}
    return len(kinds) == 1 or not kinds <= {Instance, Function, Product}


def may_have_same_signature(semantics: Semantics, method: Entity, other: Entity) -> bool:
    def signature(function: Entity) -> Product:
        return Product((_types_of(semantics, function.parameters), semantics.result_of(function)))

    return may_be_identical(signature(method), signature(other))


def _types_of(semantics: Semantics, variables: list[Entity]) -> Product:
    return Product(tuple(declared_type(semantics, variable) for variable in variables))


def same_fields(semantics: Semantics, field: Entity) -> list[Entity]:
    """Structs with no name and with the same fields are one type, so their fields are one symbol.

    Those in the bodies of two functions are kept apart, unless one outside any body lets a value pass between them.
    """
    folder = field.file.folder
    namesakes = semantics.program.definitions_among(field.name, "go", lambda path: path.rpartition("/")[0] == folder)
    same = [other for other in namesakes if other is field or _are_in_one_type(semantics, field, other)]
    if all(other.parent and other.parent.has(IN_BODY) for other in same):
        return [other for other in same if _outermost(other) is _outermost(field)]
    return same


def _are_in_one_type(semantics: Semantics, field: Entity, other: Entity) -> bool:
    own, theirs = field.parent, other.parent
    if other.sort is not Sort.FIELD or own is None or theirs is None or theirs.name:
        return False
    return have_same_fields(semantics, own, theirs)


def have_same_fields(semantics: Semantics, own: Entity, theirs: Entity) -> bool:
    if [field.name for field in _fields(own)] != [field.name for field in _fields(theirs)]:
        return False
    return may_be_identical(_types_of(semantics, _fields(own)), _types_of(semantics, _fields(theirs)))


def _fields(struct: Entity) -> list[Entity]:
    return [member for member in struct.members if member.sort is Sort.FIELD]


def _outermost(entity: Entity) -> Entity:
    """The declaration at the top of its file that it stands in."""
    owners = entity.file.owners_around(entity.definition.scope)
    return [entity, *(owner for owner in owners if owner.sort not in (Sort.MODULE, Sort.EXTENSION))][-1]
