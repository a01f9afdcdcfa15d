"""What a later run makes of a rewrite that was killed, or ran out of room."""

import shlex
from contextlib import suppress
from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.rewrite.journal import Journal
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
    found = []
    for journal in Journal.of(checkout, partial=True):
        with suppress(XreftuiError, OSError), journal.locked():  # or else another run is still at work on it
            if applied := _applied(journal):
                found.append(CutShort(journal, applied))
            else:
                journal.remove()
    return found


def _applied(journal: Journal) -> list[str]:
    find, applied = Checkout(journal.root).finder(), []
    for record in paced(journal.read()[0]):
        with suppress(XreftuiError):
            file = SourceFile(find(record.path))
            clear_draft(file.real)
            applied += [record.path] * any(file[line] != old for line, old, _ in record.lines)
    return applied
