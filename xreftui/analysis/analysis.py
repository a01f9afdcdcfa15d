"""The one door: questions go in, and plain data comes out. The screen, the command line and the servers all ask here.

The resolver is imported only when a question needs it, since a search by name does not.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from xreftui.analysis.by_name import NameSearch
from xreftui.analysis.completion import Completer
from xreftui.analysis.contexts import Contexts, Need
from xreftui.analysis.names import Name, is_glob, is_particular
from xreftui.analysis.places import byte_column, holders_of
from xreftui.analysis.stored_calls import StoredCalls
from xreftui.checkout.paths.ignore import why_no_files
from xreftui.checkout.paths.words import plain_text
from xreftui.index.index import Finder, Index, is_under
from xreftui.languages.table import few_with_macros, has_macros
from xreftui.model.blind_spots import BlindSpot, describe
from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation, Route, each_line_once
from xreftui.model.reference import Kind, Symbol

if TYPE_CHECKING:
    from xreftui.analysis.affected.changes import Change
    from xreftui.analysis.calls.chains import Chains
    from xreftui.analysis.context import Context
    from xreftui.analysis.describing import Defined, Description
    from xreftui.analysis.rename.renaming import Renaming
    from xreftui.analysis.rename.whole import Rename

MOST_FILES_LABELLED = 100  # a bare name asks for every match, and gets their meanings only while that is cheap


class Analysis:
    """Of one checkout. It is an `Answerer`, and is safe to share among threads."""

    label = "by name"

    def __init__(self, index: Index) -> None:
        self.index, self.completer, self._contexts = index, Completer(index), Contexts(index)
        self._calls = StoredCalls(index)
        self._buffers: dict[str, bytes] = {}

    def lay_over(self, path: str, text: bytes | None) -> None:
        """Have later questions see an unsaved text in the place of a file, or with None, the file again."""
        buffers = {other: kept for other, kept in self._buffers.items() if other != path}
        self._buffers = buffers if text is None else buffers | {path: text}

    def as_it_is_now(self) -> "Analysis":
        """One that shares all that this has learnt, and that later changes of the buffers do not reach."""
        return copy(self)

    def text_of(self, path: str) -> bytes:
        """Its buffer, or else the file. Empty for one that is not in the checkout."""
        return self._buffers[path] if path in self._buffers else plain_text(self.index.checkout.read(path) or b"")

    def context(
        self, inquiry: Inquiry, need: Need = Need.ANY, question: Question | None = None
    ) -> "AbstractContextManager[Context | None]":
        """For the modules of this package. A question may be about a file that no search covers."""
        also = question.place.path if question and question.place else None
        return self._contexts.lent(self._contexts.finder(inquiry), need, self._buffers, also)

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        inquiry.progress("searching")
        try:
            if question.relation.unfolds:
                yield from self._level(question, inquiry)
            elif is_particular(question) or question.relation in (Relation.OVERRIDES, Relation.FAMILY):
                hits = self._by_meaning(question, inquiry)
                yield from filter(None, hits) if inquiry.every_use else each_line_once(hits)
            else:
                yield from each_line_once(self._by_name(question, self._contexts.finder(inquiry)))
        finally:
            inquiry.progress("")

    def roots(self, question: Question, inquiry: Inquiry) -> list[Hit]:
        """The definitions from which a relation that unfolds starts."""

        def roots(context: "Context") -> list[Hit]:
            from xreftui.analysis.calls import level

            return level.roots(context, question)

        return self._stored("roots", question, inquiry, roots)

    def chains(
        self, questions: list[Question], tree: CallTree, inquiry: Inquiry, longest: int | None, route: Route
    ) -> "Chains":
        """From what `questions` are about to the tree's goal."""
        from xreftui.analysis.calls.chains import Chains, chains

        with self.context(inquiry, Need.INDEX, next(iter(questions), None)) as context:
            return chains(context, questions, tree, longest, route) if context else Chains([], [], "stopped")

    def without_avoided(self, hits: list[Hit], names: Sequence[str], inquiry: Inquiry) -> list[Hit]:
        """The steps of a walk that lead to no function which is one of `names`, or uses one."""
        if not names:
            return hits
        from xreftui.analysis.calls.avoiding import without_avoided

        with self.context(inquiry, Need.WHOLE) as context:
            return without_avoided(context, hits, names) if context else []

    def expanded(self, names: Sequence[str], inquiry: Inquiry) -> tuple[str, ...]:
        """With each glob replaced by the defined names that fit it."""
        if not any(map(is_glob, names)):
            return tuple(names)
        from xreftui.analysis.globs import expanded

        with self.context(inquiry, Need.WHOLE) as context:
            return expanded(context, names) if context else ()

    def questions_about(
        self, lines: Mapping[str, Collection[int]], relation: Relation, inquiry: Inquiry
    ) -> list[Question]:
        """One for each definition that holds any of some lines, which are given by path; for imports, for each file."""
        if relation.is_of_files:
            return [Question.about(Symbol.of_file(path), relation) for path in sorted(lines)]
        sources = self.index.sources(sorted(lines), inquiry)
        holders = (holder for source in sources for holder in holders_of(source, lines[source.path]))
        return [Question((name,), relation, place) for name, place in holders]

    def changes(self, revision: str, inquiry: Inquiry) -> "list[Change]":
        """The definitions that differ between a revision and the working tree. Raises XreftuiError."""
        from xreftui.analysis.affected.changes import changes
        from xreftui.analysis.affected.revision import difference

        with self.context(inquiry, Need.INDEX) as context:
            return (
                changes(context, difference(self.index.checkout, revision, context.catalog.stamps)) if context else []
            )

    def tests_at(self, lines: Mapping[str, Collection[int]], inquiry: Inquiry) -> list[str]:
        """The tests that hold some lines, which are given by path, as their runners name them."""
        from xreftui.analysis.affected.tests import tests_at

        with self.context(inquiry, Need.WHOLE) as context:
            return tests_at(context, lines) if context else []

    def unreferenced(self, under: str, inquiry: Inquiry, excepted: Sequence[str] = ()) -> Iterator[list[Hit]]:
        """The functions at or below `under` that nothing uses. `excepted` are globs of names."""
        from xreftui.analysis.unreferenced import unreferenced

        return unreferenced(self.index, lambda: self.context(inquiry, Need.INDEX), under, inquiry, excepted)

    def description(self, question: Question, inquiry: Inquiry) -> "Description | None":
        """What the name at a place means. None if no name in code stands there."""
        from xreftui.analysis.describing import description

        with self.context(inquiry, Need.WHOLE, question) as context:
            return description(context, question) if context else None

    def definitions_meant(self, question: Question, inquiry: Inquiry) -> "list[Defined]":
        from xreftui.analysis.describing import definitions_meant

        with self.context(inquiry, Need.WHOLE, question) as context:
            return definitions_meant(context, question) if context else []

    def definitions_like(self, text: str, limit: int, inquiry: Inquiry) -> "list[Defined]":
        """Those whose names have the letters of `text` in order, the best first."""
        from xreftui.analysis.describing import definitions_like

        with self.context(inquiry, Need.INDEX) as context:
            names = self.completer.complete(text, limit)
            return definitions_like(context, text, names, self._buffers)[:limit] if context else []

    def generated_functions(self, under: str, inquiry: Inquiry) -> list[Hit] | None:
        """Those that macros make at or below `under`, which completion then offers. None if the files are too many."""
        paths = few_with_macros(path for path in self.index.stamps() if is_under(path, under))
        if not paths:
            return None if paths is None else []
        from xreftui.analysis import generated

        with self.context(inquiry, Need.INDEX) as context:
            self.completer.learn(generated.names(context, paths) if context else ())
            return list(generated.functions(context, paths)) if context else []

    def expansions(self, place: Place, inquiry: Inquiry) -> list[str]:
        """What the macro that is invoked at a place expands to, in each configuration."""
        with self.context(inquiry, Need.AT_HAND) as context:
            if not (context and (file := context.program.file(place.path))):
                return []
            column = byte_column(context.source(place.path), place.line, place.column)
            return list(context.resolver.rules(file).expansion_at(file, place.line, column))

    def outline(self, path: str, inquiry: Inquiry) -> "list[Defined]":
        """A file's definitions but for its locals, outer before inner."""
        from xreftui.analysis.describing import outline

        with self.context(inquiry, Need.WHOLE, Question.about(Symbol.of_file(path), Relation.DEFINITIONS)) as context:
            return outline(context, path) if context else []

    def rename(self, question: Question, new: str, inquiry: Inquiry) -> "Rename":
        """With the defaults, as `--write` has them. To the name that it has, it only tries whether it has a subject."""
        from xreftui.analysis.rename.whole import Rename, rename

        unseen: set[BlindSpot] = set()
        inquiry = replace(inquiry, report_blind_spot=unseen.add)
        with self.context(inquiry, Need.WHOLE, question) as context:
            result = rename(context, question, new) if context else Rename([], [], "stopped")
        self.index.report_missing_parts(inquiry)
        return Rename([], [], f"some uses may be unseen: {describe(unseen)}") if unseen else result

    @contextmanager
    def renaming(
        self,
        word: str,
        new: str,
        question: Question | None,
        inquiry: Inquiry,
        lines: Mapping[str, Collection[int]] | None = None,
        admits: Callable[[Kind], bool] = lambda kind: True,
    ) -> "Iterator[Renaming]":
        """See `Renaming`. It holds until the block ends."""
        from xreftui.analysis.rename.renaming import Renaming

        with self.context(inquiry, Need.WHOLE, question) as context:
            if context is None:
                raise XreftuiError("stopped; nothing is changed")
            yield Renaming(context, word, new, question, lines, admits)

    def _level(self, question: Question, inquiry: Inquiry) -> list[list[Hit]]:
        def steps(context: "Context") -> list[Hit]:
            from xreftui.analysis.calls.level import level

            return [hit for hits in level(context, question) for hit in hits]

        hits = self._stored("steps", question, inquiry, steps)
        return [list(of_file) for _, of_file in groupby(hits, lambda hit: hit.path)]

    def _stored(
        self, part: str, question: Question, inquiry: Inquiry, work: "Callable[[Context], list[Hit]]"
    ) -> list[Hit]:
        """Calls among the saved files are kept from one run to the next."""
        may_keep = question.relation.is_of_calls and not (self._buffers or inquiry.every_use)
        lend = partial(self.context, inquiry, _need_of(question), question)
        if may_keep and self._contexts.finder(inquiry).is_ready:
            return self._calls.answer(part, question, inquiry, lend, work)
        with lend() as context:
            return work(context) if context else []

    def _by_meaning(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        from xreftui.analysis import by_meaning

        finder = self._contexts.finder(inquiry)
        source = self.index.source(question.place.path) if question.place and not finder.is_ready else None
        if source and not self._buffers and (hits := by_meaning.about_local(source, question, inquiry)):
            yield hits
            return
        need = Need.INDEX if question.relation is Relation.FAMILY else Need.ANY
        with self.context(inquiry, need, question) as context:
            if context:
                yield from by_meaning.answer(context, question)
                return
        if not inquiry.cancelled.is_set():
            inquiry.warn("namesakes are not told apart until this checkout has an index")
            yield from NameSearch(question, finder)

    def _by_name(self, question: Question, finder: Finder) -> Iterator[list[Hit]]:
        """Every match, and then what means one of the names without spelling it."""
        inquiry, search = finder.inquiry, NameSearch(question, finder)
        words = [Name.parse(text).word for text in question.names]
        by_word = self.index.files_by_word(words) if finder.is_ready else []
        is_cheap = by_word is not None and sum(map(len, by_word)) <= MOST_FILES_LABELLED
        need = Need.ANY if question.relation is Relation.RELATED else Need.IF_CHEAP if is_cheap else Need.NOTHING
        with self.context(inquiry, need) as context:
            if context:
                from xreftui.analysis.labels import labelled

                yield from labelled(context, question, search, says_meanings=is_cheap)
            else:
                yield from search
        with self.context(inquiry, _need_for_unspelled(question, search)) as context:
            if context:
                from xreftui.analysis import by_meaning

                yield from filter(None, by_meaning.unspelled(context, question))
        if not (search.matched or inquiry.cancelled.is_set()) and (why := why_no_files(self.index.checkout.root)):
            inquiry.warn(why)


def _need_for_unspelled(question: Question, search: NameSearch) -> Need:
    """Macros are expanded for a name's definitions, and for its uses unless it is plainly defined and plainly used."""
    wants_uses = question.relation in (Relation.REFERENCES, Relation.RELATED)
    if wants_uses and search.has_other_names:
        return Need.ANY
    if search.families and not any(map(has_macros, search.families)):
        return Need.NOTHING
    if Kind.DEFINITION not in search.roles:
        return Need.ANY if search.families or not wants_uses else Need.AT_HAND
    is_used = not search.roles.isdisjoint((Kind.CALL, Kind.REFERENCE))
    return Need.NOTHING if wants_uses and is_used else Need.AT_HAND


def _need_of(question: Question) -> Need:
    """A walk of calls asks about so many names that it gains by an index in any checkout."""
    return Need.INDEX if question.relation.is_of_calls or question.relation is Relation.AFFECTED else Need.WHOLE
