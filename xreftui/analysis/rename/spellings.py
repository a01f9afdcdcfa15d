"""The uses of a symbol by another word, as `[Note]` for a class of C#, or `getSize` for a property of Kotlin."""

from collections.abc import Iterable, Iterator

from xreftui.analysis.by_meaning import NOT_CODE
from xreftui.analysis.context import Context
from xreftui.analysis.rename.family import Family
from xreftui.analysis.rename.occurrence import Certainty, Occurrence


def respellings(context: Context, family: Family, word: str, new: str) -> dict[str, str]:
    """What each other word becomes."""
    by_entity = (context.resolver.rules(entity.file).respellings(entity, word, new) for entity in family)
    return {old: to for spellings in by_entity for old, to in spellings.items() if old != word}


def respelled(occurrences: Iterable[Occurrence], old: str, new: str) -> Iterator[Occurrence]:
    """Of the occurrences of another word, those in code that may mean the symbol."""
    for occurrence in occurrences:
        if occurrence.kind in NOT_CODE or occurrence.certainty not in (Certainty.CERTAIN, Certainty.POSSIBLE):
            continue
        if not new:
            cause = f"it is used as `{old}`, and the new name has no such form"
            occurrence = occurrence._replace(certainty=Certainty.POSSIBLE, cause=cause)
        text = (new or old).replace("{", "{{").replace("}", "}}")
        yield occurrence._replace(form=text, other_word=old)
