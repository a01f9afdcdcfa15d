"""What a call gives, and what the code around an expression expects of it."""

from collections.abc import Iterator, Sequence
from math import inf

from msgspec.structs import replace

from xreftui.languages.rust import shapes
from xreftui.languages.rust.candidates import Site
from xreftui.languages.rust.members import Members
from xreftui.languages.rust.notation import REFERENCE, Form, borrowed
from xreftui.languages.rust.shapes import (
    OPAQUE,
    argument,
    from_outside,
    generics_of,
    has_holes,
    made_by,
    members_named,
    merged,
    unify,
)
from xreftui.languages.rust.traits import written_bounds
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import named_by
from xreftui.semantics.generics import substitute
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
    Foreign,
    Function,
    Instance,
    Outside,
    Static,
    Union,
    Unknown,
    Value,
    bounded,
    may_hold_own_type,
    parts_of,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Flow, Link, Sort, Trait, Want

_MOST_USES = 40  # of a variable, that are looked at for what they say of its type


class Inference:
    def __init__(self, members: Members) -> None:
        self.members, self.traits, self.semantics = members, members.traits, members.semantics

    def value(self, file: File, term: Term) -> Value:
        value = self.semantics.value_of(file, term)
        if isinstance(value, Static) and isinstance(value.instance, Instance):  # `Self`, where that is a struct
            cls = value.instance.cls
            return constructor(cls, value.instance.arguments) if cls.sort is Sort.TYPE else UNKNOWN
        return self.traits.normalised(value)

    # Calls

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value:
        if isinstance(callee, Union):
            return union(self.call(file, option, arguments) for option in callee.options)
        if isinstance(callee, Static) and isinstance(callee.instance, Instance):
            callee = constructor(callee.instance.cls, callee.instance.arguments)
        if isinstance(callee, Foreign | Outside | Static):
            is_given_own = may_hold_own_type(callee) or any(self.gives_own_type(file, term) for term in arguments)
            return UNKNOWN if is_given_own else OPAQUE
        if (function := self.traits.signature(self.traits.normalised(callee))) is None:
            return callee if isinstance(callee, Unknown) else UNKNOWN
        result = self.traits.declared_result(function.entities[0])
        if _has_parameters(result):
            result = substitute(result, self.bindings(file, function, arguments, needed_for=result))
        return bounded(self.traits.normalised(result))

    def gives_own_type(self, file: File, term: Term) -> bool:
        value = self.value(file, term)
        return may_hold_own_type(self.traits.any_result(value) if isinstance(value, Function) else value)

    def bindings(
        self,
        file: File,
        callee: Function,
        arguments: Sequence[Term],
        *,
        needed_for: Value | None = None,
        before: int | None = None,
    ) -> Bindings:
        """What the type parameters stand for in a call. No argument is evaluated once `needed_for` is known.

        A closure's parameters get their types from here, so for the one at `before`, it and later ones are left out.
        """
        bindings: Bindings = dict.fromkeys(generics_of(made_by(callee.entities[0])), UNKNOWN)
        bindings |= dict(callee.bindings)
        pairs = list(enumerate(zip(self.parameter_types(callee), arguments, strict=False)))
        for position, (declared, given) in sorted(pairs, key=lambda pair: isinstance(pair[1][1], terms.Defined)):
            if needed_for is not None and not has_holes(substitute(needed_for, bindings)):
                break
            is_withheld = before is not None and position >= before and isinstance(given, terms.Defined)
            if not is_withheld and position != before and _has_parameters(declared):
                self.pass_as(declared, self.value(file, given), bindings)
        for parameter in generics_of(callee.entities[0]):
            for bound in written_bounds(self.traits, parameter):
                self.traits.infer_from_bound(bindings[parameter], bound, bindings)
                if shapes.has_holes(bindings[parameter]) and shapes.type_arguments(bound):
                    required = self.traits.normalised(substitute(bound, bindings))
                    bindings[parameter] = self.traits.completed(bindings[parameter], required)
        return bindings

    def parameter_types(self, callee: Function) -> list[Value]:
        """A method that is named by a path takes `self` as its first argument."""
        function = callee.entities[0]
        own = members_named(function, "self", Sort.PARAMETER) if isinstance(callee.receiver, Static) else []
        return [declared_type(self.semantics, parameter) for parameter in (*own, *function.parameters)]

    def pass_as(self, declared: Value, given: Value, bindings: Bindings) -> None:
        """Fill in `bindings` from one argument, which a reference may have to be dereferenced for."""
        inner = shapes.referent(declared)
        if shapes.is_abstract(inner) and class_of(inner) not in bindings and not shapes.is_projection(inner):
            self.traits.infer_from_bound(shapes.referent(given) if inner is not declared else given, inner, bindings)
        elif unify(declared, given, bindings) is Fit.NO and shapes.is_reference(declared):
            steps = (step for step, doubt in self.members.steps(given) if not doubt)
            next((step for step in steps if unify(argument(declared), step, bindings) is not Fit.NO), None)

    # Closures

    def closure_parameter(self, parameter: Entity) -> Value:
        closure, file = parameter.parent, parameter.file
        if closure is None or closure.definition.expected is None:
            return UNKNOWN
        expected = self._expected_of_closure(file, closure.definition.expected)
        if (signature := self.traits.signature(expected)) is None:
            return expected if expected == OPAQUE or isinstance(expected, Unknown) else UNKNOWN
        types, position = self.parameter_types(signature), closure.definition.parameters.index(parameter.at)
        declared = types[position] if position < len(types) else UNKNOWN
        return bounded(self.traits.normalised(substitute(declared, dict(signature.bindings))))

    def _expected_of_closure(self, file: File, expected: Term) -> Value:
        if not isinstance(expected, terms.Expected):
            return self.semantics.type_of(file, expected)
        named, arguments = named_by(self.semantics, file, expected.call), file.uses[expected.call].arguments or ()
        if isinstance(named, Foreign | Outside):
            others = (term for term in arguments if not isinstance(term, terms.Defined))
            return UNKNOWN if any(self.gives_own_type(file, term) for term in others) else from_outside(named)
        callee = self.traits.signature(named)
        if callee is None or expected.position >= len(types := self.parameter_types(callee)):
            return named if isinstance(named, Unknown) else UNKNOWN
        bindings, declared = self.bindings(file, callee, arguments, before=expected.position), types[expected.position]
        if signature := self.traits.signature(declared):
            return substitute(signature, bindings)
        if shapes.is_unknown(substitute(declared, bindings)):  # as in `Box::new(|x| …)`
            unify(self.traits.declared_result(callee.entities[0]), self.expected(file, expected.call), bindings)
        return self.traits.normalised(substitute(declared, bindings))

    # From the code around an expression

    def expected(self, file: File, at: int) -> Value:
        """The type that the value of a use is passed, stored or returned as."""
        use = file.uses[at]
        if use.initialises != NOWHERE:
            return declared_type(self.semantics, file.entity(use.initialises))
        if use.flow is Flow.STORED and use.target != NOWHERE:
            return self.value(file, use.target)
        if use.flow is Flow.PASSED and use.target != NOWHERE:
            return self._expected_of_argument(file, use.target, at)
        function = next((owner for owner in file.owners_around(use.scope) if owner.is_function), None)
        if function and at in _results(function.definition.value):
            return declared_type(self.semantics, function)
        return UNKNOWN

    def _expected_of_argument(self, file: File, call: int, at: int) -> Value:
        named = named_by(self.semantics, file, call)
        if not isinstance(named, Function):
            return UNKNOWN
        bindings: Bindings = dict.fromkeys(generics_of(made_by(named.entities[0])), UNKNOWN)
        bindings |= dict(named.bindings)
        if not named.entities[0].is_function and file.uses[call].flow is not Flow.PASSED:  # `Ok(value)`
            unify(self.traits.declared_result(named.entities[0]), self.expected(file, call), bindings)
        for declared, given in zip(self.parameter_types(named), file.uses[call].arguments or (), strict=False):
            if at in (given, borrowed(given)):
                expected = self.traits.normalised(substitute(declared, bindings))
                return expected if given == at else argument(expected) if shapes.is_reference(expected) else UNKNOWN
        return UNKNOWN

    def local(self, variable: Entity, initialiser: Term, written: Term) -> Value:
        """In `let all = Vec::new(); all.push(pool);` a later use completes the type."""
        file = variable.file
        value = self.traits.normalised(self.semantics.type_of(file, written))
        if initialiser is not None:
            value = merged(value, self._value_as(file, initialiser, value))
        for count, at in enumerate(self._uses_of(variable) if has_holes(value) else ()):
            if count >= _MOST_USES:
                return shapes.FILLED if value == OPAQUE else value
            if not has_holes(value := self._completed(file, at, value)):
                break
        return UNKNOWN if value == NULL else value

    def _value_as(self, file: File, term: Term, expected: Value) -> Value:
        """That of an expression of which a type is expected, as `all.collect()` is by `let all: Vec<_>`."""
        arguments = file.uses[term].arguments if isinstance(term, int) and expected != UNKNOWN else None
        callee = named_by(self.semantics, file, term) if isinstance(term, int) and arguments is not None else None
        if not isinstance(callee, Function) or not callee.entities[0].is_function:
            return self.value(file, term)
        bindings: Bindings = dict.fromkeys(generics_of(callee.entities[0]), UNKNOWN) | dict(callee.bindings)
        unify(self.traits.declared_result(callee.entities[0]), expected, bindings)
        return self.call(file, replace(callee, bindings=tuple(bindings.items())), arguments or ())

    def _uses_of(self, variable: Entity) -> Iterator[int]:
        """In order, until its scope ends or a namesake hides it."""
        file, start, scope = variable.file, variable.definition.visible_from, variable.definition.scope
        later = (other.definition.visible_from for other in file.bound(scope, variable.name))
        end = min((offset for offset in later if offset > start), default=inf)
        for at in file.syntax.using(variable.name):
            use = file.uses[at]
            if start <= use.offset < end and use.link is Link.NONE and use.arguments is None:
                if all(around != scope for around, _ in file.scopes_around(use.scope)):
                    return
                if variable in self.semantics.resolve(file, at).certain:
                    yield at

    def _completed(self, file: File, at: int, value: Value) -> Value:
        """With what one use of a variable says of its type."""
        use, following = file.uses[at], file.uses[min(at + 1, len(file.uses) - 1)]
        if use.access is Access.WRITE and use.assigned is not None:
            return merged(value, self.value(file, use.assigned))
        if following.receiver == at and following.want is Want.FUNCTION and following.arguments:
            return self._after_call(file, at + 1, value)
        expected = self.expected(file, at)
        # A reference is coerced, and so says nothing of a type that is wholly unknown.
        is_lent = use.flow is Flow.PASSED and at not in (file.uses[use.target].arguments or ())
        is_coerced = (is_lent or shapes.is_reference(expected)) and not isinstance(value, Instance)
        return value if is_coerced or _has_trait_object(expected) else merged(value, expected)

    def _after_call(self, file: File, call: int, receiver: Value) -> Value:
        use = file.uses[call]
        if isinstance(receiver, Outside) and not receiver.name:
            is_filled = any(self.gives_own_type(file, term) for term in use.arguments or ())
            return shapes.FILLED if is_filled else receiver
        if not isinstance(receiver, Instance):
            return receiver
        method = self.members.method(Site(file, use.scope, use.name), receiver).value
        if not isinstance(method, Function) or (impl := method.entities[0].parent) is None:
            return receiver
        learnt = substitute(subject_of(self.semantics, impl), self.bindings(file, method, use.arguments or ()))
        return merged(receiver, self.traits.built_in(REFERENCE, learnt) if shapes.is_reference(receiver) else learnt)


def constructor(entity: Entity, arguments: tuple[Value, ...] = ()) -> Value:
    """A struct or a variant where a value stands: a function if it has fields in brackets, and else the object."""
    made = made_by(entity)
    if entity.has(Trait.CALLABLE):
        return Function((entity,), tuple(zip(generics_of(made), arguments, strict=False)))
    return Instance(made, arguments)


def _has_parameters(value: Value) -> bool:
    cls = class_of(value)
    is_parameter = isinstance(value, Function) or (cls is not None and cls.sort is Sort.TYPE_PARAMETER)
    return is_parameter or any(map(_has_parameters, parts_of(value)))


def _has_trait_object(value: Value) -> bool:
    return shapes.is_trait(value) or isinstance(value, Function) or any(map(_has_trait_object, parts_of(value)))


def _results(returned: Term) -> list[Term]:
    """Those of each `return` and each branch."""
    results = [returned]
    for term in results:
        if isinstance(term, terms.Either):
            results += term.options
        elif isinstance(term, terms.Special) and term.name == Form.JOIN:
            results += term.operands
    return results
