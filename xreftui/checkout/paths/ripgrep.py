"""Runs ripgrep over a checkout. The user's ripgrep config plays no part, and the process never outlives the call.

ripgrep would read an ignore file wherever a link leads. So it reads none: it is given the folders that `ignore`
enters, and what it finds in files that are ignored is dropped.
"""

import os
import selectors
import subprocess
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xreftui.checkout.paths.ignore import Walk
from xreftui.checkout.paths.rules import Rules
from xreftui.runtime.processes import scratch_file
from xreftui.runtime.programs import optional_program, program_environment

_LOT_SECONDS = 1.0
_POLL_SECONDS = 0.05
_ARGUMENT_BYTES = 30_000  # of folders, for one run
_OPTIONS = ("--no-config", "--no-messages", "--null", "--no-ignore", "--hidden", "--max-depth=1", "--file", "-")


class UnreadFilesError(OSError):
    """ripgrep came to its end, but could not open every file."""


def ripgrep(
    root: Path, options: Sequence[str], patterns: Iterable[bytes], end: bytes, cancelled: threading.Event
) -> Iterator[list[bytes]]:
    """The records that ripgrep writes, each closed by `end`, as many at a time as arrive in a second.

    A path starts with `./` and ends in NUL. Raises OSError if ripgrep is missing or fails.
    """
    program = optional_program("rg", root)
    if not program:
        raise FileNotFoundError("rg is not on PATH")
    rules: dict[str, Rules] = {}

    def is_covered(record: bytes) -> bool:
        path = relative_path(record.partition(b"\0")[0])
        here = rules.get(path[: path.rfind("/") + 1])
        return here is not None and not here.skip(here.root + path)

    pending, due = bytearray(), time.monotonic() + _LOT_SECONDS
    for chunk in _output([program, *_OPTIONS, *options], root, b"\n".join(patterns), rules, cancelled):
        pending += chunk or b""
        if chunk is None or time.monotonic() > due:
            *records, pending[:] = bytes(pending).split(end)
            yield list(filter(is_covered, records))
            due = time.monotonic() + _LOT_SECONDS


def relative_path(name: bytes) -> str:
    return os.fsdecode(name).removeprefix("./")


def _output(
    command: list[str], root: Path, patterns: bytes, rules: dict[str, Rules], cancelled: threading.Event
) -> Iterator[bytes | None]:
    """What the runs write, with an empty chunk for each silence, and None at the end. Fills `rules`."""
    batches, environment = _batches(root, rules), program_environment(root)
    batch, has_read_all = next(batches, None), True
    while batch and not cancelled.is_set():
        with scratch_file() as given, scratch_file() as complaints, selectors.DefaultSelector() as selector:
            given.write(patterns)
            given.seek(0)
            with subprocess.Popen(
                command + batch, cwd=root, env=environment, stdin=given, stdout=subprocess.PIPE, stderr=complaints
            ) as process:
                assert process.stdout
                try:
                    batch = next(batches, None)  # while it searches
                    selector.register(process.stdout, selectors.EVENT_READ)
                    while not cancelled.is_set():
                        if not selector.select(_POLL_SECONDS):
                            yield b""
                        elif chunk := os.read(process.stdout.fileno(), 1 << 16):
                            yield chunk
                        else:
                            break
                    status = 0 if cancelled.is_set() else process.wait()
                finally:
                    process.kill()
            # Status 2 with nothing said is an unreadable file.
            if status not in (0, 1) and (status != 2 or complaints.tell()):
                raise ChildProcessError(f"rg ended with status {status}")
            has_read_all &= status != 2
    yield None
    if not has_read_all:
        raise UnreadFilesError


def _batches(root: Path, rules: dict[str, Rules]) -> Iterator[list[str]]:
    batch, size = [], 0
    for folder, in_force in Walk(root).folders():
        rules[folder] = in_force
        batch.append(f"./{folder}")
        if (size := size + len(folder) + 10) > _ARGUMENT_BYTES:
            yield batch
            batch, size = [], 0
    yield batch
