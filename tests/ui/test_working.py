from tests.building import printed
from tests.ui.driving import browsing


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
        assert screen.cursor == "7  lock(&table);"
        await screen.press("N")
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
        assert "› ConnectionTable::countRequest" in screen.text and "answered by name" in screen.text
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
