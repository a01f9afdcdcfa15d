"""Marks, notes, and going to what is left. A mark shows only once it is saved."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Change, Mark
from xreftui.outline.tree import Level
from xreftui.query.evaluation import to_do
from xreftui.runtime.failures import explain
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.ui.actions.base import Actions
from xreftui.ui.prompt import Prompt
from xreftui.ui.step import Step

if TYPE_CHECKING:
    from xreftui.review.review import Review, Toggled

Result = TypeVar("Result")
BULK = 2000  # saving more marks than this takes long enough to say so


class Reviewing(Actions):
    def _chosen(self) -> Ints:
        store = self.step.session.store
        refs = self.step.chosen()
        if store.change.written:
            refs = refs[store.change[refs] != Change.FIXED]
        if not len(refs):
            raise XreftuiError("nothing here can be marked")
        return refs

    def _save(self, change: Callable[["Review"], Result], then: Callable[[Result], None]) -> None:
        def finish(future: Future[Result]) -> None:
            if isinstance(error := future.exception(), Exception):
                self.browser.say(explain(error), error=True)
            else:
                then(future.result())
            self.browser.updates.request()

        self.step.session.marking.submit(change).add_done_callback(lambda done: self.browser.call_later(finish, done))

    def _toggle(self, mark: Mark) -> None:
        marking, refs = self.step.session.marking, self._chosen()

        def change(review: "Review") -> "Toggled":
            marking.activity = f"saving {len(refs):,} marks" if len(refs) > BULK else ""
            self.browser.call_later(self.browser.redraw)
            try:
                return review.toggle_mark(refs, mark)
            finally:
                marking.activity = ""

        def tell(done: "Toggled") -> None:
            if len(refs) == 1 and done.spared:
                self.browser.say("someone has flagged that row meanwhile, so it is left", error=True)
            elif len(refs) > 1 and not self.browser.message:
                kept = f", {done.spared:,} left flagged" if done.spared else ""
                undo = self.browser.keymap.first("undo")
                self.browser.say(
                    f"{plural(done.rows, 'reference')} {done.mark.label or 'to do again'}{kept}; {undo} undoes"
                )

        self._save(change, tell)

    def do_done(self) -> None:
        self._toggle(Mark.DONE)
        step = self.step
        assert step.node and step.excerpt
        if step.in_pane and step.pane_cursor.row + 1 < len(step.excerpt):
            step.point(step.pane_cursor.row + 1)
        elif step.node.high < len(step.outline.leaves):
            step.select(step.tree.row_at(step.node.level, step.node.high))

    def do_flag(self) -> None:
        self._toggle(Mark.FLAGGED)

    async def do_note(self) -> None:
        refs, session = self._chosen(), self.step.session
        await asyncio.wrap_future(session.marking.submit(lambda review: review.attach()))  # others may have written
        notes = dict(session.store.notes)
        seen = {ref: notes[ref] for ref in np.intersect1d(refs, list(notes)).astype(int).tolist()}
        before = next(iter(seen.values())) if len(seen) == len(refs) and len(set(seen.values())) == 1 else ""
        lost = f", replacing {plural(len(seen), 'note')}" if seen and not before else ""

        def ask(text: str) -> None:
            self.browser.prompt = Prompt("note:" if len(refs) == 1 else f"note on {len(refs):,}{lost}:", text, accept)

        async def accept(text: str) -> None:
            if text.strip() != before:  # so an empty prompt never wipes differing notes
                try:
                    await asyncio.wrap_future(
                        session.marking.submit(lambda review: review.set_note(refs, text.strip() or None, seen))
                    )
                except XreftuiError:
                    ask(text)
                    raise

        ask(before)

    def do_review(self) -> None:
        session = self.step.session
        listing = session.store.listing_of(session.store.file_of(self.step.ref or 0)) if session.store.count else None
        if not (file := session.marking.file_for(listing or next(iter(session.store.listings), None))).exists():
            raise XreftuiError("nothing is marked yet")
        self.browser.push_step(Step(self.browser.launch.review(file, session.options).start()))

    def do_undo(self) -> None:
        step, at = self.step, self.step.ref

        def tell(refs: Ints | None) -> None:
            self.browser.say("nothing to undo" if refs is None else f"undone on {plural(len(refs), 'reference')}")
            if (
                refs is not None
                and step.ref == at
                and len(np.unique(step.session.store.listed_function[refs[:999]])) == 1
            ):
                step.reveal(int(refs[0]))

        self._save(lambda review: review.undo(), tell)

    async def do_next_todo(self) -> None:
        await self._to_todo(1)

    async def do_previous_todo(self) -> None:
        await self._to_todo(-1)

    async def _to_todo(self, by: int) -> None:
        step, store = self.step, self.step.session.store
        if not step.excerpt:
            raise XreftuiError("nothing left to do here")
        await asyncio.wrap_future(step.session.marking.submit(lambda review: None))  # marks just made count
        position = step.excerpt.entry(step.pane_cursor.row).position
        after = step.ref if step.in_pane or by < 0 else None
        if not step.in_pane and step.excerpt.node.level is Level.LEAF:  # the tree goes from leaf to leaf
            after = int(step.outline.leaf_refs(position)[-1 if by > 0 else 0])
        ref = step.outline.next_where(lambda refs: to_do(store, refs, store.mark[refs]), position, after, by)
        if ref is None:
            self.browser.say("nothing left to do here")
        else:
            step.reveal(ref)

    def do_hide_done(self) -> None:
        step = self.step
        step.session.marking.settle()
        step.criteria = step.criteria._replace(hide_done=not step.criteria.hide_done)
