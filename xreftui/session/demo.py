"""The temporary copy that `--demo` works in."""

import os
import shutil
import tempfile
from pathlib import Path

from xreftui.runtime import git
from xreftui.session.workspace import Workspace

_AUTHOR = "-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"


def copy_demo(workspace: Workspace) -> Path:
    package = Path(__file__).parent.parent
    original = next(folder for at in (package, package.parent) if (folder := at / "demo_data").is_dir())
    copy = workspace.enter_context(tempfile.TemporaryDirectory(prefix="xreftui-", ignore_cleanup_errors=True))
    compiled = shutil.ignore_patterns("__pycache__")
    return Path(shutil.copytree(original, Path(copy, "demo"), ignore=compiled, copy_function=shutil.copyfile))


def give_history(demo: Path) -> None:
    """Make `src` a repository with one commit, in which the files of `last_commit` have their earlier text."""
    sources = demo / "src"
    today = {earlier.name: (sources / earlier.name).read_bytes() for earlier in (demo / "last_commit").iterdir()}
    shutil.copytree(demo / "last_commit", sources, dirs_exist_ok=True, copy_function=shutil.copyfile)
    unconfigured = {"PATH": os.defpath, "GIT_CONFIG_NOSYSTEM": "1"}  # so that none of the user's hooks runs
    for words in (["init"], ["add", "."], [*_AUTHOR, "commit", "-m", "Serve jobs"]):
        git.run(sources, words, unconfigured)
    for name, text in today.items():
        (sources / name).write_bytes(text)
