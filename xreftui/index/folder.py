"""Where a checkout's index lives in the cache, and which other indexes must make room for it."""

import fcntl
import hashlib
import importlib.util
import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs

MOST_BYTES = 4 << 30  # of all indexes together, and so of each
_PACKAGE = Path(__file__).parent.parent
_SYNTAX = _PACKAGE / "syntax"


@cache
def format_version() -> str:
    """Changes with the code that decides what is stored, so that no number has to be remembered."""
    files = [*_PACKAGE.glob("languages/c/reading/*.py"), _PACKAGE / "model" / "languages.py"]
    files += [_SYNTAX / name for name in ("facts.py", "hashing.py", "prepare.py", "recovery.py", "roles.py")]
    stored = [_PACKAGE / "index" / name for name in ("database.py", "roles.py", "segment.py", "survey.py")]
    stored += [_PACKAGE / "checkout" / "paths" / name for name in ("ignore.py", "rules.py", "tracked.py")]
    return _digest([*files, *stored], sys.implementation.cache_tag)


@cache
def grammars_version() -> str:
    """The same for the languages that tree-sitter reads, so that a new grammar costs only their files."""
    spec = importlib.util.find_spec("tree_sitter")
    installed = os.listdir(Path(spec.origin).parent.parent) if spec and spec.origin else []
    wheels = sorted(name for name in installed if name.startswith("tree_sitter") and name.endswith("-info"))
    readers = set(_PACKAGE.glob("languages/*/**/*.py")).difference(_PACKAGE.glob("languages/c/**/*.py"))
    return _digest([*_SYNTAX.glob("*.py"), *readers], " ".join(wheels))


@cache
def meaning_version() -> str:
    """The same for the code that decides what a use means, and how that is told."""
    folders = ("analysis", "languages", "model", "semantics", "source", "syntax")
    files = [file for folder in folders for file in (_PACKAGE / folder).rglob("*.*") if file.suffix in (".py", ".txt")]
    return _digest(files, grammars_version())


def _digest(files: Iterable[Path], more: str) -> str:
    return hashlib.sha256(b"".join([*map(Path.read_bytes, sorted(files)), more.encode()])).hexdigest()[:8]


def nearest_indexed(folder: Path) -> Path | None:
    """The nearest folder from `folder` upwards that has an index, even one that another version has built."""
    try:
        names = os.listdir(_indexes_folder())
    except OSError:
        return None
    indexed = {name.partition("-")[0] for name in names}
    return next((root for root in (folder, *folder.parents) if _name_of(root) in indexed), None)


def _indexes_folder() -> Path:
    return platformdirs.user_cache_path("xreftui") / "index"


def _name_of(root: Path) -> str:
    return hashlib.sha256(os.fsencode(root)).hexdigest()[:16]


class Folder:
    """Holds the database, and a file that names the root. That is locked, shared, by all who have the index open."""

    def __init__(self, root: Path) -> None:
        self._root = os.fsencode(root)
        name = f"{_name_of(root)}-{format_version()}"
        self.path = _indexes_folder() / name
        self.database = self.path / "index.sqlite"
        self._held: list[int] = []

    def hold(self) -> None:
        """Create it if need be, mark it as used, and keep it from being removed. Raises OSError."""
        self.path.mkdir(0o700, parents=True, exist_ok=True)
        self._held.append(fd := os.open(self.path / "root", os.O_RDWR | os.O_CREAT, 0o600))
        fcntl.flock(fd, fcntl.LOCK_SH)
        os.write(fd, self._root)

    def release(self) -> None:
        while self._held:
            os.close(self._held.pop())

    def discard_database(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self.database}{suffix}").unlink(missing_ok=True)

    def make_room(self) -> None:
        """Remove the indexes of checkouts that are gone, and beyond MOST_BYTES those that were used longest ago."""
        shutil.rmtree(self.path.parent.with_name("syntax"), ignore_errors=True)  # the cache of version 0.1
        used = []
        for folder in self.path.parent.glob("*-*"):
            with suppress(OSError):
                size = sum(file.stat().st_size for file in folder.iterdir())
                used.append((folder == self.path, (folder / "root").stat().st_mtime, size, folder))
        room = MOST_BYTES
        for _, _, size, folder in sorted(used, reverse=True):
            with suppress(OSError), open(folder / "root", "r+b") as named:
                room -= size
                if room < 0 or not os.path.isdir(named.read()):
                    fcntl.flock(named, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
                    room += size
