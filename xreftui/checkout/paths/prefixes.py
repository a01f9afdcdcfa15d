"""Learns how a listing's paths map to a checkout: which prefix to drop, and which folder to put in its place.

A shared base name alone is never reason enough, so a deleted file stays deleted. Other paths must agree, or the
prefix must be one that cannot be part of the file's own name.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Parts = tuple[str, ...]

_ABSOLUTE = re.compile(r"|[A-Za-z]:")
_WINDOWS = re.compile(r"[A-Za-z]:[\\/]|[^/]*$")


class Rewrite(NamedTuple):
    drop: Parts
    base: Parts

    def applies_to(self, path: Parts) -> bool:
        if self.drop:
            return path[: len(self.drop)] == self.drop
        return bool(path) and (path[0] == ".." or not _is_origin(path[0]))

    def of(self, path: Parts) -> str:
        return "/".join(self.base + path[len(self.drop) :])


def split(listed: str) -> Parts:
    """`listed` cut at its separators. The first part is "" for a leading slash, or a drive or revision: `HEAD:`."""
    if "\\" in listed and _WINDOWS.match(listed):
        listed = listed.replace("\\", "/")
    revision, colon, rest = listed.partition(":")
    origin = ("",) if listed.startswith("/") else (revision + colon,) if colon else ()
    return origin + tuple(part for part in (rest if any(origin) else listed).split("/") if part not in ("", "."))


class Prefixes:
    """`bases` are the folders of `root` that a relative path may start from. `exists` tests a relative path."""

    def __init__(self, root: Path, bases: Sequence[Parts], exists: Callable[[str], object]) -> None:
        self._root = root
        self._bases = bases
        self._exists = exists

    def learn(self, paths: Sequence[Parts], known: Sequence[Rewrite]) -> tuple[Rewrite, ...]:
        """`known`, and after it the rewrites that `paths` give reason to believe."""
        rewrites = list(known)
        readings = {path: self._readings(path) for path in paths if not self._found(path, rewrites)}
        votes = Counter(rewrite for found in readings.values() for rewrite in found)
        for rewrite in sorted(votes, key=lambda rewrite: (-votes[rewrite], len(rewrite.drop))):
            found = [path for path in readings if rewrite in readings[path]]
            if found and self._believable(rewrite, found, paths, rewrites):
                rewrites.append(rewrite)
                readings = {path: others for path, others in readings.items() if rewrite not in others}
        return tuple(rewrites)

    def _found(self, path: Parts, rewrites: Sequence[Rewrite]) -> bool:
        return any(rewrite.applies_to(path) and self._exists(rewrite.of(path)) for rewrite in rewrites)

    def _readings(self, path: Parts) -> list[Rewrite]:
        """Every rewrite under which `path` is a file."""
        possible = (Rewrite(path[:cut], base) for cut in range(len(path)) for base in self._bases)
        return [rewrite for rewrite in possible if self._found(path, [rewrite])]

    def _believable(
        self, rewrite: Rewrite, found: Sequence[Parts], paths: Sequence[Parts], known: Sequence[Rewrite]
    ) -> bool:
        drop, first = rewrite.drop, found[0]
        here = self._root.joinpath(*rewrite.base)
        folders = [part for part in drop if not _is_origin(part)]
        has_folder = any(len(path) > len(drop) + 1 for path in found)
        agreed = len(found) > 1 and 2 * len(found) > len(paths)
        if any(other.applies_to(first) for other in known) and first[0] != "..":
            # Read the way the others are, these files are gone. Only a listing of another kind overrules that.
            return agreed and (not folders or has_folder) and not self._reaches_inside(here, folders)
        if folders[-1:] == [here.name] or not drop:
            return True
        if len(found) == 1 and first[0] in ("", "..") and os.path.isfile(here / "/".join(first)):
            # It is a real file outside the checkout: a system header, or the same file in another copy of the tree.
            return has_folder and len(paths) == 1
        if not folders:
            return True
        if any(other.drop[:1] == drop[:1] for other in known):
            return agreed and has_folder  # a second project on the same server
        is_project = len(drop) == 2 and _ABSOLUTE.fullmatch(drop[0]) is not None  # `/project/`, `C:\src\`
        if self._reaches_inside(here, folders) and not (is_project and has_folder):
            return agreed and has_folder
        missed = sum(map(rewrite.applies_to, paths)) - len(found)
        return (has_folder and (len(found) > 1 or missed <= 1)) or (
            (len(found) > 1 or is_project) and missed < len(found)
        )

    @staticmethod
    def _reaches_inside(here: Path, folders: Sequence[str]) -> bool:
        """Whether a dropped folder is one of the checkout's: then a longer tail may be the true one."""
        return any(os.path.isdir(here / folder) for folder in folders)


def _is_origin(part: str) -> bool:
    """Whether `part` says where a path starts, and names no folder."""
    return part in ("", "..") or part.endswith(":")
