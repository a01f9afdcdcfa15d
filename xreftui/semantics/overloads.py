"""Chooses among overloads by the number and types of the arguments. Where those do not settle it, several remain."""

from collections.abc import Sequence
from typing import NamedTuple

from xreftui.semantics.classes import ancestry, as_ancestor, bases, class_of, unseen_ancestors
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings, signature
from xreftui.semantics.signatures import declared_type, paired, takes, unlabelled
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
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
    name_of,
)
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


class _Attempt(NamedTuple):
    """One overload, tried on the arguments of a call."""

    function: Entity
    parameters: list[Value]  # the type that each argument is passed as
    fits: list[Fit]
    spreads: bool  # it needs its variadic parameter, or a default


def best_overloads(
    semantics: Semantics, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
) -> list[Entity]:
    """Those that the call may mean. If none seems to fit, the types were misread, so none is ruled out."""
    counted = [function for function in functions if takes(function, arguments)] or list(functions)
    if len(counted) == 1:
        return counted
    attempts = _applicable(semantics, file, counted, arguments, receiver)
    unbeaten = [
        attempt
        for attempt in attempts
        if not any(rival is not attempt and _beats(semantics, file, rival, attempt) for rival in attempts)
    ]
    return [attempt.function for attempt in unbeaten or attempts] or counted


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
    return tried or counted


def _applicable(
    semantics: Semantics, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
) -> list[_Attempt]:
    values = [semantics.value_of(file, unlabelled(argument)) for argument in arguments]
    attempts = []
    for function in functions:
        bindings, pairs = receiver_bindings(semantics, function, receiver), paired(function, arguments)
        declared = [declared_type(semantics, parameter) if parameter else UNKNOWN for parameter in pairs]
        types = [substitute(type_, {k: v for k, v in bindings.items() if v != UNKNOWN}) for type_ in declared]
        fits = [fit(semantics, file, value, type_) for value, type_ in zip(values, types, strict=True)]
        is_variadic = any(parameter.has(Trait.VARIADIC) for parameter in function.parameters)
        if is_variadic and fits and pairs[-1] and pairs[-1].has(Trait.VARIADIC) and fits[-1] is Fit.NO:
            fits[-1] = _fit_as_array(semantics, file, values[-1], types[-1])
        if Fit.NO not in fits:
            attempts.append(_Attempt(function, types, fits, is_variadic or len(function.parameters) > len(arguments)))
    return attempts


def _fit_as_array(semantics: Semantics, file: File, argument: Value, element: Value) -> Fit:
    """An array may be given in the place of variadic arguments."""
    if isinstance(argument, Instance) and argument.arguments and not argument.cls.name.isidentifier():
        return fit(semantics, file, argument.arguments[0], element)
    return Fit.NO


def _beats(semantics: Semantics, file: File, one: _Attempt, other: _Attempt) -> bool:
    """Whether `one` is chosen over `other` whenever that applies."""
    comparisons = [
        _compare(semantics, file, *pair)
        for pair in zip(one.parameters, one.fits, other.parameters, other.fits, strict=True)
    ]
    is_sure = all(
        own_fit is not Fit.MAYBE or comparison == 0 for own_fit, comparison in zip(one.fits, comparisons, strict=True)
    )
    if not is_sure:
        return False
    if one.spreads != other.spreads and _is_variadic(one.function) != _is_variadic(other.function):
        return other.spreads
    if None in comparisons or -1 in comparisons:
        return False
    return 1 in comparisons or (other.spreads and not one.spreads)


def _is_variadic(function: Entity) -> bool:
    return any(parameter.has(Trait.VARIADIC) for parameter in function.parameters)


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
    """Type arguments are not compared."""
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
            return _fit_object(semantics, argument, parameter)
        case Static(instance), Static(other):
            return fit(semantics, file, instance, other)
    return Fit.MAYBE


def _fit_bound(semantics: Semantics, file: File, argument: Value, bound: Value) -> Fit:
    cls = class_of(bound)
    return Fit.MAYBE if cls and cls.sort is Sort.TYPE_PARAMETER else fit(semantics, file, argument, bound)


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


def _fit_object(semantics: Semantics, argument: Instance | Outside, parameter: Instance | Outside) -> Fit:
    if isinstance(parameter, Outside):
        names = [name_of(ancestor) for ancestor in ancestry(semantics, argument) if isinstance(ancestor, Outside)]
        if parameter.name and name_of(parameter) in names:
            return Fit.EXACT if isinstance(argument, Outside) else Fit.SUBTYPE
        return Fit.MAYBE if _may_have_other_bases(semantics, argument) else Fit.NO
    if class_of(argument) is parameter.cls:
        is_array = not parameter.cls.name.isidentifier() and argument.arguments and parameter.arguments
        return (
            fit(semantics, parameter.cls.file, argument.arguments[0], parameter.arguments[0]) if is_array else Fit.EXACT
        )
    if as_ancestor(semantics, argument, parameter.cls):
        return Fit.SUBTYPE
    if parameter.cls.file.dialect.structural and (parameter.cls.has(Trait.INTERFACE) or not parameter.cls.name):
        return Fit.MAYBE
    unseen = unseen_ancestors(semantics, argument)
    if any(isinstance(ancestor, Unknown) for ancestor in unseen):
        return Fit.MAYBE
    if not parameter.cls.file.is_prelude:
        return Fit.NO
    is_nameless = isinstance(argument, Outside) and not argument.name
    return Fit.MAYBE if is_nameless or (unseen and not parameter.cls.has(Trait.FINAL)) else Fit.NO


def _may_have_other_bases(semantics: Semantics, value: Value) -> bool:
    """The prelude does not give all the bases of its classes."""
    for ancestor in ancestry(semantics, value):
        cls = class_of(ancestor)
        if cls is None or (cls.file.is_prelude and cls.name != cls.file.dialect.root_class):
            return True
    return False
