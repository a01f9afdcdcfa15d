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


def editor_command(template: tuple[str, ...], file: Path, line: int, root: Path | None) -> tuple[list[str], bool]:
    """The command, and whether it goes to the line. `file` is absolute, so it cannot pass for an option."""
    words = list(template) or _from_environment(root)
    try:
        words[0] = find_program(words[0], root)
    except XreftuiError as error:
        raise XreftuiError(f"the editor {error}; set $EDITOR, or editor in the config") from error
    if not any("{file}" in word for word in words):
        words += _arguments_for(words)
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


def _arguments_for(words: list[str]) -> tuple[str, ...]:
    """By the program's name, that of what it links to, or that of the program that it runs (`env X=1 vim`)."""
    for program in (words[0], os.path.realpath(words[0]), *words[1:]):
        name = re.split(r"[-.\d]", os.path.basename(program).lower())[0]  # vim.basic, code-insiders, idea64
        if name in _ARGUMENTS:
            return _ARGUMENTS[name]
    return ("{file}",)
