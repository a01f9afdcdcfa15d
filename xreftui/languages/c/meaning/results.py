"""The value of a name or of its call, where the general rule knows none: that of a macro, and that of a cast."""

from xreftui.languages.c.meaning.macros.inline import Inline
from xreftui.languages.c.meaning.values import pointed_to, pointer_to, settled
from xreftui.semantics.calls import call_result
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import one_symbol
from xreftui.semantics.values import UNKNOWN, Unknown, Value, explained, union
from xreftui.syntax.tree import Sort


def value_of_name(semantics: Semantics, inline: Inline, file: File, at: int) -> Value:
    use, meant = file.uses[at], semantics.resolve(file, at).entities
    if meant and all(entity.sort is Sort.MACRO for entity in meant):
        value = _expanded(semantics, file, inline, at) if use.is_spelled else UNKNOWN
        return explained(value, f"what `{use.name}` expands to")
    variants = [entity for entity in meant if entity.sort is not Sort.MACRO]
    is_plain = len(variants) == len(meant)
    value = settled(semantics, semantics.value_of(file, at) if is_plain else _of_variant(semantics, file, at, variants))
    if isinstance(value, Unknown) and meant and all(map(_is_conversion, meant)) and use.type_arguments:
        return _converted(semantics, file, at)
    return value


def _of_variant(semantics: Semantics, file: File, at: int, variants: list[Entity]) -> Value:
    """A macro that stands for a function in another configuration gives what that function does."""
    use, named = file.uses[at], value_of_resolution(semantics, one_symbol(variants))
    return named if use.arguments is None else call_result(semantics, file, named, use.arguments)


@query(in_cycle=UNKNOWN)
def _expanded(semantics: Semantics, file: File, inline: Inline, at: int) -> Value:
    return inline.value(file, at)


def _is_conversion(function: Entity) -> bool:
    """A template that is told a type and given at most one value, and works its result out from the two."""
    return function.is_function and bool(function.definition.type_parameters) and len(function.parameters) <= 1


def _converted(semantics: Semantics, file: File, at: int) -> Value:
    """Such a function gives the type that it is told, or a pointer to it. Its traits are not worked through."""
    use = file.uses[at]
    told = semantics.type_of(file, use.type_arguments[0])
    if isinstance(told, Unknown) or pointed_to(told) is not None:
        return told
    given = semantics.value_of(file, use.arguments[0]) if use.arguments else UNKNOWN
    return pointer_to(told) if pointed_to(given) is not None else union((pointer_to(told), told))
