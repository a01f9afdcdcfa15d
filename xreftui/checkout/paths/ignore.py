"""Walks a tree as ripgrep does by default.

Hidden entries and symbolic links are left out. `.rgignore` outranks `.ignore`, which outranks `.gitignore`, then
`.git/info/exclude`, then git's global excludes; the last three count only inside a repository. Within one rank the
nearest file that has an opinion decides, and within one file the last line.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

_RGIGNORE, _IGNORE, _GITIGNORE, _EXCLUDE, _GLOBAL = range(5)
_EXCLUDES_SETTING = re.compile(r'(?im)^\s*excludesfile\s*=\s*"?\s*(\S+?)\s*"?\s*$')


class _Pattern(NamedTuple):
    expression: re.Pattern[str]
    ignores: bool
    folders_only: bool


class _IgnoreFile(NamedTuple):
    rank: int
    folder: str  # absolute, with a final slash
    patterns: list[_Pattern]  # last line first


class _Rules(NamedTuple):
    """The ignore files in force in one folder, strongest first."""

    files: tuple[_IgnoreFile, ...] = ()
    in_repository: bool = False

    def inside(self, folder: str, names: set[str]) -> "_Rules":
        """The rules for `folder`, a child of this one, which holds `names`."""
        files, in_repository = self
        sources = [(_RGIGNORE, ".rgignore"), (_IGNORE, ".ignore"), (_GITIGNORE, ".gitignore")]
        if ".git" in names:
            files, in_repository = tuple(file for file in files if file.rank < _GITIGNORE), True
        paths = [(rank, folder + name) for rank, name in sources if name in names]
        paths = [(rank, path) for rank, path in paths if in_repository or rank < _GITIGNORE]
        if ".git" in names:
            paths += [(_EXCLUDE, os.path.join(_git_folder(folder), "info", "exclude")), (_GLOBAL, _global_excludes())]
        new = [_IgnoreFile(rank, folder, patterns) for rank, path in paths if (patterns := _patterns(path))]
        return _Rules(tuple(sorted((*new, *files), key=lambda file: file.rank)), in_repository)

    def skip(self, path: str, name: str, is_folder: bool) -> bool:
        for file in self.files:
            relative = path[len(file.folder) :]
            for expression, ignores, folders_only in file.patterns:
                # pathspec sets a named group when it matched a parent, on which the walk has ruled already.
                if (is_folder or not folders_only) and (found := expression.match(relative)) and not found.lastgroup:
                    return ignores
        return name.startswith(".")


def walk(root: Path, under: str = "") -> Iterator[str]:
    """The regular files below the folder `under`, relative to `root`, in path order."""
    start = root / under
    rules = _Rules()
    for parent in reversed(start.parents):
        marks = {name for name in (".git", ".gitignore", ".ignore", ".rgignore") if os.path.exists(parent / name)}
        rules = rules.inside(_with_slash(parent), marks)
    skipped = len(_with_slash(root))
    pending: list[tuple[str, _Rules | None]] = [(_with_slash(start), rules)]  # a file has no rules
    while pending:
        path, outer = pending.pop()
        if outer is None:
            yield path[skipped:]
        else:
            pending += reversed(_children(path, outer))


def _children(folder: str, outer: _Rules) -> list[tuple[str, _Rules | None]]:
    try:
        with os.scandir(folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError:
        return []
    rules = outer.inside(folder, {entry.name for entry in entries})
    children: list[tuple[str, _Rules | None]] = []
    for entry in entries:
        path, is_folder = folder + entry.name, entry.is_dir(follow_symlinks=False)
        if (is_folder or entry.is_file(follow_symlinks=False)) and not rules.skip(path, entry.name, is_folder):
            children.append((path + "/", rules) if is_folder else (path, None))
    return children


def _patterns(path: str) -> list[_Pattern]:
    lines = _read(path).removeprefix("\ufeff").split("\n")
    return [pattern for line in reversed(lines) if (pattern := _pattern(line.removesuffix("\r")))]


def _pattern(line: str) -> _Pattern | None:
    if not line.endswith("\\ "):
        line = line.rstrip()
    glob = line.removesuffix("/")
    try:
        source, ignores = GitIgnoreSpecPattern.pattern_to_regex(glob)
        if source is not None and ignores is not None:
            return _Pattern(re.compile(source, re.DOTALL), ignores, glob != line)
    except (ValueError, re.error):  # git passes over a malformed line too
        pass
    return None


def _git_folder(top: str) -> str:
    """Where the repository at `top` keeps `info/exclude`. In a linked work tree `.git` is a file that says so."""
    folder = top + ".git"
    if pointer := _read(folder).removeprefix("gitdir: ").strip():
        folder = os.path.join(top, pointer)
        return os.path.join(folder, _read(os.path.join(folder, "commondir")).strip())
    return folder


def _global_excludes() -> str:
    config = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    for path in (os.path.expanduser("~/.gitconfig"), os.path.join(config, "config")):
        if setting := _EXCLUDES_SETTING.search(_read(path)):
            return os.path.expanduser(setting[1])
    return os.path.join(config, "ignore")


def _read(path: str) -> str:
    try:
        return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) else ""
    except OSError:
        return ""


def _with_slash(folder: Path) -> str:
    return folder.as_posix().rstrip("/") + "/"
