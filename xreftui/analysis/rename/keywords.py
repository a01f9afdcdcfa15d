"""Whether a mapping may supply a parameter or a field by its name, as in `make(**options)`."""

from xreftui.analysis.context import Context
from xreftui.analysis.rename.family import Family
from xreftui.languages.table import conventions_of
from xreftui.semantics.entities import Entity
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.usages import usages
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort

MAY_BECOME_KEYWORD = "this key may become a keyword argument"


def is_given_by_mapping(context: Context, family: Family) -> bool:
    callees = dict.fromkeys(callee for entity in family for callee in _callees(context, entity))
    calls = (usage for callee in callees for usage in usages(context.resolver, callee, context.cancelled))
    return any(isinstance(given, terms.Spread) for file, at, _, _ in calls for given in file.uses[at].arguments or ())


def _callees(context: Context, entity: Entity) -> list[Entity]:
    """What a call that passes it may name."""
    owner = entity.parent
    if owner is None or not (conventions_of(entity.file.path).labels and entity.file.dialect.dynamic):
        return []
    if entity.sort is Sort.FIELD:
        return [owner] if owner.definition.annotations or entity.definition.type is not None else []
    cls = class_of_member(context.resolver, owner) if owner.is_constructor else None
    return [callee for callee in (owner, cls) if callee and callee.name] if entity.sort is Sort.PARAMETER else []
