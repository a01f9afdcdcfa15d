"""A search about a symbol, as the command line gives it and a marks file records it."""

from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.question import Question, Relation
from xreftui.query.language import parse
from xreftui.query.pruning import leaves_out, pruning_terms
from xreftui.session.answers import CheckoutFeed, QuestionFeed
from xreftui.session.hierarchy import HierarchyFeed
from xreftui.session.workspace import Workspace

_WALKED = (Relation.CALLERS, Relation.CALLEES)


class Walk(NamedTuple):
    """How far calls are followed."""

    depth: int | None = None  # 0 for all. If not given: one level, or a chain of any length
    to: str | None = None
    without: tuple[str, ...] = ()  # terms of the query language

    @classmethod
    def of(cls, depth: int | None, to: str | None, query: str) -> "Walk":
        return cls(depth, to, tuple(f'!{term.test.value}:"{term.value}"' for term in pruning_terms(parse(query))))

    def recorded(self, relation: Relation) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value not in (None, ()) and relation in _WALKED}


def question_feed(
    workspace: Workspace, checkout: Checkout, question: Question, walk: Walk, under: str = ""
) -> QuestionFeed:
    pruned = leaves_out(parse(" ".join(walk.without)))
    depth = 1 if walk.depth is None else walk.depth or None
    if workspace.remote:
        from xreftui.session.remote_answers import remote_feed

        return remote_feed(question, workspace.remote, depth, walk.to, pruned)
    index, answerers = workspace.index_of(checkout), workspace.answerers_of(checkout)
    if question.relation not in _WALKED:
        return CheckoutFeed(question, index, answerers.choose(question), under)
    return HierarchyFeed(
        question,
        index,
        answerers,
        depth=depth,
        to=walk.to,
        longest=walk.depth or None,
        leaves_out=(lambda path: not path.startswith(under) or bool(pruned and pruned(path))) if under else pruned,
    )
