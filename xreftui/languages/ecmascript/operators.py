"""Evaluates the special terms, and the types and functions of the prelude that no signature describes."""

from collections.abc import Sequence

from xreftui.languages.ecmascript.contexts import context_of, expected_by
from xreftui.languages.ecmascript.forms import DEFAULT, WHOLE_MODULE, Form
from xreftui.languages.ecmascript.narrowing import narrowed
from xreftui.languages.ecmascript.values import (
    awaited,
    builtin,
    construct_signature,
    element_of,
    indexed,
    instance_made_by,
    is_builtin,
    is_constructor_type,
    is_type_parameter,
    member_value,
    operated,
    options_of,
    settled,
)
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of, named_by
from xreftui.semantics.members import inherited
from xreftui.semantics.memo import query
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Intersection,
    Module,
    Outside,
    Product,
    Static,
    Unknown,
    Value,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Builtin, Either, Special, Term, TypeOf
from xreftui.syntax.tree import Want


@query(in_cycle=UNKNOWN)
def evaluate(semantics: Semantics, file: File, term: Special) -> Value:
    def value(operand: Term) -> Value:
        return settled(semantics, semantics.value_of(file, operand))

    match term:
        case Special(Form.NEW, (call,)):
            return _constructed(semantics, file, call)
        case Special(Form.AWAIT, (promise,)):
            return awaited(semantics, file, value(promise))
        case Special(Form.ELEMENT, (iterable,)):
            return element_of(semantics, file, value(iterable))
        case Special(Form.SUBSCRIPT, (whole, key)):
            return _by_computed_key(semantics, file, value(whole), key) or indexed(
                semantics, file, value(whole), value(key)
            )
        case Special(Form.INDEXED, (whole, key)):
            operands = semantics.type_of(file, whole), semantics.type_of(file, key)
            return operated(semantics, builtin(semantics, file, "Indexed", *operands))
        case Special(Form.DOCUMENTED, (written, otherwise)):
            documented = semantics.type_of(file, written)
            return documented if all(map(_is_telling, options_of(documented))) else semantics.type_of(file, otherwise)
        case Special(Form.OR, (left, right)):
            return value(left) if _is_empty_literal(file, right) else union([value(left), value(right)])
        case Special(Form.AND, (_, right)):
            return value(right)
        case Special(Form.PLUS, operands):
            is_numeric = all(is_builtin(value(operand), "Number") for operand in operands)
            return builtin(semantics, file, "Number" if is_numeric else "String")
        case Special(Form.TYPEOF):
            return builtin(semantics, file, "String")
        case Special(Form.NOT | Form.EQUALS | Form.IN | Form.INSTANCEOF | Form.PREDICATE):
            return builtin(semantics, file, "Boolean")
        case Special(Form.CLASS, (own,)):
            return Static(value(own))
        case Special(Form.INSTANCE, (cls,)):
            return instance_made_by(semantics, file, value(cls))
        case Special(Form.OWNER, (owner,)):
            return held.instance if isinstance(held := value(owner), Static) else held
        case Special(Form.REQUIRE, (module,)):
            return _required(semantics, file, value(module))
        case Special(Form.THIS, (terms.Defined(at),)):
            return _this_in_literal(semantics, file.entity(at))
        case Special(Form.PASSED | Form.FAILED as form, (int(variable), test)):
            return narrowed(semantics, file, variable, test, passed=form == Form.PASSED)
    return expected_by(semantics, file, term)


def _is_telling(documented: Value) -> bool:
    """Nothing checks a comment, which may name a class that its file does not import."""
    return not (isinstance(documented, Unknown | Outside) or is_builtin(documented, "Object", "Function"))


def _constructed(semantics: Semantics, file: File, call: Term) -> Value:
    if isinstance(call, int):
        use = file.uses[call]
        cls, arguments, type_arguments = named_by(semantics, file, call), use.arguments or (), use.type_arguments
    elif isinstance(call, terms.Call):
        cls, arguments, type_arguments = semantics.value_of(file, call.callee), call.arguments, ()
    else:
        return UNKNOWN

    def constructed_by(option: Value) -> Value:
        callee: Value = Static(Outside(option.name)) if isinstance(option, Foreign) else option
        callee = construct_signature(semantics, file, callee) or callee
        if isinstance(callee, Static) or (
            isinstance(callee, Function) and all(map(is_constructor_type, callee.entities))
        ):
            return call_result(semantics, file, callee, arguments, type_arguments)
        return callee if isinstance(callee, Unknown) else instance_made_by(semantics, file, callee)

    return union(map(constructed_by, options_of(cls)))


def _by_computed_key(semantics: Semantics, file: File, whole: Value, key: Term) -> Value | None:
    """A member whose key is a constant is declared as `[name]`."""
    if not isinstance(key, int):
        return None
    use = file.uses[key]
    owner = f"{file.uses[use.receiver].name}." if isinstance(use.receiver, int) else ""
    name = f"[{owner}{use.name}]"
    return member_value(semantics, file, whole, name) if inherited(semantics, whole, name, Want.VALUE) else None


def _is_empty_literal(file: File, term: Term) -> bool:
    """In `options || {}` and `items ?? []`, it adds no type."""
    match term:
        case terms.New(terms.Defined(at)):
            return not file.entity(at).members and not file.entity(at).definition.bases
    return term == Builtin("Array", (TypeOf(Either(())),))


def whole_export(module: Value) -> Entity | None:
    """The `module.exports = …` of a module."""
    entity = module.entity if isinstance(module, Module) else None
    defaults = entity.file.bound(entity.definition.body, DEFAULT) if entity else ()
    return next((default for default in defaults if default.has(WHOLE_MODULE)), None)


def _required(semantics: Semantics, file: File, module: Value) -> Value:
    return member_value(semantics, file, module, DEFAULT) if whole_export(module) else module


def _this_in_literal(semantics: Semantics, literal: Entity) -> Value:
    """The type that it is given as, which may have more members than it has itself."""
    own, context = instance_of(semantics, literal), context_of(semantics, literal)
    cls = class_of(context)
    return context if cls and not cls.file.is_prelude and not is_type_parameter(context) else own


def builtin_call(semantics: Semantics, file: File, function: Entity, arguments: Sequence[Term]) -> Value | None:
    """The functions of the prelude whose results depend on the shape of their arguments."""
    match function.qualified, arguments:
        case "Promise.all", [Builtin("Array", (TypeOf(Either(items)),))] if not any(map(_is_spread, items)):
            results = Product(tuple(awaited(semantics, file, semantics.value_of(file, item)) for item in items))
            return builtin(semantics, file, "Promise", results)
        case "Promise.all", [promises]:
            result = awaited(semantics, file, element_of(semantics, file, semantics.value_of(file, promises)))
            return builtin(semantics, file, "Promise", builtin(semantics, file, "Array", result))
        case "Object.values" | "Object.entries", [whole]:
            string = builtin(semantics, file, "String")
            item = indexed(semantics, file, semantics.value_of(file, whole), string)
            return builtin(semantics, file, "Array", item if function.name == "values" else Product((string, item)))
        case "Object.assign", _:
            return Intersection(tuple(semantics.value_of(file, argument) for argument in arguments))
    return None


def _is_spread(item: Term) -> bool:
    return isinstance(item, Special) and item.name == Form.ELEMENT
