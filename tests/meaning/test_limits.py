"""Cost grows with the work and not with its square, and no depth overflows the stack. Work is counted, not timed."""

import threading

import pytest

from tests.analysis.asking import rows as printed_rows
from tests.analysis.asking import session_of
from tests.checkout.trees import tree
from tests.meaning.asking import resolver_of, rows
from xreftui.model.question import Question, Relation


def calls_made(work):
    """Of Python functions, in the threads that it starts."""
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event == "call"

    threading.setprofile(note)
    try:
        work()
    finally:
        threading.setprofile(None)
    return count


def callers(files, name):
    return rows(resolver_of(files), Question((name,), Relation.CALLERS))


def own_statics(count):
    return {
        f"f{n}.c": f"static int target(void) {{ return 0; }}\nint f{n}(void) {{ return target(); }}\n"
        for n in range(count)
    }


def own_helpers(count):
    return {f"f{n}.py": f"def target(): ...\ndef f{n}(): target()\n" for n in range(count)}


def own_methods(count):
    return {f"C{n}.java": f"class C{n} {{ void target() {{}} void run() {{ target(); }} }}\n" for n in range(count)}


@pytest.mark.parametrize("files", [own_statics, own_helpers, own_methods])
def test_namesakes_in_many_files_cost_what_each_costs(files, tmp_path):
    def ask(count):
        root = tree(tmp_path / str(count), files(count)).root
        assert printed_rows(root, "-s", "target", "--relation", "callers", fields="certainty") == ["certain"] * count

    ask(2)
    assert calls_made(lambda: ask(160)) < 5 * calls_made(lambda: ask(40))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class A:\n    def target(self) -> 'A': ...\ndef run(): A()" + ".target()" * 1000),
        ("A.java", "class A { A target() { return this; }\n\nvoid run() { new A()" + ".target()" * 1000 + "; } }"),
        ("a.ts", "class A { target(): A { return this } }\n\nfunction run() { new A()" + ".target()" * 1000 + " }"),
        (
            "a.go",
            "package a\ntype A struct{}; func (a A) target() A { return a }\nfunc run() { A{}"
            + ".target()" * 1000
            + " }",
        ),
        ("a.cpp", "struct A { A &target(); };\n\nvoid run(A a) { a" + ".target()" * 1000 + "; }"),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_a_long_chain_of_calls_is_resolved(path, text):
    assert callers({path: text + "\n"}, "A.target") == [(path, 3, True, None)] * 1000


def test_a_long_chain_of_aliases_is_resolved():
    aliases = " ".join(f"typedef t{n} t{n + 1};" for n in range(1000))
    text = f"struct t0 {{ void target(); }};\n{aliases}\nvoid run(t1000 a) {{ a.target(); }}\n"
    assert callers({"a.cpp": text}, "t0::target") == [("a.cpp", 3, True, None)]


def test_a_deep_family_is_whole():
    classes = "".join(f"struct c{n + 1} : c{n} {{ void target(); }};\n" for n in range(300))
    files = {"a.cpp": f"struct c0 {{ virtual void target(); }};\n{classes}"}
    assert len(rows(resolver_of(files), Question(("c0::target",), Relation.OVERRIDES))) == 300


def test_a_walk_stops_at_its_stated_number_of_rows_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr("xreftui.session.hierarchy.WalkFeed.most_rows", 1000)
    classes = "".join(f"class C{n}:\n    def target(self): ...\n" for n in range(100))
    tree(tmp_path, {"a.py": classes + "".join(f"def f{n}(x): x.target()\n" for n in range(100))})
    with session_of(tmp_path, "-s", "target", "--relation", "callers", "--print", "json") as session:
        assert session.store.count <= 1100
        assert any("the walk is too large" in warning for warning in session.warnings)


def test_a_long_chain_is_found(tmp_path):
    tree(tmp_path, {"a.c": "".join(f"void f{n}(void) {{ f{n + 1}(); }}\n" for n in range(1000))})
    assert len(printed_rows(tmp_path, "-s", "f0", "--to", "f999", fields="line")) == 999
