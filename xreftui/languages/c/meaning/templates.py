"""Applies templates to their arguments, and finds the specialisations that may stand for one."""

from collections.abc import Sequence

from xreftui.languages.c.meaning.values import is_dependent, is_named, is_type_parameter, settled
from xreftui.languages.c.meaning.written import ends_alike, has_row, head_of, is_defined, is_specialisation, scope_of
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.memo import query
from xreftui.semantics.program import Role
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Instance,
    Outside,
    Product,
    Unknown,
    Value,
    bounded,
    parts_of,
)
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


def type_parameters(entity: Entity) -> list[Entity]:
    """A class that is nested in a template, and is none itself, depends on that template's."""
    while entity.sort is Sort.TYPE and not entity.definition.type_parameters:
        if (parent := entity.parent) is None or parent.sort is not Sort.TYPE:
            break
        entity = parent
    return [entity.file.entity(at) for at in entity.definition.type_parameters]


def template_of(specialisation: Entity) -> list[Entity]:
    """A template need have no definition of its own. Failing even a declaration, the specialisation stands for it."""
    namesakes = (entity for entity in specialisation.file.named(specialisation.name) if entity.sort is Sort.TYPE)
    templates = (entity for entity in namesakes if scope_of(entity) == scope_of(specialisation))
    return [next((entity for entity in templates if not is_specialisation(entity)), specialisation)]


def is_undecided(semantics: Semantics, instance: Value) -> bool:
    """Whether a template's parameter has to be known to tell which specialisation applies."""
    cls = class_of(instance)
    return cls is not None and bool(specialisations(semantics, cls)) and _has_parameter(instance)


def _has_parameter(value: Value) -> bool:
    return is_type_parameter(value) or any(map(_has_parameter, parts_of(value)))


def linearised(semantics: Semantics, own: Instance, ancestries: list[list[Value]]) -> list[Value]:
    """A template may derive from its parameter, or from a member of that. What stands for it has bases in turn."""
    order: dict[object, Value] = {}
    for ancestor in (ancestor for ancestors in ancestries for ancestor in ancestors):
        known = settled(semantics, ancestor)
        for above in ancestry(semantics, ancestor if isinstance(known, Unknown) else known):
            key = class_of(above) or above
            order[key] = order.pop(key, above)
    return [own, *(ancestor for key, ancestor in order.items() if key is not own.cls)]


def applied(semantics: Semantics, file: File, template: Term, written: Sequence[Term]) -> Value:
    """An object of the type `template<written...>`."""
    if not isinstance(template, int):
        return UNKNOWN
    resolution = semantics.resolve(file, template)
    arguments = tuple([semantics.type_of(file, term) for term in written])
    named = next((entity for entity in resolution.certain if entity.sort in (Sort.TYPE, Sort.ALIAS)), None)
    if named is None or is_specialisation(named) or not (is_defined(named) or specialisations(semantics, named)):
        plain = semantics.type_of(file, template)
        return Outside(plain.name, arguments) if isinstance(plain, Outside) and not is_dependent(plain) else UNKNOWN
    instance = instance_of(semantics, named, _with_defaults(semantics, named, arguments))
    return bounded(substitute(instance, receiver_bindings(semantics, named, resolution.receiver)))


def _with_defaults(semantics: Semantics, template: Entity, given: tuple[Value, ...]) -> tuple[Value, ...]:
    """One for each parameter. A pack has all the rest."""
    parameters, arguments = type_parameters(template), list(given)
    if parameters and parameters[-1].has(Trait.VARIADIC) and len(given) >= len(parameters) - 1:
        rest = given[len(parameters) - 1 :]
        is_handed_on = len(rest) == 1 and _is_pack(rest[0])
        return given if is_handed_on else (*given[: len(parameters) - 1], Product(rest))
    for default in _defaults(semantics, template)[len(given) :]:
        arguments.append(substitute(default, bind(parameters, arguments)))
    return tuple(arguments)


@query(in_cycle=[])
def _defaults(semantics: Semantics, template: Entity) -> list[Value]:
    if not (has_row(template) and template.definition.type_parameters):
        return []
    head = head_of(template)
    written = (head.parser.type_in(parameter.default + 1, parameter.end) for parameter in head.template_parameters)
    return [semantics.type_of(template.file, term) for term in written]


@query(in_cycle=[])
def specialisations(semantics: Semantics, template: Entity) -> list[Entity]:
    if not (has_row(template) and template.definition.type_parameters) or template.file.is_prelude:
        return []
    if is_specialisation(template):
        return []
    namesakes = semantics.program.definitions(template.name, "c", Role.TYPE)
    return [
        e for e in namesakes if is_defined(e) and is_specialisation(e) and ends_alike(scope_of(e), scope_of(template))
    ]


def specialised(semantics: Semantics, instance: Instance) -> tuple[Instance, list[Instance]]:
    """The definition that applies to an object, and those that may apply in its place."""
    sure: list[Instance] = []
    possible: list[Instance] = []
    for candidate in specialisations(semantics, instance.cls):
        free, bindings = type_parameters(candidate), Bindings()
        verdict = _all_match(_patterns(semantics, candidate), instance, free, bindings)
        as_candidate = Instance(candidate, tuple(bindings.get(parameter, UNKNOWN) for parameter in free))
        if verdict and not free:
            return as_candidate, []
        if verdict is not False:
            (sure if verdict else possible).append(as_candidate)
    # One that takes anything in fewer places is the more specialised.
    generality = [sum(map(is_type_parameter, _patterns(semantics, option.cls))) for option in sure]
    best = [option for option, count in zip(sure, generality, strict=True) if count == min(generality)]
    return (best[0], [*best[1:], *possible]) if best else (instance, possible)


def _all_match(patterns: list[Value], instance: Instance, free: Sequence[Entity], bindings: Bindings) -> bool | None:
    """The arguments of a template's pack count one by one, and a pack among the patterns takes all the rest."""
    arguments = list(instance.arguments)
    if _is_pack(Instance(type_parameters(instance.cls)[-1])):
        if not (arguments and isinstance(pack := arguments.pop(), Product)):
            return None
        arguments += pack.items
        if patterns and _is_pack(patterns[-1]) and len(arguments) >= len(patterns) - 1:
            arguments[len(patterns) - 1 :] = [Product(tuple(arguments[len(patterns) - 1 :]))]
        if len(arguments) != len(patterns):
            return None if any(map(_is_pack, pack.items)) else False
    verdicts = [matches(*pair, free, bindings) for pair in zip(patterns, arguments, strict=False)]
    return False if False in verdicts else None if None in verdicts or len(verdicts) < len(patterns) else True


def _is_pack(value: Value) -> bool:
    return isinstance(value, Instance) and is_type_parameter(value) and value.cls.has(Trait.VARIADIC)


@query(in_cycle=[])
def _patterns(semantics: Semantics, specialisation: Entity) -> list[Value]:
    return [semantics.type_of(specialisation.file, term) for term in head_of(specialisation).specialised_for]


def matches(pattern: Value, actual: Value, free: Sequence[Entity], bindings: Bindings) -> bool | None:
    """Whether two types are the same, where any type may stand for a `free` parameter. None if that cannot be told."""
    if (parameter := class_of(pattern)) and parameter in free:
        return bindings.setdefault(parameter, actual) == actual or None
    if not (_is_known(pattern) and _is_known(actual)):
        return (pattern == actual and is_type_parameter(actual)) or None
    if _constructor_of(pattern) != _constructor_of(actual):
        is_computed = is_named(pattern, "true", "false") != is_named(actual, "true", "false")
        return None if is_computed or _is_opaque(pattern) or _is_opaque(actual) else False
    pairs = zip(parts_of(pattern), parts_of(actual), strict=False)
    verdicts = [matches(own, other, free, bindings) for own, other in pairs]
    return False if False in verdicts else None if None in verdicts else True


def _is_known(value: Value) -> bool:
    return isinstance(value, Instance | Outside | Product) and not (is_type_parameter(value) or is_dependent(value))


def _is_opaque(value: Value) -> bool:
    """A name from outside the checkout may be an alias of any built-in type."""
    return isinstance(value, Outside) and not value.is_exact


def _constructor_of(value: Value) -> object:
    return value.name if isinstance(value, Outside) else class_of(value)
