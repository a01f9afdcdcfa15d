"""A search about a symbol, as the command line gives it and a marks file records it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.languages import language_of
from xreftui.model.question import Question, Relation, Route
from xreftui.query.language import parse
from xreftui.query.pruning import leaves_out, pruning_terms
from xreftui.session.answers import CheckoutFeed, QuestionFeed
from xreftui.session.hierarchy import HierarchyFeed
from xreftui.session.workspace import Workspace

if TYPE_CHECKING:
    from xreftui.session.starts import Starts


class Walk(NamedTuple):
    """How far a relation is followed, and which way."""

    depth: int | None = None  # 0 for all. If not given: one level, a chain of any length, or all that a change reaches
    to: str | None = None
    without: tuple[str, ...] = ()  # terms of the query language
    via: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, depth: int | None, to: str | None, query: str, via: Sequence[str] = (), avoid: Sequence[str] = ()
    ) -> "Walk":
        without = tuple(f'!{term.test.value}:"{term.value}"' for term in pruning_terms(parse(query)))
        return cls(depth, to, without, tuple(via), tuple(avoid))

    def recorded(self, relation: Relation) -> dict[str, object]:
        return {key: value for key, value in self._asdict().items() if value not in (None, ()) and relation.unfolds}

    def route(self, under: str = "") -> Route:
        pruned = leaves_out(parse(" ".join(self.without)))
        if under:
            return Route(self.via, self.avoid, lambda path: not path.startswith(under) or bool(pruned and pruned(path)))
        return Route(self.via, self.avoid, pruned)


def question_feed(
    workspace: Workspace,
    checkout: Checkout,
    question: Question,
    walk: Walk,
    under: str = "",
    starts: "Starts | None" = None,
) -> QuestionFeed:
    depth = 1 if walk.depth is None else walk.depth or None
    if workspace.remote:
        from xreftui.session.remote_answers import remote_feed

        return remote_feed(question, workspace.remote, depth, walk.to, walk.route())
    if question.relation is Relation.REFERENCES and _is_about_files(question, checkout):
        question = question._replace(relation=Relation.IMPORTERS)
    answerers = workspace.answerers_of(checkout)
    may_be_list = not question.relation.unfolds or (question.relation is Relation.DERIVED and depth == 1)
    chosen = answerers.choose(question, False if starts or not may_be_list else None)
    if not question.relation.unfolds or len(chosen) > 1:  # a server gives one level of derived classes, as a list
        return CheckoutFeed(question, answerers.analysis, chosen, under, starts)
    longest, route = walk.depth or None, walk.route(under)
    return HierarchyFeed(question, answerers, depth=depth, to=walk.to, longest=longest, route=route, starts=starts)


def _is_about_files(question: Question, checkout: Checkout) -> bool:
    """`Pool.h` is a file if the checkout has one of that name, and otherwise a member."""
    names = question.names
    if question.place or not names or not all("." in name and language_of(name).grammar for name in names):
        return False
    paths = [f"/{path}" for path in checkout.files()]
    return all(any(path.endswith(f"/{name}") for path in paths) for name in names)


def affected_feed(workspace: Workspace, checkout: Checkout, revision: str, walk: Walk) -> QuestionFeed:
    from xreftui.session.affected import AffectedFeed

    return AffectedFeed(workspace.analysis_of(checkout), revision, walk.depth or None, walk.route())
