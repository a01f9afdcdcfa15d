"""The command that opens a file at a line in the user's editor. It is run with no shell."""

import os
import re
import shlex
from pathlib import Path

from xreftui.model.errors import XreftuiError
from xreftui.runtime.programs import find_program, optional_program

_PLUS = ("+{line}", "{file}")
_ARGUMENTS = {
    **dict.fromkeys("vi vim nvim gvim mvim view vimx nano pico emacs emacsclient kak micro joe mg".split(), _PLUS),  # noqa: SIM905
    **dict.fromkeys(("hx", "helix", "subl", "sublime_text", "zed", "zeditor"), ("{file}:{line}",)),
    **dict.fromkeys(("code", "codium", "cursor"), ("--goto", "{file}:{line}")),
    **dict.fromkeys(
        "idea clion pycharm goland webstorm rustrover rider phpstorm rubymine studio".split(),  # noqa: SIM905
        ("--line", "{line}", "{file}"),
    ),
}
_WAITS = {name: "--wait" for name, words in _ARGUMENTS.items() if words != _PLUS and name not in ("hx", "helix")}
_WAITS |= {"gvim": "-f", "mvim": "-f"}


def editor_command(
    template: tuple[str, ...], file: Path, line: int, root: Path | None, wait: bool = False
) -> tuple[list[str], bool]:
    """The command, and whether it goes to the line. `file` is absolute, so it cannot pass for an option.

    With `wait`, an editor that has a window of its own is told not to return until the file is closed.
    """
    words = list(template) or _from_environment(root)
    try:
        words[0] = find_program(words[0], root)
    except XreftuiError as error:
        raise XreftuiError(f"the editor {error}; set $EDITOR, or editor in the config") from error
    at, name = _known_program(words)
    if not any("{file}" in word for word in words):
        words += _ARGUMENTS.get(name, ("{file}",))
    if wait and name in _WAITS and {_WAITS[name], "-w"}.isdisjoint(words):
        words.insert(at + 1, _WAITS[name])
    values = {"{file}": str(file), "{line}": str(line)}
    command = [re.sub(r"\{file\}|\{line\}", lambda field: values[field[0]], word) for word in words]
    return command, any("{line}" in word for word in words)


def _from_environment(root: Path | None) -> list[str]:
    for name in ("VISUAL", "EDITOR"):
        if value := os.environ.get(name, "").strip():
            try:
                return [value] if optional_program(value, root) else shlex.split(value)  # a bare path may hold spaces
            except ValueError as error:
                raise XreftuiError(f"${name} cannot be read: {str(error).lower()}") from error
    if found := next((name for name in ("editor", "vim", "vi", "nano") if optional_program(name, root)), None):
        return [found]
    raise XreftuiError("no editor found; set $EDITOR, or editor in the config")


def _known_program(words: list[str]) -> tuple[int, str]:
    """By the program's name, that of what it links to, or that of the program that it runs (`env X=1 vim`)."""
    for at, program in ((0, words[0]), (0, os.path.realpath(words[0])), *enumerate(words[1:], 1)):
        name = re.split(r"[-.\d]", os.path.basename(program).lower())[0]  # vim.basic, code-insiders, idea64
        if name in _ARGUMENTS:
            return at, name
    return 0, ""
