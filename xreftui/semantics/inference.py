"""Works out what type parameters stand for, by laying a declared type over an actual one."""

from collections.abc import Collection, Sequence

from xreftui.semantics.classes import ancestry, as_ancestor, class_of, owner_of, parts, subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.members import inherited
from xreftui.semantics.signatures import declared_type, paired, unlabelled
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    is_array,
    parts_of,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Want


def signature(semantics: Semantics, file: File, value: Value) -> Function | None:
    """How a value is called, or which lambdas can stand for one of its type."""
    if isinstance(value, Function):
        return value
    if isinstance(value, Union):
        signatures = [found for option in value.options if (found := signature(semantics, file, option))]
        return signatures[0] if len(signatures) == 1 else None
    if special := semantics.rules(file).signature(value):
        return special
    if not file.dialect.call_method or isinstance(value, Static):
        return None
    method = inherited(semantics, value, file.dialect.call_method, Want.FUNCTION)
    return method_of(semantics, method.entities, value) if method else None


def method_of(semantics: Semantics, functions: Sequence[Entity], receiver: Value | None) -> Function:
    """Some functions as a value, with what their receiver says of the type parameters around them."""
    bindings: Bindings = {}
    for function in functions if receiver is not None else ():
        bindings |= receiver_bindings(semantics, function, receiver)
    return Function(tuple(functions), tuple(bindings.items()), receiver)


def receiver_bindings(semantics: Semantics, member: Entity, receiver: Value | None) -> Bindings:
    """What the type parameters of a member's class stand for, in an object that has that member."""
    if receiver is None:
        return {}
    instance = receiver.instance if isinstance(receiver, Static) else receiver
    rules, parent = semantics.rules(member.file), member.parent
    if member.definition.receiver is not None:
        free, pattern = rules.type_parameters(member), semantics.type_of(member.file, member.definition.receiver)
        return unify(semantics, member.file, pattern, instance, free)
    if parent is None or not member.is_member or not (free := rules.type_parameters(parent)):
        return _outer_bindings(semantics, member, instance)
    pattern = subject_of(semantics, parent)
    if isinstance(pattern, Instance) and parent.sort is Sort.TYPE:  # each body of a partial class has its own
        pattern = Instance(pattern.cls, tuple(map(Instance, free)))
    inferred = unify(semantics, member.file, pattern, instance, free)
    if isinstance(receiver, Static):  # the arguments of the call may tell the rest
        return {parameter: bound for parameter, bound in inferred.items() if not isinstance(bound, Unknown)}
    return bind(free, ()) | inferred


def _outer_bindings(semantics: Semantics, member: Entity, instance: Value) -> Bindings:
    """A type that is written in place carries the bindings of the type parameters around it, as its arguments."""
    owner = owner_of(semantics, member)
    seen = as_ancestor(semantics, instance, cls) if owner and (cls := class_of(owner)) else None
    if seen is None or seen.cls.name:
        return {}
    return bind(enclosing_type_parameters(semantics, seen.cls), seen.arguments)


def enclosing_type_parameters(semantics: Semantics, entity: Entity) -> list[Entity]:
    rules, owners = semantics.rules(entity.file), entity.file.owners_around(entity.definition.scope)
    return [parameter for owner in owners for parameter in rules.type_parameters(owner)]


def unify(
    semantics: Semantics,
    file: File,
    pattern: Value,
    actual: Value,
    free: Collection[Entity],
    *,
    skips_unknown: bool = False,
) -> Bindings:
    """What the `free` type parameters in `pattern` must be for `actual` to fit it. Some may be left out."""
    bindings: Bindings = {}
    pending = [(pattern, actual)]
    for pattern, actual in pending:
        if actual == NULL or len(pending) > 100 or (skips_unknown and isinstance(actual, Unknown)):
            continue
        if isinstance(pattern, Instance) and pattern.cls in free:
            bindings[pattern.cls] = union([bindings.get(pattern.cls, NULL), actual])
        elif _mentions(pattern, free):
            pending += _corresponding_parts(semantics, file, pattern, actual, free)
    return bindings


def _mentions(value: Value, free: Collection[Entity]) -> bool:
    if isinstance(value, Function):
        return True
    return class_of(value) in free or any(_mentions(part, free) for part in parts_of(value))


def _corresponding_parts(
    semantics: Semantics, file: File, pattern: Value, actual: Value, free: Collection[Entity]
) -> list[tuple[Value, Value]]:
    match pattern, actual:
        case _, Unknown():
            return [(part, actual) for part in parts_of(pattern)]
        case Union(options), _:
            shaped = [option for option in options if class_of(option) not in free]
            pairs = [pair for option in shaped for pair in _corresponding_parts(semantics, file, option, actual, free)]
            return pairs or [(option, actual) for option in options if option not in shaped]
        case _, Union(options):
            return [(pattern, option) for option in options]
        case (Static(), Static()) | (Product(), Product()):
            return list(zip(parts_of(pattern), parts_of(actual), strict=False))
        case Outside(name), Outside(other) if name == other:
            return list(zip(parts_of(pattern), parts_of(actual), strict=False))
        case Instance(cls, arguments), _ if seen := as_ancestor(semantics, actual, cls):
            return list(zip(arguments, seen.arguments or [UNKNOWN] * len(arguments), strict=False))
        case _, Function() | Static() if expected := signature(semantics, file, pattern):
            passed = _passed_as(semantics, file, actual, expected, free) if isinstance(actual, Function) else actual
            return [(any_result(semantics, expected), any_result(semantics, passed))]
    return []


def _passed_as(
    semantics: Semantics, file: File, function: Function, expected: Function, free: Collection[Entity]
) -> Function:
    """A generic function that is passed by name, as `List::stream` is, learns its types from what it will be given."""
    entity = function.entities[0]
    if len(function.entities) > 1 or not entity.name or file.dialect.dynamic:
        return function
    given = [UNKNOWN if _mentions(type_, free) else type_ for type_ in parameter_types(semantics, expected)]
    bindings: Bindings = {}
    if isinstance(function.receiver, Static) and len(given) == len(entity.parameters) + 1:  # it takes its object first
        bindings = receiver_bindings(semantics, entity, given.pop(0))
    own = semantics.rules(entity.file).type_parameters(entity)
    declared = Product(tuple(declared_type(semantics, parameter) for parameter in entity.parameters if own))
    bindings |= unify(semantics, file, declared, Product(tuple(given)), own, skips_unknown=True)
    return Function(function.entities, tuple((bindings | dict(function.bindings)).items()), function.receiver)


def any_result(semantics: Semantics, callee: Function | Static) -> Value:
    """What a call gives, whatever its arguments."""
    if isinstance(callee, Static):
        return callee.instance
    results = []
    for function in callee.entities:
        unbound = bind(semantics.rules(function.file).type_parameters(function), ())
        results.append(substitute(semantics.result_of(function), unbound | dict(callee.bindings)))
    return union(results)


def call_bindings(
    semantics: Semantics,
    file: File,
    function: Entity,
    known: Bindings,
    free: Sequence[Entity],
    arguments: Sequence[Term],
    *,
    before: int | None = None,
    expected: Term = None,
) -> Bindings:
    """`known`, with what the arguments of a call say of the `free` type parameters. The rest of those are unknown.

    The parameters of a lambda get their types from here, so for the lambda at `before`, it and later ones are left out.
    `expected` is the type that the result is given as.
    """
    free = [parameter for parameter in free if parameter not in known]
    inferred: Bindings = {}
    pairs = zip(arguments, paired(function, arguments), strict=True) if free else ()
    for position, (argument, parameter) in enumerate(pairs):
        given = unlabelled(argument)
        is_withheld = (
            before is not None and position >= before and (position == before or isinstance(given, terms.Defined))
        )
        if parameter is None or is_withheld:
            continue
        pattern = substitute(declared_type(semantics, parameter), known)
        if _mentions(pattern, free):
            if parameter.has(Trait.VARIADIC) and len(arguments) == len(function.definition.parameters):
                pattern = _whole_or_each(semantics, file, parameter, pattern, given)
            for name, bound in unify(semantics, file, pattern, semantics.value_of(file, given), free).items():
                # In a typed language the first argument that tells it is enough.
                is_settled = not file.dialect.dynamic and not isinstance(inferred.get(name, UNKNOWN), Unknown)
                if not (is_settled and isinstance(bound, Unknown)):
                    earlier = inferred.get(name, NULL)
                    inferred[name] = union([earlier, bound]) if is_settled or file.dialect.dynamic else bound
    inferred = _from_bounds(semantics, file, inferred, free) | inferred
    if expected is not None and (untold := [parameter for parameter in free if parameter not in inferred]):
        inferred |= _from_target(semantics, file, function, expected, untold)
    inferred = _from_parameters(semantics, file, function, arguments, free, inferred, before) | inferred
    widened = {parameter: semantics.rules(file).type_argument(bound) for parameter, bound in inferred.items()}
    return bind(free, ()) | widened | known


def _whole_or_each(semantics: Semantics, file: File, variadic: Entity, each: Value, argument: Term) -> Value:
    """The type that a lone variadic argument is passed as. An array stands for them all."""
    whole = semantics.rules(variadic.file).variadic(variadic, each)
    may_be_whole = file.dialect.spreads_arrays and is_array(whole) and not is_array(each)
    return whole if may_be_whole and is_array(semantics.value_of(file, argument)) else each


def _from_target(
    semantics: Semantics, file: File, function: Entity, expected: Term, free: Sequence[Entity]
) -> Bindings:
    """In `List<Pool> all = empty()`, the variable's type tells that of the elements."""
    result = owner_of(semantics, function) if function.has(Trait.CONSTRUCTOR) else semantics.result_of(function)
    if result is None or not _mentions(result, free):
        return {}
    target = semantics.type_of(file, expected)
    seen = as_ancestor(semantics, result, cls) if (cls := class_of(target)) and class_of(result) not in free else None
    return unify(semantics, file, seen or result, target, free, skips_unknown=True)


def _from_parameters(
    semantics: Semantics,
    file: File,
    function: Entity,
    arguments: Sequence[Term],
    free: Sequence[Entity],
    inferred: Bindings,
    before: int | None,
) -> Bindings:
    """Failing all else, a type parameter is what a function that is passed declares for its own parameter."""
    untold = [parameter for parameter in free if parameter not in inferred]
    bindings: Bindings = {}
    pairs = zip(arguments[:before], paired(function, arguments), strict=False) if untold else ()
    for argument, parameter in pairs:
        wanted = signature(semantics, file, declared_type(semantics, parameter)) if parameter else None
        given = semantics.value_of(file, unlabelled(argument)) if wanted and len(wanted.entities) == 1 else None
        if wanted and isinstance(given, Function) and len(given.entities) == 1:
            patterns, actuals = parameter_types(semantics, wanted), parameter_types(semantics, given)
            if isinstance(given.receiver, Static) and len(actuals) + 1 == len(patterns):  # it takes its object first
                actuals.insert(0, given.receiver.instance)
            bindings |= unify(semantics, file, Product(tuple(patterns)), Product(tuple(actuals)), untold)
    return bindings


def parameter_types(semantics: Semantics, function: Function) -> list[Value]:
    entity = function.entities[0]
    bindings = bind(semantics.rules(entity.file).type_parameters(entity), ()) | dict(function.bindings)
    return [substitute(declared_type(semantics, parameter), bindings) for parameter in entity.parameters]


def _from_bounds(semantics: Semantics, file: File, inferred: Bindings, free: Sequence[Entity]) -> Bindings:
    """In `<T, L extends List<T>>`, what `L` is tells what `T` is."""
    found: Bindings = {}
    for parameter, actual in inferred.items():
        for term in parameter.definition.bases:
            bound = semantics.type_of(parameter.file, term)
            found |= unify(semantics, file, bound, actual, [other for other in free if other not in inferred])
    return found


def single_abstract_method(semantics: Semantics, value: Value) -> Function | None:
    """Of an interface that a lambda can stand for, in the languages that allow it."""
    if not (isinstance(value, Instance) and value.cls.has(Trait.INTERFACE)):
        return None
    for cls in filter(None, map(class_of, ancestry(semantics, value))):
        methods = [member for part in parts(semantics, cls) for member in part.members if member.is_function]
        if abstract := [method for method in methods if method.has(Trait.DECLARATION) and cls.has(Trait.INTERFACE)]:
            return method_of(semantics, abstract, value) if len(abstract) == 1 else None
    return None
