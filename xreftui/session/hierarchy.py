"""Callers, callees or chains as a feed."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.navigate.calls.walk import add_level
from xreftui.runtime.printable import plural
from xreftui.session.answers import BY_SYNTAX, CheckoutFeed, QuestionFeed
from xreftui.session.feeds import FeedRun
from xreftui.session.indexing import showing_progress

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.navigate.answerers import Answerers

# Where a walk of several levels stops.
MOST_OPENED = 2_000
MOST_ROWS = 50_000


class WalkFeed(QuestionFeed):
    """`depth` is None for all levels. `leaves_out` says which paths the walk avoids."""

    depth: int | None
    leaves_out: Callable[[str], bool] | None

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self._wanted: set[tuple[str, str]] = set()  # opened by hand: names and paths, which outlast an edit
        self._turn = threading.Lock()

    def open_node(self, run: FeedRun, node: int) -> None:
        with self._turn:
            if tree := run.listings[0].calls:
                self._wanted.add(tree.nodes[node].symbol[:2])
                self._open(run, tree, node, run.inquiry())

    def _level(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
        raise NotImplementedError

    def _plant(self, run: FeedRun, tree: CallTree, definitions: list[Hit]) -> None:
        roots = [
            hit._replace(detail=hit.detail._replace(node=tree.add(-1, hit.leads_to)))
            for hit in definitions
            if hit.leads_to
        ]
        self._add(run, [hit for hit in roots if hit.line and not run.patient])

    def _walk(self, run: FeedRun, tree: CallTree, inquiry: Inquiry) -> None:
        """Breadth first, so that a function is opened where it is nearest to a root."""
        for node, one in enumerate(tree.nodes):
            is_due = self.depth is None or one.depth < self.depth or one.symbol[:2] in self._wanted
            if inquiry.cancelled.is_set():
                return
            if is_due and tree.can_have_children(node):
                if one.depth and (len(tree.opened) >= MOST_OPENED or run.listings[0].count >= MOST_ROWS):
                    run.warnings.append(
                        f"the walk is too large, and stopped after {plural(len(tree.opened), 'function')}: it is whole "
                        f"to depth {one.depth}. Leave some of it out, as with !is:test or !path:DIR"
                    )
                    return
                self._open(run, tree, node, inquiry)

    def _open(self, run: FeedRun, tree: CallTree, node: int, inquiry: Inquiry) -> None:
        if node not in tree.opened and tree.can_have_children(node):
            hits = self._level(run, Question.about(tree.nodes[node].symbol, tree.relation), inquiry)
            if not inquiry.cancelled.is_set():
                self._add(run, add_level(tree, node, hits, self.leaves_out))
                tree.opened.add(node)
                run.changed()

    def _add(self, run: FeedRun, hits: list[Hit]) -> None:
        if hits:
            run.store.append_hits(run.listings[0], hits, run.answered.removeprefix("by "))


class HierarchyFeed(CheckoutFeed, WalkFeed):
    """In a checkout. With `to` it gives chains."""

    def __init__(
        self,
        question: Question,
        index: "Index",
        answerers: "Answerers",
        *,
        depth: int | None = 1,
        to: str | None = None,
        longest: int | None = None,
        leaves_out: Callable[[str], bool] | None = None,
        by_server: bool | None = None,
    ) -> None:
        super().__init__(question._replace(relation=Relation.CALLEES) if to else question, index, [])
        names = ", ".join(question.names)
        self.name = f"chains from {names} to {to}" if to else f"{question.relation} of {names}"
        self.depth, self.to, self.longest, self.leaves_out, self.by_server = depth, to, longest, leaves_out, by_server
        self._choice = answerers
        self._why_none = ""

    def why_empty(self, run: FeedRun) -> str:
        if self._why_none or ((tree := run.listings[0].calls) and tree.nodes):
            return self._why_none or super().why_empty(run)
        near = f"; did you mean {', '.join(self.near_misses)}?" if self.near_misses else ""
        return f"no function named {' or '.join(self.question.names)} is defined in {self._checkout.root}{near}"

    def run(self, run: FeedRun) -> None:
        self._prepare(run)
        self._keep_place()
        run.answered, run.activity = BY_SYNTAX, "searching"
        run.listings[0].calls = tree = CallTree(self.question.relation, self.to)
        with self._turn, showing_progress(self._index, inquiry := run.inquiry(), wanted=run.patient):
            if self.to:
                thorough = self.depth is None or not run.patient  # on the screen, esc stops it
                by_meaning = self._choice.by_meaning
                found = by_meaning.chains(self.question, tree, inquiry, self.longest, self.leaves_out, thorough)
                self._why_none = found.why_none
                self._add(run, found.roots * (not run.patient) + found.calls)
            else:
                self._plant(run, tree, self._roots(inquiry))
                if not tree.nodes and not inquiry.cancelled.is_set():
                    self._find_near_misses()
                self._walk(run, tree, inquiry)
        self._index.report_missing_parts(inquiry)

    def _roots(self, inquiry: Inquiry) -> list[Hit]:
        """Where the place leaves a doubt, a language server may settle it."""
        found = self._choice.by_meaning.roots(self.question, inquiry)
        asked = self.question._replace(relation=Relation.DEFINITIONS)
        for server in self._choice.choose(asked, self.by_server)[:-1] if asked.place and len(found) != 1 else ():
            try:
                hits = [hit for some in server.answer(asked, inquiry) for hit in some]
            except XreftuiError:
                continue  # it fails again for the first level, which says so
            places = (asked._replace(place=Place(hit.path, hit.line, hit.column)) for hit in hits)
            found = [root for one in places for root in self._choice.by_meaning.roots(one, inquiry)] or found
        return found

    def _level(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
        """A server knows the direct calls best; the indirect ones are added to its answer."""
        *servers, index = self._choice.choose(question, self.by_server)
        known = [hit for some in index.answer(question, inquiry) for hit in some]
        for server in servers:
            try:
                told = [hit for some in server.answer(question, inquiry) for hit in some]
            except XreftuiError as error:
                run.warnings += {f"{error}; searched {index.label} instead"}.difference(run.warnings)
                continue
            run.answered, had = server.label, {(*hit[:2], hit.leads_to and hit.leads_to[1:3]) for hit in told}
            return told + [
                hit for hit in known if hit.detail.via and (*hit[:2], hit.leads_to and hit.leads_to[1:3]) not in had
            ]
        return known
