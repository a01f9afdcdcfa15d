"""What marks ask of git: who the user is, and where a file went. Without git, each has a plain answer."""

import getpass
import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from xreftui.runtime.programs import optional_program, program_environment

SECONDS = 20
MOST_PATHS = 1000  # on one command line
_RENAMES = ("--find-renames", "--diff-filter=R", "--name-status", "-z")


def user_name(folder: Path) -> str:
    try:
        return _git(folder, "config", "user.name").strip() or getpass.getuser()
    except (KeyError, OSError):  # as in a container, where the user has a number only
        return str(os.getuid())


def renamed(top: Path, gone: Collection[str]) -> dict[str, str]:
    """Today's path of each of the `gone` paths that was renamed, in commits or in the staging area."""
    steps = _steps(_git(top, "diff", "--cached", *_RENAMES))
    asked: set[str] = set()
    while paths := sorted(path for path in {*gone, *steps.values()} - asked if not os.path.lexists(top / path)):
        asked.update(paths := paths[:MOST_PATHS])
        log = ("log", "--full-history", "--full-diff", "--format=", "--no-show-signature", *_RENAMES, "--", *paths)
        steps = {old: new for old, new in _steps(_git(top, *log)).items() if old in paths} | steps
    found = {}
    for path in gone:
        seen = [path]
        while (new := steps.get(seen[-1])) and new not in seen and not os.path.lexists(top / seen[-1]):
            seen.append(new)
        if os.path.lexists(top / seen[-1]):
            found[path] = seen[-1]
    return found


def _steps(output: str) -> dict[str, str]:
    """The newest rename of each path; git gives the newest first."""
    fields = output.split("\0")
    return dict(reversed(list(zip(fields[1::3], fields[2::3], strict=False))))


def _git(folder: Path, *arguments: str) -> str:
    if not (git := optional_program("git", folder)):
        return ""
    command = [git, "--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=", *arguments]
    environment = program_environment(folder) | {"GIT_NO_LAZY_FETCH": "1"}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=SECONDS)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout)
