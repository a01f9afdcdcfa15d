"""What the command says, logs and returns when something around it, or in it, goes wrong."""

import json
import os
import subprocess

import pytest

from tests.building import LOCKS, xreftui
from tests.e2e.terminal import PROGRAM, Terminal
from xreftui.runtime.failures import LOG_BYTES


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "locks").write_text(LOCKS)
    (tmp_path / "untidy").write_text(LOCKS + "a line that earns a warning\n")
    (tmp_path / "empty").touch()


@pytest.fixture
def inject(tmp_path_factory, monkeypatch):
    """Has every Python process that the test starts run some code first."""
    folder = tmp_path_factory.mktemp("site")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep if "PYTHONPATH" in os.environ else None)
    return (folder / "sitecustomize.py").write_text


def shell(command):
    return subprocess.run(["bash", "-c", command], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(("listing", "status", "rows"), [("untidy", 0, 8), ("empty", 1, 0), ("absent", 2, 0)])
def test_with_standard_error_closed_the_output_holds_only_rows(listing, status, rows):
    done = shell(f"{PROGRAM} {listing} --print json 2>&-")
    assert (done.returncode, len([json.loads(line) for line in done.stdout.splitlines()])) == (status, rows)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="there is no /dev/full")
@pytest.mark.parametrize("rest", ["untidy 2>", "empty 2>", "absent 2>", "--nonesuch 2>", "locks >"])
def test_what_cannot_be_written_is_an_error(rest):
    assert shell(f"{PROGRAM} --print json {rest}/dev/full").returncode == 2


def test_the_screen_does_without_standard_error(tmp_path):
    with Terminal(f"{PROGRAM} untidy 2>&-", tmp_path) as terminal:
        terminal.expect("8 refs", limit=20)
        terminal.send("q")
        assert terminal.status() == 0


@pytest.mark.parametrize("arguments", ["-s lock", "--unreferenced", "$locks --marks m", "$locks --root ."])
def test_a_deleted_directory_is_named(arguments):
    done = shell(f"locks=$PWD/locks; mkdir gone; cd gone; rmdir ../gone; {PROGRAM} {arguments} --print json")
    assert (done.returncode, done.stderr) == (2, "xreftui: the current directory has been deleted\n")


FEW_THREADS = """
import itertools, threading
count, start = itertools.count(), threading.Thread.start
def limited(thread):
    if next(count) >= {}:
        raise RuntimeError("can't start new thread")
    start(thread)
threading.Thread.start = limited
"""


@pytest.mark.parametrize("allowed", range(5))
def test_a_thread_that_cannot_start_is_an_error(demo, inject, allowed):
    inject(FEW_THREADS.format(allowed))
    done = shell(f"{PROGRAM} {demo} --root {demo}/src --print json")
    assert done.returncode == 2 and "cannot start a thread" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("allowed", range(2, 5))
def test_a_thread_that_cannot_start_leaves_the_terminal_as_it_was(tmp_path, inject, allowed):
    inject(FEW_THREADS.format(allowed))
    with Terminal(f"{PROGRAM} locks", tmp_path) as terminal:
        terminal.expect(lambda: b"cannot start a thread" in terminal.output, limit=20)
        assert (terminal.status(), terminal.modes) == (2, terminal.modes_at_start)
        assert b"Traceback" not in terminal.output


# Makes a function of the standard library fail, or crash, in the processes and threads chosen.
FAULT = """
import os, sys, threading, {module}
real, helper = {function}, "-c" in sys.orig_argv
def faulty(*arguments, **options):
    if {where}:
        {how}
    return real(*arguments, **options)
{function} = faulty
"""
ELSEWHERE = "threading.current_thread() is not threading.main_thread()"


def fault(function, where, how="1 / 0"):
    return FAULT.format(module=function.split(".")[0], function=function, where=where, how=how)


@pytest.mark.parametrize(
    ("code", "logged"),
    [
        (fault("ctypes.CDLL", "not helper"), "ZeroDivisionError"),
        (fault("os.path.realpath", ELSEWHERE), "ZeroDivisionError"),
        (fault("os.path.realpath", "helper"), "In a worker process"),
        (fault("os.path.realpath", "helper", "os.abort()"), "Fatal Python error"),
    ],
    ids=["main thread", "other thread", "worker", "worker's crash"],
)
def test_an_unexpected_exception_is_logged_and_the_log_is_named(tmp_path, inject, code, logged):
    files = range(20)  # more than are read with no worker, however quickly
    for number in files:
        (tmp_path / f"{number}.c").write_text("lock();\n")
    (tmp_path / "list").write_text("".join(f"{number}.c:1:lock();\n" for number in files))
    inject(code)
    done = xreftui("list", "--root", ".", "--print", "json", "--log", "logs/x.log")
    assert done.returncode == (0 if "abort" in code else 2)  # a file that crashes the parser stands as listed
    assert f"see {tmp_path}/logs/x.log" in done.stderr and "Traceback" not in done.stderr
    assert all(words in (tmp_path / "logs/x.log").read_text() for words in (logged, "in faulty"))


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core parses in one process")
def test_so_is_one_in_the_parsing_process(tmp_path, inject, private_home):
    (tmp_path / "large").write_text("a.c:1:lock();\n" * 400_000)
    inject(fault("pickle.dumps", "helper"))
    done = xreftui("large", "--print", "json")
    (log,) = private_home.rglob("*.log")
    assert done.returncode == 2 and f"see {log}" in done.stderr and "in faulty" in log.read_text()


def test_so_is_one_on_the_screen(tmp_path, inject):
    inject(fault("textwrap.wrap", "True"))
    with Terminal(f"{PROGRAM} --log x.log", tmp_path) as terminal:
        assert (terminal.status(), terminal.modes) == (2, terminal.modes_at_start)
    assert f"see {tmp_path}/x.log".encode() in terminal.output and b"Traceback" not in terminal.output
    assert "in faulty" in (tmp_path / "x.log").read_text()


def test_the_log_is_bounded_and_a_clean_run_makes_none(tmp_path, private_home):
    assert xreftui("locks", "--print", "json").returncode == 0 and not list(private_home.rglob("*.log"))
    (tmp_path / "x.log").write_text("x" * LOG_BYTES)
    xreftui("locks", "--print", "json", "--log", "x.log")
    assert (tmp_path / "x.log").stat().st_size < 1000 and (tmp_path / "x.log.1").exists()


def test_a_log_that_cannot_be_written_is_refused():
    done = xreftui("locks", "--print", "json", "--log", ".")
    assert done.returncode == 2 and "cannot write the log" in done.stderr
