"""The compilation database that clangd is given."""

import json

import pytest

from tests.analysis.lsp.project import write
from xreftui.analysis.lsp.database import database_folder


def test_paths_through_a_link_to_the_checkout_are_made_real(tmp_path):
    root, link = tmp_path / "real root", tmp_path / "link"
    entry = {"directory": f"{link}/build", "file": "../a.c", "command": f"cc -I{link} -I{link}ed -c ../a.c"}
    link.symlink_to(write(root, {"build/compile_commands.json": json.dumps([entry])}))
    assert json.loads((database_folder(root) / "compile_commands.json").read_text()) == [
        {
            "directory": f"{root}/build",
            "file": "../a.c",
            "arguments": ["cc", f"-I{root}", f"-I{link}ed", "-c", "../a.c"],
        }
    ]


@pytest.mark.parametrize("text", ['[{"directory": "ROOT/build", "file": "../a.c"}]', "", "[1]", "{}", "null", "[{}]"])
def test_any_other_database_is_used_where_it_is(tmp_path, text):
    write(tmp_path, {"build/compile_commands.json": text.replace("ROOT", str(tmp_path))})
    assert database_folder(tmp_path) == tmp_path / "build"
