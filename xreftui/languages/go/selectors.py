"""Finds `x.name`: the field or method at the shallowest depth of embedding."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.languages.go.names import is_exported
from xreftui.semantics.classes import bases, bindings_of, bodies, class_of, own_instance
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.members import declared_in
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_symbol, outside, unknown
from xreftui.semantics.values import UNKNOWN, Instance, Outside, Unknown, Value, may_hold_own_type, name_of, union
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


class Embedded(NamedTuple):
    """A type whose members another has."""

    type: Value
    interface: Value | None = None  # the outermost one that it is part of
    lends_methods: bool = True  # `type B A` has the fields of A and not its methods


def is_abstract(value: Value) -> bool:
    """Whether it is an interface or a type parameter."""
    cls = class_of(value)
    return cls is not None and (cls.has(Trait.INTERFACE) or cls.sort is Sort.TYPE_PARAMETER)


def defining_type(semantics: Semantics, instance: Instance) -> Value | None:
    """The `A` of `type B A`, or the types that a constraint allows."""
    written = [body for body in bodies(semantics, instance.cls) if body.definition.type is not None]
    if not written:
        return None
    types = union(semantics.type_of(body.file, body.definition.type) for body in written)
    return substitute(types, bindings_of(semantics, instance))


@query(in_cycle=[])
def depths(semantics: Semantics, cls: Entity) -> list[list[Embedded]]:
    """A type itself, then those that it embeds, and so on, in terms of its own type parameters."""
    levels, level = [], [Embedded(own_instance(semantics, cls))]
    seen: set[tuple[Entity, bool]] = set()
    while level:
        kept: list[Embedded] = []
        deeper: list[Embedded] = []
        for embedded in level:  # which grows
            own = embedded.type
            if isinstance(own, Instance) and (own.cls, embedded.lends_methods) in seen:
                continue
            kept.append(embedded)
            if not isinstance(own, Instance):
                continue
            seen.add((own.cls, embedded.lends_methods))
            if not is_abstract(own) and (defining := defining_type(semantics, own)) is not None:
                level.append(Embedded(defining, lends_methods=is_abstract(defining) or not class_of(defining)))
            deeper += _embedded_in(semantics, own, embedded.interface)
        levels.append(kept)
        level = deeper
    return levels


def _embedded_in(semantics: Semantics, own: Instance, interface: Value | None) -> Iterator[Embedded]:
    """A type that a constraint allows lends no members to it. The prelude embeds `more` for what it leaves out."""
    bindings = bindings_of(semantics, own)
    for base in (substitute(base, bindings) for base in bases(semantics, own.cls)):
        if own.cls.file.is_prelude and isinstance(base, Outside) and base.name == "more":
            base = Outside(own.cls.name, own.arguments, is_exact=not is_abstract(own))
        if not is_abstract(own):
            yield Embedded(base)
        elif is_abstract(base) or isinstance(base, Outside | Unknown):
            yield Embedded(base, interface or own)


def select(semantics: Semantics, file: File, receiver: Instance, name: str) -> Resolution | None:
    """An unexported name is another name in each package."""
    found = _select(semantics, receiver.cls, name, None if is_exported(name) else file.folder)
    if found is None or found.receiver is None or not (bindings := bindings_of(semantics, receiver)):
        return found
    value = None if found.value is None else substitute(found.value, bindings)
    return replace(found, receiver=substitute(found.receiver, bindings), value=value)


@query(in_cycle=None)
def _select(semantics: Semantics, cls: Entity, name: str, folder: str | None) -> Resolution | None:
    unseen: list[Embedded] = []  # at lesser depths. One at the same depth cannot have it too
    for level in depths(semantics, cls):
        for embedded in level:
            if found := _declared_by(semantics, embedded, name, folder):
                is_hidable = unseen and not embedded.interface and not any(e.file.is_prelude for e in found.entities)
                return _unless_hidden(found, unseen[0].type, name) if is_hidable else found
        unseen += [embedded for embedded in level if _may_have(embedded.type, name)]
    return _among_unseen(unseen, name) if unseen else None


def _may_have(type_: Value, name: str) -> bool:
    return isinstance(type_, Unknown) or (isinstance(type_, Outside) and is_exported(name))


def _unless_hidden(found: Resolution, unseen: Value, name: str) -> Resolution:
    return found.doubted(f"whether `{name_of(unseen) or 'an embedded type'}` has `{name}` too")


def _among_unseen(unseen: list[Embedded], name: str) -> Resolution:
    if hidden := next((embedded.type for embedded in unseen if isinstance(embedded.type, Unknown)), None):
        return unknown(name, hidden.because)
    holds_own = any(may_hold_own_type(embedded.type) for embedded in unseen)
    receiver = union(embedded.interface or embedded.type for embedded in unseen)
    return outside(UNKNOWN if holds_own else Outside()).through(receiver, dispatches=True)


def _declared_by(semantics: Semantics, embedded: Embedded, name: str, folder: str | None) -> Resolution | None:
    own = embedded.type
    if not isinstance(own, Instance) or own.cls.sort is Sort.TYPE_PARAMETER:
        return None
    if folder is not None and (own.cls.file.is_prelude or own.cls.file.folder != folder):
        return None
    members = [m for m in declared_in(semantics, own.cls, name) if embedded.lends_methods or not m.is_function]
    if members:
        return one_symbol(members).through(embedded.interface or own, dispatches=is_abstract(own))
    return None if is_abstract(own) else _embedded_field(semantics, own, name)


def _embedded_field(semantics: Semantics, struct: Instance, name: str) -> Resolution | None:
    """It has the name of its type, and changes its name with that, so the two are one symbol."""
    for body in bodies(semantics, struct.cls):
        for base in body.definition.bases:
            if (use := _name_in(base)) is not None and body.file.uses[use].name == name:
                value = substitute(semantics.type_of(body.file, base), bindings_of(semantics, struct))
                return replace(semantics.resolve(body.file, use), value=value, receiver=struct, dispatches=False)
    return None


def _name_in(type_: Term) -> int | None:
    match type_:
        case terms.Special(operands=(inner,)) | terms.Applied(inner):
            return _name_in(inner)
    return type_ if isinstance(type_, int) else None
