"""Running the screen on a real terminal, which may go away, send any bytes, or be interrupted by a signal."""

import asyncio
import codecs
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from textual.app import App
from textual.drivers import linux_driver

from xreftui.runtime.pace import ScreenSelector
from xreftui.runtime.processes import STOP_SIGNALS


class _Drawing(io.FileIO):
    """Discards what a closed terminal refuses. Textual's writer would die of it, and the exit then wait for ever."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


@contextmanager
def restoring_signals(*numbers: int) -> Iterator[None]:
    """Afterwards these signals have the handlers that they have now."""
    earlier = {number: signal.getsignal(number) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def run_screen(app: App[None]) -> None:
    """Raises SystemExit after a signal, once the terminal is restored.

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

    _harden_driver()
    runner = asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(ScreenSelector()))
    try:
        with restoring_signals(*STOP_SIGNALS, signal.SIGINT), runner:
            runner.run(run())
    finally:
        if received:
            raise SystemExit(128 + received[0])


def suspend_to_shell(app: App[None]) -> None:
    """Stop the whole job, producer included, until it is in the foreground again. Meanwhile `kill` ends it at once."""
    numbers = (signal.SIGTSTP, *STOP_SIGNALS)
    with app.suspend(), restoring_signals(*numbers), suppress(OSError):
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        os.kill(0, signal.SIGTSTP)
        while os.tcgetpgrp(0) != os.getpgrp():  # after `bg`
            os.kill(0, signal.SIGTSTP)


def _harden_driver() -> None:
    """It has no settings for these. By default a key or paste that is not UTF-8 would crash it."""
    drawing = io.BufferedWriter(_Drawing(2, "w", closefd=False))
    vars(sys)["__stderr__"] = io.TextIOWrapper(drawing, getattr(sys.stderr, "encoding", None), "backslashreplace")
    vars(linux_driver)["getincrementaldecoder"] = lambda name: partial(codecs.getincrementaldecoder(name), "replace")
