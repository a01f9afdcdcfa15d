"""Contextual types: what an object literal or a lambda is given as. NULL stands for a context that tells no type."""

from xreftui.languages.ecmascript.forms import OBJECT_LITERAL, Form, text_of_literal
from xreftui.languages.ecmascript.values import (
    awaited,
    element_of,
    indexed,
    is_builtin,
    literals_of,
    member_value,
    options_of,
)
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import named_by, value_of_resolution
from xreftui.semantics.inference import any_result, signature
from xreftui.semantics.members import member
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Foreign,
    Function,
    Outside,
    Product,
    Static,
    Unknown,
    Value,
    may_hold_own_type,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import Trait, Want


@query(in_cycle=NULL)
def context_of(semantics: Semantics, literal: Entity) -> Value:
    """Of a union, the options that the literal's discriminants allow."""
    context = _evaluated(semantics, literal.file, literal.definition.expected)
    options = options_of(context)
    if len(options) < 2 or not literal.has(OBJECT_LITERAL):
        return context
    return union([option for option in options if _may_be_given_as(semantics, literal, option)] or options)


def is_given_as_type(semantics: Semantics, literal: Entity) -> bool:
    context = context_of(semantics, literal)
    return context != NULL and not isinstance(context, Unknown) and class_of(context) is not literal


def _may_be_given_as(semantics: Semantics, literal: Entity, option: Value) -> bool:
    for field in literal.members:
        given = field.definition.value
        if field.is_data and (text_of_literal(given) is not None or isinstance(given, int)):
            allowed = literals_of(member_value(semantics, literal.file, option, field.name))
            tags = literals_of(semantics.value_of(literal.file, given)) if allowed else None
            if allowed and tags and allowed.isdisjoint(tags):
                return False
    return True


def _evaluated(semantics: Semantics, file: File, expected: Term) -> Value:
    if expected is None:
        return NULL
    context = semantics.type_of(file, expected)
    if isinstance(context, Unknown) and isinstance(expected, terms.Expected):
        return _context_of_argument(semantics, file, expected) or context
    return context


def _context_of_argument(semantics: Semantics, file: File, expected: terms.Expected) -> Value | None:
    """A function from outside names no type of the checkout, unless it is given one."""
    callee, call = named_by(semantics, file, expected.call), file.uses[expected.call]
    if isinstance(callee, Foreign | Outside) and not may_hold_own_type(callee):
        return None if call.type_arguments else NULL
    if isinstance(callee, Static) and (cls := class_of(callee.instance)) and not cls.file.is_prelude:
        return component_props(semantics, file, callee.instance)
    return None


def component_props(semantics: Semantics, file: File, instance: Value) -> Value | None:
    """A class component that has no constructor is given its `props`."""
    props = member(semantics, file, instance, "props", Want.VALUE)
    return value_of_resolution(semantics, props) if props.certain and props.certain[0].file.is_prelude else None


def expected_by(semantics: Semantics, file: File, term: Special) -> Value:
    """Evaluates the forms that pass a context on."""
    match term:
        case Special(Form.EXPECTED_MEMBER, (terms.Defined(at), key)):
            return _expected_member(semantics, file.entity(at), text_of_literal(key) or "")
        case Special(Form.EXPECTED_RESULT, (terms.Defined(at),)):
            return _expected_result(semantics, file.entity(at))
        case Special(Form.EXPECTED_ELEMENT, (array, position)):
            index = semantics.value_of(file, position)
            return union(
                _expected_element(semantics, file, option, index)
                for option in options_of(_evaluated(semantics, file, array))
            )
        case Special(Form.DECLARED, (int(target),)):
            return value_of_resolution(semantics, semantics.resolve(file, target))
    return semantics.value_of(file, term.operands[0])


def _expected_member(semantics: Semantics, literal: Entity, name: str) -> Value:
    context = context_of(semantics, literal)
    if isinstance(context, Unknown):
        return context
    ways = [way for way in _members_in(semantics, literal.file, context, name) if way.entities or way.is_outside]
    values = [
        value_of_resolution(semantics, way)
        for way in ways
        if way.entities or not isinstance(way.value, Unknown) or may_hold_own_type(way.receiver or UNKNOWN)
    ]
    return union(values)


def _members_in(semantics: Semantics, file: File, context: Value, name: str) -> list[Resolution]:
    objects = [
        option
        for option in options_of(context)
        if not (isinstance(option, Function | Product) or is_builtin(option, "String", "Number", "Boolean", "Array"))
    ]
    return [member(semantics, file, option, name, Want.VALUE) for option in objects]


def _expected_element(semantics: Semantics, file: File, array: Value, position: Value) -> Value:
    if isinstance(array, Product):
        return indexed(semantics, file, array, position)
    element = element_of(semantics, file, array)
    is_no_array = isinstance(element, Unknown) and not (isinstance(array, Unknown) or is_builtin(array, "Array"))
    return NULL if is_no_array or is_builtin(array, "String") else element


def _expected_result(semantics: Semantics, function: Entity) -> Value:
    file = function.file
    if function.definition.type is not None:
        result = semantics.type_of(file, function.definition.type)
    elif isinstance(context := context_of(semantics, function), Unknown):
        result = context
    else:
        signatures = filter(None, (signature(semantics, file, option) for option in options_of(context)))
        result = union(any_result(semantics, expected) for expected in signatures)
    return awaited(semantics, file, result) if function.has(Trait.ASYNC) else result


@query(in_cycle=Resolution())
def contextual_members(semantics: Semantics, literal: Entity, name: str) -> Resolution:
    """The members of the checkout that a key stands for, in the type that its literal is given as."""
    context = context_of(semantics, literal)
    if isinstance(context, Unknown):
        return Resolution(unknown=name, because=context.because or "the type that the object is given as")
    ways = _members_in(semantics, literal.file, context, name)
    declared = [e for way in ways for e in way.entities if not e.file.is_prelude and e.parent is not literal]
    is_certain = sum(bool(way.entities) for way in ways) == 1 and not any(way.candidates for way in ways)
    if is_certain or not declared:
        return Resolution(tuple(declared))
    return one_of(declared, "which of several types the object is given as").through(context, dispatches=False)
