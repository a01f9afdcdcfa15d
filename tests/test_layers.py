import ast
import re
import subprocess
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tests.conftest import DEMO, PROJECT

# A layer may import those before it.
LAYERS = [
    *("", "model", "runtime", "checkout", "listing", "syntax", "semantics", "languages", "source", "anchor"),
    *("index", "analysis", "store", "review", "rewrite", "query"),
    *("outline", "export", "session", "serve", "browse", "ui", "manuals", "arguments", "cli", "__main__"),
]


def imports_by_module(package):
    """Every module's imports, wherever in it they stand. `from a import b` counts as `a.b` if that is a module."""
    files = {".".join(file.relative_to(package.parent).with_suffix("").parts): file for file in package.rglob("*.py")}
    files = {name.removesuffix(".__init__"): file for name, file in files.items()}
    graph = {name: set() for name in files}
    for name, file in files.items():
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                graph[name] |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                here = name if file.stem == "__init__" else name.rpartition(".")[0]
                source = resolve_name("." * node.level + (node.module or ""), here)
                graph[name] |= {whole if (whole := f"{source}.{each.name}") in files else source for each in node.names}
    return graph


def layer_of(module):
    return f"{module}.".split(".")[1]


def cycle_in(graph):
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return None


IMPORTS = imports_by_module(PROJECT / "xreftui")
OURS = {module: imported & IMPORTS.keys() for module, imported in IMPORTS.items()}


def test_every_package_has_its_place():
    assert set(map(layer_of, IMPORTS)) - set(LAYERS) == set()


def test_imports_go_one_way():
    rank = {module: LAYERS.index(layer_of(module)) for module in OURS}
    assert [(module, name) for module in OURS for name in OURS[module] if rank[name] > rank[module]] == []


@pytest.mark.parametrize("layer", LAYERS[1:-3])
def test_there_is_no_cycle_among_modules_or_packages(layer):
    """Among the children of one package, a subpackage counts as a single module."""
    graph = defaultdict(set)
    for module in (module for module in OURS if layer_of(module) == layer):
        for name in OURS[module]:
            mine, theirs = (f"{each}.__init__".split(".") for each in (module, name))
            depth = next((at for at, (a, b) in enumerate(zip(mine, theirs, strict=False), 1) if a != b), 1)
            graph[".".join(mine[:depth])].add(".".join(theirs[:depth]))
    assert cycle_in(graph) is None


def test_a_cycle_is_seen_through_functions_type_checks_and_relative_imports(tmp_path):
    sources = {"a": "def f():\n import p.b", "b": "if TYPE_CHECKING:\n from p import c", "c": "from .a import f"}
    (tmp_path / "p").mkdir()
    for name, source in sources.items():
        (tmp_path / f"p/{name}.py").write_text(source)
    assert set(cycle_in(imports_by_module(tmp_path / "p"))) == {"p.a", "p.b", "p.c"}


@pytest.mark.parametrize(
    ("library", "home"),
    [
        ("textual", "ui."),
        ("rich", "ui."),
        ("gc", "runtime.pace"),
    ],
)
def test_some_libraries_are_known_in_one_place(library, home):
    users = [module for module, imported in IMPORTS.items() if library in {name.split(".")[0] for name in imported}]
    assert users and [module for module in users if not module.startswith(f"xreftui.{home}")] == []


SEMANTICS = sorted((PROJECT / "xreftui/semantics").glob("*.py"))
LANGUAGE = re.compile(
    r"(?i)(?<![a-z])(?:c\+\+|cpp|c#|csharp|java|kotlin|rust|python|ruby|lua|php|shell|typescript|golang)"
)


@pytest.mark.parametrize("file", SEMANTICS, ids=lambda file: file.stem)
def test_semantics_names_no_language_and_reads_no_source_text(file):
    """A language's own rules may parse a manifest, which `Program` hands them."""
    module = ast.parse(file.read_text())
    prose = {node.value for node in ast.walk(module) if isinstance(node, ast.Expr)}
    texts = [str(node.value) for node in ast.walk(module) if isinstance(node, ast.Constant) and node not in prose]
    names = [getattr(node, field, None) for node in ast.walk(module) for field in ("id", "attr", "name")]
    assert [word for word in filter(None, [*texts, *names]) if LANGUAGE.search(word)] == []
    assert {"c", "go"}.isdisjoint(texts)
    called = {ast.unparse(node.func).rpartition(".")[2] for node in ast.walk(module) if isinstance(node, ast.Call)}
    assert {"open", "read", "read_text", "read_bytes", "language_of"}.isdisjoint(called)
    assert "text" not in called or file.stem == "program"
    imported = OURS[f"xreftui.semantics.{file.stem}".removesuffix(".__init__")]
    assert {layer_of(name) for name in imported} <= {"semantics", "syntax", "model"}


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"textual", "numpy"}),
        (["--version"], {"textual", "numpy"}),
        ([DEMO, "--no-root", "--print", "json"], {"textual", "rich", "tree_sitter", "pygls", "selectolax"}),
    ],
)
def test_heavy_imports_stay_off_paths_that_do_not_need_them(arguments, unwanted):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "xreftui", *arguments], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "argparse" in imported
    assert not imported & unwanted


FOR_OTHER_WORK = {
    *(f"xreftui.{name}" for name in ("index", "rewrite", "syntax", "source", "analysis.answerers")),
    *("sqlite3", "zstandard", "tree_sitter", "pygls", "re2", "urllib3", "msgspec", "selectolax", "rapidfuzz", "shtab"),
}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        (["cli"], {"logging", "pathlib"}),
        (["listing.offload.process"], {"logging", *FOR_OTHER_WORK}),
        (["cli", "session.launch", "ui.app", "review.review"], FOR_OTHER_WORK),
    ],
    ids=["before the parsing process starts", "in it", "for a listing's first frame and its marks"],
)
def test_a_listing_opens_without_the_imports_of_other_work(modules, unwanted):
    code = "".join(f"import xreftui.{module}; " for module in modules) + "import sys; print(*sys.modules)"
    at_start, imported = (
        set(subprocess.check_output([sys.executable, "-c", each], text=True).split())
        for each in ("import sys; print(*sys.modules)", code)
    )
    assert not (imported - at_start) & unwanted
