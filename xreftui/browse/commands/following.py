"""Following a symbol. Each answer is a new step, in the same two panes."""

import os
from functools import partial

import numpy as np

from xreftui.browse import reloading, searching
from xreftui.browse.asking import answer, ask, searched_checkout
from xreftui.browse.browser import Browser
from xreftui.browse.command import Section, with_rows
from xreftui.browse.hierarchies import open_hierarchy
from xreftui.browse.step import Step
from xreftui.browse.target import identifiers, target
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation
from xreftui.model.reference import Symbol
from xreftui.outline.tree import Level
from xreftui.session.answers import CheckoutFeed
from xreftui.session.hierarchy import HierarchyFeed
from xreftui.session.starts import Starts, lines_of_rows

SECTION = Section("Follow a symbol")
command = SECTION.command


@command("w", "step through the row's identifiers", with_rows("word", in_pane=True), on_rows=True)
def word(browser: Browser) -> None:
    step, key = browser.step, browser.keymap.first
    if step.source:
        step.source.step(1)
        return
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


@command("(", "the tree of its callers", with_rows("callers"), on_rows=True)
def callers(browser: Browser) -> None:
    _unfold(browser, Relation.CALLERS)


@command(")", "the tree of what it calls", with_rows("callees"), on_rows=True)
def callees(browser: Browser) -> None:
    _unfold(browser, Relation.CALLEES)


@command("{", "the tree of the classes below its class", with_rows("derived"), on_rows=True)
def derived(browser: Browser) -> None:
    _unfold(browser, Relation.DERIVED)


@command("}", "the tree of the classes above its class", with_rows("bases"), on_rows=True)
def bases(browser: Browser) -> None:
    _unfold(browser, Relation.BASES)


@command("I", "the tree of the files that import its file", with_rows("importers"), on_rows=True)
def importers(browser: Browser) -> None:
    _unfold(browser, Relation.IMPORTERS)


@command("O", "the tree of the modules that its file imports", with_rows("imports"), on_rows=True)
def imports(browser: Browser) -> None:
    _unfold(browser, Relation.IMPORTS)


@command("t", "chains of calls from it to a function that you type", with_rows("chain to"), on_rows=True)
def chains(browser: Browser) -> None:
    question = _question(browser, Relation.CALLEES)
    searching.choose_name(
        browser, f"from {question.names[0]} to:", lambda name: open_hierarchy(browser, question, name)
    )


@command("f", "all that a change of its signature touches", on_rows=True)
def family(browser: Browser) -> None:
    _follow(browser, Relation.FAMILY)


command("S", "the references of a name that you type", lambda browser: "search")(searching.search)


def _other_hint(browser: Browser) -> object:
    has_server = any(answerers.asked or answerers.told for answerers in browser.workspace.answerers.values())
    return browser.step.question and has_server and "ask other"


@command("A", "ask the other way: language server, once trusted, or by name", _other_hint)
def other_answer(browser: Browser) -> None:
    step, checkout = browser.step, browser.step.session.checkout
    if not (step.feed and step.question):
        raise XreftuiError("this is a listing, not an answer, so there is no other way to ask")
    if remote := browser.workspace.remote:
        raise XreftuiError(f"only {remote.spec.name} is asked; start without --remote to ask the checkout")
    if checkout and (withheld := browser.workspace.answerers_of(checkout).withheld(step.question)):
        from xreftui.browse.trusting import offer_trust

        offer_trust(browser, withheld, then=partial(_ask_newly_trusted, browser))
        return
    if isinstance(step.feed, HierarchyFeed):
        step.feed.by_server = step.feed.by_server is False
        reloading.begin(browser)
        return
    answerers = browser.workspace.answerers_of(checkout).choose(step.question, by_server=True) if checkout else []
    if not checkout or len(answerers) < 2:
        raise XreftuiError("no language server here: clangd needs a compile_commands.json; others, the config")
    was_server = step.session.runs[step.feed].answered == answerers[0].label
    feed = CheckoutFeed(step.question, browser.workspace.analysis_of(checkout), answerers[was_server:])
    browser.replace_step(answer(browser, feed, checkout))


def _ask_newly_trusted(browser: Browser) -> None:
    if isinstance(browser.step.feed, HierarchyFeed):
        browser.step.feed.by_server = False  # syntax has answered, whoever was meant to
    other_answer(browser)


@command("ctrl+o backspace", "back", lambda browser: len(browser.steps) > 1 and "back")
def back(browser: Browser) -> None:
    if len(browser.steps) > 1:
        browser.pop_step()


def _unfold(browser: Browser, relation: Relation) -> None:
    """From a symbol; or on a row of the tree that is no one definition, from all that hold the rows under it."""
    step, checkout = browser.step, searched_checkout(browser)
    called = None if step.in_pane or step.source else step.called
    is_on_symbol = step.in_pane or step.source or called or step.function is not None
    if (asked := step.question) and _means_the_searched_symbol(step, relation):
        open_hierarchy(browser, asked._replace(relation=relation))
    elif relation.is_of_files and called and called.path:
        open_hierarchy(browser, Question.about(Symbol.of_file(called.path), relation))
    elif (is_on_symbol and not relation.is_of_files) or not (checkout and step.node and step.session.checkout):
        open_hierarchy(browser, _question(browser, relation))
    else:
        is_on_row = step.in_pane and step.ref is not None
        refs = np.array([step.ref]) if is_on_row else step.outline.refs(step.node.low, step.node.high)
        own = step.session.checkout
        lines = lines_of_rows(step.session.store, refs, "" if checkout is own else own.prefix)
        name = os.path.commonpath(lines) if lines else ""
        open_hierarchy(browser, Question((), relation), starts=Starts(name or "these rows", lambda inquiry: lines))


def _means_the_searched_symbol(step: Step, relation: Relation) -> bool:
    """In a search, the row "All" stands for its symbol. For classes, so does a function that is in none."""
    if step.relation not in (Relation.REFERENCES, Relation.RELATED) or step.in_pane or relation.is_of_files:
        return False
    if (function := step.function) is not None:
        functions = step.session.store.functions
        is_free = functions.name(function) == functions.word(function) and not functions.is_holder[function]
        return is_free and not relation.is_of_calls
    return bool(step.node and step.node.level is Level.ROOT and not step.query_text)


def _follow(browser: Browser, relation: Relation) -> None:
    browser.push_step(ask(browser, _question(browser, relation)))


def _question(browser: Browser, relation: Relation) -> Question:
    name, place = target(browser.step, browser.keymap.first("word"))
    return Question((name,), relation, place)
