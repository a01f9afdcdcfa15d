"""The Textual application: it passes input to the keyboard, and draws the browser's state.

No widget takes the focus. Every key comes through `on_event`, so what a key means never depends on how soon it
follows the one before.
"""

import signal
from collections.abc import Callable
from contextlib import suppress

from textual import events
from textual.app import ComposeResult, SuspendNotSupported

from xreftui.browse.browser import Result
from xreftui.browse.keyboard import Keyboard
from xreftui.model.errors import XreftuiError
from xreftui.runtime.pace import start_collecting
from xreftui.ui.layout import pane_height, tree_width
from xreftui.ui.terminal.loop import TerminalApp, restoring_signals, suspend_to_shell
from xreftui.ui.terminal.pastes import as_one_line
from xreftui.ui.theme import Theming
from xreftui.ui.widgets.canvas import Box
from xreftui.ui.widgets.dialog import DialogBox
from xreftui.ui.widgets.footer import Footer
from xreftui.ui.widgets.preview import Preview
from xreftui.ui.widgets.reference_pane import ReferencePane
from xreftui.ui.widgets.rows import RowList
from xreftui.ui.widgets.title import TitleBar
from xreftui.ui.widgets.tree_pane import TreePane


class BrowserApp(TerminalApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"

    def __init__(self, keyboard: Keyboard) -> None:
        super().__init__()
        self.keyboard, self.browser = keyboard, keyboard.browser
        shared = keyboard, Theming(self.browser.workspace.config.theme, self.no_color)
        self.tree_pane, self.pane, self.preview = TreePane(*shared), ReferencePane(*shared), Preview(*shared)
        self.dialog = DialogBox(*shared)
        self._bars = TitleBar(*shared), Footer(*shared)
        self._redraw_due = False

    def compose(self) -> ComposeResult:
        self._share_room()
        yield self._bars[0]
        yield Box(self.tree_pane, Box(self.pane, self.preview, id="right"), id="panes")
        yield self._bars[1]
        yield self.dialog

    def on_load(self) -> None:
        self.keyboard.start(self)

    def on_ready(self) -> None:
        start_collecting()
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))  # it was stopped from outside
        self.browser.release()

    def on_resize(self, event: events.Resize) -> None:
        self.browser.width = event.size.width
        self.redraw()

    def redraw(self) -> None:
        """Once, after the keys that are already waiting."""
        if not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_due, browser, session = False, self.browser, self.browser.step.session
        self._share_room()
        for canvas in (self.tree_pane, self.pane, self.preview, self.dialog, *self._bars):
            canvas.redraw()
        for part in (session.placer, session.fetcher):
            if part and part.activity and browser.step.excerpt:
                part.visible = browser.step.visible_files()

    def _share_room(self) -> None:
        """Textual lays the screen out again only if a size has changed."""
        browser, (width, height) = self.browser, self.size
        shows_source = browser.wants_preview and browser.step.session.has_source and browser.step.excerpt
        self.preview.display = bool(shows_source)
        self.tree_pane.styles.width = tree = tree_width(browser, width)
        self._bars[1].styles.height = footer = self._bars[1].height_for(width, height)
        foot = self.pane.foot_height(width - tree - 2)
        self.pane.styles.height = pane_height(browser, height - 1 - footer, foot) if shows_source else "1fr"

    def leave(self, status: int = 0) -> None:
        self.exit(return_code=status)

    def hand_over(self, work: Callable[[], Result]) -> Result:
        # Nothing may be raised inside, or the screen would not come back.
        failure: Exception = XreftuiError("this terminal cannot be handed to another program")
        with suppress(SuspendNotSupported), self.suspend(), restoring_signals(signal.SIGINT):
            signal.signal(signal.SIGINT, lambda number, frame: None)  # ctrl+c is the other program's
            try:
                return work()
            except Exception as error:
                failure = error
            finally:
                self.preview.reread()
        raise failure

    def suspend_to_shell(self) -> None:
        with suppress(SuspendNotSupported):
            suspend_to_shell(self)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            typed = event.character if event.is_printable and not event.key.startswith(("ctrl+", "alt+")) else None
            await self.keyboard.press("space" if typed == " " else typed or event.key)
        elif isinstance(event, events.Paste):
            self.keyboard.paste(as_one_line(event.text) if self.browser.prompt else event.text)
        else:
            await super().on_event(event)

    async def on_footer_clicked(self, clicked: Footer.Clicked) -> None:
        await self.keyboard.act(clicked.action)

    async def on_row_list_pointed(self, pointed: RowList.Pointed) -> None:
        if pointed.rows is self.preview and (source := self.browser.step.source):
            source.move(pointed.row + 1 - source.line)
            self.redraw()
            return
        side = "dialog" if pointed.rows is self.dialog else "pane" if pointed.rows is self.pane else "tree"
        await self.keyboard.point(side, pointed.row, pointed.clicks, pointed.x)
