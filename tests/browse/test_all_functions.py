"""The screen of all a checkout's functions."""

import pytest

from tests.browse.keys import using
from tests.building import printed, xreftui
from tests.e2e.terminal import PROGRAM, Terminal
from tests.review.project import Project
from xreftui.outline import shapes
from xreftui.outline.tree import Level

SHAPES = """\
struct Shape { int sides; };
int Shape::area() { return helper(); }
static int helper() { return 1; }
int Shape::edges() { return helper(); }
int Lone::only() { return 0; }
"""


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    (project.top / "src/deep/er").mkdir(parents=True)
    (project.top / "src/deep/er/shape.cpp").write_text(SHAPES)
    return project


def rows(step):
    groups, functions = step.outline.groups, step.session.store.functions
    labels = {
        Level.FOLDER: groups.folders.paths.__getitem__,
        Level.BRANCH: groups.branch_label,
        Level.LEAF: functions.word,
    }
    nodes = map(step.tree.node, range(1, len(step.tree)))
    return [" " * node.depth + labels.get(node.level, lambda _: "class")(node.id) for node in nodes]


async def test_folders_hold_files_which_hold_classes_which_hold_functions(project):
    async with using(project.top) as user:
        assert rows(user.step)[4:12] == [
            *("src/", " src/deep/er/", "  src/deep/er/shape.cpp"),
            *("   class", "    area", "    edges", "   helper", "   only"),
        ]
        await user.press(*"/edges", "enter")
        assert rows(user.step) == ["src/deep/er/shape.cpp", " edges"]


async def test_a_large_tree_starts_folded_and_opens_down_to_what_the_filter_found(project, monkeypatch):
    monkeypatch.setattr(shapes, "MANY_LEAVES", 3)
    async with using(project.top) as user:
        assert rows(user.step) == ["lib/", "src/"]
        await user.press(*"/edges", "enter", "escape")
        assert user.reference.function == "edges" and user.step.node.level is Level.LEAF
        assert " src/pool.c" in rows(user.step) and "  grow" not in rows(user.step)


async def test_the_pane_shows_the_uses_of_the_function_under_the_cursor_and_enter_goes_into_them(project):
    async with using(project.top) as user:
        await user.press(*"/grow", "enter")
        await user.until(lambda: user.browser.pane_step.outline.total == 3)
        await user.press("enter", "j")
        assert (user.reference.function, user.step.in_pane) == ("other", True)
        await user.press("escape")
        assert (user.step.query_text, user.reference.function) == ("grow", "grow")


async def test_a_rename_is_of_the_function_under_the_cursor_and_of_all_its_uses(project):
    async with using(project.top) as user:
        await user.press(*"/grow", "enter")
        await user.until(lambda: user.browser.pane_step.outline.total == 3)
        await user.press("%")
        assert user.browser.prompt, user.browser.message
        await user.press(*"swell", "enter")
        await user.until(lambda: user.browser.dialog and user.browser.dialog.keys)
        await user.press("enter")
        await user.until(lambda: "swell(z)" in (project.top / "lib/lock.c").read_text())
        assert "int swell(" in (project.top / "src/pool.c").read_text()


async def test_the_uses_of_a_short_name_wait_until_the_filter_is_typed(project):
    async with using(project.top) as user:
        await user.press(*"/shrink")
        await user.until(lambda: user.step.uses)
        await user.press("escape", *"/grow")
        assert (user.reference.function, user.step.uses_of) == ("grow", None)
        await user.press("enter")
        await user.until(lambda: user.step.uses)


async def test_a_name_is_completed_from_all_definitions_and_remembered(project):
    async with using(project.top) as user:
        await user.press("S", *"shrk")
        await user.until(lambda: len(user.browser.dialog.rows) > 1)
        await user.press("down", "enter")
        assert user.step.question.names == ("shrink",)
    async with using(project.top) as user:
        await user.press("S", "enter")
        assert user.step.question.names == ("shrink",)


def test_a_bare_start_in_a_repository_lists_its_functions_and_still_takes_a_paste(project):
    with Terminal(PROGRAM, cwd=project.top / "src") as terminal:
        terminal.expect("9 functions", "lock.c", "▾ Shape")
        terminal.send("\x1b[200~lib/lock.c:8:\treturn grow(z);\n\x1b[201~")
        terminal.expect("› paste", "1 ref", "other")


def test_a_bare_start_elsewhere_says_how_to_begin(tmp_path):
    (tmp_path / "a.c").write_text("int f(void) { return 0; }\n")
    with Terminal(PROGRAM, cwd=tmp_path) as terminal:
        terminal.expect("No listing yet")


def test_a_folder_stands_for_its_functions_only_if_it_holds_source_and_no_listing(project, tmp_path):
    assert [row["function"] for row in printed(project.top / "lib")] == ["take", "other"]
    (project.top / "lib/hits.txt").write_text("lock.c:8:\treturn grow(z);\n")
    assert [row["line"] for row in printed(project.top / "lib")] == [8]
    (tmp_path / "prose").mkdir()
    (tmp_path / "prose/notes.txt").write_text("Nothing to see.\n")
    assert "no listing" in xreftui(tmp_path / "prose", "--print", "json").stderr


def test_a_bare_start_in_an_indexed_folder_lists_its_functions(tmp_path):
    (tmp_path / "plain").mkdir()
    (tmp_path / "plain/a.c").write_text("int lonely(void) { return 0; }\n")
    assert xreftui("--index", cwd=tmp_path / "plain").returncode == 0
    with Terminal(PROGRAM, cwd=tmp_path / "plain") as terminal:
        terminal.expect("1 function", "lonely")


def test_the_marks_of_other_work_and_files_that_are_no_code_get_no_notice(project):
    (project.top / "notes.unknown").write_text("take\n")
    assert xreftui("-s", "grow", "--mark", "done", cwd=project.top).returncode == 0
    for asked in (["--functions", "lib", "-q", "take"], ["-s", "take", "--relation", "definitions"]):
        assert xreftui(*asked, "--print", "json", cwd=project.top).stderr == ""
