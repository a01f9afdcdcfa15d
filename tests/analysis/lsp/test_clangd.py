"""Answers from a real clangd."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psutil
import pytest

from tests.analysis.lsp.project import Answer, add_compile_commands, place_of, until, write
from tests.conftest import DEMO, require
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.lsp.servers import Servers
from xreftui.analysis.lsp.trust import trust
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Place, Relation

# No name here is in the standard library, which clangd indexes in its own time and would then report namesakes from.
SHAPES = {
    "shapes.h": """\
struct Base { virtual int run(); };
struct Mid : Base { int run() override; };
struct Leaf : Mid { int run() override; };
struct Sibling : Base { int run() override; };
int twice(int);
int absent(int);
#define SAME(x) x
typedef int Count;
struct Late;
struct Late { int girth; static int made; };
""",
    "shapes.cpp": """\
#include "shapes.h"
int Base::run() { return 0; }
int Mid::run() { return 1; }
int Leaf::run() { return 2; }
int Sibling::run() { return 3; }
int twice(int);
int twice(int n) { return 2 * n; }
int Late::made = 0;
""",
    "use.cpp": """\
#include "shapes.h"
int use(Base &base, Mid &mid, Leaf &leaf, Late &late) {
    base.run();
    mid.run();
    leaf.run();
    Count count = absent(late.girth);
    // twice in a comment
    return SAME(twice(count));
}
""",
}


@contextmanager
def clangd(root, trusted=True):
    require("clangd-16")
    if trusted:
        trust(root)
    with closing(Servers(Analysis(Index(Checkout(root))), [])) as servers:
        yield servers.for_path("any.cpp")


def asker(root):
    def ask(relation, name, path=None, context=None):
        trust(root)  # only now: each test has a home of its own, and a module's fixture has the user's
        return Answer(answerer, name, relation, path and place_of(root, path, context or name, name))

    add_compile_commands(root, trusted=False)
    with clangd(root, trusted=False) as answerer:
        yield ask


@pytest.fixture(scope="module")
def ask_demo(tmp_path_factory):
    yield from asker(shutil.copytree(DEMO / "src", tmp_path_factory.mktemp("demo") / "src"))


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    yield from asker(write(tmp_path_factory.mktemp("shapes"), SHAPES))


def test_every_relation_on_the_demo(ask_demo):
    call = ("run", "main.cpp", "server.run()")
    assert ask_demo(Relation.DEFINITIONS, *call).texts == [("definition", "int Server::run() {")]
    assert ask_demo(Relation.DECLARATIONS, *call).texts == [("declaration", "int run();")]
    derived = ask_demo(Relation.DERIVED, "Job", "job.h", "class Job")
    assert derived.texts == [("derived", f"class {job}Job : public Job {{") for job in ("Checksum", "Resize", "Retry")]
    overrides = ask_demo(Relation.OVERRIDES, "run", "job.h")
    assert overrides.texts == [
        *(("override", f"bool {job}Job::run(Pool &pool) {{") for job in ("Checksum", "Resize", "Retry")),
        *[("override", "bool run(Pool &pool) override;")] * 3,
    ]
    references = ask_demo(Relation.REFERENCES, "run", "job.h")
    related = ask_demo(Relation.RELATED, "run", "job.h")
    assert [hit[:5] for hit in related.hits] == sorted(hit[:5] for hit in references.hits + overrides.hits)
    assert references.warnings == overrides.warnings == derived.warnings == []


def test_unrelated_methods_of_one_name_are_told_apart(ask_demo):
    def mentions(path, context):
        hits = ask_demo(Relation.REFERENCES, "run", path, context).hits
        return {(hit.path, hit.kind.label, hit.function and hit.function.qualified) for hit in hits}

    assert mentions("main.cpp", "server.run()") == {
        ("main.cpp", "call", "main"),
        ("server.cpp", "definition", "Server::run"),
        ("server.h", "declaration", None),
    }
    assert mentions("server.cpp", "job.run(") == {
        ("job.cpp", "call", "RetryJob::run"),
        ("job.h", "declaration", None),
        ("server.cpp", "call", "Server::dispatch"),
    }


def test_a_pure_virtual_method_leads_to_its_declaration_and_says_so(ask_demo):
    for place in (("job.h", "run"), ("server.cpp", "job.run(")):
        answer = ask_demo(Relation.DEFINITIONS, "run", *place)
        assert answer.texts == [("declaration", "virtual bool run(Pool &pool) = 0;")]
        assert answer.warnings == ["clangd knows no definition of run, only its declaration"]


def test_places_outside_the_checkout_are_counted(ask_demo):
    answer = ask_demo(Relation.DEFINITIONS, "unique_ptr", "queue.h")
    assert (answer.hits, answer.blind_spots) == ([], ["clangd gave 1 line outside the checkout"])


@pytest.mark.parametrize(
    "place", [("shapes.h", "twice"), ("shapes.cpp", "twice"), ("shapes.cpp", "twice(int n"), ("use.cpp", "(twice"), ()]
)
def test_a_function_gives_one_answer_wherever_it_is_asked_about(ask, place):
    assert ask(Relation.DEFINITIONS, "twice", *place).lines == ["shapes.cpp:7 definition"]
    assert ask(Relation.DECLARATIONS, "twice", *place).lines == ["shapes.cpp:6 declaration", "shapes.h:5 declaration"]
    assert ask(Relation.RELATED, "twice", *place).lines == [
        "shapes.cpp:6 declaration",
        "shapes.cpp:7 definition",
        "shapes.h:5 declaration",
        "use.cpp:8 call",
    ]


@pytest.mark.parametrize(
    "place", [("shapes.h", "Mid : Base { int run"), ("shapes.cpp", "Mid::run"), ("use.cpp", "mid.run")]
)
def test_references_of_an_override_hold_neither_its_base_nor_its_overrides(ask, place):
    answer = ask(Relation.REFERENCES, "run", *place)
    assert answer.lines == ["shapes.cpp:3 definition", "shapes.h:2 declaration", "use.cpp:4 call"]
    assert answer.warnings == ["left out: 1 use of the method that run overrides"]
    assert ask(Relation.OVERRIDES, "run", *place).lines == ["shapes.cpp:4 override", "shapes.h:3 override"]


def test_overrides_go_to_any_depth_and_derived_classes_one_level(ask):
    assert ask(Relation.OVERRIDES, "run", "use.cpp", "base.run").lines == [
        *(f"shapes.cpp:{line} override" for line in (3, 4, 5)),
        *(f"shapes.h:{line} override" for line in (2, 3, 4)),
    ]
    assert ask(Relation.DERIVED, "Base", "use.cpp").lines == ["shapes.h:2 derived", "shapes.h:4 derived"]


def test_only_a_class_has_derived_classes_and_only_a_method_overrides(ask):
    assert ask(Relation.OVERRIDES, "Base", "use.cpp").hits == []
    assert ask(Relation.DERIVED, "run", "use.cpp", "base.run").hits == []
    assert ask(Relation.DERIVED, "base", "use.cpp", "base.run").hits == []


@pytest.mark.parametrize(("name", "line"), [("SAME", 7), ("Count", 8), ("Late", 10), ("girth", 10)])
def test_definitions_of_macros_types_and_fields(ask, name, line):
    for path in ("use.cpp", "shapes.h", None):
        answer = ask(Relation.DEFINITIONS, name, path)
        assert (answer.lines, answer.warnings) == ([f"shapes.h:{line} definition"], [])


def test_a_name_alone_matches_exactly_and_may_be_qualified(ask):
    assert ask(Relation.DEFINITIONS, "run").lines == [f"shapes.cpp:{line} definition" for line in (2, 3, 4, 5)]
    assert ask(Relation.DEFINITIONS, "Leaf::run").lines == ["shapes.cpp:4 definition"]
    assert ask(Relation.DEFINITIONS, "absent").lines == ["shapes.h:6 declaration"]
    with pytest.raises(XreftuiError, match=r"^clangd knows no symbol named twic$"):
        ask(Relation.DEFINITIONS, "twic")


def test_a_word_in_a_comment_is_not_guessed_at(ask):
    with pytest.raises(XreftuiError, match=r"^clangd knows no symbol at use\.cpp:7:8$"):
        ask(Relation.DEFINITIONS, "twice", "use.cpp", "// twice")


def test_a_keyword_is_no_symbol(ask):
    with pytest.raises(XreftuiError, match="knows no symbol"):
        ask(Relation.REFERENCES, "override", "shapes.h")


def test_a_static_member_is_declared_in_its_class(ask):
    assert ask(Relation.RELATED, "made", "shapes.h").lines == ["shapes.cpp:8 definition", "shapes.h:10 declaration"]


def test_threads_may_ask_at_once(ask):
    names = ["twice", "Late", "SAME", "Base"] * 2
    with ThreadPoolExecutor(len(names)) as pool:
        together = list(pool.map(lambda name: ask(Relation.RELATED, name, "shapes.h").hits, names))
    assert together == [ask(Relation.RELATED, name, "shapes.h").hits for name in names]


def test_three_thousand_references_are_all_given_from_a_new_index_and_a_stored_one(tmp_path):
    callers = {f"c{n}.c": f"void hot(void);\nvoid c{n}(void) {{\n" + "hot();\n" * 1000 + "}\n" for n in range(3)}
    add_compile_commands(write(tmp_path, {"hot.c": "void hot(void) {}\n", **callers}), "build")
    for place in (Place("hot.c", 1, 6), None):
        with clangd(tmp_path) as answerer:
            answer = Answer(answerer, "hot", Relation.REFERENCES, place)
        assert [hits[0].path for hits in answer.files] == ["c0.c", "c1.c", "c2.c", "hot.c"]
        assert sum(hit.kind.label == "call" for hit in answer.hits) == 3000
        assert (answer.warnings, answer.progress[-1]) == ([], "")


def test_odd_text_and_odd_paths_under_a_linked_root(tmp_path):
    files = {
        "emoji #1 100%.c": 'int a(char *); int b(void);\nint c(void) { return a("😀😀😀😀é") + b() + a(""); }\n',
        "dé f/marked?.c": b"\xef\xbb\xbfint b(void) { return 1; }\r\nint d(void) {\r\n\treturn b();\r\n}\r\n",
        "latin.c": b"\n/* \xe9\xe9\xe9\xe9 \xf1 */ int b(void);\nint e(void) { /* \xe9t\xe9 */ return b(); }\n",
    }
    root = tmp_path / "link"
    root.symlink_to(write(tmp_path / "real root", files))
    add_compile_commands(root)
    places = [place_of(root, path, context, "b") for path in files for context in (" b(", " b()")]
    with clangd(root) as answerer:
        for place in places:
            answer = Answer(answerer, "b", Relation.REFERENCES, place)
            assert answer.lines == [
                "dé f/marked?.c:1 definition",
                "dé f/marked?.c:3 call",
                "emoji #1 100%.c:1 declaration",
                "emoji #1 100%.c:2 call",
                "latin.c:2 declaration",
                "latin.c:3 call",
            ]
            assert [hit.text for hit in answer.files[0]] == [b"int b(void) { return 1; }", b"\treturn b();"]


@pytest.mark.parametrize("others", [1, 20])
def test_answers_follow_edits_to_open_included_and_unopened_files(tmp_path, others):
    files = {"f.h": "int f(void);\n", "f.c": "int f(void) { return 0; }\n"}
    files["use.c"] = '#include "f.h"\nint use(void) { return f(); }\n'
    add_compile_commands(write(tmp_path, files | {f"new{n}.c": "" for n in range(others)}))
    with clangd(tmp_path) as answerer:
        before = Answer(answerer, "f", Relation.REFERENCES, place_of(tmp_path, "use.c", "f()", "f"))
        assert before.lines == ["f.c:1 definition", "f.h:1 declaration", "use.c:2 call"]
        write(tmp_path, {path: "\n\n" + text for path, text in files.items()})
        place = place_of(tmp_path, "use.c", "f()", "f")
        assert Answer(answerer, "f", Relation.DEFINITIONS, place).lines == ["f.c:3 definition"]
        write(tmp_path, {f"new{n}.c": files["use.c"] for n in range(others)})
        after = Answer(answerer, "f", Relation.REFERENCES, place)
    added = [f"new{n}.c:2 call" for n in range(others)]
    assert after.lines == sorted(["f.c:3 definition", "f.h:3 declaration", "use.c:4 call", *added])
    assert after.warnings == []


def test_overrides_are_whole_when_only_their_header_is_open(tmp_path):
    add_compile_commands(write(tmp_path, SHAPES))
    with clangd(tmp_path) as answerer:
        answer = Answer(answerer, "run", Relation.OVERRIDES, place_of(tmp_path, "shapes.h", "run", "run"))
    assert answer.lines == [
        *(f"shapes.cpp:{line} override" for line in (3, 4, 5)),
        *(f"shapes.h:{line} override" for line in (2, 3, 4)),
    ]


def test_a_missing_header_is_reported(tmp_path):
    add_compile_commands(write(tmp_path, {"a.c": '#include "generated.h"\nint f(void) { return 0; }\n'}))
    with clangd(tmp_path) as answerer:
        answer = Answer(answerer, "f", Relation.REFERENCES, Place("a.c", 2, 5))
    assert answer.blind_spots == ["a.c does not compile for clangd: 'generated.h' file not found"]


def test_a_broken_compilation_database_makes_the_answer_partial(tmp_path, monkeypatch):
    monkeypatch.setattr("xreftui.analysis.lsp.session._CLANGD_GAP_SECONDS", 0.1)
    write(tmp_path, {"a.c": "int f(void) { return 0; }\n", "compile_commands.json": "[{"})
    with clangd(tmp_path) as answerer:
        (warning,) = Answer(answerer, "f", Relation.REFERENCES, Place("a.c", 1, 5)).blind_spots
    assert "no index" in warning


def test_a_server_killed_in_a_request_is_reported_and_replaced(tmp_path, monkeypatch):
    from xreftui.analysis.lsp.process import ServerProcess

    add_compile_commands(write(tmp_path, SHAPES))
    question = ("twice", Relation.DEFINITIONS, place_of(tmp_path, "use.cpp", "(twice", "twice"))
    send = ServerProcess.write

    def running():
        return [
            child for child in psutil.Process().children() if f"--compile-commands-dir={tmp_path}" in child.cmdline()
        ]

    def send_and_kill(process, data):
        if b"textDocument/definition" not in data:
            return send(process, data)
        (server,) = running()
        server.suspend()
        send(process, data)
        return os.kill(server.pid, signal.SIGKILL)

    with clangd(tmp_path) as answerer:
        with monkeypatch.context() as patch, pytest.raises(XreftuiError, match=r"^clangd was killed by signal 9$"):
            patch.setattr(ServerProcess, "write", send_and_kill)
            Answer(answerer, *question)
        assert Answer(answerer, *question).lines == ["shapes.cpp:7 definition"]
        (server,) = running()
    until(lambda: not server.is_running())


@pytest.mark.parametrize("place", [("shapes.h", "virtual int run"), ("use.cpp", "leaf.run")])
def test_a_family_has_every_override_and_the_calls_to_each(ask, place):
    answer = ask(Relation.FAMILY, "run", *place)
    wanted = [
        (path, n) for path in sorted(SHAPES) for n, line in enumerate(SHAPES[path].split("\n"), 1) if "run" in line
    ]
    assert [hit[:2] for hit in answer.hits] == wanted
    assert {hit.detail.certainty for hit in answer.hits} == {"certain"}
    assert [line for line in answer.lines if "call" in line] == [f"use.cpp:{n} call" for n in (3, 4, 5)]


def test_a_use_in_a_branch_that_is_compiled_out_is_possible(tmp_path):
    source = "void tally(void) {}\nvoid f(void) {\n  tally();\n#ifdef NEVER\n  tally();\n#endif\n}\n"
    add_compile_commands(write(tmp_path, {"a.c": source}))
    with clangd(tmp_path) as answerer:
        hits = Answer(answerer, "tally", Relation.REFERENCES, Place("a.c", 1, 6)).hits
    assert [(hit.line, hit.detail.certainty) for hit in hits] == [(1, "certain"), (3, "certain"), (5, "possible")]


def test_the_functions_stored_in_a_member_come_from_syntax(tmp_path):
    source = "struct ops { int (*put)(int); };\nint to_disk(int n) { return n; }\nstruct ops d = { .put = to_disk };\n"
    add_compile_commands(write(tmp_path, {"a.c": source}))
    with clangd(tmp_path) as answerer:
        assert Answer(answerer, "put", Relation.OVERRIDES, place_of(tmp_path, "a.c", "put", "put")).lines == [
            "a.c:2 override"
        ]


def test_lines_in_too_many_files_to_check_are_a_blind_spot(tmp_path):
    add_compile_commands(write(tmp_path, {"a.cpp": "struct A { void run() {} };\n"}))
    write(tmp_path, {f"unbuilt{n}.cpp": f"void go{n}() {{ make().run(); }}\n" for n in range(9)})
    with clangd(tmp_path) as answerer:
        answer = Answer(answerer, "run", Relation.REFERENCES, Place("a.cpp", 1, 17))
    assert answer.lines == ["a.cpp:1 definition"]
    assert answer.blind_spots == ["9 lines with that name that clangd did not give are left out unchecked"]
