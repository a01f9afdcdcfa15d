"""`%` applies all of a change or none, and doubts are settled row by row."""

import pytest

from tests.browse.keys import using
from tests.browse.test_rewriting import preview, shown
from tests.rewrite.projects import read, write

SOURCE = "class Pool:\n    def {}(self): pass\ndef f(a, b):\n    a.{}()\n    b.{}()\n# {}\n"


def source(*names):
    return {"a.py": SOURCE.format(*names).encode()}


@pytest.fixture
def root(tmp_path):
    return write(tmp_path / "project", source(*["grow"] * 4))


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        (" x", "new new grow grow"),
        ("x ", "new grow new grow"),
        ("!", "new new new grow"),
        ("!!", "new grow grow grow"),
        ("x!c", "new grow new new"),
    ],
)
async def test_nothing_is_applied_until_each_doubt_is_settled(root, keys, names):
    async with using("--root", root, "-s", "Pool.grow") as user:
        await preview(user, *"%new", "enter")
        diff = user.browser.dialog
        assert (diff.title, diff.footnote) == (
            "grow → new: 1 line in 1 file, 2 to settle",
            "the type of `a` is not known",
        )
        await user.press("enter")
        assert "2 rows are in doubt" in user.browser.message and read(root) == source(*["grow"] * 4)
        await user.press(*keys, "enter")
        assert read(root) == source(*names.split())


@pytest.mark.parametrize(("name", "cause"), [("class", "keyword of Python"), ("1x", "not an identifier")])
async def test_a_bad_name_is_refused_with_its_cause(root, name, cause):
    async with using("--root", root, "-s", "grow") as user:
        await user.press("%", *name, "enter")
        await user.until(lambda: cause in user.browser.message)
        assert not user.browser.dialog


async def test_a_bare_name_of_several_symbols_asks_which(tmp_path):
    root = write(tmp_path / "project", {"a.cpp": b"void A::run() {}\nvoid B::run() {}\n"})
    async with using("-s", "run", "--root", root) as user:
        await user.press(*"%go", "enter")
        await user.until(lambda: user.browser.dialog and user.browser.dialog.choose)
        assert shown(user.browser.dialog) == ["A::run a.cpp:1", "B::run a.cpp:2"]
        await preview(user, "j", "enter")
        await user.press("enter")
        assert read(root) == {"a.cpp": b"void A::run() {}\nvoid B::go() {}\n"}


async def test_renaming_a_definition_on_one_row_of_the_tree_does_not_forget_its_uses(tmp_path):
    files = {"a.c": b"void f(void) { grow(); }\nvoid grow(void) {}\n"}
    async with using("-s", "grow", "--root", write(tmp_path, files)) as user:
        await user.press("g", "G")
        assert (await preview(user, *"%go", "enter"))[:3] == [
            "it uses what is being renamed, and is not among the rows 1",
            "? 1 - void f(void) { grow(); }a.c",
            "+ void f(void) { go(); }",
        ]
        await user.press("enter")
        assert read(tmp_path) == files


async def test_a_row_that_cannot_be_changed_must_be_left_out(tmp_path):
    write(tmp_path, dict.fromkeys(["a.c", "b.c"], b"grow();\n"))
    (tmp_path / "b.c").chmod(0o444)
    async with using("-s", "grow", "--root", tmp_path) as user:
        await preview(user, *"%go", "enter")
        await user.press("enter")
        assert "1 row cannot be changed" in user.browser.message and read(tmp_path)["a.c"] == b"grow();\n"
        await user.press("x", "enter")
        assert read(tmp_path) == {"a.c": b"go();\n", "b.c": b"grow();\n"}


async def test_doubts_come_first_by_cause_and_one_key_settles_each_cause(tmp_path):
    text = "class Pool:\n    def {0}(self): pass  # {3}\ndef f(a, b):\n    b.{2}()\n" + "    a.{1}()\n" * 2
    write(tmp_path, {"a.py": text.format(*["grow"] * 4).encode()})
    async with using("--root", tmp_path, "-s", "Pool.grow") as user:
        rows, diff = await preview(user, *"%new", "enter"), user.browser.dialog
        assert [row for row in rows if row[0] not in "?✓+"] == [
            "the type of `a` is not known 2",
            "the type of `b` is not known 1",
            "a.py 1",
            "▸ 1 line of comments, strings and prose",
        ]
        assert [text for text, _ in diff.figures] == [
            "2 causes to settle",
            "leaves 1 line of comments, strings and prose",
        ]
        await user.press(" ", "x", "G", " ")
        assert diff.figures == [("ready to apply", "good")]
        await user.press("enter")
        assert read(tmp_path) == {"a.py": text.format("new", "new", "grow", "new").encode()}


async def test_the_diff_shows_a_file_that_only_moves_and_undo_takes_it_back(tmp_path):
    files = {"lib.rs": b"mod pool;\n", "pool.rs": b"fn f() {}\n"}
    async with using("--root", write(tmp_path, files), "--at", "lib.rs:1:5") as user:
        assert (await preview(user, *"%heap", "enter"))[-1] == "pool.rs → heap.rs"
        await user.press("enter")
        assert read(tmp_path) == {"lib.rs": b"mod heap;\n", "heap.rs": files["pool.rs"]}
        await user.press("u")
        assert read(tmp_path) == files
