"""Keeping the current step's view up with its session and its criteria. Nothing runs while nothing changes."""

import asyncio
import time
from typing import TYPE_CHECKING

from xreftui.ui.view_maker import ViewMaker

if TYPE_CHECKING:
    from xreftui.ui.app import Browser

TICK_SECONDS = 0.15  # between redraws that only background work asks for
SLOW_SECONDS = 0.25  # a view that takes longer is said to be on its way
INSTANT_REFS = 50_000  # up to here a view takes no time


class Updates:
    def __init__(self, browser: "Browser") -> None:
        self._browser = browser
        self._views = ViewMaker(lambda: browser.call_later(self._take_view))
        self._asked = browser.step.criteria
        self._asked_at = self._ticked_at = 0.0
        self._tick_due = self._was_loaded = False

    @property
    def busy(self) -> bool:
        return self._tick_due or self._views.busy

    @property
    def instant(self) -> bool:
        return self._browser.step.session.store.count <= INSTANT_REFS

    @property
    def behind(self) -> bool:
        """Whether the rows have lagged behind the filter for long enough to say so."""
        step = self._browser.step
        return step.view.criteria != step.criteria and time.monotonic() - self._asked_at > SLOW_SECONDS

    def watch(self) -> None:
        """Call when another step has become the current one."""
        self._browser.step.session.on_change = self._changed
        self._was_loaded = False
        self._tick()

    def follow_criteria(self) -> None:
        if self._browser.step.criteria != self._asked:
            self.request()

    def request(self, urgent: bool = True) -> None:
        step = self._browser.step
        if step.criteria != self._asked:
            self._asked, self._asked_at, urgent = step.criteria, time.monotonic(), True
            if not self.instant:
                self._browser.set_timer(SLOW_SECONDS + 0.01, self._browser.redraw)
        self._views.request(step.session, step.criteria, urgent)
        self._browser.redraw()

    async def catch_up(self) -> None:
        """Wait until the rows are those that the filter, as typed so far, keeps."""
        self.follow_criteria()
        while self._browser.step.view.criteria != self._browser.step.criteria:
            await asyncio.sleep(0.001)
            self._take_view()

    async def poll(self) -> None:
        """Bring the view up to date once, for a caller that is holding up the messages that would."""
        self.request()
        await asyncio.sleep(0.02)
        self._take_view()

    def close(self) -> None:
        self._views.close()

    def _changed(self) -> None:
        """Called from any thread, as often as anything happens."""
        if not self._tick_due or (self._browser.step.session.loaded and not self._was_loaded):
            self._tick_due = True
            self._browser.call_later(self._tick_soon)

    def _tick_soon(self) -> None:
        wait = self._ticked_at + TICK_SECONDS - time.monotonic()
        if wait > 0 and self._browser.step.session.loaded == self._was_loaded:
            self._browser.set_timer(wait, self._tick)
        else:
            self._tick()

    def _tick(self) -> None:
        self._tick_due, self._ticked_at = False, time.monotonic()
        browser, session = self._browser, self._browser.step.session
        just_loaded, self._was_loaded = session.loaded and not self._was_loaded, session.loaded
        browser.loading.attend()
        if browser.launch.indexing:  # a server does not tell when it moves on
            browser.set_timer(5 * TICK_SECONDS, self._changed)
        self.request(urgent=just_loaded or session.settled or not browser.step.outline.groups.snapshot.count)

    def _take_view(self) -> None:
        browser, step = self._browser, self._browser.step
        session, made = self._views.take() or (None, "")
        if session is not step.session:
            return
        if isinstance(made, str):
            step.criteria = self._asked = step.view.criteria
            browser.say(made, error=True)
        else:
            step.adopt(made)
            browser.following.arrive()
            browser.loading.arrive()
        browser.redraw()
