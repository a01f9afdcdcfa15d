"""C#'s choice among overloads: infer each one's type arguments, keep those that apply, and take the best."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from xreftui.languages.csharp.conversions import (
    OPEN,
    common_type,
    conversion,
    identity,
    is_vague,
    standard_conversion,
)
from xreftui.languages.csharp.facts import (
    ALLOWS_SPANS,
    BY_REFERENCE,
    ENDS_WITHOUT_VALUE,
    ENUM,
    MAY_BE_STATEMENT,
    REFERENCE_TYPE,
    VALUE_TYPE,
)
from xreftui.languages.csharp.operators import NUMBERS, builtin_name, element, unwrapped
from xreftui.semantics.classes import class_of, descends
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import any_result, receiver_bindings, signature, unify
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.signatures import declared_type, paired, takes, unlabelled
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
    Function,
    Instance,
    Union,
    Unknown,
    Value,
    parts_of,
    union,
)
from xreftui.semantics.variables import held_by
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import Sort, Trait

_UNSIGNED = ("Byte", "UInt16", "UInt32", "UInt64")


class Attempt(NamedTuple):
    """One overload in one form, tried on the arguments of a call."""

    function: Entity
    declared: list[Value]  # the type of each argument's parameter, as it is written
    types: list[Value]  # the same, with type arguments
    fits: list[Fit]
    is_expanded: bool  # its `params` takes the arguments one by one
    bounds: Fit  # how its type arguments meet their constraints

    @property
    def fit(self) -> Fit:
        return min([self.bounds, *self.fits])


class Choice:
    """For one call. Lambdas' bodies count only with `reads_lambdas`, as their parameters' types come from here."""

    def __init__(
        self,
        semantics: Semantics,
        file: File,
        arguments: Sequence[Term],
        receiver: Value | None,
        type_arguments: Sequence[Term] = (),
        *,
        reads_lambdas: bool = False,
    ) -> None:
        self._semantics, self._file, self._arguments, self._receiver = semantics, file, arguments, receiver
        self._given = [semantics.type_of(file, term) for term in type_arguments]
        self._terms = [unlabelled(argument) for argument in arguments]
        self._reads_lambdas = reads_lambdas

    @cached_property
    def _values(self) -> list[Value]:
        return [self._semantics.value_of(self._file, term) for term in self._terms]

    def applicable(self, functions: Sequence[Entity]) -> list[Attempt]:
        counted = (function for function in functions if takes(function, self._arguments))
        return [attempt for function in counted for attempt in self._forms(function) if attempt.fit is not Fit.NO]

    def best(self, attempts: list[Attempt]) -> list[Entity]:
        unbeaten = [
            a
            for a in attempts
            if not any(rival.function is not a.function and self._beats(rival, a) for rival in attempts)
        ]
        return list(dict.fromkeys(attempt.function for attempt in unbeaten or attempts))

    def among(self, functions: Sequence[Entity]) -> list[Entity]:
        """If none seems to apply, a type was misread, so none is ruled out but by the number of arguments."""
        counted = [function for function in functions if takes(function, self._arguments)] or list(functions)
        return counted if len(counted) == 1 else self.best(self.applicable(counted)) or counted

    # Whether an overload applies

    def _forms(self, function: Entity) -> Iterator[Attempt]:
        """One with `params` is tried with an array in that place, and failing that, with the array's elements."""
        pairs = paired(function, self._arguments)
        declared = [declared_type(self._semantics, parameter) if parameter else UNKNOWN for parameter in pairs]
        variadic = next((parameter for parameter in function.parameters if parameter.has(Trait.VARIADIC)), None)
        if variadic and pairs.count(variadic) == 1:
            at = pairs.index(variadic)
            array = held_by(self._semantics, variadic)
            normal = self._attempt(function, pairs, [*declared[:at], array, *declared[at + 1 :]], is_expanded=False)
            yield normal
            if normal.fit > Fit.MAYBE:
                return
        yield self._attempt(function, pairs, declared, is_expanded=variadic is not None)

    def _attempt(
        self, function: Entity, pairs: list[Entity | None], declared: list[Value], *, is_expanded: bool
    ) -> Attempt:
        free = self._semantics.rules(function.file).type_parameters(function)
        bindings = receiver_bindings(self._semantics, function, self._receiver) if function.is_member else {}
        bindings |= dict(zip(free, self._given, strict=False)) or self._inferred(free, declared)
        types = [substitute(type_, bindings) for type_ in declared]
        fits = [self._fit(position, parameter, types[position]) for position, parameter in enumerate(pairs)]
        can_infer = self._given or all(any(_mentions(type_, parameter) for type_ in declared) for parameter in free)
        bounds = min((self._meets_constraints(parameter, bindings) for parameter in free), default=Fit.EXACT)
        return Attempt(function, declared, types, fits, is_expanded, bounds if can_infer else Fit.NO)

    def _inferred(self, free: Sequence[Entity], declared: list[Value]) -> Bindings:
        bounds: dict[Entity, list[Value]] = {parameter: [] for parameter in free}
        for pattern, value in zip(declared, self._values, strict=True) if free else ():
            if not isinstance(value, Function):
                for parameter, bound in unify(self._semantics, self._file, pattern, value, free).items():
                    bounds[parameter] += [] if isinstance(bound, Unknown) else [bound]
        return {parameter: self._fixed(found) for parameter, found in bounds.items()}

    def _fixed(self, bounds: list[Value]) -> Value:
        """The type that all convert to. Where there is none, the first shows that another argument does not fit."""
        named = [bound for bound in bounds if not is_vague(bound)]
        common = common_type(self._semantics, union(named))
        first = next((bound for bound in named if not isinstance(bound, Union)), OPEN)
        return first if isinstance(common, Union | Unknown) else common

    def _meets_constraints(self, parameter: Entity, bindings: Bindings) -> Fit:
        bound, written = bindings.get(parameter, OPEN), parameter.definition.bases
        cls, wanted = class_of(bound), parameter.definition.traits & (VALUE_TYPE | REFERENCE_TYPE)
        if cls is None:
            return Fit.MAYBE if wanted or written else Fit.EXACT
        if builtin_name(bound) in ("Span", "ReadOnlySpan") and not parameter.has(ALLOWS_SPANS):
            return Fit.EXACT if parameter.file.is_prelude else Fit.NO
        is_struct, is_nullable = cls.has(VALUE_TYPE), builtin_name(bound) == "Nullable"
        if (wanted == VALUE_TYPE and (is_nullable or not is_struct)) or (wanted == REFERENCE_TYPE and is_struct):
            return Fit.NO
        limits = (substitute(self._semantics.type_of(parameter.file, term), bindings) for term in written)
        return min((standard_conversion(self._semantics, bound, limit) for limit in limits), default=Fit.EXACT)

    def _fit(self, position: int, parameter: Entity | None, type_: Value) -> Fit:
        term, value = self._terms[position], self._values[position]
        form = term.name if isinstance(term, Special) else ""
        if parameter and parameter.has(BY_REFERENCE) != (form == "reference"):
            return Fit.NO
        if form == "reference":
            return Fit.SUBTYPE if term == Special(form, (None,)) else identity(self._semantics, value, type_)
        if form in ("default", "new"):
            return Fit.NO if type_ == OPEN else Fit.CONVERTED
        if isinstance(term, Special) and form == "collection":
            return self._fit_collection(term, type_)
        if isinstance(value, Function):
            return self._fit_function(value, type_)
        fit = conversion(self._semantics, value, type_)
        if fit is Fit.NO and form in ("integer", "zero"):  # a constant converts to a narrower type, and 0 to an enum
            cls, name = class_of(unwrapped(type_)), builtin_name(unwrapped(type_))
            is_enum = form == "zero" and cls is not None and cls.has(ENUM)
            return Fit.CONVERTED if is_enum or (name in NUMBERS and name != "Char") else Fit.NO
        return fit

    def _fit_collection(self, collection: Special, type_: Value) -> Fit:
        if not isinstance(type_, Instance):
            return Fit.MAYBE
        wanted = element(self._semantics, self._file, type_)
        if builtin_name(type_) in ("Object", "String") or type_.cls.sort is Sort.TYPE_PARAMETER:
            return Fit.NO
        values = (self._semantics.value_of(self._file, term) for term in collection.operands)
        fits = [
            max(conversion(self._semantics, value, wanted), Fit.MAYBE if builtin_name(value) in NUMBERS else Fit.NO)
            for value in values
        ]
        return min([Fit.MAYBE if is_vague(wanted) else Fit.CONVERTED, *fits])

    def _fit_function(self, function: Function, type_: Value) -> Fit:
        """A lambda or a method group."""
        expected = signature(self._semantics, self._file, type_)
        if expected is None or not expected.entities:
            is_possible = not isinstance(type_, Instance) or builtin_name(type_) in (
                "Object",
                "Delegate",
                "LambdaExpression",
                "Expression",
            )
            return Fit.MAYBE if is_possible else Fit.NO
        wanted = [
            substitute(declared_type(self._semantics, p), dict(expected.bindings))
            for p in expected.entities[0].parameters
        ]
        counted = [entity for entity in function.entities if takes(entity, [None] * len(wanted))]
        if not counted:
            return Fit.NO
        written = counted[0]
        if written.name:
            return Fit.CONVERTED if len(counted) == 1 else Fit.MAYBE
        fits = [
            identity(self._semantics, declared_type(self._semantics, parameter), other)
            for parameter, other in zip(written.parameters, wanted, strict=False)
            if parameter.definition.type is not None
        ]
        return min([Fit.CONVERTED, self._fit_result(written, any_result(self._semantics, expected)), *fits])

    def _fit_result(self, lambda_: Entity, wanted: Value) -> Fit:
        is_void, has_value = builtin_name(wanted) == "Void", lambda_.definition.value is not None
        if lambda_.has(Trait.ASYNC):
            is_task = builtin_name(wanted) in ("Task", "ValueTask") or not isinstance(wanted, Instance)
            return Fit.CONVERTED if is_void or is_task else Fit.NO
        if is_void:
            return Fit.NO if has_value and not lambda_.has(MAY_BE_STATEMENT) else Fit.CONVERTED
        if not has_value:
            return Fit.NO if lambda_.has(ENDS_WITHOUT_VALUE) else Fit.MAYBE
        result = self._result(lambda_)
        if builtin_name(result) == "Void":
            return Fit.NO
        if isinstance(wanted, Unknown):  # it will be inferred from this very result
            return Fit.MAYBE if is_vague(result) and lambda_.has(MAY_BE_STATEMENT) else Fit.CONVERTED
        fit = conversion(self._semantics, result, wanted)
        return (
            Fit.MAYBE
            if fit is Fit.NO and builtin_name(result) == "Int32" and builtin_name(unwrapped(wanted)) in NUMBERS
            else fit
        )

    def _result(self, lambda_: Entity) -> Value:
        return self._semantics.result_of(lambda_) if self._reads_lambdas else UNKNOWN

    # Which is the better

    def _beats(self, one: Attempt, other: Attempt) -> bool:
        """Whether `one` is chosen over `other` whenever that applies."""
        if one.fit > Fit.MAYBE and self._hides(one.function, other.function):
            return True
        if self._hides(other.function, one.function) or one.bounds is Fit.MAYBE:
            return False
        comparisons = [self._compare(position, one, other) for position in range(len(self._values))]
        pairs = zip(one.fits, comparisons, strict=True)
        if None in comparisons or -1 in comparisons or any(fit is Fit.MAYBE and better for fit, better in pairs):
            return False
        if 1 in comparisons:
            return True
        if _tie_break(one) != _tie_break(other):
            return _tie_break(one) < _tie_break(other)
        specific = {_more_specific(*pair) for pair in zip(one.declared, other.declared, strict=True)}
        return 1 in specific and -1 not in specific

    def _hides(self, method: Entity, other: Entity) -> bool:
        """A method that applies is chosen over all of its bases'. An override counts as its base's."""
        if method.has(Trait.OVERRIDES | Trait.CONSTRUCTOR) or not method.name or method.file.is_prelude:
            return False
        cls, above = class_of_member(self._semantics, method), class_of_member(self._semantics, other)
        if cls is None or above is None:
            return False
        return other.has(Trait.OVERRIDES) if cls is above else descends(self._semantics, cls, above)

    def _compare(self, position: int, one: Attempt, other: Attempt) -> int | None:
        """1 if the first has the better conversion of an argument, -1 if the second has, None if it cannot be told."""
        value, own, rival = self._values[position], one.types[position], other.types[position]
        if own == rival and (not is_vague(own) or own == OPEN):
            return 0
        if isinstance(value, Function):
            return self._compare_for_function(value, own, rival)
        is_exact, is_rival_exact = one.fits[position] is Fit.EXACT, other.fits[position] is Fit.EXACT
        if is_exact and is_rival_exact:
            return 0
        if is_exact or is_rival_exact:
            may_be_exact = identity(self._semantics, value, rival if is_exact else own) is not Fit.NO
            return None if may_be_exact and value != NULL else 1 if is_exact else -1
        return self._better_target(own, rival)

    def _better_target(self, own: Value, rival: Value) -> int | None:
        forth, back = conversion(self._semantics, own, rival), conversion(self._semantics, rival, own)
        if forth is Fit.EXACT:
            return 0
        if forth > Fit.MAYBE or back > Fit.MAYBE:
            return 1 if forth > Fit.MAYBE else -1
        names = builtin_name(own), builtin_name(rival)
        if all(name in NUMBERS for name in names) and (names[0] in _UNSIGNED) != (names[1] in _UNSIGNED):
            return -1 if names[0] in _UNSIGNED else 1
        return None

    def _compare_for_function(self, function: Function, own: Value, rival: Value) -> int | None:
        """A delegate is better than `object`, and one with a result better than one without."""
        signatures = [signature(self._semantics, self._file, type_) for type_ in (own, rival)]
        if signatures[0] is None or signatures[1] is None:
            return self._better_target(own, rival) if OPEN not in (own, rival) else None
        results = [any_result(self._semantics, expected) for expected in signatures if expected]
        voids = [builtin_name(result) == "Void" for result in results]
        if voids[0] != voids[1]:
            return -1 if voids[0] else 1
        returned = self._result(function.entities[0])
        exact = [identity(self._semantics, returned, result) for result in results]
        if results[0] == results[1] or Fit.MAYBE in exact:
            return None
        return 0 if all(exact) else 1 if exact[0] else -1 if exact[1] else self._better_target(*results)


def _mentions(type_: Value, parameter: Entity) -> bool:
    return (
        class_of(type_) is parameter
        or isinstance(type_, Unknown)
        or any(_mentions(part, parameter) for part in parts_of(type_))
    )


def _tie_break(attempt: Attempt) -> tuple[bool, bool, int, bool]:
    """Of two that convert alike the less is chosen: not generic, not expanded, more declared, and with no default."""
    definition, given = attempt.function.definition, len(attempt.types)
    declared = len(definition.parameters)
    return (
        bool(definition.type_parameters),
        attempt.is_expanded,
        -declared * attempt.is_expanded,
        declared - attempt.is_expanded > given,
    )


def _more_specific(own: Value, rival: Value) -> int:
    """A type parameter is less specific than any other type."""
    is_open = [(cls := class_of(type_)) is not None and cls.sort is Sort.TYPE_PARAMETER for type_ in (own, rival)]
    if any(is_open):
        return is_open[1] - is_open[0]
    inner = {_more_specific(*pair) for pair in zip(parts_of(own), parts_of(rival), strict=False)}
    return (1 in inner) - (-1 in inner)
