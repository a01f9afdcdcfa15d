"""The application: holds the steps, hands each key to its action in order, and redraws.

No widget takes the focus. Every key comes through `on_event`, so what a key means never depends on how soon it
follows the one before.
"""

import inspect

from rich.style import Style
from textual import events
from textual.app import ComposeResult

from xreftui.model.errors import XreftuiError
from xreftui.runtime.failures import explain
from xreftui.runtime.pace import collect_everything, start_collecting
from xreftui.session.config import unknown
from xreftui.session.launch import Launch
from xreftui.ui.actions.following import Following
from xreftui.ui.actions.general import General
from xreftui.ui.actions.loading import Loading
from xreftui.ui.actions.moving import Moving, distance
from xreftui.ui.actions.opening import Opening
from xreftui.ui.actions.reviewing import Reviewing
from xreftui.ui.bars import KeyBar, PromptBar, StatusBar, TitleBar
from xreftui.ui.canvas import Box
from xreftui.ui.dialog import Dialog
from xreftui.ui.keys import ACTIONS, Action, Keymap
from xreftui.ui.loop import TerminalApp
from xreftui.ui.palette import THEMES, Palette
from xreftui.ui.pastes import as_one_line
from xreftui.ui.preview import Preview
from xreftui.ui.prompt import Prompt
from xreftui.ui.reference_pane import ReferencePane
from xreftui.ui.rows import RowList
from xreftui.ui.step import Step
from xreftui.ui.tree_pane import TreePane
from xreftui.ui.updates import INSTANT_REFS, Updates


class Browser(TerminalApp, inherit_bindings=False):
    CSS_PATH = "app.tcss"

    def __init__(self, steps: list[Step], launch: Launch) -> None:
        super().__init__()
        self.steps, self.launch = steps, launch
        self.keymap = Keymap(launch.config.keys)
        self.picking: bool = launch.arguments.pick
        self.picked: str | None = None
        self.came_to_nothing = False
        self.prompt: Prompt | None = None
        self.message, self.message_is_error = "", False
        self.wants_preview = True
        self.use_theme(launch.config.theme or "dark")
        self.tree_pane, self.pane, self.preview, self.dialog = TreePane(), ReferencePane(), Preview(), Dialog()
        self._bars = TitleBar(), PromptBar(), StatusBar(), KeyBar()
        self.moving, self.following, self.loading = Moving(self), Following(self), Loading(self)
        self._doers = self.moving, self.following, self.loading, Reviewing(self), Opening(self), General(self)
        self.updates = Updates(self)
        self._redraw_due = False

    def compose(self) -> ComposeResult:
        self.preview.display = self.step.session.checkout is not None
        yield self._bars[0]
        yield Box(self.tree_pane, Box(self.pane, self.preview, id="right"), id="panes")
        yield from self._bars[1:]
        yield self.dialog

    def on_ready(self) -> None:
        start_collecting()
        self.app_resume_signal.subscribe(self, lambda _: self.refresh(layout=True))  # it was stopped from outside
        self.step.session.release()
        self.updates.watch()

    def on_resize(self) -> None:
        if self.dialog.display:
            self.dialog.centre()

    def close(self) -> None:
        self.updates.close()
        self.loading.abandon_reload()
        for step in self.steps:
            step.session.close()

    # What widgets and actions may ask.

    @property
    def step(self) -> Step:
        return self.steps[-1]

    def symbol_style(self, symbol: str) -> Style:
        symbols = self.step.symbols
        return self.palette.symbol(symbols.index(symbol) if symbol in symbols else 0)

    def use_theme(self, name: str) -> None:
        """Every cell is drawn from the palette, so Textual's own theme, which is slow to change, is left alone."""
        if name not in THEMES:
            raise unknown("theme", name, list(THEMES))
        self.palette = Palette(THEMES[name], self.no_color)

    def say(self, message: str, error: bool = False) -> None:
        """Show `message` until the next key."""
        self.message, self.message_is_error = message, error

    def announce(self, message: str, error: bool) -> None:
        """The same, for news that no key brought."""
        self.say(message, error)
        self.redraw()

    def push_step(self, step: Step) -> None:
        self.steps.append(step)
        self.updates.watch()

    def pop_step(self) -> None:
        self._discard(self.steps.pop())
        self.step.session.marking.submit(lambda review: review.attach())  # the later step may share its marks file
        self.updates.watch()

    def replace_step(self, step: Step) -> None:
        earlier, self.steps[-1] = self.step, step  # at once: other threads look at the current step
        self._discard(earlier)
        self.updates.watch()

    def _discard(self, step: Step) -> None:
        step.session.close()
        if step.session.store.count > INSTANT_REFS:  # cycles would hold a large store until a full collection
            self.set_timer(1, collect_everything)

    def freshen(self) -> None:
        """Re-anchor the current reference's file now, if it has changed on disk."""
        if (ref := self.step.current) is not None:
            self.step.session.freshen(self.step.session.store.file_of(ref))

    def redraw(self) -> None:
        """Once, after the keys that are already waiting."""
        if not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_due = False
        step = self.step
        self.preview.display = self.wants_preview and step.session.checkout is not None
        for canvas in (self.tree_pane, self.pane, self.preview, self.dialog, *self._bars):
            canvas.redraw()
        if (placer := step.session.placer) and placer.activity:
            placer.visible = step.visible_files(self.tree_pane.page)

    # From keys and the mouse to actions.

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            typed = event.character if event.is_printable and not event.key.startswith(("ctrl+", "alt+")) else None
            await self._press("space" if typed == " " else typed or event.key)
        elif isinstance(event, events.Paste):
            if self.prompt:
                self.prompt.insert(as_one_line(event.text))
            else:
                self.loading.paste(event.text)
            self._after_input()
        else:
            await super().on_event(event)

    async def _press(self, key: str) -> None:
        self.message = ""
        action = self.keymap.action(key)
        if action is None and key[:-1] == "alt+":  # how a terminal reports esc with a key hard on its heels
            await self._press("escape")
            await self._press(key[-1])
        elif self.prompt and self.prompt.press(key):
            self._after_input()
        elif self.prompt and key in ("enter", "escape"):
            await self.act(ACTIONS[key])
        elif action:
            await self.act(action)

    async def act(self, action: Action) -> None:
        try:
            if action.name in ("interrupt", "suspend"):
                await self._do(action)
            elif self.dialog.display:
                self._in_dialog(action.name)
            elif self.prompt and action.name in ("enter", "escape"):
                prompt, self.prompt = self.prompt, None
                if inspect.isawaitable(
                    result := prompt.accept(prompt.text) if action.name == "enter" else prompt.cancel()
                ):
                    await result
            elif not self.prompt or (self.prompt.moves_rows and distance(action.name, 1)):
                await self._do(action)
            elif self.prompt.moves_rows and action.name == "switch":
                self.prompt = None
                await self._do(action)
        except (XreftuiError, OSError) as error:
            self.say(explain(error), error=True)
        self._after_input()

    async def _do(self, action: Action) -> None:
        if action.on_rows:
            await self.following.await_arrival()
        if action.on_rows or self.updates.instant:
            await self.updates.catch_up()
        rows = distance(action.name, (self.pane if self.step.in_pane else self.tree_pane).page)
        if rows or action.on_rows or action.name in ("left", "right", "next_function", "previous_function", "switch"):
            self._take_over()
        if rows:
            self.moving.move(rows)
            return
        method = next(method for doer in self._doers if (method := getattr(doer, f"do_{action.name}", None)))
        if inspect.isawaitable(result := method()):
            await result

    def _take_over(self) -> None:
        """The user has moved, so from now on nothing else moves the cursor."""
        self.step.untouched, self.loading.bookmark = False, None

    def _in_dialog(self, name: str) -> None:
        if rows := distance(name, self.dialog.page):
            self.dialog.move(rows)
        elif name in ("enter", "escape", "quit", "help", "warnings", "back"):
            self.dialog.close(chosen=name == "enter")

    def _after_input(self) -> None:
        self.loading.attend()
        self.updates.follow_criteria()
        self.redraw()

    async def on_key_bar_clicked(self, clicked: KeyBar.Clicked) -> None:
        await self.act(ACTIONS[clicked.action])

    async def on_row_list_pointed(self, pointed: RowList.Pointed) -> None:
        step, opens = self.step, pointed.clicks > 1
        if pointed.rows is self.dialog:
            self.dialog.cursor.row, opens = pointed.row, pointed.clicks > 0
        elif self.dialog.display:
            self.dialog.close()
        else:
            self._take_over()
            step.point(pointed.row) if pointed.rows is self.pane else step.select(pointed.row)
            if pointed.clicks:
                step.in_pane = pointed.rows is self.pane
                self.prompt = None if self.prompt and self.prompt.moves_rows else self.prompt
            node = step.node
            if (
                pointed.clicks
                and not step.in_pane
                and node
                and node.folded is not None
                and (opens or pointed.x <= node.depth + 1)
            ):
                step.fold(step.folds.toggled(node))
                opens = False
        if opens and not self.prompt:
            await self.act(ACTIONS["enter"])
        self.redraw()
