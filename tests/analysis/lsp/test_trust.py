"""No language server starts in a checkout until the user trusts that very checkout."""

import json
import shutil

import pytest

from tests.analysis.lsp import test_answerer
from tests.analysis.lsp.project import Answer, add_compile_commands, write
from tests.analysis.lsp.test_answerer import CALL, SOURCE, define
from tests.browse.keys import using
from tests.building import xreftui
from tests.conftest import require
from xreftui.analysis.lsp.trust import distrust, is_trusted, trust, untrusted_clone
from xreftui.browse.notices import most_pressing
from xreftui.checkout.paths.root import Checkout
from xreftui.cli import main
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Relation
from xreftui.model.reference import POSSIBLE
from xreftui.session.config import config_path

fake = test_answerer.fake

AT_CALL = ("--at", "a.py:5:17", "--relation", "definitions")


@pytest.fixture
def strangers(fake):
    """The scripted server is in the config, and its checkout is not trusted."""
    config = f"[servers.fake]\ncommand = {json.dumps(fake.command)}\nextensions = ['.py']\n"
    write(config_path().parent, {"config.toml": config})
    write(fake.root, {".git/HEAD": "", "lib/b.py": ""})
    distrust(fake.root)
    return fake


def answered_by(done):
    return {json.loads(row)["answered_by"] for row in done.stdout.splitlines()}


def test_a_configured_server_starts_only_between_trust_and_distrust(strangers):
    def ask():
        return xreftui(*AT_CALL, "--print", "json", cwd=strangers.root)

    before = ask()
    assert (before.returncode, answered_by(before), strangers.received("initialize")) == (0, {"name"}, [])
    assert before.stderr == (
        "xreftui: definitions of run: fake was not asked, as it may run the checkout's code; "
        f"`xreftui --trust --root {strangers.root}` allows it\n"
    )
    files = set(strangers.root.rglob("*"))
    assert xreftui("--trust", cwd=strangers.root).returncode == 0 and set(strangers.root.rglob("*")) == files
    trusted = ask()
    assert (answered_by(trusted), trusted.stderr) == ({"fake"}, "")
    assert xreftui("--distrust", cwd=strangers.root).returncode == 0
    assert (ask().stderr, len(strangers.received("initialize"))) == (before.stderr, 1)


@pytest.mark.parametrize(
    ("question", "times"),
    [
        (("-s", "run"), 0),
        (("--functions",), 0),
        (("--at", "c.go:1:6"), 0),
        (("-s", "A.run"), 1),
        (("-s", "run", "--relation", "definitions,callers,overrides", "--depth", "all"), 1),
    ],
)
def test_the_user_is_told_once_and_only_where_a_server_would_be_asked(strangers, question, times):
    write(strangers.root, {"c.go": "func stop() {}\n"})
    done = xreftui(*question, "--print", "json", cwd=strangers.root)
    assert (done.returncode, done.stderr.count("--trust"), strangers.received("initialize")) == (0, times, [])


@pytest.mark.parametrize("question", [("--at", "a.c:1:5"), ("-s", "grow", "--relation", "callers")])
def test_a_compilation_database_starts_no_clangd(tmp_path, monkeypatch, question):
    root = write(tmp_path / "root", {"a.c": "int grow(void) { return grow(); }\n"})
    add_compile_commands(root, trusted=False)
    (write(tmp_path / "bin", {"clangd": f"#!/bin/sh\n: >{tmp_path}/ran\n"}) / "clangd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin", prepend=":")
    done = xreftui(*question, "--print", "json", cwd=root)
    assert "clangd was not asked" in done.stderr and done.stdout and not (tmp_path / "ran").exists()
    trust(root)
    assert xreftui(*question, "--print", "json", cwd=root).stdout and (tmp_path / "ran").exists()


def test_trust_goes_by_the_real_path_and_covers_no_other_root(tmp_path):
    root = write(tmp_path / "mine", {"unpacked/a.c": "", "clone/.git/HEAD": ""})
    (link := tmp_path / "link").symlink_to(root)
    assert main(["--trust", "--root", str(link)]) == 0
    assert is_trusted(root) and is_trusted(link)
    link.unlink()
    link.symlink_to(shutil.copytree(root, tmp_path / "copy"))
    assert not any(map(is_trusted, (link, tmp_path, tmp_path / "copy", root / "unpacked", root / "clone")))


def test_a_checkout_cannot_bring_the_choice_with_it(tmp_path, monkeypatch, private_home):
    root = write(tmp_path / "root", {"a.c": ""})
    trust(root)
    monkeypatch.setenv("XDG_STATE_HOME", str(shutil.move(private_home / "state", root)))
    assert not is_trusted(root)
    with pytest.raises(XreftuiError, match="would be kept inside it"):
        trust(root)


@pytest.mark.parametrize(
    "arguments",
    [("--trust", "--distrust"), ("--trust", "-s", "x"), ("--trust", "--demo"), ("--trust", "--root", "")],
)
def test_trust_stands_alone(arguments, tmp_path, monkeypatch, private_home):
    monkeypatch.chdir(tmp_path)
    assert main(list(arguments)) == 2 and not (private_home / "state").exists()


def test_a_choice_that_cannot_be_kept_is_an_error(tmp_path, private_home, capsys):
    write(private_home, {"state/xreftui/trusted": "a file in the folder's place"})
    assert main(["--trust", "--root", str(tmp_path)]) == 2
    assert "cannot keep the choice" in capsys.readouterr().err


def test_a_clone_inside_needs_trust_of_its_own_and_a_submodule_does_not(tmp_path):
    files = {".gitmodules": '[submodule "lib"]\n\tpath = deps/lib\n', "deps/lib/.git": "", "deps/lib/more/.git": ""}
    checkout = Checkout(write(tmp_path, files | {"clone/.git": "", "clone/.gitmodules": "path = clone\npath = .\n"}))
    assert untrusted_clone(checkout, "src/a.c") is untrusted_clone(checkout, "deps/lib/a.c") is None
    assert untrusted_clone(checkout, "deps/lib/more/a.c") == checkout.root / "deps/lib/more"
    assert untrusted_clone(checkout, "clone/src/a.c") == checkout.root / "clone"
    trust(checkout.root / "clone")
    assert untrusted_clone(checkout, "clone/src/a.c") is None


@pytest.mark.parametrize(("folder", "place"), [("clone", "a.py:5:17"), ("", "clone/a.py:5:17")])
def test_a_question_in_such_a_clone_starts_no_server(strangers, folder, place):
    trust(write(strangers.root, {"clone/.git/HEAD": "", "clone/a.py": SOURCE}))
    done = xreftui("--at", place, "--print", "json", cwd=strangers.root / folder)
    assert f"--root {strangers.root}/clone`" in done.stderr and not strangers.received("initialize")


def test_a_running_server_is_shown_none_of_its_files(fake):
    fake.script({"textDocument/references": [fake.location(5, 17)]})
    answerer = fake.answerer()
    define(answerer)
    write(fake.root, {"0clone/.git/HEAD": "", "0clone/b.py": "def go(x):\n    x.run()\n"})
    answer = Answer(answerer, "run", Relation.REFERENCES, CALL)
    opened = {message["params"]["textDocument"]["uri"] for message in fake.received("textDocument/didOpen")}
    assert opened == {(fake.root / "a.py").as_uri()}
    assert [hit.detail.certainty for hit in answer.hits if hit.path == "0clone/b.py"] == [POSSIBLE]


def test_distrust_stops_a_server_at_its_next_question(fake):
    answerer = fake.answerer()
    define(answerer)
    distrust(fake.root)
    with pytest.raises(XreftuiError, match="not trusted"):
        define(answerer)
    assert test_answerer.gone(fake.received("initialize")[0]["pid"])


async def test_the_key_explains_the_risk_and_trusts_only_when_told_to(strangers):
    async with using("--root", strangers.root, *AT_CALL) as user:
        assert most_pressing(user.browser)[0] == "no language server until trusted (A)"
        await user.press("A")
        shown = " ".join(text for row in user.browser.dialog.rows for text, _ in row)
        assert "run any program as you" in shown and str(strangers.root) in shown.replace(" ", "")
        await user.press("A", "enter", "A", "escape", "d")
        assert not (is_trusted(strangers.root) or strangers.received("initialize") or user.step.session.warnings)
        await user.press("A", "down", "enter")
        assert is_trusted(strangers.root) and user.step.session.runs[user.step.feed].answered == "by fake"


async def test_a_tree_of_callers_is_asked_again_once_trusted(demo):
    require("clangd-16")
    add_compile_commands(demo / "src", trusted=False)
    async with using("--root", demo / "src", "-s", "countRequest", "--relation", "callers") as user:
        await user.press("A", "down", "enter")
        await user.until(lambda: user.step.session.runs[user.step.feed].answered == "by clangd")
        assert user.step.session.store.count > 1
