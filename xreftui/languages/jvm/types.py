"""The types that both languages have: primitives and their boxes, arrays, and what several classes have in common."""

from collections.abc import Sequence

from xreftui.languages.jvm.common import ARRAY
from xreftui.semantics.classes import ancestry, class_of, descends
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.values import NULL, Instance, Intersection, Unknown, Value, name_of, union
from xreftui.syntax.tree import Sort

BOXES = {
    "boolean": "Boolean",
    "byte": "Byte",
    "short": "Short",
    "char": "Character",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
    "void": "Void",
}
NUMBERS = ("byte", "short", "char", "int", "long", "float", "double")  # from the narrowest
_UNBOXED = {box: primitive for primitive, box in BOXES.items()}


def library_name(value: Value) -> str:
    """The name of its class, if that is the prelude's."""
    is_known = isinstance(value, Instance) and value.cls.file.is_prelude and value.cls.sort is Sort.TYPE
    return value.cls.name if is_known and isinstance(value, Instance) else ""


def is_type_parameter(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.sort is Sort.TYPE_PARAMETER


def primitive(value: Value) -> str:
    """The primitive type that it is. Empty for any other."""
    return name if (name := library_name(value)) in BOXES else ""


def unboxed(value: Value) -> str:
    """The primitive type that it is, or is the box of."""
    return primitive(value) or _UNBOXED.get(library_name(value), "")


def widens(narrow: str, wide: str) -> bool:
    """Whether one primitive type converts to another by itself."""
    return narrow in NUMBERS and wide in NUMBERS[NUMBERS.index(narrow) + 1 :] and wide != "char"


def array_element(value: Value) -> Value | None:
    """None if it is no array."""
    return value.arguments[0] if isinstance(value, Instance) and value.cls.name == ARRAY and value.arguments else None


def fit_arrays(argument: Value, parameter: Value) -> Fit | None:
    """An array of a primitive type converts to no other array. None where that does not decide it."""
    own, other = array_element(argument), array_element(parameter)
    if own and other and (primitive(own) or primitive(other)) and name_of(own) and name_of(other):
        return Fit.EXACT if own == other else Fit.NO
    return None


def common_supertype(semantics: Semantics, options: Sequence[Value]) -> Value:
    """The type of an object that is of one of several: the nearest classes and interfaces that they all have."""
    instances = [option for option in options if isinstance(option, Instance)]
    if len(instances) < max(len(options), 2):
        return union(options)
    ancestries = [ancestry(semantics, instance) for instance in instances]
    if any(isinstance(ancestor, Unknown) for ancestors in ancestries for ancestor in ancestors):
        return union(options)
    keyed = [{class_of(ancestor) or ancestor: ancestor for ancestor in ancestors} for ancestors in ancestries]
    shared = [_merged([own[key] for own in keyed]) for key in keyed[0] if all(key in own for own in keyed)]
    classes = [cls for cls in map(class_of, shared) if cls]
    nearest = [
        ancestor
        for ancestor in shared
        if not ((cls := class_of(ancestor)) and any(c is not cls and descends(semantics, c, cls) for c in classes))
    ]
    return nearest[0] if len(nearest) == 1 else Intersection(tuple(nearest)) if nearest else NULL


def _merged(views: Sequence[Value]) -> Value:
    """One class as each of several has it. A type argument that one of them leaves open is the others'."""
    first = views[0]
    if not isinstance(first, Instance) or len(set(views)) == 1:
        return first
    given = [view.arguments for view in views if isinstance(view, Instance) and view.arguments]
    columns = ([a for a in column if not isinstance(a, Unknown)] or column for column in zip(*given, strict=False))
    return Instance(first.cls, tuple(map(union, columns)))
