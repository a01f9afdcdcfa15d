"""Hears from Linux which entries of some folders change. An event is queued before the change returns to its maker."""

import os
import re
from contextlib import suppress
from pathlib import Path

# Others, such as NFS, can be changed by another machine with no event here.
_LOCAL = re.compile(r"ext[234]|xfs|btrfs|bcachefs|f2fs|zfs|tmpfs|overlay")


class Watch:
    """Its methods raise OSError where the system cannot watch, or will watch no more."""

    def __init__(self, root: Path) -> None:
        try:
            from inotify_simple import INotify, flags  # type: ignore[import-untyped]
        except ImportError as error:  # it is installed on Linux alone
            raise OSError("this system has no inotify") from error
        if not _is_local(root):
            raise OSError("changes to this file system cannot be watched")
        self._entering = flags.CREATE | flags.MOVED_TO
        changing = flags.MODIFY | flags.CLOSE_WRITE | flags.ATTRIB | flags.DELETE | flags.MOVED_FROM | flags.MOVE_SELF
        self._watched = self._entering | changing
        self._of_folder = flags.ISDIR
        self._root = root
        self._events = INotify()
        self._folders: dict[int, str] = {}

    def close(self) -> None:
        self._events.close()

    def add(self, folder: str) -> None:
        """`folder` is the prefix of its files' paths."""
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):  # its parent tells of those
            self._folders[self._events.add_watch(f"{self._root}/{folder}", self._watched)] = folder

    def changes(self) -> dict[str, bool] | None:
        """The files that changed since the last call, and whether each may be new. None if that is not all."""
        changed: dict[str, bool] = {}
        is_all = True
        for event in self._events.read(timeout=0):
            if event.name and not event.mask & self._of_folder and event.wd in self._folders:
                path = self._folders[event.wd] + event.name
                changed[path] = changed.get(path, False) or bool(event.mask & self._entering)
            else:
                is_all = False
        return changed if is_all else None


def _is_local(root: Path) -> bool:
    """Whether the file system that holds `root` is, and all that are mounted inside it."""
    lines = os.fsdecode(Path("/proc/self/mounts").read_bytes()).splitlines()
    mounts = {Path(fields[1].replace("\\040", " ")): fields[2] for fields in map(str.split, lines)}
    holder = next((folder for folder in (root, *root.parents) if folder in mounts), None)
    inside = [kind for folder, kind in mounts.items() if folder == holder or folder.is_relative_to(root)]
    return holder is not None and all(map(_LOCAL.fullmatch, inside))
