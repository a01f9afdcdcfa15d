"""Undo gets past any journal, loses nothing in silence, and reads those of the last release."""

from pathlib import Path

import pytest

from tests.building import printed, xreftui
from tests.rewrite.projects import git, read, write
from xreftui.checkout.paths.root import Checkout
from xreftui.rewrite.journal import KEPT, Journal, Record, State, rewrites_folder
from xreftui.rewrite.recovery import cut_short

# Version 5a15394 wrote these, run from the top or from src/. In the partial ones it was killed at the third file.
RELEASED = Path(__file__).parent / "released_journals"


def source(function, callee):
    return b"void %b(void)\n{\n\t%b(1); /* \xe9 */\n}\n" % (function.encode(), callee.encode())


def calling(*callees):
    return {f"src/{name}.c": source(name, callee) for name, callee in zip("abc", callees, strict=False)}


def rename(root, old, new):
    done = xreftui("-s", old, "--replace", new, "--write", cwd=root)
    assert done.returncode == 0, done.stderr


def install(tmp_path, fixture, place):
    place.parent.mkdir(parents=True, exist_ok=True)
    place.write_text((RELEASED / fixture).read_text().replace("/FOLDER", str(tmp_path)))
    return place


def released_journal(tmp_path, fixture):
    return install(tmp_path, fixture, rewrites_folder() / f"01798617896919524970-12468{Path(fixture).suffix}")


@pytest.fixture
def root(tmp_path):
    root = write(tmp_path / "project", calling("expand", "expand", "expand"))
    git(root, "init")
    return root


def test_undo_gets_past_a_rewrite_whose_file_is_gone_and_says_where_its_lines_are(root):
    rename(root, "expand", "grow")
    rename(root, "grow", "widen")
    (root / "src/c.c").unlink()

    first = xreftui("--undo", cwd=root)
    assert first.returncode == 2 and "src/c.c is not undone" in first.stderr and "next undo" in first.stderr
    assert read(root) == calling("grow", "grow")

    second = xreftui("--undo", cwd=root)
    assert second.returncode == 2 and "src/c.c is not undone" in second.stderr and "set aside" in second.stderr
    assert read(root) == calling("grow", "grow")  # a mere retry does not take back the rewrite before
    kept = Path(second.stderr.partition("kept in ")[2].strip()).read_text()
    assert all(part in kept for part in ("src/c.c", "grow(1)", "widen(1)"))

    xreftui("--undo", cwd=root)
    assert read(root) == calling("expand", "expand")


@pytest.mark.parametrize("damage", [b'["src/b.c", "3f70', b'["src/b.c", "3f70", [[3]]]', b"\0\0\xff", b"7"])
def test_a_damaged_journal_is_told_of_and_got_past(tmp_path, root, damage):
    journal = released_journal(tmp_path, "top.whole")
    lines = journal.read_bytes().split(b"\n")
    journal.write_bytes(b"\n".join([*lines[:2], damage, *lines[3:]]))
    first = xreftui("--undo", cwd=root)
    assert first.returncode == 2 and "line 3 of the journal" in first.stderr
    assert read(root) == calling("grow", "expand", "grow")
    assert [xreftui("--undo", cwd=root).returncode for _ in range(2)] == [2, 1]


@pytest.mark.parametrize("undone_from", ["", "src"])
@pytest.mark.parametrize("made_from", ["top", "subfolder"])
def test_a_whole_journal_of_the_release_gives_back_the_files_and_the_marks(tmp_path, root, made_from, undone_from):
    released_journal(tmp_path, f"{made_from}.whole")
    marks = install(tmp_path, f"{made_from}.marks", tmp_path / "review.marks")
    assert [row["mark"] for row in printed("-s", "grow", "-s", "expand", "--marks", marks, cwd=root)] == ["done"] * 3
    assert xreftui("--undo", cwd=root / undone_from).returncode == 0
    assert read(root) == calling("grow", "grow", "grow")
    assert [row["mark"] for row in printed("-s", "grow", "--marks", marks, cwd=root)] == [None] * 3


@pytest.mark.parametrize("made_from", ["top", "subfolder"])
def test_an_unfinished_journal_of_the_release_is_told_of_and_undone(tmp_path, root, made_from):
    released_journal(tmp_path, f"{made_from}.partial")
    write(root, {"src/c.c": source("c", "grow"), "src/.c.c.xreftui-draft": source("c", "expand")})
    assert "applied to 2 of 3 files" in xreftui("-s", "expand", "--print", "json", cwd=root).stderr
    assert xreftui("--undo", cwd=root).returncode == 0
    assert read(root) == calling("grow", "grow", "grow")


def test_outside_a_repository_a_subfolders_journal_is_found_only_from_within_it(tmp_path, monkeypatch):
    root = write(tmp_path / "project", calling("expand"))
    released_journal(tmp_path, "subfolder.whole")
    monkeypatch.chdir(root)
    assert list(Journal.of(Checkout(root))) == []
    monkeypatch.chdir(root / "src")
    assert [journal.root for journal in Journal.of(Checkout(root))] == [root / "src"]


def test_an_unfinished_journal_is_not_forgotten_while_its_files_are_away(tmp_path, root):
    released_journal(tmp_path, "top.partial")
    (root / "src").rename(root / "away")
    assert len(cut_short(Checkout(root))) == 1
    (root / "away").rename(root / "src")
    assert xreftui("--undo", cwd=root).returncode == 0 and read(root) == calling("grow", "grow", "grow")


def test_old_journals_are_dropped_but_never_one_that_holds_unfinished_work(root):
    unfinished = [State.PARTIAL, State.STUCK, State.ASIDE]
    for state in unfinished + [State.WHOLE, State.UNDONE] * (KEPT + 2):
        with (journal := Journal.begin(root, "a → b", 1)).writing():
            journal.add(Record("a.c", "", [(1, b"a", b"b")]))
        journal.set_state(state)
    states = sorted(path.suffix for path in rewrites_folder().iterdir())
    assert states == sorted(unfinished + [State.WHOLE, State.UNDONE] * KEPT)
