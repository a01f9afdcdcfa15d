"""The index as scripts and sessions meet it."""

import os
import pty
import subprocess
from contextlib import closing

import numpy as np
import pytest

from tests.building import XREFTUI, printed, xreftui
from tests.checkout.test_locate import NEVER, cut
from tests.checkout.trees import tree
from xreftui.anchor import locate
from xreftui.arguments import parse_arguments
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.question import Inquiry
from xreftui.session.launch import open_session
from xreftui.session.workspace import Workspace

FILES = {
    "lib/kiln.cpp": "int\nKiln::heat()\n{\n}\nint a() { heat(); } int b() {}\n",
    "lib/table.c": "struct ops table = {\n\t.run = heat,\n};\n#define WARM() \\\n\theat()\n",
    "main.c": "int main(void) { heat(); }\n",
    "start.S": "call heat\n",
}


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.chdir(tree(tmp_path / "tree", FILES).root)
    return tmp_path / "tree"


def test_functions_gives_one_definition_row_each():
    fields = ("path", "line", "qualified_function", "function_lines", "kind", "status", "answered_by")
    assert [tuple(row[field] for field in fields) for row in printed("--functions", "lib")] == [
        ("lib/kiln.cpp", line, name, lines, "definition", "exact", "index")
        for line, name, lines in ((2, "Kiln::heat", [1, 4]), (5, "a", [5, 5]), (5, "b", [5, 5]))
    ]
    assert xreftui("--functions", "start.S", "--print", "json").returncode == 1


def test_index_prints_its_figures_and_a_search_then_uses_it(root):
    searched = printed("-s", "heat()")
    assert {row["answered_by"] for row in searched} == {"name"}
    done = xreftui("--index")
    assert (done.returncode, done.stderr) == (0, "") and "4 files, 4 functions\nread 4 files" in done.stdout
    assert printed("-s", "heat()") == [row | {"answered_by": "index"} for row in searched]
    assert sorted(file.name for file in root.rglob("*") if file.is_file()) == sorted(map(os.path.basename, FILES))
    assert xreftui("--index", "-s", "heat").returncode == 2


def test_a_terminal_is_shown_a_bar_that_is_cleared(root):
    tree(root, {f"{at}.c": "" for at in range(600)})
    ours, theirs = pty.openpty()
    subprocess.run([*XREFTUI, "--index"], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 1 << 16)
    for end in (ours, theirs):
        os.close(end)
    assert b"of 604 files" in shown and shown.endswith(b"\r\x1b[K")


def test_a_name_that_matches_nothing_gets_near_misses():
    done = xreftui("-s", "haet", "--print", "json")
    assert (done.returncode, done.stdout) == (1, "") and "did you mean Kiln::heat?" in done.stderr


def test_a_filter_by_kind_says_which_files_it_cannot_judge():
    done = xreftui("-s", "heat", "-q", "kind:call", "--print", "quickfix")
    assert done.stdout.count("\n") == 3 and "cannot judge the references in start.S" in done.stderr


@pytest.mark.parametrize("arguments", [["-s", "heat"], ["listing.txt"]])
def test_on_the_screen_a_use_in_no_function_stands_under_its_holder_and_has_no_function(root, arguments):
    tree(root.parent, {"listing.txt": "lib/table.c:2:\t.run = heat,\nlib/table.c:5:\theat()\n"})
    arguments = [str(root.parent / one) if one.endswith(".txt") else one for one in arguments]
    with closing(Workspace()) as workspace, closing(open_session(parse_arguments(arguments), workspace)) as session:
        session.start().wait()
        store = session.store
        held = [ref for ref in range(store.count) if store.reference(ref).path == "lib/table.c"]
        assert [store.functions.name(store.function_of(ref)) for ref in held] == ["table", "WARM"]
        assert {(one.function, one.qualified_function) for one in store.references(np.array(held))} == {(None, None)}


def test_a_row_without_the_listings_symbol_has_its_innermost_function(root):
    tree(root, {"a.py": "def outer():\n    def inner():\n        cool()\n"})
    assert [row["function"] for row in printed("--highlight", "heat", stdin="a.py:3:        cool()\n")] == ["inner"]


def test_a_pastes_file_is_found_through_the_index(demo, monkeypatch):
    rows = cut(demo / "src/queue.cpp", b"mutex_lock")
    with closing(Index(Checkout(demo / "src"))) as index:
        index.build(Inquiry())
        monkeypatch.delattr(locate, "_by_ripgrep")
        assert locate.locate(index.checkout, rows, NEVER, index.files_by_word).leader == "queue.cpp"
