"""Knows which files a checkout has now, and their stamps, as cheaply as it can. For one thread at a time.

With a watch, only what the system reports is looked at. Without, every file is; but the folders are listed again
only if a *guard* has changed: a folder, or an ignore file. Either way they are listed again when git comes to track
other files.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xreftui.checkout.paths.ignore import Walk, rules_at_top
from xreftui.checkout.paths.rules import RULE_FILES
from xreftui.checkout.paths.tracked import Tracked, index_stamp_of, tracked_in
from xreftui.index.segment import stamp_of
from xreftui.model.blind_spots import BlindSpot
from xreftui.runtime.files import DRAFT_SUFFIX
from xreftui.runtime.pace import Pace

if TYPE_CHECKING:
    from xreftui.index.watch import Watch

_UNSETTLED_SECONDS = 2.0  # a guard that changed so lately may change again and keep its stamp
_STEP = 512


class Layout(NamedTuple):
    """What a walk found. It holds while the guards keep their stamps."""

    paths: str  # joined by NUL
    guards: dict[str, int]  # a folder's path ends in a slash
    rules: str  # those that come from outside the root too
    repositories: dict[str, tuple[tuple[int, ...], int, str]]  # by top, as `_summary` gives them
    blind_spots: list[tuple[str | None, str]]


class Survey:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.layout: Layout | None = None
        self.stamps: dict[str, int] = {}  # in path order
        self.changes = 0  # rises whenever those change
        self.wants_watch = False
        self._watch: Watch | None = None

    def close(self) -> None:
        self.wants_watch = False
        if self._watch:
            self._watch.close()
            self._watch = None

    @property
    def blind_spots(self) -> list[BlindSpot]:
        """Those of the whole checkout, as of the last `refresh`."""
        return [BlindSpot(*spot) for spot in self.layout.blind_spots] if self.layout else []

    def refresh(self) -> None:
        rules = rules_at_top(self._root)
        has_same_rules = self._tracks_the_same() and self.layout is not None and self.layout.rules == rules
        if self._watch and self._take_in(self._watch.changes()) and has_same_rules:
            return
        layout = self.layout
        self._watch_folders([guard for guard in layout.guards if guard.endswith("/")] if layout else [])
        if not layout or not has_same_rules or self._stamped(list(layout.guards)) != layout.guards:
            self.layout = layout = self._walk(rules)
        stamps = self._stamped(layout.paths.split("\0") if layout.paths else [])
        self.changes += stamps != self.stamps
        self.stamps = stamps

    def _tracks_the_same(self) -> bool:
        """Git rewrites its index for many reasons, so one that has changed is listed and compared."""
        if not self.layout:
            return False
        repositories = dict(self.layout.repositories)
        for top, (index_stamp, checksum, failure) in self.layout.repositories.items():
            if failure or tuple(index_stamp_of(top) or ()) != index_stamp:
                tracked = tracked_in(top)
                if (tracked.checksum, tracked.failure) != (checksum, failure):
                    return False
                repositories[top] = _summary(tracked)
        self.layout = self.layout._replace(repositories=repositories)
        return True

    def _take_in(self, changed: dict[str, bool] | None) -> bool:
        """False if the folders have to be listed again."""
        if changed is None:
            return False
        stamps = self._stamped(list(changed))
        for path, may_be_new in changed.items():
            if path.rpartition("/")[2] in RULE_FILES or (may_be_new and os.path.islink(self._root / path)):
                return False
            if path in self.stamps and path in stamps:
                self.stamps[path] = stamps[path]
                self.changes += 1
            elif path in self.stamps or (may_be_new and path in stamps and not _is_scratch_file(path)):
                return False
        return True

    def _walk(self, rules: str) -> Layout:
        settled, pace = time.time() - _UNSETTLED_SECONDS, Pace()
        guards, top = {}, f"{self._root}/"

        def before_listing(folder: str) -> None:
            self._watch_folders([folder])
            pace.breathe()
            for guard in (
                folder or "./",
                *(folder + name for name in RULE_FILES if os.access(top + folder + name, os.F_OK)),
            ):
                with suppress(OSError):
                    status = os.stat(top + guard)
                    guards[guard] = stamp_of(status) if status.st_ctime < settled else 0

        walk = Walk(self._root, "", before_listing)
        paths = "\0".join(walk.files())
        repositories = {top: _summary(tracked) for top, tracked in walk.repositories.items()}
        return Layout(paths, guards, rules, repositories, [(spot.path, spot.cause) for spot in walk.blind_spots()])

    def _watch_folders(self, folders: list[str]) -> None:
        if self.wants_watch:
            from xreftui.index.watch import Watch

            try:
                self._watch = self._watch or Watch(self._root)
                for folder in folders:
                    self._watch.add(folder.removeprefix("./"))
            except OSError:
                self.close()

    def _stamped(self, paths: list[str]) -> dict[str, int]:
        """Those that exist."""
        stamps, pace, stat = {}, Pace(), os.stat
        with suppress(OSError):
            top = os.open(self._root, os.O_RDONLY | os.O_DIRECTORY)
            for start in range(0, len(paths), _STEP):
                pace.breathe()
                for path in paths[start : start + _STEP]:
                    try:  # noqa: SIM105 (`suppress` would add a third to the time)
                        stamps[path] = stamp_of(stat(path, dir_fd=top))
                    except OSError:
                        pass
            os.close(top)
        return stamps


def _is_scratch_file(path: str) -> bool:
    """Whether it is an editor's swap file or a rewrite's draft. They come and go often, and are never searched."""
    return os.path.basename(path).startswith(".") and path.endswith((".swp", ".swo", ".swx", DRAFT_SUFFIX))


def _summary(tracked: Tracked) -> tuple[tuple[int, ...], int, str]:
    return tuple(tracked.index_stamp or ()), tracked.checksum, tracked.failure
