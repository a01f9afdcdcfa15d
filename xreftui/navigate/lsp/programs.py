"""Finds servers' programs. A checkout may be a stranger's, so no program is ever taken from it."""

import contextlib
import os
import re
import shutil
from pathlib import Path

from xreftui.model.errors import XreftuiError

CLANGD = re.compile(r"clangd(?:-(\d+)(?:\.\d+)*)?")


def trusted_path(root: Path) -> list[str]:
    """The folders of PATH, less those that are relative or in the checkout."""
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not _is_within(folder, root)]


def find_program(name: str, root: Path) -> str:
    """The absolute path of the program that a command's first word names."""
    name = os.path.expanduser(name)
    if os.sep in name and not os.path.isabs(name):
        raise XreftuiError(f"{name} is a relative path; give an absolute one, or a name on PATH")
    found = shutil.which(name, path=os.pathsep.join(trusted_path(root)))
    if found and not _is_within(found, root):
        return found
    if (refused := found or shutil.which(name)) and _is_within(refused, root):
        raise XreftuiError(f"{refused} is in the checkout, and no program is run from there")
    raise XreftuiError(f"{name} is not {'a program' if os.sep in name else 'on PATH'}")


def find_clangd(root: Path) -> str | None:
    """Plain `clangd` if it is on PATH, or else the one with the highest version in its name."""
    versions: dict[str, float] = {}
    for folder in trusted_path(root):
        with contextlib.suppress(OSError):
            matches = filter(None, map(CLANGD.fullmatch, os.listdir(folder)))
            versions |= {match[0]: float(match[1] or "inf") for match in matches}
    for name in sorted(versions, key=versions.__getitem__, reverse=True):
        with contextlib.suppress(XreftuiError):
            return find_program(name, root)
    return None


def compile_commands_folder(root: Path) -> Path | None:
    folders = (root, root / "build")
    return next((folder for folder in folders if os.path.isfile(folder / "compile_commands.json")), None)


def _is_within(path: str, root: Path) -> bool:
    """Whether `path`, or the folder that names it, leads into the checkout."""
    return any(Path(os.path.realpath(step)).is_relative_to(root) for step in (path, os.path.dirname(path)))
