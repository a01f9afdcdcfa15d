"""Helper processes: fresh interpreters that hold nothing of ours but two pipes.

`multiprocessing` would import the main module in each, share the terminal with it and wait for it at exit.
"""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence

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


def start_python(module: str, function: str, *arguments: int, keep: Sequence[int] = ()) -> "subprocess.Popen[bytes]":
    """Call a module's `function` in a new process, which also inherits the descriptors `keep`."""
    call = f"from {module} import {function}; {function}(*{arguments})"
    boot = f"import gc, sys; gc.set_threshold(50_000); sys.path[:] = sys.argv[1:]; {call}"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", boot, *sys.path],  # -P: nothing is imported from the user's checkout
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | NUMPY_SETTINGS,
        pass_fds=keep,
        process_group=0,  # out of reach of the terminal's ctrl+c
    )


def widen_pipe(fd: int) -> None:
    """Fewer, larger reads, where the system allows."""
    import fcntl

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
