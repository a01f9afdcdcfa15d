"""What marks ask of git: who the user is, and where a file went. Without git, each has a plain answer."""

import getpass
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

from xreftui.model.errors import XreftuiError
from xreftui.runtime.git import plumbing, run
from xreftui.runtime.programs import optional_program, program_environment

MOST_PATHS = 1000  # on one command line

_EVERY_ENTRY = ("-r", "--ignore-submodules=none")
_RENAMES = (*_EVERY_ENTRY, "--find-renames", "-l0", "--diff-filter=R", "--name-status", "-z")


def user_name(folder: Path) -> str:
    with suppress(XreftuiError):
        if name := os.fsdecode(run(folder, ["config", "user.name"], program_environment(folder))).strip():
            return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # as in a container, where the user has a number only
        return str(os.getuid())


class Renames:
    """What was renamed in the repository at `top` and in those inside it, by commits or in the staging area."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.failures: list[str] = []  # why some may not be known

    def follow(self, gone: Collection[str]) -> dict[str, str]:
        """Today's path of each of the `gone` paths that has one."""
        if not optional_program("git", self._top):
            return {}
        trails = {path: [path] for path in gone}  # each name that the file has had
        today: dict[str, str] = {}
        while trails:
            next_names = self._next_names({trail[-1] for trail in trails.values()})
            unfinished = {}
            for path, trail in trails.items():
                name = next_names.get(trail[-1])
                if name and os.path.lexists(self._top / name):
                    today[path] = name
                elif name and name not in trail:
                    unfinished[path] = [*trail, name]
            trails = unfinished
        return today

    def _next_names(self, paths: set[str]) -> dict[str, str]:
        """One step for each path, from the history of the innermost repository that holds it."""
        by_repository: dict[PurePosixPath, list[str]] = {}
        for path in sorted(paths):
            holders = (up for up in PurePosixPath(path).parents if os.path.exists(self._top / up / ".git"))
            if (holder := next(holders, None)) is not None:
                by_repository.setdefault(holder, []).append(str(PurePosixPath(path).relative_to(holder)))
        next_names: dict[str, str] = {}
        for holder, inner_paths in by_repository.items():
            try:
                renamed = _renamed_in(self._top / holder, inner_paths)
            except XreftuiError as error:
                self.failures.append(f"marks cannot follow files that were renamed in {self._top / holder}: {error}")
                continue
            next_names |= {str(holder / old): str(holder / new) for old, new in renamed.items()}
        return next_names


def _renamed_in(repository: Path, paths: list[str]) -> dict[str, str]:
    """The name that each of `paths` was last given. A file in a submodule that was moved goes with it."""
    carriers = {path: [path, *_possible_submodules(repository, path)] for path in paths}
    steps = _last_renames(repository, sorted({name for names in carriers.values() for name in names}))
    renamed = {}
    for path, names in carriers.items():
        if moved := next((name for name in names if name in steps), None):
            renamed[path] = steps[moved] + path.removeprefix(moved)
    return renamed


def _possible_submodules(repository: Path, path: str) -> list[str]:
    """The folders around `path` that are gone too."""
    if not os.path.exists(repository / ".gitmodules"):
        return []
    return [str(folder) for folder in PurePosixPath(path).parents if not os.path.lexists(repository / folder)]


def _last_renames(repository: Path, paths: list[str]) -> dict[str, str]:
    if not plumbing(repository, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--"):  # no commit yet
        return {}
    steps: dict[str, str] = {}
    for start in range(0, len(paths), MOST_PATHS):
        pathspecs = ("--", *(asked := paths[start : start + MOST_PATHS]))
        touching = plumbing(repository, "rev-list", "--full-history", "--date-order", "HEAD", *pathspecs)
        # Finding renames is costly, and only a commit that removes a path can have renamed it.
        removal = (*_EVERY_ENTRY, "--diff-filter=D", "--no-patch")
        removing = plumbing(repository, "diff-tree", "--stdin", *removal, *pathspecs, given=touching)
        committed = _steps(plumbing(repository, "diff-tree", "--stdin", "--no-commit-id", *_RENAMES, given=removing))
        steps |= {path: committed[path] for path in asked if path in committed}
    return steps | _steps(plumbing(repository, "diff-index", "--cached", *_RENAMES, "HEAD", "--"))


def _steps(output: str) -> dict[str, str]:
    """The newest rename of each path; git gives the newest first."""
    fields = output.split("\0")
    return dict(reversed(list(zip(fields[1::3], fields[2::3], strict=False))))
