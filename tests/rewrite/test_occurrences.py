"""Which occurrences on a line are the symbol."""

import pytest

from tests.analysis.lsp.project import add_compile_commands
from tests.conftest import require
from tests.rewrite.projects import read, rewriter, write


@pytest.mark.parametrize(
    ("path", "marked", "query"),
    [
        ("a.c", 'void f(void) { %(%(1), grow_by, regrow, "grow"); } // grow', ""),
        ("a.c", "void f(void) { %(grow); }", "kind:call"),
        ("a.c", "// % and %", "kind:comment"),
        ("a.js", "%($grow, grow$)", ""),
        ("a.py", 'def f():\n    return f"grow {%()}" + égrow', ""),
        ("a.py", "def f(pool, grow):\n    return pool.%(grow)", "text:return"),
        ("notes.txt", "grow and grow", ""),
    ],
)
def test_only_those_that_mean_it_are_replaced(tmp_path, path, marked, query):
    write(tmp_path, {path: marked.replace("%", "grow").encode()})
    with rewriter("--root", tmp_path, "-s", "grow", "-q", query) as user:
        (plan := user.replacing("grow", "expand")).take_in(["possible"])
        user.apply(plan)
    assert read(tmp_path) == {path: marked.replace("%", "expand").encode()}


CPP = """
// heap.grow or pool.grow
struct Pool { int %(int n); };
struct Heap { int grow(int n); };
int Pool::%(int n) { return n ? %(n - 1) : 0; }
int Heap::grow(int n) { return n ? grow(n - 1) : 0; }
int both(Pool &pool, Heap *heap) { return heap->grow(pool.%(1)) + /* é */ pool.%(heap->grow(2)); }
template <class T> int either(T one, Pool pool) { return one.?(1) + pool.%(2); }
"""
PYTHON = """
class Pool:
    def %(self):
        return self.%()
class Heap:
    "Like other.grow()"
    def grow(self):
        return self.grow()
def both(pool: Pool, heap: Heap):
    return heap.grow() + pool.%() + heap.grow()
def either(one, pool: Pool):
    one.?()
    return one.?() + pool.%()
"""


@pytest.mark.parametrize(("path", "marked", "name"), [("a.cpp", CPP, "Pool::grow"), ("a.py", PYTHON, "Pool.grow")])
@pytest.mark.parametrize("doubts", [(), ("possible",)])
def test_one_of_two_methods_of_one_name_is_replaced(tmp_path, path, marked, name, doubts):
    def text(certain, possible):
        return {path: marked.replace("%", certain).replace(".?", f".{possible}").encode()}

    with rewriter("--root", write(tmp_path, text("grow", "grow")), "-s", name) as user:
        plan = user.replacing("grow", name.replace("grow", "expand"))
        assert [edit.doubts for edit in plan.left] == [("possible",)] * sum(".?" in line for line in marked.split("\n"))
        plan.take_in(doubts)
        user.apply(plan)
        assert read(tmp_path) == text("expand", "expand" if doubts else "grow")
        user.undo()
    assert read(tmp_path) == text("grow", "grow")


def test_a_word_that_is_not_the_lists_symbol_is_replaced_in_code_only(tmp_path):
    write(tmp_path, {"a.c": b"void f(int n) {\ngrow(n);\ngrow(1); // n\n}\n"})
    with rewriter("--root", tmp_path, "-s", "grow") as user:
        user.apply(user.replacing("n", "count"))
    assert read(tmp_path) == {"a.c": b"void f(int n) {\ngrow(count);\ngrow(1); // n\n}\n"}


def test_a_servers_rows_are_replaced_without_the_namesakes_on_their_lines(tmp_path):
    require("clangd-16")
    marked = "\n".join(line for line in CPP.split("\n")[1:] if "?" not in line.replace(" ? ", ""))
    add_compile_commands(write(tmp_path, {"a.cpp": marked.replace("%", "grow").encode()}))
    with rewriter("--root", tmp_path, "--at", "a.cpp:2:19") as user:
        assert {detail.answered_by for detail in user.session.store.details[1:]} == {"clangd"}
        user.apply(user.replacing("grow", "expand"))
    assert read(tmp_path)["a.cpp"] == marked.replace("%", "expand").encode()
