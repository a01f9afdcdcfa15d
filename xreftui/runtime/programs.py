"""The one rule for finding a program. A checkout may be a stranger's, so no program is ever taken from it.

`root` is the checkout's root, or None if there is none. The repositories around it count as the checkout too. A
folder that holds the user's home does not, since the user's own programs live there.
"""

import os
import shutil
from pathlib import Path

from xreftui.model.errors import XreftuiError
from xreftui.runtime.files import is_within

_REPOSITORY_MARKS = (".git", ".hg", ".jj", ".svn")


def find_program(name: str, root: Path | None) -> str:
    """The absolute path of the program that a command's first word names. The error says why there is none."""
    name, checkout = os.path.expanduser(name), _untrusted(root)
    if os.sep in name and not os.path.isabs(name):
        raise XreftuiError(f"{name} is a relative path; give an absolute one, or a name on PATH")
    found = shutil.which(name, path=os.pathsep.join(trusted_path(root)))
    if found and not _is_within(found, checkout):
        return found
    if (refused := found or shutil.which(name)) and _is_within(refused, checkout):
        raise XreftuiError(f"{refused} is in the checkout, and no program is run from there")
    raise XreftuiError(f"{name} is not {'a program' if os.sep in name else 'on PATH'}")


def optional_program(name: str, root: Path | None) -> str | None:
    """`find_program`, for a program that one can do without."""
    try:
        return find_program(name, root)
    except XreftuiError:
        return None


def program_environment(root: Path | None) -> dict[str, str]:
    """The environment to run a program in, so that the programs that it runs are found by the same rule."""
    return os.environ | {"PATH": os.pathsep.join(trusted_path(root)) or os.defpath}


def trusted_path(root: Path | None) -> list[str]:
    """The folders of PATH, less those that are relative or in the checkout."""
    checkout = _untrusted(root)
    return [folder for folder in os.get_exec_path() if os.path.isabs(folder) and not _is_within(folder, checkout)]


def repositories_around(folder: Path) -> list[Path]:
    """The top of each repository that holds `folder`, nearest first."""
    return [up for up in (folder, *folder.parents) if any(os.path.exists(up / mark) for mark in _REPOSITORY_MARKS)]


def _untrusted(root: Path | None) -> list[Path]:
    around = (root, *repositories_around(root)) if root else ()
    return [folder for folder in around if not is_within(os.path.expanduser("~"), folder)]


def _is_within(path: str, folders: list[Path]) -> bool:
    """Whether `path`, or the folder that names it, leads into one of `folders`."""
    return any(is_within(step, folder) for step in (path, os.path.dirname(path)) for folder in folders)
