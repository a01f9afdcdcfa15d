"""The type parameters that are not declared as such, but follow from where a `TypeVar` is named."""

from collections.abc import Iterable, Iterator

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort


@query(in_cycle=())
def type_variables(semantics: Semantics, entity: Entity) -> tuple[Entity, ...]:
    """The `TypeVar`s that make a class or a function generic: those in its bases, or in its signature."""
    file, definition = entity.file, entity.definition
    if entity.sort is Sort.TYPE:
        applied = [base for base in definition.bases if isinstance(base, terms.Applied)]
        listing = [b for b in applied if isinstance(b.type, int) and file.uses[b.type].name in ("Generic", "Protocol")]
        return tuple(dict.fromkeys(_variables_in(semantics, file, listing or applied)))
    written = [*(parameter.definition.type for parameter in entity.parameters), definition.type]
    rules, around = semantics.rules(file), file.owners_around(definition.scope)
    taken = {variable for owner in around for variable in rules.type_parameters(owner)}
    return tuple(
        variable for variable in dict.fromkeys(_variables_in(semantics, file, written)) if variable not in taken
    )


def _variables_in(semantics: Semantics, file: File, written: Iterable[Term]) -> Iterator[Entity]:
    for term in written:
        match term:
            case int():
                yield from (e for e in semantics.resolve(file, term).certain if e.sort is Sort.TYPE_PARAMETER)
            case terms.Applied(arguments=parts) | terms.Either(parts) | terms.Items(parts):
                yield from _variables_in(semantics, file, parts)
            case terms.Defined(at):
                function = file.entity(at)
                types = [*(parameter.definition.type for parameter in function.parameters), function.definition.type]
                yield from _variables_in(semantics, file, types)
