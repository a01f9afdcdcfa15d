"""Runs git in a repository that may be a stranger's, or belong to another user.

Plumbing commands ignore the settings that shape `git log` and `git diff`, and start no hook, diff driver or signature
check. The options here turn off what is left.
"""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.programs import optional_program, program_environment

SECONDS = 20

_PLUMBING_OPTIONS = (
    *("--git-dir=.git", "--work-tree=."),  # git looks for no repository, so it does not mind who owns this one
    *("-c", "core.fsmonitor="),  # the one program that reading the index may start
    *("--literal-pathspecs", "--no-optional-locks", "--no-replace-objects", "--no-pager"),
)
_PLUMBING_ENVIRONMENT = {
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    # A partial clone would fetch what it lacks, by a command that its config names. An older git knows only the second.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}


def plumbing(repository: Path, *arguments: str, given: str = "") -> str:
    """The output of a command. Raises XreftuiError."""
    return os.fsdecode(plumbing_bytes(repository, *arguments, given=given))


def plumbing_bytes(repository: Path, *arguments: str, given: str = "") -> bytes:
    # The user's variables may hold settings, and under a hook they name another repository or index.
    inherited = {name: value for name, value in program_environment(repository).items() if not name.startswith("GIT_")}
    return run(repository, [*_PLUMBING_OPTIONS, *arguments], inherited | _PLUMBING_ENVIRONMENT, given)


def run(folder: Path, arguments: Sequence[str], environment: dict[str, str], given: str = "") -> bytes:
    if not (git := optional_program("git", folder)):
        raise XreftuiError("git is not on PATH")
    try:
        done = subprocess.run(
            [git, *arguments], cwd=folder, env=environment, input=given.encode(), capture_output=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise XreftuiError(f"git took more than {SECONDS} s") from error
    except OSError as error:
        raise XreftuiError(f"git cannot be run: {reason(error)}") from error
    except ValueError as error:
        raise XreftuiError("a name with a NUL cannot be given to git") from error
    if done.returncode:
        last_words = os.fsdecode(done.stderr).strip().rpartition("\n")[2]
        raise XreftuiError(f"git says: {last_words}" if last_words else f"git ended with status {done.returncode}")
    return done.stdout
