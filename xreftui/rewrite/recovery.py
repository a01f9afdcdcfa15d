"""What a later run makes of a rewrite or an undo that was killed, or ran out of room."""

import shlex
from contextlib import suppress
from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.rewrite.journal import Journal, Record, State
from xreftui.rewrite.lock import sole_writer
from xreftui.rewrite.text import SourceFile
from xreftui.runtime.files import clear_draft
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import plural


class CutShort(NamedTuple):
    """A rewrite that did not come to its end."""

    journal: Journal
    applied: list[str]

    @property
    def extent(self) -> str:
        return f"{self.journal.title} is applied to {len(self.applied):,} of {plural(self.journal.files, 'file')}"

    def __str__(self) -> str:
        paths = ", ".join(self.applied if len(self.applied) <= 5 else [*self.applied[:3], "…", self.applied[-1]])
        command = f"xreftui --undo --root {shlex.quote(str(self.journal.root))}"
        return f"a rewrite was cut short: {self.extent} ({paths}); `{command}` takes it back"


def cut_short(checkout: Checkout) -> list[CutShort]:
    """Drafts that they left are cleared. One that no file holds any of is forgotten."""
    unfinished = []
    for journal in Journal.of(checkout, [State.PARTIAL]):
        # If another run has the lock, it may be at work on this very journal.
        with suppress(XreftuiError, OSError), sole_writer(Checkout(journal.root), wait=False):
            if journal.state is not State.PARTIAL:
                continue
            contents = journal.read()
            applied = _applied(journal, contents.records)
            if applied or contents.damaged:
                unfinished.append(CutShort(journal, applied))
            else:
                journal.remove()
    return unfinished


def _applied(journal: Journal, records: list[Record]) -> list[str]:
    """The files that hold the change, or may: one that cannot be read today may come back."""
    find, applied = Checkout(journal.root).finder(), []
    for record in paced(records):
        with suppress(XreftuiError):
            file = SourceFile(find(record.path))
            clear_draft(file.real)
            if all(file[line] == old for line, old, _ in record.lines):
                continue
        applied.append(record.path)
    return applied
