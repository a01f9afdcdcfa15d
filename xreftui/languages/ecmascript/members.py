"""The members that the language finds otherwise than in the classes above an object."""

from msgspec.structs import replace

from xreftui.languages.ecmascript.contexts import contextual_members, is_given_as_type
from xreftui.languages.ecmascript.forms import ATTACHED, GLOBALS, INDEX_SIGNATURE, OBJECT_LITERAL
from xreftui.languages.ecmascript.operators import whole_export
from xreftui.languages.ecmascript.values import (
    TYPE_OPERATORS,
    builtin,
    by_index_signature,
    is_builtin,
    literals_of,
    member_value,
    options_of,
)
from xreftui.semantics.classes import ancestry, class_of, subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.inference import any_result, signature
from xreftui.semantics.members import inherited, member, members_from_outside
from xreftui.semantics.memo import query
from xreftui.semantics.modules import module_member
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution, one_symbol, outside, unknown
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Function,
    Instance,
    Intersection,
    Module,
    Product,
    Static,
    Union,
    Value,
    union,
)
from xreftui.semantics.variables import held_by
from xreftui.syntax.tree import Sort, Trait, Use, Want

_WHOLE_BUILTINS = ("Object", "String", "Number", "Boolean", "Array", "ReadonlyArray", "ArrayLike", "Iterable")


def special_member(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    match receiver:
        case Product(items):
            return member(semantics, file, builtin(semantics, file, "Array", union(items)), name, want)
        case Intersection(parts):
            return _member_of_intersection(semantics, file, parts, name, want)
        case Union(options) if options and not file.dialect.dynamic:
            return _member_of_union(semantics, file, options, name, want)
        case Instance(cls) if cls.sort is Sort.TYPE_PARAMETER and cls.definition.bases:
            return _member_of_bound(semantics, cls, name, want)
        case Static(instance) if name == "prototype":
            return outside(instance)
        case Static(Instance(cls)) if want is Want.TYPE and cls.has(Trait.FINAL):
            return _enumerator_as_type(semantics, receiver, name)
        case Instance(cls) if name == "constructor":
            return outside(Static(receiver))
        case Instance(cls) if cls.has(OBJECT_LITERAL) and cls.definition.expected is not None:
            return _member_of_literal(semantics, receiver, name)
    return None


def _member_of_union(
    semantics: Semantics, file: File, options: tuple[Value, ...], name: str, want: Want
) -> Resolution | None:
    """The compiler allows only a member that all options have, so those that lack it have been ruled out."""
    having = [option for option in options if not _lacks(semantics, option, name)]
    return member(semantics, file, union(having), name, want) if 0 < len(having) < len(options) else None


def _lacks(semantics: Semantics, value: Value, name: str) -> bool:
    """Whether all of its members are known, and that is none of them."""
    if isinstance(value, Intersection):
        return all(_lacks(semantics, part, name) for part in value.parts)
    cls = class_of(value)
    if (
        cls is None
        or cls.sort is Sort.TYPE_PARAMETER
        or cls.has(Trait.PARTIAL | Trait.FINAL)
        or is_builtin(value, "Object")
    ):
        return False
    ancestors = (class_of(ancestor) for ancestor in ancestry(semantics, value))
    is_whole = all(above and (not above.file.is_prelude or above.name in _WHOLE_BUILTINS) for above in ancestors)
    is_indexed = not cls.file.is_prelude and inherited(semantics, value, INDEX_SIGNATURE, Want.ANY)
    return is_whole and not is_indexed and not inherited(semantics, value, name, Want.ANY)


@query(in_cycle=outside())
def _member_of_bound(semantics: Semantics, parameter: Entity, name: str, want: Want) -> Resolution:
    file = parameter.file
    return member(semantics, file, semantics.type_of(file, parameter.definition.bases[0]), name, want)


def _member_of_intersection(
    semantics: Semantics, file: File, parts: tuple[Value, ...], name: str, want: Want
) -> Resolution | None:
    """A property that several parts declare is all of those at once."""
    ways = [member(semantics, file, part, name, want) for part in parts if _may_declare(semantics, part, name)]
    declaring = [way for way in ways if way.certain and not way.certain[0].file.is_prelude]
    if len(declaring) < 2:
        return next(iter(declaring), None)
    certain = tuple(dict.fromkeys(entity for way in declaring for entity in way.certain))
    values = tuple(dict.fromkeys(value_of_resolution(semantics, way) for way in declaring))
    is_method = all(isinstance(value, Function) for value in values)
    return replace(
        declaring[0], certain=certain, value=values[0] if is_method or len(values) == 1 else Intersection(values)
    )


def _may_declare(semantics: Semantics, part: Value, name: str) -> bool:
    """False where that is quickly told, which spares the search for a member that is added from outside."""
    cls = class_of(part)
    is_plain = cls is not None and not cls.file.is_prelude and not cls.definition.bases
    return not is_plain or inherited(semantics, part, name, Want.ANY) is not None


def _enumerator_as_type(semantics: Semantics, enum: Static, name: str) -> Resolution | None:
    enumerator = inherited(semantics, enum, name, Want.VALUE)
    return enumerator and replace(enumerator, value=Static(value_of_resolution(semantics, enumerator)))


def _member_of_literal(semantics: Semantics, receiver: Instance, name: str) -> Resolution | None:
    """A field of an object literal is one with the field that it is given as."""
    own = inherited(semantics, receiver, name, Want.VALUE)
    if not own or not all(entity.is_data and entity.parent is receiver.cls for entity in own.entities):
        return None
    declared, own = contextual_members(semantics, receiver.cls, name).certain, own.through(receiver, dispatches=True)
    return replace(own, certain=own.certain + declared, value=value_of_resolution(semantics, own)) if declared else own


def key_of_literal(semantics: Semantics, literal: Entity, name: str) -> Resolution:
    declared = contextual_members(semantics, literal, name)
    return replace(declared, certain=(*declared.certain, *literal.file.bound(literal.definition.body, name)))


def may_stand_for(semantics: Semantics, member: Entity, namesake: Entity) -> bool:
    """A literal that is given as a type goes no further as itself, and a function is no string or number."""
    for entity, other in ((member, namesake), (namesake, member)):
        owner = entity.parent
        if owner and owner.has(OBJECT_LITERAL) and is_given_as_type(semantics, owner):
            return False
        if entity.is_function and not entity.has(Trait.PROPERTY) and not may_hold_function(semantics, other):
            return False
    return True


def may_hold_function(semantics: Semantics, member: Entity) -> bool:
    options = options_of(held_by(semantics, member)) if member.is_data else ()
    classes = [class_of(option) for option in options if not signature(semantics, member.file, option)]
    is_plain = all(cls and cls.sort is Sort.TYPE and cls.name not in ("Object", "Function") for cls in classes)
    return not (options and is_plain and len(classes) == len(options))


def private_member(semantics: Semantics, file: File, use: Use) -> Resolution:
    """`#name` is declared by a class around it, whatever the object is."""
    for cls in file.owners_around(use.scope):
        if cls.sort is Sort.TYPE and (declared := file.bound(cls.definition.body, use.name)):
            return one_symbol(declared).through(subject_of(semantics, cls), dispatches=False)
    return unknown(use.name, f"which class declares `{use.name}`")


def linked_member(semantics: Semantics, file: File, use: Use) -> Resolution:
    """A link in a doc comment names a member of a class and one of its objects alike."""
    owner = semantics.value_of(file, use.receiver)
    receivers = (owner.instance, owner) if isinstance(owner, Static) else (owner, Static(owner))
    ways = (member(semantics, file, receiver, use.name, use.want) for receiver in receivers)
    return next((replace(way, dispatches=False) for way in ways if way.entities), outside())


def missing_member(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    return (
        _attached(semantics, file, receiver, name)
        or _of_merged_namespace(semantics, file, receiver, name, want)
        or _exported_beside(semantics, file, receiver, name, want)
        or _of_function(semantics, file, receiver, name, want)
        or _through_ancestors(semantics, file, receiver, name, want)
        or _by_index_signature(semantics, receiver)
        or _of_outside_interface(receiver)
    )


def _definitions_of(value: Value) -> tuple[Entity, ...]:
    """Of a function or a class."""
    match value:
        case Function(entities):
            return entities
        case Static(Instance(cls)):
            return (cls,)
    return ()


def _attached(semantics: Semantics, file: File, receiver: Value, name: str) -> Resolution | None:
    """A member that is assigned to a function or to one object, as in `app.use = function () {}`."""
    own = _definitions_of(receiver) if isinstance(receiver, Function) else (class_of(receiver),)
    attached = []
    for entity in members_from_outside(semantics, file.dialect.family, name):
        if entity.parent and entity.parent.has(ATTACHED):
            owner = subject_of(semantics, entity.parent)
            attached += [entity] if (_definitions_of(owner) or (class_of(owner) or entity,)) == own else []
    return one_symbol(attached) if attached else None


def _of_merged_namespace(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    """A namespace adds to the function, class or enum of its name."""
    for entity in _definitions_of(receiver)[:1]:
        for namespace in entity.file.bound(entity.definition.scope, entity.name):
            if (
                namespace.sort is Sort.NAMESPACE
                and (inner := module_member(semantics, file, Module(namespace), name, want)).entities
            ):
                return inner
    return None


def _exported_beside(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    """After `module.exports = make`, `module.exports.name = …` defines a member of `make`."""
    entity = next(iter(_definitions_of(receiver)), class_of(receiver))
    module = Module(entity.file.entity(0)) if entity else None
    if not (entity and module and whole_export(module)) or not any(
        e.has(Trait.EXPORTED) for e in entity.file.bound(0, name)
    ):
        return None
    is_whole = member_value(semantics, file, module, "default") == receiver
    return module_member(semantics, file, module, name, want) if is_whole else None


def _of_function(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    if not isinstance(receiver, Function | Static) or name not in ("call", "apply", "bind", "name", "length"):
        return None
    result = any_result(semantics, receiver) if name in ("call", "apply") else UNKNOWN
    found = member(semantics, file, builtin(semantics, file, "Function", receiver, result), name, want)
    return replace(found, dispatches=False)


def _through_ancestors(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    """The mapped types have the members of another type, and the checkout may add to the global interfaces."""
    for ancestor in ancestry(semantics, receiver):
        if (
            isinstance(ancestor, Union | Intersection | Product | Module)
            and ancestor is not receiver
            and ancestor != NULL
        ):
            if (inner := _of_compound_base(semantics, file, ancestor, name, want)).entities or inner.unknown:
                return inner
        elif not isinstance(ancestor, Instance) or not ancestor.cls.file.is_prelude:
            continue
        elif is_builtin(ancestor, *TYPE_OPERATORS):
            return _of_compound_base(semantics, file, ancestor, name, want)
        elif is_builtin(ancestor, "Pick", "Omit", "Mapped") and ancestor.arguments:
            mapped = _of_mapped_type(semantics, file, ancestor, name, want)
            if not mapped.unknown or ancestor is receiver:
                return mapped
        elif keyed := _of_record(semantics, file, ancestor, name, want):
            return keyed
        elif added := _of_global_interface(semantics, file, ancestor, name, want):
            return added
    return None


@query(in_cycle=outside())
def _of_compound_base(semantics: Semantics, file: File, base: Value, name: str, want: Want) -> Resolution:
    return member(semantics, file, base, name, want)


@query(in_cycle=outside())
def _of_mapped_type(semantics: Semantics, file: File, mapped: Instance, name: str, want: Want) -> Resolution:
    source, keys = mapped.arguments[0], literals_of(mapped.arguments[-1])
    if keys and mapped.cls.name != "Mapped" and (name in keys) == (mapped.cls.name == "Omit"):
        return unknown(name, f"where an `{mapped.cls.name}` gets `{name}`")
    found = member(semantics, file, source, name, want)
    return replace(found, value=UNKNOWN) if mapped.cls.name == "Mapped" else found


def _of_record(semantics: Semantics, file: File, record: Instance, name: str, want: Want) -> Resolution | None:
    """The keys of a `Record<keyof T, V>` are the members of `T`. To call one is not to call the method of `T`."""
    match record.arguments:
        case (Instance(_, (keys,)), value) if is_builtin(record, "Record") and is_builtin(keys, "Mapped"):
            named = member(semantics, file, keys, name, want)
            if any(entity.is_function for entity in named.entities):
                named = named.doubted("whether the record holds that method")
            return replace(named, value=value) if named.entities else None
    return None


def _of_global_interface(
    semantics: Semantics, file: File, ancestor: Instance, name: str, want: Want
) -> Resolution | None:
    for interface in semantics.program.definitions(ancestor.cls.name, file.dialect.family, Role.TYPE):
        if interface.has(Trait.INTERFACE) and interface.file.scopes[interface.definition.scope].package == GLOBALS:
            seen = Instance(interface, ancestor.arguments)
            if added := inherited(semantics, seen, name, want):
                return added.through(seen, dispatches=True)
    return None


def _of_outside_interface(receiver: Value) -> Resolution | None:
    """A global interface is one with any of its name outside the checkout, such as `Window`."""
    cls = class_of(receiver)
    is_open = cls and cls.has(Trait.INTERFACE) and cls.has(Trait.PARTIAL)
    return outside() if cls and is_open and cls.file.scopes[cls.definition.scope].package == GLOBALS else None


def _by_index_signature(semantics: Semantics, receiver: Value) -> Resolution | None:
    """That of an array or a string is for numbers alone."""
    is_numbered = any(is_builtin(ancestor, "ArrayLike") for ancestor in ancestry(semantics, receiver))
    element = None if is_numbered else by_index_signature(semantics, receiver)
    return None if element is None else outside(element)
