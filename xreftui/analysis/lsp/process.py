"""A server's process, which cannot outlive this one, block it, or write to the terminal.

The server runs in the process group of a keeper: a shell that waits on a pipe which only this process holds, and
then kills the group. The kernel closes that pipe however this process ends, so neither side has to cooperate.
"""

import contextlib
import os
import queue
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, cast

from xreftui.model.errors import XreftuiError, reason
from xreftui.model.reference import decode
from xreftui.runtime.programs import find_program, program_environment
from xreftui.runtime.threads import start_thread

_KEEPER = ("/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0")
_LAST_LINES = 20
_LINE_BYTES = 4096
_REAP_SECONDS = 0.5


class ServerProcess:
    def __init__(self, command: Sequence[str], root: Path) -> None:
        if not command or any("\0" in word for word in command):
            raise XreftuiError("its command is empty or holds a NUL")
        program = find_program(command[0], root)
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        try:
            self._keeper = subprocess.Popen(_KEEPER, stdin=pipe, stdout=nowhere, stderr=nowhere, process_group=0)
            try:
                # Started in the checkout, `python -m server` or `env node` would take code from it.
                self._server = subprocess.Popen(
                    [program, *command[1:]],
                    stdin=pipe,
                    stdout=pipe,
                    stderr=pipe,
                    cwd=os.sep,
                    env=program_environment(root),
                    process_group=self._keeper.pid,
                )
            except OSError:
                self._keeper.communicate()
                raise
        except OSError as error:
            raise XreftuiError(f"{program}: {reason(error)}") from error
        self.output = cast(BinaryIO, self._server.stdout)  # whoever reads it closes it
        self._complaints: deque[str] = deque(maxlen=_LAST_LINES)
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._stopping = threading.Lock()
        self._listener = start_thread(self._listen)
        start_thread(self._feed)

    @property
    def alive(self) -> bool:
        return self._server.poll() is None

    def write(self, data: bytes) -> None:
        """Send `data` without waiting for the server to read it."""
        self._outbox.put(data)

    def close(self, grace: float = 0.0) -> None:
        """End the server and all that it started, after `grace` seconds in which it may leave by itself."""
        with self._stopping:
            if self._keeper.returncode is not None:
                return
            self._outbox.put(None)
            self._await_exit(grace)
            with contextlib.suppress(OSError):  # the keeper is not yet reaped, so the group's number is still ours
                os.killpg(self._keeper.pid, signal.SIGKILL)
            self._server.kill()  # it may have left the group
            self._keeper.communicate()
            self._await_exit(_REAP_SECONDS)

    def complaints(self) -> list[str]:
        """The last lines of the standard error of a server that has ended."""
        self._listener.join(_REAP_SECONDS)
        return list(self._complaints)

    def ending(self) -> str:
        """How a server whose output has ended went, fit to follow its name."""
        self._await_exit(_REAP_SECONDS)
        status = self._server.returncode
        if status is None:
            return "closed its output"
        if status < 0:
            return f"was killed by signal {-status}"
        return ": ".join([f"exited with status {status}", *self.complaints()[-1:]])

    def _await_exit(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._server.wait(seconds)

    def _feed(self) -> None:
        assert self._server.stdin
        with contextlib.suppress(OSError), self._server.stdin as stream:  # the reader reports a death
            while (data := self._outbox.get()) is not None:
                stream.write(data)
                stream.flush()

    def _listen(self) -> None:
        assert self._server.stderr
        with self._server.stderr as stream:
            while line := stream.readline(_LINE_BYTES):
                if line.strip():
                    self._complaints.append(decode(line.strip()))
