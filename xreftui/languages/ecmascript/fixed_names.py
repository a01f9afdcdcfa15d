"""The keys of object literals that are read where no code spells them."""

import re

from xreftui.languages.ecmascript.contexts import context_of, contextual_members
from xreftui.languages.ecmascript.forms import OBJECT_LITERAL, Form
from xreftui.languages.ecmascript.values import is_builtin
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.values import NULL, Instance, Outside, Unknown
from xreftui.syntax import terms
from xreftui.syntax.terms import Special
from xreftui.syntax.tree import Trait

_SETTINGS = re.compile(r"(?:\.config|\.conf|(?:^|/)\.\w+rc)\.[mc]?[jt]s$")
# These keep an object, or hand it back, whatever its keys are.
_KEEPING = ("assign", "freeze", "seal", "push", "unshift", "add", "set", "resolve", "useState", "useRef", "ref", "log")


def why_key_is_fixed(semantics: Semantics, key: Entity) -> str:
    literal = key.parent
    if _SETTINGS.search(key.file.path) and not key.is_local and (key.is_member or key.has(Trait.EXPORT_ONLY)):
        return "a tool reads this file, and may go by this name"
    if not (key.is_member and literal and literal.has(OBJECT_LITERAL)):
        return ""
    if contextual_members(semantics, literal, key.name).entities:
        return ""
    if callee := _outside_function_given(semantics, literal):
        return f"`{callee}`, which is outside the checkout, may read it by this name"
    if line := _line_of_computed_call(semantics, literal):
        return f"{literal.file.path}:{line} may call it by a computed name"
    context = context_of(semantics, literal)
    is_outside = isinstance(context, Outside) or (isinstance(context, Instance) and context.cls.file.is_prelude)
    return "its object is given as a type from outside the checkout" if is_outside else ""


def _outside_function_given(semantics: Semantics, literal: Entity) -> str:
    """Its name, if the literal or one around it is its argument. What only hands the literal back reads no key."""
    file, expected = literal.file, literal.definition.expected
    while isinstance(expected, Special) and expected.name == Form.EXPECTED_MEMBER:
        outer = expected.operands[0]
        assert isinstance(outer, terms.Defined)
        literal = file.entity(outer.definition)
        expected = literal.definition.expected
    if not isinstance(expected, terms.Expected):
        return ""
    callee, context = semantics.resolve(file, expected.call), context_of(semantics, literal)
    is_outside = not callee.unknown and all(entity.file.is_prelude for entity in callee.entities)
    is_untyped = context == NULL or isinstance(context, Unknown) or is_builtin(context, "Object")
    name = file.uses[expected.call].name
    return name if is_outside and is_untyped and name not in _KEEPING else ""


def _line_of_computed_call(semantics: Semantics, literal: Entity) -> int:
    """As in `commands[name]()`. In typed code the compiler would tell of a key that is gone."""
    file = literal.file
    tables = (at for at, use in enumerate(file.uses) if use.is_called_element and file.dialect.dynamic)
    return next((file.uses[at].line for at in tables if class_of(semantics.value_of(file, at)) is literal), 0)
