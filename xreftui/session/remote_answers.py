"""Feeds that put a question to a code-search server. Their rows are placed afterwards, as a listing's are."""

from xreftui.analysis.remote import calls
from xreftui.analysis.remote.answerer import RemoteAnswerer
from xreftui.analysis.remote.remote import Remote
from xreftui.listing.batch import Batch
from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Question, Relation, Route
from xreftui.model.reference import Row
from xreftui.session.answers import QuestionFeed
from xreftui.session.feeds import FeedRun
from xreftui.session.hierarchy import WalkFeed


def remote_feed(
    question: Question,
    remote: Remote,
    depth: int | None = 1,
    to: str | None = None,
    route: Route | None = None,
) -> QuestionFeed:
    relation, route = question.relation, route or Route()
    is_walk = relation is Relation.DERIVED and depth != 1
    if to or route.avoid or is_walk or relation.is_of_files or relation in (Relation.FAMILY, Relation.BASES):
        what = "a chain of calls" if to else "a family" if relation is Relation.FAMILY else "this walk"
        raise XreftuiError(f"{what} needs the index of a checkout, so it cannot be asked of {remote.spec.name}")
    if relation.is_of_calls:
        return RemoteWalkFeed(question, remote, depth, route)
    return RemoteFeed(question, remote)


class RemoteWalkFeed(WalkFeed):
    def __init__(self, question: Question, remote: Remote, depth: int | None, route: Route) -> None:
        super().__init__(question)
        self._remote, self.depth, self.route = remote, depth, route

    def why_empty(self, run: FeedRun) -> str:
        if (tree := run.listings[0].calls) and tree.nodes:
            return super().why_empty(run)
        return f"no function named {' or '.join(self.question.names)} is defined on {self._remote.spec.name}"

    def run(self, run: FeedRun) -> None:
        self._prepare(run)
        run.answered, run.activity = f"by {self._remote.spec.name}", f"asking {self._remote.spec.name}"
        run.listings[0].calls = tree = CallTree(self.question.relation)
        with self._turn:
            self._plant(run, tree, calls.roots(self._remote, self.question, inquiry := run.inquiry()))
            self._walk(run, tree, inquiry)

    def _level(self, run: FeedRun, question: Question, inquiry: Inquiry) -> list[Hit]:
        return calls.level(self._remote, question, inquiry)

    def _add(self, run: FeedRun, hits: list[Hit]) -> None:
        with run.store.lock:
            super()._add(run, hits)
            run.listings[0].placed = False  # a checkout may have these files


class RemoteFeed(QuestionFeed):
    def __init__(self, question: Question, remote: Remote) -> None:
        super().__init__(question)
        self._answerer, self._spec = RemoteAnswerer(remote), remote.spec

    def why_empty(self, run: FeedRun) -> str:
        return super().why_empty(run) + (f" in {' or '.join(self._spec.projects)}" if self._spec.projects else "")

    def run(self, run: FeedRun) -> None:
        self._prepare(run)
        run.answered, run.activity = self._answerer.label, f"asking {self._spec.name}"
        for hits in self._answerer.answer(self.question, run.inquiry()):
            for listing in run.listings:
                if rows := [self._row(hit) for hit in hits if self._listing(run, hit.kind) is listing]:
                    run.store.append(listing, Batch.from_rows(rows))
                    run.changed()

    def _row(self, hit: Hit) -> Row:
        function, detail = hit.function and hit.function.name, hit.detail._replace(answered_by=self._spec.name)
        return Row(hit.path, hit.line, hit.text, function, hit.kind, column=hit.column, detail=detail)
