"""Which namesakes a C# name can mean, and which members are one symbol or override one another."""

from itertools import pairwise, zip_longest

from xreftui.languages.csharp.conversions import identity
from xreftui.languages.csharp.facts import (
    BY_REFERENCE,
    DELEGATE,
    FIRST_HEAD,
    HIDDEN,
    POSITIONAL,
    PROTECTED,
    RECORD,
    REPEATABLE,
)
from xreftui.languages.csharp.methods import is_method
from xreftui.model.reference import Kind
from xreftui.semantics.classes import (
    ancestry,
    as_ancestor,
    bases,
    class_of,
    descends,
    own_instance,
    parts,
)
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.members import declared_in, inherited
from xreftui.semantics.overrides import class_of_member, descendants
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import NULL, Instance, Value
from xreftui.semantics.variables import held_by
from xreftui.syntax.tree import Sort, Trait, Use, Want


def can_mean(semantics: Semantics, file: File, use: Use, entity: Entity) -> bool:
    return (
        _has_arity(use, entity)
        and _is_invocable_if_invoked(semantics, use, entity)
        and is_accessible(semantics, file, use, entity)
    )


def _has_arity(use: Use, entity: Entity) -> bool:
    """`Pool` and `Pool<T>` are two names. A method's type arguments may be left out."""
    given = len(use.type_arguments)
    return given == len(entity.definition.type_parameters) or (not given and entity.is_function)


def _is_invocable_if_invoked(semantics: Semantics, use: Use, entity: Entity) -> bool:
    if use.arguments is None or use.want is Want.TYPE or is_method(entity):
        return True
    if entity.is_type or entity.sort in (Sort.NAMESPACE, Sort.ENUMERATOR):
        return False
    cls = class_of(declared_type(semantics, entity)) if entity.is_member else None
    return cls is None or cls.has(DELEGATE)


def is_accessible(semantics: Semantics, file: File, use: Use, entity: Entity) -> bool:
    """A doc comment may name anything, and a base reaches a protected override of its own member."""
    owner = (
        class_of_member(semantics, entity) if entity.has(HIDDEN | PROTECTED) and not entity.file.is_prelude else None
    )
    if owner is None or use.kind is Kind.COMMENT:
        return True
    around = (own_instance(semantics, cls).cls for cls in file.owners_around(use.scope) if cls.sort is Sort.TYPE)
    if not entity.has(PROTECTED):
        return owner in around
    is_override = entity.has(Trait.OVERRIDES)
    return any(descends(semantics, cls, owner) or (is_override and descends(semantics, owner, cls)) for cls in around)


def has_signature_of(semantics: Semantics, method: Entity, base: Entity, cls: Entity) -> bool:
    """As members of `cls`, which is at or below the classes of both."""
    if is_method(method) != is_method(base):
        return False
    own, other = method.definition, base.definition
    if (len(own.parameters), len(own.type_parameters)) != (len(other.parameters), len(other.type_parameters)):
        return False
    rules = semantics.rules(method.file)
    renamed = bind(rules.type_parameters(base), [Instance(parameter) for parameter in rules.type_parameters(method)])

    def types(function: Entity) -> list[Value]:
        owner = class_of_member(semantics, function)
        seen = as_ancestor(semantics, own_instance(semantics, cls), owner) if owner else None
        bindings = renamed | (
            receiver_bindings(semantics, function, seen) if function.definition.receiver is None else {}
        )
        extended = (
            []
            if function.definition.receiver is None
            else [semantics.type_of(function.file, function.definition.receiver)]
        )
        return [
            substitute(type_, bindings) for type_ in (*extended, *(held_by(semantics, p) for p in function.parameters))
        ]

    if any(a.has(BY_REFERENCE) != b.has(BY_REFERENCE) for a, b in zip(method.parameters, base.parameters, strict=True)):
        return False
    pairs = zip_longest(types(method), types(base), fillvalue=NULL)
    return all(identity(semantics, *pair) is not Fit.NO for pair in pairs)


def overrides(semantics: Semantics, method: Entity, base: Entity) -> bool:
    """A class's member is overridden only by one that says so. An interface's is implemented by any that is public."""
    cls, above = class_of_member(semantics, method), class_of_member(semantics, base)
    if cls is None or above is None or cls is above or method.is_type or not base.has(Trait.VIRTUAL):
        return False
    if method.definition.bases:
        named = class_of(semantics.type_of(method.file, method.definition.bases[0]))
        return named is above and _implements(semantics, method, base, cls)
    if not above.has(Trait.INTERFACE):
        return (
            method.has(Trait.OVERRIDES)
            and descends(semantics, cls, above)
            and not _is_hidden_between(semantics, method, cls, above)
            and has_signature_of(semantics, method, base, cls)
        )
    if cls.has(Trait.INTERFACE) or method.has(HIDDEN | PROTECTED | Trait.CONSTRUCTOR):
        return False
    classes = filter(None, map(class_of, ancestry(semantics, Instance(cls))[1:])) if method.has(Trait.OVERRIDES) else ()
    virtuals = (m for c in classes if not c.has(Trait.INTERFACE) for m in declared_in(semantics, c, method.name))
    first = [
        virtual for virtual in virtuals if not virtual.has(Trait.OVERRIDES) and overrides(semantics, method, virtual)
    ]
    if any(overrides(semantics, virtual, base) for virtual in first):
        return True
    if _lists(semantics, cls, above):
        return _implements(semantics, method, base, cls)
    heirs = (heir for heir in descendants(semantics, cls) if _lists(semantics, heir, above))
    return any(_inherits(semantics, heir, method) and _implements(semantics, method, base, heir) for heir in heirs)


def _lists(semantics: Semantics, cls: Entity, interface: Entity) -> bool:
    """Only a class that has an interface among its own bases says anew which members implement it."""
    direct = filter(None, map(class_of, bases(semantics, cls)))
    return any(base.has(Trait.INTERFACE) and descends(semantics, base, interface) for base in direct)


def _inherits(semantics: Semantics, heir: Entity, method: Entity) -> bool:
    own = inherited(semantics, Instance(heir), method.name, Want.VALUE)
    return own is not None and method in own.entities


def _implements(semantics: Semantics, method: Entity, base: Entity, cls: Entity) -> bool:
    """Unless the class implements that member explicitly."""
    if not method.definition.bases:
        rivals = (other for part in parts(semantics, cls) for other in part.file.bound(part.definition.body, base.name))
        if any(other.is_member and other.definition.bases and overrides(semantics, other, base) for other in rivals):
            return False
    return has_signature_of(semantics, method, base, cls)


def _is_hidden_between(semantics: Semantics, method: Entity, cls: Entity, above: Entity) -> bool:
    """A `new virtual` member begins a chain of overrides of its own."""
    for ancestor in filter(None, map(class_of, ancestry(semantics, Instance(cls))[1:])):
        if ancestor is not above and descends(semantics, ancestor, above):
            fresh = (m for m in declared_in(semantics, ancestor, method.name) if not m.has(Trait.OVERRIDES | HIDDEN))
            if any(has_signature_of(semantics, method, other, cls) for other in fresh):
                return True
    return False


def definitions_of_method(semantics: Semantics, method: Entity) -> list[Entity]:
    """The halves of a partial method, and its definitions in the branches of an `#if`."""
    cls = class_of_member(semantics, method)
    if cls is None or method.has(Trait.UNBOUND):
        return [method]
    namesakes = [other for other in declared_in(semantics, cls, method.name) if other.has(REPEATABLE)]
    heads = [pair for pair in pairwise(namesakes) if pair[0].has(FIRST_HEAD) and method in pair]
    return [
        m
        for m in namesakes
        if m is method or any(m in pair for pair in heads) or has_signature_of(semantics, m, method, cls)
    ]


def definitions_of_property(semantics: Semantics, field: Entity) -> list[Entity] | None:
    """A record's parameter is the property of that name that it inherits, or that its body declares."""
    cls = class_of_member(semantics, field)
    if cls is None or not cls.has(RECORD):
        return None
    above = filter(None, map(class_of, ancestry(semantics, Instance(cls)))) if field.has(POSITIONAL) else [cls]
    root = [other for other in above if other.has(RECORD) and declared_in(semantics, other, field.name)][-1:] or [cls]
    below = (other for heir in descendants(semantics, root[0]) for other in declared_in(semantics, heir, field.name))
    return [*declared_in(semantics, root[0], field.name), *(other for other in below if other.has(POSITIONAL))] or None
