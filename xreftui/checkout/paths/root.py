"""The source tree that a listing is joined to.

Nothing outside the root is ever read through a `Checkout`, whatever a listing's paths say.
"""

import os
import stat
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from xreftui.checkout.paths.ignore import Walk, walk
from xreftui.checkout.paths.prefixes import Prefixes, Rewrite, split
from xreftui.model.blind_spots import BlindSpot
from xreftui.runtime.files import current_directory
from xreftui.runtime.programs import repositories_around

_SAMPLE = 200  # paths that one call of `learn` weighs


class Checkout:
    """A root folder, and what has been learnt about how listings name its files. Safe to share among threads."""

    def __init__(self, root: Path, starts: Iterable[str] = ()) -> None:
        """`starts` are more folders of the root from which a listing's paths may start."""
        self.root = root.resolve()
        self._prefix = os.path.join(self.root, "")
        # Remembered only for resolving: a read always looks afresh at where its path leads.
        self._real_folder = cache(os.path.realpath)
        here = current_directory()
        self.here = prefix_of(here, self.root) if here else ""  # the current folder, if it is below the root
        bases = dict.fromkeys([(), Path(self.here).parts, *map(split, starts)])
        self._prefixes = Prefixes(self.root, list(bases), self._relative)
        self._rewrites: tuple[Rewrite, ...] | None = None
        self._learning = threading.Lock()

    @cached_property
    def in_repository(self) -> bool:
        return bool(repositories_around(self.root))

    @cached_property
    def top(self) -> Path:
        """That of the repository around the root, or else the root."""
        return next(iter(repositories_around(self.root)), self.root)

    @cached_property
    def prefix(self) -> str:
        """What a path from the root lacks to be one from the top."""
        return prefix_of(self.root, self.top)

    def absolute(self, relative: str) -> Path | None:
        """The path of a regular file inside the root, else None."""
        real = self._real(relative)
        return None if real is None else Path(real)

    def finder(self) -> Callable[[str], str | None]:
        """`absolute`, for one quick pass over many files: it looks once at where each folder leads."""
        return partial(self._real, real_folder=lru_cache(1)(os.path.realpath))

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
        real = os.path.realpath(self.root / under) if "\0" not in under else ""
        if not os.path.join(real, "").startswith(self._prefix):
            return []
        relative = real[len(self._prefix) :].replace(os.sep, "/")
        return [relative] if os.path.isfile(real) else list(walk(self.root, relative))

    def blind_spots(self) -> list[BlindSpot]:
        """What no search of it can see, whatever is sought. This lists every folder."""
        folder_walk = Walk(self.root)
        deque(folder_walk.folders(), 0)
        return folder_walk.blind_spots()

    def learn(self, paths: Iterable[str]) -> None:
        """Find how a listing's paths map to the checkout. Call it with each new lot of paths, before `resolve`."""
        foreign = [path for path in dict.fromkeys(paths) if not path.startswith(self._prefix)]
        sample = [split(path) for path in foreign[:: len(foreign) // _SAMPLE + 1]]
        with self._learning:
            self._rewrites = self._prefixes.learn(sample, self._rewrites or ())

    def resolve(self, listed: str) -> str | None:
        """The file that a listing calls `listed`, relative to the root; None if the checkout lacks it."""
        if listed.startswith(self._prefix):
            return self._relative(listed)
        # A colon or a backslash may be part of the name.
        if (":" in listed or "\\" in listed) and (found := self._relative(listed)):
            return found
        path = split(listed)
        rewrites = self._prefixes.learn([path], ()) if self._rewrites is None else self._rewrites
        readings = [rewrite.of(path) for rewrite in rewrites if rewrite.applies_to(path)]
        return next(filter(None, map(self._relative, readings or [listed])), None)

    def _relative(self, path: str) -> str | None:
        real = self._real(path, self._real_folder)
        return None if real is None else real[len(self._prefix) :].replace(os.sep, "/")

    def _real(self, path: str, real_folder: Callable[[str], str] = os.path.realpath) -> str | None:
        """Where `path` leads, if that is a regular file inside the root."""
        joined = os.path.join(self._prefix, path)
        try:
            mode = os.lstat(joined).st_mode
            if stat.S_ISLNK(mode):
                real = os.path.realpath(joined)
                mode = os.stat(real).st_mode
            else:
                folder, name = os.path.split(joined)
                real = os.path.join(real_folder(folder), name)
        except (OSError, ValueError):
            return None
        return real if stat.S_ISREG(mode) and real.startswith(self._prefix) else None


def default_root(paths: Sequence[str], listing_folder: Path | None) -> Path | None:
    """The first of the current directory, its repository's top and the listing's folder that holds `paths`.

    `paths` is a sample. A listing with no paths gets only an enclosing repository.
    """
    here = current_directory()
    top = next(iter(repositories_around(here)), None) if here else None
    if not paths:
        return top
    best, most = None, len(paths) // 10  # a stray `Makefile` does not make a checkout
    for folder in dict.fromkeys(folder for folder in (here, top, listing_folder) if folder):
        checkout = Checkout(folder)
        checkout.learn(paths)
        found = sum(checkout.resolve(path) is not None for path in paths)
        # A later folder takes over only with more of the files, as the top does for a listing with `../`.
        if found > most:
            best, most = checkout.root, found
    return best


def prefix_of(folder: Path, top: Path) -> str:
    """What a path from `folder` lacks to be one from `top`. Empty unless `folder` is below `top`."""
    return "".join(f"{part}/" for part in folder.relative_to(top).parts) if folder.is_relative_to(top) else ""
