"""The definitions that differ from a revision, and all that reaches them, as a feed."""

from typing import TYPE_CHECKING

from xreftui.analysis.calls.walk import add_level
from xreftui.model.calls import CallTree
from xreftui.model.question import Hit, Inquiry, Question, Relation, Route
from xreftui.session.answers import BY_SYNTAX
from xreftui.session.feeds import FeedRun
from xreftui.session.hierarchy import WalkFeed
from xreftui.session.indexing import showing_progress

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis


class AffectedFeed(WalkFeed):
    most_rows = None  # a test that is left out may be the one that fails

    def __init__(self, analysis: "Analysis", revision: str, depth: int | None, route: Route) -> None:
        super().__init__(Question((), Relation.AFFECTED))
        self.name, self.revision, self.depth, self.route = f"changes since {revision}", revision, depth, route
        self._analysis = analysis

    def why_empty(self, run: FeedRun) -> str:
        return f"no definition differs between {self.revision} and the working tree"

    def run(self, run: FeedRun) -> None:
        run.answered, run.activity = BY_SYNTAX, "comparing"
        run.listings[0].calls = tree = CallTree(Relation.AFFECTED)
        with self._turn, showing_progress(self._analysis.index, inquiry := run.inquiry(), wanted=run.patient):
            changes = self._analysis.changes(self.revision, inquiry)
            nodes = [tree.add(-1, change.hit.leads_to) for change in changes if change.hit.leads_to]
            roots = zip(nodes, changes, strict=True)
            self._add(run, [hit._replace(detail=hit.detail._replace(node=node)) for node, (hit, _) in roots])
            for node, (_, reached) in zip(nodes, changes, strict=True):
                if reached is not None:
                    self._add(run, add_level(tree, node, reached, self.route.leaves_out))
                    tree.opened.add(node)
            run.changed()
            self._walk(run, tree, inquiry)
        self._analysis.index.report_missing_parts(inquiry)

    def _level(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
        hits = [hit for some in self._analysis.answer(question, inquiry) for hit in some]
        return self._analysis.without_avoided(hits, self.route.avoid, inquiry)
