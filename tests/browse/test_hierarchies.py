"""Trees of callers and callees, and the cursor in the source."""

import pytest

from tests.browse.keys import using
from tests.building import printed
from tests.e2e.terminal import PROGRAM, Terminal
from xreftui.model.reference import Mark

SOURCES = {
    "disk.c": """\
struct device { int (*flush)(int); };
static int spin(int n) { return n ? spin(n - 1) : 0; }
int sync_disk(int n)
{
	return spin(n) + spin(1);
}
struct device disk = { .flush = sync_disk };
""",
    "main.c": """\
int save(struct device *d) { return d->flush(1); }
int shutdown_all(void) { return sync_disk(0); }
int main(void)
{
	save(&disk);
	return shutdown_all();
}
""",
    "tests/check.c": "int check(void) { return sync_disk(2); }\nint run_checks(void) { return check(); }\n",
}


@pytest.fixture
def root(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "src" / name).write_text(text)
    return tmp_path / "src"


def rows(step):
    nodes = map(step.tree.node, range(1, len(step.tree)))
    return [" " * node.depth + step.outline.groups.leaf_label(node.id) + "+" * bool(node.folded) for node in nodes]


async def test_callers_open_in_place_level_by_level_and_fold_again(root):
    async with using(root, "-q", "sync_disk") as user:
        await user.press("(")
        assert rows(user.step) == ["sync_disk", " shutdown_all+", " check+", " save+"]
        assert user.reference.text == "int shutdown_all(void) { return sync_disk(0); }"
        await user.press("l", "l", "l")
        assert rows(user.step) == ["sync_disk", " shutdown_all", "  main", " check+", " save+"]
        await user.press("h", "h")
        assert rows(user.step)[1] == " shutdown_all+" and len(user.browser.steps) == 2


async def test_recursion_is_shown_and_not_opened_again(root):
    async with using(root, "-q", "sync_disk") as user:
        await user.press(")", "l")
        assert rows(user.step) == ["sync_disk", " spin", "  spin"]
        assert user.step.outline.groups.calls.is_recursion(user.step.tree.node(3).id)


async def test_a_filter_keeps_the_way_to_what_it_finds_and_marks_work_there(root):
    async with using(root, "-q", "sync_disk", "--marks", root.parent / "marks") as user:
        await user.press("(", "l", *"/main", "enter", "!")
        assert rows(user.step) == ["sync_disk", " shutdown_all", "  main+"]
        assert user.reference.mark is Mark.FLAGGED
    assert [row["line"] for row in printed(root.parent / "marks", "-q", "is:flagged")] == [6]


async def test_a_function_that_was_found_by_name_opens_with_its_callers_in_sight(root):
    async with using(root, "-q", "sync_disk") as user:
        await user.press("(", *'/shut | nothing !text:"no such"', "enter", "l")
        assert rows(user.step) == ["sync_disk", " shutdown_all", "  main+", " check+", " save+"]
        assert (user.step.query_text, user.step.called.name) == ('!text:"no such"', "shutdown_all")


async def test_a_quoted_path_is_left_out_of_the_walk(root):
    (root / "tests").rename(root / "old checks")
    async with using(root, "-q", 'sync_disk !path:"old checks/"') as user:
        await user.press("(")
        assert "check" not in [node.symbol.name for node in user.step.outline.groups.calls.nodes]


def test_callers_of_one_name_show_where_they_are(root):
    for name in ("a.c", "b.c"):
        (root / name).write_text("\nstatic int probe(void) { return sync_disk(3); }\n")
    with Terminal(f"{PROGRAM} -s sync_disk --relation callers", cwd=root) as terminal:
        terminal.expect("probe a.c:2", "probe b.c:2", "shutdown_all  ")


async def test_tests_are_left_out_of_the_whole_walk(root):
    async with using(root, "-q", "sync_disk") as user:
        await user.press("(", "j", "l")
        assert "  run_checks+" in rows(user.step)
        await user.press(*"/!path:tests/", "enter")
        await user.until(lambda: not user.browser.successor)
        await user.press()
        assert "check" not in "".join(node.symbol.name for node in user.step.outline.groups.calls.nodes)


async def test_a_chain_leads_to_the_function_that_is_typed(root):
    async with using(root, "-q", "^main") as user:
        await user.press("t", *"spin", "enter")
        assert rows(user.step)[:4] == ["main", " shutdown_all", "  sync_disk", "   spin"]


async def test_any_identifier_in_the_source_can_be_followed_and_returned_to(root):
    async with using("--root", root, "-s", "save", "-q", "main") as user:
        await user.press("tab", "tab")
        assert (user.step.source.line, user.step.source.name) == (5, "save")
        await user.press("w", "w", "d")
        assert (user.reference.line, user.reference.function) == (2, "shutdown_all")
        await user.press("ctrl+o")
        assert (user.step.source.line, user.step.source.name) == (6, "shutdown_all")
        await user.press("h", "tab")
        assert (user.step.source, user.step.in_pane) == (None, False)


def test_the_screen_tells_a_possible_caller_from_a_certain_one(root):
    with Terminal(f"{PROGRAM} -s sync_disk --relation callers", cwd=root) as terminal:
        terminal.expect("Callers", "save? via", "shutdown_all  ", "1 possible")
        terminal.send("G")
        terminal.expect("possible sync_disk", "d->flush(1)", "not known: what `device.flush`")


async def test_the_many_functions_that_one_call_may_mean_share_a_row(root):
    tables = (f"static int f{n}(int n) {{ return n; }}\nstruct device d{n} = {{ .flush = f{n} }};\n" for n in range(3))
    (root / "more.c").write_text("".join(tables))
    async with using(root, "-q", "^save") as user:
        await user.press(")")
        assert (len(user.step.tree), user.step.node.folded, user.step.node.high - user.step.node.low) == (3, True, 4)
        await user.press(*"/f1", "enter")
        assert (user.step.called.name, user.step.node.depth) == ("f1", 2)


async def test_a_call_of_an_overloaded_function_shows_once(root):
    signatures = "function pick(a: string): string;\nfunction pick(a: number): number;\n"
    (root / "a.ts").write_text(signatures + "function pick(a: any) { return a; }\nfunction use(x: any) { pick(x); }\n")
    async with using(root, "-q", "^use") as user:
        await user.press(")")
        assert rows(user.step) == ["use", " pick+"]


async def test_the_callees_of_a_stub_are_those_of_its_implementation(root):
    stubs = "".join(f"@overload\ndef convert(x: {name}): ...\n" for name in ("int", "str"))
    (root / "a.py").write_text(f"from typing import overload\n{stubs}def convert(x): work()\ndef work(): pass\n")
    async with using(root, "-q", "convert") as user:
        await user.press(")")
        assert rows(user.step) == ["convert", " work+"]


async def test_in_a_search_the_keys_ask_about_the_symbol_where_the_row_is_no_answer(root):
    (root / "a.py").write_text("class A: pass\nclass B(A): pass\nclass C(B): pass\ndef make(): return A()\n")
    async with using("--root", root, "-s", "sync_disk") as user:
        await user.press("(")
        assert rows(user.step) == ["sync_disk", " shutdown_all+", " check+", " save+"]
        await user.press("S", "A", "enter")
        assert user.reference.function == "make"
        await user.press("{")
        assert rows(user.step) == ["A", " B", "  C"]


def test_a_private_member_can_be_named_as_it_is_printed(root):
    (root / "a.ts").write_text("class A {\n  #helper() {}\n  go() { this.#helper(); }\n}\nfunction helper() {}\n")
    for asked in (["-s", "A.#helper"], ["--at", "a.ts:2:3"]):
        assert [row["line"] for row in printed("--root", root, *asked)] == [2, 3]


def test_a_class_qualifies_a_member_that_it_inherits(root):
    (root / "a.py").write_text("class Base:\n  def start(self): pass\nclass Command(Base): pass\nCommand().start()\n")
    assert [row["line"] for row in printed("--root", root, "-s", "Command.start")] == [2, 4]
