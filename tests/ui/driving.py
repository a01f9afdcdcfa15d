"""Running the screen headless, and reading it as text."""

import asyncio
import time
from contextlib import asynccontextmanager, closing

from textual import events

from xreftui.arguments import parse_arguments
from xreftui.browse.keyboard import Keyboard
from xreftui.browse.step import Step
from xreftui.session.launch import open_session
from xreftui.session.session import Options, Session
from xreftui.session.workspace import Workspace
from xreftui.ui.app import BrowserApp


class Screen:
    def __init__(self, app, pilot):
        self.app, self.browser, self.pilot = app, app.browser, pilot

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def cursor(self):
        """The row that the keys act on."""
        (line,) = (strip.text for strip in self.strips if "▌" in strip.text)
        return line.split("▌")[1].replace("┃", "│").split("│")[0].strip()

    def styles_of(self, text):
        return [segment.style for strip in self.strips for segment in strip if segment.text == text]

    async def press(self, *keys):
        """Send keys in one burst, and wait for all that follows from them."""
        for key in keys:
            self.app.post_message(events.Key(key, key if len(key) == 1 else None))
        await self.settle()

    async def settle(self):
        await self.pilot.pause()
        await self.until(self._is_still)
        await asyncio.wrap_future(self.browser.step.session.marking.submit(lambda review: None))
        await self.until(self._is_still)
        await self.pilot.pause()

    def _is_still(self):
        step = self.browser.step
        fresh = step.outline.groups.snapshot.version == step.session.store.version
        idle = not (self.browser.busy or self.app.preview.reading or self.app.message_queue_size)
        return (step.session.settled or self.streaming) and fresh and idle and step.view.criteria == step.criteria

    streaming = False

    async def until(self, condition):
        """`condition` is a function, or a text to be on screen."""
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            if condition() if callable(condition) else condition in self.text:
                return
            await asyncio.sleep(0.005)
        raise AssertionError(f"never saw {condition}:\n{self.text}")


@asynccontextmanager
async def browsing(*arguments, size=(100, 30), feeds=None, checkout=None, held=False):
    """The screen on a command line, or on `feeds`, which are not waited for."""
    arguments = parse_arguments(list(map(str, arguments)))
    with closing(Workspace()) as workspace:
        if streaming := feeds is not None:
            session = Session(workspace, feeds, Options(checkout, find_root=False))
        else:
            session = open_session(arguments, workspace)
        session.start(held).wait(timeout=0 if streaming and not held else None, for_rows=held)
        app = BrowserApp(Keyboard(Step(session, arguments.query)))
        workspace.callback(app.browser.close)
        async with app.run_test(size=size) as pilot:
            screen = Screen(app, pilot)
            screen.streaming = streaming
            await screen.settle()
            yield screen
