"""The value of a name or of its call, where the general rule knows none: that of a macro, and that of a cast."""

from xreftui.languages.c.meaning.values import pointed_to, pointer_to, settled
from xreftui.languages.c.meaning.written import head_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.values import UNKNOWN, Unknown, Value, explained, union
from xreftui.syntax.tree import Sort, Trait


def value_of_name(semantics: Semantics, file: File, at: int) -> Value:
    use, meant = file.uses[at], semantics.resolve(file, at).entities
    if meant and all(entity.sort is Sort.MACRO for entity in meant):
        is_expanded = all(macro.has(Trait.CALLABLE) == (use.arguments is not None) for macro in meant)
        value = union(_replacement(semantics, macro) for macro in meant) if is_expanded else UNKNOWN
        return explained(value, f"what `{use.name}` expands to")
    value = settled(semantics, file, semantics.value_of(file, at))
    if isinstance(value, Unknown) and meant and all(map(_is_conversion, meant)) and use.type_arguments:
        return _converted(semantics, file, at)
    return value


@query(in_cycle=UNKNOWN)
def _replacement(semantics: Semantics, macro: Entity) -> Value:
    head = head_of(macro)
    start = head.tokens.partner[head.name + 1] + 1 if macro.has(Trait.CALLABLE) else head.name + 1
    return semantics.value_of(macro.file, head.parser.expression(start, head.tokens.last))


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
