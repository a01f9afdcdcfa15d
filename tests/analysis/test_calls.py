"""Hierarchies, chains, families and the fields that say what a row means."""

import pytest

from tests.analysis.asking import rows, session_of, written
from tests.building import printed, xreftui
from tests.checkout.trees import tree
from xreftui.session import hierarchy
from xreftui.session.session import Session

FILES = {
    "disk.h": """\
struct disk { int size; int (*save)(int); };
struct page { int size; };
int flush(int);
#define FLUSH() flush(0)
""",
    "disk.c": """\
#include "disk.h"
int flush(int n) { return n && flush(n - 1); }
static int save_now(int n) { return FLUSH(); }
static int save_later(int n) { return later(flush); }
struct disk quick = { .save = save_now }, slow = { .save = save_later, .size = 1 };
int sync(struct disk *disk) { return disk->save(1); }
int stop(struct disk *disk, struct page *page) {
    disk->size += page->size;
    page->size = 0;
    watch(&disk->size, /* é */ disk->size);
    return flush(1) + sync(disk);
}
""",
    "tests/check.c": "int check(void) { return flush(1); }\n",
    "run.c": "int run(void) { return check(); }\n",
    "shape.cpp": """\
struct Shape { virtual void draw(); };
struct Round : Shape { void draw() override; };
struct Flat : Shape { void draw() override {} };
struct Deck { void draw() {} };
void Shape::draw() {}
void Round::draw() {}
void show(Shape &shape, Deck &deck) { deck.draw(); shape.draw(); }
void deal(Deck &deck) { deck.draw(); }
void roll(Flat &flat) { flat.draw(); }
void guess() { find()->draw(); }
""",
}
CALLERS = ("-s", "flush", "--relation", "callers")


@pytest.fixture
def root(tmp_path):
    return tree(tmp_path / "tree", FILES).root


def test_a_tree_of_callers_marks_recursion_repeats_and_what_is_indirect(root):
    assert written(root, "tree", *CALLERS, "--depth", "all") == (
        "flush  disk.c:2\n"
        "├─ flush  disk.c:2  (recursion)\n"
        "├─ stop  disk.c:11\n"
        "├─ FLUSH  disk.h:4\n"
        "│  └─ save_now  disk.c:3\n"
        "│     └─ sync  disk.c:6  (possible, via disk.save, repeat)\n"
        "├─ check  tests/check.c:1\n"
        "│  └─ run  run.c:1\n"
        "└─ save_later  disk.c:4  (possible, passed to later)\n"
        "   └─ sync  disk.c:6  (possible, via disk.save)\n"
        "      └─ stop  disk.c:11  (repeat)\n"
    )


def test_rows_say_what_they_mean_and_how_deep_they_are(root):
    fields = "line column kind symbol symbol_path symbol_line certainty via depth"
    assert rows(root, "-s", "sync", "--relation", "callees", "--depth", 2, fields=fields) == [
        (6, 44, "call", "save_now", "disk.c", 3, "possible", "disk.save", 1),
        (6, 44, "call", "save_later", "disk.c", 4, "possible", "disk.save", 1),
        (3, 37, "call", "FLUSH", "disk.h", 4, "certain", None, 2),
        (4, 39, "call", "later", None, None, "certain", None, 2),
    ]


@pytest.mark.parametrize("query", ["!is:test", "!path:tests/"])
def test_what_the_query_leaves_out_is_not_walked_through(root, query):
    assert "run" in rows(root, *CALLERS, "--depth", 2, fields="function")
    assert not {"check", "run"} & set(rows(root, *CALLERS, "--depth", 2, fields="function", query=query))
    assert rows(root, "-s", "run", "--to", "flush", fields="function", query=query) == []


def test_a_walk_that_is_too_large_stops_and_says_so(root, monkeypatch):
    monkeypatch.setattr(hierarchy.WalkFeed, "most_rows", 2)
    with session_of(root, *CALLERS, "--depth", "all", "--print", "json") as session:
        assert "stopped after 1 function: it is whole to depth 1" in session.warnings[0]


def test_a_node_opens_in_place_and_is_open_again_after_a_reload(root):
    def names(session):
        return [node.symbol.name for node in session.store.listings[0].calls.nodes]

    with session_of(root, *CALLERS) as session:
        assert session.store.detail_of(0).node == 0 and "run" not in names(session)
        session.open_node(names(session).index("check"))
        session.wait()
        assert names(session)[-1] == "run"
        (root / "tests/check.c").write_text("\n\n" + FILES["tests/check.c"])
        again = Session(session.workspace, list(session.runs), session.options).start()
        again.wait()
        again.close()
        assert names(again) == names(session)


def test_chains_are_the_shortest_and_a_certain_one_comes_before_a_shorter_guess(tmp_path):
    text = """struct s { void (*go)(void); }; void end(void) {} struct s t = { .go = end };
void far(void) { near(); }
void near(void) { end(); }
void other(void) { end(); }
void a(void) { far(); near(); other(); }
void b(struct s *p) { near(); p->go(); }
"""
    root = tree(tmp_path / "tree", {"a.c": text}).root
    fields = "function symbol depth certainty"
    assert rows(root, "-s", "a", "--to", "end", fields="function symbol depth") == [
        *(("a", "near", 1), ("near", "end", 2), ("a", "other", 1), ("other", "end", 2))
    ]
    assert rows(root, "-s", "b", "--to", "end", fields=fields) == [
        *(("b", "near", 1, "certain"), ("near", "end", 2, "certain"), ("b", "end", 1, "possible"))
    ]


def test_a_function_reaches_itself_only_by_recursion(root):
    assert rows(root, "-s", "flush", "--to", "flush", fields="line") == [2]
    assert rows(root, "-s", "stop", "--to", "stop", fields="line") == []


def test_no_chain_says_what_was_not_followed(root):
    done = xreftui("--root", root, "-s", "save_later", "--to", "flush", "--print", "tree")
    assert done.returncode == 1 and "functions passed as arguments" in done.stderr


def test_a_family_has_every_override_and_the_calls_to_any(root):
    assert rows(root, "-s", "Round::draw", "--relation", "family", fields="line kind certainty") == [
        *((1, "declaration", "certain"), (2, "declaration", "certain"), (3, "override", "certain")),
        *((5, "definition", "certain"), (6, "definition", "certain")),
        *((7, "call", "certain"), (9, "call", "certain"), (10, "call", "possible")),
    ]


def test_the_family_of_a_stored_function_has_its_member_and_the_others_there(root):
    assert rows(root, "-s", "save_now", "--relation", "family", fields="path line") == [
        *(("disk.c", 3), ("disk.c", 4), ("disk.c", 5), ("disk.c", 6), ("disk.h", 1))
    ]


@pytest.mark.parametrize("name", ["disk.save", "->save", "save"])
def test_a_member_lists_the_functions_stored_in_it_with_their_tables(root, name):
    found = rows(root, "-s", name, "--relation", "overrides", fields="function kind via")
    assert found == [("save_now", "override", "quick"), ("save_later", "override", "slow")]


@pytest.mark.parametrize("is_indexed", [False, True])
@pytest.mark.parametrize("name", ["disk.size", "disk->size"])
def test_accesses_of_a_field_are_told_from_another_structs(root, name, is_indexed):
    if is_indexed:
        rows(root, "--functions", fields="line")
    assert rows(root, "-s", name, fields="line column access", query="path:.c") == [
        *((5, 73, "write"), (8, 11, "write"), (10, 18, "address"))
    ]
    assert rows(root, "-s", "page.size", fields="line", query="access:read is:certain") == [8]


def test_a_bare_name_keeps_every_match_and_says_what_each_means(root):
    assert rows(root, "-s", "draw", fields="line symbol certainty", query="kind:call") == [
        *((7, "Deck::draw", "certain"), (8, "Deck::draw", "certain"), (9, "Flat::draw", "certain")),
        (10, "draw", "possible"),
    ]


def test_a_definition_is_the_one_that_is_meant_or_else_all_that_may_be(root):
    def definitions(place):
        return rows(root, "--at", place, "--relation", "definitions", fields="line certainty")

    assert definitions("shape.cpp:7:44") == [(4, "certain")]
    assert definitions("shape.cpp:7:58") == [(5, "certain")]
    assert definitions("shape.cpp:10:24") == [(line, "possible") for line in (3, 4, 5, 6)]


def test_namesakes_on_one_line_are_told_apart(root):
    assert rows(root, "-s", "Shape::draw", fields="line column certainty", query="text:show") == [(7, 58, "certain")]


@pytest.mark.parametrize(("name", "said"), [("Shap::draw", "Shap names no class"), ("Deck::fold", "Deck has no fold")])
def test_a_wrong_qualifier_is_said(root, name, said):
    done = xreftui("--root", root, "-s", name, "--relation", "callers", "--print", "json")
    assert done.returncode == 1 and said in done.stderr


def test_a_function_that_is_defined_elsewhere_has_its_callers_too(root):
    assert written(root, "tree", "-s", "watch", "--relation", "callers") == "watch\n└─ stop  disk.c:10\n"


def test_several_relations_are_several_listings(root):
    found = rows(root, "-s", "sync", "--relation", "callers,definitions", fields="listing line")
    assert sorted(found) == [("callers of sync", 11), ("definitions of sync", 6)]


def test_names_stay_text_in_graphs(tmp_path):
    text = 'void end() {}\nstruct A { void operator<(A) { end(); } };\nTEST("a\\"]; b") { end(); }\n'
    root, flags = tree(tmp_path / "tree", {"a.cpp": text}).root, ("-s", "end", "--relation", "callers")
    assert written(root, "dot", *flags).splitlines()[3:] == [
        *('  n0 [label="end"];', '  n1 [label="A::operator<"];', r'  n2 [label="TEST(\"a\\\"]; b\")"];'),
        *("  n1 -> n0;", "  n2 -> n0;", "}"),
    ]
    assert written(root, "mermaid", *flags).splitlines()[2:] == [
        *('  n1["A::operator#60;"]', '  n2["TEST#40;#34;a#92;#34;#93;#59; b#34;#41;"]', "  n1 --> n0", "  n2 --> n0")
    ]


def test_any_rows_make_a_tree_of_one_level(root):
    assert written(root, "tree", "-s", "sync", query="kind:call") == "sync\n└─ stop  disk.c:11\n"


def test_a_marks_file_reopens_a_walk_as_it_was(root):
    flags = (*CALLERS, "--depth", 2, "-q", "!is:test")
    assert xreftui(*flags, "--marks", "a.marks", "--mark", "done", cwd=root).returncode == 0
    then, now = printed(*flags, cwd=root), printed("a.marks", cwd=root)
    assert [(row["line"], row["depth"], "done") for row in then] == [
        (row["line"], row["depth"], row["mark"]) for row in now
    ]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("-s a --depth 2", "--depth needs"),
        ("-s a --relation callers --depth 0", "neither a number"),
        ("-s a --relation callers,kin", "invalid choice: 'kin'"),
        ("--to a --unreferenced", "--to need -s"),
        ("-s a --via b", "--via needs --to"),
        ("-s a --avoid b", "--avoid needs"),
        ("-s a --to b --relation callers", "--to follows callees"),
        ("-s a --except b", "--except needs"),
    ],
)
def test_flags_that_make_no_sense_are_refused(flags, said):
    done = xreftui(*flags.split(), "--print", "json")
    assert done.returncode == 2 and said in done.stderr
