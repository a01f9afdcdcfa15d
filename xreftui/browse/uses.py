"""Beside the tree of all functions, the pane shows the definition and the uses of the one under the cursor.

They are an ordinary answer, asked for when the cursor rests. Going into the pane makes it the current step.
"""

import asyncio
from contextlib import suppress
from functools import partial

from xreftui.browse.asking import ask
from xreftui.browse.browser import Browser
from xreftui.browse.step import Step
from xreftui.browse.target import target
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Question, Relation
from xreftui.model.reference import Kind, Reference

REST_SECONDS = 0.08
SHORT_NAME = 5  # characters. Such names are everywhere, and are the best matches only while a longer one is typed.


def attend(browser: Browser) -> None:
    step = browser.step
    function = step.function if step.lists_functions and not step.in_pane else None
    if browser.prompt and function is not None and len(step.session.store.functions.word(function)) <= SHORT_NAME:
        function = None
    if function != step.uses_of:
        step.drop_uses()
        step.uses_of = function
        asyncio.get_running_loop().call_later(REST_SECONDS, browser.soon, lambda: _ask(browser, step, function))


def enter(browser: Browser) -> bool:
    """Go into the uses, if the pane is for those. Returns whether it is."""
    step = browser.step
    attend(browser)
    _ask(browser, step, step.uses_of)
    if uses := step.uses:
        step.uses = step.uses_of = None
        uses.in_pane = True
        browser.push_step(uses)
    return uses is not None


def _ask(browser: Browser, step: Step, function: int | None) -> None:
    if step is browser.step and function is not None and function == step.uses_of == step.function and not step.uses:
        with suppress(XreftuiError):  # a function that a macro defines has only its definition
            name, place = target(step, "")
            uses = step.uses = ask(browser, Question((name,), Relation.RELATED, place), by_server=False)
            uses.landing = partial(_to_definition, step.fresh_reference())
            uses.session.on_change = lambda: browser.soon(lambda: _show(step, uses)) if uses.session.loaded else None
            _show(step, uses)


def _show(step: Step, uses: Step) -> None:
    if step.uses is uses and uses.session.loaded:
        uses.adopt(uses.session.viewer.view(uses.criteria))


def _to_definition(own: Reference, uses: Step) -> bool:
    """Put the pane's cursor on this function's own definition, and not on a namesake's."""
    refs = (uses.outline.groups.snapshot.kind == Kind.DEFINITION).nonzero()[0]
    for ref, other in zip(refs.tolist(), uses.session.store.references(refs), strict=True):
        if other.line == own.best_line and (other.path or "").endswith(own.best_path or "") and uses.excerpt:
            uses.point(uses.excerpt.row_of(ref) or 0)
            return True
    return False
