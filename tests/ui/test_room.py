"""How the screen is shared, and what the source pane says when it is in doubt."""

import pytest

from tests.ui.driving import browsing

BEFORE = "int first(void)\n{\n\tkeep(1);\n\tkeep(2);\n\treturn 0;\n}\n"


def row_of(screen, words):
    return next(at for at, line in enumerate(screen.text.splitlines()) if words in line)


async def test_the_pane_fits_its_rows_and_the_split_moves(tmp_path):
    (tmp_path / "a.c").write_text(BEFORE)
    (tmp_path / "hits").write_text("a.c:3:\tkeep(1);\n")
    async with browsing(tmp_path / "hits", "--root", tmp_path) as screen:
        await screen.until("a.c:3")
        assert row_of(screen, "a.c:3") == 4
        split = screen.text.splitlines()[1].index("╮")
        await screen.press("+", "+", "-")
        assert screen.text.splitlines()[1].index("╮") == split + 4


async def test_a_long_note_can_be_read_whole(locks):
    async with browsing(locks) as screen:
        await screen.press("enter", "c", *("word " * 25 + "finis"), "enter", "i")
        assert "This row" in screen.text and "finis" in screen.text


@pytest.mark.parametrize(
    ("listing", "said"),
    [
        ("a.c first 3 keep(1);\na.c first 4 dropped(x, y, z);\n", "a.c:24"),
        ("a.c vanished 2 dropped(x, y, z);\n", "it is not known where it was"),
    ],
)
async def test_a_gone_row_is_shown_by_its_neighbours_or_not_at_all(tmp_path, listing, said):
    (tmp_path / "a.c").write_text("int other(void)\n{\n" + "\twork();\n" * 17 + "}\n" + BEFORE)
    (tmp_path / "hits").write_text(listing)
    async with browsing(tmp_path / "hits", "--root", tmp_path) as screen:
        await screen.until("1 gone")
        await screen.press("enter", "G")
        await screen.until(said)
        assert "work();" not in screen.text or "about here" in screen.text
