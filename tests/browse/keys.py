"""Pressing keys with no screen at all."""

import asyncio
from contextlib import asynccontextmanager, closing

from xreftui.arguments import parse_arguments
from xreftui.browse.keyboard import Keyboard
from xreftui.browse.step import Step
from xreftui.session.launch import open_session
from xreftui.session.workspace import Workspace


class User:
    """Stands in for the screen too."""

    status = None

    def __init__(self, keyboard):
        self.keyboard, self.browser = keyboard, keyboard.browser

    def redraw(self):
        pass

    def hand_over(self, work):
        return work()

    def leave(self, status=0):
        self.status = status

    @property
    def step(self):
        return self.browser.step

    @property
    def reference(self):
        return self.step.fresh_reference()

    async def press(self, *keys):
        for key in keys:
            await self.keyboard.press("space" if key == " " else key)
        await self.until(self._is_still)
        await asyncio.wrap_future(self.step.session.marking.submit(lambda review: None))
        await self.until(self._is_still)

    def _is_still(self):
        step = self.step
        fresh = step.outline.groups.snapshot.version == step.session.store.version
        return step.session.settled and fresh and not self.browser.busy and step.view.criteria == step.criteria

    async def until(self, condition):
        async with asyncio.timeout(60):
            await asyncio.sleep(0.002)
            while not condition():
                await asyncio.sleep(0.002)


@asynccontextmanager
async def using(*arguments):
    arguments = parse_arguments(list(map(str, arguments)))
    with closing(Workspace()) as workspace:
        user = User(Keyboard(Step(open_session(arguments, workspace).start(), arguments.query)))
        workspace.callback(user.browser.close)
        user.keyboard.start(user)
        user.browser.release()
        await user.press()
        yield user
