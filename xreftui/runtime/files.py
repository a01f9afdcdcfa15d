"""Telling that a file has changed, and replacing one whole or not at all."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

DRAFT_SUFFIX = ".xreftui-draft"


class Stamp(NamedTuple):
    """Differs once a file is written to or replaced, even by a program that sets its time back."""

    inode: int
    size: int
    modified_ns: int
    changed_ns: int


def stamp(file: Path | str | int) -> Stamp | None:
    """Of a path or an open descriptor. None if there is no such file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return Stamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def current_directory() -> Path | None:
    """None if it has been deleted."""
    try:
        return Path.cwd()
    except OSError:
        return None


def is_within(path: Path | str, folder: Path | str) -> bool:
    """Whether `path` leads into `folder`, once all links are followed."""
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block ends well. Raises OSError.

    A symbolic link is followed, and stays. The permissions stay too, and the owner and group where that is allowed;
    other hard links keep the old content. Writers take turns at one draft name, so the next write clears what a
    killed one left. If `durable`, the file is on the disk when the block ends.
    """
    target = Path(os.path.realpath(path))
    old = target.stat() if os.path.lexists(target) else None
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    draft = target.with_name(f".{os.fsdecode(os.fsencode(target.name)[-200:])}{DRAFT_SUFFIX}")
    with _fresh_draft(draft, 0o600 if old else 0o666) as fd:
        try:
            with open(fd, "wb", closefd=False) as file:
                yield file
            if old:
                for owner in ((-1, old.st_gid), (old.st_uid, -1)):
                    with suppress(OSError):
                        os.fchown(fd, *owner)
                os.fchmod(fd, stat.S_IMODE(old.st_mode))
            if durable:
                os.fsync(fd)
            draft.replace(target)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
    if durable:
        with suppress(OSError), ExitStack() as closing:  # not every file system can
            closing.callback(os.close, folder := os.open(target.parent, os.O_RDONLY))
            os.fsync(folder)


@contextmanager
def _fresh_draft(draft: Path, mode: int) -> Iterator[int]:
    """Only a file that this call made is written to: one that lay there may be a link to anything."""
    while True:
        try:
            fd, ours = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), True
        except FileExistsError:
            try:
                if draft.is_symlink():
                    draft.unlink()
                fd, ours = os.open(draft, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK), False
            except FileNotFoundError:
                continue
        try:
            fcntl.flock(fd, fcntl.LOCK_EX)
            if stamp(fd) != stamp(draft):  # another writer has finished with it, or cleared it
                continue
            if ours:
                yield fd
                return
            draft.unlink()
        finally:
            os.close(fd)
