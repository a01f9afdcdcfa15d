"""Run a function over many jobs on all cores, in low-priority processes.

A worker is a fresh interpreter that imports only what its jobs need. It holds nothing of ours but two pipes, and
exits when they close, so it cannot outlive this process however that ends. Every thread here is a daemon.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.processes import CORES, start_python

Job = TypeVar("Job")
Result = TypeVar("Result")

IN_FLIGHT = 4 * CORES  # enough that one slow job does not idle the other cores
INLINE_JOBS = 4
INLINE_SECONDS = 0.05  # about what a worker takes to start
IDLE_SECONDS = 10.0
_POLL_SECONDS = 0.05
_NICENESS = 10


class WorkerError(XreftuiError):
    """A worker process died in a job, or could not be started."""


@dataclass
class _Task:
    function: Callable[[Any], Any]
    job: Any
    unwanted: Callable[[], bool]
    done: threading.Event = field(default_factory=threading.Event)
    failed: bool = False
    value: Any = None  # the result, or the exception

    def finish(self, failed: bool, value: Any) -> None:
        self.failed, self.value = failed, value
        self.done.set()


def imap(
    function: Callable[[Job], Result],
    jobs: Iterable[Job],
    cancelled: threading.Event,
    on_crash: Callable[[Job], Result] | None = None,
) -> Generator[Result, None, None]:
    """`map(function, jobs)` in parallel and in order, ending quietly once `cancelled` is set.

    `function` is a module's top-level function, and jobs and results can be pickled. `jobs` is drawn by another
    thread, at most IN_FLIGHT ahead, and may block. What it or `function` raises is raised here. If a job kills its
    worker, the result is `on_crash(job)`; without that, WorkerError is raised.
    """
    left = threading.Event()
    pending: queue.SimpleQueue[_Task | Exception | None] = queue.SimpleQueue()
    room, resumed = threading.Semaphore(IN_FLIGHT), threading.Event()

    def unwanted() -> bool:
        return cancelled.is_set() or left.is_set()

    def feed() -> None:
        spent = 0.0
        try:
            for count, job in enumerate(jobs):
                task = _Task(function, job, unwanted)
                pending.put(task)
                if count < INLINE_JOBS and spent < INLINE_SECONDS and not _pool.is_warm():
                    start = time.monotonic()
                    task.finish(*_attempt(function, job))
                    spent += time.monotonic() - start
                    resumed.wait()  # a caller may pause at its first result, to let the screen start
                else:
                    _pool.submit(task)
                room.acquire()
                if unwanted():
                    break
        except Exception as error:
            pending.put(error)
        finally:
            pending.put(None)
            if isinstance(jobs, Generator):
                jobs.close()

    if not unwanted():
        threading.Thread(target=feed, name="jobs", daemon=True).start()
    try:
        while not unwanted():
            try:
                task = pending.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                continue
            if task is None:
                return
            if isinstance(task, Exception):
                raise task
            while not task.done.wait(_POLL_SECONDS):
                if unwanted():
                    return
            room.release()
            if not task.failed:
                yield task.value
            elif on_crash and isinstance(task.value, _CrashError):
                yield on_crash(task.job)
            else:
                raise task.value
            resumed.set()
    finally:
        left.set()
        resumed.set()
        room.release()


class _CrashError(WorkerError):
    pass


def _attempt(function: Callable[[Any], Any], job: Any) -> tuple[bool, Any]:
    try:
        return False, function(job)
    except Exception as error:
        return True, error


class _Pool:
    """One queue for every caller, and up to a thread per core, each of which keeps one worker busy."""

    def __init__(self) -> None:
        self._tasks: queue.SimpleQueue[_Task] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._lanes = 0
        self._unfinished = 0

    def is_warm(self) -> bool:
        return self._lanes > 0

    def submit(self, task: _Task) -> None:
        with self._lock:
            self._tasks.put(task)
            self._unfinished += 1
            if self._lanes < min(CORES, self._unfinished):
                self._lanes += 1
                threading.Thread(target=self._run_lane, name="worker", daemon=True).start()

    def _next(self) -> _Task | None:
        """The next task; None once the lane has been idle for long enough to end."""
        while True:
            try:
                return self._tasks.get(timeout=IDLE_SECONDS)
            except queue.Empty:
                with self._lock:
                    if self._tasks.empty():
                        self._lanes -= 1
                        return None

    def _run_lane(self) -> None:
        worker = _Worker()
        while task := self._next():
            if not task.unwanted():
                task.finish(*_flatten(_attempt(worker.run, task)))
            with self._lock:
                self._unfinished -= 1
        worker.stop()


def _flatten(outcome: tuple[bool, Any]) -> tuple[bool, Any]:
    """The outcome of a job, given that of fetching it from a worker."""
    failed, value = outcome
    return outcome if failed else value


class _Worker:
    """A process that is started when first needed, and again after it dies."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def run(self, task: _Task) -> Any:
        request = pickle.dumps((task.function, task.job), pickle.HIGHEST_PROTOCOL)
        if self._process and self._process.poll() is not None:
            self.stop()
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            reply = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.stop()
            raise _CrashError(f"a worker process died with status {process.returncode}") from None
        return pickle.loads(reply)

    @staticmethod
    def _start() -> "subprocess.Popen[bytes]":
        try:
            return start_python(__name__, "serve")
        except OSError as error:
            raise WorkerError(f"cannot start a worker process: {reason(error)}") from error

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(OSError), process:  # closes the pipes and reaps it
                pass
            process.wait()


_pool = _Pool()


def serve() -> None:
    """A worker's life: answer each pickled request on standard input, until that closes."""
    with contextlib.suppress(OSError):
        os.nice(_NICENESS)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a job prints must not pass for a reply
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # even in the middle of a job

    def answer(request: bytes) -> Any:
        function, job = pickle.loads(request)
        return function(job)

    threading.Thread(target=listen, daemon=True).start()
    try:
        while True:
            pickle.dump(pickle.dumps(_attempt(answer, requests.get()), pickle.HIGHEST_PROTOCOL), replies)
            replies.flush()
    finally:
        os._exit(1)
