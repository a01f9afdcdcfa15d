"""Telling that a file has changed, and replacing one whole or not at all."""

import errno
import fcntl
import io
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

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        return cls(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def stamp(file: Path | str | int) -> Stamp | None:
    """Of a path or an open descriptor. None if there is no such file."""
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return Stamp.of(status)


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
def replacing(path: Path | str, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block ends well. Raises OSError.

    A symbolic link is followed, and stays. The permissions stay too, and the owner, group and extended attributes
    where that is allowed; other hard links keep the old content. Writers take turns at one draft name, so the next
    write clears what a killed one left. If `durable`, the file is on the disk when the block ends.
    """
    target, old = os.path.realpath(path) if os.path.islink(path) else os.fspath(path), None
    with suppress(FileNotFoundError):
        old = os.stat(target)
    if old and not stat.S_ISREG(old.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    draft = _draft_of(target)
    fd, new = _fresh_draft(draft, 0o600 if old else 0o666)
    try:
        with open(fd, "wb", io.DEFAULT_BUFFER_SIZE, closefd=False) as file:
            yield file
        if old:
            for owner in ((-1, old.st_gid), (old.st_uid, -1)) if (old.st_uid, old.st_gid) != new else ():
                with suppress(OSError):
                    os.fchown(fd, *owner)
            with suppress(OSError, AttributeError):  # Linux has them, and keeps access lists there
                for name in os.listxattr(target):
                    os.setxattr(fd, name, os.getxattr(target, name))
            os.fchmod(fd, stat.S_IMODE(old.st_mode))
        if durable:
            os.fsync(fd)
        os.replace(draft, target)
    except BaseException:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise
    finally:
        os.close(fd)
    if durable:
        with suppress(OSError), ExitStack() as closing:  # not every file system can
            closing.callback(os.close, folder := os.open(os.path.dirname(target) or ".", os.O_RDONLY))
            os.fsync(folder)


def clear_draft(target: str) -> None:
    """Remove what a writer of `target` that was killed has left."""
    if os.path.lexists(draft := _draft_of(target)):
        with suppress(OSError), ExitStack() as closing:
            closing.callback(os.close, _fresh_draft(draft, 0o600)[0])
            os.unlink(draft)


def _draft_of(target: str) -> str:
    folder, slash, name = target.rpartition("/")
    return f"{folder}{slash}.{os.fsdecode(os.fsencode(name)[-200:])}{DRAFT_SUFFIX}"


def _fresh_draft(draft: str, mode: int) -> tuple[int, tuple[int, int]]:
    """A locked descriptor, with its owner and group. The file is new: one that lay there may be a link to anything."""
    while True:
        try:
            fd, ours = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), True
        except FileExistsError:
            try:
                if os.path.islink(draft):
                    os.unlink(draft)
                fd, ours = os.open(draft, os.O_RDWR | os.O_NOFOLLOW | os.O_NONBLOCK), False
            except FileNotFoundError:
                continue
        try:
            fcntl.flock(fd, fcntl.LOCK_EX)
            with suppress(FileNotFoundError):
                # Or else another writer has finished with it, or cleared it.
                if os.path.samestat(status := os.fstat(fd), os.stat(draft)):
                    if ours:
                        return fd, (status.st_uid, status.st_gid)
                    os.unlink(draft)
        except BaseException:
            os.close(fd)
            raise
        os.close(fd)
