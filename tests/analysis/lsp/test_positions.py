"""A server's position is believed only if the name stands there, however the server counts lines."""

import json

import pytest

from tests.analysis.lsp import test_answerer, test_real_servers
from tests.analysis.lsp.project import Answer, place_of, write
from tests.analysis.lsp.test_answerer import CALL, DEFINITION
from tests.analysis.lsp.test_real_servers import turned_on
from tests.building import xreftui
from xreftui.analysis.lsp.line_ends import ECMASCRIPT, NEWLINE, PROTOCOL
from xreftui.analysis.lsp.positions import Positions, Spot
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Place, Relation
from xreftui.model.reference import CERTAIN, POSSIBLE

fake, offline = test_answerer.fake, test_real_servers.offline

REFERENCES = "textDocument/references"
NOT_THERE = "1 line where the name is not as fake says, shown as possible"

# In each, `%` stands for a character that some take for a line end.
TYPESCRIPT = {
    "tsconfig.json": "{}",
    "kinds.ts": "/* x%y */\nexport class A {\n  run() {}\n}\nexport class B {\n  run() {}\n}\n",
    "use.ts": 'import { A, B } from "./kinds"; /* x%y */\nfunction go(a: A, b: B) {\n  a.run();\n  b.run();\n}\n',
}
CPP = {
    "kinds.h": "/* x%y */\nstruct A {\n  void run() {}\n};\nstruct B {\n  void run() {}\n};\n",
    "use.cpp": '#include "kinds.h"\nvoid go(A a, B b) { /* x%y */\n  a.run();\n  b.run();\n}\n',
}
PYTHON = {
    "kinds.py": '"""x%y"""\nclass A:\n  def run(self): ...\n\nclass B:\n  def run(self): ...\n',
    "use.py": 'from kinds import A, B\ndef go(a: A, b: B, c="""x%y"""):\n  a.run()\n  b.run()\n',
}
GO = {
    "go.mod": "module garden\n\ngo 1.19\n",
    "kinds.go": "package garden /* x%y */\ntype A struct{}\nfunc (A) run() {}\n\ntype B struct{}\nfunc (B) run() {}\n",
    "use.go": "package garden /* x%y */\nfunc Go(a A, b B) {\n  a.run()\n  b.run()\n}\n",
}
PROJECTS = {"typescript-language-server": TYPESCRIPT, "clangd": CPP, "pyright": PYTHON, "jedi": PYTHON, "gopls": GO}


def with_line_end(server, root, line_end):
    files = {path: text.replace("%", line_end) for path, text in PROJECTS[server].items()}
    return turned_on(server, root, files), *list(files)[-2:]


@pytest.mark.parametrize("line_end", ["\r", "\u2028"], ids=["CR", "LS"])
@pytest.mark.parametrize("server", PROJECTS)
def test_a_line_end_that_only_the_server_counts_moves_no_row(server, line_end, tmp_path):
    root, kinds, use = with_line_end(server, tmp_path, line_end)
    with test_real_servers.answerer_for(root, use) as answerer:
        for call, defined_at, called_at in (("a.run", 3, 3), ("b.run", 6, 4)):
            definition = (kinds, defined_at, CERTAIN)
            at_call = Answer(answerer, "run", Relation.REFERENCES, place_of(root, use, call, "run"))
            at_definition = Answer(answerer, "run", Relation.REFERENCES, Place(kinds, defined_at, 8))
            for answer in (at_call, at_definition):
                rows = [(hit.path, hit.line, hit.detail.certainty) for hit in answer.hits]
                assert rows == [definition, (use, called_at, CERTAIN)]
                assert answer.warnings == answer.blind_spots == []


@pytest.mark.parametrize(("server", "line_end"), [("clangd", "\r"), ("typescript-language-server", "\u2028")])
def test_a_rename_below_such_a_line_end_leaves_the_namesake(server, line_end, tmp_path):
    root, kinds, use = with_line_end(server, tmp_path, line_end)
    before = (root / use).read_bytes()
    asked = xreftui("--root", root, "--at", f"{use}:3:5", "--print", "json")
    assert {json.loads(row)["answered_by"] for row in asked.stdout.splitlines()} == {server}
    done = xreftui("--root", root, "--at", f"{use}:3:5", "--replace", "walk", "--write")
    assert done.returncode == 0, done.stderr
    assert (root / use).read_bytes() == before.replace(b"a.run", b"a.walk")
    assert [b"walk" in line for line in (root / kinds).read_bytes().split(b"\n")[2:6:3]] == [True, False]


@pytest.mark.parametrize(("rule", "line", "character"), [(NEWLINE, 1, 12), (PROTOCOL, 2, 10), (ECMASCRIPT, 3, 8)])
def test_a_place_maps_there_and_back(rule, line, character, tmp_path):
    write(tmp_path, {"a.js": "run\r\nx\ry\u2028run('😀.run)\r\n"})
    positions, spot = Positions(Checkout(tmp_path), "utf-16", [rule]), Spot("a.js", 2, 12)
    position = {"line": line, "character": character}
    assert positions.position(spot) == position
    location = {"uri": (tmp_path / "a.js").as_uri(), "range": {"start": position, "end": position}}
    assert positions.spot(location, "run") == spot and positions.holds(spot, "run")


@pytest.mark.parametrize("relation", [Relation.REFERENCES, Relation.CALLERS, Relation.OVERRIDES, Relation.FAMILY])
@pytest.mark.parametrize(("line", "character"), [(3, 0), (5, 7)], ids=["another line", "another column"])
def test_a_position_without_the_name_is_possible_and_told_of(fake, relation, line, character):
    wrong = [fake.location(line, character)]
    fake.script({REFERENCES: wrong, "textDocument/implementation": wrong}, implementationProvider=True)
    answer = Answer(fake.answerer(), "run", relation, CALL)
    assert [certainty for at, _, certainty in answer.places if at == line] == [POSSIBLE]
    assert NOT_THERE in answer.warnings


def test_a_subtype_is_believed_only_where_a_name_is_defined(fake):
    implementations = [fake.location(3, 6), fake.location(5, 0)]
    fake.script({"textDocument/implementation": implementations}, implementationProvider=True)
    answer = Answer(fake.answerer(), "A", Relation.DERIVED, Place("a.py", 1, 7))
    assert answer.places == [(3, 7, CERTAIN), (5, 1, POSSIBLE)]


@pytest.mark.parametrize(("site", "target"), [((2, 0), (1, 4)), ((2, 9), (2, 4))], ids=["the call", "its target"])
def test_so_is_a_callee(fake, site, target):
    write(fake.root, {"a.py": "def run(): ...\ndef go():run()\n"})
    call = {"to": {"name": "run", **fake.location(*target)}, "fromRanges": [fake.location(*site)["range"]]}
    steps = {"textDocument/prepareCallHierarchy": [{}], "callHierarchy/outgoingCalls": [call]}
    fake.script(steps, callHierarchyProvider=True)
    answer = Answer(fake.answerer(), "go", Relation.CALLEES, Place("a.py", 2, 5))
    assert {certainty for *_, certainty in answer.places} == {POSSIBLE} and answer.warnings == [NOT_THERE]


def test_a_range_that_spans_a_definition_holds_its_name(fake):
    span = {"start": {"line": 1, "character": 4}, "end": {"line": 1, "character": 22}}
    fake.script({DEFINITION: fake.location(2) | {"range": span}})
    assert Answer(fake.answerer(), "run", Relation.DEFINITIONS, CALL).places == [(2, 9, CERTAIN)]


def test_nothing_is_assumed_of_how_an_untried_server_counts_lines(fake):
    untyped = "def give(anything):\n    global a, b\n    a = b = anything\n"
    write(fake.root, {"b.py": "'''\r'''\na.run()\nb.run()\n" + untyped, "c.py": "'''\r'''\nc.run()\n"})
    fake.script({REFERENCES: [fake.location(3, 2, "b.py"), fake.location(3, 2, "c.py")]})
    answerer = fake.answerer()
    answer = Answer(answerer, "run", Relation.REFERENCES, CALL)
    rows = [(hit.path, hit.line, hit.detail.certainty) for hit in answer.hits if hit.path != "a.py"]
    assert rows == [("b.py", 2, POSSIBLE), ("b.py", 3, POSSIBLE), ("c.py", 2, CERTAIN)]
    assert answer.blind_spots == ["b.py has line ends that servers count in different ways"]
    with pytest.raises(XreftuiError, match=r"b\.py has line ends that servers count in different ways"):
        Answer(answerer, "run", Relation.REFERENCES, Place("b.py", 2, 3))
