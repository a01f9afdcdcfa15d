"""Running the screen on a real terminal, which may go away, send any bytes, or be interrupted by a signal."""

import asyncio
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from textual.app import App
from textual.driver import Driver

from xreftui.runtime.pace import ScreenSelector
from xreftui.runtime.processes import STOP_SIGNALS
from xreftui.ui.terminal.driver import TerminalDriver


class TerminalApp(App[None], inherit_bindings=False):
    """An app for `run_screen`."""

    ENABLE_COMMAND_PALETTE = False
    failure: Exception | None = None

    def get_driver_class(self) -> type[Driver]:
        return TerminalDriver

    def _handle_exception(self, error: Exception) -> None:
        """Textual would print a traceback, with the value of every variable."""
        if self.is_headless:
            super()._handle_exception(error)
        else:
            self.failure = self.failure or error
            self.panic()


@contextmanager
def restoring_signals(*numbers: int) -> Iterator[None]:
    """Afterwards these signals have the handlers that they have now."""
    earlier = {number: signal.getsignal(number) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def run_screen(app: TerminalApp) -> None:
    """Raises SystemExit after a signal, or what the app failed with, once the terminal is restored.

    The signal only cancels the app. Raised at once, the exception could land anywhere in Textual and skip its tidying.
    """
    received: list[int] = []

    async def run() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(app.run_async())

        def stop(number: int) -> None:
            if not received:
                task.cancel()
            received.append(number)

        for number in STOP_SIGNALS:
            loop.add_signal_handler(number, stop, number)
        # Not through the loop, which would also hear of a ctrl+c that was meant for the editor.
        signal.signal(signal.SIGINT, lambda number, frame: loop.call_soon_threadsafe(stop, number))
        await task

    runner = asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(ScreenSelector()))
    try:
        with restoring_signals(*STOP_SIGNALS, signal.SIGINT), runner:
            runner.run(run())
    finally:
        if received:
            raise SystemExit(128 + received[0])
    if app.failure:
        raise app.failure


def suspend_to_shell(app: App[None]) -> None:
    """Stop the whole job, producer included, until it is in the foreground again. Meanwhile `kill` ends it at once."""
    numbers = (signal.SIGTSTP, *STOP_SIGNALS)
    with app.suspend(), restoring_signals(*numbers), suppress(OSError):
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        while os.tcgetpgrp(0) != os.getpgrp():  # after `bg`
            os.kill(0, signal.SIGTSTP)
