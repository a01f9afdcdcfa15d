"""Finds a member of any value: in the classes above an object, in a module, or in a package."""

from collections.abc import Iterator, Sequence

from xreftui.semantics.bindings import meaning_of, wanted
from xreftui.semantics.classes import ancestry, class_of, descends, owner_of, parts, unseen_ancestors
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.modules import module_member, package_member
from xreftui.semantics.resolution import Resolution, either, one_of, one_symbol, outside, unknown
from xreftui.semantics.signatures import has_same_parameters
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Module,
    Outside,
    Package,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    name_of,
)
from xreftui.syntax.tree import NOWHERE, Sort, Trait, Want


def member(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution:
    """`file` is the one that asks."""
    if special := semantics.rules(file).member(file, receiver, name, want):
        return special
    match receiver:
        case Unknown(because):
            return unknown(name, because)
        case Module():
            return module_member(semantics, file, receiver, name, want)
        case Package(package):
            return package_member(semantics, file, package, name, want)
        case Foreign():
            return _member_of_foreign(file, receiver, name, want)
        case Union(options) if options:
            ways = [member(semantics, file, option, name, want) for option in options]
            names = " or ".join(f"`{name_of(option)}`" for option in options[:3] if name_of(option))
            return either(ways, f"whether it is a {names}" if names else "which of several types it has")
        case Intersection(several):
            ways = [member(semantics, file, part, name, want) for part in several]
            return min(ways, key=lambda way: (not way.entities, not way.unknown))
    return _member_of_object(semantics, file, receiver, name, want)


def _member_of_foreign(file: File, receiver: Foreign, name: str, want: Want) -> Resolution:
    """In a dynamic language, a variable outside the checkout may hold an object from inside it."""
    is_plain = receiver.is_module or want is Want.TYPE or not file.dialect.dynamic
    found = outside(Foreign(f"{receiver.name}.{name}") if is_plain else UNKNOWN)
    return found if receiver.is_module else found.through(Outside(receiver.name, is_exact=True), dispatches=False)


def _member_of_object(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution:
    found = (
        inherited(semantics, receiver, name, want)
        or semantics.rules(file).missing_member(file, receiver, name, want)
        or _added_from_outside(semantics, file, receiver, name, want)
        or _missing(semantics, file, receiver, name)
    )
    if found.receiver is not None:
        return found
    return found.through(receiver, dispatches=not isinstance(receiver, Static))


def inherited(semantics: Semantics, receiver: Value, name: str, want: Want) -> Resolution | None:
    """A member that the class of an object, or a class itself, declares or inherits."""
    instance = receiver.instance if isinstance(receiver, Static) else receiver
    if not isinstance(instance, Instance):
        return None
    return _in_class(semantics, instance.cls, name, want, isinstance(receiver, Static))


@query(in_cycle=None)
def _in_class(semantics: Semantics, cls: Entity, name: str, want: Want, is_static: bool) -> Resolution | None:
    if want is Want.TYPE and (own := _declared(semantics, cls, name, want, is_static)):
        return own  # without a look at its bases, which may name it
    return first_among(semantics, ancestry(semantics, Instance(cls)), name, want, is_static)


def first_among(
    semantics: Semantics, ancestors: Sequence[Value], name: str, want: Want, is_static: bool = False
) -> Resolution | None:
    """The member in the first of some classes that has one."""
    for position, ancestor in enumerate(ancestors):
        cls = class_of(ancestor)
        if cls is None or not (found := _declared(semantics, cls, name, want, is_static)):
            continue
        if position and found.certain:
            if not (heritable := list(filter(semantics.rules(cls.file).is_inherited, found.certain))):
                continue
            found = found.keeping([*heritable, *found.candidates])
        if cls.file.dialect.inherits_overloads and wanted(found.certain[:1], Want.FUNCTION):
            return one_symbol(_with_inherited_overloads(semantics, found.certain, ancestors[position + 1 :]))
        if found.certain and all(entity.has(Trait.IMPLIED) for entity in found.certain):
            above = (
                _declared(semantics, c, name, want, is_static) for c in map(class_of, ancestors[position + 1 :]) if c
            )
            same = [entity for way in above if way for entity in way.certain if not entity.file.is_prelude]
            return one_symbol([*found.certain, *same])
        unseen = [earlier for earlier in ancestors[:position] if not isinstance(earlier, Instance)]
        if unseen and cls.file.dialect.dynamic and cls.file.is_prelude:
            return None
        if unseen and cls.file.dialect.dynamic and not cls.has(Trait.INTERFACE):
            return found.doubted(f"whether `{name_of(unseen[0]) or 'a base'}` has `{name}` too")
        return found
    return None


def declared_in(semantics: Semantics, cls: Entity, name: str) -> list[Entity]:
    """Its own members of one name, in any of its parts."""
    written = [
        entity
        for part in parts(semantics, cls)
        if part.definition.body != NOWHERE
        for entity in part.file.bound(part.definition.body, name)
        if entity.sort is not Sort.TYPE_PARAMETER and not entity.has(Trait.UNBOUND)
    ]
    return [*written, *semantics.rules(cls.file).generated_members(cls, name)]


def _declared(semantics: Semantics, cls: Entity, name: str, want: Want, is_static: bool) -> Resolution | None:
    bound = declared_in(semantics, cls, name)
    if cls.file.dialect.separate_statics:
        bound = [entity for entity in bound if entity.is_type or _is_static(entity) == is_static]
    found = meaning_of(semantics, bound, want) if bound else None
    if not found or len(holders := {entity.parent for entity in found.certain}) < 2 or cls.file.dialect.overloads:
        return found
    # Several extensions have it. One that implements nothing comes before those that do.
    inherent = [entity for entity in found.certain if (parent := entity.parent) and not parent.definition.bases]
    if inherent or all(holder and holder.sort is Sort.TYPE for holder in holders):
        return one_symbol(inherent or found.certain)
    return one_of(found.certain, f"which implementation of `{name}` applies")


def _is_static(entity: Entity) -> bool:
    return entity.has(Trait.STATIC) or entity.sort is Sort.ENUMERATOR


def _with_inherited_overloads(semantics: Semantics, own: Sequence[Entity], above: Sequence[Value]) -> list[Entity]:
    overloads = list(own)
    for cls in filter(None, map(class_of, above)):
        inheritable = wanted(declared_in(semantics, cls, own[0].name), Want.FUNCTION)
        overloads += [
            base
            for base in inheritable
            if not base.has(Trait.CONSTRUCTOR)
            and semantics.rules(base.file).is_inherited(base)
            and not any(_replaces(semantics, near, base) for near in overloads)
        ]
    return overloads


def _replaces(semantics: Semantics, near: Entity, base: Entity) -> bool:
    """Like methods of two interfaces, neither of which extends the other, are both inherited."""
    own, other = near.parent, base.parent
    are_apart = (
        own
        and other
        and own.has(Trait.INTERFACE)
        and other.has(Trait.INTERFACE)
        and not descends(semantics, own, other)
    )
    return not are_apart and has_same_parameters(semantics, near, base)


def _added_from_outside(semantics: Semantics, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
    """An extension function, or a method of an extension that is for no one class."""
    if not (file.dialect.has_extensions or file.dialect.has_extension_functions):
        return None
    instance = receiver.instance if isinstance(receiver, Static) else receiver
    applicable = dict(_applicable_extensions(semantics, file, instance, name, want))
    if not applicable:
        return None
    sure = [entity for entity, is_sure in applicable.items() if is_sure]
    if len(sure) < len(applicable) or unseen_ancestors(semantics, instance):
        own = [entity for entity in applicable if not entity.file.is_prelude]
        return one_of(own, f"whether `{name_of(instance) or 'its type'}` has a `{name}` of its own") if own else None
    is_one_set = file.dialect.overloads or len(sure) == 1
    return one_symbol(sure) if is_one_set else one_of(sure, f"which implementation of `{name}` applies")


def _applicable_extensions(
    semantics: Semantics, file: File, instance: Value, name: str, want: Want
) -> Iterator[tuple[Entity, bool]]:
    """Each with whether it certainly applies."""
    for entity in wanted(members_from_outside(semantics, file.dialect.family, name), want):
        if entity.definition.receiver is not None:
            subject = semantics.type_of(entity.file, entity.definition.receiver)
        else:
            subject = owner_of(semantics, entity) or UNKNOWN
        if (is_sure := _applies(semantics, subject, instance)) is not None:
            yield entity, is_sure


def members_from_outside(semantics: Semantics, family: str, name: str) -> list[Entity]:
    """The extension functions of a name, and the members of extensions."""
    key, program = ("extensions", family, name), semantics.program
    if key not in semantics.searches:
        namesakes = [*program.definitions(name, family), *program.prelude_definitions(name, family)]
        semantics.searches[key] = [entity for entity in namesakes if _extends_a_type(entity)]
    members: list[Entity] = semantics.searches[key]
    return members


def _extends_a_type(entity: Entity) -> bool:
    if entity.definition.receiver is not None:
        return entity.sort is not Sort.EXTENSION
    return entity.is_member and (parent := entity.parent) is not None and parent.sort is Sort.EXTENSION


def _applies(semantics: Semantics, subject: Value, instance: Value) -> bool | None:
    """Whether an extension of `subject` certainly applies to an object. None if it certainly does not."""
    if isinstance(subject, Function | Module):  # of that one object
        return True if subject == instance else None
    cls, own = class_of(subject), class_of(instance)
    if cls and cls.sort is Sort.TYPE_PARAMETER:
        return not cls.definition.bases
    if cls and own and descends(semantics, own, cls):
        return True
    if cls and not (cls.file.is_prelude and unseen_ancestors(semantics, instance)):
        return None
    if isinstance(subject, Outside) and own and not own.file.is_prelude and not unseen_ancestors(semantics, instance):
        return None
    return False


def _missing(semantics: Semantics, file: File, receiver: Value, name: str) -> Resolution:
    """A member that was not found lies outside the checkout only if some class of the receiver does."""
    instance = receiver.instance if isinstance(receiver, Static) else receiver
    if instance == NULL or not semantics.program.catalog.is_whole:
        return unknown(name, "")
    ancestors = ancestry(semantics, instance)
    if hidden := next((ancestor for ancestor in ancestors if isinstance(ancestor, Unknown)), None):
        return unknown(name, hidden.because)
    if not any(_is_from_outside(file, ancestor) for ancestor in ancestors):
        return unknown(name, f"where `{name_of(instance)}` gets `{name}`" if name_of(instance) else "")
    may_be_own = file.dialect.dynamic or any(may_hold_own_type(a) for a in ancestors if _is_from_outside(file, a))
    return outside(UNKNOWN if may_be_own else Outside())


def _is_from_outside(file: File, value: Value) -> bool:
    """The prelude declares only a part of each class. The root class tells nothing of an object."""
    if isinstance(value, Instance):
        return value.cls.file.is_prelude and value.cls.name != file.dialect.root_class and value.cls.sort is Sort.TYPE
    return not (isinstance(value, Function) and file.dialect.dynamic)


def constructors(semantics: Semantics, cls: Entity) -> list[Entity]:
    """Those that a call of a class may run."""
    ancestors = ancestry(semantics, Instance(cls)) if cls.file.dialect.inherits_constructors else [Instance(cls)]
    for ancestor in filter(None, map(class_of, ancestors)):
        if own := _own_constructors(semantics, ancestor):
            return own
    return []


@query(in_cycle=[])
def _own_constructors(semantics: Semantics, cls: Entity) -> list[Entity]:
    return [entity for part in parts(semantics, cls) for entity in part.members if entity.has(Trait.CONSTRUCTOR)]
