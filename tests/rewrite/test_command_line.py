import subprocess
import sys

import pytest

from tests.building import printed, xreftui
from tests.rewrite.projects import FILLED, POOL, git, read, write

CALLS = ("-s", "grow", "-q", "kind:call", "--replace", "expand")
# The real command, which stops dead, or finds the disk full, as its third file is about to be replaced.
# An early kill comes while that file's draft is written.
INTERRUPTED = """
import errno, os, signal, sys
from xreftui.cli import run
fault, count = sys.argv.pop(1), 0
step = "fchmod" if fault == "kill early" else "replace"
real = getattr(os, step)
def third(*arguments):
    global count
    if (count := count + 1) == 3:
        if fault == "full":
            raise OSError(errno.ENOSPC, "No space left on device")
        os.kill(os.getpid(), signal.SIGKILL)
    real(*arguments)
setattr(os, step, third)
run()
"""


def interrupted(fault, *arguments, cwd):
    return subprocess.run(
        [sys.executable, "-c", INTERRUPTED, fault, *arguments], cwd=cwd, capture_output=True, text=True
    )


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", {"src/pool.c": POOL})


def test_the_diff_changes_only_the_calls_and_git_takes_it_from_any_folder(root):
    git(root, "init")
    write(root, {'src/"é\t.c': b"void f(void) { grow(1); }"})
    done = xreftui(*CALLS, cwd=root / "src")
    assert (done.returncode, read(root)["src/pool.c"]) == (0, POOL)
    git(root / "src", "apply", stdin=done.stdout.encode())
    assert read(root) == {"src/pool.c": FILLED, 'src/"é\t.c': b"void f(void) { expand(1); }"}


def test_written_rows_are_done_and_undo_takes_back_the_files_and_the_marks(root):
    listing = root.parent / "calls.txt"
    listing.write_text("src/pool.c:2:int grow(int n);\nsrc/pool.c:8:\treturn grow(0);\n")

    def marks():
        return [row["mark"] for row in printed(listing, cwd=root)]

    xreftui(listing, "--mark", "flagged", cwd=root)
    done = xreftui(listing, *CALLS[2:], "--write", cwd=root)
    assert (done.returncode, done.stdout) == (0, "") and "changed 1 line in 1 file" in done.stderr
    assert "inferred" in done.stderr
    assert (read(root)["src/pool.c"], marks()) == (POOL.replace(b"return grow", b"return expand"), ["flagged", "done"])
    assert xreftui("--undo", cwd=root / "src").returncode == 0
    assert (read(root), marks()) == ({"src/pool.c": POOL}, ["flagged", "flagged"])
    assert xreftui("--undo", cwd=root).returncode == 1


def test_stale_rows_are_left_and_named_unless_they_are_taken_in(root):
    listing = "src/pool.c:6:\tgrow(n); /* grow again */\nsrc/pool.c:8:\treturn grow(10);\ngone.c:1:grow();\n"
    arguments = ("-", "--root", root, "--highlight", "grow", "--replace", "expand")
    done = xreftui(*arguments, stdin=listing)
    assert "+\texpand(n);" in done.stdout and "expand(0)" not in done.stdout
    assert "left src/pool.c:8: the line has changed" in done.stderr and "--include changed" in done.stderr
    assert "left gone.c:1: the file is not in the checkout" in done.stderr
    assert "+\treturn expand(0);" in xreftui(*arguments, "--include", "changed", stdin=listing).stdout


def test_undo_refuses_a_file_that_has_changed_since_and_can_be_tried_again(root):
    write(root, {"other.c": POOL})
    xreftui(*CALLS, "--write", cwd=root)
    write(root, {"other.c": FILLED + b"// more\n"})
    done = xreftui("--undo", cwd=root)
    assert done.returncode == 2 and "other.c is not undone: it has changed since" in done.stderr
    assert read(root) == {"src/pool.c": POOL, "other.c": FILLED + b"// more\n"}
    write(root, {"other.c": FILLED})
    assert xreftui("--undo", cwd=root).returncode == 0 and set(read(root).values()) == {POOL}


@pytest.mark.parametrize(("fault", "status"), [("kill early", -9), ("full", 2)])
def test_an_early_kill_or_a_full_disk_leaves_nothing_to_undo(tmp_path, fault, status):
    files = {f"{name}.c": POOL for name in "abcde"}
    assert interrupted(fault, *CALLS, "--write", cwd=write(tmp_path, files)).returncode == status
    assert "cut short" not in xreftui("-s", "grow", "--print", "json", cwd=tmp_path).stderr
    assert read(tmp_path) == files and xreftui("--undo", cwd=tmp_path).returncode == 1


def test_after_a_kill_the_next_start_says_what_was_applied_and_can_undo_it(tmp_path):
    files = {f"{name}.c": POOL for name in "abcde"}
    assert interrupted("kill", *CALLS, "--write", cwd=write(tmp_path, files)).returncode == -9
    told = xreftui("-s", "expand", "--print", "json", cwd=tmp_path).stderr
    assert "cut short: grow → expand is applied to 2 of 5 files (a.c, b.c)" in told
    assert read(tmp_path) == files | {"a.c": FILLED, "b.c": FILLED}
    assert xreftui("--undo", cwd=tmp_path).returncode == 0 and read(tmp_path) == files
    assert "cut short" not in xreftui("-s", "grow", "--print", "json", cwd=tmp_path).stderr


def test_an_undo_that_is_killed_can_be_finished(tmp_path):
    files = {f"{name}.c": POOL for name in "abcde"}
    xreftui(*CALLS, "--write", cwd=write(tmp_path, files))
    assert interrupted("kill", "--undo", cwd=tmp_path).returncode == -9
    assert xreftui("--undo", cwd=tmp_path).returncode == 0 and read(tmp_path) == files


def test_nothing_is_written_without_a_journal(root, private_home):
    (private_home / "state").write_text("not a folder")
    done = xreftui(*CALLS, "--write", "--marks", root.parent / "m.marks", cwd=root)
    assert done.returncode == 2 and "journal" in done.stderr and read(root) == {"src/pool.c": POOL}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["-s", "grow", "--write"], "need --replace"),
        (["-s", "grow", "--undo"], "--undo stands alone"),
        (["-s", "grow", "-s", "fill", "--replace", "x"], "takes one symbol"),
        (["-s", "grow", "--replace", "a\nb"], "one line"),
        (["--functions", "--replace", "x"], "name no symbol"),
        (["-", "--no-root", "--replace", "x"], "no checkout"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(root, arguments, said):
    done = xreftui(*arguments, cwd=root, stdin="a.c:1:grow\na.c:2:grow\n")
    assert (done.returncode, done.stdout) == (2, "") and said in done.stderr
