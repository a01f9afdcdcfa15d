"""What a class consists of, and what stands above it."""

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.memo import query
from xreftui.semantics.program import Role
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Instance,
    Intersection,
    Outside,
    Union,
    Unknown,
    Value,
    explained,
    parts_of,
)
from xreftui.syntax.tree import Sort, Trait


def own_instance(semantics: Semantics, cls: Entity) -> Instance:
    """An object of a class as the class's own code sees it, with its type parameters for arguments."""
    cls = bodies(semantics, cls)[0] if cls.has(Trait.PARTIAL) else cls
    return Instance(cls, tuple(map(Instance, semantics.rules(cls.file).type_parameters(cls))))


def subject_of(semantics: Semantics, body: Entity) -> Value:
    """The type whose members a class or an extension holds."""
    if body.sort is Sort.EXTENSION:
        return _extended(semantics, body)
    return own_instance(semantics, body)


@query(in_cycle=UNKNOWN)
def _extended(semantics: Semantics, extension: Entity) -> Value:
    return explained(semantics.type_of(extension.file, extension.definition.receiver), f"the type `{extension.name}`")


def own_type(semantics: Semantics, file: File, scope: int) -> Value:
    """The type of `this` in a scope."""
    for owner in file.owners_around(scope):
        if owner.sort in CLASS_SORTS:
            return subject_of(semantics, owner)
    return Unknown("the type of `this`")


def bodies(semantics: Semantics, cls: Entity) -> tuple[Entity, ...]:
    """The definitions of a class, which are several if it is partial or reopened. The first stands for them all."""
    return (cls.has(Trait.PARTIAL) and _partial_bodies(semantics, cls)) or (cls,)


@query(in_cycle=())
def _partial_bodies(semantics: Semantics, cls: Entity) -> tuple[Entity, ...]:
    if special := semantics.rules(cls.file).definitions_of_symbol(cls):
        return tuple(special)
    namesakes = semantics.program.definitions(cls.name, cls.file.dialect.family, Role.TYPE)
    path = _full_name(semantics, cls)
    same = [other for other in namesakes if other.has(Trait.PARTIAL) and _full_name(semantics, other) == path]
    return tuple(same) if cls in same else (cls,)


def _full_name(semantics: Semantics, cls: Entity) -> tuple[str, int]:
    packages = (
        semantics.rules(cls.file).package_of(cls.file, at) for at, _ in cls.file.scopes_around(cls.definition.scope)
    )
    package = next((name for name in packages if name is not None), cls.file.path)
    return f"{package} {cls.qualified}", len(cls.definition.type_parameters)


@query(in_cycle=())
def parts(semantics: Semantics, cls: Entity) -> tuple[Entity, ...]:
    """All that holds members of a class: its bodies, and then its extensions."""
    own = bodies(semantics, cls)
    if not (cls.file.dialect.has_extensions and cls.name) or cls.sort is Sort.TYPE_PARAMETER:
        return own
    family = cls.file.dialect.family
    namesakes = semantics.program.definitions(cls.name, family, Role.TYPE)
    if cls.file.is_prelude:
        namesakes = [*semantics.program.prelude_definitions(cls.name, family), *namesakes]
    extensions = [entity for entity in namesakes if entity.sort is Sort.EXTENSION]
    return (*own, *(extension for extension in extensions if class_of(_extended(semantics, extension)) in own))


def class_of(value: Value) -> Entity | None:
    return value.cls if isinstance(value, Instance) else None


@query(in_cycle=[])
def bases(semantics: Semantics, cls: Entity) -> list[Value]:
    """The direct ones, or the bounds of a type parameter, in terms of the class's own type parameters."""
    found: list[Value] = []
    for part in parts(semantics, cls):
        renamed = _in_terms_of(semantics, part, cls)
        for term in part.definition.bases:
            base = explained(semantics.type_of(part.file, term), f"a base of `{cls.name}`")
            several = parts_of(base) if isinstance(base, Intersection | Union) else (base,)
            found += [substitute(each, renamed) for each in several]
    return found


def _in_terms_of(semantics: Semantics, part: Entity, cls: Entity) -> Bindings:
    """An extension has type parameters of its own, which stand for those of its class."""
    if part is cls:
        return {}
    written = part.definition.type_parameters if part.sort is Sort.TYPE else None
    theirs = [Instance(part.file.entity(at)) for at in written] if written else parts_of(subject_of(semantics, part))
    pairs = zip(theirs, own_instance(semantics, cls).arguments, strict=False)
    return {a.cls: b for a, b in pairs if isinstance(a, Instance) and a.cls.sort is Sort.TYPE_PARAMETER}


@query(in_cycle=[])
def _own_ancestry(semantics: Semantics, cls: Entity) -> list[Value]:
    rules, own = semantics.rules(cls.file), own_instance(semantics, cls)
    direct = bases(semantics, cls)
    ancestries = [ancestry(semantics, base) for base in direct]
    order = rules.linearise(own, direct, ancestries) or [own, *_each_before_its_bases(ancestries)]
    root = rules.builtin(name) if (name := cls.file.dialect.root_class) else None
    if root is None or root is cls:
        return order
    return [*(ancestor for ancestor in order if class_of(ancestor) is not root), Instance(root)]


def _each_before_its_bases(ancestries: list[list[Value]]) -> list[Value]:
    """Depth first, but a class that is reached twice has the later place."""
    if len(ancestries) == 1:
        return ancestries[0]
    order: dict[object, Value] = {}
    for ancestor in (ancestor for ancestors in ancestries for ancestor in ancestors):
        key = class_of(ancestor) or ancestor
        order[key] = order.pop(key, ancestor)
    return list(order.values())


def ancestry(semantics: Semantics, value: Value) -> list[Value]:
    """The type of an object and all above it, in the order in which members are sought, with their type arguments."""
    if not isinstance(value, Instance):
        return [value]
    ancestors = _own_ancestry(semantics, value.cls) or [value]
    bindings = bindings_of(semantics, value)
    return [substitute(ancestor, bindings) for ancestor in ancestors] if bindings else ancestors


def bindings_of(semantics: Semantics, instance: Instance) -> Bindings:
    return bind(semantics.rules(instance.cls.file).type_parameters(instance.cls), instance.arguments)


@query(in_cycle={})
def _ancestors_by_class(semantics: Semantics, cls: Entity) -> dict[Entity, Instance]:
    return {ancestor.cls: ancestor for ancestor in _own_ancestry(semantics, cls) if isinstance(ancestor, Instance)}


def as_ancestor(semantics: Semantics, value: Value, cls: Entity) -> Instance | None:
    """An object seen as one of a class above its own, if that is one."""
    if isinstance(value, Intersection):
        return next(filter(None, (as_ancestor(semantics, part, cls) for part in value.parts)), None)
    if not isinstance(value, Instance):
        return None
    if value.cls is cls:
        return value
    ancestor = _ancestors_by_class(semantics, value.cls).get(cls)
    seen = substitute(ancestor, bindings_of(semantics, value)) if ancestor else None
    return seen if isinstance(seen, Instance) else None


def descends(semantics: Semantics, cls: Entity, ancestor: Entity) -> bool:
    return cls is ancestor or ancestor in _ancestors_by_class(semantics, cls)


def unseen_ancestors(semantics: Semantics, value: Value) -> list[Outside | Unknown]:
    """Those of which no declaration is at hand, and which so may have any member and any base."""
    return [ancestor for ancestor in ancestry(semantics, value) if isinstance(ancestor, Outside | Unknown)]


def owner_of(semantics: Semantics, member: Entity) -> Value | None:
    """The type that a definition is a member of."""
    parent = member.parent
    return subject_of(semantics, parent) if parent and member.is_member else None
