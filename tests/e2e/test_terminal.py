import os
import shlex
import signal
import sys
from contextlib import suppress

import psutil
import pytest

from tests.analysis.lsp.project import add_compile_commands
from tests.building import LOCKS, printed
from tests.conftest import require
from tests.e2e.terminal import PROGRAM, Terminal


@pytest.fixture
def here(tmp_path):
    (tmp_path / "locks").write_text(LOCKS)
    return tmp_path


def assert_restored(terminal):
    assert terminal.modes == terminal.modes_at_start
    for on, off in ((b"?1049h", b"?1049l"), (b"?25l", b"?25h"), (b"?1000h", b"?1000l")):
        assert terminal.output.rfind(off) > terminal.output.rfind(on) >= 0
    assert b"Traceback" not in terminal.output


def test_pipe_in_filter_in_one_burst_and_quit_while_the_producer_runs(here):
    with Terminal(f"exec {PROGRAM} < <(cat locks; sleep 600)", here) as terminal:
        terminal.expect("8 refs")
        terminal.send("/goq\x7fcir")
        terminal.expect("/ gocir", "3 of 8 refs", lambda: "getOrCreateConnInfoRecord" in terminal.cursor)
        terminal.send("\rq")
        assert terminal.status() == 0
        assert_restored(terminal)


@pytest.mark.parametrize(
    ("flags", "keys", "status", "out"),
    [("--pick", "/drain\r\r\r", 0, "src/pool.c:31\n"), ("--pick", "q", 130, ""), ("", "/a\x03", 130, "")],
)
def test_picking_prints_to_a_pipe_and_leaving_has_its_status(here, flags, keys, status, out):
    with Terminal(f"set -o pipefail; cat locks | {PROGRAM} {flags} | cat >out", here) as terminal:
        terminal.expect("8 refs")
        terminal.send(keys)
        assert (terminal.status(), (here / "out").read_text()) == (status, out)
        assert_restored(terminal)


@pytest.mark.parametrize(("producer", "status", "said"), [("true", 1, "empty"), ("echo 'a.c:grow(1);'", 2, "-n")])
def test_a_pipe_that_ends_with_nothing_gives_the_screen_back(here, producer, status, said):
    os.mkfifo(here / "gate")
    with Terminal(f"(read <&3; {producer}) 3<>gate | {PROGRAM}", here) as terminal:
        terminal.expect("Reading")
        (here / "gate").write_text("go\n")
        assert terminal.status() == status
        assert said in terminal.output.rpartition(b"xreftui: ")[2].decode()
        assert_restored(terminal)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
@pytest.mark.parametrize("moment", ["starting", "shown"])
def test_a_signal_restores_the_terminal(here, number, moment):
    with Terminal(f"exec {PROGRAM} locks", here) as terminal:
        terminal.expect("8 refs" if moment == "shown" else lambda: b"?25l" in terminal.output)
        terminal.process.send_signal(number)
        assert terminal.status() == 128 + number
        assert_restored(terminal)


@pytest.fixture
def shell(here):
    with Terminal("HISTFILE= PS1='ready> ' exec bash --norc -i", here) as terminal:
        terminal.expect("ready>")
        yield terminal


def suspend(shell):
    shell.expect("8 refs", "pool_drain", "q quit")
    shell.screen.reset()
    shell.send("\x1a")
    shell.expect("Stopped", "ready>")
    shell.screen.reset()


def test_suspending_stops_the_producer_too_and_coming_back_repaints(shell):
    shell.send(f"(cat locks; sleep 600) | {PROGRAM}\n")
    suspend(shell)
    shell.send("fg\n")
    shell.expect("8 refs", "pool_drain", "q quit")


def test_when_suspended_it_stays_stopped_in_the_background_and_can_be_killed(shell):
    shell.send(f"{PROGRAM} locks\n")
    suspend(shell)
    (program,) = psutil.Process(shell.process.pid).children()
    shell.send("bg\n")
    shell.expect("locks &", lambda: program.status() == psutil.STATUS_STOPPED)
    program.terminate()
    with suppress(psutil.NoSuchProcess):
        program.resume()  # as a shell's `kill` does
    shell.expect(lambda: not program.is_running())


@pytest.mark.parametrize(
    "command", [f"exec {PROGRAM} locks", f"trap : HUP; {PROGRAM} locks; exit"], ids=["told", "untold"]
)
def test_it_ends_when_the_terminal_is_closed(here, command):
    with Terminal(command, here) as terminal:
        terminal.expect("8 refs")
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), terminal.fd)
        assert terminal.process.wait(60) == 128 + signal.SIGHUP


CONTINUED_WHILE_ENDING = """
import signal
from textual.drivers.linux_driver import LinuxDriver
from xreftui.cli import run
disable = LinuxDriver.disable_input
LinuxDriver.disable_input = lambda driver: (disable(driver), signal.raise_signal(signal.SIGCONT))
run()
"""


def test_a_continue_signal_does_not_bring_back_a_screen_that_is_ending(here):
    """A closing terminal sends one after its hang-up."""
    with Terminal(shlex.join(["exec", sys.executable, "-c", CONTINUED_WHILE_ENDING, "locks"]), here) as terminal:
        terminal.expect("8 refs")
        terminal.send("q")
        assert terminal.status() == 0
        assert terminal.output.count(b"?1049h") == 1
        assert_restored(terminal)


def test_a_stop_from_outside_is_resumed(here):
    with Terminal(f"exec {PROGRAM} locks", here) as terminal:
        terminal.expect("8 refs")
        program = psutil.Process(terminal.process.pid)
        program.send_signal(signal.SIGTSTP)
        terminal.expect(lambda: program.status() == psutil.STATUS_STOPPED)
        program.resume()
        terminal.expect(lambda: terminal.output.count(b"?2004h") == 2)
        terminal.send("q")
        assert terminal.status() == 0
        assert_restored(terminal)


def test_a_paste_that_is_not_utf8_is_added(here):
    with Terminal(PROGRAM, here) as terminal:
        terminal.expect("No listing yet")
        os.write(terminal.fd, b"\x1b[200~a.c:1:lock(); /* caf\xe9 */\ra.c:2:lock();\r\x1b[201~")
        terminal.expect("2 refs", "caf\ufffd")


def test_a_paste_is_added(here):
    with Terminal(PROGRAM, here) as terminal:
        terminal.expect("No listing yet")
        terminal.send("\x1b[200~" + LOCKS.replace("\n", "\r") + "\x1b[201~")
        terminal.expect("8 refs", "pool_drain")


def test_to_real_vim_and_back_with_the_listing_on_a_pipe(demo):
    source = demo / "src/connections.cpp"
    source.write_text("\n" * 5 + source.read_text())
    env = {"EDITOR": f"{require('vim')} -Nu NONE -i NONE -n"}
    with Terminal(f"cat mutex_unlock.grep.txt | {PROGRAM}", demo, env=env) as terminal:
        terminal.expect("18 refs", "2 moved")
        terminal.send("\rj\r")
        terminal.expect('connections.cpp"')
        terminal.send("O// here\x1b:wq\r")
        terminal.expect("18 refs", "moved, listed at 36", lambda: "42↕ mutex_unlock" in terminal.cursor)
        assert source.read_text().splitlines()[40] == "// here"
        terminal.send("q")
        assert terminal.status() == 0
        assert_restored(terminal)


def test_what_the_screen_showed_survives_a_kill(here):
    with Terminal(f"exec {PROGRAM} locks", here) as terminal:
        terminal.expect("8 refs")
        terminal.send("\r   ")
        terminal.expect("3 done")
        terminal.process.kill()
    assert [row["line"] for row in printed(here / "locks") if row["mark"]] == [10, 14, 3]


def test_every_row_of_the_legend_is_walked_by_name(demo):
    with Terminal(f"{PROGRAM} run.kythe.txt", demo, size=(140, 50)) as terminal:

        def walk(keys, *wanted, cursor=""):
            terminal.send(keys)
            terminal.expect(*wanted, lambda: cursor in terminal.cursor and "searching" not in terminal.text)

        terminal.expect(" exact")
        walk("ScountRequest\r", "answered by name", "Declarations", "References", cursor="Server::")
        walk("\rd", "› definitions of countRequest", cursor="ConnectionTable::countRequest(")  # from a reference
        walk("\x0f\t\t/kind:declaration\r\rd", "› definitions of countRequest", cursor="::countRequest(")
        walk("SJob\r", "Derived classes", "class RetryJob")
        walk("Srun\r", "Overrides", "RetryJob::run")
        walk("/kind:call text:tooLarge\r\rd", "› definitions of run", cursor="ResizeJob::run(")
        walk("Scompact\r", "compact is unreferenced")
        walk("SgrowInSteps\r", cursor="ResizeJob::run")
        walk("r", "growInSteps › ResizeJob::run", "References")


def test_clangd_tells_namesakes_apart_and_is_gone_after_exit(demo):
    require("clangd-16")
    demo /= "src"
    add_compile_commands(demo)
    call = next(row for row in printed("-s", "run", cwd=demo) if "inner_->run" in row["text"])
    place = f"{call['path']}:{call['line']}:{call['text'].index('run') + 1}"
    exact = printed("--at", place, cwd=demo)  # waits for the store, which the screen then finds whole
    assert 0 < len(exact) < len(printed("-s", "run", cwd=demo))
    with Terminal(f"exec {PROGRAM} -s run -q text:inner_", demo, size=(140, 50)) as terminal:
        terminal.expect("2 of ")
        terminal.send("\rr")
        terminal.expect("answered by clangd", "Overrides", "ChecksumJob::run", "References")
        assert "Server::run" not in terminal.text
        terminal.send("A")
        terminal.expect("answered by syntax", "RetryJob::run")
        terminal.send("\x0fSJob\r")
        terminal.expect("answered by clangd", "Derived classes", "class RetryJob")
        terminal.send("\x0f\x0f/\x15text:server.run\r\rd")
        terminal.expect("answered by clangd", " 1 ref ", lambda: "Server::run" in terminal.cursor)
        started = psutil.Process(terminal.process.pid).children(recursive=True)
        assert any("clangd" in child.name() for child in started)
        terminal.send("q")
        assert terminal.status() == 0
        terminal.expect(lambda: not any(is_alive(child) for child in started))


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_behind_a_pipe_the_editor_gets_the_terminal_itself_and_not_dev_tty(tmp_path):
    """On macOS an editor that polls with kqueue cannot use a descriptor of /dev/tty."""
    (tmp_path / "a.c").write_text("grow();\n")
    report = "import os; print(*(os.fstat(fd).st_rdev for fd in range(3)), file=open('devices', 'w'))"
    editor = shlex.join([sys.executable, "-c", report])
    with Terminal(f"echo 'a.c:1:grow();' | {PROGRAM} >out", tmp_path, env={"EDITOR": editor}) as terminal:
        terminal.expect("1 exact")
        terminal.send("e")
        terminal.expect("it is line 1")
    devices = set(map(int, (tmp_path / "devices").read_text().split()))
    assert len(devices) == 1 and os.stat("/dev/tty").st_rdev not in devices
