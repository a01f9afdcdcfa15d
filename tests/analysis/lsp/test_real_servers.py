"""Each real server, turned on by one line of the config, on a project of two classes with a method of one name."""

import json
import os
from contextlib import closing, contextmanager

import pytest

from tests.analysis.lsp.project import Answer, add_compile_commands, place_of, until, write
from tests.browse.keys import using
from tests.building import printed, xreftui
from tests.conftest import require
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.lsp.programs import KNOWN
from xreftui.analysis.lsp.servers import Servers
from xreftui.analysis.lsp.trust import trust
from xreftui.browse.notices import idle_server
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Relation
from xreftui.session.config import config_path, load_config

PYTHON = {
    "pool.py": "class Pool:\n    def Grow(self):\n        pass\n\nclass Tree:\n    def Grow(self):\n        pass\n",
    "use.py": """\
from pool import Pool, Tree

def fill(pool: Pool):
    pool.Grow()

def plant(tree: Tree):
    tree.Grow()

def start():
    fill(Pool())
""",
}
GO = {
    "go.mod": "module garden\n\ngo 1.19\n",
    "pool.go": "package garden\nfunc (Pool) Grow() {}\ntype Pool struct{}\ntype Tree struct{}\nfunc (Tree) Grow() {}\n",
    "use.go": """\
package garden

func fill(pool Pool) {
    pool.Grow()
}
func plant(tree Tree) {
    tree.Grow()
}
func start() {
    fill(Pool{})
}
""",
}
TYPESCRIPT = {
    "tsconfig.json": "{}",
    "pool.ts": "export class Pool {\n  Grow() {}\n}\nexport class Tree {\n  Grow(much?: number) {}\n}\n",
    "use.ts": """\
import { Pool, Tree } from "./pool";

function fill(pool: Pool) {
    pool.Grow();
}
function plant(tree: Tree) {
    tree.Grow();
}
function start() {
    fill(new Pool());
}
""",
}
CPP = {
    "pool.h": "struct Pool {\n  void Grow() {}\n};\nstruct Tree {\n  void Grow() {}\n};\n",
    "use.cpp": """\
#include "pool.h"

void fill(Pool pool) {
    pool.Grow();
}
void plant(Tree tree) {
    tree.Grow();
}
void start() {
    fill(Pool());
}
""",
}
PROJECTS = {"gopls": GO, "pyright": PYTHON, "jedi": PYTHON, "typescript-language-server": TYPESCRIPT, "clangd": CPP}


def turned_on(server, root, files):
    require(KNOWN[server].command[0] if server in KNOWN else "clangd-16")
    trust(write(root, files))
    if server in KNOWN:
        write(config_path().parent, {"config.toml": f"[servers.{server}]\n"})
    else:
        add_compile_commands(root)
    return root


@contextmanager
def answerer_for(root, path):
    with closing(Servers(Analysis(Index(Checkout(root))), load_config().servers)) as servers:
        yield servers.for_path(path)


@pytest.fixture(autouse=True)
def offline(monkeypatch, tmp_path_factory):
    """Go seeks neither modules nor a toolchain on the network."""
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.setattr("xreftui.analysis.lsp.session.GRACE_SECONDS", 60)  # a busy machine is no partial answer


def rows(step):
    store = step.session.store
    assert not step.session.errors
    found = sorted((store.reference(ref) for ref in range(store.count)), key=lambda row: (row.path, row.line))
    return [(os.path.splitext(row.path)[0], row.line, row.detail.answered_by) for row in found]


@pytest.mark.parametrize("server", PROJECTS)
async def test_it_answers_d_r_and_a_typed_name(server, tmp_path):
    root = turned_on(server, tmp_path, PROJECTS[server])
    async with using("--root", root, "-s", "Grow", "-q", "fill") as user:
        assert {by for *_, by in rows(user.step)} <= {"name", "index"} and user.step.session.store.count == 4
        await user.press("tab", "d")
        assert rows(user.step) == [("pool", 2, server)]
        await user.press("r")
        assert rows(user.step) == [("pool", 2, server), ("use", 4, server)]
        await user.press("S", *"Pool.Grow", "enter")
        assert rows(user.step) == [("pool", 2, server), ("use", 4, server)]
        await user.press("S", *"fill", "enter")  # a plain function, at which gopls refuses to seek subtypes
        assert rows(user.step) == [("use", 3, server), ("use", 10, server)]


@pytest.mark.parametrize("server", PROJECTS)
def test_it_answers_callers_and_callees(server, tmp_path):
    root = turned_on(server, tmp_path, PROJECTS[server])

    def calls(name, relation):
        found = printed("--root", root, "-s", name, "--relation", relation, "--depth", "2")
        assert {(row["answered_by"], row["certainty"]) for row in found} == {(server, "certain")}
        return [(row["depth"], row["function"], row["line"]) for row in found]

    assert calls("Pool.Grow", "callers") == [(1, "fill", 4), (2, "start", 10)]
    assert calls("plant", "callees") == [(1, "plant", 7)]


def test_a_family_from_gopls_spans_an_interface(tmp_path):
    grower = "package garden\ntype Grower interface{ Grow() }\nfunc tend(any Grower) { any.Grow() }\n"
    found = printed(
        "--root", turned_on("gopls", tmp_path, GO | {"a.go": grower}), "-s", "Pool.Grow", "--relation", "family"
    )
    assert [(row["path"], row["line"]) for row in found] == [
        *(("a.go", 2), ("a.go", 3), ("pool.go", 2), ("pool.go", 5), ("use.go", 4), ("use.go", 7))
    ]
    assert {row["answered_by"] for row in found} == {"gopls"}


def test_what_jedi_leaves_out_past_its_thirty_files_is_possible(tmp_path):
    users = {f"user{n}.py": "from lib import tally\ntally()\n" for n in range(50)}
    other = {"other.py": "class Till:\n    def tally(self): ...\nmake = lambda: Till()\nmake().tally()\n"}
    root = turned_on("jedi", tmp_path, {"lib.py": "def tally(): ...\n"} | users | other)
    done = xreftui("--root", root, "--at", "lib.py:1:5", "--print", "json")
    found = [json.loads(line) for line in done.stdout.splitlines()]
    possible = [row for row in found if row["certainty"] == "possible"]
    assert len(found) == 101 and {row["path"] for row in found} == {"lib.py", *users}
    assert possible and f"{len(possible)} lines that jedi did not give" in done.stderr


def test_an_error_that_gopls_shows_as_progress_is_told_and_not_waited_for(tmp_path):
    root = turned_on("gopls", tmp_path, GO | {"go.mod": "module garden\nrubbish\n"})

    def complaint():
        with pytest.raises(XreftuiError) as caught:
            Answer(gopls, "fill", Relation.RELATED, place_of(root, "use.go", "fill", "fill"))
        return str(caught.value)

    with answerer_for(root, "use.go") as gopls:
        until(lambda: "gopls reports an error" in complaint())  # which it does only after a second
        assert "go.mod" in complaint() and gopls.indexing is None


async def test_the_screen_names_a_server_that_is_installed_but_off(tmp_path):
    root = turned_on("gopls", tmp_path, GO)
    config_path().unlink()
    async with using("--root", root, "-s", "Grow", "-q", "fill") as user:
        await user.press("tab", "d")
        assert idle_server(user.step) == "turn on [servers.gopls] in the config"
        assert {by for *_, by in rows(user.step)} <= {"name", "index"}
