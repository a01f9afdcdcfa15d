"""Changing the source. Every change is shown as a diff before it is made."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from xreftui.browse import uses
from xreftui.browse.browser import Browser, Result
from xreftui.browse.command import Section, with_rows
from xreftui.browse.commands.opening import run_editor
from xreftui.browse.dialog import Dialog, Text
from xreftui.browse.prompt import Prompt
from xreftui.browse.step import Step
from xreftui.browse.target import identifiers
from xreftui.model.errors import XreftuiError
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints

if TYPE_CHECKING:
    from xreftui.browse.draft import Draft
    from xreftui.model.reference import Symbol
    from xreftui.rewrite.journal import Journal
    from xreftui.rewrite.plan import Plan
    from xreftui.rewrite.recovery import CutShort
    from xreftui.session.rewriting import Report

PATIENCE_SECONDS = 1.0  # keys wait this long for a plan, so that they act on its diff

SECTION = Section("Change the source")
command = SECTION.command


@command("%", "replace the symbol on the rows", with_rows("replace"), on_rows=True, moves=False)
async def replace(browser: Browser) -> None:
    from xreftui.session.replacing import symbols_of

    if browser.step.lists_functions and uses.enter(browser):  # the function under the cursor is meant
        browser.step.in_pane = False
        await browser.await_answer(lambda: _is_arriving(browser.step))
    step, kept = browser.step, _kept(browser.step)
    assert step.node
    under = np.sort(step.outline.refs(step.node.low, step.node.high))
    scopes = [kept] if len(under) == len(kept) else [kept, under] if step.untouched else [under, kept]
    words = [identifiers(step)[0][slice(*step.word)]] if step.word else symbols_of(step.session, kept)
    if len(words) == 1:
        _ask_text(browser, words[0], scopes)
    else:
        rows = [[(word, "text")] for word in words]
        browser.dialog = Dialog("Replace which symbol?", rows, lambda at: _ask_text(browser, words[at], scopes))


def _is_arriving(step: Step) -> bool:
    return not step.session.loaded or step.outline.groups.snapshot.count < step.session.store.count


def _kept(step: Step) -> Ints:
    from xreftui.session.rewriting import checkout_of

    if not step.outline.total or step.outline.selection.near:
        raise XreftuiError("nothing matches, so there is nothing to change")
    if step.criteria.query.problems:  # the term is ignored, so more is kept than was meant
        raise XreftuiError(step.criteria.query.problems[0])
    if _is_arriving(step):
        raise XreftuiError("rows are still arriving; try again when they are all here")
    if step.session.placer and step.session.placer.activity:
        raise XreftuiError("the rows are still being checked against the source; try again when that ends")
    checkout_of(step.session)
    return np.flatnonzero(step.outline.kept)


def _ask_text(browser: Browser, word: str, scopes: list[Ints]) -> None:
    """The first of `scopes` is what it acts on, and a key brings up the other."""
    from xreftui.session.replacing import plan_replacement

    session, query = browser.step.session, browser.step.criteria.query

    def label() -> str:
        rows, other, key = len(scopes[0]), len(scopes[-1]), browser.keymap.first("switch")
        other_way = f" ({key}: {'all' if other > rows else 'only these'} {other:,})" * (other != rows)
        return f"replace {word} on {plural(rows, 'row')}{other_way} with:"

    def switch() -> None:
        scopes.reverse()
        prompt.label = label()

    def planned(text: str, chosen: "Symbol | None", check: Callable[[], None]) -> "Plan":
        return plan_replacement(session, scopes[0], query, word, text, check, chosen)

    async def accept(text: str, chosen: "Symbol | None" = None) -> None:
        if text:
            await _prepare(browser, partial(planned, text, chosen), lambda plan: show(plan, text))

    def show(plan: "Plan", text: str) -> None:
        if plan.choices:
            rows: list[Text] = [[(name, "text"), (f"  {path}:{line}", "muted")] for name, path, line, _ in plan.choices]
            title = f"{word} means {len(rows):,} symbols. Replace which?"
            browser.dialog = Dialog(title, rows, lambda row: accept(text, plan.choices[row]))
        elif plan.objections:
            raise XreftuiError(f"nothing is changed: {'; '.join(plan.objections)}")
        else:
            _show(browser, plan)

    prompt = browser.prompt = Prompt(label(), "", accept, switch=switch)


@command("E", "edit the rows as text, in the editor", on_rows=True)
async def edit_rows(browser: Browser) -> None:
    from xreftui.browse.draft import Draft
    from xreftui.session.replacing import rows_as_text

    step = browser.step
    refs = _kept(step)
    if step.draft and np.array_equal(step.draft.refs, refs):
        _edit(browser, step.draft, 1)
    else:
        work = partial(rows_as_text, step.session, refs)
        await _prepare(browser, work, lambda rows: _edit(browser, Draft(refs, rows), 1))


def _edit(browser: Browser, draft: "Draft", line: int) -> None:
    from xreftui.rewrite.rows_as_text import MisplacedRowError

    step, again = browser.step, browser.keymap.first("edit_rows")
    kept = f"{again} goes back to your text, which is kept in {draft.file}"

    def forget() -> None:
        step.draft = None
        draft.remove()

    def answer(chosen: int) -> None:
        _edit(browser, draft, line) if chosen == 0 else forget() if chosen == 1 else browser.say(kept)

    step.draft = draft
    ending, _ = run_editor(browser, draft.file, line, wait=True)
    if draft.is_untouched:
        forget()
        browser.say(ending or "nothing was changed", error=bool(ending))
        return
    if ending:
        raise XreftuiError(f"{ending}, so nothing is changed; {kept}")
    try:
        plan = draft.plan()
    except MisplacedRowError as error:
        line = error.number
        rows: list[Text] = [[("Go back to that line", "text")], [("Discard what was typed", "warning")]]
        browser.say(str(error), error=True)
        browser.dialog = Dialog("A line lacks its row's path:line", rows, answer, cancel=lambda: browser.say(kept))
        return
    if not any(edit.is_typed for edit in plan.edits):
        forget()
        browser.say("nothing was changed")
        return

    def applied() -> None:
        step.draft = None
        if any(edit.is_typed and (edit.fault or edit.doubts) for edit in plan.left):
            browser.say(f"{browser.message}; your text is kept in {draft.file}", browser.message_is_error)
        else:
            draft.remove()

    view = _show(browser, plan, applied)
    view.keys["edit_rows"] = ("edit again", lambda: _close_and(browser, lambda: _edit(browser, draft, 1)))
    view.cancel = lambda: browser.say(f"nothing is changed; {kept}")


def _close_and(browser: Browser, then: Callable[[], object]) -> None:
    browser.dialog = None
    then()


async def _prepare(
    browser: Browser, work: Callable[[Callable[[], None]], Result], then: Callable[[Result], object]
) -> None:
    """Do `work` in the background, for as long as the dialog that says so stays open."""
    waiting = browser.dialog = Dialog("Reading the files…", [[("Nothing is changed yet.", "muted")]])

    def check() -> None:
        if browser.dialog is not waiting:
            raise XreftuiError("stopped; nothing is changed")

    def finish() -> None:
        if browser.dialog is waiting:
            _close_and(browser, lambda: then(future.result()))

    future = browser.workspace.enter_context(ThreadPoolExecutor(1)).submit(work, check)
    browser.workspace.callback(setattr, browser, "dialog", None)
    if await asyncio.to_thread(lambda: wait([future], PATIENCE_SECONDS).done):
        finish()
    else:
        future.add_done_callback(lambda _: browser.soon(finish))


def _show(browser: Browser, plan: "Plan", applied: Callable[[], None] = lambda: None) -> Dialog:
    from xreftui.browse.diff_view import DiffView
    from xreftui.rewrite.plan import PROSE
    from xreftui.session.rewriting import apply

    session = browser.step.session

    def accept() -> None:
        if refusals := plan.refusals:
            browser.dialog = view
            view.go_to_open()
            take, leave = browser.keymap.first("done"), browser.keymap.first("exits")
            raise XreftuiError(
                f"nothing is changed: {'; '.join(refusals)}; {take} takes a row in, {leave} leaves it out"
            )
        if not plan.by_file():
            browser.dialog = view
            raise XreftuiError("every change is left out, so there is nothing to apply")
        browser.when_done(session.marking.submit(partial(apply, session, plan)), tell)

    def tell(report: "Report") -> None:
        left = f", {len(plan.left):,} left out" * bool(plan.left)
        undoing = f"; {browser.keymap.first('undo')} undoes" * bool(report.written)
        _tell(browser, report, left + undoing, stands=bool(report.written))
        applied()

    if not plan.edits:  # there is no code to change, so the comments are what is offered
        plan.take_in(PROSE)
    if not plan.edits:
        raise XreftuiError("none of these rows can be changed")
    view = browser.dialog = DiffView(plan, browser.width, accept)
    return view


def _tell(browser: Browser, report: "Report", more: str, stands: bool) -> None:
    """The steps that the user will go back to hear of it too."""
    from xreftui.session.rewriting import follow

    for step in browser.steps[:-1]:
        follow(step.session, report.journal.root, report.written)
        step.session.marking.submit(lambda review: review.note_rewrite(report.journal.name, stands))
    browser.say(report.summary + more, error=bool(report.failures))
    if report.failures:
        browser.dialog = Dialog("Left as it was", [[(failure, "text")] for failure in report.failures])


@command("U", "undo the checkout's last rewrite, from any run")
def undo_rewrite(browser: Browser) -> None:
    from xreftui.rewrite.journal import Journal
    from xreftui.session.rewriting import checkout_of

    if not (journal := next(Journal.of(checkout_of(browser.step.session)), None)):
        raise XreftuiError("no rewrite to undo in this checkout")
    rows: list[Text] = [[("Keep it", "text")], [("Undo it", "warning")]]
    title = f"The last rewrite: {journal.title}, in {plural(journal.files, 'file')}"
    browser.dialog = Dialog(title, rows, lambda chosen: _take_back(browser, journal) if chosen else None)


def _take_back(browser: Browser, journal: "Journal") -> None:
    from xreftui.session.rewriting import undo

    session = browser.step.session
    browser.when_done(session.marking.submit(partial(undo, session, journal)), partial(tell_undone, browser))


def tell_undone(browser: Browser, report: "Report") -> None:
    again = f"; {browser.keymap.first('undo_rewrite')} tries the rest again" * bool(report.failures)
    stale = f"; {browser.keymap.first('reload')} lists its rows again" * browser.step.reloaded
    _tell(browser, report, again or stale, stands=False)


def offer_recovery(browser: Browser, rewrite: "CutShort") -> None:
    def answer(chosen: int) -> None:
        if chosen <= 1:
            browser.step.session.cut_short.remove(rewrite)
            _take_back(browser, rewrite.journal) if chosen else rewrite.journal.set_whole(True)

    rows: list[Text] = [[("Keep what was applied", "text")], [("Undo it", "warning")]]
    rows += [[(f"  {path}", "muted")] for path in rewrite.applied]
    browser.dialog = Dialog(f"A rewrite was cut short: {rewrite.extent}", rows, answer)
