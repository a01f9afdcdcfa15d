"""Which methods may run in the place of another, since they come before it in the chain of some class."""

from xreftui.languages.ruby.chains import chain_for, chain_of, class_in, is_mixin
from xreftui.languages.ruby.methods import holders_of
from xreftui.languages.ruby.notation import GETTER, SETTER
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import descendants
from xreftui.semantics.values import Unknown, Value


def chains_with(semantics: Semantics, holder: Value) -> list[list[Value]]:
    """Those that a class stands in: its own, or for a module, those of all that mix it in."""
    cls = class_in(holder)
    return _chains_with_module(semantics, cls, holder) if cls and is_mixin(holder) else [chain_for(semantics, holder)]


@query(in_cycle=[])
def _chains_with_module(semantics: Semantics, module: Entity, holder: Value) -> list[list[Value]]:
    heirs = [module, *descendants(semantics, module)]
    chains = (chain_of(semantics, heir, is_singleton) for heir in heirs for is_singleton in (False, True))
    return [chain for chain in chains if holder in chain]


def shared_chains(semantics: Semantics, holder: Value, other: Value) -> list[list[Value]]:
    """Those in which `holder` meets a class above it, or either of the two is mixed in beside the other."""
    chains = [*chains_with(semantics, holder), *(chains_with(semantics, other) if is_mixin(other) else ())]
    return [chain for chain in chains if holder in chain and other in chain]


def overrides(semantics: Semantics, method: Entity, base: Entity) -> bool:
    if not (method.is_function and base.is_function and method.has(base.definition.traits & (GETTER | SETTER))):
        return False
    return any(
        chain.index(holder) < chain.index(above)
        for holder in holders_of(semantics, method)
        for above in holders_of(semantics, base)
        for chain in shared_chains(semantics, holder, above)
    )


def may_have(semantics: Semantics, own: Value, method: Entity) -> bool:
    """Whether `self`, which is `own` or below that, may have a method. A base that is not known may be any."""
    return any(
        shared_chains(semantics, holder, own) or any(isinstance(base, Unknown) for base in chain_for(semantics, holder))
        for holder in holders_of(semantics, method)
    )
