"""The names of the methods of the standard library's types, of which the prelude declares only the commonest."""

from functools import cache
from pathlib import Path

from xreftui.languages.rust.shapes import INTEGERS, built_in_name, is_abstract
from xreftui.semantics.values import Outside, Value, name_of

_SAME_METHODS = {**dict.fromkeys(INTEGERS, "Integer"), "f32": "Float", "f64": "Float"}


def inherent_methods(value: Value) -> frozenset[str] | None:
    """Spelled `name` if it takes `self`, `&name` if it takes a reference, and else `::name`.

    None unless the type is of the standard library, and known to be no alias.
    """
    if (name := built_in_name(value)) and not is_abstract(value):
        return _methods().get(_SAME_METHODS.get(name, name), frozenset())
    return _methods().get(name_of(value)) if isinstance(value, Outside) and value.name.startswith("std.") else None


@cache
def _methods() -> dict[str, frozenset[str]]:
    _, _, table = (Path(__file__).parent / "methods.txt").read_text(encoding="utf-8").partition("\n\n")
    return {name.removesuffix(":"): frozenset(methods) for name, *methods in map(str.split, table.splitlines())}
