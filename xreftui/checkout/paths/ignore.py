"""Lists the files that a search covers, passing over what `rules` leave out, and notes the parts it cannot see."""

import errno
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from xreftui.checkout.paths.rules import Rules, rules_above
from xreftui.checkout.paths.tracked import Tracked
from xreftui.model.blind_spots import ABSENT_SUBMODULE, BlindSpot
from xreftui.model.errors import reason
from xreftui.runtime.printable import plural


class Walk:
    """One pass over the folder `under`. Paths are relative to `root`, and come in path order.

    A folder is named as the prefix of its files' paths. `entering` is given each one before it is listed.
    """

    def __init__(self, root: Path, under: str = "", entering: Callable[[str], None] | None = None) -> None:
        self._root, self._under, self._entering = root, under, entering
        self._prefix = os.path.join(root, "")
        self.repositories: dict[str, Tracked] = {}  # those met so far, by their tops
        self._unreadable: list[BlindSpot] = []

    def files(self) -> Iterator[str]:
        return (path for path, _ in self._descend(with_files=True) if path and not path.endswith("/"))

    def folders(self) -> Iterator[tuple[str, Rules]]:
        """Each with the rules for its entries."""
        return self._descend(with_files=False)

    def blind_spots(self) -> list[BlindSpot]:
        """Those of the folders that have been walked."""
        of_repositories = (spot for tracked in self.repositories.values() for spot in self._blind_spots_of(tracked))
        return [*self._unreadable, *of_repositories]

    def _descend(self, with_files: bool) -> Iterator[tuple[str, Rules]]:
        outer_rules = rules_above(self._root, self._under)
        pending = [(os.path.join(self._root / self._under, ""), outer_rules)] if outer_rules else []
        while pending:
            path, rules = pending.pop()
            if path.endswith("/"):
                if (entries := self._entries(path)) is None:
                    continue
                rules = rules.inside(path, set(entries))
                yield path[len(self._prefix) :], rules
                self.repositories.update((repository.top, repository.tracked) for repository in rules.repositories)
                for name in sorted(entries, reverse=True):
                    is_folder = entries[name].is_dir(follow_symlinks=False)
                    wanted = is_folder or (with_files and entries[name].is_file(follow_symlinks=False))
                    if wanted and not rules.skip(path + name, is_folder):
                        pending.append((path + name + "/" * is_folder, rules))
            else:
                yield path[len(self._prefix) :], rules

    def _entries(self, folder: str) -> dict[str, os.DirEntry[str]] | None:
        relative = folder[len(self._prefix) :]
        if self._entering:
            self._entering(relative)
        try:
            with os.scandir(folder + ".") as scan:  # the dot fails where names can be listed, but not opened
                return {entry.name: entry for entry in scan}
        except OSError as error:
            if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                self._unreadable.append(BlindSpot(relative or "./", f"cannot be read ({reason(error)})"))
            return None

    def _blind_spots_of(self, tracked: Tracked) -> Iterator[BlindSpot]:
        def in_root(paths: tuple[str, ...]) -> Iterator[str]:
            return (tracked.top + path for path in paths if (tracked.top + path).startswith(self._prefix))

        if tracked.failure:
            yield self._of_repository(tracked, f"may track files that were not searched ({tracked.failure})")
        absent = [path for path in in_root(tracked.skip_worktree) if not os.path.lexists(path)]
        if absent:
            example = absent[0][len(self._prefix) :]
            yield self._of_repository(tracked, f"is sparse, and lacks {plural(len(absent), 'file')} such as {example}")
        for submodule in sorted(set(in_root(tracked.submodules)).difference(absent)):
            if _is_empty_or_missing(submodule):
                yield BlindSpot(submodule[len(self._prefix) :], ABSENT_SUBMODULE)

    def _of_repository(self, tracked: Tracked, cause: str) -> BlindSpot:
        if nested := tracked.top[len(self._prefix) :]:
            return BlindSpot(nested, cause)
        return BlindSpot(None, f"the checkout {cause}")


def walk(root: Path, under: str = "") -> Iterator[str]:
    """The regular files that a search covers below the folder `under`, relative to `root`, in path order."""
    return Walk(root, under).files()


def is_left_out(root: Path, folder: str) -> bool:
    """Whether a search of `root` passes over that folder of it."""
    return rules_above(root, folder) is None


def why_no_files(root: Path, under: str = "") -> str | None:
    """None if a search of `under` covers any file."""
    if (root / under).is_file() or next(walk(root, under), None):
        return None
    is_empty = not any(names for _, _, names in os.walk(root / under))
    cause = "" if is_empty else ": all are hidden, or left out by .gitignore or another ignore file"
    return f"there are no files to search in {root / under}{cause}"


def rules_at_top(root: Path) -> str:
    """The rules for the root's own entries, among them all that come from outside it, as a text to compare."""
    return next((rules.as_text() for _, rules in Walk(root).folders()), "")


def _is_empty_or_missing(folder: str) -> bool:
    try:
        return not os.listdir(folder)
    except OSError as error:
        return error.errno == errno.ENOENT
