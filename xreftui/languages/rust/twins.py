"""Definitions that stand for one another under different `cfg`s. They are one symbol, since one use means either."""

from xreftui.languages.rust import shapes
from xreftui.languages.rust.candidates import Candidates, Site
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity
from xreftui.semantics.memo import query
from xreftui.semantics.values import UNKNOWN, Instance, Module, Value, name_of
from xreftui.syntax.tree import NOWHERE, Sort


@query(in_cycle=())
def twins_of(candidates: Candidates, entity: Entity) -> tuple[Entity, ...]:
    """With itself. Sound code has a name twice in one scope, or in one type, only under different `cfg`s."""
    file, definition = entity.file, entity.definition
    owner = NOWHERE if entity.sort is Sort.MODULE else file.scopes[definition.scope].owner
    if entity.sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER, Sort.MODULE, Sort.EXTENSION) or file.is_prelude:
        return (entity,)
    if owner == NOWHERE or definition.visible_from:  # the alternatives of a pattern bind one variable
        namesakes = file.bound(definition.scope, entity.name)
    else:
        bodies = _twin_bodies(candidates, file.entity(owner), entity)
        namesakes = [other for body in bodies for other in body.file.bound(body.definition.body, entity.name)]
    at_once = (other for other in namesakes if other.definition.visible_from == definition.visible_from)
    twins = {entity, *(other for other in at_once if _kind(other) is _kind(entity))}
    return tuple(sorted(twins, key=lambda twin: twin.place))


def _kind(entity: Entity) -> Sort:
    return Sort.TYPE if entity.sort is Sort.ALIAS else entity.sort


def _twin_bodies(candidates: Candidates, body: Entity, member: Entity) -> list[Entity]:
    semantics = candidates.semantics
    if body.sort is Sort.EXTENSION:
        cls = class_of(subject := subject_of(semantics, body))
        types = [Instance(twin) for twin in twins_of(candidates, cls)] if cls else [subject]
        namesakes = candidates.namesakes(Site(member.file, 0, member.name, (member.sort,)))
        impls = dict.fromkeys(impl for type_ in types for impl in namesakes.impls_for(type_))
        return [impl for impl in impls if impl is body or _are_twin_impls(candidates, body, impl)]
    if body.sort not in (Sort.MODULE, Sort.NAMESPACE):
        return list(twins_of(candidates, body))
    declarations = candidates.names.modules.declarations(body.file) if body.sort is Sort.MODULE else [body]
    bodies = [body]
    for twin in (twin for declaration in declarations for twin in twins_of(candidates, declaration)):
        module = Module(twin) if twin.definition.value is None else semantics.value_of(twin.file, twin.definition.value)
        bodies += [module.entity] if isinstance(module, Module) and module.entity else []
    return bodies


def _are_twin_impls(candidates: Candidates, impl: Entity, other: Entity) -> bool:
    if bool(impl.definition.bases) != bool(other.definition.bases):
        return False
    subjects = subject_of(candidates.semantics, impl), subject_of(candidates.semantics, other)
    traits = candidates.traits.trait_of(impl), candidates.traits.trait_of(other)
    pairs = [subjects, (traits[0], traits[1])] if traits[0] and traits[1] else [subjects]
    return all(_are_alike(candidates, (impl, other), *pair) for pair in pairs) and not _hides_mutability(pairs)


def _hides_mutability(pairs: list[tuple[Value, Value]]) -> bool:
    """Impls for `&T` and for `&mut T` look alike here."""
    pending = [value for value, _ in pairs]
    for value in pending:
        pending += shapes.type_arguments(value)
    return any(shapes.built_in_name(value) in ("Reference", "Pointer", "Array") for value in pending)


def _are_alike(candidates: Candidates, impls: tuple[Entity, Entity], value: Value, other: Value) -> bool:
    cls, other_cls = class_of(value), class_of(other)
    if cls and other_cls and cls.sort is Sort.TYPE and other_cls in twins_of(candidates, cls):
        other = Instance(cls, shapes.type_arguments(other))
    if name_of(value) != name_of(other) and not (cls and cls.sort is Sort.TYPE_PARAMETER):
        return False
    return all(
        shapes.unify(pattern, actual, dict.fromkeys(shapes.generics_of(impl), UNKNOWN)) is Fit.EXACT
        for impl, pattern, actual in ((impls[0], value, other), (impls[1], other, value))
    )
