import re

from tests.checkout.trees import tree
from tests.review.test_findings import C_FILES, GCC
from tests.ui.driving import browsing
from xreftui.ui.widgets.reference_pane import ReferencePane


async def test_a_finding_shows_its_source_then_its_message_and_its_note_under_it(tmp_path):
    tree(tmp_path, C_FILES | {"log": GCC})
    async with browsing("--root", tmp_path, tmp_path / "log") as screen:
        await screen.until("int n, m; ◂ warning: unused ‘n’")
        lines = screen.text.splitlines()
        at = next(at for at, line in enumerate(lines) if "◂ warning" in line)
        assert "└ int n; ◂ note: here" in lines[at + 1] and "b.h" in lines[at + 1]


async def test_a_frame_outside_the_checkout_is_dimmed(tmp_path):
    tree(tmp_path, C_FILES | {"log": "#0  stop () at ../libc/stop.c:9\n#1  0x01 in f () at a.c:3\n"})
    async with browsing("--root", tmp_path, tmp_path / "log") as screen:
        await screen.until("int n, m;")
        faint = screen.app.query_one(ReferencePane).palette.faint.color
        assert {style.color for style in screen.styles_of("../libc/stop.c")} == {faint}
        assert faint not in {style.color for style in screen.styles_of("a.c")}


async def test_a_narrow_pane_gives_its_rows_to_messages_and_to_the_names_of_frames(tmp_path):
    files = {"a.c": "int fill(void) {\n  return the_first_of_two_long_names + the_second;\n}\n"}
    tree(tmp_path, files | {"log": "a.c:2:3: error: a message that is long\n", "crash": "#0  fill () at a.c:2\n"})
    async with browsing("--root", tmp_path, tmp_path / "log", size=(80, 24)) as screen:
        await screen.until("return the_first_of_two")
        assert "2  error: a message that is long" in screen.text
    async with browsing("--root", tmp_path, tmp_path / "crash", size=(80, 24)) as screen:
        await screen.until("return the_first_of_two")
        assert re.search(r"2  fill +a\.c", screen.text)
