"""Which files a search covers. The index, ripgrep and the built-in search go by these rules, and only these.

A file that git tracks is covered. Any other is left out if an ignore file says so. `.rgignore` outranks `.ignore`,
which outranks `.gitignore`, then `.git/info/exclude`, then git's global excludes; the last three count only inside a
repository. Within one rank the nearest file that has an opinion decides, and within one file the last line. An ignore
file that is a link out of the root is not read.

Where no ignore file has an opinion, a hidden entry is left out too, unless it may be a repository's source that has not
been added yet.
"""

import os
import re
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from xreftui.checkout.paths.tracked import Repository, git_folder
from xreftui.model.languages import language_of
from xreftui.runtime.files import is_within

_RGIGNORE, _IGNORE, _GITIGNORE, _EXCLUDE, _GLOBAL = range(5)
_NAMES = {".rgignore": _RGIGNORE, ".ignore": _IGNORE, ".gitignore": _GITIGNORE}
_TOPS = {".git", ".jj"}
RULE_FILES = (*_NAMES, ".git/info/exclude")  # of a folder
_VERSION_STORES = {".git", ".hg", ".jj", ".svn"}
_TOOL_FOLDERS = {".cache", ".history", ".pc", ".tox", ".venv", *_VERSION_STORES}  # they hold copies, or others' code
_SIGNS_OF_A_TOOL_FOLDER = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_EXCLUDES_SETTING = re.compile(r'(?im)^\s*excludesfile\s*=\s*"?\s*(\S+?)\s*"?\s*$')
_CHOICE = re.compile(r"((?:\\.|\[.[^]]*\]|[^\\{])*+)\{([^{}]*)\}(.*)")
_MOST_CHOICES = 256


class _Pattern(NamedTuple):
    expression: re.Pattern[str]
    ignores: bool
    folders_only: bool


class _IgnoreFile(NamedTuple):
    rank: int
    folder: str  # absolute, with a final slash
    patterns: list[_Pattern]  # last line first


class Rules(NamedTuple):
    """What is in force in one folder. Its methods take absolute paths."""

    root: str  # absolute, with a final slash
    files: tuple[_IgnoreFile, ...] = ()  # strongest first
    repositories: tuple[Repository, ...] = ()  # around the folder, nearest first
    only_tracked: bool = False  # the folder is left out, and entered only for the tracked files in it
    takes_hidden: bool = False  # hidden source files are covered before they are added

    def inside(self, folder: str, names: set[str]) -> "Rules":
        """The rules for `folder`, a child of this one, which holds `names`."""
        rules = self
        bound = min(self.root, folder, key=len)  # a file above the root may be a link within its own folder
        if not names.isdisjoint(_TOPS):
            rules = self._at_top(folder, bound)
        elif len(folder) > len(self.root) and self._leaves_out_untracked(folder[:-1], is_folder=True):
            rules = self._replace(only_tracked=True)
        texts = [
            (rank, _read(folder + name, bound))
            for name, rank in _NAMES.items()
            if name in names and (rules.repositories or rank < _GITIGNORE)
        ]
        return rules._with_files(folder, texts)

    def skip(self, path: str, is_folder: bool = False) -> bool:
        for repository in self.repositories:
            if repository.tracks(path):
                return False
        return self._leaves_out_untracked(path, is_folder) or (is_folder and self._is_hidden_checkout(path))

    def as_text(self) -> str:
        """The ignore files' patterns, to compare."""
        return repr(
            [
                (file.rank, file.folder, [(pattern.expression.pattern, *pattern[1:]) for pattern in file.patterns])
                for file in self.files
            ]
        )

    def _at_top(self, top: str, bound: str) -> "Rules":
        """A repository begins afresh, apart from the ignore files that are not git's."""
        kept_files = tuple(file for file in self.files if file.rank < _GITIGNORE)
        holds_home = is_within(os.path.expanduser("~"), top)  # where every program keeps a hidden folder
        rules = Rules(self.root, kept_files, (Repository(top), *self.repositories), takes_hidden=not holds_home)
        excludes = [(_EXCLUDE, _repository_excludes(top, bound)), (_GLOBAL, _read(_global_excludes()))]
        return rules._with_files(top, excludes)

    def _with_files(self, folder: str, texts: list[tuple[int, str]]) -> "Rules":
        new = [_IgnoreFile(rank, folder, patterns) for rank, text in texts if (patterns := _patterns(text))]
        return self._replace(files=tuple(sorted((*new, *self.files), key=lambda file: file.rank))) if new else self

    def _leaves_out_untracked(self, path: str, is_folder: bool) -> bool:
        name = path.rpartition("/")[2]
        if self.only_tracked or name in _VERSION_STORES:
            return True
        for file in self.files:
            relative = path[len(file.folder) :]
            for expression, ignores, folders_only in file.patterns:
                # pathspec sets a named group when it matched a parent, on which the walk has ruled already.
                if (is_folder or not folders_only) and (found := expression.match(relative)) and not found.lastgroup:
                    return ignores
        if not name.startswith("."):
            return False
        if not self.takes_hidden:
            return True
        return _is_tool_folder(path) if is_folder else not language_of(name).grammar

    def _is_hidden_checkout(self, folder: str) -> bool:
        """Whether it is another checkout in a hidden place, as a linked work tree in `.worktrees/` is."""
        return "/." in folder[len(self.root) - 1 :] and os.path.lexists(f"{folder}/.git")


def rules_above(root: Path, under: str) -> Rules | None:
    """Those of the folder that holds `root / under`. None if a walk from the root would not come there."""
    start, rules = root / under, Rules(os.path.join(root, ""))
    steps = [*reversed(start.parents), start]
    for parent, child in pairwise(steps):
        names = {name for name in (*_TOPS, *_NAMES) if os.path.exists(parent / name)}
        rules = rules.inside(os.path.join(parent, ""), names)
        if parent.is_relative_to(root) and rules.skip(str(child), is_folder=True):
            return None
    return rules


def _is_tool_folder(folder: str) -> bool:
    is_known = os.path.basename(folder) in _TOOL_FOLDERS
    return is_known or any(os.path.lexists(f"{folder}/{sign}") for sign in _SIGNS_OF_A_TOOL_FOLDER)


def _patterns(text: str) -> list[_Pattern]:
    lines = (line.removesuffix("\r") for line in reversed(text.removeprefix("\ufeff").split("\n")))
    rules = (line for line in lines if line and not line.startswith("#"))  # with none, pathspec is not imported
    return [pattern for line in rules for glob in _spelt_out(line) if (pattern := _pattern(glob))]


def _spelt_out(line: str) -> list[str]:
    """`*.{a,b}` is `*.a` and `*.b`."""
    globs = [line]
    for glob in globs:
        if len(globs) < _MOST_CHOICES and (found := _CHOICE.fullmatch(glob)):
            globs += [found[1] + choice + found[3] for choice in found[2].split(",")]
    return globs


def _pattern(line: str) -> _Pattern | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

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


def _repository_excludes(top: str, bound: str) -> str:
    """The text of `info/exclude`, which linked work trees share."""
    folder = git_folder(top)
    folder = os.path.join(folder, _read(os.path.join(folder, "commondir")).strip())
    return _read(os.path.join(folder, "info", "exclude"), bound, folder)


def _global_excludes() -> str:
    config = os.path.join(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"), "git")
    for path in (os.path.expanduser("~/.gitconfig"), os.path.join(config, "config")):
        if setting := _EXCLUDES_SETTING.search(_read(path)):
            return os.path.expanduser(setting[1])
    return os.path.join(config, "ignore")


def _read(path: str, *bounds: str) -> str:
    """Nothing unless `path` is a regular file, and leads into one of `bounds` if there are any."""
    try:
        allowed = not bounds or any(is_within(path, bound) for bound in bounds)
        return os.fsdecode(Path(path).read_bytes()) if allowed and os.path.isfile(path) else ""
    except (OSError, ValueError):
        return ""
