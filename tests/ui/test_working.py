import os
import re

from tests.analysis.lsp.project import add_compile_commands
from tests.building import printed
from tests.conftest import require
from tests.ui.driving import browsing
from xreftui.browse import browser
from xreftui.checkout.paths.root import Checkout
from xreftui.listing.sources import FileSource
from xreftui.session.feeds import ListingFeed


def marks(*arguments):
    return {row["line"]: (row["mark"], row["note"]) for row in printed(*arguments) if row["mark"] or row["note"]}


async def test_marks_and_notes_are_saved_as_they_are_made(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "space", "!", "c", *"why?", "enter", "j", "space", "u")
        assert marks(locks) == {3: ("done", None), 10: ("flagged", "why?")}
        assert screen.cursor.startswith("14") and "1 done · 1 flagged" in screen.text and "1/4" in screen.text


async def test_marking_a_file_spares_its_flags_and_goes_to_the_next(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "!", "tab", "j", "space")
        assert screen.cursor.startswith("▾ src/net/socket.c")
        assert [mark for mark, _ in marks(locks).values()] == ["done", "done", "flagged", "done"]


async def test_rows_stay_while_they_are_marked_and_go_when_asked(locks):
    async with browsing(locks, "-q", "is:todo") as screen:
        await screen.press("enter", "space", "space")
        assert "8 of 8 refs" in screen.text and "✓ 10" in screen.text
        await screen.press("H")
        assert "6 of 8 refs" in screen.text and "✓" not in screen.text


async def test_next_to_do_passes_what_is_done_and_says_when_none_is_left(locks):
    async with browsing(locks) as screen:
        await screen.press("j", "space", "g", "n")
        assert screen.cursor.startswith("getOrCreateConnInfoRecord")
        await screen.press("n", "n", "enter", "N")
        assert screen.cursor == "40  relock(&Table);"
        await screen.press("tab", "g", "space", "n")
        await screen.until("nothing left to do")


async def test_one_key_clears_identical_lines(locks):
    async with browsing(locks) as screen:
        await screen.press("b", "b", "b", "s", "s", "g", "j", "space")
        assert sorted(marks(locks)) == [10, 31]


async def test_a_mark_that_cannot_be_saved_is_not_shown(locks, tmp_path):
    (tmp_path / "marks").write_text("<<<<<<< ours\n")
    async with browsing(locks, "--marks", "marks") as screen:
        await screen.press("space")
        assert screen.browser.message_is_error and "✓" not in screen.text
    assert (tmp_path / "marks").read_text() == "<<<<<<< ours\n"


async def test_rerunning_a_command_shows_what_is_left(demo, monkeypatch):
    monkeypatch.chdir(demo)
    async with browsing("--command", "grep -Hnw mutex_unlock src/queue.cpp", size=(140, 30)) as screen:
        await screen.press("enter", "space")
        source = demo / "src/queue.cpp"
        head, _, tail = source.read_text().rpartition("mutex_unlock")
        source.write_text(f"\n\n{head}release{tail}")
        await screen.press("R")
        await screen.until("3 refs")
        await screen.until("1 done")


async def test_the_preview_follows_scrolls_and_notices_an_edit(demo):
    async with browsing(demo / "mutex_unlock.grep.txt") as screen:
        await screen.until("▸ 19      mutex_unlock")
        assert "countRequest(const" in screen.text
        await screen.press("J", "J")
        assert "countRequest(const" not in screen.text
        source = demo / "src/connections.cpp"
        source.write_text("\n" + source.read_text())
        await screen.press("enter", "j")
        await screen.until("▸ 37      mutex_unlock")
        await screen.press("p")
        assert "▸ 37" not in screen.text and "2 moved" in screen.text


async def test_a_choice_of_files_is_offered(demo):
    source = (demo / "src/pool.cpp").read_text()
    (demo / "src/twin.cpp").write_text(source)
    (demo / "hits").write_text(
        "".join(f"{n} {text}\n" for n, text in enumerate(source.splitlines(), 1) if "grow" in text)
    )
    async with browsing(demo / "hits", "--root", demo) as screen:
        await screen.until("Which file is hits about?")
        await screen.press("j", "enter")
        await screen.until("src/twin.cpp:8")


async def test_going_back_restores_the_filter_and_cursor(demo):
    async with browsing(demo / "mutex_lock.cscope.txt") as screen:
        await screen.press(*"/countreq", "enter", "r")
        assert "› ConnectionTable::countRequest" in screen.text and "answered by syntax" in screen.text
        await screen.press("backspace")
        assert "countRequest" in screen.cursor and "/ countreq" in screen.text


async def test_without_a_checkout_the_loaded_listings_answer(demo):
    async with browsing(demo / "mutex_lock.cscope.txt", "--no-root") as screen:
        await screen.press("enter", "d")
        assert "from the loaded listings" in screen.text and "inline void mutex_lock" in screen.cursor


async def test_an_unknown_name_gets_a_plain_answer(demo):
    async with browsing(demo) as screen:
        await screen.press("S", *"nonesuch", "enter")
        assert "no mention of nonesuch" in screen.text


async def test_the_first_preview_is_at_its_line_though_the_file_was_found_later(demo):
    listing = demo / "late.txt"
    listing.write_text("".join(line for line in (demo / "mutex_unlock.grep.txt").open() if "server.cpp" in line))
    async with browsing(feeds=[ListingFeed(FileSource(listing))], checkout=Checkout(demo), held=True) as screen:
        await screen.until(lambda: re.search(r"▸ \d+ +mutex_unlock", screen.text))
        before = screen.app.preview.size.height
        await screen.press("P")
        assert screen.app.preview.size.height > before


async def test_a_note_on_a_group_says_what_it_would_replace(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "c", "a", "enter")
        await screen.press("tab", "c")
        assert "note on 8, replacing 1 note:" in screen.text
        await screen.press("enter")
        assert marks(locks) == {3: (None, "a")}


async def test_a_filter_counts_the_marks_that_are_still_being_saved(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "space", "space", "H")
        await screen.until("6 of 8 refs")


async def test_undo_reaches_back_across_a_reload(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "!", "space", "space")
        locks.write_text("new.c fresh 1 lock(0);\n" + locks.read_text())
        await screen.press("R")
        await screen.until("9 refs")
        await screen.press("R", "u", "u")
        await screen.until("1 flagged")
        assert marks(locks) == {3: ("flagged", None)}


async def test_an_undo_across_a_reload_leaves_one_line_a_mark(locks, tmp_path):
    async with browsing(locks, "--marks", tmp_path / "marks") as screen:
        await screen.press("enter", "!", "c", *"private", "enter")
        locks.write_text("new.c fresh 1 lock(0);\n" + locks.read_text())
        await screen.press("R")
        await screen.until("9 refs")
        await screen.press("u")
        await screen.until("undone")
    _, _, line = (tmp_path / "marks").read_text().splitlines()
    assert "flagged" in line and "private" not in line


async def test_a_note_stays_with_its_row_though_the_followed_file_begins_anew(locks):
    async with browsing(locks, "--follow") as screen:
        await screen.press("enter", "j", "c", "x")
        locks.write_text("".join(reversed(locks.read_text().splitlines(keepends=True))))
        await screen.until("reloading")
        await screen.press("enter")
        await screen.until("✎ x")
        assert marks(locks) == {10: (None, "x")}


async def test_the_old_rows_stay_while_a_slow_command_runs_and_if_it_fails(locks, tmp_path):
    async with browsing("--command", "test -e gate || exec cat locks.txt; cat gate; exit 3") as screen:
        os.mkfifo(tmp_path / "gate")
        await screen.press("G", "R")
        await screen.until("reloading")
        (tmp_path / "gate").write_text("")
        await screen.until("not reloaded")
        assert screen.cursor.startswith("circuit")


async def test_keys_typed_ahead_walk_up_the_callers(demo, monkeypatch):
    monkeypatch.setattr(browser, "TYPE_AHEAD_SECONDS", 60)
    async with browsing("--root", demo / "src", "-s", "mutex_lock", size=(160, 30)) as screen:
        await screen.press(*"/recordout", "enter", "r", "r", "r")
        await screen.until("› Server::recordOutcome › Server::dispatch › Server::drainQueue")


async def test_asking_the_other_way_works_on_a_search_from_the_command_line(demo):
    require("clangd-16")
    add_compile_commands(demo / "src")
    printed("--root", demo / "src", "--at", "connections.cpp:16:30")  # waits for the store
    async with browsing("--root", demo / "src", "-s", "countRequest") as screen:
        await screen.press("A")
        assert "answered by clangd" in screen.text and "3 refs" in screen.text
        await screen.press("A")
        assert "answered by name" in screen.text and "3 refs" in screen.text


async def test_a_path_that_is_not_utf8_is_copied_and_exported(tmp_path):
    (tmp_path / "list").write_bytes(b"caf\xe9.c:1:x();\n")
    async with browsing("list") as screen:
        await screen.press("y", ">", "j", "enter", "enter")
        await screen.until("wrote 1 reference")
    assert (tmp_path / "xrefs.qf").read_bytes() == b"caf\xe9.c:1:1:x();\n"
