"""Following a symbol. Each answer is a new step, in the same two panes."""

import re
from pathlib import Path

from xreftui.browse.browser import Browser
from xreftui.browse.command import Section, with_rows
from xreftui.browse.prompt import Prompt
from xreftui.browse.step import Step
from xreftui.browse.target import identifiers, target
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation
from xreftui.model.reference import Kind
from xreftui.outline.groups import Grouping
from xreftui.session.answers import USES, CheckoutFeed, LoadedFeed
from xreftui.session.feeds import Feed
from xreftui.session.session import Options, Session

SECTION = Section("Follow a symbol")
command = SECTION.command


@command("w", "step through the row's identifiers", with_rows("word", in_pane=True), on_rows=True)
def word(browser: Browser) -> None:
    step, key = browser.step, browser.keymap.first
    text, words, meant = identifiers(step)
    step.word = words[(words.index(step.word) + 1) % len(words) if step.word in words else meant]
    step.in_pane, step.sideways = True, 0
    browser.say(f"{text[slice(*step.word)]}: {key('definition')} definition, {key('references')} references")


@command("d", "its definition", with_rows("definition", in_pane=True), on_rows=True)
def definition(browser: Browser) -> None:
    _follow(browser, Relation.DEFINITIONS)


@command("r", "its references and other relations", with_rows("references"), on_rows=True)
def references(browser: Browser) -> None:
    _follow(browser, Relation.RELATED)


@command("S", "the same for a name that you type", lambda browser: "search")
def search(browser: Browser) -> None:
    def accept(text: str) -> None:
        if name := re.sub(r"^(struct|union|enum|class)\s+", "", text.strip()):
            _ask(browser, Question((name,), Relation.RELATED))

    browser.prompt = Prompt("search for:", "", accept, placeholder="a name, such as grow or Pool::grow")


def _other_hint(browser: Browser) -> object:
    return browser.step.question and any(each.asked for each in browser.workspace.answerers.values()) and "ask other"


@command("A", "ask the other way: language server or by name", _other_hint)
def other_answer(browser: Browser) -> None:
    step, checkout = browser.step, browser.step.session.checkout
    if not (step.feed and step.question):
        raise XreftuiError("this is a listing, not an answer, so there is no other way to ask")
    answerers = browser.workspace.answerers_of(checkout).choose(step.question, by_server=True) if checkout else []
    if not checkout or len(answerers) < 2:
        raise XreftuiError("no language server here: clangd needs a compile_commands.json; others, the config")
    was_server = step.session.runs[step.feed].answered == answerers[0].label
    browser.replace_step(
        _answer(
            browser, CheckoutFeed(step.question, browser.workspace.index_of(checkout), answerers[was_server:]), checkout
        )
    )


@command("ctrl+o backspace", "back", lambda browser: len(browser.steps) > 1 and "back")
def back(browser: Browser) -> None:
    if len(browser.steps) > 1:
        browser.pop_step()


def _follow(browser: Browser, relation: Relation) -> None:
    name, place = target(browser.step, browser.keymap.first("word"))
    _ask(browser, Question((name,), relation, place))


def _ask(browser: Browser, question: Question) -> None:
    own, first = browser.step.session.checkout, browser.steps[0].session
    if own is None and (first.store.count or not first.options.find_root):
        browser.push_step(_answer(browser, LoadedFeed(question, first.store), None))
        return
    own = own or Checkout(Path.cwd())
    if (checkout := browser.workspace.whole(own)) is not own and question.place:
        question = question._replace(place=question.place._replace(path=own.prefix + question.place.path))
    answerers = browser.workspace.answerers_of(checkout).choose(question)
    browser.push_step(
        _answer(browser, CheckoutFeed(question, browser.workspace.index_of(checkout), answerers), checkout)
    )


def _answer(browser: Browser, feed: Feed, checkout: Checkout | None) -> Step:
    options = Options(checkout, find_root=False, marks=browser.step.marks_file, patient=False)
    step = Step(Session(browser.workspace, [feed], options).start())
    step.landing = _land
    return step


def _land(step: Step) -> bool:
    """As an answer comes in, put the cursor where the next key is wanted: on a definition, or on a caller."""
    snapshot, sections = step.outline.groups.snapshot, step.feed.sections if step.feed else ()
    if step.excerpt and step.question and step.question.relation is Relation.DEFINITIONS:
        step.in_pane = True
    elif step.excerpt and sections and step.outline.groups.grouping is Grouping.FUNCTION:
        uses = snapshot.file_listing[snapshot.function_file[snapshot.function]] == sections.index(USES)
        if not (calls := uses & snapshot.named[snapshot.function] & (snapshot.kind != Kind.COMMENT)).any():
            return False
        step.reveal(int(calls.argmax()))
    return bool(step.excerpt)
