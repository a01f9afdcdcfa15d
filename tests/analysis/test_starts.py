"""Any set of rows as the start of a question, and the names that steer a walk."""

import pytest

from tests.analysis.asking import rows, session_of, written
from tests.analysis.test_by_name import make_checkout
from tests.browse.keys import using
from tests.checkout.trees import committed, git

KERNEL = {
    "disk/write.c": """\
void put(void) {}
void flush(void) { put(); }
void unused(void) {}
""",
    "calls.c": """\
void locked(void) { lock(); put(); }
void slow(void) { flush(); }
void sys_write(void) { locked(); }
void sys_sync(void) { slow(); }
void sys_time(void) {}
void boot(void) { put(); }
""",
}


def calls(root, *flags, query=""):
    return sorted(rows(root, *flags, fields="function", query=query))


def diff_of(root, before, after):
    committed(root / "tree", before)
    make_checkout(root / "tree", after)
    git(root / "tree", "diff", f"--output={root}/edit.diff")
    return root / "tree", root / "edit.diff"


def test_a_diff_starts_from_the_functions_that_it_touches(tmp_path):
    edited = {"disk/write.c": KERNEL["disk/write.c"].replace("{ put(); }", "{ put(); put(); }")}
    root, diff = diff_of(tmp_path, KERNEL, edited)
    assert calls(root, diff, "--relation", "callers", "--depth", "all") == ["slow", "sys_sync"]


@pytest.mark.parametrize(
    ("path", "first", "gone", "kept"),
    [
        ("a.py", "def first():\n    pass\n\n", "def gone():\n    return 1\n\n", "def kept():\n    return 2\n"),
        ("a.py", "", "def gone():\n    return 1\n", "def kept():\n    return 2\n"),
        ("a.py", "def first():\n    pass\n", "\ndef gone():\n    return 1\n", ""),
        ("a.py", "class A:\n  def first(a):\n    pass\n", "  def gone(a):\n    pass\n", "def kept():\n  pass\n"),
        ("a.c", "void first() {\n}\n", "int gone() {\n  return 1;\n}\n", "int kept() {\n  return 2;\n}\n"),
    ],
)
def test_a_deleted_function_is_not_taken_for_its_neighbours(tmp_path, path, first, gone, kept):
    users = {"b.py": "from a import *\ndef b(): kept(); first()", "b.c": "void b() { kept(); first(); }"}
    root, diff = diff_of(tmp_path, {path: first + gone + kept} | users, {path: first + kept})
    assert not {"kept", "first"} & set(written(root, "functions", diff).replace(":", " ").split())
    assert calls(root, diff, "--relation", "callers") == []


def test_a_line_deleted_from_a_function_starts_from_it(tmp_path):
    text = "def a():\n    one()\n    two()\n\ndef b():\n    a()\n"
    root, diff = diff_of(tmp_path, {"a.py": text}, {"a.py": text.replace("    two()\n", "")})
    assert calls(root, diff, "--relation", "callers") == ["b"]


def test_the_ways_into_a_folder(tmp_path):
    make_checkout(tmp_path, KERNEL)
    entries = calls(tmp_path, "--functions", tmp_path / "disk", "--relation", "callers", query="!path:disk/")
    assert entries == ["boot", "locked", "slow"]


async def test_any_row_of_the_tree_is_a_start(tmp_path):
    make_checkout(tmp_path, KERNEL)
    async with using("--root", tmp_path, "--functions", tmp_path / "disk") as user:
        user.step.select(0)
        assert user.step.function is None
        await user.press("(")
        assert {"locked", "slow", "boot"} <= names_in_tree(user)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [("{", {"Mid", "Low"}), ("}", {"Mid", "Top"}), ("I", {"a.py", "b.py"}), ("O", {"a.py", "top.py"})],
)
async def test_classes_and_imports_unfold_on_the_screen(tmp_path, keys, expected):
    classes = "from top import Top\nclass Mid(Top): pass\nclass Low(Mid): pass\n"
    make_checkout(tmp_path, {"top.py": "class Top: pass", "a.py": classes, "b.py": "import a"})
    async with using("--root", tmp_path, "-s", "Mid", "--relation", "definitions") as user:
        await user.press(*keys)
        assert names_in_tree(user) == expected


def names_in_tree(user):
    return {node.symbol.name for node in user.step.session.store.listings[0].calls.nodes}


def test_rows_that_the_checkout_lacks_are_told_of(tmp_path):
    make_checkout(tmp_path, KERNEL | {"hits": "calls.c:2:void slow(void) { flush(); }\nlost.c:1:int lost;\n"})
    with session_of(tmp_path, tmp_path / "hits", "--relation", "callers") as session:
        assert session.warnings[-1].endswith("no start was made from 1 row that the checkout lacks")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("-s sys_* --to put", ["locked", "sys_write"]),
        ("-s sys_* --to put --via flush", ["flush", "slow", "sys_sync"]),
        ("-s sys_* --to put --via slow --via fl*", ["flush", "slow", "sys_sync"]),
        ("-s sys_* --to put --via flush --via slow", []),
        ("-s sys_* --to put --avoid lock", ["flush", "slow", "sys_sync"]),
        ("-s sys_* --to put --avoid lock --avoid slow", []),
        ("-s put --relation callers --depth all --avoid lock", ["boot", "flush", "slow", "sys_sync"]),
        ("-s put --relation callers --depth all --avoid sys_* --avoid boot", ["flush", "locked", "slow"]),
    ],
)
def test_globs_and_routes(tmp_path, flags, expected):
    make_checkout(tmp_path, KERNEL)
    assert calls(tmp_path, *flags.split()) == expected


def test_a_certain_chain_comes_before_a_shorter_guess(tmp_path):
    text = """\
class Disk:
    def put(self): pass
def middle(disk: Disk): disk.put()
def start(thing):
    thing.put()
    middle(Disk())
"""
    make_checkout(tmp_path, {"a.py": text})
    tree = written(tmp_path, "tree", "-s", "start", "--to", "Disk.put").splitlines()
    assert "middle" in tree[1]
    assert sorted(rows(tmp_path, "-s", "start", "--to", "Disk.put", fields="line certainty")) == [
        (3, "certain"),
        (5, "possible"),
        (6, "certain"),
    ]
