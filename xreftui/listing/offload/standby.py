"""The second process of `pipeline`. Imports nothing heavy, so that one can be started before numpy is imported."""

import contextlib
import os
import socket
import stat

from xreftui.runtime.processes import CORES, Helper, scratch_file

LARGE = 4 << 20  # bytes; less is parsed sooner than a process starts


class ParserProcess:
    def __init__(self) -> None:
        self.scratch = scratch_file()
        self.channel, far = socket.socketpair()  # only a socket can pass an open file
        with far:
            self.process = Helper("xreftui.listing.offload.process", "serve", self.scratch.fileno(), far.fileno())

    def close(self) -> None:
        self.process.stop()
        self.scratch.close()
        self.channel.close()


_waiting: list[ParserProcess] = []


def prepare_for(arguments: list[str]) -> None:
    """Start a process now if one of these listings is large, or is a pipe and so may be."""
    with contextlib.suppress(OSError):
        found = (os.stat(0 if argument == "-" else argument) for argument in arguments)
        if CORES > 1 and any(stat.S_ISFIFO(each.st_mode) or each.st_size > LARGE for each in found):
            _waiting.append(ParserProcess())


def is_waiting() -> bool:
    return bool(_waiting)


def dismiss() -> None:
    with contextlib.suppress(IndexError):
        _waiting.pop().close()


def take() -> ParserProcess:
    """The process that was started ahead, or else a new one."""
    try:
        return _waiting.pop()
    except IndexError:
        return ParserProcess()
