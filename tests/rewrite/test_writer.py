"""A plan is applied to every file or to none, by one run at a time."""

import errno
import os
import stat
import subprocess

import pytest

from tests.building import XREFTUI, xreftui
from tests.rewrite.projects import git, read, rewriter, write
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.rewrite import lock
from xreftui.rewrite.journal import Journal, rewrites_folder
from xreftui.rewrite.recovery import cut_short
from xreftui.session import rewriting

CALL = b"void %b(void)\n{\n\tgrow(1);\n}\n"
FILES = {f"{name}.c": CALL % name.encode() for name in "abcde"}


def renamed(files, name=b"expand"):
    return {path: text.replace(b"grow", name) for path, text in files.items()}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", FILES)


@pytest.fixture
def user(root):
    with rewriter("--root", root, "-s", "grow") as user:
        yield user


def at_calls(monkeypatch, name, numbers, event):
    """Have `event` happen before those calls of `os.name`, which count from 1."""
    real, calls = getattr(os, name), []

    def counted(*arguments):
        calls.append(arguments)
        if len(calls) in numbers:
            event()
        return real(*arguments)

    monkeypatch.setattr(os, name, counted)


def disk_is_full():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda file: file.write_bytes(file.read_bytes().replace(b"1", b"2")), "d.c:3: the line has changed"),
        (lambda file: file.chmod(0o444), "d.c: the file is read-only"),
        (lambda file: os.link(file, file.parent.parent / "backup"), "d.c has gained a hard link"),
        (lambda file: file.unlink(), "d.c: the file is not in the checkout"),
    ],
    ids=["edited", "read-only", "linked", "deleted"],
)
def test_one_file_that_has_changed_since_the_preview_stops_them_all(root, user, change, cause):
    plan = user.replacing("grow", "expand")
    change(root / "d.c")
    before = read(root)
    with pytest.raises(XreftuiError, match=f"^nothing was changed: .*{cause}"):
        user.apply(plan)
    assert read(root) == before and list(rewrites_folder().iterdir()) == []


@pytest.mark.parametrize("step", ["fchmod", "replace"])
def test_a_full_disk_at_the_third_file_leaves_every_file_as_it_was(root, user, monkeypatch, step):
    plan = user.replacing("grow", "expand")
    at_calls(monkeypatch, step, [3], disk_is_full)
    with pytest.raises(XreftuiError, match=r"^nothing was changed: cannot rewrite c\.c: no space left"):
        user.apply(plan)
    assert read(root) == FILES and list(Journal.of(Checkout(root))) == []
    user.apply(plan)
    assert read(root) == renamed(FILES)


def test_a_file_that_is_saved_in_mid_rewrite_keeps_what_was_saved(root, user, monkeypatch):
    plan, saved = user.replacing("grow", "expand"), {"d.c": FILES["d.c"] + b"/* more */\n"}
    at_calls(monkeypatch, "replace", [2], lambda: write(root, saved))
    with pytest.raises(XreftuiError, match=r"^nothing was changed: another program changed d\.c"):
        user.apply(plan)
    assert read(root) == FILES | saved


def test_a_roll_back_that_fails_says_so_and_undo_finishes_it(root, user, monkeypatch):
    plan = user.replacing("grow", "expand")
    at_calls(monkeypatch, "replace", [3, 5], disk_is_full)
    with pytest.raises(XreftuiError, match=r"^cannot rewrite c\.c.*1 file could not be put back \(b\.c"):
        user.apply(plan)
    assert [rewrite.applied for rewrite in cut_short(Checkout(root))] == [["b.c"]]
    assert xreftui("--undo", cwd=root).returncode == 0 and read(root) == FILES


def test_two_names_of_one_file_are_both_rewritten_once_that_is_accepted(root):
    os.link(root / "a.c", root / "twin.c")
    before = read(root)
    assert xreftui("-s", "grow", "--replace", "expand", "--include", "linked", "--write", cwd=root).returncode == 0
    assert read(root) == renamed(before)


def test_the_journal_is_its_owners_alone_whatever_the_umask(root, user):
    umask = os.umask(0)
    try:
        journal = user.apply(user.replacing("grow", "expand")).journal
    finally:
        os.umask(umask)
    assert [stat.S_IMODE(path.stat().st_mode) for path in (journal.path, journal.path.parent)] == [0o600, 0o700]


@pytest.mark.parametrize(
    ("first", "second", "excluded"),
    [
        ("repository/a", "repository/b", True),
        ("repository", "repository/submodule", True),
        ("plain/a", "plain", True),
        ("plain", "plain/a", True),
        ("plain/a", "plain/b", False),
        ("repository", "plain", False),
    ],
)
def test_writers_exclude_each_other_wherever_their_checkouts_overlap(tmp_path, first, second, excluded):
    folders = ["repository/a", "repository/b", "repository/.git", "repository/submodule/.git", "plain/a", "plain/b"]
    for folder in folders:
        (tmp_path / folder).mkdir(parents=True)

    def can_write():
        try:
            with lock.sole_writer(Checkout(tmp_path / second), wait=False):
                return True
        except XreftuiError:
            return False

    with lock.sole_writer(Checkout(tmp_path / first)):
        assert can_write() is not excluded
    assert can_write()


def test_neither_a_rewrite_nor_an_undo_starts_while_another_is_at_work(root, user, monkeypatch):
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0)
    plan = user.replacing("grow", "expand")
    with lock.sole_writer(Checkout(root)), pytest.raises(XreftuiError, match="another rewrite or undo is at work"):
        user.apply(plan)
    assert read(root) == FILES
    user.apply(plan)
    with lock.sole_writer(Checkout(root)), pytest.raises(XreftuiError, match="another rewrite or undo is at work"):
        user.undo()
    assert read(root) == renamed(FILES)


def test_a_journal_that_another_run_has_undone_is_not_undone_twice(root, user):
    journal = user.apply(user.replacing("grow", "expand")).journal
    assert xreftui("--undo", cwd=root).returncode == 0
    write(root, renamed(FILES))
    with pytest.raises(XreftuiError, match="has just undone"):
        user.session.marking.submit(lambda review: rewriting.undo(user.session, journal, review)).result()
    assert read(root) == renamed(FILES)


@pytest.mark.parametrize("other_run", [["-s", "widen", "--replace", "grow", "--write"], ["--undo"]])
def test_a_plan_is_stale_once_another_run_has_changed_other_files(root, other_run):
    """Here the other run adds a use of the name, in a file that the plan does not know."""
    write(root, {"f.c": CALL % b"f"})
    assert xreftui("-s", "grow", "-q", "path:f.c", "--replace", "widen", "--write", cwd=root).returncode == 0
    with rewriter("--root", root, "-s", "grow") as user:
        plan = user.replacing("grow", "expand")
        assert xreftui(*other_run, cwd=root).returncode == 0
        with pytest.raises(XreftuiError, match="another xreftui has changed files since these rows were listed"):
            user.apply(plan)
    assert read(root) == FILES | {"f.c": CALL % b"f"}


def test_of_two_renames_at_once_one_is_whole_and_the_other_changes_nothing(tmp_path):
    files = {f"src/{number}.c": CALL % f"f{number}".encode() for number in range(300)}
    git(write(tmp_path, files), "init")

    def start(name, root):
        command = [*XREFTUI, "--root", root, "-s", "grow", "--replace", name, "--write"]
        return subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    runs = {b"expand": start("expand", "."), b"widen": start("widen", "src")}
    (winner,) = [name for name, run in runs.items() if run.wait() == 0]
    assert read(tmp_path) == renamed(files, winner)
    assert xreftui("--undo", cwd=tmp_path).returncode == 0 and read(tmp_path) == files
