"""What a rewrite would do to each row, and which lines the rows stand for today. Nothing here writes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np

from xreftui.checkout.anchor.quotes import SourceLines
from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import POSSIBLE, Change, Detail, Status
from xreftui.rewrite.text import SourceFile
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.store.store import Store

# Why a change is left out until the user takes it in.
DOUBTS = {
    "changed": "the line has changed since it was listed",
    "ambiguous": "several lines fit the row",
    "possible": "it may mean a namesake",
    "linked": "the file has other hard links, which would keep the old text",
}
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
    fault: str = ""  # why it cannot be made at all
    is_typed: bool = False  # the user wrote its new text by hand
    layout: tuple[int, int] = (0, 0)  # the line's offset and the file's number of lines, as they were read

    @property
    def why_left(self) -> str:
        return self.fault or "; ".join(DOUBTS[doubt] for doubt in self.doubts) or "left out"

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

    def __post_init__(self) -> None:
        self.take_in(())

    def take_in(self, doubts: Iterable[str]) -> None:
        accepted = set(doubts)
        for edit in self.edits:
            edit.taken = not edit.fault and accepted.issuperset(edit.doubts)

    def by_file(self) -> dict[str, list[Edit]]:
        """The edits that are taken."""
        return {path: list(same) for path, same in groupby((e for e in self.edits if e.taken), lambda e: e.path)}

    @property
    def left(self) -> list[Edit]:
        return [edit for edit in self.edits if not edit.taken]

    @property
    def size(self) -> str:
        lines = {(edit.path, edit.line) for edit in self.edits if edit.taken}
        return f"{plural(len(lines), 'line')} in {plural(len({path for path, _ in lines}), 'file')}"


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


def with_detail(store: Store, refs: Ints, test: Callable[[Detail], object]) -> set[int]:
    passes = np.array([bool(test(detail)) for detail in list(store.details)])
    return set(refs[passes[store.detail[refs]]].tolist())


def possible_among(store: Store, refs: Ints) -> set[int]:
    return with_detail(store, refs, lambda detail: detail.certainty == POSSIBLE)


def _code(store: Store, refs: Ints) -> list[bytes]:
    """The lines that `refs` show: their texts, or for messages their source."""
    texts = store.texts_now(refs)
    for at, (ref, detail) in enumerate(zip(refs.tolist(), store.detail[refs].tolist(), strict=True)):
        if store.details[detail].is_message:
            texts[at] = store.detail_now(ref, detail).source or b""
    return texts


def _writable(file: SourceFile, root: str) -> SourceFile:
    if not _REPOSITORY_FOLDERS.isdisjoint(file.real[len(root) :].split("/")):
        raise XreftuiError("the file is one of the repository's own")
    if not file.status.st_mode & 0o222:  # a rename would replace it all the same
        raise XreftuiError("the file is read-only")
    return file
