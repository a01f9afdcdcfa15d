"""The source tree that a listing is joined to.

Nothing outside the root is ever read through a `Checkout`, whatever a listing's paths say.
"""

import os
import re
import stat
import threading
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

Parts = tuple[str, ...]

_REPOSITORY_MARKS = (".git", ".hg", ".jj", ".svn")
_DRIVE = re.compile(r"[A-Za-z]:[\\/]")
_SAMPLE = 200  # paths that one call of `learn` weighs


class Checkout:
    """A root folder, and what has been learnt about how listings name its files. Safe to share among threads."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._prefix = os.path.join(self.root, "")
        self._bases = _bases(self.root)
        # Each rewrite drops a prefix from a listed path and puts a folder of the checkout in its place.
        self._rewrites: tuple[tuple[Parts, Parts], ...] = ()
        self._learning = threading.Lock()

    def absolute(self, relative: str) -> Path | None:
        """The path of a regular file inside the root, else None."""
        real = self._real(relative)
        return None if real is None else Path(real)

    def read(self, relative: str) -> bytes | None:
        """The bytes of a regular file inside the root; None if it is anything else or cannot be read."""
        real = self._real(relative)
        if real is None:
            return None
        try:
            with open(real, "rb") as file:
                return file.read()
        except OSError:
            return None

    def files(self, under: str = "") -> list[str]:
        """The files that a search covers, at or below `under`, in path order."""
        from xreftui.checkout.ignore import walk

        real = os.path.realpath(self.root / under) if "\0" not in under else ""
        if not os.path.join(real, "").startswith(self._prefix):
            return []
        relative = real[len(self._prefix) :].replace(os.sep, "/")
        return [relative] if os.path.isfile(real) else list(walk(self.root, relative))

    def learn(self, paths: Iterable[str]) -> None:
        """Find how a listing's paths map to the checkout. Call it with each new lot of paths, before `resolve`."""
        with self._learning:
            distinct = list(dict.fromkeys(paths))
            sample = distinct[:: len(distinct) // _SAMPLE + 1]
            self._rewrites += self._new_rewrites([_parts(path) for path in sample])

    def resolve(self, listed: str) -> str | None:
        """The file that a listing calls `listed`, relative to the root; None if the checkout lacks it."""
        parts = _parts(listed)
        rewritten = [base + parts[len(drop) :] for drop, base in self._rewrites if parts[: len(drop)] == drop]
        literal = listed.replace(os.sep, "/")
        for path in (*map("/".join, rewritten), literal, *(() if rewritten else self._plain_readings(parts))):
            if found := self._relative(path):
                return found
        return None

    def _plain_readings(self, parts: Parts) -> list[str]:
        """Readings that need no evidence: a foreign spelling, a revision's prefix, or the current directory."""
        spellings = [parts, parts[1:]] if parts[:1] and parts[0].endswith(":") else [parts]
        return ["/".join(base + spelling) for spelling in spellings for base in self._bases]

    def _new_rewrites(self, paths: list[Parts]) -> tuple[tuple[Parts, Parts], ...]:
        """Rewrites for the paths that no known one covers, the one that finds the most files first."""
        learnt: list[tuple[Parts, Parts]] = []
        paths = [path for path in paths if not any(self._covers(known, path) for known in self._rewrites)]
        votes = {path: self._readings(path) for path in paths}
        while tally := Counter(rewrite for path in paths for rewrite in votes[path]):
            best = max(tally, key=lambda rewrite: (tally[rewrite], -len(rewrite[0])))
            if self._believable(best, tally[best], paths):
                learnt.append(best)
                paths = [path for path in paths if not self._covers(best, path)]
            else:
                votes = {path: [other for other in votes[path] if other != best] for path in paths}
        return tuple(learnt)

    def _covers(self, rewrite: tuple[Parts, Parts], path: Parts) -> bool:
        """Whether `rewrite` speaks for `path`, even if the file is gone."""
        drop, base = rewrite
        if drop:
            return path[: len(drop)] == drop
        # With nothing dropped, only a first folder in common shows that the path is of the same listing.
        return bool(path) and not _is_origin(path[0]) and os.path.lexists(self.root.joinpath(*base, path[0]))

    def _readings(self, path: Parts) -> list[tuple[Parts, Parts]]:
        """Every rewrite under which `path` is a file."""
        return [
            (path[:cut], base)
            for cut in range(len(path))
            for base in self._bases
            if self._real("/".join(base + path[cut:]))
        ]

    def _believable(self, rewrite: tuple[Parts, Parts], found: int, paths: list[Parts]) -> bool:
        """Whether more than a shared base name speaks for `rewrite`."""
        drop, base = rewrite
        folders = [part for part in drop if not _is_origin(part)]
        here = self.root.joinpath(*base)
        if not folders or folders[-1] == here.name:
            return True
        if any(os.path.isdir(here / folder) for folder in folders) and not self._prefix.startswith("/".join(drop)):
            # The prefix reaches into the checkout, so a longer tail may be the real one, and its file deleted.
            return found > 1 and found * 2 > len(paths)
        covered = [path for path in paths if path[: len(drop)] == drop]
        if found * 2 < len(covered):
            return False
        has_folder = any(len(path) > len(drop) + 1 for path in covered)
        # A server's `/project/a.c`, or a Windows `C:\src\a.c`, has no other reading.
        return found > 1 or has_folder or (len(folders) == 1 and _is_origin(drop[0]))

    def _relative(self, path: str) -> str | None:
        real = self._real(path)
        return None if real is None else real[len(self._prefix) :].replace(os.sep, "/")

    def _real(self, path: str) -> str | None:
        """Where `path` leads, if that is a regular file inside the root."""
        joined = os.path.join(self._prefix, path)
        try:
            mode = os.lstat(joined).st_mode
            if stat.S_ISLNK(mode):
                real = os.path.realpath(joined)
                mode = os.stat(real).st_mode
            else:
                folder, name = os.path.split(joined)
                real = os.path.join(os.path.realpath(folder), name)
        except (OSError, ValueError):
            return None
        return real if stat.S_ISREG(mode) and real.startswith(self._prefix) else None


def default_root(paths: Sequence[str], listing_folder: Path | None) -> Path | None:
    """The first of the current directory, its repository's top and the listing's folder that holds `paths`.

    `paths` is a sample. A listing with no paths gets only an enclosing repository.
    """
    here = _current_directory()
    top = _repository_top(here) if here else None
    if not paths:
        return top
    best, most = None, 0
    for folder in dict.fromkeys(folder for folder in (here, top, listing_folder) if folder):
        checkout = Checkout(folder)
        checkout.learn(paths)
        found = sum(checkout.resolve(path) is not None for path in paths)
        # A later folder takes over only with more of the files, as the top does for a listing with `../`.
        if found > most:
            best, most = checkout.root, found
    return best


def _parts(listed: str) -> Parts:
    """`listed` cut at its separators. The first part is "" for a leading slash, or a drive or revision: `HEAD:`."""
    if _DRIVE.match(listed) or "/" not in listed or listed.startswith(("\\\\", ".\\")):
        listed = listed.replace("\\", "/")
    revision, colon, rest = listed.partition(":")
    origin = (revision + colon,) if colon and not listed.startswith("/") else ()
    first, *others = (rest.lstrip("/") if origin else listed).split("/")
    return (*origin, *(() if first == "." else (first,)), *(part for part in others if part not in ("", ".")))


def _is_origin(part: str) -> bool:
    """Whether `part` says where a path starts, and names no folder."""
    return part in ("", "..") or part.endswith(":")


def _bases(root: Path) -> list[Parts]:
    """The folders that relative paths may start from: the root, and the current directory if it is below it."""
    here = _current_directory()
    return [(), here.relative_to(root).parts] if here and here != root and here.is_relative_to(root) else [()]


def _current_directory() -> Path | None:
    try:
        return Path.cwd()
    except OSError:  # it was deleted
        return None


def _repository_top(folder: Path) -> Path | None:
    marked = (up for up in (folder, *folder.parents) if any(os.path.exists(up / mark) for mark in _REPOSITORY_MARKS))
    return next(marked, None)
