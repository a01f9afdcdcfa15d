"""Finds locals, globals, and the variables of objects and classes."""

from msgspec.structs import replace

from xreftui.languages.ruby.chains import chain_of, class_in, exactly, is_mixin
from xreftui.languages.ruby.dispatch import chains_with, shared_chains
from xreftui.languages.ruby.methods import holders_of
from xreftui.languages.ruby.notation import CLASS_VARIABLE, GLOBAL, LOCAL
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside
from xreftui.semantics.values import UNKNOWN, Instance, Static, Unknown, Value
from xreftui.syntax.tree import Sort, Use


def local(file: File, use: Use) -> Resolution:
    """The reader has made sure that there is one."""
    for scope, _ in file.scopes_around(use.scope):
        earlier = [e for e in file.bound(scope, use.name) if e.has(LOCAL) and e.definition.offset <= use.offset]
        if earlier:
            return one_symbol(earlier[-1:])
    return outside()


def global_variable(semantics: Semantics, name: str) -> Resolution:
    """One that Ruby itself sets, such as `$stdout`, may hold more than the checkout stores in it."""
    own = [entity for entity in semantics.program.definitions(name, "ruby") if entity.has(GLOBAL)]
    return replace(one_symbol(own), value=Unknown(f"what `${name}` holds"))


def _fields(semantics: Semantics, name: str, *, of_classes: bool) -> list[Entity]:
    fields = (entity for entity in semantics.program.definitions(name, "ruby") if entity.sort is Sort.FIELD)
    return [field for field in fields if field.has(CLASS_VARIABLE) == of_classes]


def class_variable(semantics: Semantics, cls: Entity | None, name: str) -> Resolution:
    if cls is None:
        return one_of(_fields(semantics, name, of_classes=True), f"which class has `@@{name}`")
    return _variable(semantics, cls, False, name, True)


def instance_variable(semantics: Semantics, own: Value, name: str) -> Resolution:
    own = exactly(own)
    if cls := class_in(own):
        return _variable(semantics, cls, isinstance(own, Static), name, False)
    because = (own.because if isinstance(own, Unknown) else "") or f"which object has `@{name}`"
    fields = _fields(semantics, name, of_classes=False)
    return replace(one_of(fields, because), value=Unknown(because)) if fields else outside()


@query(in_cycle=outside())
def _variable(semantics: Semantics, cls: Entity, is_singleton: bool, name: str, of_classes: bool) -> Resolution:
    """It is one symbol in the classes above that assign it, and in all below those.

    A class below, or a module that is mixed in beside this one, may share it too.
    """
    chain = chain_of(semantics, cls, is_singleton)
    holders = {field: holders_of(semantics, field) for field in _fields(semantics, name, of_classes=of_classes)}
    assigning = {holder for some in holders.values() for holder in some if holder in chain}
    same = [field for field, some in holders.items() if any(_is_below(semantics, h, assigning) for h in some)]
    own: Value = Static(Instance(cls)) if is_singleton else Instance(cls)
    others = [f for f, some in holders.items() if f not in same and some and _may_meet(semantics, own, some[0])]
    if not same:
        others += [field for field, some in holders.items() if not some]
    because = f"which classes share `@{name}`" if others else ""
    return Resolution(tuple(same), tuple(others), because=because, value=UNKNOWN if others or not same else None)


def _is_below(semantics: Semantics, holder: Value, above: set[Value]) -> bool:
    cls = class_in(holder)
    return cls is not None and not above.isdisjoint(chain_of(semantics, cls, isinstance(holder, Static)))


def _may_meet(semantics: Semantics, own: Value, holder: Value) -> bool:
    """Whether one object may have both in its chain. A module that nothing is seen to mix in may meet any class."""
    is_unplaced = any(is_mixin(link) and len(chains_with(semantics, link)) == 1 for link in (own, holder))
    return is_unplaced or bool(shared_chains(semantics, holder, own))
