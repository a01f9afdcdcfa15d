"""Which server answers, and which programs may run."""

import pytest

from tests.analysis.lsp.project import write
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.lsp.programs import find_clangd
from xreftui.analysis.lsp.relations import name_parts
from xreftui.analysis.lsp.servers import Servers, ServerSpec
from xreftui.checkout.paths.root import Checkout
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.runtime.programs import find_program

PYTHON = ServerSpec("python", ("pylsp",), ("py",))
GO = ServerSpec("go", ("gopls",), (".go",))


def install(folder, *names):
    for name in names:
        (write(folder, {name: "#!/bin/sh\n"}) / name).chmod(0o755)
    return folder


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(install(tmp_path / "bin", "clangd-9", "clangd-16", "clangd-indexer")))
    return write(tmp_path / "root", {"lib/a.py": ""})


def label(root, path, *configured):
    answerer = Servers(Analysis(Index(Checkout(root))), configured).for_path(path)
    return answerer and answerer.label


@pytest.mark.parametrize("database", ["compile_commands.json", "build/compile_commands.json"])
def test_clangd_needs_a_compilation_database(root, database):
    assert label(root, "a.c") is label(root, None) is None
    write(root, {database: "[]"})
    assert label(root, "a.c") == label(root, "x/b.HPP") == label(root, None) == "by clangd"
    assert label(root, "a.py") is None


def test_a_configured_server_wins(root):
    write(root, {"compile_commands.json": "[]"})
    ccls = ServerSpec("ccls", ("ccls",), (".c", ".cpp"))
    assert label(root, "a.c", PYTHON, ccls) == label(root, None, PYTHON, ccls) == "by ccls"
    assert label(root, "a.py", PYTHON, ccls) == "by python"
    assert label(root, "a.copy", PYTHON) is None


def test_with_no_path_a_server_needs_files_in_the_checkout(root):
    assert label(root, None, GO) is None
    assert label(root, None, GO, PYTHON) == "by python"


def test_a_server_is_shared_until_it_is_closed(root):
    servers = Servers(Analysis(Index(Checkout(root))), [PYTHON])
    assert servers.for_path("a.py") is servers.for_path("b.py") is not None
    servers.close()
    servers.close()
    assert servers.for_path("a.py") is None


def test_plain_clangd_comes_before_the_newest(root):
    assert find_clangd(root) == str(root.parent / "bin" / "clangd-16")
    install(root.parent / "bin", "clangd")
    assert find_clangd(root) == str(root.parent / "bin" / "clangd")


@pytest.mark.parametrize("entry", ["", ".", "tools", "{root}/tools", "{root}/../link", "{root}/../links"])
def test_no_program_is_taken_from_the_checkout(root, monkeypatch, entry):
    install(root, "clangd", "tools/clangd")
    (root.parent / "link").symlink_to(root / "tools")
    (root.parent / "links").mkdir()
    (root.parent / "links" / "clangd").symlink_to(root / "clangd")
    monkeypatch.chdir(root)
    monkeypatch.setenv("PATH", f"{entry.format(root=root)}:{root.parent / 'bin'}")
    assert find_clangd(root) == str(root.parent / "bin" / "clangd-16")
    for name in ("clangd", "./clangd", "tools/clangd", str(root / "clangd")):
        with pytest.raises(XreftuiError, match=r"in the checkout|relative path"):
            find_program(name, root)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("a::B<c::D<int>>::run(int)", ["a", "B", "run"]),
        ("pkg.Type.Method", ["pkg", "Type", "Method"]),
        ("Pool::operator<", ["Pool", "operator<"]),
        ("::Pool::~Pool", ["Pool", "~Pool"]),
        ("", []),
    ],
)
def test_names_are_cut_into_scopes(name, parts):
    assert name_parts(name) == parts
