"""What a call gives, and what it expects of its arguments."""

from collections.abc import Sequence

from xreftui.semantics.classes import class_of, own_instance
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.inference import call_bindings, method_of, signature
from xreftui.semantics.members import constructors
from xreftui.semantics.overloads import best_overloads, first_overloads
from xreftui.semantics.signatures import declared_type, paired, unlabelled
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Foreign,
    Function,
    Instance,
    Outside,
    Package,
    Static,
    Union,
    Unknown,
    Value,
    bounded,
    may_hold_own_type,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


def call_result(
    semantics: Semantics,
    file: File,
    callee: Value,
    arguments: Sequence[Term],
    type_arguments: Sequence[Term] = (),
    expected: Term = None,
) -> Value:
    if special := semantics.rules(file).call(file, callee, arguments):
        return special
    given = tuple(semantics.type_of(file, term) for term in type_arguments)
    match callee:
        case Unknown():
            return callee
        case Union(options):
            return union(call_result(semantics, file, option, arguments, type_arguments) for option in options)
        case Static(instance):
            return _constructed(semantics, file, instance, arguments, given)
        case Foreign() | Package() | Outside():
            return _result_from_outside(semantics, file, callee, arguments, given)
    if (function := signature(semantics, file, callee)) is None:
        return UNKNOWN
    chosen = signatures_for(semantics, file, function, arguments)
    return bounded(union(_result(semantics, file, entity, function, arguments, given, expected) for entity in chosen))


def signatures_for(semantics: Semantics, file: File, function: Function, arguments: Sequence[Term]) -> list[Entity]:
    choose = best_overloads if file.dialect.overloads else first_overloads
    return choose(semantics, file, function.entities, arguments, function.receiver)


def _result(
    semantics: Semantics,
    file: File,
    entity: Entity,
    function: Function,
    arguments: Sequence[Term],
    given: Sequence[Value],
    expected: Term,
) -> Value:
    if entity.has(Trait.CONSTRUCTOR) and entity.definition.type is None:
        return UNKNOWN
    returned = semantics.result_of(entity)
    if function.receiver is not None and _returns_its_receiver(entity):
        returned = function.receiver.instance if isinstance(function.receiver, Static) else function.receiver
        return semantics.rules(entity.file).result(entity, returned)
    if entity.file.is_prelude and returned == UNKNOWN:
        return returned
    return substitute(returned, _bindings(semantics, file, entity, function, arguments, given, expected))


def _returns_its_receiver(function: Entity) -> bool:
    """A method that returns `this` or `Self` gives the class that it was called on, not the one that it stands in."""
    definition = function.definition
    return isinstance(definition.value if definition.type is None else definition.type, terms.Own)


def _bindings(
    semantics: Semantics,
    file: File,
    entity: Entity,
    function: Function,
    arguments: Sequence[Term],
    given: Sequence[Value],
    expected: Term,
    before: int | None = None,
) -> Bindings:
    rules = semantics.rules(entity.file)
    free = list(rules.type_parameters(entity))
    known = dict(function.bindings) | {p: a for p, a in zip(free, given, strict=False) if not isinstance(a, Unknown)}
    if isinstance(function.receiver, Static) and entity.is_member and (parent := entity.parent):
        free += rules.type_parameters(parent)
    return call_bindings(semantics, file, entity, known, free, arguments, before=before, expected=expected)


def _constructed(
    semantics: Semantics, file: File, instance: Value, arguments: Sequence[Term], given: tuple[Value, ...]
) -> Value:
    if isinstance(instance, Outside):
        return Outside(
            instance.name, given or instance.arguments or _any_own(semantics, file, arguments), is_exact=True
        )
    if not isinstance(instance, Instance) or instance.arguments:
        return instance
    own = own_instance(semantics, instance.cls)
    if given or not own.arguments:
        return Instance(instance.cls, given)
    made = constructor_of(semantics, instance)
    results = [
        substitute(own, _constructor_bindings(semantics, file, entity, made, instance, arguments))
        for entity in (signatures_for(semantics, file, made, arguments) if made.entities else ())
    ]
    return bounded(results[0]) if len(results) == 1 else instance


def constructor_of(semantics: Semantics, instance: Instance) -> Function:
    """In terms of the class's own type parameters, if the object has no type arguments."""
    receiver = instance if instance.arguments else own_instance(semantics, instance.cls)
    return method_of(semantics, constructors(semantics, instance.cls), receiver)


def _constructor_bindings(
    semantics: Semantics,
    file: File,
    entity: Entity,
    made: Function,
    instance: Instance,
    arguments: Sequence[Term],
    expected: Term = None,
    before: int | None = None,
) -> Bindings:
    free = [*semantics.rules(entity.file).type_parameters(entity)]
    if not instance.arguments:
        free += semantics.rules(instance.cls.file).type_parameters(instance.cls)
    known = {parameter: bound for parameter, bound in made.bindings if parameter not in free}
    inferred = call_bindings(semantics, file, entity, known, free, arguments, before=before, expected=expected)
    return inferred | {parameter: substitute(bound, inferred) for parameter, bound in known.items()}


def _any_own(semantics: Semantics, file: File, arguments: Sequence[Term]) -> tuple[Value, ...]:
    """Stands for the type arguments that an outside class may infer from what it is constructed with."""
    values = (semantics.value_of(file, unlabelled(argument)) for argument in arguments)
    return (UNKNOWN,) if any(map(may_hold_own_type, values)) else ()


def _result_from_outside(
    semantics: Semantics, file: File, callee: Value, arguments: Sequence[Term], given: Sequence[Value]
) -> Value:
    """Typed code outside the checkout cannot name a type inside it, so it gives one back only if it was given one."""
    if file.dialect.dynamic or may_hold_own_type(callee) or any(map(may_hold_own_type, given)):
        return UNKNOWN
    return UNKNOWN if _any_own(semantics, file, arguments) else Outside()


def expected_type(semantics: Semantics, file: File, callee: Value, call: int, position: int) -> Value:
    """The type of the parameter that an argument of a call is passed to."""
    use = file.uses[call]
    arguments, given = use.arguments or (), tuple(semantics.type_of(file, term) for term in use.type_arguments)
    instance = callee.instance if isinstance(callee, Static) else None
    if isinstance(instance, Instance):
        instance = Instance(instance.cls, given or instance.arguments)
        if instance.cls.has(Trait.INTERFACE):  # it is made of a lambda
            return instance
        function: Function | None = constructor_of(semantics, instance)
    else:
        function = signature(semantics, file, callee)
    if function is None or not function.entities:
        return UNKNOWN
    types = []
    for entity in signatures_for(semantics, file, function, arguments):
        if (parameter := paired(entity, arguments)[position]) is None:
            return UNKNOWN
        if isinstance(instance, Instance):
            bindings = _constructor_bindings(
                semantics, file, entity, function, instance, arguments, use.expected, position
            )
        else:
            bindings = _bindings(semantics, file, entity, function, arguments, given, use.expected, position)
        types.append(_bound_or_type(semantics, declared_type(semantics, parameter), bindings))
    return union(types)


def _bound_or_type(semantics: Semantics, declared: Value, bindings: Bindings) -> Value:
    """A lambda that is passed as some type parameter has the type that bounds it."""
    cls = class_of(declared)
    if cls and cls.sort is Sort.TYPE_PARAMETER and bindings.get(cls) == UNKNOWN and cls.definition.bases:
        declared = semantics.type_of(cls.file, cls.definition.bases[0])
    return substitute(declared, bindings)


def lambda_parameter(semantics: Semantics, parameter: Entity) -> Value:
    """The type of a parameter that has none declared, from the type that its function is given as."""
    function, file = parameter.parent, parameter.file
    if function is None or function.definition.expected is None:
        return UNKNOWN
    expected = semantics.type_of(file, function.definition.expected)
    options = expected.options if isinstance(expected, Union) else (expected,)
    signatures = [found for option in options if (found := signature(semantics, file, option))]
    position, types = function.definition.parameters.index(parameter.at), []
    for found in signatures:
        for entity in found.entities:
            declared = paired(entity, [None] * (position + 1))[-1]
            unbound = bind(semantics.rules(entity.file).type_parameters(entity), ())
            bindings = unbound | dict(found.bindings)
            types.append(substitute(declared_type(semantics, declared), bindings) if declared else UNKNOWN)
    return union(types) if types else UNKNOWN
