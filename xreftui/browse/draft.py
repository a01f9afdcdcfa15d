"""The file in which the user edits rows as text. It stays on disk until what was typed in it has been applied."""

import tempfile
from pathlib import Path

from xreftui.rewrite.journal import rewrites_folder
from xreftui.rewrite.plan import Plan
from xreftui.rewrite.rows_as_text import RowsAsText
from xreftui.runtime.spans import Ints


class Draft:
    def __init__(self, refs: Ints, rows: RowsAsText) -> None:
        self.refs, self._rows = refs, rows
        rewrites_folder().mkdir(0o700, parents=True, exist_ok=True)
        fd, name = tempfile.mkstemp(".txt", "rows-", rewrites_folder())
        self.file = Path(name)
        with open(fd, "wb") as out:
            out.write(rows.text)

    @property
    def is_untouched(self) -> bool:
        return not self.file.exists() or self.file.read_bytes() == self._rows.text

    def plan(self) -> Plan:
        return self._rows.plan(self.file.read_bytes())

    def remove(self) -> None:
        self.file.unlink(missing_ok=True)
