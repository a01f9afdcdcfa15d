"""Readying the process for the screen. Runs before Textual is imported."""

import fcntl
import os
import sys

from xreftui.model.errors import XreftuiError
from xreftui.runtime.pace import Pace
from xreftui.runtime.processes import environment_defaults


def prepare_interpreter() -> None:
    Pace.enabled = True
    # numpy gives up the interpreter's lock at each call; by default, getting it back from a busy thread takes 5 ms.
    sys.setswitchinterval(0.0005)


def import_textual() -> None:
    """With settings that it reads only on import."""
    settings = {"ESCDELAY": "25", "TEXTUAL_FPS": "500"}  # it paints only on change, so this just cuts the wait
    with environment_defaults(settings):
        import textual.app  # noqa: F401


def _is_two_way_terminal(fd: int) -> bool:
    return os.isatty(fd) and fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDWR


class Terminal:
    """While entered, the standard streams are the terminal, even if they were pipes."""

    def __init__(self) -> None:
        self._saved: dict[int, int] = {}
        # An editor inherits this descriptor, and on macOS kqueue refuses one that was opened as /dev/tty.
        inherited = next(filter(_is_two_way_terminal, (2, 1, 0)), None)
        try:
            self._fd = os.open("/dev/tty", os.O_RDWR) if inherited is None else os.dup(inherited)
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
