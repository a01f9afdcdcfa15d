"""The types that Go's operators give. Those go by the underlying type of their operand."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from xreftui.languages.go.selectors import defining_type, is_abstract
from xreftui.semantics.classes import bases, bindings_of, class_of, subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import as_type, instance_of
from xreftui.semantics.generics import substitute
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term

_MOST_STEPS = 32  # from a type to its underlying one. Broken code may go in a circle


def underlying(semantics: Semantics, value: Value) -> Value:
    """For a type parameter, it is that of the types which its constraint allows."""
    for _ in range(_MOST_STEPS):
        if not isinstance(value, Instance) or (inner := _one_step_down(semantics, value)) is None:
            return value
        value = inner
    return UNKNOWN


def _one_step_down(semantics: Semantics, instance: Instance) -> Value | None:
    if (defining := defining_type(semantics, instance)) is not None or not is_abstract(instance):
        return defining
    bounds = [substitute(base, bindings_of(semantics, instance)) for base in bases(semantics, instance.cls)]
    narrowing = [bound for bound in bounds if not _has_only_methods(bound)]
    return union(narrowing) if narrowing else None


def _has_only_methods(value: Value) -> bool:
    cls = class_of(value)
    return cls is not None and is_abstract(value) and cls.definition.type is None and not cls.definition.bases


def container_kind(value: Value) -> str:
    """`Slice`, `Map` or `Channel`. Empty for any other type."""
    cls = class_of(value)
    return cls.name if cls and cls.file.is_prelude and cls.file.path == "containers.go" else ""


def part_of_outside(value: Value) -> Value:
    """A member, an element or a result of it. Code outside cannot name a type of the checkout."""
    if isinstance(value, Unknown):
        return value
    return Outside() if isinstance(value, Outside | Foreign) and not may_hold_own_type(value) else UNKNOWN


def concrete(value: Value, *, is_exact: bool = True) -> Value:
    return replace(value, is_exact=is_exact) if isinstance(value, Outside) else value


class Operations:
    def __init__(self, semantics: Semantics, file: File) -> None:
        self._semantics, self._file = semantics, file

    def evaluate(self, term: terms.Special) -> Value:
        semantics, file, (first, *others) = self._semantics, self._file, term.operands or (None,)
        match term.name, first:
            case "concrete", _:
                return concrete(semantics.type_of(file, first))
            case "literal", _:
                return semantics.type_of(file, first)
            case "type", _:
                return Static(semantics.type_of(file, first))
            case "constraint", terms.Defined(at):
                return self._constraint(file.entity(at))
        operand = semantics.value_of(file, first)
        match term.name:
            case "*":
                return concrete(operand, is_exact=False)
            case "operation":
                return self._operation(operand, others[0])
            case "index" if isinstance(operand, Static | Function) or (
                others and self._may_be_generic(operand, others)
            ):
                return self._instantiated(operand, others)
            case "range":
                return self._by_underlying(operand, lambda shape: self._ranged(operand, shape))
            case "key":
                return self._by_underlying(operand, lambda shape: self._argument(shape, 0))
        return self.element(operand)

    def element(self, container: Value) -> Value:
        return self._by_underlying(container, lambda shape: self._argument(shape, -1))

    def _by_underlying(self, value: Value, rule: Callable[[Value], Value]) -> Value:
        shape = underlying(self._semantics, value)
        options = shape.options if isinstance(shape, Union) and shape.options else (shape,)
        return union(rule(underlying(self._semantics, option)) for option in options)

    def _builtin(self, name: str) -> Value:
        return self._semantics.type_of(self._file, terms.Builtin(name))

    def _argument(self, shape: Value, position: int) -> Value:
        if isinstance(shape, Instance) and container_kind(shape) and shape.arguments:
            return shape.arguments[position]
        return self._builtin("uint8") if shape == self._builtin("string") else part_of_outside(shape)

    def _ranged(self, operand: Value, shape: Value) -> Value:
        """The values of one turn of a loop."""
        match shape, container_kind(shape):
            case Instance(arguments=(element,)), "Slice":
                return Product((self._builtin("int"), element))
            case Instance(arguments=arguments), "Map" | "Channel":
                return Product(arguments)
            case Instance(cls), _ if cls.file.is_prelude and cls.file.path == "builtin.go":
                is_string = cls.name == "string"
                return Product((self._builtin("int"), self._builtin("int32")) if is_string else (operand,))
            case Function(), _:
                yields = [underlying(self._semantics, type_) for type_ in self._parameters(shape)]
                is_iterator = len(yields) == 1 and isinstance(yields[0], Function)
                return Product(self._parameters(yields[0])) if is_iterator else UNKNOWN
        return Product((part_of_outside(shape),) * 2)

    def _parameters(self, function: Value) -> tuple[Value, ...]:
        assert isinstance(function, Function)
        declared = (declared_type(self._semantics, parameter) for parameter in function.entities[0].parameters)
        return tuple(substitute(type_, dict(function.bindings)) for type_ in declared)

    def _operation(self, left: Value, right_term: Term) -> Value:
        """Both operands have one type, unless one is an untyped constant, which is read as a predeclared type."""
        cls = class_of(left)
        is_predeclared = cls is not None and cls.file.is_prelude and cls.file.path == "builtin.go"
        if cls and not is_predeclared:
            return left
        right = self._semantics.value_of(self._file, right_term)
        other = class_of(right)
        return right if is_predeclared or (other and not other.file.is_prelude) or isinstance(right, Unknown) else left

    def _may_be_generic(self, operand: Value, indices: Sequence[Term]) -> bool:
        values = (self._semantics.value_of(self._file, index) for index in indices)
        return isinstance(operand, Foreign) and any(isinstance(value, Static | Unknown) for value in values)

    def _instantiated(self, generic: Value, written: Sequence[Term]) -> Value:
        arguments = tuple(as_type(self._semantics.value_of(self._file, term)) for term in written)
        match generic:
            case Static(Instance(cls)):
                return Static(instance_of(self._semantics, cls, arguments))
            case Function(entities):
                parameters = self._semantics.rules(self._file).type_parameters(entities[0])
                return Function(entities, tuple(zip(parameters, arguments, strict=False)))
        return UNKNOWN

    def _constraint(self, parameter: Entity) -> Value:
        """A type parameter of a method's receiver has the constraint that the type's own has at that position."""
        extension = parameter.parent
        receiver = subject_of(self._semantics, extension) if extension else UNKNOWN
        if extension is None or not isinstance(receiver, Instance):
            return UNKNOWN
        position = extension.definition.type_parameters.index(parameter.at)
        declared = self._semantics.rules(self._file).type_parameters(receiver.cls)[position : position + 1]
        bounds = [bound for own in declared for bound in bases(self._semantics, own)]
        return substitute(Intersection(tuple(bounds)), bindings_of(self._semantics, receiver)) if bounds else UNKNOWN
