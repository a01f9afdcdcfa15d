"""A relation that unfolds, or some chains of calls, as a feed."""

import threading
from typing import TYPE_CHECKING

from xreftui.analysis.calls.walk import add_level
from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation, Route
from xreftui.runtime.printable import plural
from xreftui.session.answers import BY_SYNTAX, CheckoutFeed, QuestionFeed
from xreftui.session.feeds import FeedRun
from xreftui.session.indexing import showing_progress

if TYPE_CHECKING:
    from xreftui.analysis.answerers import Answerers
    from xreftui.session.starts import Starts

MOST_ROWS = 50_000  # at which a walk stops


class WalkFeed(QuestionFeed):
    """`depth` is None for all levels."""

    depth: int | None
    route: Route
    most_rows: int | None = MOST_ROWS

    def __init__(self, question: Question, starts: "Starts | None" = None) -> None:
        super().__init__(question, starts)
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
                if self.most_rows and run.listings[0].count >= self.most_rows:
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
                self._add(run, add_level(tree, node, hits, self.route.leaves_out))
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
        answerers: "Answerers",
        *,
        depth: int | None = 1,
        to: str | None = None,
        longest: int | None = None,
        route: Route | None = None,
        starts: "Starts | None" = None,
    ) -> None:
        question = question._replace(relation=Relation.CALLEES) if to else question
        super().__init__(question, answerers.analysis, [], starts=starts)
        names = ", ".join(self.question.names)
        self.name = f"chains from {names} to {to}" if to else f"{question.relation} of {names}"
        self.depth, self.to, self.longest, self.route = depth, to, longest, route or Route()
        self.by_server: bool | None = False if starts or not question.relation.is_of_calls else None
        self._choice = answerers
        self._why_none = ""

    def why_empty(self, run: FeedRun) -> str:
        if self._why_none or ((tree := run.listings[0].calls) and tree.nodes):
            return self._why_none or super().why_empty(run)
        near = f"; did you mean {', '.join(self.near_misses)}?" if self.near_misses else ""
        relation, names = self.question.relation, " or ".join(self.question.names)
        what = "function" if relation.is_of_calls else "file or module" if relation.is_of_files else "class"
        if self.starts:
            return f"no {what} holds a row of {names}"
        return f"no {what} named {names} is defined in {self._checkout.root}{near}"

    def run(self, run: FeedRun) -> None:
        self._keep_place()
        run.answered, run.activity = BY_SYNTAX, "searching"
        run.listings[0].calls = tree = CallTree(self.question.relation, self.to)
        with self._turn, showing_progress(self._index, inquiry := run.inquiry(), wanted=run.patient):
            questions = self._questions(run, inquiry)
            if self.to:
                found = self._analysis.chains(questions, tree, inquiry, self.longest, self.route)
                self._why_none = found.why_none
                self._add(run, found.roots * (not run.patient) + found.calls)
            else:
                roots = {root.leads_to: root for question in questions for root in self._roots(question, inquiry)}
                self._plant(run, tree, list(roots.values()))
                if not tree.nodes and not inquiry.cancelled.is_set():
                    self._find_near_misses()
                self._walk(run, tree, inquiry)
        self._index.report_missing_parts(inquiry)

    def _roots(self, question: Question, inquiry: Inquiry) -> list[Hit]:
        """Where the place leaves a doubt, a language server may settle it."""
        found = self._analysis.roots(question, inquiry)
        asked = question._replace(relation=Relation.DEFINITIONS)
        for server in self._choice.choose(asked, self.by_server)[:-1] if asked.place and len(found) != 1 else ():
            try:
                hits = [hit for some in server.answer(asked, inquiry) for hit in some]
            except XreftuiError:
                continue  # it fails again for the first level, which says so
            places = (asked._replace(place=Place(hit.path, hit.line, hit.column)) for hit in hits)
            found = [root for one in places for root in self._analysis.roots(one, inquiry)] or found
        return found

    def _level(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
        return self._analysis.without_avoided(self._steps(run, question, inquiry), self.route.avoid, inquiry)

    def _steps(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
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
