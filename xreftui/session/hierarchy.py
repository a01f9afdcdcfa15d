"""Callers or callees as a feed, level by level."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Question
from xreftui.model.reference import Detail, Symbol
from xreftui.navigate.answerers import Answerers
from xreftui.session.answers import QuestionFeed
from xreftui.session.feeds import FeedRun

if TYPE_CHECKING:
    from xreftui.index.index import Index


class HierarchyFeed(QuestionFeed):
    """`depth` is None for all levels. With `to`, it gives chains. `leaves_out` says which paths the walk avoids."""

    def __init__(
        self,
        question: Question,
        index: "Index",
        answerers: Answerers,
        *,
        depth: int | None = 1,
        to: str | None = None,
        leaves_out: Callable[[str], bool] | None = None,
        by_server: bool | None = None,
    ) -> None:
        super().__init__(question)
        self.name = f"{question.relation} of {', '.join(question.names)}"
        self.depth, self.to, self.leaves_out, self.by_server = depth, to, leaves_out, by_server
        self._index, self._answerers = index, answerers
        self._wanted: set[tuple[str, str]] = set()  # opened by hand: names and paths, which outlast an edit
        self._turn = threading.Lock()

    def run(self, run: FeedRun) -> None:
        from xreftui.navigate.calls.level import roots

        self._prepare(run)
        (listing,), inquiry = run.listings, run.inquiry()
        listing.calls = tree = CallTree(self.question.relation)
        with self._turn:
            for hit in roots(self._index.finder(inquiry), self.question):
                assert hit.leads_to
                node = tree.add(-1, hit.leads_to)
                if not run.patient:
                    run.store.append_hits(listing, [hit._replace(detail=Detail(node=node))], hit.answered_by)
            for node, one in enumerate(tree.nodes):
                if self.depth is None or one.depth < self.depth or one.symbol[:2] in self._wanted:
                    self._open(run, node, inquiry)

    def open_node(self, run: FeedRun, node: int) -> None:
        with self._turn:
            assert (tree := run.listings[0].calls)
            self._wanted.add(tree.nodes[node].symbol[:2])
            self._open(run, node, run.inquiry())

    def _open(self, run: FeedRun, node: int, inquiry: Inquiry) -> None:
        (listing,) = run.listings
        assert (tree := listing.calls)
        if node in tree.opened or not tree.can_have_children(node):
            return
        question, groups = Question.about(tree.nodes[node].symbol, tree.relation), dict[Symbol, list[Hit]]()
        for answerer in self._answerers.choose(question, self.by_server):
            try:
                run.answered, hits = (
                    answerer.label,
                    [hit for some in answerer.answer(question, inquiry) for hit in some],
                )
                break
            except XreftuiError as error:
                run.warnings.append(str(error))
        for hit in hits:
            if hit.leads_to and not (self.leaves_out and self.leaves_out(hit.path)):
                groups.setdefault(hit.leads_to, []).append(hit)
        rows = []
        for symbol, hits in groups.items():
            child = tree.add(node, symbol, any(hit.detail.certainty == "certain" for hit in hits))
            rows += [
                hit._replace(detail=hit.detail._replace(node=child, depth=tree.nodes[child].depth)) for hit in hits
            ]
        if rows:
            run.store.append_hits(listing, rows, run.answered.removeprefix("by "))
        tree.opened.add(node)
        run.changed()
