"""What a test tells of the type of a variable."""

from collections.abc import Callable

from xreftui.languages.ecmascript.forms import Form, text_of_literal
from xreftui.languages.ecmascript.values import (
    builtin,
    instance_made_by,
    is_builtin,
    is_type_parameter,
    literals_of,
    member_value,
    options_of,
)
from xreftui.semantics.classes import as_ancestor, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import File
from xreftui.semantics.evaluation import named_by
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.members import member
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Static,
    Unknown,
    Value,
    union,
)
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import Trait, Want

_PRIMITIVES = {"string": "String", "number": "Number", "boolean": "Boolean", "symbol": "Symbol"}


def narrowed(semantics: Semantics, file: File, variable: int, test: Term, *, passed: bool) -> Value:
    """Its type where the test has passed, or failed. A test that tells nothing leaves it as it was."""
    value = semantics.value_of(file, variable)
    if isinstance(test, Special) and test.name == Form.OR:
        return _by_alternatives(semantics, file, variable, test)
    if (proven := _proven_type(semantics, file, test)) is not None:
        return _to_type(semantics, file, value, proven) if passed else _without_type(semantics, file, value, proven)
    match test:
        case Special(Form.EQUALS, (int(discriminant), other)):
            wanted, name = literals_of(semantics.value_of(file, other)), file.uses[discriminant].name
            return _by_discriminant(semantics, file, value, name, wanted, passed=passed) if wanted else value
        case Special(Form.EQUALS, (Special(Form.TYPEOF), other)) if text_of_literal(other) == "function":
            return _keeping(
                value,
                lambda option: (
                    isinstance(option, Function | Static) == passed
                    or (passed and not is_builtin(option, *_PRIMITIVES.values()))
                ),
            )
        case Special(Form.EQUALS, (Special(Form.TYPEOF), other)) if text_of_literal(other) == "object" and passed:
            return _keeping(
                value, lambda option: not (isinstance(option, Function) or is_builtin(option, *_PRIMITIVES.values()))
            )
        case Special(Form.IN, (key, _)) if name := text_of_literal(key) or "":
            return _keeping(value, lambda option: _may_go_that_way(semantics, file, option, name, passed=passed))
    return value


def _by_alternatives(semantics: Semantics, file: File, variable: int, test: Term) -> Value:
    """After `a || b`, it is what either proves, if each of them tests that variable."""
    pending, ways = [test], []
    for part in pending:
        if isinstance(part, Special) and part.name == Form.OR:
            pending += part.operands
        elif isinstance(tested := _tested(file, part), int) and _is_same_variable(file, tested, variable):
            ways.append(narrowed(semantics, file, tested, part, passed=True))
        else:
            return UNKNOWN
    return union(ways)


def _tested(file: File, test: Term) -> Term:
    match test:
        case Special(Form.INSTANCEOF, (variable, _)) | Special(Form.EQUALS, (Special(Form.TYPEOF, (variable,)), _)):
            return variable
        case Special(Form.EQUALS, (int(discriminant), _)):
            return file.uses[discriminant].receiver
        case int(call) if arguments := file.uses[call].arguments:
            return arguments[0]
    return None


def _is_same_variable(file: File, first: Term, second: Term) -> bool:
    while isinstance(first, int) and isinstance(second, int):
        if file.uses[first].name != file.uses[second].name or file.uses[first].arguments is not None:
            return False
        first, second = file.uses[first].receiver, file.uses[second].receiver
    return first == second


def _proven_type(semantics: Semantics, file: File, test: Term) -> Value | None:
    match test:
        case Special(Form.INSTANCEOF, (_, cls)):
            return instance_made_by(semantics, file, semantics.value_of(file, cls))
        case Special(Form.EQUALS, (Special(Form.TYPEOF), other)) if text_of_literal(other) in _PRIMITIVES:
            return builtin(semantics, file, _PRIMITIVES[text_of_literal(other) or ""])
        case int(call):
            return _proven_by_guard(semantics, file, call)
    return None


def _proven_by_guard(semantics: Semantics, file: File, call: int) -> Value | None:
    """The `Pool` of `function isPool(thing): thing is Pool`, if the guard is about its first parameter or `this`."""
    callee = named_by(semantics, file, call)
    guard = callee.entities[0] if isinstance(callee, Function) and callee.entities else None
    match guard and guard.definition.type:
        case Special(Form.PREDICATE, (proven, parameter)) if (
            guard and isinstance(callee, Function) and proven is not None
        ):
            tested = guard.file.uses[parameter].name if isinstance(parameter, int) else ""
            first = guard.parameters[0].name if file.uses[call].arguments and guard.parameters else ""
            own = semantics.rules(guard.file).type_parameters(guard)
            bindings = bind(own, [semantics.type_of(file, term) for term in file.uses[call].type_arguments])
            return (
                substitute(semantics.type_of(guard.file, proven), bindings | dict(callee.bindings))
                if tested == first
                else None
            )
    return None


def _is_subtype(semantics: Semantics, file: File, value: Value, proven: Value) -> bool:
    if isinstance(value, Product):
        value = builtin(semantics, file, "Array")
    if isinstance(value, Function):
        value = builtin(semantics, file, "Function")
    if is_builtin(proven, "Array"):
        proven = builtin(semantics, file, "ReadonlyArray")
    if isinstance(value, Outside) and isinstance(proven, Outside):
        return bool(value.name) and value.name == proven.name
    cls = class_of(proven)
    return value == proven or (
        cls is not None
        and not is_builtin(proven, "Object", "Record")
        and as_ancestor(semantics, value, cls) is not None
    )


def _to_type(semantics: Semantics, file: File, value: Value, proven: Value) -> Value:
    """The options that are of that type already, or else that type."""
    if isinstance(proven, Unknown) or is_builtin(proven, "Object", "Record"):
        return value
    ways = []
    for wanted in options_of(proven):
        ways += [option for option in options_of(value) if _is_subtype(semantics, file, option, wanted)] or [
            _both(semantics, file, value, wanted)
        ]
    return union(ways)


def _both(semantics: Semantics, file: File, value: Value, proven: Value) -> Value:
    """An object that proves to have an unrelated interface keeps its own members too."""
    cls = class_of(proven)
    is_unrelated = (
        isinstance(value, Instance) and not is_type_parameter(value) and not _is_subtype(semantics, file, proven, value)
    )
    if cls and cls.has(Trait.INTERFACE) and is_unrelated and not is_builtin(value, "Object"):
        return Intersection((value, proven))
    return proven


def _without_type(semantics: Semantics, file: File, value: Value, proven: Value) -> Value:
    return _keeping(
        value, lambda option: not any(_is_subtype(semantics, file, option, way) for way in options_of(proven))
    )


def _by_discriminant(
    semantics: Semantics, file: File, value: Value, name: str, wanted: set[str], *, passed: bool
) -> Value:
    def may_be_it(option: Value) -> bool:
        tags = literals_of(member_value(semantics, file, option, name))
        return tags is None or (bool(tags & wanted) if passed else not tags <= wanted)

    return _keeping(value, may_be_it)


def _may_go_that_way(semantics: Semantics, file: File, option: Value, name: str, *, passed: bool) -> bool:
    """After `"name" in object`."""
    declared = member(semantics, file, option, name, Want.VALUE)
    if not declared.certain:
        return not passed or not declared.unknown
    return passed or any(entity.has(Trait.OPTIONAL) for entity in declared.certain)


def _keeping(value: Value, is_kept: Callable[[Value], bool]) -> Value:
    """Some options of a union. If none is left, the types were misread, so all stay."""
    options = options_of(value)
    kept = union(filter(is_kept, options)) if len(options) > 1 else value
    return value if kept == NULL else kept
