"""Feeds that put a question to a code-search server. Their rows are placed afterwards, as a listing's are."""

from collections.abc import Callable

from xreftui.listing.batch import Batch
from xreftui.model.calls import CallTree
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import Row
from xreftui.navigate.remote import calls
from xreftui.navigate.remote.answerer import RemoteAnswerer
from xreftui.navigate.remote.remote import Remote
from xreftui.session.answers import QuestionFeed
from xreftui.session.feeds import FeedRun
from xreftui.session.hierarchy import WalkFeed


def remote_feed(
    question: Question,
    remote: Remote,
    depth: int | None = 1,
    to: str | None = None,
    leaves_out: Callable[[str], bool] | None = None,
) -> QuestionFeed:
    if to or question.relation is Relation.FAMILY:
        what = "a chain of calls needs" if to else "a family needs"
        raise XreftuiError(f"{what} the index of a checkout, so it cannot be asked of {remote.spec.name}")
    if question.relation in (Relation.CALLERS, Relation.CALLEES):
        return RemoteWalkFeed(question, remote, depth, leaves_out)
    return RemoteFeed(question, remote)


class RemoteWalkFeed(WalkFeed):
    def __init__(
        self, question: Question, remote: Remote, depth: int | None, leaves_out: Callable[[str], bool] | None
    ) -> None:
        super().__init__(question)
        self._remote, self.depth, self.leaves_out = remote, depth, leaves_out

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
