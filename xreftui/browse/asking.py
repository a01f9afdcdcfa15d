"""From a question to a step that holds its answer."""

from collections.abc import Callable
from pathlib import Path

from xreftui.browse.browser import Browser
from xreftui.browse.step import Step
from xreftui.checkout.paths.root import Checkout
from xreftui.model.question import Place, Question, Relation
from xreftui.model.reference import Kind
from xreftui.outline.groups import Grouping
from xreftui.session.answers import USES, CheckoutFeed, LoadedFeed
from xreftui.session.feeds import Feed
from xreftui.session.session import Options, Session


def searched_checkout(browser: Browser) -> Checkout | None:
    """Where questions are asked. None if they go to a server, or if the loaded listings are all there is."""
    own, first = browser.step.session.checkout, browser.steps[0].session
    if browser.workspace.remote:
        return None
    if own is None and (first.store.count or not first.options.find_root):
        return None
    return browser.workspace.whole(own or Checkout(Path.cwd()))


def located(browser: Browser, question: Question) -> tuple[Question, Checkout | None]:
    """`question`, whose place is in the current step's checkout, as it is put to the one that is searched."""
    own, checkout, place = browser.step.session.checkout, searched_checkout(browser), question.place
    if own and place and checkout is not own:
        question = question._replace(place=place._replace(path=own.prefix + place.path))
    return question, checkout


def ask(browser: Browser, question: Question, by_server: bool | None = None) -> Step:
    if remote := browser.workspace.remote:
        from xreftui.session.remote_answers import remote_feed

        return answer(browser, remote_feed(on_server(browser.step, question), remote), browser.step.session.checkout)
    question, checkout = located(browser, question)
    if checkout is None:
        return answer(browser, LoadedFeed(question, browser.steps[0].session.store), None)
    browser.workspace.index_of(checkout).start()
    answerers = browser.workspace.answerers_of(checkout).choose(question, by_server)
    return answer(browser, CheckoutFeed(question, browser.workspace.analysis_of(checkout), answerers), checkout)


def on_server(step: Step, question: Question) -> Question:
    """With a place in the current row's file as the server names and numbers it."""
    if (place := question.place) and (row := step.fresh_reference()).path and place.path == row.current_path:
        return question._replace(place=Place(row.path, place.line + row.line - row.best_line, place.column))
    return question


def answer(browser: Browser, feed: Feed, checkout: Checkout | None, query: str = "") -> Step:
    find_root = bool(browser.workspace.remote and browser.steps[0].session.options.find_root)
    options = Options(checkout, find_root, marks=browser.step.marks_file, patient=False)
    step = Step(Session(browser.workspace, [feed], options).start(), query)
    step.landing = _land
    return step


def first_landing(step: Step) -> Callable[[Step], bool] | None:
    """For what the command line asks."""
    if step.query_text or not step.question:
        return None
    if step.relation is Relation.AFFECTED:
        return _to_first_change
    return _to_definition if step.question.place and not step.is_hierarchy else None


def _to_first_change(step: Step) -> bool:
    step.select(1)
    return bool(step.excerpt)


def _to_definition(step: Step) -> bool:
    refs = (step.outline.groups.snapshot.kind == Kind.DEFINITION).nonzero()[0]
    if len(refs) and step.excerpt:
        step.point(step.excerpt.row_of(int(refs[0])) or 0)
    return bool(len(refs))


def _land(step: Step) -> bool:
    """As an answer comes in, put the cursor where the next key is wanted: on a definition, or on a caller."""
    snapshot, sections = step.outline.groups.snapshot, step.feed.sections if step.feed else ()
    if step.excerpt and step.question and step.question.relation is Relation.DEFINITIONS:
        step.in_pane = True
    elif step.excerpt and sections and step.outline.groups.grouping is Grouping.FUNCTION:
        uses = snapshot.listing == sections.index(USES)
        if not (calls := uses & snapshot.named[snapshot.function] & (snapshot.kind != Kind.COMMENT)).any():
            return False
        step.reveal(int(calls.argmax()))
    return bool(step.excerpt)
