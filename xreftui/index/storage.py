"""Gives threads a database that works, whatever has happened to the cache folder."""

import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from xreftui.index import folder
from xreftui.index.database import FAILURES, Database
from xreftui.index.folder import Folder, grammars_version
from xreftui.model.errors import XreftuiError, reason

Result = TypeVar("Result")

MOST_BYTES_IN_MEMORY = 1 << 30
_NOT_DAMAGE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_PERM")


class Storage:
    """A damaged database is replaced by an empty one, and one that cannot be written by one in memory."""

    def __init__(self, root: Path) -> None:
        self.folder = Folder(root)
        self.refusal = ""  # why it cannot be kept on disk
        self.notices: list[str] = []  # what went wrong, for whoever can tell the user
        self._database: Database | None = None
        self._lock = threading.RLock()
        self._closed = False

    @property
    def in_memory(self) -> bool:
        return bool(self.refusal)

    def exists(self) -> bool:
        try:
            return not self._closed and (self._database is not None or self.folder.database.exists())
        except OSError:
            return False

    def is_whole(self) -> bool:
        """Whether every file has been read once."""
        return self.exists() and bool(self.use(lambda database: database.note("whole")))

    def tell(self, warn: Callable[[str], None]) -> None:
        notices, self.notices = self.notices, []
        for notice in dict.fromkeys(notices):
            warn(notice)

    def use(self, work: Callable[[Database], Result]) -> Result:
        """`work(database)`, alone. If the database fails, `work` is done again on the one that replaces it."""
        with self._lock:
            may_rebuild = True
            while not self._closed:
                try:
                    return work(self._database or self._open())
                except (OSError, *FAILURES) as error:
                    self._recover(error, may_rebuild)
                    may_rebuild = False
            raise XreftuiError("the index is closed")

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._shut()

    def _open(self) -> Database:
        if self.in_memory:
            self._database = Database(":memory:", MOST_BYTES_IN_MEMORY, grammars_version())
        else:
            self.folder.hold()
            self._database = Database(str(self.folder.database), folder.MOST_BYTES, grammars_version())
        return self._database

    def _shut(self) -> None:
        if self._database:
            self._database.close()
        self._database = None
        self.folder.release()

    def _recover(self, error: Exception, may_rebuild: bool) -> None:
        cause = reason(error) if isinstance(error, OSError) else str(error)
        if self.in_memory:
            raise XreftuiError(f"the index fits neither in the cache folder nor in memory: {cause}") from error
        self._shut()
        name = getattr(error, "sqlite_errorname", "") if isinstance(error, sqlite3.Error) else ""
        if may_rebuild and not isinstance(error, OSError) and not name.startswith(_NOT_DAMAGE):
            try:
                self.folder.discard_database()
                self.notices.append(f"the index was damaged ({cause}), and has to be built again")
                return
            except OSError as refusal:
                cause = reason(refusal)
        self.refusal = f"the index cannot be kept in {self.folder.path.parent}: {cause}"
        self.notices.append(self.refusal)
