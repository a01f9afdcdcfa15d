"""Run a function over many jobs on all cores, in processes that have low priority unless `hurry` is called.

A worker is a fresh interpreter that imports only what its jobs need. It holds nothing of ours but two pipes, and
exits when they close, so it cannot outlive this process however that ends. Every thread here is a daemon.
"""

import contextlib
import os
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from traceback import format_exception
from typing import Any, NamedTuple, TypeVar

from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.processes import CORES, Helper, or_exit, reuse_memory
from xreftui.runtime.threads import start_thread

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


class _CrashError(WorkerError):
    pass


class _Task(NamedTuple):
    function: Callable[[Any], Any]
    job: Any
    unwanted: Callable[[], bool]
    outcome: queue.SimpleQueue[tuple[bool, Any]]  # whether it failed, and the exception or the result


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
                task = _Task(function, job, unwanted, queue.SimpleQueue())
                if count < INLINE_JOBS and spent < INLINE_SECONDS and not _pool.is_warm():
                    start = time.monotonic()
                    task.outcome.put(_attempt(function, job))
                    spent += time.monotonic() - start
                    pending.put(task)
                    resumed.wait()  # a caller may pause at its first result, to let the screen start
                else:
                    _pool.submit(task)
                    pending.put(task)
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
        start_thread(feed)
    try:
        while task := _await(pending, unwanted):
            if isinstance(task, Exception):
                raise task
            if not (outcome := _await(task.outcome, unwanted)):
                return
            room.release()
            failed, value = outcome
            if not failed:
                yield value
            elif on_crash and isinstance(value, _CrashError):
                yield on_crash(task.job)
            else:
                raise value
            resumed.set()
    finally:
        left.set()
        resumed.set()
        room.release()


def _await(source: queue.SimpleQueue[Result], unwanted: Callable[[], bool]) -> Result | None:
    while not unwanted():
        with contextlib.suppress(queue.Empty):
            return source.get(timeout=_POLL_SECONDS)
    return None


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
        self.serve = serve_at_low_priority

    def is_warm(self) -> bool:
        return self._lanes > 0

    def submit(self, task: _Task) -> None:
        with self._lock:
            if self._lanes < min(CORES, self._unfinished + 1):
                start_thread(self._run_lane)
                self._lanes += 1
            self._tasks.put(task)
            self._unfinished += 1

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
        worker: Helper | None = None  # started when first needed, and again after it dies
        while task := self._next():
            if worker and worker.poll() is not None:
                worker.stop()
                worker = None
            try:
                if not task.unwanted():
                    worker = worker or Helper(__name__, self.serve.__name__)
                    task.outcome.put(_ask(worker, task))
            except OSError as error:
                task.outcome.put((True, WorkerError(f"cannot start a worker process: {reason(error)}")))
            except Exception as error:
                task.outcome.put((True, error))
            with self._lock:
                self._unfinished -= 1
        if worker:
            worker.stop()


def _ask(worker: Helper, task: _Task) -> Any:
    request = pickle.dumps((task.function, task.job), pickle.HIGHEST_PROTOCOL)
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(request, worker.stdin)
        worker.stdin.flush()
        reply = pickle.load(worker.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        raise _CrashError(f"a worker process {worker.ending()}") from None
    return pickle.loads(reply)


def serve_at_low_priority() -> None:
    with contextlib.suppress(OSError):
        os.nice(_NICENESS)
    serve()


def serve() -> None:
    """A worker's life: answer each pickled request on standard input, until that closes."""
    reuse_memory()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a job prints must not pass for a reply
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # even in the middle of a job

    def answer() -> None:
        while True:
            failed, value = _attempt(*pickle.loads(requests.get()))
            if failed:  # a traceback is not pickled, but a note is
                value.add_note("In a worker process:\n" + "".join(format_exception(value)))
            pickle.dump(pickle.dumps((failed, value), pickle.HIGHEST_PROTOCOL), replies)
            replies.flush()

    start_thread(listen)
    or_exit(answer)


_pool = _Pool()


def hurry() -> None:
    """Workers started from now on keep our priority. For when someone waits, and no screen needs the cores."""
    _pool.serve = serve
