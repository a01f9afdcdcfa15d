"""Changing what is loaded: reloading, pasting, and saying which file a listing means."""

import asyncio

from xreftui.errors import XreftuiError
from xreftui.listing.sources import TextSource
from xreftui.session.feeds import ListingFeed
from xreftui.session.session import Session
from xreftui.ui.actions.base import Actions
from xreftui.ui.bookmark import Bookmark
from xreftui.ui.lines import plain, width_of
from xreftui.ui.step import Step

PATIENCE_SECONDS = 0.4  # the old rows stay this long, so that a quick reload does not flash an empty screen


class Loading(Actions):
    bookmark: tuple[Step, Bookmark] | None = None  # still being looked for; forgotten when the user moves
    _pasted = 0
    _reloaded = _offered = False

    async def do_reload(self, restarted: bool = False) -> None:
        old = self.step
        feeds = list(old.session.intakes)
        if not any(feed.rereads for feed in feeds):
            raise XreftuiError("a pipe or a paste cannot be reloaded; start with --command 'CMD' to run it again")
        await asyncio.wrap_future(old.session.marking.submit(lambda review: None))  # marks just made are read back
        session = Session(feeds, old.session.options._replace(checkout=old.session.checkout)).start()
        await asyncio.to_thread(session.wait, timeout=PATIENCE_SECONDS)
        if session.came_to_nothing and session.errors and not restarted:
            session.close()
            raise XreftuiError(f"not reloaded: {session.errors[0]}")
        self._reloaded, self._offered = True, False
        step = Step(session, old.query_text, old.criteria)
        self.bookmark = step, self.bookmark[1] if self.bookmark else Bookmark(old)
        self.browser.replace_step(step)
        self.browser.say("the file began anew, and was read again" if restarted else "reloaded")
        self.arrive()

    def arrive(self) -> None:
        """Called with each new view."""
        step, session = self.step, self.step.session
        if self.bookmark and self.bookmark[0] is step:
            self.bookmark[1].restore(step)
            if session.settled and step.outline.groups.snapshot.version == session.index.version:
                self.bookmark = None

    def paste(self, text: str) -> None:
        if not text.strip():
            return
        while len(self.browser.steps) > 1:
            self.browser.pop_step()
        self._pasted += 1
        name = "paste" if self._pasted == 1 else f"paste {self._pasted}"
        self.step.session.add(ListingFeed(TextSource(name, text)))

    def attend(self) -> None:
        """Act on what the session has come to."""
        browser, session = self.browser, self.step.session
        if session.came_to_nothing and not (self._pasted or self._reloaded or len(browser.steps) > 1):
            browser.came_to_nothing = True
            browser.exit()
        elif session.restarted:
            session.restarted = False
            browser.call_later(self.do_reload, restarted=True)
        else:
            self._offer_files()

    def _offer_files(self) -> None:
        """Ask which file is meant, once, as soon as there is a choice."""
        joiner = self.step.session.joiner
        undecided = joiner and joiner.choices.keys() - joiner.guesses.keys()
        if undecided and not (self._offered or self.browser.prompt or self.browser.dialog.display):
            self._offered = True
            self.do_choose_file()

    def do_choose_file(self) -> None:
        session, palette = self.step.session, self.browser.palette
        if not (session.joiner and session.joiner.choices):
            raise XreftuiError("there is no file to choose")
        choices, here = session.joiner.choices, session.index.file_of(self.step.ref or 0)
        file = here if here in choices else min(choices, key=session.joiner.guesses.__contains__)
        fits = choices[file]
        rows = [
            plain(f"{fit.found:>4}/{fit.total} rows  ", palette.muted) + plain(fit.path, palette.text) for fit in fits
        ]
        title = f"Which file is {session.index.listing_of(file).name} about?"
        self.browser.dialog.open(
            title, rows, max(map(width_of, rows)), lambda at: session.choose_file(file, fits[at].path)
        )
