import itertools
import os
import signal
import subprocess
import sys
import threading
import time

import psutil
import pytest

from xreftui.runtime import workers
from xreftui.runtime.workers import WorkerError, imap

# Jobs are built-in functions, so that a worker need not import this module and pytest with it.
PAST_INLINE = ["0"] * workers.INLINE_JOBS
PID = "__import__('os').getpid()"


def run(jobs, **options):
    return imap(eval, jobs, threading.Event(), **options)


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def fresh_pool(monkeypatch):
    monkeypatch.setattr(workers, "_pool", workers._Pool())
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0.1)


def test_results_keep_the_order_of_jobs():
    jobs = [f"__import__('time').sleep({number % 3 / 500}) or {number}" for number in range(40)]
    assert list(run(jobs)) == list(range(40))


def test_the_first_job_runs_inline_and_idle_workers_go_away(fresh_pool):
    pids = list(run([PID] * 20))
    assert pids[0] == os.getpid() != pids[-1]
    wait_until(lambda: has_ended(pids[-1]))
    assert list(run(["1"] * 20)) == [1] * 20


def test_workers_keep_the_priority_of_one_who_waits(fresh_pool):
    workers.hurry()
    *_, pid, niceness = run([*PAST_INLINE, PID, "__import__('os').nice(0)"])
    assert pid != os.getpid() and niceness == os.nice(0)


def test_workers_are_light_and_low_in_priority(fresh_pool, tmp_path, monkeypatch):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    modules = "__import__('xreftui.index.updating') and list(__import__('sys').modules)"
    *_, niceness, loaded, printed = run([*PAST_INLINE, "__import__('os').nice(0)", modules, "print(1, flush=True)"])
    assert niceness > os.nice(0) or niceness == 19
    assert not {"tree_sitter", "textual", "pytest"} & set(loaded)
    assert printed is None


def test_results_stream_while_the_jobs_block():
    more = threading.Event()

    def jobs():
        yield from ["1"] * 7
        more.wait()
        yield "2"

    results = run(jobs())
    assert list(itertools.islice(results, 7)) == [1] * 7
    more.set()
    assert list(results) == [2]


def test_jobs_are_drawn_lazily_and_closed_on_cancel():
    cancelled, closed, drawn = threading.Event(), threading.Event(), []

    def jobs():
        try:
            for number in itertools.count():
                drawn.append(number)
                yield number
        finally:
            closed.set()

    results = imap(abs, jobs(), cancelled)
    assert next(results) == 0
    cancelled.set()
    assert list(results) == []
    assert closed.wait(20)
    assert len(drawn) <= workers.IN_FLIGHT + 3


def test_errors_reach_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(run([*PAST_INLINE, "1 / 0"]))
    with pytest.raises(ZeroDivisionError):
        list(run(str(1 / number) for number in (1, 0)))


def test_a_crash_is_reported_and_the_other_jobs_go_on():
    jobs = [*PAST_INLINE, "__import__('os')._exit(3)", "7"]
    assert list(run(jobs, on_crash=lambda job: "crashed"))[-2:] == ["crashed", 7]
    with pytest.raises(WorkerError, match="status 3"):
        list(run(jobs))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, None])
def test_a_busy_worker_ends_silently_with_its_parent(ending):
    program = f"""if True:
        import sys, threading
        from xreftui.runtime import workers
        workers.CORES = 1
        results = workers.imap(eval, {[*PAST_INLINE, PID, "__import__('time').sleep(600)"]}, threading.Event())
        try:
            print([next(results) for _ in range({len(PAST_INLINE) + 1})][-1], flush=True)
            sys.stdin.read()
        except KeyboardInterrupt:
            pass"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], process_group=0, **pipes) as parent:
        worker = int(parent.stdout.readline())
        if ending:
            os.killpg(parent.pid, ending)
        assert parent.communicate(timeout=20) == (b"", b"")
    wait_until(lambda: has_ended(worker))
