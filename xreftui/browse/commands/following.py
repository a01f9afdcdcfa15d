"""Following a symbol. Each answer is a new step, in the same two panes."""

from xreftui.browse import searching
from xreftui.browse.asking import answer, ask
from xreftui.browse.browser import Browser
from xreftui.browse.command import Section, with_rows
from xreftui.browse.target import identifiers, target
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation
from xreftui.session.answers import CheckoutFeed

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


command("S", "the same for a name that you type", lambda browser: "search")(searching.search)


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
    feed = CheckoutFeed(step.question, browser.workspace.index_of(checkout), answerers[was_server:])
    browser.replace_step(answer(browser, feed, checkout))


@command("ctrl+o backspace", "back", lambda browser: len(browser.steps) > 1 and "back")
def back(browser: Browser) -> None:
    if len(browser.steps) > 1:
        browser.pop_step()


def _follow(browser: Browser, relation: Relation) -> None:
    name, place = target(browser.step, browser.keymap.first("word"))
    browser.push_step(ask(browser, Question((name,), relation, place)))
