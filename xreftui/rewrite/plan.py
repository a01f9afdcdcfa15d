"""What a rewrite would do to each row, and which lines the rows stand for today. Nothing here writes."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from xreftui.anchor.quotes import SourceLines
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.model.reference import POSSIBLE, Change, Status, Symbol
from xreftui.rewrite.text import SourceFile
from xreftui.runtime.access import check_writable
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.store.store import Store

# Why a change waits for the user to take it in or leave it out.
DOUBTS = {
    "changed": "the line has changed since it was listed",
    "ambiguous": "several lines fit the row",
    "possible": "it may mean a namesake",
    "linked": "the file has other hard links, which would keep the old text",
    "unlisted": "it uses what is being renamed, and is not among the rows",
}
PROSE = ("comments", "strings")  # left unless the user asks for them; documents count as comments
_STALE = {Status.CHANGED.value: ("changed",), Status.AMBIGUOUS.value: ("ambiguous",)}
_REPOSITORY_FOLDERS = {".git", ".hg", ".svn", ".jj"}


class Splice(NamedTuple):
    """New bytes for a stretch of a line."""

    start: int
    end: int
    text: bytes


@dataclass(slots=True)
class Edit:
    """A change to one line. Those of one line never overlap."""

    path: str
    line: int
    refs: list[int]
    old: bytes = b""
    doubts: tuple[str, ...] = ()
    splices: list[Splice] = field(default_factory=list)
    taken: bool = False
    is_declined: bool = False  # the user has chosen to leave it out
    cause: str = ""  # of the doubt `possible`, where more is known
    prose: str = ""  # one of PROSE, if it changes no code
    defines: bool = False  # it renames a definition
    fault: str = ""  # why it cannot be made at all
    is_typed: bool = False  # the user wrote its new text by hand
    layout: tuple[int, int] = (0, 0)  # the line's offset and the file's number of lines, as they were read

    @property
    def is_open(self) -> bool:
        """Whether it is neither to be made nor left out by the user's choice, and so holds the whole plan back."""
        return not (self.taken or self.is_declined)

    @property
    def why_left(self) -> str:
        causes = ((doubt == "possible" and self.cause) or DOUBTS[doubt] for doubt in self.doubts)
        return self.fault or "; ".join(causes) or "left out"

    def settle(self, take: bool) -> None:
        """One with a fault can only be left out."""
        self.taken, self.is_declined = take and not self.fault, not take

    def leave(self, fault: str) -> None:
        self.taken, self.fault = False, fault

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.why_left}"


def new_lines(edits: list[Edit]) -> dict[int, bytes]:
    """What one file's `edits`, in order of line, make of their lines."""
    lines, splices = dict[int, bytes](), list[Splice]()
    for edit in edits:
        splices = splices + edit.splices if edit.line in lines else edit.splices
        text = edit.old
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new + text[end:]
        lines[edit.line] = text
    return lines


@dataclass
class Plan:
    checkout: Checkout
    title: str
    edits: list[Edit]  # a file's are together, in order of line
    remarks: list[str] = field(default_factory=list)
    prose: list[Edit] = field(default_factory=list)  # set aside, until they are taken in
    objections: list[str] = field(default_factory=list)  # why it must not be applied, whichever edits are taken
    choices: list[Symbol] = field(default_factory=list)  # the symbols that its name means, if they are several
    moves: dict[str, str] = field(default_factory=dict)  # the new path of each file that bears the symbol's name

    def __post_init__(self) -> None:
        for edit in self.edits:
            edit.taken = not (edit.fault or edit.doubts)

    def take_in(self, accepted: Iterable[str]) -> None:
        """Take the open edits that have no doubt but these, which are among DOUBTS and PROSE."""
        accepted = set(accepted)
        if wanted := [edit for edit in self.prose if edit.prose in accepted]:
            self.prose = [edit for edit in self.prose if edit.prose not in accepted]
            self.edits = in_order([*self.edits, *wanted])
        for edit in self.edits:
            doubts = set(edit.doubts) - accepted - ({"possible"} if edit.prose in accepted else set())
            if edit.is_open and not doubts:
                edit.settle(take=True)

    def leave_out(self, doubts: Collection[str]) -> None:
        for edit in self.edits:
            if any(doubt in doubts for doubt in edit.doubts):
                edit.settle(take=False)

    @property
    def open(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.is_open]

    @property
    def refusals(self) -> list[str]:
        """Why it must not be applied as it stands. A plan is applied whole or not at all."""
        refusals, faults = list(self.objections), sum(bool(edit.fault) for edit in self.open)
        if doubts := len(self.open) - faults:
            refusals.append(f"{plural(doubts, 'row')} {'is' if doubts == 1 else 'are'} in doubt")
        if faults:
            refusals.append(f"{plural(faults, 'row')} cannot be changed")
        renamed = [edit for edit in self.edits if edit.taken and not edit.prose]
        declined = [edit for edit in self.edits if edit.defines and edit.doubts and edit.is_declined]
        if renamed and declined and not any(edit.defines for edit in renamed):
            place = f"{declined[0].path}:{declined[0].line}"
            refusals.append(f"the definition at {place} is left out, so its uses cannot be renamed")
        return refusals

    @property
    def prose_left(self) -> str:
        """How much is set aside; empty if nothing is."""
        lines = {(edit.path, edit.line) for edit in self.prose}
        return f"{plural(len(lines), 'line')} of comments, strings and prose" if lines else ""

    def by_file(self) -> dict[str, list[Edit]]:
        """The edits that are taken. A file that only moves has none."""
        edits = {path: list(same) for path, same in groupby((e for e in self.edits if e.taken), lambda e: e.path)}
        return edits | {path: [] for path in self.moves if path not in edits and self.new_path(path) != path}

    def new_path(self, path: str) -> str:
        """A file moves only with the definition that it is named after."""
        is_renamed = path in self.moves and any(edit.defines and edit.taken for edit in self.edits)
        return self.moves[path] if is_renamed else path

    @property
    def left(self) -> list[Edit]:
        return [edit for edit in self.edits if not edit.taken]

    @property
    def size(self) -> str:
        lines = {(edit.path, edit.line) for edit in self.edits if edit.taken}
        return f"{plural(len(lines), 'line')} in {plural(len({path for path, _ in lines}), 'file')}"


def in_order(edits: list[Edit]) -> list[Edit]:
    """Each file's together, in order of line. The files stay in the order in which they first come."""
    ranks = {path: rank for rank, path in enumerate(dict.fromkeys(edit.path for edit in edits))}
    return sorted(edits, key=lambda edit: (ranks[edit.path], edit.line))


def listed_lines(store: Store, checkout: Checkout, refs: Ints) -> Iterator[tuple[SourceFile | None, list[Edit]]]:
    """Each file of `refs`, with an empty edit for each of its lines among them. Without a file, all have a fault."""
    refs = refs[store.change[refs] != Change.FIXED]
    files = store.files_of(refs).tolist()
    lines = np.where(store.current_line[refs], store.current_line[refs], -store.line[refs]).tolist()
    by_path: dict[tuple[str, bool], list[tuple[int, int, int, bytes]]] = {}
    rows = zip(lines, refs.tolist(), store.status[refs].tolist(), _code(store, refs), strict=True)
    for file, row in zip(paced(files), rows, strict=True):
        by_path.setdefault((store.best_path(file) or "(no file)", file in store.current_paths), []).append(row)
    find, root = checkout.finder(), str(checkout.root)
    for (path, is_found), own in paced(by_path.items()):
        own.sort(key=lambda row: (abs(row[0]), row[0]))
        try:
            file = _writable(SourceFile(find(path) if is_found else None), root)
        except XreftuiError as error:
            yield None, [Edit(path, abs(line), [ref], text, fault=str(error)) for line, ref, _, text in own]
            continue
        edits: list[Edit] = []
        linked, length = ("linked",) * (file.status.st_nlink > 1), len(file)
        for line, ref, status, text in own:
            if not 0 < line <= length or status == Status.GONE:
                edits.append(Edit(path, abs(line), [ref], text, fault="the line is gone"))
                continue
            start, end = file.span(line)
            old, doubts = file.data[start:end], linked + _STALE.get(status, ())
            if doubts == linked and status and text and old.rstrip() != text:
                doubts += () if SourceLines(old, stripped=True).is_quoted(1, text) else ("changed",)
            if edits and edits[-1].line == line and not edits[-1].fault:
                edits[-1].refs.append(ref)
                edits[-1].doubts = min(edits[-1].doubts, doubts, key=len)
            else:
                edits.append(Edit(path, line, [ref], old, doubts, layout=(start, length)))
        yield file, edits


def possible_among(store: Store, refs: Ints) -> set[int]:
    is_possible = np.array([detail.certainty == POSSIBLE for detail in list(store.details)])
    return set(refs[is_possible[store.detail[refs]]].tolist())


def _code(store: Store, refs: Ints) -> list[bytes]:
    """The lines that `refs` show: their texts, or for messages their source."""
    texts = store.texts_now(refs)
    for at, (ref, detail) in enumerate(zip(refs.tolist(), store.detail[refs].tolist(), strict=True)):
        if store.details[detail].is_message:
            texts[at] = store.detail_now(ref, detail).source or b""
    return texts


def _writable(file: SourceFile, root: str) -> SourceFile:
    if not _REPOSITORY_FOLDERS.isdisjoint(file.real[len(root) :].lower().split("/")):  # as macOS ignores case
        raise XreftuiError("the file is one of the repository's own")
    try:
        check_writable(file.real, file.status)
    except OSError as error:
        raise XreftuiError(reason(error)) from error
    return file
