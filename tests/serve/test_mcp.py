import asyncio
import json
import os
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters

from tests.analysis.asking import written
from tests.checkout.trees import committed
from xreftui.checkout.paths.root import Checkout
from xreftui.cli import main
from xreftui.model.errors import XreftuiError
from xreftui.serve.mcp import Tools
from xreftui.session.workspace import Workspace

FILES = {
    "pool.py": "class Pool:\n    def grow(self):\n        return 1\n",
    "app.py": "from pool import Pool\n\ndef guess(thing):\n    thing.grow()\n\ndef run():\n    Pool().grow()\n",
    "test_app.py": "from app import run\n\ndef test_run():\n    run()\n\ndef test_other(): ...\n",
}
CALLERS = """app.py
 run
  7: Pool().grow()
 guess
  ? 4: thing.grow()
"""


@pytest.fixture
def root(tmp_path):
    return committed(tmp_path / "project", FILES)


@pytest.fixture
def tools(root):
    with closing(Workspace()) as workspace:
        yield Tools(workspace, Checkout(root))


def test_the_sdks_client_gets_three_short_tools_and_fresh_answers(root):
    async def talk():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "xreftui", "--mcp"], cwd=root, env=dict(os.environ)
        )
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["find", "source", "affected"]
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert len(json.dumps([tool.model_dump(exclude_none=True) for tool in tools])) < 5000
            asking = {"symbol": "Pool.grow", "relation": "callers"}
            assert CALLERS in (await client.call_tool("find", asking)).content[0].text
            (root / "more.py").write_text("from pool import Pool\nPool().grow()\n")
            assert "more.py\n 2: Pool().grow()\n" in (await client.call_tool("find", asking)).content[0].text
            failure = await client.call_tool("find", {"symbol": "../secret.py:1:1"})
            assert failure.is_error and "is no file of" in failure.content[0].text

    asyncio.run(talk())


def test_a_limit_keeps_the_certain_rows_and_says_how_to_get_the_rest(tools):
    reply = tools.find("Pool.grow", limit=2)
    assert "thing.grow" not in reply
    assert reply.endswith("only 2 of 3 rows are shown; limit 3 gives them all\n")


def test_source_is_of_a_name_or_of_a_use(tools):
    assert (
        tools.source("Pool.grow")
        == tools.source("app.py:7:12")
        == "pool.py:2-3\n    def grow(self):\n        return 1\n\n"
    )
    assert tools.source("shrink") == "shrink is not defined in this checkout"


def test_a_change_names_its_tests(root, tools):
    (root / "pool.py").write_text(FILES["pool.py"].replace("1", "2"))
    assert tools.affected(tests=True) == "test_app.py::test_run\n"
    assert "2: def grow(self):  [modified]" in tools.affected()


@pytest.mark.parametrize("symbol", ["../secret.py:1:5", "link.py:1:5", "{secret}:1:5"])
def test_nothing_outside_the_root_is_read(root, tools, symbol):
    (secret := root.parent / "secret.py").write_text("def hidden(): ...\n")
    (root / "link.py").symlink_to(secret)
    with pytest.raises(XreftuiError):
        tools.source(symbol.format(secret=secret))
    assert "def" not in tools.source("hidden").replace("defined", "")


def test_a_revision_is_never_an_option_of_git(root, tools):
    with pytest.raises(XreftuiError):
        tools.affected(f"--output={root}/written")
    assert not (root / "written").exists()


def test_without_the_extra_the_flag_says_how_to_install_it(root, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "mcp.server", None)
    assert main(["--mcp", "--root", str(root)]) == 2
    assert "[mcp]" in capsys.readouterr().err


def test_brief_is_at_most_a_fifth_of_json(root):
    brief, as_json = (written(root, form, "-s", "Pool.grow") for form in ("brief", "json"))
    assert len(brief) * 5 <= len(as_json)
