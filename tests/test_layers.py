import ast
import subprocess
import sys

import pytest

from tests.conftest import DEMO, PROJECT

# A layer may import those before it.
LAYERS = [
    *("model", "runtime", "listing", "checkout", "index", "navigate", "store", "review", "rewrite", "query"),
    *("outline", "export", "session", "browse", "ui", "cli"),
]


def imports(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from [node.module] if isinstance(node, ast.ImportFrom) else (alias.name for alias in node.names)


def test_imports_go_one_way_and_only_the_screen_knows_textual():
    package, faults = PROJECT / "xreftui", []
    for file in package.rglob("*.py"):
        layer = file.relative_to(package).parts[0].removesuffix(".py")
        later = LAYERS[LAYERS.index(layer) + 1 :] if layer in LAYERS else []
        banned = [f"xreftui.{name}." for name in later] + ["textual.", "rich."] * (layer != "ui")
        faults += [(file.name, name) for name in imports(file) if f"{name}.".startswith(tuple(banned))]
    assert faults == []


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
