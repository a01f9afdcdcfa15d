import shlex
import sys

import pytest

from tests.browse.keys import using
from tests.rewrite.projects import FILLED, POOL, read, write
from tests.rewrite.test_command_line import CALLS, interrupted


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", {"pool.c": POOL})


@pytest.fixture
def editor(monkeypatch):
    """Makes the editor replace one text with another."""

    def replacing(old, new):
        code = (
            f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
        )
        monkeypatch.setenv("EDITOR", shlex.join([sys.executable, "-c", code]))

    return replacing


def rows(user):
    store = user.step.session.store
    return [(one.text.strip(), one.mark.label) for one in store.references(user.step.outline.in_listing_order())]


def shown(dialog):
    return [" ".join("".join(text for text, _ in dialog.rows[row]).split()) for row in range(len(dialog.rows))]


async def preview(user, *keys):
    await user.press(*keys)
    await user.until(lambda: user.browser.dialog.keys)
    return shown(user.browser.dialog)


async def test_a_change_can_be_left_out_and_the_rest_are_done_until_undone(root):
    async with using("--root", root, "-s", "grow", "-q", "kind:call") as user:
        before = rows(user)
        diff = await preview(user, *"%expand", "enter")
        assert diff[:3] == ["pool.c 3", "✓ 6 - grow(n); /* grow again */", "+ expand(n); /* grow again */"]
        assert read(root) == {"pool.c": POOL}
        await user.press("j", "j", " ", "enter")
        assert read(root) == {"pool.c": FILLED.replace(b"return expand", b"return grow")}
        assert rows(user)[::2] == [("expand(n); /* grow again */", "done"), ("return grow(0);", None)]
        assert "2 lines in 1 file, 1 left out" in user.browser.message
        await user.press("u")
        assert (read(root), rows(user)) == ({"pool.c": POOL}, before)


async def test_undo_takes_marks_and_rewrites_in_turn_across_a_reload(root):
    async with using("--root", root, "-s", "grow") as user:
        await user.press(*"/kind:call", "enter")
        await preview(user, *"%expand", "enter")
        await user.press("enter", "escape", "R")
        await user.until(lambda: user.step.reloaded)
        await user.press("g", "!", "u")
        assert read(root) == {"pool.c": FILLED}
        await user.press("u")
        assert read(root) == {"pool.c": POOL}


async def test_it_acts_on_the_trees_row_once_the_user_has_moved_and_tab_widens_that(root):
    async with using("--root", root, "-s", "grow") as user:
        await user.press("G", "%")
        assert user.browser.prompt.label == "replace grow on 3 rows (tab: all 5) with:"
        await preview(user, "tab", "x", "enter")
        assert "3 lines in 1 file, 1 to settle" in user.browser.dialog.title  # it is only declared


async def test_a_doubtful_row_is_left_until_it_is_taken_in(root):
    (root.parent / "old.txt").write_text("pool.c:8:\treturn grow(10);\n")
    async with using(root.parent / "old.txt", "--root", root, "--highlight", "grow") as user:
        assert await preview(user, *"%x", "enter") == [
            "the line has changed since it was listed 1",
            "? 8 - return grow(0);pool.c",
            "+ return x(0);",
        ]
        await user.press("enter")
        assert user.browser.message_is_error and read(root) == {"pool.c": POOL}
        await user.press("!", "enter")
        assert b"return x(0)" in read(root)["pool.c"]


async def test_a_half_typed_filter_term_changes_nothing(root):
    async with using("--root", root, "-s", "grow", "-q", "kind:cal") as user:
        await user.press("%")
        assert not user.browser.prompt and "kind:cal is not known" in user.browser.message


async def test_edited_rows_stay_done_when_they_are_listed_again(root, editor):
    editor("grow(0)", "grow(0, FAST)")
    async with using("--root", root, "-s", "grow", "-q", "kind:call") as user:
        assert (await preview(user, "E"))[1:] == ["✓ 8 - return grow(0);", "+ return grow(0, FAST);"]
        await user.press("enter", "R")
        await user.until(lambda: user.step.reloaded)
        await user.press()
        assert [mark for _, mark in rows(user)] == [None, None, "done"]


async def test_an_altered_place_keeps_the_typing(root, editor):
    editor("8:\treturn grow(0)", "88:\treturn 0")
    async with using("--root", root, "-s", "grow") as user:
        await user.press("E")
        await user.until(lambda: "line 5 of the edited text" in user.browser.message)
        await user.press("escape")
        assert str(user.step.draft.file) in user.browser.message and read(root) == {"pool.c": POOL}
        editor(":88:", ":8:")
        await preview(user, "E")
        file = user.step.draft.file
        await user.press("enter")
        assert b"\treturn 0;" in read(root)["pool.c"] and not file.exists()


async def test_a_rewrite_that_was_cut_short_is_offered_for_undoing(tmp_path):
    files = {f"{name}.c": POOL for name in "abcde"}
    interrupted("kill", *CALLS, "--write", cwd=write(tmp_path, files))
    async with using("--root", tmp_path, "-s", "fill") as user:
        await user.until(lambda: user.browser.dialog)
        assert "2 of 5 files" in user.browser.dialog.title and shown(user.browser.dialog)[2:] == ["a.c", "b.c"]
        await user.press("j", "enter")
        assert read(tmp_path) == files and not user.step.session.warnings


async def test_a_reload_that_would_list_a_namesake_asks_first(tmp_path):
    source = "class {}:\n    def grow(self):\n        self.grow()\n"
    write(tmp_path, {"a.py": source.format("Pool").encode(), "b.py": source.format("Heap").encode()})
    async with using("--root", tmp_path, "--at", "a.py:2:9") as user:
        step = user.step
        write(tmp_path, {"a.py": source.format("Pool").replace("def grow", "def expand").encode()})
        await user.press("R")
        await user.until(lambda: user.browser.dialog)
        assert "grow is no longer" in user.browser.message
        await user.press("enter")
        assert user.step is step and not user.browser.successor


async def test_a_rewrite_made_in_a_later_step_shows_in_the_list_and_can_be_undone_there(root):
    async with using("--root", root, "-s", "grow", "-q", "kind:call") as user:
        await user.press("x")
        await preview(user, *"%expand", "enter")
        await user.press("enter")
        await user.press("x")
        assert rows(user)[-1] == ("return expand(0);", "done")
        await user.press("u")
        assert (read(root), rows(user)[-1]) == ({"pool.c": POOL}, ("return grow(0);", None))
