"""Turning any exception into one line for the user, and keeping the unexpected ones in a log of bounded size."""

import logging
import sys
import threading
from logging.handlers import RotatingFileHandler
from pathlib import Path
from traceback import format_exception
from typing import Any

from xreftui import __version__
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.files import current_directory
from xreftui.runtime.printable import printable

LOG_BYTES = 1 << 20  # then the log is renamed to NAME.1, in place of the one before

unclaimed: list[str] = []  # the lines for exceptions that ended a thread, with no caller to tell


class _Log(RotatingFileHandler):
    """Its file and folder are made by the first entry."""

    trouble = ""

    def _open(self) -> Any:
        Path(self.baseFilename).parent.mkdir(0o700, parents=True, exist_ok=True)
        return super()._open()

    def format(self, record: logging.LogRecord) -> str:
        return "\n".join(map(printable, super().format(record)[-LOG_BYTES // 8 :].split("\n")))

    def handleError(self, record: logging.LogRecord) -> None:
        error = sys.exception()
        if isinstance(error, OSError):
            self.trouble = f"cannot write the log {self.baseFilename}: {reason(error)}"


def open_log(file: str | None) -> None:
    """From now on, libraries' complaints and exceptions that nothing catches go to the log, never to the terminal."""
    from platformdirs import user_log_path

    handler = _Log(file or user_log_path("xreftui") / "xreftui.log", "a", LOG_BYTES, 1, "utf-8", delay=True)
    form = f"%(asctime)s xreftui {__version__} [%(process)d %(threadName)s] %(name)s: %(message)s"
    logging.basicConfig(handlers=[handler], format=form, force=True)
    logging.captureWarnings(True)
    threading.excepthook = lambda ended: unclaimed.append(explain(ended.exc_value or ended.exc_type()))
    sys.unraisablehook = lambda ignored: logging.error("ignored", exc_info=ignored.exc_value)
    if file:
        logging.warning("started with %s", sys.argv[1:])
        if handler.trouble:
            raise XreftuiError(handler.trouble)


def explain(error: BaseException) -> str:
    """One line for any failure. An unexpected one is logged with its traceback, and the line names the log."""
    if isinstance(error, XreftuiError):
        return str(error)
    if isinstance(error, FileNotFoundError) and not error.filename and current_directory() is None:
        return "the current directory has been deleted"
    if isinstance(error, OSError):
        return f"{error.filename}: {reason(error)}" if error.filename else reason(error)
    if isinstance(error, MemoryError):
        return "out of memory"
    if isinstance(error, RuntimeError) and error.args == ("can't start new thread",):
        return "cannot start a thread: the system is short of memory or processes"
    return log(f"internal error: {error!r:.200}", "".join(format_exception(error)))


def log(summary: str, traceback: str) -> str:
    """Returns `summary`, with the name of the log."""
    logging.getLogger("xreftui").error("%s\n%s", summary, traceback)
    return naming_log(summary)


def naming_log(summary: str) -> str:
    logs = (each for each in logging.root.handlers if isinstance(each, _Log))
    return "; ".join([summary, *(each.trouble or f"see {each.baseFilename}" for each in logs)])
