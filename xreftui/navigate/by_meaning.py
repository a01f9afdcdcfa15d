"""Answers with namesakes told apart: a search by name, sifted, or what the linker knows outright."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import groupby

from xreftui.index.index import Finder, Index
from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.navigate.by_name import ByName
from xreftui.navigate.calls import level
from xreftui.navigate.calls.chains import Chains, chains
from xreftui.navigate.meaning.linker import Linker, Linkers, without_index
from xreftui.navigate.meaning.occurrences import MOST_BYTES_UNINDEXED, Occurrences, describe, is_particular
from xreftui.navigate.names import Name

# A bare name asks for every match, and gets their meanings only while that costs next to nothing.
MOST_FILES_OF_BARE_NAME = 100
MOST_BYTES_FOR_BARE_NAME = 64 << 10  # of a checkout with no index

_OF_CALLS = {Relation.CALLERS: level.level, Relation.CALLEES: level.level, Relation.FAMILY: level.family}


class ByMeaning:
    """An `Answerer`. Questions about calls build the index; all others are answered with or without it."""

    label = ByName.label

    def __init__(self, index: Index) -> None:
        self.index, self._linkers = index, Linkers(index)

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        try:
            if answer := _OF_CALLS.get(question.relation):
                if self._linkers.complete(inquiry):
                    with self._linkers.indexed(inquiry) as linker:
                        found = list(answer(linker, question, inquiry))
                    yield from found
            else:
                inquiry.progress("searching")
                yield from filter(None, self._search(question, self.index.finder(inquiry)))
        finally:
            inquiry.progress("")

    def roots(self, question: Question, inquiry: Inquiry) -> list[Hit]:
        """The definitions whose callers or callees a question asks for."""
        if not self._linkers.complete(inquiry):
            return []
        with self._linkers.indexed(inquiry) as linker:
            return level.roots(linker, question, inquiry)

    def chains(
        self,
        question: Question,
        tree: CallTree,
        inquiry: Inquiry,
        longest: int | None,
        leaves_out: Callable[[str], bool] | None,
        thorough: bool,
    ) -> Chains:
        if not self._linkers.complete(inquiry):
            return Chains([], [], "stopped")
        with self._linkers.indexed(inquiry) as linker:
            return chains(linker, question, tree, inquiry, longest, leaves_out, thorough)

    def _search(self, question: Question, finder: Finder) -> Iterator[list[Hit]]:
        inquiry, by_name = finder.inquiry, ByName(self.index, finder)
        with ExitStack() as borrowed:
            if not (linker := self._linker(question, finder, borrowed)):
                yield from by_name.answer(question, inquiry)
                return
            occurrences = Occurrences(self.index, question, inquiry, linker)
            if question.place and question.relation is Relation.DEFINITIONS and occurrences.targets:
                yield from _grouped(_definitions(linker, occurrences), finder)
                if linker.program.is_whole:  # any other was made from `finder.sources`
                    finder.report_blind_spots([Name.parse(text).word for text in question.names])
                return
            stored: list[Hit] = []
            if question.relation in (Relation.OVERRIDES, Relation.RELATED):
                stored = _stored(linker, question, occurrences, finder)
            for hits in by_name.answer(question, inquiry):
                judged = occurrences.judged(hits)
                if stored and question.relation is Relation.OVERRIDES:
                    given = {hit[:2] for hit in judged}
                    stored = [one for one in stored if one[:2] not in given]
                yield judged
            yield from _grouped([hit for hits in level.by_file(stored, once=True) for hit in hits], finder)

    def _linker(self, question: Question, finder: Finder, borrowed: ExitStack) -> Linker | None:
        words = [Name.parse(text).word for text in question.names]
        is_wanted = is_particular(question) or question.relation is Relation.OVERRIDES
        if not finder.is_ready:
            return without_index(
                finder, words * is_wanted, MOST_BYTES_UNINDEXED if is_wanted else MOST_BYTES_FOR_BARE_NAME
            )
        found = None if is_wanted else self.index.files_by_word(words)
        is_cheap = found is not None and sum(map(len, found)) <= MOST_FILES_OF_BARE_NAME
        return borrowed.enter_context(self._linkers.indexed(finder.inquiry)) if is_wanted or is_cheap else None


def _definitions(linker: Linker, occurrences: Occurrences) -> list[Hit]:
    """A method with no body is followed by those that implement it."""
    targets = occurrences.targets
    hits = [level.definition_hit(one)._replace(detail=describe([one], occurrences.is_sure)) for one in targets]
    for one in (one for one in targets if not one.is_defined and occurrences.is_sure):
        for each in linker.kinship.overriders(one):
            hits.append(level.definition_hit(each)._replace(detail=describe([each], False)._replace(via=one.qualified)))
    return hits


def _stored(linker: Linker, question: Question, occurrences: Occurrences, finder: Finder) -> list[Hit]:
    fields = occurrences.targets if is_particular(question) else linker.sought(question, finder.inquiry)
    return level.stored_functions(linker, [one for one in fields if linker.pointers.can_hold(one)])


def _grouped(hits: list[Hit], finder: Finder) -> Iterator[list[Hit]]:
    """A file at a time, in the order in which they first come."""
    order = {path: at for at, path in enumerate(dict.fromkeys(hit.path for hit in hits))}
    plain = {hit[:2]: hit._replace(answered_by=finder.answered_by, leads_to=None) for hit in reversed(hits)}
    ordered = sorted(plain.values(), key=lambda hit: (order[hit.path], hit.line))
    return (list(some) for _, some in groupby(ordered, lambda hit: hit.path))
