"""Runs ripgrep over a checkout. The user's ripgrep config plays no part, and the process never outlives the call."""

import os
import selectors
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from xreftui.runtime.programs import optional_program, program_environment

_LOT_SECONDS = 1.0
_POLL_SECONDS = 0.05


def ripgrep(
    root: Path, options: Sequence[str], patterns: Iterable[bytes], end: bytes, cancelled: threading.Event
) -> Iterator[list[bytes]]:
    """The records that ripgrep writes, each closed by `end`, as many at a time as arrive in a second.

    A path starts with `./` and ends in NUL. Raises OSError if ripgrep is missing or fails.
    """
    program = optional_program("rg", root)
    if not program:
        raise FileNotFoundError("rg is not on PATH")
    command = [program, "--no-config", "--no-messages", "--null", *options, "--file", "-", "./"]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as complaints:
        given.write(b"\n".join(patterns))
        given.seek(0)
        with subprocess.Popen(
            command, cwd=root, env=program_environment(root), stdin=given, stdout=subprocess.PIPE, stderr=complaints
        ) as process:
            assert process.stdout
            try:
                yield from _lots(process.stdout, end, cancelled)
                status = 0 if cancelled.is_set() else process.wait()
            finally:
                process.kill()
        # Status 2 with nothing said is an unreadable file or an empty tree, which any search would pass over.
        if status not in (0, 1) and (status != 2 or complaints.tell()):
            raise ChildProcessError(f"rg ended with status {status}")


def relative_path(name: bytes) -> str:
    return os.fsdecode(name).removeprefix("./")


def _lots(stream: IO[bytes], end: bytes, cancelled: threading.Event) -> Iterator[list[bytes]]:
    pending = bytearray()
    due = time.monotonic() + _LOT_SECONDS
    with selectors.DefaultSelector() as selector:
        selector.register(stream, selectors.EVENT_READ)
        ended = False
        while not ended and not cancelled.is_set():
            if selector.select(_POLL_SECONDS):
                chunk = os.read(stream.fileno(), 1 << 16)
                pending += chunk
                ended = not chunk
            if ended or time.monotonic() > due:
                *records, pending[:] = bytes(pending).split(end)
                yield records
                due = time.monotonic() + _LOT_SECONDS
