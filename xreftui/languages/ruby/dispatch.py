"""Which methods may run in the place of another, since they come before it in the chain of some class."""

from collections import defaultdict

from xreftui.languages.ruby.chains import bases_of, chain_for, chain_of, class_in, is_mixin, is_of_module
from xreftui.languages.ruby.methods import Methods, holders_of
from xreftui.languages.ruby.notation import GETTER, SETTER
from xreftui.semantics.classes import bodies
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import descendants
from xreftui.semantics.values import Unknown, Value
from xreftui.syntax.tree import Sort


def chains_with(semantics: Semantics, holder: Value) -> list[list[Value]]:
    """Those that a class stands in: its own, or for a module, those of all that mix it in."""
    cls = class_in(holder)
    return _chains_with_module(semantics, cls, holder) if cls and is_mixin(holder) else [chain_for(semantics, holder)]


@query(in_cycle=[])
def _chains_with_module(semantics: Semantics, module: Entity, holder: Value) -> list[list[Value]]:
    heirs, around = [module, *descendants(semantics, module)], module.parent
    if (
        around
        and around.sort is Sort.TYPE
        and holder in bases_of(semantics, outer := bodies(semantics, around)[0]).for_includers
    ):
        heirs += descendants(semantics, outer)
    chains = (chain_of(semantics, heir, is_singleton) for heir in heirs for is_singleton in (False, True))
    return [chain for chain in chains if holder in chain]


def is_unplaced(semantics: Semantics, holder: Value) -> bool:
    """Whether it is a module that nothing is seen to mix in, and that so may be mixed into anything."""
    return is_mixin(holder) and all(map(is_of_module, chains_with(semantics, holder)))


@query(in_cycle={})
def overriders(semantics: Semantics, methods: Methods, name: str, form: int) -> dict[Value, list[Entity]]:
    """For each place in a chain that has the method, the namesakes that come before it in some chain."""
    by_holder = methods.namesakes(name, form).by_holder
    before: dict[Value, list[Entity]] = defaultdict(list)
    for holder, own in by_holder.items():
        chains = (chain for chain in chains_with(semantics, holder) if holder in chain)
        for above in {above for chain in chains for above in chain[chain.index(holder) + 1 :] if above in by_holder}:
            before[above] += own
    return before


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
