"""Two people, and two instances, on one marks file: through real git and a real terminal."""

import re
import shlex
import subprocess
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.conftest import require
from tests.e2e.terminal import PROGRAM, Terminal
from tests.review.listings import load, refs, review, tidy
from tests.review.project import AUDIT, SOURCES
from xreftui.model.reference import Mark


@contextmanager
def instance(project, query="text:take(a)", search=AUDIT):
    command = f"{PROGRAM} {shlex.join([*search, '-q', query])}"
    with Terminal(command, cwd=project.top, size=(150, 30)) as terminal:
        terminal.expect("1 of", "▸")
        yield terminal


def note(terminal, text):
    terminal.send(f"c{text}\r")
    terminal.expect(lambda: re.search(f"✎ .*{re.escape(text)}", terminal.text))


def test_a_flag_and_a_done_that_git_merges_ask_for_a_recheck_and_outlive_the_next_write(project):
    project.mark("done", "text:take(q)")
    project.commit()
    project.git("checkout", "-qb", "theirs")
    for key, text, user in (("!", "racy", "first"), (" ", "fine", "second")):
        project.git("config", "user.name", user)
        with instance(project) as terminal:
            terminal.send(f"\r{key}")
            terminal.expect(f"by {user} 20")
            note(terminal, text)
            terminal.send("q")
            assert terminal.status() == 0
        project.commit()
        project.git("checkout", "-q", "main")
    project.git("merge", "-q", "theirs")
    for _ in range(2):
        (row,) = project.rows(*AUDIT, "-q", "text:take(a)")
        assert (row["mark"], sorted(row["note"].split(" | "))) == ("recheck", ["fine", "racy"])
        assert sorted(row["marked_by"].split(", ")) == ["first", "second"]
        project.mark("done", "shrink")
    project.mark("done", "text:take(a)")
    assert project.marked()["take(a);"][0] == "done"


def test_a_later_edit_wins_though_a_merge_brings_the_earlier_line_back(project):
    project.mark("flagged", "shrink")
    project.commit()
    project.git("checkout", "-qb", "theirs")
    project.mark("done", "text:take(b)")
    project.commit()
    project.git("checkout", "-q", "main")
    project.mark("todo", 'text:"b + 1"')
    project.commit()
    project.git("merge", "-q", "theirs")
    assert project.marked() == {"take(b);": ("done", None)}


@pytest.mark.parametrize("change", ["text", "function", "file"])
def test_a_flag_shows_on_a_row_that_the_other_side_changed_and_marked_done(project, change):
    source = SOURCES["src/pool.c"]
    head, name, tail = source.partition("int shrink")
    changed = {
        "text": {"pool.c": source.replace("take(b);", "take(b + 2);")},
        "function": {"pool.c": source.replace("shrink", "shrink_all")},
        "file": {"pool.c": head, "small.c": name + tail},
    }
    project.git("checkout", "-qb", "theirs")
    for file, text in changed[change].items():
        (project.top / "src" / file).write_text(text)
    project.mark("done", "shrink")
    project.commit()
    project.git("checkout", "-q", "main")
    project.mark("flagged", "text:take(b)")
    project.commit()
    project.git("merge", "-q", "theirs")
    assert [mark for mark, _ in project.marked().values()] == ["recheck", "done"]
    project.mark("done", "shrink")
    assert [mark for mark, _ in project.marked("audit.marks").values()] == ["done", "done"]


def test_marking_the_top_row_spares_a_flag_from_another_instance(project):
    with instance(project) as first, instance(project) as second:
        first.send("\r!")
        first.expect("1 flagged")
        second.send("\x1b")
        second.expect(lambda: "1 of" not in second.text)
        second.send("g ")
        second.expect("6 done", "1 flagged")
    assert project.marked()["take(a);"] == ("flagged", None)


def test_a_note_is_neither_missed_by_a_prompt_nor_lost_to_one_that_was_open(project):
    with instance(project) as first, instance(project) as second:
        note(first, "one")
        second.send("c")
        second.expect("note: one")
        note(first, "+two")
        second.send("+three\r")
        second.expect("✎ one+two | one+three")


def test_an_undo_takes_back_only_its_own_change(project):
    with instance(project) as first, instance(project) as second:
        first.send("\r!")
        first.expect("1 flagged")
        note(second, "theirs")
        first.send("u")
        first.expect("undone")
    assert project.marked() == {"take(a);": (None, "theirs")}


def test_a_typed_note_survives_a_failed_save(project):
    with instance(project) as terminal:
        (project.top / "audit.marks").mkdir()
        terminal.send("chard won\r")
        terminal.expect("not a regular file", "note: hard won")
        (project.top / "audit.marks").rmdir()
        terminal.send("\r")
        terminal.expect("✎ hard won")


ROWS = ["a.c:f:get(x);", "a.c:f:get(y);", "a.c:g:get(y);"]
some = st.lists(st.integers(0, len(ROWS) - 1), min_size=1, unique=True)
steps = st.tuples(st.integers(0, 1), st.sampled_from(["done", "flag", "note", "undo", "tidy", "merge", "look"]), some)


class Writer:
    def __init__(self, path):
        self.path, self.store = path, load(ROWS)
        self.review = review(self.store, path)

    def sees(self):
        """Each flag and note on its screen, known by the signature that made it."""
        verdicts = [(ref, verdict) for ref, held in self.store.verdicts.items() for verdict in held]
        flags = {(ref, verdict.marked) for ref, verdict in verdicts if verdict.mark is Mark.FLAGGED}
        assert all(self.store.mark[ref] in (Mark.FLAGGED, Mark.RECHECK) for ref, _ in flags)
        return flags | {(ref, word) for ref, note in self.store.notes.items() for word in note.split(" | ")}


@given(st.lists(steps, max_size=14), st.booleans())
def test_no_flag_or_note_disappears_unless_someone_who_could_see_it_removed_it(tmp_path_factory, steps, one_file):
    folder = tmp_path_factory.mktemp("marks")
    writers = [Writer(folder / ("shared" if one_file else name)) for name in "ab"]
    made, removed = set(), set()
    for file in (folder / "base", *(writer.path for writer in writers)):
        file.touch()

    def merge():
        if not one_file:
            ours, theirs = (writer.path for writer in writers)
            subprocess.run([require("git"), "merge-file", "--union", ours, folder / "base", theirs], check=True)
            for copy in (theirs, folder / "base"):
                copy.write_bytes(ours.read_bytes())

    for number, (who, verb, chosen) in enumerate(steps):
        writer = writers[who]
        seen, opened = writer.sees(), writer.review
        if verb == "note":
            opened.set_note(refs(*chosen), f"note{number}", dict(writer.store.notes))
        elif verb in ("done", "flag"):
            opened.toggle_mark(refs(*chosen), Mark.DONE if verb == "done" else Mark.FLAGGED)
        else:
            {"undo": opened.undo, "look": opened.attach, "merge": merge, "tidy": lambda: tidy(opened)}[verb]()  # noqa: B023
        if verb in ("note", "done", "flag", "undo"):
            removed |= {each for each in seen - writer.sees() if verb == "undo" or each[0] in chosen}
        made |= writer.sees()
    merge()
    assert made - removed <= Writer(writers[0].path).sees()
