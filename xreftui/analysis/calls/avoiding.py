"""Says which functions a walk or a chain is to leave out: those that are one of some names, or that use one."""

from collections.abc import Sequence
from functools import cache

from xreftui.analysis.context import Context
from xreftui.analysis.globs import expanded
from xreftui.analysis.names import Name
from xreftui.analysis.sought import subject_at
from xreftui.analysis.subject import named
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import Symbol
from xreftui.semantics.entities import Entity
from xreftui.semantics.usages import usages_in


class Avoided:
    """A use that only may mean a qualified name leaves nothing out, since that could hide a path."""

    def __init__(self, context: Context, names: Sequence[str]) -> None:
        self._resolver, self._names = context.resolver, [Name.parse(text) for text in names]
        self._targets = cache(lambda name: dict.fromkeys(named(context.resolver, name)))

    def __contains__(self, function: Entity) -> bool:
        return any(self._is_or_uses(function, name) for name in self._names)

    def has_name(self, word: str) -> bool:
        """Of a function outside the checkout."""
        return any(name.word == word for name in self._names)

    def _is_or_uses(self, function: Entity, name: Name) -> bool:
        file = function.file
        if name.is_particular and (targets := self._targets(name)):
            usages = usages_in(self._resolver, file, name.word, targets)
            uses = [usage.at for usage in usages if usage.match.is_certain]
            return function in targets or any(file.uses[at].holder == function.at for at in uses)
        holders = (file.uses[at].holder for at in file.syntax.using(name.word) if not file.uses[at].is_import)
        return function.name == name.word or function.at in holders


def without_avoided(context: Context, hits: list[Hit], names: Sequence[str]) -> list[Hit]:
    avoided = Avoided(context, expanded(context, names))

    @cache
    def is_avoided(symbol: Symbol) -> bool:
        subject = subject_at(context, Question.about(symbol, Relation.DEFINITIONS))
        if subject is None:
            return avoided.has_name(symbol.name)
        return any(target in avoided for target in subject.targets if context.symbol(target) == symbol)

    return [hit for hit in hits if not (hit.leads_to and is_avoided(hit.leads_to))]
