"""Keeping background Python work from slowing the screen.

A busy thread holds the interpreter's lock against the thread that paints. Short real sleeps hand it over;
`sleep(0)` does not. With no screen to serve, pacing is off. A full garbage collection holds the lock too, so this is
also the one place that tunes the collector.
"""

import gc
import selectors
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

Item = TypeVar("Item")

WORK_SECONDS = 0.003
REST_SECONDS = 0.001
FRAME_SECONDS = 0.03  # a screen that is busy for longer is waiting for something, such as an editor
YOUNG_COLLECTIONS = 5  # fewer than set off a collection of the middle generation
MANY_OBJECTS = 50_000  # more than one collection should look through

_screen_idle = threading.Event()
_screen_idle.set()


class ScreenSelector(selectors.DefaultSelector):
    """For the screen's event loop, which is idle exactly while it waits here."""

    woke_at = 0.0

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if timeout == 0:
            return super().select(0)
        _screen_idle.set()
        try:
            return super().select(timeout)
        finally:
            ScreenSelector.woke_at = time.perf_counter()
            _screen_idle.clear()


def let_screen_finish() -> None:
    """Call from a background thread between steps. It costs nothing unless a frame is being made."""
    if (left := ScreenSelector.woke_at + FRAME_SECONDS - time.perf_counter()) > 0:
        _screen_idle.wait(left)


class Pace:
    enabled = False

    def __init__(self) -> None:
        self._rest_at = time.perf_counter() + WORK_SECONDS

    def breathe(self) -> None:
        """Call often from a long loop."""
        if Pace.enabled and time.perf_counter() > self._rest_at:
            time.sleep(REST_SECONDS)
            self._rest_at = time.perf_counter() + WORK_SECONDS


class BulkPace(Pace):
    """For work that builds many lasting objects, which would set off full collections that find no garbage."""

    def breathe(self) -> None:
        if gc.get_count()[1] > YOUNG_COLLECTIONS:
            gc.freeze()  # until `collect_everything`; what is in no cycle is still freed at once
        super().breathe()


def stop_collecting() -> None:
    """Imports make many objects and no garbage."""
    gc.disable()


@contextmanager
def building() -> Iterator[None]:
    """Around work that makes many lasting objects and no cycles, in which collections would find nothing."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_collecting:
            if gc.get_count()[0] > MANY_OBJECTS:
                gc.freeze()
            gc.enable()


def start_collecting(rarely: bool = False) -> None:
    """What was made so far lives for good, and need never be scanned."""
    gc.freeze()
    if rarely:
        gc.set_threshold(50_000)
    gc.enable()


def collect_everything() -> None:
    """Call after dropping something large, which cycles among frozen objects would otherwise hold."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def paced(items: Iterable[Item]) -> Iterator[Item]:
    """`items`, for a long loop in a background thread."""
    return _breathing(items) if Pace.enabled or gc.isenabled() else iter(items)


def _breathing(items: Iterable[Item]) -> Iterator[Item]:
    pace = BulkPace()
    for item in items:
        yield item
        pace.breathe()
