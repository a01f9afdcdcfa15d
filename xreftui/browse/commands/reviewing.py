"""Marks, notes, and going to what is left. A mark shows only once it is saved."""

import asyncio
from typing import TYPE_CHECKING

import numpy as np

from xreftui.browse import exporting, reloading
from xreftui.browse.browser import Browser
from xreftui.browse.command import Section, with_rows
from xreftui.browse.commands import rewriting
from xreftui.browse.prompt import Prompt
from xreftui.browse.step import Step
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark
from xreftui.outline.tree import Level
from xreftui.query.evaluation import to_do
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.session.session import Options, Session

if TYPE_CHECKING:
    from xreftui.review.review import Review, Toggled
    from xreftui.session.rewriting import Report

BULK = 2000  # saving more marks than this takes long enough to say so
NOTHING_LEFT = "nothing left to do here"

SECTION = Section("Work through")
command = SECTION.command


@command("space", "mark done, or undone, and advance", with_rows("done"), on_rows=True)
def done(browser: Browser) -> None:
    _toggle(browser, Mark.DONE)
    step = browser.step
    assert step.node and step.excerpt
    if step.in_pane and step.pane_cursor.row + 1 < len(step.excerpt):
        step.point(step.pane_cursor.row + 1)
    elif step.node.high < len(step.outline.leaves):
        step.select(max(step.row_at(step.node.level, step.node.high), step.tree_cursor.row + (not step.in_pane)))


@command("!", "flag, or unflag", on_rows=True)
def flag(browser: Browser) -> None:
    _toggle(browser, Mark.FLAGGED)


def _toggle(browser: Browser, mark: Mark) -> None:
    marking, refs = browser.step.session.marking, browser.step.markable()

    def change(review: "Review") -> "Toggled":
        marking.activity = f"saving {len(refs):,} marks" if len(refs) > BULK else ""
        browser.soon(lambda: None)
        try:
            return review.toggle_mark(refs, mark)
        finally:
            marking.activity = ""

    def tell(toggled: "Toggled") -> None:
        if len(refs) == 1 and toggled.spared:
            browser.say("someone has flagged that row meanwhile, so it is left", error=True)
        elif len(refs) > 1 and not browser.message:
            kept = f", {toggled.spared:,} left flagged" if toggled.spared else ""
            what = f"{plural(toggled.rows, 'reference')} {toggled.mark.label or 'to do again'}"
            browser.say(f"{what}{kept}; {browser.keymap.first('undo')} undoes")

    browser.when_done(marking.submit(change), tell)


@command("c", "write a note", with_rows("note", in_pane=True), on_rows=True)
async def note(browser: Browser) -> None:
    refs, session = browser.step.markable(), browser.step.session
    await asyncio.wrap_future(session.marking.submit(lambda review: review.attach()))  # others may have written
    notes = dict(session.store.notes)
    seen = {ref: notes[ref] for ref in np.intersect1d(refs, list(notes)).astype(int).tolist()}
    before = next(iter(seen.values())) if len(seen) == len(refs) and len(set(seen.values())) == 1 else ""
    lost = f", replacing {plural(len(seen), 'note')}" if seen and not before else ""
    label = "note:" if len(refs) == 1 else f"note on {len(refs):,}{lost}:"

    async def accept(text: str) -> None:
        if text.strip() != before:  # so an empty prompt never wipes differing notes
            browser.prompt = Prompt(label, text, accept)  # until it is saved
            await asyncio.wrap_future(session.marking.submit(lambda r: r.set_note(refs, text.strip() or None, seen)))
            browser.prompt = None

    browser.prompt = Prompt(label, before, accept)


@command("u", "undo a mark, a note or a rewrite")
def undo(browser: Browser) -> None:
    step, at = browser.step, browser.step.ref

    def take_back(review: "Review") -> "Ints | Report | None":
        if not (review.history and review.history[-1].rewrite):
            return review.undo()
        from xreftui.session.rewriting import undo_last

        return undo_last(step.session, review)

    def tell(refs: "Ints | Report | None") -> None:
        if isinstance(refs, tuple):
            rewriting.tell_undone(browser, refs)
            return
        browser.say("nothing to undo" if refs is None else f"undone on {plural(len(refs), 'reference')}")
        if refs is not None and step.ref == at and len(set(step.session.store.listed_function[refs[:999]])) == 1:
            step.reveal(int(refs[0]))

    browser.when_done(step.session.marking.submit(take_back), tell)


@command("n", "next to do", with_rows("next"), on_rows=True)
async def next_todo(browser: Browser) -> None:
    await _to_todo(browser, 1)


@command("N", "previous to do", on_rows=True)
async def previous_todo(browser: Browser) -> None:
    await _to_todo(browser, -1)


async def _to_todo(browser: Browser, by: int) -> None:
    step, store = browser.step, browser.step.session.store
    await asyncio.wrap_future(step.session.marking.submit(lambda review: None))  # marks just made count
    if not step.excerpt:
        raise XreftuiError(NOTHING_LEFT)
    position = step.excerpt.entry(step.pane_cursor.row).position
    after = step.ref if step.in_pane or by < 0 else None
    if not step.in_pane and step.excerpt.node.level is Level.LEAF:  # the tree goes from leaf to leaf
        after = int(step.outline.leaf_refs(position)[-1 if by > 0 else 0])
    ref = step.outline.next_where(lambda refs: to_do(store.mark[refs], store.change[refs]), position, after, by)
    browser.say(NOTHING_LEFT) if ref is None else step.reveal(ref)


@command("H", "hide or show what is done")
def hide_done(browser: Browser) -> None:
    step = browser.step
    step.session.marking.settle()
    step.criteria = step.criteria._replace(hide_done=not step.criteria.hide_done)


@command("M", "the whole review: its searches and every marked row")
async def review(browser: Browser) -> None:
    from xreftui.session.reopening import reopen

    workspace, session, file = browser.workspace, browser.step.session, browser.step.marks_file
    await asyncio.wrap_future(session.marking.submit(lambda review: None))
    if not (file.exists() or session.store.verdicts):
        raise XreftuiError("nothing is marked yet")
    root, find_root = session.root if workspace.root_is_named else None, session.root is not None
    feeds, checkout, commands = reopen(workspace, file, root, find_root, own=True)
    options = Options(checkout, find_root=False, marks=file, commands=commands, patient=False)
    browser.push_step(Step(Session(workspace, feeds, options).start()))


command(">", "export what the filter keeps", on_rows=True)(exporting.export)
command("R", "reload, or run the command again")(reloading.reload)
