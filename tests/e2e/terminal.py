"""A shell command on a real pseudo-terminal, with its screen read by pyte."""

import contextlib
import fcntl
import os
import select
import shlex
import signal
import struct
import subprocess
import termios
import time

import pyte

from tests.building import XREFTUI

PROGRAM = shlex.join(XREFTUI)


class _Screen(pyte.Screen):
    """Tolerates the private queries that vim sends."""

    def select_graphic_rendition(self, *attributes, private=False):
        super().select_graphic_rendition(*attributes)

    def report_device_status(self, *_, **__):
        pass


class Terminal:
    def __init__(self, command, cwd=None, size=(120, 32), env=None):
        self.fd, self._far = os.openpty()
        self.screen = _Screen(*size)
        self.resize(*size)
        self.modes_at_start = self.modes
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES")}
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            ["bash", "-c", f": <{os.ttyname(self._far)}; {command}"],  # opening it makes it the controlling terminal
            cwd=cwd,
            env=inherited | {"TERM": "xterm-256color"} | (env or {}),
            **dict.fromkeys(("stdin", "stdout", "stderr"), self._far),
            start_new_session=True,
        )
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.fd)
        os.close(self._far)

    @property
    def modes(self):
        return termios.tcgetattr(self.fd)

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def cursor(self):
        """The row that the keys act on."""
        return next((line.split("▌")[1].split("│")[0] for line in self.screen.display if "▌" in line), "")

    def read(self, seconds):
        """Returns whether anything came."""
        if ready := select.select([self.fd], [], [], seconds)[0]:
            data = os.read(self.fd, 1 << 20)
            self.output += data
            self._stream.feed(data)
        return bool(ready)

    def resize(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def send(self, keys):
        os.write(self.fd, keys.encode())

    def expect(self, *wanted, limit=60):
        """Wait until each text is on screen and each function holds."""
        deadline = time.monotonic() + limit
        while not all(each() if callable(each) else each in self.text for each in wanted):
            assert time.monotonic() < deadline, f"never saw {wanted}:\n{self.text}"
            self.read(0.02)

    def status(self):
        self.expect(lambda: self.process.poll() is not None)
        while self.read(0):
            pass
        return self.process.returncode
