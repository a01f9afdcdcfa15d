"""One rewrite or undo at a time in a checkout, whoever runs it and from whichever root.

The lock is on the folders themselves, so it needs no file, and ends with the process. A writer holds the checkout's
top alone and shares the folders above it. Two checkouts of which one lies in the other therefore exclude each other.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError

WAIT_SECONDS = 2.0
_RETRY_SECONDS = 0.02


@contextmanager
def sole_writer(checkout: Checkout, wait: bool = True) -> Iterator[None]:
    """Raises XreftuiError if another is at work in the checkout."""
    deadline = time.monotonic() + (WAIT_SECONDS if wait else 0)
    with ExitStack() as held:
        for folder in reversed(checkout.top.parents):
            _lock(folder, fcntl.LOCK_SH, deadline, held)
        _lock(checkout.top, fcntl.LOCK_EX, deadline, held)
        yield


def _lock(folder: Path, kind: int, deadline: float, held: ExitStack) -> None:
    try:
        fd = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return  # a folder that cannot be listed is no checkout's top
    held.callback(os.close, fd)
    while True:
        try:
            fcntl.flock(fd, kind | fcntl.LOCK_NB)
            return
        except BlockingIOError as error:
            if time.monotonic() >= deadline:
                raise XreftuiError(f"nothing was changed: another rewrite or undo is at work in {folder}") from error
            time.sleep(_RETRY_SECONDS)
        except OSError:
            return  # its file system has no locks; each file is still checked just before it is replaced
