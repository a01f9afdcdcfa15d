"""The second process of `pipeline`. Imports nothing heavy, so that one can be started before numpy is imported."""

import contextlib
import os
import pickle
import socket
import stat

from xreftui.listing.stream import Stream
from xreftui.runtime.processes import CORES, Helper, scratch_file, widen_pipe

LARGE = 4 << 20  # bytes; less is parsed sooner than a process starts


class ParserProcess:
    def __init__(self) -> None:
        self.scratch = scratch_file()
        self.channel, far = socket.socketpair()  # only a socket can pass an open file
        with far:
            self.process = Helper("xreftui.listing.offload.process", "serve", self.scratch.fileno(), far.fileno())
        self.job: object = None  # set if it began on a file by itself

    def give(self, stream: Stream, format: str | None, parsed: list[bytes]) -> None:
        """It answers for each of the chunks that are `parsed` here, and then for the rest of `stream`."""
        requests = self.process.stdin
        assert requests
        socket.send_fds(self.channel, [b"!"], [stream.fd])
        widen_pipe(requests.fileno())
        pickle.dump((stream, format, parsed), requests)
        requests.flush()

    def close(self) -> None:
        self.process.stop()
        self.scratch.close()
        self.channel.close()


_waiting: list[ParserProcess] = []


def prepare_for(arguments: list[str], format: str | None) -> None:
    """Start a process now if one of these listings is large, or is a pipe and so may be. A file it reads at once."""
    with contextlib.suppress(OSError):
        for argument in arguments if CORES > 1 else ():
            status = os.stat(0 if argument == "-" else argument)
            if stat.S_ISFIFO(status.st_mode) or status.st_size > LARGE:
                _waiting.append(other := ParserProcess())
                if stat.S_ISREG(status.st_mode) and argument != "-":
                    with open(argument, "rb", buffering=0) as file:
                        other.give(stream := Stream(file.fileno(), status.st_size), format, [])
                        other.job = _job(stream, format)
                return


def _job(stream: Stream, format: str | None) -> object:
    """Equal for streams that give the same chunks, to be parsed alike."""
    status = os.fstat(stream.fd)
    return status.st_dev, status.st_ino, status.st_ctime_ns, stream.size, format


def is_waiting() -> bool:
    return any(not other.job for other in _waiting)


def dismiss() -> None:
    with contextlib.suppress(IndexError):
        _waiting.pop().close()


def take(stream: Stream, format: str | None) -> ParserProcess:
    """The process that was started ahead, unless that has another job, or else a new one."""
    with contextlib.suppress(IndexError):
        if (other := _waiting.pop()).job in (None, _job(stream, format)):
            return other
        other.close()
    return ParserProcess()
