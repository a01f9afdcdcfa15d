"""Takes from Python what macOS lacks. With this folder on PYTHONPATH, it does so in every process as that starts:

    PYTHONPATH=$PWD/tests/without_linux .venv/bin/pytest -n auto

`sys.platform` stays, since the standard library and psutil would then look for what only macOS has.
"""

import fcntl
import mmap
import os
import resource
import select
import signal
import socket
import sys
import time

LINUX_ONLY = {
    os: """listxattr getxattr setxattr removexattr sched_getaffinity sched_setaffinity sched_getscheduler
        sched_setscheduler memfd_create eventfd pidfd_open pipe2 splice copy_file_range posix_fadvise posix_fallocate
        fdatasync getrandom getresuid getresgid setresuid setresgid waitid unshare setns timerfd_create
        O_TMPFILE O_PATH O_NOATIME O_DIRECT""",
    fcntl: "F_SETPIPE_SZ F_GETPIPE_SZ F_ADD_SEALS F_GET_SEALS F_SETLEASE F_NOTIFY FICLONE",
    mmap: "MAP_POPULATE MADV_HUGEPAGE MADV_NOHUGEPAGE MADV_DONTFORK",
    resource: "prlimit RUSAGE_THREAD",
    select: "epoll",
    signal: "sigtimedwait sigwaitinfo pidfd_send_signal SIGRTMIN SIGRTMAX SIGPWR",
    socket: "SO_PEERCRED SO_PASSCRED SOCK_CLOEXEC SOCK_NONBLOCK TCP_KEEPIDLE TCP_QUICKACK TCP_CORK",
    time: "CLOCK_BOOTTIME pthread_getcpuclockid",
}
C_FUNCTIONS = {"mallopt", "malloc_trim", "prctl", "inotify_init", "inotify_init1", "memfd_create"}
OPEN_FILES = 256  # what a shell starts with on macOS


def is_product_asking():
    """psutil, which the tests use, has no other way than /proc here."""
    frame = sys._getframe()
    while frame:
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package in ("xreftui", "psutil"):
            return package == "xreftui"
        frame = frame.f_back
    return False


def refuse_linux(event, arguments):
    if event == "ctypes.dlsym" and arguments[1] in C_FUNCTIONS:
        raise AttributeError(arguments[1])
    is_reading = event in ("open", "os.listdir", "os.scandir")
    if is_reading and str(arguments[0]).startswith(("/proc/", "/sys/")) and is_product_asking():
        raise FileNotFoundError(2, "No such file or directory", arguments[0])


for module, names in LINUX_ONLY.items():
    for name in names.split():
        vars(module).pop(name, None)
os.__all__ = [name for name in os.__all__ if hasattr(os, name)]
sys.modules["inotify_simple"] = None  # importing it then raises ModuleNotFoundError
sys.addaudithook(refuse_linux)
resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
