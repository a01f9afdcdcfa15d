"""Which files a search covers: those that ripgrep would by default. Both searches go by these rules, and only these.

Hidden entries and symbolic links are left out. `.rgignore` outranks `.ignore`, which outranks `.gitignore`, then
`.git/info/exclude`, then git's global excludes; the last three count only inside a repository. Within one rank the
nearest file that has an opinion decides, and within one file the last line. Unlike in ripgrep, an ignore file that
is a link out of the root is not read.
"""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from xreftui.runtime.files import is_within

_RGIGNORE, _IGNORE, _GITIGNORE, _EXCLUDE, _GLOBAL = range(5)
_NAMES = {".rgignore": _RGIGNORE, ".ignore": _IGNORE, ".gitignore": _GITIGNORE}
_TOPS = {".git", ".jj"}
RULE_FILES = (*_NAMES, ".git/info/exclude")  # of a folder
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
    """The ignore files in force in one folder, strongest first."""

    root: str  # absolute, with a final slash
    files: tuple[_IgnoreFile, ...] = ()
    in_repository: bool = False

    def inside(self, folder: str, names: set[str]) -> "Rules":
        """The rules for `folder`, a child of this one, which holds `names`."""
        root, files, in_repository = self
        if is_top := not names.isdisjoint(_TOPS):
            files, in_repository = tuple(file for file in files if file.rank < _GITIGNORE), True
        bound = min(root, folder, key=len)  # a file above the root may be a link within its own folder
        ranks = [
            (rank, name) for name, rank in _NAMES.items() if name in names and (in_repository or rank < _GITIGNORE)
        ]
        texts = [(rank, _read(folder + name, bound)) for rank, name in ranks]
        if is_top:
            texts += [(_EXCLUDE, _repository_excludes(folder, bound)), (_GLOBAL, _read(_global_excludes()))]
        new = [_IgnoreFile(rank, folder, patterns) for rank, text in texts if (patterns := _patterns(text))]
        return Rules(root, tuple(sorted((*new, *files), key=lambda file: file.rank)), in_repository)

    def skip(self, path: str, is_folder: bool = False) -> bool:
        for file in self.files:
            relative = path[len(file.folder) :]
            for expression, ignores, folders_only in file.patterns:
                # pathspec sets a named group when it matched a parent, on which the walk has ruled already.
                if (is_folder or not folders_only) and (found := expression.match(relative)) and not found.lastgroup:
                    return ignores
        return path.rpartition("/")[2].startswith(".")


def walk(root: Path, under: str = "", entering: Callable[[str], None] | None = None) -> Iterator[str]:
    """The regular files below the folder `under`, relative to `root`, in path order.

    `entering` is given each folder, as the prefix of its files' paths, before it is listed.
    """
    return (path for path, _ in _descend(root, under, True, entering) if path and not path.endswith("/"))


def why_no_files(root: Path, under: str = "") -> str | None:
    """None if a search of `under` covers any file."""
    if (root / under).is_file() or next(walk(root, under), None):
        return None
    is_empty = not any(names for _, _, names in os.walk(root / under))
    cause = "" if is_empty else ": all are hidden, or left out by .gitignore or another ignore file"
    return f"there are no files to search in {root / under}{cause}"


def folders(root: Path) -> Iterator[tuple[str, Rules]]:
    """The folders that `walk` enters, as the prefixes of their files' paths, each with the rules for those files."""
    return _descend(root, "", with_files=False)


def rules_at_top(root: Path) -> str:
    """The rules for the root's own entries, among them all that come from outside it, as a text to compare."""
    files = next(folders(root), ("", Rules("")))[1].files
    return repr([(*file[:2], [(one.expression.pattern, *one[1:]) for one in file.patterns]) for file in files])


def _descend(
    root: Path, under: str, with_files: bool, entering: Callable[[str], None] | None = None
) -> Iterator[tuple[str, Rules]]:
    start, rules = root / under, Rules(os.path.join(root, ""))
    for parent in reversed(start.parents):
        names = {name for name in (*_TOPS, *_NAMES) if os.path.exists(parent / name)}
        rules = rules.inside(os.path.join(parent, ""), names)
    pending = [(os.path.join(start, ""), rules)]
    while pending:
        path, rules = pending.pop()
        if path.endswith("/"):
            if entering:
                entering(path[len(rules.root) :])
            try:
                with os.scandir(path) as scan:
                    entries = {entry.name: entry for entry in scan}
            except OSError:
                continue
            rules = rules.inside(path, set(entries))
            for name in sorted(entries, reverse=True):
                is_folder = entries[name].is_dir(follow_symlinks=False)
                wanted = is_folder or (with_files and entries[name].is_file(follow_symlinks=False))
                if wanted and not rules.skip(path + name, is_folder):
                    pending.append((path + name + "/" * is_folder, rules))
        yield path[len(rules.root) :], rules


def _patterns(text: str) -> list[_Pattern]:
    lines = (line.removesuffix("\r") for line in reversed(text.removeprefix("\ufeff").split("\n")))
    return [pattern for line in lines for glob in _spelt_out(line) if (pattern := _pattern(glob))]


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
    """The text of `info/exclude`. In a linked work tree `.git` is a file that says where that is."""
    folder = top + ".git"
    if pointer := _read(folder, bound).removeprefix("gitdir: ").strip():
        folder = os.path.join(top, pointer)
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
