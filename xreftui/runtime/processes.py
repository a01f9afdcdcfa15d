"""Helper processes: fresh interpreters that hold nothing of ours but their pipes.

`multiprocessing` would import the main module in each, share the terminal with it and wait for it at exit.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import IO

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
NUMPY_SETTINGS = {
    "OPENBLAS_NUM_THREADS": "1",  # its thread pool is never used, and is slow to start
    "NUMPY_MADVISE_HUGEPAGE": "0",  # columns fill slowly, and clearing a huge page for each stalls the filling
}


@contextlib.contextmanager
def environment_defaults(settings: dict[str, str]) -> Iterator[None]:
    """For importing a library that reads `settings` then. They are taken back, since an editor must not get them."""
    ours = {name: value for name, value in settings.items() if name not in os.environ}
    os.environ.update(ours)
    try:
        yield
    finally:
        for name in ours:
            del os.environ[name]


class Helper(subprocess.Popen[bytes]):
    """Calls a module's `function` in a new process, with descriptors that it inherits as the arguments."""

    def __init__(self, module: str, function: str, *shared: int) -> None:
        call = f"import {module} as m, xreftui.runtime.pace as p; p.start_collecting(rarely=True); m.{function}{shared}"
        options = ["-P", "-X", "faulthandler"]  # -P: nothing is imported from the user's checkout
        self._complaints = scratch_file()
        super().__init__(
            [sys.executable, *options, "-c", f"import sys; sys.path[:] = sys.argv[1:]; {call}", *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env=os.environ | NUMPY_SETTINGS,
            pass_fds=shared,
            process_group=0,  # out of reach of the terminal's ctrl+c
        )

    def stop(self) -> None:
        self.kill()
        with contextlib.suppress(OSError), self:  # closes the pipes
            self._complaints.close()
        self.wait()

    def ending(self) -> str:
        """How one whose output has ended went, fit to follow its name. Any traceback that it left is logged."""
        from xreftui.runtime.failures import log  # not above: a helper starts sooner without `logging`

        status = f"ended early, with status {self.wait()}"
        self._complaints.seek(0)
        traceback = self._complaints.read().decode(errors="replace")
        return log(status, traceback) if traceback else status


def or_exit(work: Callable[[], object]) -> None:
    """For a helper's threads: if one fails, the process ends, and leaves the traceback for `Helper.ending`."""
    try:
        work()
    except BaseException:
        sys.excepthook(*sys.exc_info())
        os._exit(1)


def scratch_file() -> IO[bytes]:
    if hasattr(os, "memfd_create"):
        return open(os.memfd_create("xreftui"), "r+b", buffering=0)
    import tempfile

    return tempfile.TemporaryFile(buffering=0)


def widen_pipe(fd: int) -> None:
    """Fewer, larger reads, where the system allows."""
    with contextlib.suppress(AttributeError, OSError):
        fcntl.fcntl(fd, fcntl.F_SETPIPE_SZ, 1 << 20)


def reuse_memory() -> None:
    """Have glibc keep freed buffers of a few megabytes for the next chunk, whichever thread takes it.

    By default it hands them back to the system, and faulting them in again is a sixth of the cost of loading.
    """
    import ctypes

    trim_threshold, mmap_threshold, arena_max = -1, -3, -8
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for option, value in ((trim_threshold, 64 << 20), (mmap_threshold, 12 << 20), (arena_max, 1)):
            mallopt(option, value)
