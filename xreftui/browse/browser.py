"""All that the screen shows, and keeping the current step's view up with its session.

It lives on one asyncio loop, and other threads reach it through `soon`. Nothing runs while nothing changes.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Protocol, TypeVar

from xreftui.browse.dialog import Dialog
from xreftui.browse.keymap import Keymap
from xreftui.browse.prompt import Prompt
from xreftui.browse.step import Cursor, Step
from xreftui.browse.view_maker import ViewMaker
from xreftui.runtime.failures import explain
from xreftui.runtime.pace import collect_everything
from xreftui.session.session import Session

TICK_SECONDS = 0.15  # between redraws that only background work asks for
LARGE_TICK_SECONDS = 0.3  # while a large listing loads, when they mostly change the counts and slow the loading
SLOW_SECONDS = 0.25  # a view that takes longer is said to be on its way
TYPE_AHEAD_SECONDS = 2.0
INSTANT_REFS = 50_000  # up to here a view takes no time

Result = TypeVar("Result")


class Screen(Protocol):
    """The little that commands need of a terminal."""

    def redraw(self) -> None: ...

    def leave(self, status: int = 0) -> None: ...

    def copy_to_clipboard(self, text: str) -> None: ...

    def hand_over(self, work: Callable[[], Result]) -> Result:
        """Give the terminal to `work`, which may run a program on it."""

    def suspend_to_shell(self) -> None: ...


class Browser:
    screen: Screen

    def __init__(self, step: Step, keymap: Keymap, picking: bool = False) -> None:
        self.steps, self.keymap, self.picking = [step], keymap, picking
        self.workspace = step.session.workspace
        self.picked: str | None = None
        self.came_to_nothing = False
        self.prompt: Prompt | None = None
        self.dialog: Dialog | None = None
        self.message, self.message_is_error = "", False
        self.wants_preview, self.zoomed, self.other_theme = True, False, False
        self.split = 0  # columns by which the user has widened the tree
        self.source_cursor = Cursor()
        self.width = 80  # of the screen
        self.successor: tuple[Step, Session] | None = None  # a reload that is under way, and the step it will replace
        self._attend: Callable[[], None] = lambda: None
        self._views = ViewMaker(lambda: self.soon(self._take_view))
        self._asked = step.criteria
        self._asked_at = self._ticked_at = 0.0
        self._tick_due, self._ticked_stage = False, (False, False)

    def start(self, screen: Screen, attend: Callable[[], None]) -> None:
        """`attend` is called whenever background work has moved on."""
        self.screen, self._attend, self._loop = screen, attend, asyncio.get_running_loop()

    def release(self) -> None:
        """Call after the first frame, which background work has been waiting for."""
        self.step.session.release()
        self._watch()

    def close(self) -> None:
        self._views.close()
        for each in (*self.steps, *(self.successor or ())[1:]):
            each.close()

    @property
    def step(self) -> Step:
        return self.steps[-1]

    @property
    def pane_step(self) -> Step:
        """The step whose references the pane shows."""
        uses = self.step.uses
        return uses if uses and uses.excerpt else self.step

    @property
    def is_asking(self) -> bool:
        return bool(self.prompt or self.dialog)

    def say(self, message: str, error: bool = False) -> None:
        """Show `message` until the next key."""
        self.message, self.message_is_error = message, error

    def soon(self, work: Callable[[], object]) -> None:
        """From any thread: do `work` on the browser's own, and then redraw."""

        def run() -> None:
            try:
                work()
            except Exception as error:
                self.say(explain(error), error=True)
            self.screen.redraw()

        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(run)

    def when_done(self, future: Future[Result], then: Callable[[Result], object]) -> None:
        future.add_done_callback(lambda _: self.soon(lambda: then(future.result())))
        future.add_done_callback(lambda _: self.soon(self.request_view))

    def push_step(self, step: Step) -> None:
        self.steps.append(step)
        self._watch()

    def pop_step(self) -> None:
        self._discard(self.steps.pop())
        self.step.session.marking.submit(lambda review: review.attach())  # the later step may share its marks file
        self._watch()

    def replace_step(self, step: Step) -> None:
        earlier, self.steps[-1] = self.step, step  # at once: other threads look at the current step
        self._discard(earlier)
        self._watch()

    def _discard(self, step: Step) -> None:
        step.close()
        if step.session.store.count > INSTANT_REFS:  # cycles would hold a large store until a full collection
            self._loop.call_later(1, collect_everything)

    @property
    def busy(self) -> bool:
        return self._tick_due or self._views.busy

    @property
    def instant(self) -> bool:
        return self.step.session.store.count <= INSTANT_REFS

    @property
    def behind(self) -> bool:
        """Whether the rows have lagged behind the filter for long enough to say so."""
        return self.step.view.criteria != self.step.criteria and time.monotonic() - self._asked_at > SLOW_SECONDS

    def follow_criteria(self) -> None:
        if self.step.criteria != self._asked:
            self.request_view()

    def request_view(self, urgent: bool = True) -> None:
        step = self.step
        step.suggest_grouping()
        if step.criteria != self._asked:
            self._asked, self._asked_at, urgent = step.criteria, time.monotonic(), True
            if not self.instant:
                self._loop.call_later(SLOW_SECONDS + 0.01, self.screen.redraw)
        self._views.request(step.session, step.criteria, urgent)

    async def catch_up(self) -> None:
        """Wait until the rows are those that the filter, as typed so far, keeps."""
        self.follow_criteria()
        while self.step.view.criteria != self.step.criteria:
            await asyncio.sleep(0.001)

    async def await_answer(self, is_pending: Callable[[], object]) -> None:
        """Hold the keys that were typed ahead of an answer, for a while, so that they act on that answer."""
        deadline = time.monotonic() + TYPE_AHEAD_SECONDS
        while is_pending() and time.monotonic() < deadline:
            self.request_view()
            await asyncio.sleep(0.005)

    def _watch(self) -> None:
        self.step.session.on_change, self._ticked_stage = self._changed, (False, False)
        self.soon(self._tick)

    def _changed(self) -> None:
        """Called from any thread, as often as anything happens."""
        if not self._tick_due or self._stage > self._ticked_stage:
            self._tick_due = True
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._tick_soon)

    def _tick_soon(self) -> None:
        is_large_load = not (self.instant or self.step.session.loaded)
        wait = self._ticked_at + (LARGE_TICK_SECONDS if is_large_load else TICK_SECONDS) - time.monotonic()
        self._loop.call_later(wait * (self._stage == self._ticked_stage), self.soon, self._tick)

    @property
    def _stage(self) -> tuple[bool, bool]:
        """The first row and the last one do not wait for the next tick."""
        return self.step.session.store.count > 0, self.step.session.loaded

    def _tick(self) -> None:
        self._tick_due, self._ticked_at, session = False, time.monotonic(), self.step.session
        earlier, self._ticked_stage = self._ticked_stage, self._stage
        self._attend()
        if self.workspace.activity:  # a server does not tell when it moves on
            self._loop.call_later(5 * TICK_SECONDS, self._changed)
        self.request_view(urgent=self._ticked_stage > earlier or session.settled)

    def _take_view(self) -> None:
        step = self.step
        session, made = self._views.take() or (None, "")
        if session is step.session and isinstance(made, str):
            step.criteria = self._asked = step.view.criteria
            self.say(made, error=True)
        elif session is step.session and not isinstance(made, str):
            step.adopt(made)
            self._attend()
