"""Applying a plan and undoing it. Each file is replaced whole, after the journal has been told how."""

import errno
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.rewrite.journal import Journal, Record
from xreftui.rewrite.plan import Edit, Plan, new_lines
from xreftui.rewrite.text import FileText, SourceFile
from xreftui.runtime.files import Stamp, clear_draft, replacing, stamp
from xreftui.runtime.pace import paced

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Written(NamedTuple):
    path: str
    lines: list[tuple[int, bytes, bytes]]  # the number, the text before and the text now
    before: Stamp
    after: Stamp | None


@dataclass
class Outcome:
    written: list[Written] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)  # by an undo, or before it
    failures: list[str] = field(default_factory=list)
    is_cut_short: bool = False


def still_standing(file: FileText, edits: list[Edit]) -> list[Edit]:
    """Those whose line holds the text that was shown. The others are left."""
    length, alike = len(file), Counter[bytes]()
    for edit in edits:
        start, end = file.span(edit.line)
        if file.data[start:end] != edit.old or edit.line > length:
            edit.leave("the line has changed since it was shown")
        elif start != edit.layout[0] and length != edit.layout[1]:
            alike = alike or Counter(file[line] for line in range(1, length + 1))
            if alike[edit.old] > 1:
                edit.leave("lines have moved since it was shown, and several are alike")
    return [edit for edit in edits if edit.taken]


def apply(plan: Plan, journal: Journal, progress: Callable[[int], None]) -> Outcome:
    """Afterwards, the edits that are still taken are those that were made. A lack of room ends the work."""
    outcome, find = Outcome(), plan.checkout.finder()
    for count, (path, edits) in enumerate(paced(plan.by_file().items())):
        progress(count)
        try:
            if outcome.is_cut_short:
                raise XreftuiError("the rewrite stopped before this file")
            file = SourceFile(find(path))
            if new := new_lines(still_standing(file, edits)):
                olds = {edit.line: edit.old for edit in edits}
                data, lines = file.changed(new), [(line, olds[line], text) for line, text in new.items()]
                journal.add(Record(path, _digest(data), lines))
                outcome.written.append(_write(file, path, data, lines))
        except (XreftuiError, OSError) as error:
            why = reason(error) if isinstance(error, OSError) else str(error)
            if isinstance(error, OSError):
                outcome.failures.append(f"cannot rewrite {path}: {why}")
                outcome.is_cut_short = error.errno in _NO_ROOM
            for edit in edits:
                edit.leave(why)
    return outcome


def undo(checkout: Checkout, records: list[Record]) -> Outcome:
    """A file that was never rewritten, or has been put back already, is passed over."""
    outcome, find = Outcome(), checkout.finder()
    for record in paced(records):
        try:
            file = SourceFile(find(record.path))
            if _digest(file.raw) == record.digest:
                data = file.changed({line: old for line, old, _ in record.lines})
                lines = [(line, new, old) for line, old, new in record.lines]
                outcome.written.append(_write(file, record.path, data, lines))
            elif _digest(file.changed({line: new for line, _, new in record.lines})) == record.digest:
                clear_draft(file.real)
            else:
                raise XreftuiError("it has changed since")
            outcome.restored.append(record.path)
        except (XreftuiError, OSError) as error:
            why = reason(error) if isinstance(error, OSError) else error
            outcome.failures.append(f"{record.path} is not undone: {why}")
            outcome.is_cut_short |= isinstance(error, OSError) and error.errno in _NO_ROOM
    return outcome


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]


def _write(file: SourceFile, path: str, data: bytes, lines: list[tuple[int, bytes, bytes]]) -> Written:
    read = Stamp.of(file.status)
    with replacing(file.real) as draft:
        draft.write(data)
        draft.flush()
        if stamp(file.real) != read:
            raise XreftuiError("another program wrote to the file meanwhile")
    return Written(path, lines, read, stamp(file.real))
