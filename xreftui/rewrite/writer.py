"""Applying a plan to all of its files or to none, and undoing it. The caller holds `lock.sole_writer`.

Every file is checked, recorded in the journal and written out as a draft before the first is replaced. What is left
then is a rename for each, and if one of those fails, the files before it are put back.
"""

import errno
import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from hashlib import sha256
from typing import NamedTuple

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.rewrite.journal import Journal, Record, State
from xreftui.rewrite.plan import Edit, Plan, new_lines
from xreftui.rewrite.text import FileText, SourceFile
from xreftui.runtime.files import Draft, Stamp, clear_draft, stamp
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import plural

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NAMED = 5  # causes in one message; the rest are counted


class Written(NamedTuple):
    path: str
    lines: list[tuple[int, bytes, bytes]]  # the number, the text before and the text now
    before: Stamp
    after: Stamp | None
    moved: tuple[str, str] | None = None  # from and to


@dataclass
class Undone:
    written: list[Written] = field(default_factory=list)
    restored: list[str] = field(default_factory=list)  # by this undo, or before it
    failures: list[str] = field(default_factory=list)
    lacked_room: bool = False


class _Staged(NamedTuple):
    """A file whose new text lies ready beside it."""

    record: Record
    real: str
    status: os.stat_result  # when it was read
    draft: Draft


def still_standing(file: FileText, edits: list[Edit]) -> list[Edit]:
    """Those whose line holds the text that was shown. The others are left."""
    for edit, cause in _stale_edits(file, edits):
        edit.leave(cause)
    return [edit for edit in edits if edit.taken]


def _stale_edits(file: FileText, edits: list[Edit]) -> Iterator[tuple[Edit, str]]:
    length, alike = len(file), Counter[bytes]()
    for edit in edits:
        start, end = file.span(edit.line)
        if file.data[start:end] != edit.old or edit.line > length:
            yield edit, "the line has changed since it was shown"
        elif start != edit.layout[0] and length != edit.layout[1]:
            alike = alike or Counter(file[line] for line in range(1, length + 1))
            if alike[edit.old] > 1:
                yield edit, "lines have moved since it was shown, and several are alike"


def apply(plan: Plan, journal: Journal, progress: Callable[[int], None]) -> list[Written]:
    """Make every edit that is taken, or raise XreftuiError with the cause. `journal` is open for writing."""
    with ExitStack() as drafts:
        try:
            staged = _stage_all(plan, journal, progress, drafts)
        except XreftuiError as error:
            drafts.close()
            journal.remove()
            raise XreftuiError(f"nothing was changed: {error}") from error
        written, failure = _replace_all(staged)
        failure = failure or _move_all(plan.checkout, staged, written)
    if failure:  # the drafts are gone by now, which makes room
        raise XreftuiError(_roll_back(plan.checkout, journal, staged[: len(written)], failure))
    return written


def _stage_all(plan: Plan, journal: Journal, progress: Callable[[int], None], drafts: ExitStack) -> list[_Staged]:
    """Raises XreftuiError, which names the files that are refused."""
    find, staged, causes = plan.checkout.finder(), list[_Staged](), list[str]()
    paths_by_inode: dict[tuple[int, int], str] = {}
    for count, (path, edits) in enumerate(paced(plan.by_file().items())):
        progress(count)
        try:
            file = _checked(path, find(path), edits)
        except XreftuiError as error:
            causes.append(str(error))
            continue
        first_path = paths_by_inode.setdefault((file.status.st_dev, file.status.st_ino), path)
        if first_path != path and file.status.st_nlink == 1:  # as where case is ignored
            causes.append(f"{first_path} and {path} are one file")
            continue
        old, new = {edit.line: edit.old for edit in edits}, new_lines(edits)
        data = file.changed(new)
        lines, new_path = [(line, old[line], text) for line, text in new.items()], plan.new_path(path)
        record = Record(path, _digest(data), lines, new_path if new_path != path else "")
        if record.new_path and (cause := _why_immovable(plan.checkout, path, new_path)):
            causes.append(f"cannot move {path}: {cause}")
            continue
        journal.add(record)  # first, so that a later run can find the draft after a kill
        try:
            draft = Draft(file.real, data)
        except OSError as error:
            causes.append(f"cannot rewrite {path}: {reason(error)}")
            if error.errno in _NO_ROOM:
                break
            continue
        drafts.callback(draft.discard)
        staged.append(_Staged(record, file.real, file.status, draft))
    causes += [_changed_meanwhile(file) for file in paced(staged) if stamp(file.real) != Stamp.of(file.status)]
    if causes:
        raise XreftuiError(listed(causes))
    return staged


def _checked(path: str, real: str | None, edits: list[Edit]) -> SourceFile:
    """The file, if it is still as the diff showed it. Whether it may be written is for its draft to say."""
    try:
        file = SourceFile(real)
    except XreftuiError as error:
        raise XreftuiError(f"cannot rewrite {path}: {error}") from error
    if stale := next(_stale_edits(file, edits), None):
        edit, cause = stale
        raise XreftuiError(f"{path}:{edit.line}: {cause}")
    if file.status.st_nlink > 1 and not any("linked" in edit.doubts for edit in edits):
        raise XreftuiError(f"{path} has gained a hard link since it was shown, which would keep the old text")
    return file


def _replace_all(staged: list[_Staged]) -> tuple[list[Written], str]:
    """The files that were replaced, and why the next was not. It never pauses: the tree is half changed meanwhile."""
    written: list[Written] = []
    for file in staged:
        if not _is_as_read(file):
            return written, _changed_meanwhile(file)
        try:
            file.draft.replace_target()
        except OSError as error:
            return written, f"cannot rewrite {file.record.path}: {reason(error)}"
        written.append(Written(file.record.path, file.record.lines, Stamp.of(file.status), stamp(file.real)))
    return written, ""


def _move_all(checkout: Checkout, staged: list[_Staged], written: list[Written]) -> str:
    """Returns why a file was not moved. `written` hears of each that was."""
    for at, (path, _, _, new_path) in enumerate(file.record for file in staged):
        if new_path:
            try:
                _move(checkout, path, new_path)
            except (XreftuiError, OSError) as error:
                return f"cannot move {path}: {reason(error) if isinstance(error, OSError) else error}"
            written[at] = written[at]._replace(moved=(path, new_path))
    return ""


def _why_immovable(checkout: Checkout, path: str, new_path: str) -> str:
    """A file is moved only within its folder. Where case is ignored, the new name may lead to the file itself."""
    old, new = checkout.root / path, checkout.root / new_path
    if old.parent != new.parent or checkout.absolute(path) != old:
        return "it is a link, or its new path is in another folder"
    is_taken = os.path.lexists(new) and (new.name in os.listdir(new.parent) or not new.samefile(old))
    return f"{new_path} exists already" if is_taken else ""


def _move(checkout: Checkout, path: str, new_path: str) -> None:
    if cause := _why_immovable(checkout, path, new_path):
        raise XreftuiError(cause)
    os.rename(checkout.root / path, checkout.root / new_path)


def _is_as_read(file: _Staged) -> bool:
    then, now = Stamp.of(file.status), stamp(file.real)
    if now and file.status.st_nlink > 1:  # replacing another of its names has moved its time of change
        now = now._replace(changed_ns=then.changed_ns)
    return now == then


def _changed_meanwhile(file: _Staged) -> str:
    return f"another program changed {file.record.path} meanwhile"


def _roll_back(checkout: Checkout, journal: Journal, replaced: list[_Staged], failure: str) -> str:
    """Returns what to tell the user."""
    undone = undo(checkout, [file.record for file in replaced])
    if undone.failures:  # the journal stays partial, so every start says so
        left = plural(len(undone.failures), "file")
        return f"{failure}; {left} could not be put back ({listed(undone.failures)}); `xreftui --undo` tries again"
    with suppress(OSError):  # or else the next start finds that no file holds any of it
        journal.set_state(State.UNDONE)
    return f"nothing was changed: {failure}"


def listed(causes: list[str]) -> str:
    """As one line."""
    more = [f"and {len(causes) - _NAMED:,} more"] if len(causes) > _NAMED else []
    return "; ".join([*causes[:_NAMED], *more])


def undo(checkout: Checkout, records: list[Record]) -> Undone:
    """Put back each file that can be. One that was never rewritten, or has been put back already, is passed over."""
    undone, find = Undone(), checkout.finder()
    for record in paced(records):
        try:
            moved = _move_back(checkout, record)
            file = SourceFile(find(record.path))
            if not record.lines:  # it had only moved
                written = Written(record.path, [], Stamp.of(file.status), stamp(file.real), moved)
                undone.written += [written] if moved else []
            elif _digest(file.raw) == record.digest:
                undone.written.append(_restore(file, record)._replace(moved=moved))
            elif _digest(file.changed({line: new for line, _, new in record.lines})) == record.digest:
                clear_draft(file.real)
            else:
                raise XreftuiError("it has changed since")
            undone.restored.append(record.path)
        except XreftuiError as error:
            undone.failures.append(f"{record.path} is not undone: {error}")
        except OSError as error:
            undone.failures.append(f"{record.path} is not undone: {reason(error)}")
            undone.lacked_room |= error.errno in _NO_ROOM
    return undone


def _move_back(checkout: Checkout, record: Record) -> tuple[str, str] | None:
    """None if the file is not at a new path. One that has changed there stays."""
    if not (record.new_path and (real := checkout.absolute(record.new_path)) and real.name in os.listdir(real.parent)):
        return None
    if _digest(SourceFile(str(real)).raw) != record.digest:
        if checkout.absolute(record.path):  # it was never moved, and that is another file
            return None
        raise XreftuiError(f"it has changed since it became {record.new_path}")
    _move(checkout, record.new_path, record.path)
    return record.new_path, record.path


def _restore(file: SourceFile, record: Record) -> Written:
    read = Stamp.of(file.status)
    draft = Draft(file.real, file.changed({line: old for line, old, _ in record.lines}))
    try:
        if stamp(file.real) != read:
            raise XreftuiError("another program changed it meanwhile")
        draft.replace_target()
    finally:
        draft.discard()
    return Written(record.path, [(line, new, old) for line, old, new in record.lines], read, stamp(file.real))


def _digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:32]
