"""`--affected`: the definitions that differ from a revision, and what reaches them."""

import json

import pytest

from tests.analysis.asking import rows, session_of, written
from tests.checkout.trees import committed, git, tree
from xreftui.analysis.analysis import Analysis
from xreftui.checkout.paths.root import Checkout
from xreftui.cli import main
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry


def edit(root, files, *replacements):
    """Commit `files`, and then replace each old text with a new one in all of them."""
    committed(root, files)
    for old, new in replacements:
        assert any(old in text for text in files.values())
        files = {path: text.replace(old, new) for path, text in files.items()}
    tree(root, files)
    return root


def changes(root, revision="HEAD"):
    return Analysis(Index(Checkout(root))).changes(revision, Inquiry())


def edits(root, revision="HEAD"):
    return [(hit.detail.edit, hit.leads_to.name) for hit, _ in changes(root, revision)]


POOL = """\
#define LIMIT 8
#define TWICE(n) ((n) * 2)
enum state { IDLE, BUSY };
struct pool {
    int size;
    int spare;
};
typedef int count;
const int first = 1;
/* It grows. */
int grow(struct pool *p) { return TWICE(p->size); }
int limit(void) { return LIMIT; }
int start(void) { return first + BUSY; }
int main(void) { count n = grow(0); }
"""


@pytest.mark.parametrize(
    ("old", "new", "changed", "reached"),
    [
        ("LIMIT 8", "LIMIT 9", "LIMIT", {"limit"}),
        ("* 2", "* 3", "TWICE", {"grow", "main"}),
        ("int size", "long size", "pool.size", {"grow", "main"}),
        ("typedef int", "typedef long", "count", {"main"}),
        ("first = 1", "first = 2", "first", {"start"}),
        ("BUSY }", "BUSY = 4 }", "BUSY", {"start"}),
        ("return TWICE", "return 1 + TWICE", "grow", {"main"}),
    ],
)
def test_each_sort_of_definition_is_a_root(tmp_path, old, new, changed, reached):
    found = rows(edit(tmp_path, {"a.c": POOL}, (old, new)), "--affected", fields="depth edit symbol function")
    roots = [(label, symbol) for depth, label, symbol, _ in found if not depth]
    assert [(label, symbol.removeprefix("state::")) for label, symbol in roots] == [("modified", changed)]
    assert {function for depth, _, _, function in found if depth and function} == reached


def test_comments_and_moves_change_no_definition(tmp_path):
    moved = "int limit(void) { return LIMIT; }\n"
    assert (
        edits(edit(tmp_path, {"a.c": POOL}, ("It grows", "It doubles"), (moved, ""), ("int main", moved + "int main")))
        == []
    )


def test_a_definition_has_its_old_text(tmp_path):
    ((hit, _),) = changes(edit(tmp_path, {"a.py": "def f():\n    return 1\n"}, ("1", "2")))
    assert hit.detail.old_text == b"def f():\n    return 1"


LIBRARY = {
    "lib.py": "def idle():\n    pass\n\n\ndef gone():\n    return 1\n\n\ndef kept():\n    return 2\n",
    "app.py": "import lib\n\n\ndef run():\n    return lib.gone()\n\n\ndef main():\n    run()\n",
}


def test_a_deleted_definition_that_is_still_used_comes_first(tmp_path):
    removals = ("def idle():\n    pass\n", "def fresh():\n    pass\n"), ("def gone():\n    return 1\n\n\n", "")
    root = edit(tmp_path, LIBRARY, *removals)
    assert edits(root) == [("deleted", "gone"), ("deleted", "idle"), ("added", "fresh")]
    assert set(rows(root, "--affected", fields="depth function")) == {
        *((0, name) for name in ("gone", "idle", "fresh")),
        (1, "run"),
        (2, "main"),
    }
    assert written(root, "tree", "--affected").split()[0] == "gone"


def test_a_deleted_file_leads_to_its_importers(tmp_path):
    (committed(tmp_path, LIBRARY) / "lib.py").unlink()
    assert {(1, "app.py", 1), (1, "app.py", 5)} <= set(rows(tmp_path, "--affected", fields="depth path line"))


def test_a_function_that_moves_to_another_file_leaves_no_use_behind(tmp_path):
    committed(tmp_path, {"a.go": "package a\nfunc f() {}\n", "c.go": "package a\nfunc g() { f() }\n"})
    tree(tmp_path, {"a.go": "package a\n", "b.go": "package a\nfunc f() {}\n"})
    assert [reached for hit, reached in changes(tmp_path) if hit.detail.edit == "deleted"] == [[]]


def test_only_the_overload_that_differs_is_changed(tmp_path):
    text = (
        'class A {\n  void f(int n) { n++; }\n  void f(String s) { }\n  void a() { f(1); }\n  void b() { f(""); }\n}\n'
    )
    root = edit(tmp_path, {"A.java": text}, ("n++", "n--"))
    assert [row for row in rows(root, "--affected", fields="depth line") if row[0] < 2] == [(0, 2), (1, 4)]


def test_a_branch_means_where_head_left_it(tmp_path):
    committed(tmp_path, {"a.py": "def a(): 1\n", "b.py": "def b(): 1\n"})
    git(tmp_path, "branch", "work")
    for branch, path in (("main", "a.py"), ("work", "b.py")):
        git(tmp_path, "checkout", "-q", branch)
        (tmp_path / path).write_text((tmp_path / path).read_text().replace("1", "2"))
        git(tmp_path, "commit", "-qam", path)
    tree(tmp_path, {"new.py": "def c(): 1\n"})
    assert edits(tmp_path, "main") == [("modified", "b"), ("added", "c")]
    assert edits(tmp_path) == [("added", "c")]


@pytest.mark.parametrize("revision", ["absent", "--output=x", "HEAD:a.py", "", "a\0b"])
def test_a_bad_revision_is_refused(tmp_path, revision):
    with pytest.raises(XreftuiError, match="is no commit or branch"):
        changes(committed(tmp_path, {"a.py": ""}), revision)


def test_a_folder_that_is_no_repository_is_refused(tmp_path):
    tree(tmp_path, {"a.py": ""})
    with pytest.raises(XreftuiError, match="in no git repository"):
        changes(tmp_path)


def test_depth_and_avoid_steer_the_walk(tmp_path):
    root = edit(tmp_path, LIBRARY, ("return 1", "return 3"))
    assert rows(root, "--affected", "--depth", "1", fields="function") == ["gone", "run"]
    assert rows(root, "--affected", "--avoid", "run", fields="function") == ["gone"]


def test_changes_beyond_the_root_are_told_of(tmp_path):
    root = edit(tmp_path, {"in/a.py": "a = 1\n", "out/b.py": "b = 1\n"}, ("1", "2"))
    with session_of(root / "in", "--affected") as session:
        assert "1 changed file" in session.warnings[0]


def test_marks_hold_on_its_rows(tmp_path, capfd):
    root = edit(tmp_path / "tree", LIBRARY, ("return 2", "return 3"), ("def gone():\n    return 1\n\n\n", ""))
    flags = ["--root", str(root), "--affected", "--marks", str(tmp_path / "review.marks")]
    assert main([*flags, "--mark", "done"]) == 0
    capfd.readouterr()
    assert main([*flags, "--print", "json"]) == 0
    marked = {row["function"]: row["mark"] for row in map(json.loads, capfd.readouterr().out.splitlines())}
    assert marked == dict.fromkeys(["gone", "kept", "run", "main"], "done")
