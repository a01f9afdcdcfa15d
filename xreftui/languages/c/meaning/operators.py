"""The types of expressions with operators."""

from collections.abc import Sequence

from xreftui.languages.c.lowering.expressions import (
    ADDRESS,
    ARROW,
    DEREFERENCE,
    ELEMENT,
    INDEX,
    INTEGER,
    PART,
    ZERO,
)
from xreftui.languages.c.lowering.types import CALLABLE
from xreftui.languages.c.meaning.values import built_in, class_in, is_named, is_scalar, pointed_to, pointer_to, settled
from xreftui.languages.c.meaning.written import is_enum
from xreftui.semantics.calls import call_result
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_entity, value_of_resolution
from xreftui.semantics.members import member
from xreftui.semantics.values import NULL, UNKNOWN, Function, Outside, Product, Union, Unknown, Value, union
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Want

_MOST_ARROWS = 4  # `operator->` is applied until it gives a pointer
# Of two operands, the later type in this list is that of the result.
_RANKS = ("int", "unsigned int", "long", "unsigned long", "long long", "unsigned long long", "float", "double")


def evaluate(semantics: Semantics, file: File, term: terms.Special) -> Value:
    first, *others = term.operands
    if term.name == PART:
        assert isinstance(first, terms.Item)
        whole = settled(semantics, semantics.value_of(file, first.of))
        return _part(semantics, whole, first.position)
    operand = settled(semantics, semantics.value_of(file, first))
    if term.name == "?":
        return _conditional(operand, settled(semantics, semantics.value_of(file, others[0])))
    options = operand.options if isinstance(operand, Union) and operand != NULL else (operand,)
    return union(_applied(semantics, file, term.name, option, term.operands) for option in options)


def _applied(semantics: Semantics, file: File, operator: str, operand: Value, operands: Sequence[Term]) -> Value:
    if isinstance(operand, Unknown):
        return pointer_to(operand) if operator == ADDRESS else operand
    if operator == ADDRESS:
        return operand if isinstance(operand, Function) else pointer_to(operand)
    if operator == ARROW:
        return _through_arrow(semantics, file, operand)
    if operator == ELEMENT:
        cursor = operand if pointed_to(operand) else _invoked(semantics, file, operand, "begin") or UNKNOWN
        return evaluate_unary(semantics, file, DEREFERENCE, cursor)
    if operator in (DEREFERENCE, INDEX):
        return evaluate_unary(semantics, file, operator, operand)
    return _binary(
        semantics, file, operator, operand, settled(semantics, semantics.value_of(file, operands[1])), operands
    )


def _binary(semantics: Semantics, file: File, sign: str, left: Value, right: Value, operands: Sequence[Term]) -> Value:
    """An operator that is no method is sought beside the classes of its operands."""
    classes = [cls for cls in map(class_in, (left, right)) if cls and not is_enum(cls)]
    if not classes:
        return _arithmetic(sign, left, right)
    name = f"operator{sign}"
    methods = member(semantics, file, left, name, Want.FUNCTION).entities if class_in(left) else ()
    if any(method.definition.parameters for method in methods):  # and so not only the one with a single operand
        return _invoked(semantics, file, left, name, operands[1]) or UNKNOWN
    namesakes = dict.fromkeys(entity for cls in classes for entity in cls.file.named(name))
    free = tuple(entity for entity in namesakes if not entity.has(Trait.METHOD) and len(entity.parameters) == 2)
    return settled(semantics, call_result(semantics, file, Function(free), operands)) if free else UNKNOWN


def evaluate_unary(semantics: Semantics, file: File, operator: str, operand: Value) -> Value:
    if isinstance(operand, Union) and operand != NULL:
        return union(evaluate_unary(semantics, file, operator, option) for option in operand.options)
    if (pointed := pointed_to(operand)) is not None:
        return settled(semantics, pointed)
    if isinstance(operand, Unknown) or is_named(operand, CALLABLE):
        return operand  # a pointer to a function is called with or without `*`
    name, arguments = ("operator*", ()) if operator == DEREFERENCE else ("operator[]", (None,))
    return _invoked(semantics, file, operand, name, *arguments) or UNKNOWN


def _through_arrow(semantics: Semantics, file: File, operand: Value) -> Value:
    """A class that lacks `operator->` stands for a pointer whose `*` was lost."""
    for _ in range(_MOST_ARROWS):
        if (pointed := pointed_to(operand)) is not None:
            return pointed
        if class_in(operand) is None:
            return UNKNOWN if isinstance(operand, Outside) and operand.arguments else operand
        if (result := _invoked(semantics, file, operand, "operator->")) is None:
            return operand
        operand = result
    return UNKNOWN


def _invoked(semantics: Semantics, file: File, receiver: Value, name: str, *arguments: Term) -> Value | None:
    """What a method gives. None if the class has no such method."""
    resolution = member(semantics, file, receiver, name, Want.FUNCTION)
    if not resolution.entities:
        is_open = resolution.unknown and not resolution.because.startswith("where")
        return UNKNOWN if is_open or resolution.is_outside else None
    return settled(semantics, call_result(semantics, file, value_of_resolution(semantics, resolution), arguments))


def _arithmetic(operator: str, left: Value, right: Value) -> Value:
    if pointed_to(left) is not None:
        return built_in("long") if pointed_to(right) is not None else left
    if pointed_to(right) is not None:
        return right
    if not (is_scalar(left) and is_scalar(right)):
        is_enum_operand = [(cls := class_in(operand)) is not None and is_enum(cls) for operand in (left, right)]
        is_mixed = any(is_enum_operand) and (is_scalar(left) or is_scalar(right))
        return built_in(INTEGER) if is_mixed else UNKNOWN
    operands = (left,) if operator in ("<<", ">>") else (left, right)
    names = [operand.name for operand in operands if isinstance(operand, Outside)]
    if INTEGER in names:
        return built_in(INTEGER)
    return built_in(_RANKS[max(_RANKS.index(name) if name in _RANKS else 0 for name in names)])


def _conditional(chosen: Value, otherwise: Value) -> Value:
    """Both branches are converted to one type."""
    if is_scalar(chosen) and is_scalar(otherwise):
        return chosen if chosen == otherwise else _arithmetic("+", chosen, otherwise)
    return union(branch for branch in (chosen, otherwise) if branch != built_in(ZERO))


def _part(semantics: Semantics, whole: Value, position: int) -> Value:
    if (pointed := pointed_to(whole)) is not None:
        return pointed
    if isinstance(whole, Product):
        return whole.items[position] if position < len(whole.items) else UNKNOWN
    if isinstance(whole, Union):
        return union(_part(semantics, option, position) for option in whole.options)
    field = field_at(whole, position)
    return value_of_entity(semantics, field, whole) if field else UNKNOWN


def field_at(whole: Value, position: int) -> Entity | None:
    cls = class_in(whole)
    fields = [e for e in cls.members if e.sort is Sort.FIELD and not e.has(Trait.STATIC)] if cls else []
    return fields[position] if position < len(fields) else None
