"""Opening a hierarchy as a step, and keeping out of its walk what the filter leaves out."""

from xreftui.browse import reloading
from xreftui.browse.asking import answer, located, on_server
from xreftui.browse.browser import Browser
from xreftui.browse.step import Step
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation, Route
from xreftui.query.language import clause_texts, parse
from xreftui.query.pruning import leaves_out
from xreftui.session.hierarchy import HierarchyFeed, WalkFeed
from xreftui.session.starts import Starts


def open_hierarchy(browser: Browser, question: Question, to: str | None = None, starts: Starts | None = None) -> None:
    """The terms of the filter that leave out tests or paths go along into it."""
    kept, own = _pruning(browser.step), browser.step.session.checkout
    route = Route(leaves_out=leaves_out(parse(kept)))
    if remote := browser.workspace.remote:
        from xreftui.session.remote_answers import remote_feed

        feed, checkout = remote_feed(on_server(browser.step, question), remote, 1, to, route), own
    else:
        question, checkout = located(browser, question)
        if checkout is None:
            raise XreftuiError("calls are followed in a checkout; start with --root DIR")
        index, answerers = browser.workspace.index_of(checkout), browser.workspace.answerers_of(checkout)
        index.start()
        is_of_one_class = question.relation in (Relation.DERIVED, Relation.BASES) and not starts
        feed = HierarchyFeed(
            question, answerers, depth=None if is_of_one_class else 1, to=to, route=route, starts=starts
        )
    step = answer(browser, feed, checkout, kept)
    step.landing, step.pruned_by = _to_first_call, kept
    browser.push_step(step)


def attend(browser: Browser) -> None:
    """Walk again once a filter is entered that leaves out other things."""
    step = browser.step
    if isinstance(step.feed, WalkFeed) and not browser.is_asking and step.pruned_by != (now := _pruning(step)):
        is_new, step.pruned_by = step.pruned_by is not None, now
        if is_new:
            step.feed.route = step.feed.route._replace(leaves_out=leaves_out(step.criteria.query))
            reloading.begin(browser)


def _pruning(step: Step) -> str:
    return " ".join(clause for clause in clause_texts(step.query_text) if leaves_out(parse(clause)))


def _to_first_call(step: Step) -> bool:
    if step.session.loaded and len(step.tree) > 1 and step.is_current:
        roots = sum(not step.tree.node(row).depth for row in range(1, min(len(step.tree), 2000)))
        step.select(2 if roots == 1 else 1)
        return True
    return False
