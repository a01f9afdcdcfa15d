"""Chooses among overloads by the number and types of the arguments. Where those do not settle it, several remain."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from xreftui.semantics.classes import ancestry, as_ancestor, bases, class_of, descends, unseen_ancestors
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings, signature
from xreftui.semantics.signatures import declared_type, paired, takes, unlabelled
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    is_array,
    name_of,
)
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


class _Attempt(NamedTuple):
    """One overload, tried on the arguments of a call."""

    function: Entity
    parameters: list[Value]  # the type that each argument is passed as
    fits: list[Fit]
    spreads: bool  # its variadic parameter takes the arguments one by one


def best_overloads(
    semantics: Semantics, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
) -> list[Entity]:
    """Those that the call may mean. If none seems to fit, the types were misread, so none is ruled out."""
    if special := semantics.rules(file).best_overloads(file, functions, arguments, receiver):
        return special
    counted = [function for function in functions if takes(function, arguments)] or list(functions)
    if len(counted) == 1:
        return counted
    attempts = _applicable(semantics, file, counted, arguments, receiver)
    sure = [attempt for attempt in attempts if Fit.MAYBE not in attempt.fits]
    if file.dialect.overloads_in_phases and sure:
        may_convert = any(not name_of(semantics.value_of(file, unlabelled(argument))) for argument in arguments)
        last_phase = min(max(_phase(attempt), may_convert) for attempt in sure)
        attempts = [attempt for attempt in attempts if _phase(attempt) <= last_phase]
    unbeaten = [
        attempt
        for attempt in attempts
        if not any(rival is not attempt and _beats(semantics, file, rival, attempt) for rival in attempts)
    ]
    return list(dict.fromkeys(attempt.function for attempt in unbeaten or attempts)) or counted


def applicability(
    semantics: Semantics, file: File, function: Entity, arguments: Sequence[Term], receiver: Value | None
) -> Fit:
    """That of the argument which fits one function worst."""
    attempts = _applicable(semantics, file, [function], arguments, receiver) if takes(function, arguments) else []
    return max((min(attempt.fits, default=Fit.EXACT) for attempt in attempts), default=Fit.NO)


def first_overloads(
    semantics: Semantics, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
) -> list[Entity]:
    """Where the signatures of one function are tried in order: those up to the first that certainly fits."""
    signatures = [function for function in functions if function.has(Trait.DECLARATION)] or list(functions)
    counted = [function for function in signatures if takes(function, arguments)] or signatures
    if len(counted) == 1:
        return counted
    tried = []
    for attempt in _applicable(semantics, file, counted, arguments, receiver):
        tried.append(attempt.function)
        if Fit.MAYBE not in attempt.fits:
            break
    return list(dict.fromkeys(tried)) or counted


def _applicable(
    semantics: Semantics, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
) -> list[_Attempt]:
    values = [semantics.value_of(file, unlabelled(argument)) for argument in arguments]
    attempts = (attempt for f in functions for attempt in _attempts(semantics, file, f, arguments, values, receiver))
    return [attempt for attempt in attempts if Fit.NO not in attempt.fits]


def _attempts(
    semantics: Semantics,
    file: File,
    function: Entity,
    arguments: Sequence[Term],
    values: list[Value],
    receiver: Value | None,
) -> Iterator[_Attempt]:
    """There are two where an array may be given in the place of the variadic arguments."""
    given = receiver_bindings(semantics, function, receiver)
    bindings: Bindings = {parameter: bound for parameter, bound in given.items() if not isinstance(bound, Unknown)}
    pairs, parameters = paired(function, arguments), function.parameters
    declared = [declared_type(semantics, parameter) if parameter else UNKNOWN for parameter in pairs]
    types = [substitute(type_, bindings) for type_ in declared]
    fits = [fit(semantics, file, value, type_) for value, type_ in zip(values, types, strict=True)]
    for position, written in enumerate(declared):
        if class_of(written) in bindings and not function.has(Trait.CONSTRUCTOR):
            fits[position] = min(fits[position], _fit_fixed(values[position], types[position]))
        elif written == values[position] and _is_type_parameter(written) and file.dialect.overloads_in_phases:
            fits[position] = Fit.SUBTYPE  # in a recursive call its own type parameter is inferred like any other
    variadic = next((parameter for parameter in parameters if parameter.has(Trait.VARIADIC)), None)
    yield _Attempt(function, types, fits, variadic is not None)
    if variadic and file.dialect.spreads_arrays and len(pairs) == len(parameters) and pairs[-1] is variadic:
        array = semantics.rules(function.file).variadic(variadic, types[-1])
        if is_array(array):
            yield _Attempt(function, [*types[:-1], array], [*fits[:-1], fit(semantics, file, values[-1], array)], False)


def _fit_fixed(argument: Value, parameter: Value) -> Fit:
    """Where the receiver has fixed a parameter's type as some type parameter, no object of a class fits that."""
    is_of_class = (cls := class_of(argument)) is not None and cls.sort is Sort.TYPE
    return Fit.NO if is_of_class and _is_type_parameter(parameter) else Fit.EXACT


def _is_type_parameter(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.sort is Sort.TYPE_PARAMETER


def _phase(attempt: _Attempt) -> int:
    """The first in which it may apply: as the arguments are, with conversions, or with variadic arguments."""
    return 2 if attempt.spreads else int(Fit.CONVERTED in attempt.fits)


def _beats(semantics: Semantics, file: File, one: _Attempt, other: _Attempt) -> bool:
    """Whether `one` is chosen over `other` whenever that applies."""
    if file.dialect.overloads_in_phases and _phase(one) > _phase(other):
        return False
    comparisons = [
        _compare(semantics, file, *pair)
        for pair in zip(one.parameters, one.fits, other.parameters, other.fits, strict=True)
    ]
    if any(own_fit is Fit.MAYBE and comparison != 0 for own_fit, comparison in zip(one.fits, comparisons, strict=True)):
        return False
    if other.spreads and not one.spreads and other.function.parameters[-1].definition.type is None:
        return True  # to be passed as anything at all is the worst fit
    if None in comparisons or -1 in comparisons:
        return False
    if 1 in comparisons or _tie_break(one) != _tie_break(other):
        return 1 in comparisons or _tie_break(one) < _tie_break(other)
    return _stands_for(semantics, one.function, other.function)


def _stands_for(semantics: Semantics, method: Entity, other: Entity) -> bool:
    """Like methods of two interfaces are one in a type that has both. That with the narrower result is named."""
    parents = method.parent, other.parent
    if parents[0] is parents[1] or not all(parent and parent.has(Trait.INTERFACE) for parent in parents):
        return False
    own, theirs = (class_of(semantics.result_of(function)) for function in (method, other))
    if own and theirs and own is not theirs and (descends(semantics, own, theirs) or descends(semantics, theirs, own)):
        return descends(semantics, own, theirs)
    return (method.file.is_prelude, method.place) < (other.file.is_prelude, other.place)


def _tie_break(attempt: _Attempt) -> tuple[bool, bool, int]:
    """Of two that fit alike the less is chosen: one that is not variadic, is not generic, and needs fewer defaults."""
    definition = attempt.function.definition
    defaults = max(len(definition.parameters) - len(attempt.parameters), 0)
    counted = defaults if attempt.function.file.dialect.prefers_no_defaults else 0
    return attempt.spreads, bool(definition.type_parameters), counted


def _compare(semantics: Semantics, file: File, own: Value, own_fit: Fit, other: Value, other_fit: Fit) -> int | None:
    """1 if the first parameter is the better for an argument, -1 if the second is, 0 if they are alike."""
    if own == other and not isinstance(own, Unknown):
        return 0
    if Fit.EXACT in (own_fit, other_fit) and own_fit != other_fit:
        return 1 if own_fit is Fit.EXACT else -1
    if {own_fit, other_fit} == {Fit.CONVERTED, Fit.SUBTYPE}:
        return 1 if own_fit is Fit.SUBTYPE else -1
    is_narrower, is_wider = (
        fit(semantics, file, own, other) >= Fit.SUBTYPE,
        fit(semantics, file, other, own) >= Fit.SUBTYPE,
    )
    if is_narrower == is_wider:
        return 0 if is_narrower else None
    return 1 if is_narrower else -1


def fit(semantics: Semantics, file: File, argument: Value, parameter: Value) -> Fit:
    """A type parameter in `parameter` takes whatever is within its bounds."""
    if (special := semantics.rules(file).fit(argument, parameter)) is not None:
        return special
    cls = class_of(parameter)
    if cls and cls.name == file.dialect.root_class and cls.file.is_prelude:
        return Fit.EXACT if class_of(argument) is cls else Fit.SUBTYPE
    if cls and cls.sort is Sort.TYPE_PARAMETER and class_of(argument) is not cls:
        return min([Fit.SUBTYPE, *(_fit_bound(semantics, file, argument, bound) for bound in bases(semantics, cls))])
    match argument, parameter:
        case (Unknown() | Foreign() | Package(), _) | (_, Unknown()):
            return Fit.MAYBE
        case _ if argument == NULL:
            return Fit.SUBTYPE
        case Union(options), _:
            fits = [fit(semantics, file, option, parameter) for option in options]
            return Fit.MAYBE if Fit.NO in fits and any(fits) else min(fits)
        case _, Union(options):
            return min(max((fit(semantics, file, argument, option) for option in options), default=Fit.NO), Fit.SUBTYPE)
        case Intersection(several), _:
            return max(fit(semantics, file, part, parameter) for part in several)
        case Function(), _:
            return _fit_function(semantics, file, argument, parameter)
        case Product(items), Product(others):
            fits = [fit(semantics, file, item, other) for item, other in zip(items, others, strict=False)]
            return min(fits, default=Fit.EXACT) if len(items) == len(others) else Fit.NO
        case Instance() | Outside(), Instance() | Outside():
            return _fit_object(semantics, file, argument, parameter)
        case Static(instance), Static(other):
            return fit(semantics, file, instance, other)
    return Fit.MAYBE


def _fit_bound(semantics: Semantics, file: File, argument: Value, bound: Value) -> Fit:
    """A bound that is a type parameter stands for its own bounds."""
    bounds = ancestry(semantics, bound) if _is_type_parameter(bound) else [bound]
    return min(
        (fit(semantics, file, argument, own) for own in bounds if not _is_type_parameter(own)), default=Fit.EXACT
    )


def _fit_function(semantics: Semantics, file: File, argument: Function, parameter: Value) -> Fit:
    expected = signature(semantics, file, parameter)
    if expected is None:
        cls = class_of(parameter)
        return Fit.NO if cls and not cls.has(Trait.INTERFACE) else Fit.MAYBE
    if file.dialect.dynamic:
        return Fit.SUBTYPE
    if len(argument.entities) > 1 or argument.entities[0].name:
        return Fit.MAYBE
    counts = {len(function.definition.parameters) for function in expected.entities}
    lambda_ = argument.entities[0]
    return Fit.SUBTYPE if any(takes(lambda_, [None] * count) for count in counts) else Fit.NO


def _fit_object(semantics: Semantics, file: File, argument: Instance | Outside, parameter: Instance | Outside) -> Fit:
    if isinstance(parameter, Outside):
        names = [name_of(ancestor) for ancestor in ancestry(semantics, argument) if isinstance(ancestor, Outside)]
        if parameter.name and name_of(parameter) in names:
            return Fit.EXACT if isinstance(argument, Outside) else Fit.SUBTYPE
        return Fit.MAYBE if _may_have_other_bases(semantics, argument) else Fit.NO
    if class_of(argument) is parameter.cls and is_array(argument) and parameter.arguments:
        return fit(semantics, file, argument.arguments[0], parameter.arguments[0])
    if seen := as_ancestor(semantics, argument, parameter.cls):
        pairs = zip(seen.arguments, parameter.arguments, strict=False)
        fits = [_fit_type_argument(semantics, file, own, other) for own, other in pairs]
        return min([Fit.EXACT if class_of(argument) is parameter.cls else Fit.SUBTYPE, *fits])
    if parameter.cls.file.dialect.structural and (parameter.cls.has(Trait.INTERFACE) or not parameter.cls.name):
        return Fit.MAYBE
    unseen = unseen_ancestors(semantics, argument)
    if any(isinstance(ancestor, Unknown) for ancestor in unseen):
        return Fit.MAYBE
    if not parameter.cls.file.is_prelude:
        return Fit.NO
    is_nameless = isinstance(argument, Outside) and not argument.name
    return Fit.MAYBE if is_nameless or (unseen and not parameter.cls.has(Trait.FINAL)) else Fit.NO


def _fit_type_argument(semantics: Semantics, file: File, own: Value, other: Value) -> Fit:
    """Variance is not known, so two classes rule an overload out only if neither converts to the other."""
    are_classes = all(isinstance(value, Instance) and not _is_type_parameter(value) for value in (own, other))
    if own == other or not are_classes:
        return Fit.EXACT
    either_way = max(fit(semantics, file, own, other), fit(semantics, file, other, own))
    return either_way if either_way in (Fit.NO, Fit.EXACT) else Fit.SUBTYPE


def _may_have_other_bases(semantics: Semantics, value: Value) -> bool:
    """A prelude need not give all the bases of its classes."""
    for ancestor in ancestry(semantics, value):
        cls = class_of(ancestor)
        if cls is None:
            return True
        dialect = cls.file.dialect
        if cls.file.is_prelude and cls.name != dialect.root_class and not dialect.prelude_has_all_bases:
            return True
    return False
