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
    real, bound = Path(os.path.realpath(path)), Path(os.path.realpath(folder))
    if real.is_relative_to(bound):
        return True
    try:  # where case is ignored, as on macOS, one folder has many spellings
        return Path(*real.parts[: len(bound.parts)]).samefile(bound)
    except OSError:
        return False


@contextmanager
def replacing(path: Path | str, durable: bool = False) -> Iterator[BinaryIO]:
    """A file that becomes `path` if the block ends well. Raises OSError.

    A symbolic link is followed, and stays; other hard links keep the old content. The owner, group, mode, access list
    and extended attributes stay. A file is refused if they cannot, or if this user may not write it. Writers take
    turns at one draft name, so the next write clears what a killed one left. If `durable`, the file is on the disk
    when the block ends.
    """
    target = os.path.realpath(path) if os.path.islink(path) else os.fspath(path)
    old = _replaceable(target)
    with _held_draft(target, old) as fd:
        with _filling(fd, target, old) as file:
            yield file
        if durable:
            os.fsync(fd)
        os.replace(_draft_of(target), target)
    if durable:
        with suppress(OSError), ExitStack() as closing:  # not every file system can
            closing.callback(os.close, folder := os.open(os.path.dirname(target) or ".", os.O_RDONLY))
            os.fsync(folder)


class Draft:
    """`replacing` in two steps, so that many files can be written out before the first is replaced.

    `target` is no symbolic link. A draft holds no descriptor. Making one raises OSError, and so does replacing.
    """

    def __init__(self, target: str, data: bytes) -> None:
        self._target, self._path = target, _draft_of(target)
        old = _replaceable(target)
        with _held_draft(target, old) as fd:
            with _filling(fd, target, old) as file:
                file.write(data)
            self._stamp = stamp(fd)

    def replace_target(self) -> None:
        if stamp(self._path) != self._stamp:
            raise OSError(errno.EBUSY, "another program changed or removed its draft")
        os.replace(self._path, self._target)

    def discard(self) -> None:
        with suppress(OSError):
            if stamp(self._path) == self._stamp:
                os.unlink(self._path)


def _replaceable(target: str) -> os.stat_result | None:
    """The status of a file that may be replaced, or None if there is no file."""
    from xreftui.runtime.access import check_writable  # not above: most runs replace no file

    try:
        status = os.stat(target)
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "Not a regular file", target)
    check_writable(target, status)
    return status


@contextmanager
def _held_draft(target: str, old: os.stat_result | None) -> Iterator[int]:
    """An empty draft, which is locked during the block and removed if that fails."""
    draft = _draft_of(target)
    try:
        fd = _fresh_draft(draft, 0o600 if old else 0o666)
    except PermissionError as error:
        cause = "another user's draft of it is in the way" if os.path.lexists(draft) else "its folder is not writable"
        raise PermissionError(error.errno, f"{error.strerror}: {cause}", target) from error
    try:
        yield fd
    except BaseException:
        with suppress(FileNotFoundError):
            os.unlink(draft)
        raise
    finally:
        os.close(fd)


@contextmanager
def _filling(fd: int, target: str, old: os.stat_result | None) -> Iterator[BinaryIO]:
    """At no moment is the draft open to anyone whom `target` keeps out."""
    from xreftui.runtime.access import copy_access

    if old:
        copy_access(target, old, fd)
    with open(fd, "wb", io.DEFAULT_BUFFER_SIZE, closefd=False) as file:
        yield file
    if old:
        os.fchmod(fd, stat.S_IMODE(old.st_mode))


def clear_draft(target: str) -> None:
    """Remove what a writer of `target` that was killed has left."""
    if os.path.lexists(draft := _draft_of(target)):
        with suppress(OSError), ExitStack() as closing:
            closing.callback(os.close, _fresh_draft(draft, 0o600))
            os.unlink(draft)


def _draft_of(target: str) -> str:
    folder, slash, name = target.rpartition("/")
    return f"{folder}{slash}.{os.fsdecode(os.fsencode(name)[-200:])}{DRAFT_SUFFIX}"


def _fresh_draft(draft: str, mode: int) -> int:
    """A locked descriptor. The file is new: one that lay there may be a link to anything."""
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
                if os.path.samestat(os.fstat(fd), os.stat(draft)):
                    if ours:
                        return fd
                    os.unlink(draft)
        except BaseException:
            os.close(fd)
            raise
        os.close(fd)
