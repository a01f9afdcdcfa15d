"""Changing what is loaded: reloading, pasting, and saying which file a listing means."""

import asyncio

from xreftui.listing.sources import CommandSource, TextSource
from xreftui.model.errors import XreftuiError
from xreftui.runtime.printable import printable
from xreftui.session.feeds import Feed, ListingFeed
from xreftui.session.session import Session
from xreftui.ui.actions.base import Actions
from xreftui.ui.bookmark import Bookmark
from xreftui.ui.lines import plain, width_of
from xreftui.ui.step import Step

PATIENCE_SECONDS = 0.4  # keys wait this long for a reload, so that after a quick one they act on the new rows


class Loading(Actions):
    bookmark: tuple[Step, Bookmark] | None = None  # still being looked for; forgotten when the user moves
    successor: tuple[Step, Session] | None = None  # a reload that is under way, and the step it will replace
    _pasted = 0
    _asked: tuple[tuple[Session, str], ...] = ()
    _reloaded = _offered = False

    async def do_reload(self) -> None:
        self._begin_reload()
        if self.successor:
            await asyncio.to_thread(self.successor[1].wait, timeout=PATIENCE_SECONDS)
            self._finish_reload()

    def _begin_reload(self, *more: Feed) -> None:
        old = self.step.session
        if not any(feed.rereads for feed in old.runs):
            raise XreftuiError("a pipe or a paste cannot be reloaded; start with --command 'CMD' to run it again")
        self.abandon_reload()
        session = Session([*more, *old.runs], old.options._replace(checkout=old.checkout))
        session.on_change = old.on_change
        self.successor = self.step, session.start()

    def abandon_reload(self) -> None:
        if self.successor:
            self.successor[1].close()
            self.successor = None

    def _finish_reload(self) -> None:
        """The old rows stay, and can be worked on, until the new ones begin and no line or choice is half made."""
        browser = self.browser
        if not self.successor or browser.prompt or browser.dialog.display:
            return
        old, session = self.successor
        if old is not self.step or not (session.store.count or session.settled):
            return
        if session.came_to_nothing and session.errors and not old.session.restarted:
            browser.say(f"not reloaded: {session.errors[0]}", error=True)
            self.abandon_reload()
            return
        self.successor, self._reloaded, self._offered = None, True, False
        step = Step(session, old.query_text, old.criteria)
        step.reloaded = old.reloaded or old.session.store.count > 0
        self.bookmark = step, self.bookmark[1] if self.bookmark else Bookmark(old)
        old.session.close()  # its last marks are saved before they are read back
        session.marking.succeed(old.session.marking)
        browser.replace_step(step)
        browser.say("the file began anew, and was read again" if old.session.restarted else "reloaded")
        self.arrive()

    def arrive(self) -> None:
        """Called with each new view."""
        step, session = self.step, self.step.session
        if self.bookmark and self.bookmark[0] is step:
            self.bookmark[1].restore(step)
            if session.settled and step.outline.groups.snapshot.version == session.store.version:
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
        if session.came_to_nothing and not (
            session.options.commands or self._pasted or self._reloaded or len(browser.steps) > 1
        ):
            browser.came_to_nothing = True
            browser.exit()
            return
        if self.successor and self.successor[0] not in browser.steps:
            self.abandon_reload()
        if session.restarted and not self.successor:
            self._begin_reload()
        self._finish_reload()
        self._offer_files()
        self._offer_command()

    def _offer_command(self) -> None:
        """Ask once whether to run each command that a reopened review records."""
        browser, session = self.browser, self.step.session
        command = next((command for command in session.options.commands if (session, command) not in self._asked), None)
        if command is None or browser.prompt or browser.dialog.display:
            return
        self._asked = (*self._asked, (session, command))

        def answer(chosen: int) -> None:
            if chosen == len(rows) - 1:
                session.options = session.options._replace(commands=tuple(set(session.options.commands) - {command}))
                self._begin_reload(ListingFeed(CommandSource(command)))

        width, text = max(browser.size.width - 8, 10), printable(command)
        rows = [plain("Do not run it:", browser.palette.text)]
        rows += [plain(text[at : at + width], browser.palette.warning) for at in range(0, len(text), width)]
        rows.append(plain("Run it", browser.palette.text))
        browser.dialog.open("This review was made with a command", rows, max(map(width_of, rows)), answer)

    def _offer_files(self) -> None:
        """Ask which file is meant, once, as soon as there is a choice."""
        placer = self.step.session.placer
        undecided = placer and placer.choices.keys() - placer.guesses.keys()
        if undecided and not (self._offered or self.browser.prompt or self.browser.dialog.display):
            self._offered = True
            self.do_choose_file()

    def do_choose_file(self) -> None:
        session, palette = self.step.session, self.browser.palette
        if not (session.placer and session.placer.choices):
            raise XreftuiError("there is no file to choose")
        choices, here = session.placer.choices, session.store.file_of(self.step.ref or 0)
        file = here if here in choices else min(choices, key=session.placer.guesses.__contains__)
        fits = choices[file]
        rows = [
            plain(f"{fit.found:>4}/{fit.total} rows  ", palette.muted) + plain(fit.path, palette.text) for fit in fits
        ]
        title = f"Which file is {session.store.listing_of(file).name} about?"
        self.browser.dialog.open(
            title, rows, max(map(width_of, rows)), lambda at: session.choose_file(file, fits[at].path)
        )
