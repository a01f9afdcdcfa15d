import subprocess

import pytest

from tests.conftest import DEMO, require
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.names import Name
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.question import Inquiry, Place, Question, Relation

SHAPES = {
    "base.h": "namespace art {\nstruct Shape {\n  virtual void draw();\n  void move();\n};\n}\n",
    "middle.h": "struct Round : art::Shape {};\n",
    "circle.h": "struct Circle : Round {\n  void draw();\n  void draw(int);\n  void move();\n};\n",
    "circle.cpp": "void Circle::draw() {}\nvoid Circle::draw(int) {}\nvoid Circle::move() { draw(); }\n",
    "square.h": "struct Square : art::Shape {\n  void draw() override {}\n};\n",
    "card.h": "struct Deck { virtual void draw() = 0; };\nstruct Hand : Deck {\n  void draw() override;\n};\n",
    "shape.cpp": "using namespace art;\nvoid Shape::draw() {} // draw\n",
    "notes.txt": "draw\n",
}


def make_checkout(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return Checkout(root)


def ask(checkout, name, relation, place=None, warnings=None):
    inquiry = Inquiry() if warnings is None else Inquiry(warn=warnings.append)
    batches = Analysis(Index(checkout)).answer(Question(tuple(name.split()), Relation(relation), place), inquiry)
    return sorted(f"{hit.path}:{hit.line} {hit.kind.label}" for batch in batches for hit in batch)


@pytest.fixture
def shapes(tmp_path):
    return make_checkout(tmp_path, SHAPES)


def test_references_are_the_lines_of_ripgrep_with_kinds_and_functions():
    root = DEMO / "src"
    found = subprocess.run([require("rg"), "-nwF", "Pool", "."], cwd=root, capture_output=True, check=True).stdout
    batches = Analysis(Index(Checkout(root))).answer(Question(("Pool",), Relation.REFERENCES), Inquiry())
    hits = [hit for batch in batches for hit in batch]
    assert sorted(b"./%b:%d:%b" % (hit.path.encode(), hit.line, hit.text) for hit in hits) == sorted(found.splitlines())
    assert all(hit.kind for hit in hits)
    assert any(hit.function and hit.function.qualified.startswith("Pool::") for hit in hits)


def test_definitions_include_an_override_with_a_body(shapes):
    places = ["circle.cpp:1", "circle.cpp:2", "shape.cpp:2", "square.h:2"]
    assert ask(shapes, "draw", "definitions") == [f"{place} definition" for place in places]


def test_overrides_are_found_out_of_line_unmarked_and_through_a_silent_class(shapes):
    places = ["card.h:3", "circle.cpp:1", "circle.h:2", "square.h:2"]
    assert ask(shapes, "draw", "overrides") == [f"{place} override" for place in places]


def test_hiding_a_method_that_is_not_virtual_is_no_override(shapes):
    assert ask(shapes, "move", "overrides") == []


def test_related_has_the_lines_of_references(shapes):
    related = ask(shapes, "draw", "related")
    assert [row.split()[0] for row in related] == [row.split()[0] for row in ask(shapes, "draw", "references")]
    assert {"circle.cpp:1 override", "circle.cpp:2 definition", "circle.cpp:3 call", "notes.txt:1 None"} < set(related)


def test_derived_classes_are_the_direct_ones(shapes):
    assert ask(shapes, "Shape", "derived") == ["middle.h:1 derived", "square.h:1 derived"]
    assert ask(shapes, "Round Deck", "derived") == ["card.h:2 derived", "circle.h:1 derived"]


def test_a_qualifier_narrows_what_is_defined_and_keeps_the_uses(shapes):
    assert ask(shapes, "art::Shape::draw", "definitions") == ["shape.cpp:2 definition"]
    assert ask(shapes, "Shape::draw", "declarations") == ["base.h:3 declaration"]
    assert ask(shapes, "other::Shape::draw", "declarations") == []
    assert ask(shapes, "Deck::draw", "overrides") == ["card.h:3 override"]
    assert ask(shapes, "Hand::draw", "related") == [
        "card.h:1 declaration",
        "card.h:3 declaration",
        "notes.txt:1 None",
        "shape.cpp:2 comment",
    ]


def test_python_overrides_and_modules(tmp_path):
    files = {
        "art/base.py": "class Shape:\n    def draw(self): ...\ndef draw(): ...\n",
        "art/more.py": "from .base import Shape\nclass Round(Shape): ...\n"
        "class Circle(Round):\n    def draw(self, scale): ...\n",
        "game.py": "class Deck(list):\n    def draw(self): ...\n",
    }
    checkout = make_checkout(tmp_path, files)
    assert ask(checkout, "draw", "overrides") == ["art/more.py:4 override"]
    assert ask(checkout, "base.draw", "definitions") == ["art/base.py:3 definition"]
    assert ask(checkout, "game.Deck.draw", "definitions") == ["game.py:2 definition"]


def test_from_a_place_a_local_variable_hides_other_definitions(tmp_path):
    code = "struct s { int size; };\nint f(int size, struct s *p) {\n  return size + p->size;\n}\n"
    code += "int g(void) { int size; }\n"
    checkout = make_checkout(tmp_path, {"a.c": code})
    assert ask(checkout, "size", "definitions", Place("a.c", 3, 10)) == ["a.c:2 definition"]
    assert ask(checkout, "size", "definitions", Place("a.c", 3, 20)) == ["a.c:1 definition"]
    assert len(ask(checkout, "size", "definitions")) == 3


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("::grow", Name("grow")),
        ("Pool<a::T>::~Pool", Name("~Pool", ("Pool",))),
        ("Pool::operator<", Name("operator<", ("Pool",))),
        ("grow()", Name("grow")),
        ("Pool::grow(int, char) const", Name("grow", ("Pool",))),
        ("(*Pool).Grow", Name("Grow", ("Pool",))),
        ("pool.(*Pool).Grow()", Name("Grow", ("pool", "Pool"))),
        ("Pool#grow", Name("grow", ("Pool",))),
        ("->write_iter", Name("write_iter", only="member")),
        ("file->ops->write_iter", Name("write_iter", only="member", holder="ops")),
        ("file_operations.write_iter", Name("write_iter", ("file_operations",))),
        ("struct inode *", Name("inode", only="type")),
        ("Pool::operator()", Name("operator()", ("Pool",))),
        ("TEST(Pool, Grows)", Name("TEST(Pool, Grows)")),
        ("a + b", Name("a + b")),
        ("1.5", Name("1.5")),
        ("--help", Name("--help")),
    ],
)
def test_names_are_split_at_their_last_qualifier(text, name):
    assert Name.parse(text) == name


def test_a_name_may_say_that_it_is_a_type_or_a_member(tmp_path):
    code = "struct heat {};\nstruct kiln { int heat; };\nint heat(int a) {}\nint f(int heat) {}\n"
    checkout = make_checkout(tmp_path, {"a.c": code})
    for name, line in (("struct heat", 1), ("->heat", 2), ("kiln.heat", 2)):
        question = Question((name,), Relation.DEFINITIONS)
        assert [hit.line for hits in Analysis(Index(checkout)).answer(question, Inquiry()) for hit in hits] == [line]


def test_plain_answers_for_an_unknown_symbol_no_grammar_and_an_empty_checkout(shapes, tmp_path_factory):
    warnings = []
    assert ask(shapes, "absent", "definitions", warnings=warnings) == warnings == []
    assert ask(shapes, "draw", "definitions", warnings=warnings)
    assert warnings == []  # notes.txt matches, but prose holds no definition
    (shapes.root / "sketch.ex").write_text("def draw; end\n")
    ask(shapes, "draw", "definitions", warnings=warnings)
    assert ask(Checkout(tmp_path_factory.mktemp("empty")), "draw", "references", warnings=warnings) == []
    assert warnings[0].startswith("1 matching file could not be classified")
    assert warnings[1].startswith("there are no files to search")


def test_cancelling_ends_the_answer(tmp_path):
    checkout = make_checkout(tmp_path, {f"{number}.c": "int draw;" for number in range(30)})
    progress = []
    inquiry = Inquiry(progress=progress.append)
    batches = Analysis(Index(checkout)).answer(Question(("draw",), Relation.REFERENCES), inquiry)
    assert len(next(batches)) == 1
    inquiry.cancelled.set()
    assert list(batches) == []
    assert progress[-1] == ""
