"""How well an argument fits a parameter, for the choice among the signatures of a function."""

from xreftui.languages.ecmascript.forms import Form
from xreftui.languages.ecmascript.values import TYPE_OPERATORS, is_builtin, literals_of
from xreftui.semantics.classes import class_of, descends
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.values import Function, Product, Static, Value
from xreftui.syntax.terms import Special
from xreftui.syntax.tree import Sort, Trait

_PRIMITIVES = ("String", "Number", "Boolean", "Symbol")


def fit(semantics: Semantics, argument: Value, parameter: Value) -> Fit | None:
    """Types go by structure, so only literals and primitives rule a signature out."""
    given, allowed = literals_of(argument), literals_of(parameter)
    if given and allowed:
        return Fit.EXACT if given <= allowed else Fit.NO if given.isdisjoint(allowed) else Fit.MAYBE
    cls, wanted = class_of(argument), class_of(parameter)
    if is_builtin(argument, *TYPE_OPERATORS) or is_builtin(parameter, *TYPE_OPERATORS):
        return Fit.MAYBE
    if isinstance(argument, Function) and isinstance(parameter, Function):
        return Fit.MAYBE if any(_is_guard(entity) for entity in parameter.entities) else Fit.SUBTYPE
    if isinstance(argument, Function | Product | Static) and is_builtin(parameter, *_PRIMITIVES):
        return Fit.NO
    if isinstance(parameter, Function | Product) and is_builtin(argument, *_PRIMITIVES):
        return Fit.NO
    if not (cls and wanted) or Sort.TYPE_PARAMETER in (cls.sort, wanted.sort) or is_builtin(parameter, "Object"):
        return None
    if descends(semantics, cls, wanted):
        return Fit.MAYBE if allowed else Fit.SUBTYPE
    is_primitive = is_builtin(argument, *_PRIMITIVES) or is_builtin(parameter, *_PRIMITIVES)
    return Fit.NO if is_primitive and not (cls.has(Trait.FINAL) and wanted.has(Trait.FINAL)) else Fit.MAYBE


def _is_guard(function: Entity) -> bool:
    returned = function.definition.type
    return isinstance(returned, Special) and returned.name == Form.PREDICATE
