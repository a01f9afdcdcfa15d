"""Asks git which files a repository tracks.

The repository may be a stranger's. Listing its index runs no hook and no filter, and the two things that its config
could still start, a file system monitor and a fetch, are turned off.
"""

import os
import re
import subprocess
import zlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.files import Stamp, stamp
from xreftui.runtime.programs import find_program, program_environment

SECONDS = 20
_LIST_FILES = ("-c", "core.fsmonitor=", "--no-optional-locks", "ls-files", "--stage", "-t", "-z")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "LC_ALL": "C"}
_COMPLAINT = re.compile(r"^(?:error|fatal): (.*)", re.MULTILINE)
# Each entry is "TAG MODE OBJECT STAGE<tab>PATH", and these find it by the NUL before it.
_ENTRY = re.compile(r"\0[^\t]*\t([^\0]*)")
_SKIP_WORKTREE_ENTRY = re.compile(r"\0S [^\t]*\t([^\0]*)")
_SUBMODULE_ENTRY = re.compile(r"\0. 160000 [^\t]*\t([^\0]*)")


class Tracked(NamedTuple):
    """Paths start at `top`, which is absolute and has a final slash."""

    top: str
    index_stamp: Stamp | None = None
    paths: frozenset[str] = frozenset()  # of files and submodules, and of the folders around them
    submodules: tuple[str, ...] = ()
    skip_worktree: tuple[str, ...] = ()  # what a sparse checkout may leave out
    checksum: int = 0  # of all those paths, so it stays the same when only a file's content is staged
    failure: str = ""  # why they are not known


class Repository:
    """For one walk. Git is not asked until the walk needs to know."""

    def __init__(self, top: str) -> None:
        self.top = top

    @cached_property
    def tracked(self) -> Tracked:
        return tracked_in(self.top)

    def tracks(self, absolute_path: str) -> bool:
        return absolute_path[len(self.top) :] in self.tracked.paths


def tracked_in(top: str) -> Tracked:
    """What the repository at `top` tracks now. Git is asked again only if its index has changed."""
    index = os.path.join(git_folder(top), "index")
    try:
        index_stamp = Stamp.of(os.stat(index))
    except (FileNotFoundError, NotADirectoryError, ValueError):  # nothing was ever added, or it is not git's
        return Tracked(top)
    except OSError as error:
        return Tracked(top, failure=reason(error))
    try:
        return _list_files(top, index_stamp)
    except XreftuiError as error:
        return Tracked(top, index_stamp, failure=str(error))


def index_stamp_of(top: str) -> Stamp | None:
    return stamp(os.path.join(git_folder(top), "index"))


def git_folder(top: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that says where that folder is."""
    dot_git = os.path.join(top, ".git")
    try:
        pointer = os.fsdecode(Path(dot_git).read_bytes()) if os.path.isfile(dot_git) else ".git"
    except OSError:
        return dot_git
    return os.path.join(top, pointer.removeprefix("gitdir: ").strip())


@lru_cache(maxsize=256)
def _list_files(top: str, index_stamp: Stamp) -> Tracked:
    entries = "\0" + os.fsdecode(_run_git(top))
    files = _ENTRY.findall(entries)
    submodules, skip_worktree = _SUBMODULE_ENTRY.findall(entries), _SKIP_WORKTREE_ENTRY.findall(entries)
    checksum = zlib.crc32(os.fsencode("\0".join([*files, "", *submodules, "", *skip_worktree])))
    paths = frozenset(files).union(_folders_around(files))
    return Tracked(top, index_stamp, paths, tuple(submodules), tuple(skip_worktree), checksum)


def _run_git(top: str) -> bytes:
    # Naming both folders keeps the config from moving the work tree, and serves in another user's repository too.
    command = [find_program("git", Path(top)), "--git-dir=.git", "--work-tree=.", *_LIST_FILES]
    # Under a git hook, the inherited variables would point at the hook's repository and index.
    inherited = {name: value for name, value in program_environment(Path(top)).items() if not name.startswith("GIT_")}
    try:
        git = subprocess.run(
            command, cwd=top, env=inherited | _ENVIRONMENT, input=b"", capture_output=True, timeout=SECONDS
        )
    except OSError as error:
        raise XreftuiError(f"git cannot be run: {reason(error)}") from error
    except subprocess.TimeoutExpired as error:
        raise XreftuiError(f"git took more than {SECONDS} s") from error
    # Git goes on, and ends well, when it cannot read a folder that a sparse index stands for.
    if complaint := _COMPLAINT.search(os.fsdecode(git.stderr)):
        raise XreftuiError(f"git says: {complaint[1]}")
    if git.returncode:
        raise XreftuiError(f"git ended with status {git.returncode}")
    return git.stdout


def _folders_around(files: list[str]) -> set[str]:
    folders: set[str] = set()
    inner = files
    while inner := list({path.rpartition("/")[0] for path in inner} - folders):
        folders.update(inner)
    return folders
