"""Keeps the callers and callees of each function from the first time that they are asked for, until they may change.

An answer's grounds are the words that were looked up for it, and the files that had them. A change to a leaf, such as a
C file that nothing includes, touches only the answers that have the file or one of its words among their grounds. Any
other change of code may alter what a name means anywhere, and touches all.
"""

import pickle
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from xreftui.index.edges import Edges
from xreftui.index.index import Index
from xreftui.index.roles import roles_in
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.languages import is_prose
from xreftui.model.question import Hit, Inquiry, Question
from xreftui.model.reference import decode
from xreftui.syntax.roles import Role

if TYPE_CHECKING:
    from xreftui.analysis.context import Context

Lend = Callable[[], "AbstractContextManager[Context | None]"]
_MOST_CHANGES = 500  # files; after more it is quicker to forget all
_WORD = re.compile(r"\w+", re.ASCII)
_FILE = "/"  # marks a ground that is a path


class _Answer(NamedTuple):
    hits: list[Hit]
    warnings: list[str]
    blind_spots: list[BlindSpot]


class StoredCalls:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._current: tuple[object, Edges] | None = None  # with the state of the index that they hold for

    def answer(
        self, part: str, question: Question, inquiry: Inquiry, lend: Lend, work: "Callable[[Context], list[Hit]]"
    ) -> list[Hit]:
        """What `work` gives, or has given. The index has to be fresh."""
        state, key = self._index.state, ascii((part, *question))
        edges = self._edges(state, lend)
        if edges and (packed := edges.get(key)):
            answer: _Answer = pickle.loads(packed)
        else:
            with lend() as context:
                if context is None:
                    return []
                answer = _worked_out(context, work)
                is_late = any(spot.path and context.source(spot.path).facts.unread for spot in answer.blind_spots)
                is_whole = not (is_late or inquiry.cancelled.is_set() or context.program.broken_manifests)
                is_indexed = not question.place or self._index.has(question.place.path)
                if edges and is_whole and is_indexed and state == self._index.state:
                    edges.put(key, set(_grounds(context, question, answer.hits)), pickle.dumps(answer))
        for warning in answer.warnings:
            inquiry.warn(warning)
        for spot in answer.blind_spots:
            inquiry.report_blind_spot(spot)
        return answer.hits

    def _edges(self, state: object, lend: Lend) -> Edges | None:
        if (folder := self._index.folder) is None:
            return None
        if not self._current or self._current[0] != state:
            edges = Edges(folder)
            edges.catch_up(self._index.stamps(), partial(_touched_by, lend))
            self._current = state, edges
        return self._current[1]


def _worked_out(context: "Context", work: "Callable[[Context], list[Hit]]") -> _Answer:
    answer, inquiry = _Answer([], [], []), context.inquiry
    context.program.asked.clear()
    context.inquiry = replace(inquiry, warn=answer.warnings.append, report_blind_spot=answer.blind_spots.append)
    try:
        return answer._replace(hits=work(context))
    finally:
        context.inquiry = inquiry


def _grounds(context: "Context", question: Question, hits: list[Hit]) -> Iterator[str]:
    """A file has a name of several words only if it has the longest."""
    for name, role in list(context.program.asked):
        yield max(_WORD.findall(role + name), key=len, default="")
        yield from (_FILE + path for path in context.program.having(name, role))
    for hit in hits:
        places = (
            hit.path,
            hit.detail.symbol_path,
            *(symbol.path for symbol in (hit.leads_to, *hit.overloads) if symbol),
        )
        yield from (_FILE + path for path in places if path)
    if question.place:
        yield _FILE + question.place.path


def _touched_by(lend: Lend, changed: list[str]) -> set[str] | None:
    touched = set(map(str, Role))  # for the names that have no word in them
    if len(changed) > _MOST_CHANGES:
        return None
    with lend() as context:
        for path in (path for path in changed if not is_prose(path)):
            grounds = _grounds_in_leaf(context, path) if context else None
            if grounds is None:
                return None
            touched |= grounds
    return touched


def _grounds_in_leaf(context: "Context", path: str) -> set[str] | None:
    """None if it is no leaf, or if a part of it could not be read."""
    file, source = context.program.file(path), context.source(path)
    made = context.resolver.rules(file).names_made_by_leaf(file) if file else None
    if file is None or made is None or source.facts.unread or source.facts.broken:
        return None
    defined = " ".join([*(definition.name for definition in file.syntax.definitions), *made])
    words = _WORD.findall(decode(source.data + b" " + roles_in(source)))
    return {_FILE + path, *words, *made, *(Role.DEFINED + word for word in _WORD.findall(defined))}
