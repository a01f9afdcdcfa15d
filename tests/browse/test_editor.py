from pathlib import Path

import pytest

from xreftui.browse.editor import editor_command
from xreftui.model.errors import XreftuiError

FILE = Path("/w/+q {line}; rm.c")


@pytest.fixture(autouse=True)
def editors(tmp_path, monkeypatch):
    for name in ("vim.basic", "emacs", "hx", "code-insiders", "idea.sh", "odd", "my ed"):
        (tmp_path / name).touch(0o755)
    (tmp_path / "editor").symlink_to(tmp_path / "vim.basic")
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        ("emacs -nw", ["emacs", "-nw", "+7", str(FILE)]),
        ("hx", ["hx", f"{FILE}:7"]),
        ("code-insiders --wait", ["code-insiders", "--wait", "--goto", f"{FILE}:7"]),
        ("idea.sh", ["idea.sh", "--line", "7", str(FILE)]),
        ("", ["editor", "+7", str(FILE)]),
        ("my ed", ["my ed", str(FILE)]),
    ],
)
def test_each_editor_is_told_the_line_in_its_own_way(monkeypatch, tmp_path, editor, command):
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command((), FILE, 7, None) == (
        [str(tmp_path / command[0]), *command[1:]],
        len(command) > 2 or editor == "hx",
    )


def test_the_template_beats_visual_which_beats_editor(monkeypatch, tmp_path):
    monkeypatch.setenv("EDITOR", "emacs")
    monkeypatch.setenv("VISUAL", "hx")
    assert editor_command((), FILE, 7, None)[0][0] == str(tmp_path / "hx")
    assert editor_command(("odd", "-l{line}", "{file}"), FILE, 7, None)[0] == [str(tmp_path / "odd"), "-l7", str(FILE)]


def test_a_missing_editor_is_named(monkeypatch):
    monkeypatch.setenv("EDITOR", "nonesuch -x")
    with pytest.raises(XreftuiError, match="nonesuch is not on PATH"):
        editor_command((), FILE, 7, None)
