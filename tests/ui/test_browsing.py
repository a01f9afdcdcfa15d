import os

import pytest
from textual import events

from tests.ui.driving import browsing
from xreftui.browse.keyboard import COMMANDS
from xreftui.listing.sources import PipeSource
from xreftui.session.feeds import ListingFeed
from xreftui.ui.widgets.preview import Preview


def piped():
    out, into = os.pipe()
    return [ListingFeed(PipeSource("stdin", out))], into


async def test_the_pane_follows_the_tree(locks):
    async with browsing(locks) as screen:
        assert "8 refs · 4 functions · 2 files · cscope" in screen.text
        await screen.press("G")
        assert screen.cursor.startswith("circuit")
        assert "relock(&Table)" in screen.text and "p->guard" not in screen.text
        await screen.press("[", "enter", "j", "j", "j")
        assert screen.cursor == "12  unlock(&table);"
        await screen.press("]")
        assert screen.cursor == "40  relock(&Table);"


async def test_a_burst_of_keys_filters_in_order_and_the_best_match_takes_the_cursor(locks):
    async with browsing(locks) as screen:
        await screen.press(*"/goq", "backspace", *"cir", "enter", "enter", "j")
        assert screen.cursor == "9  unlock(&table);"
        assert "3 of 8 refs" in screen.text
        assert all(style.underline for style in screen.styles_of("O"))
        await screen.press("escape")
        assert "8 refs" in screen.text and screen.cursor == "9  unlock(&table);"


@pytest.mark.parametrize(
    ("query", "said"),
    [("zzz", "esc clears the filter"), ("pool_drian", "these are near misses"), ("is:dun", "is:dun is not known")],
)
async def test_a_filter_that_misses_says_what_to_do(locks, query, said):
    async with browsing(locks, "-q", query) as screen:
        assert said in screen.text


async def test_folds(locks):
    async with browsing(locks) as screen:
        await screen.press("j", "j", "h", "h")
        assert screen.cursor.startswith("▸ src/pool.c")
        await screen.press("l", "G", "z")
        assert screen.cursor.startswith("▸ src/net/socket.c")
        await screen.press("z")
        assert screen.cursor.startswith("circuit")


async def test_the_cursor_stays_as_rows_arrive_above_it():
    feeds, into = piped()
    async with browsing(feeds=feeds) as screen:
        os.write(into, b"a.c later 50 x(1);\na.c last 90 x(2);\n")
        await screen.until("last")
        await screen.press("j")
        os.write(into, b"a.c first 1 x(3);\nb.c other 2 x(4);\n")
        await screen.until("other")
        assert screen.cursor.startswith("later") and "reading" in screen.text
        os.close(into)
        await screen.press("R")
        assert "cannot be reloaded" in screen.text


async def test_text_stays_text(tmp_path):
    texts = [
        "a[i] = x[/b];",
        "[[nodiscard]] x",
        "x\tb",
        "x = '漢字';",
        "x \x1b]0;title\x07 \u202e",
        "y; " * 1_000_000 + "x",
    ]
    (tmp_path / "[b]odd").write_text("".join(f"a.c:{n}:{text}\n" for n, text in enumerate(texts, 1)))
    async with browsing("[b]odd", "--highlight", "x") as screen:
        for shown in ("[b]odd", "a[i] = x[/b];", "[[nodiscard]] x", "x   b", "'漢字'", "<U+202E>", "y; y; x"):
            assert shown in screen.text
        assert not set(screen.text) & set("\x1b\x07\t\u202e")
        assert {strip.cell_length for strip in screen.strips} == {100}


async def test_long_lines_scroll_sideways(tmp_path):
    (tmp_path / "long").write_text(f"a.c:1:start({'argument, ' * 12}the_end);\n")
    async with browsing("long") as screen:
        assert "the_end" not in screen.text
        await screen.press("enter", *"l" * 40)
        assert "the_end" in screen.text and "start" not in screen.text


async def test_reloading_keeps_the_place_the_filter_and_the_folds(locks):
    async with browsing(locks) as screen:
        await screen.press(*"/text:lock", "enter", "g", "j", "h", "G", "k", "enter", "j")
        locks.write_text("new.c fresh 1 lock(0);\n" + locks.read_text().replace(" 9 ", " 10 "))
        await screen.press("R")
        await screen.until("9 of 9 refs")
        assert screen.cursor == "10  unlock(&table);" and "▸ src/pool.c" in screen.text
        locks.unlink()
        await screen.press("R")
        await screen.until("not reloaded")
        assert "9 of 9 refs" in screen.text


async def test_a_followed_file_that_is_rewritten_is_read_again(locks):
    async with browsing(locks, "--follow") as screen:
        locks.write_text("z.c anew 1 lock(0);\n")
        await screen.until("anew")
        assert " 1 ref " in screen.text


async def test_with_no_listing_it_says_how_to_begin_and_takes_a_paste():
    async with browsing(feeds=[]) as screen:
        assert "xreftui --demo" in screen.text
        for key in ("j", "enter", "space", "d", "r", "w", "y", "e", "n", "z", "]", "c", ">", "R", "tab", "l", "u"):
            await screen.press(key)
        screen.app.post_message(events.Paste("just some words"))
        await screen.until("Could not read it")
        screen.app.post_message(events.Paste("12 grow(1);  in reset()\r15 grow(2);  in fail()"))
        await screen.until("2 refs")
        await screen.until("reset")


async def test_skipped_lines_are_counted_and_can_be_viewed(tmp_path):
    (tmp_path / "odd").write_text("a.c:1:x();\nwhat is this\na.c:2:x();\nand this\n")
    async with browsing("odd") as screen:
        assert "skipped 2 lines" in screen.text
        await screen.press("W")
        assert "4  and this" in screen.text


async def test_the_help_names_every_action(locks):
    async with browsing(locks, size=(160, 60)) as screen:
        await screen.press("?")
        assert all(action.help[:30] in screen.text for action in COMMANDS.values())
        await screen.press(
            "escape", *(action.keys[0] for action in COMMANDS.values() if action.name.endswith(("up", "down")))
        )
        assert "Filter terms" not in screen.text


async def test_the_mouse_selects_folds_and_scrolls(tmp_path):
    (tmp_path / "many").write_text("".join(f"f{n // 5}.c fn{n} {n + 1} x({n});\n" for n in range(200)))
    async with browsing("many") as screen:
        tree = screen.app.tree_pane
        await screen.pilot.click(tree, offset=(10, 4))
        await screen.until(lambda: screen.cursor.startswith("fn1 "))
        await screen.pilot.click(tree, offset=(2, 2))
        await screen.until("▸ f0.c")
        await screen.pilot.mouse_down(tree, offset=(tree.size.width - 1, tree.page))
        await screen.until("fn199")


async def test_copy_and_export(locks, tmp_path):
    (tmp_path / "taken").write_text("mine")
    async with browsing(locks, "-q", "drain") as screen:
        await screen.press("y")
        assert screen.app.clipboard == "src/pool.c:31"
        await screen.press(">", "j", "enter", "enter")
        await screen.until("wrote 1 reference to xrefs.qf")
        await screen.press(">", "enter", "ctrl+u", *"taken", "enter", "enter")
    assert (tmp_path / "xrefs.qf").read_text() == "src/pool.c:31:1:lock(&p->guard);\n"
    assert (tmp_path / "taken").read_text() == "mine"


@pytest.mark.parametrize("size", [(20, 6), (5, 3), (80, 24), (200, 60)])
async def test_any_size_is_drawn_whole(demo, size):
    async with browsing(demo) as screen:
        await screen.pilot.resize_terminal(*size)
        for keys in (["j", "j", "enter"], ["?"], ["escape", "/", "g"]):
            await screen.press(*keys)
            assert [sum(segment.cell_length for segment in strip) for strip in screen.strips] == [size[0]] * size[1]


async def test_the_cursor_shows_without_colour_and_the_theme_changes(locks, monkeypatch):
    async with browsing(locks) as screen:
        dark = screen.styles_of("pool_grow")[0].bgcolor
        await screen.press("T")
        assert screen.styles_of("pool_grow")[0].bgcolor != dark
    monkeypatch.setenv("NO_COLOR", "1")
    async with browsing(locks) as screen:
        assert screen.styles_of("▌")[0].reverse


@pytest.mark.parametrize(
    ("name", "status", "symbol"),
    [
        ("getRegInfo", "24 refs · 15 functions", "getRegInfo"),
        ("VRegInfo", "29 refs · 10 functions", "VRegInfo"),
        ("getReg-selector", "34 refs · 10 functions", "getReg"),
        ("getReg-copies", "36 refs · 7 functions", "getReg"),
        ("MRI", "33 refs · kythe", "MRI"),
    ],
)
async def test_real_listings_on_screen(llvm_listings, tmp_path, name, status, symbol):
    (tmp_path / "listing").write_bytes((llvm_listings / f"{name}.txt").read_bytes())
    async with browsing("listing", size=(200, 60)) as screen:
        assert status in screen.text and f" {symbol} (inferred)" in screen.text
        assert screen.text.count("×2") == (4 if name == "MRI" else 0)


@pytest.mark.parametrize(
    ("name", "opens", "closes", "role"),
    [("a.py", '"""', '"""', "string"), ("a.go", "`", "`", "string"), ("a.c", "/*", "*/", "comment")],
)
async def test_the_source_is_coloured_rightly_at_the_end_of_a_long_string_or_comment(
    tmp_path, name, opens, closes, role
):
    (tmp_path / name).write_text(f"{opens}\n" + "prose\n" * 200 + f"{closes}\nneedle(1)\nreturn\n")
    (tmp_path / "list").write_text(f"{name}:203:needle(1)\n")
    async with browsing("--root", tmp_path, tmp_path / "list") as screen:
        await screen.until("prose")
        syntax = screen.app.query_one(Preview).palette.syntax
        assert {style.color for style in screen.styles_of("prose")} == {syntax[role].color}
        assert {style.color for style in screen.styles_of("return")} == {syntax["keyword"].color}
