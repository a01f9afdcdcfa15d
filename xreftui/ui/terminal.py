"""Readying the process for the screen. Runs before Textual is imported."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from xreftui.model.errors import XreftuiError
from xreftui.runtime.pace import Pace
from xreftui.runtime.processes import environment_defaults


def prepare_interpreter() -> None:
    Pace.enabled = True
    # numpy gives up the interpreter's lock at each call; by default, getting it back from a busy thread takes 5 ms.
    sys.setswitchinterval(0.0005)


class _Unused(ModuleType):
    """Stands in for a module whose classes are imported, and perhaps subclassed, but never used."""

    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return object


def import_textual() -> None:
    """With settings that it reads only on import, and without its command palette.

    The palette is turned off here, yet it and its widgets take a tenth of the time to the first frame. Textual's
    minor version is pinned for the sake of this, and the tests on a real terminal go through it.
    """
    settings = {"ESCDELAY": "25", "TEXTUAL_FPS": "500"}  # it paints only on change, so this just cuts the wait
    sys.modules.setdefault("textual.command", _Unused("textual.command"))
    with environment_defaults(settings), _absent("ssl"):  # asyncio does without, and nothing here uses a network
        import textual.app  # noqa: F401


@contextmanager
def _absent(module: str) -> Iterator[None]:
    """Meanwhile importing `module` fails, unless it is imported already."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(module, None)
    try:
        yield
    finally:
        if modules[module] is None:
            del modules[module]


class Terminal:
    """While entered, the standard streams are the terminal, even if they were pipes."""

    def __init__(self) -> None:
        self._saved: dict[int, int] = {}
        try:
            self._fd = os.open("/dev/tty", os.O_RDWR)
        except OSError:
            if not (os.isatty(0) and os.isatty(2)):
                raise XreftuiError("no terminal to draw on; use --print for output without one") from None
            self._fd = os.dup(2)
        if os.environ.get("TERM") == "dumb":
            raise XreftuiError("this terminal cannot draw a screen (TERM=dumb); use --print")

    def __enter__(self) -> None:
        for fd in (0, 1, 2):
            if not os.isatty(fd):
                self._saved[fd] = os.dup(fd)
                os.dup2(self._fd, fd)

    def __exit__(self, *_: object) -> None:
        for fd, saved in self._saved.items():
            os.dup2(saved, fd)
            os.close(saved)
