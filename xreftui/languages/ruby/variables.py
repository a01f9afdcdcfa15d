"""Finds locals, globals, and the variables of objects and classes."""

from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.languages.ruby.chains import chain_for, class_in, exactly, is_mixin
from xreftui.languages.ruby.dispatch import chains_with, is_unplaced
from xreftui.languages.ruby.methods import Methods, holders_of
from xreftui.languages.ruby.notation import CLASS_VARIABLE, GLOBAL, LOCAL
from xreftui.model.reference import Kind
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside
from xreftui.semantics.values import UNKNOWN, Instance, Unknown, Value
from xreftui.syntax.tree import Sort, Use


def local(file: File, use: Use) -> Resolution:
    """The reader has made sure that there is one."""
    for scope, _ in file.scopes_around(use.scope):
        earlier = [e for e in file.bound(scope, use.name) if e.has(LOCAL) and _is_seen(e, use)]
        if earlier:
            return one_symbol(earlier[-1:])
    return outside()


def _is_seen(local: Entity, use: Use) -> bool:
    return local.definition.offset <= use.offset or use.kind is Kind.COMMENT


def global_variable(semantics: Semantics, name: str) -> Resolution:
    """One that Ruby itself sets, such as `$stdout`, may hold more than the checkout stores in it."""
    own = [entity for entity in semantics.program.definitions(name, "ruby") if entity.has(GLOBAL)]
    return replace(one_symbol(own), value=Unknown(f"what `${name}` holds"))


def _fields(semantics: Semantics, name: str, *, of_classes: bool) -> list[Entity]:
    fields = (entity for entity in semantics.program.definitions(name, "ruby") if entity.sort is Sort.FIELD)
    return [field for field in fields if field.has(CLASS_VARIABLE) == of_classes]


def class_variable(semantics: Semantics, methods: Methods, cls: Entity | None, name: str) -> Resolution:
    if cls is None:
        return one_of(_fields(semantics, name, of_classes=True), f"which class has `@@{name}`")
    return _variable(semantics, methods, Instance(cls), name, True)


def instance_variable(semantics: Semantics, methods: Methods, own: Value, name: str) -> Resolution:
    own = exactly(own)
    if class_in(own):
        return _variable(semantics, methods, own, name, False)
    because = (own.because if isinstance(own, Unknown) else "") or f"which object has `@{name}`"
    fields = _fields(semantics, name, of_classes=False)
    return replace(one_of(fields, because), value=Unknown(because)) if fields else outside()


class _Namesakes(NamedTuple):
    """All the variables of one name."""

    below: dict[Value, list[Entity]]  # for each place in a chain: those of the classes that have it in theirs
    beside: dict[Value, list[Entity]]  # the same, for the modules that are mixed in together with it
    by_holder: dict[Value, list[Entity]]
    unplaced: list[Entity]  # those of the modules that nothing is seen to mix in
    loose: list[Entity]  # those whose class is not known


@query(in_cycle=_Namesakes({}, {}, {}, [], []))
def _namesakes(semantics: Semantics, methods: Methods, name: str, of_classes: bool) -> _Namesakes:
    namesakes = _Namesakes(defaultdict(list), defaultdict(list), defaultdict(list), [], [])
    for field in _fields(semantics, name, of_classes=of_classes):
        holders = holders_of(semantics, field)
        if not holders:
            namesakes.loose.append(field)
        for holder in holders:
            namesakes.by_holder[holder].append(field)
            for above in chain_for(semantics, holder):
                namesakes.below[above].append(field)
            if is_unplaced(semantics, holder):
                namesakes.unplaced.append(field)
            elif is_mixin(holder):
                for other in {other for chain in chains_with(semantics, holder) for other in chain}:
                    namesakes.beside[other].append(field)
    return namesakes


@query(in_cycle=outside())
def _variable(semantics: Semantics, methods: Methods, own: Value, name: str, of_classes: bool) -> Resolution:
    """It is one symbol in the classes above that assign it, and in all below those.

    A class below, or a module that is mixed in beside this one, may share it too.
    """
    namesakes = _namesakes(semantics, methods, name, of_classes)
    assigning = [holder for holder in chain_for(semantics, own) if holder in namesakes.by_holder]
    same = dict.fromkeys(field for holder in assigning for field in namesakes.below[holder])
    met = (holder for chain in chains_with(semantics, own) for holder in chain)
    sharing = [
        *namesakes.below.get(own, ()),
        *namesakes.beside.get(own, ()),
        *(field for holder in met for field in namesakes.by_holder.get(holder, ())),
    ]
    is_typed = bool(same) and all(field in same for field in sharing)
    sharing += _fields(semantics, name, of_classes=of_classes) if is_unplaced(semantics, own) else namesakes.unplaced
    others = tuple(
        dict.fromkeys(field for field in (*sharing, *(() if same else namesakes.loose)) if field not in same)
    )
    because = f"which classes share `@{name}`" if others else ""
    return Resolution(tuple(same), others, because=because, value=None if is_typed else UNKNOWN)
