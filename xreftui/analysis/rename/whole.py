"""A rename with the defaults, for one who cannot be asked about doubts: all of it, or the reasons to refuse."""

from collections.abc import Mapping
from typing import NamedTuple

from xreftui.analysis.context import Context
from xreftui.analysis.places import character
from xreftui.analysis.rename.occurrence import Certainty, Move
from xreftui.analysis.rename.renaming import Renaming
from xreftui.model.question import Place, Question
from xreftui.runtime.printable import plural

_NAMED = 3  # doubts in one refusal; the rest are counted


class Rename(NamedTuple):
    changes: list[tuple[Place, str]]  # the old word stands at each place
    moves: list[Move]
    refusal: str = ""
    other_words: Mapping[Place, str] = {}  # what stands at those places that have another word for the symbol


def rename(context: Context, question: Question, new: str) -> Rename:
    (word,) = question.names
    renaming = Renaming(context, word, new, question)
    in_code = (Certainty.CERTAIN, Certainty.POSSIBLE)
    changes = {path: [o for o in renaming.occurrences(path) if o.certainty in in_code] for path in renaming.paths()}
    changes = {path: occurrences for path, occurrences in changes.items() if occurrences}
    every = [(path, occurrence) for path, occurrences in changes.items() for occurrence in occurrences]
    if len(renaming.symbols) > 1:
        return _refused(f"`{word}` may mean {len(renaming.symbols):,} symbols there; rename it at its definition")
    if not any(occurrence.defines for _, occurrence in every):
        return _refused(f"`{word}` is not defined in this checkout")
    if new == word:
        return Rename([], [])
    if objections := renaming.objections(changes):
        return _refused(objections[0])
    if doubts := [f"{path}:{o.line}: {o.cause}" for path, o in every if o.certainty is Certainty.POSSIBLE]:
        more = [f"and {len(doubts) - _NAMED:,} more"] if len(doubts) > _NAMED else []
        return _refused(f"{plural(len(doubts), 'use')} in doubt: {'; '.join([*doubts[:_NAMED], *more])}")
    places = [Place(path, o.line, character(context.source(path), o.line, o.column)) for path, o in every]
    other_words = {place: o.other_word for place, (_, o) in zip(places, every, strict=True) if o.other_word}
    texts = (occurrence.form.format(old=word, new=new) for _, occurrence in every)
    return Rename(list(zip(places, texts, strict=True)), renaming.moves(), other_words=other_words)


def _refused(why: str) -> Rename:
    return Rename([], [], why)
