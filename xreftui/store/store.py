"""Every loaded reference, in columns. A reference is a number: its place in them.

Only the methods of `Store` write to it, one at a time. They raise `version` when rows or their places change, and
`marks_version` when marks do. References are only ever appended; what can change after that, a `Snapshot` holds still.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.model.question import Hit
from xreftui.model.reference import (
    NO_DETAIL,
    Change,
    Detail,
    Function,
    Kind,
    Mark,
    Placement,
    Reference,
    Row,
    Status,
    Verdict,
    decode,
)
from xreftui.runtime.spans import Ints, offsets
from xreftui.store.column import Column
from xreftui.store.functions import Functions
from xreftui.store.listing import Listing
from xreftui.store.members import Members
from xreftui.store.texts import Texts

if TYPE_CHECKING:
    from xreftui.index.functions import FunctionRows

_KINDS, _STATUSES, _MARKS, _CHANGES = list(Kind), list(Status), list(Mark), list(Change)


class Store:
    def __init__(self, *, holders: bool = False) -> None:
        """With `holders`, a reference in no function stands under the macro, type or table that holds it."""
        self._holders = holders
        self.lock = threading.RLock()
        self.version = 0
        self.marks_version = 0
        self.count = 0
        self.listings: list[Listing] = []
        # Per file. A file belongs to one listing; its path is None where the listing names none.
        self.paths: list[str | None] = []
        self.file_listing = Column(np.int32)
        self.current_paths: dict[int, str] = {}  # relative to the root
        self.functions = Functions()
        # Per reference.
        self.texts = Texts()
        self.line = Column(np.int32)
        self.column = Column(np.int32)
        self.detail = Column(np.int32)  # a place in `details`
        self.listed_function = Column(np.int32)
        self.placed_function = Column(np.int32)  # plus one; 0 where the listed function stands
        self.repeats = Column(np.int32)  # occurrences beyond the first
        self.listed_kind = Column(np.uint8)
        self.kind = Column(np.uint8)
        self.status = Column(np.uint8)
        self.current_line = Column(np.int32)
        self.change = Column(np.uint8)
        self.mark = Column(np.uint8)
        self.settled_mark = Column(np.uint8)  # what filters see: `mark` before the user's latest edits
        self.rewritten: dict[int, tuple[bytes, bytes]] = {}  # lines that we have changed: as they first were, and now
        self.notes: dict[int, str] = {}
        self.verdicts: dict[int, tuple[Verdict, ...]] = {}
        self._edited = Column(np.bool_)  # by the user, since `settle_marks`
        self.details = [NO_DETAIL]
        self._detail_ids = {NO_DETAIL: 0}
        self._file_ids: list[dict[str | None, int]] = []  # per listing
        self._owners: dict[tuple[int, Function | None, bool], int] = {}  # the functions of hierarchies
        self._last_ref: dict[int, int] = {}  # per listing

    def add_listing(self, name: str, file: Path | None = None) -> Listing:
        with self.lock:
            self._file_ids.append({})
            self.listings.append(Listing(len(self.listings), name, file))
            return self.listings[-1]

    def append(self, listing: Listing, batch: Batch) -> range:
        """Add a batch's rows, merging consecutive repeats, and return the new references."""
        batch.pack()
        with self.lock:
            if not len(batch):
                return range(self.count, self.count)
            group_file = self._intern_files(listing, batch.paths)[batch.group_path]
            functions = self.functions.intern(group_file, batch.names, batch.name_length, len(self.paths))
            details = None if batch.detail is None else self._intern_details(batch.details)[batch.detail]
            repeats = self._repeats(listing, batch, group_file, details)
            fresh = ~repeats if repeats.any() else slice(None)
            lines = batch.line[fresh]
            new = self._reserve(len(lines))
            self.line[new] = lines
            self.listed_function[new] = functions[batch.group[fresh]]
            if batch.kind is not None and batch.kind.any():
                self.kind[new] = self.listed_kind[new] = batch.kind[fresh]
            if batch.column is not None:
                self.column[new] = batch.column[fresh]
            if details is not None:
                self.detail[new] = details[fresh]
            if repeats.any() or batch.occurrences is not None:
                self._count_occurrences(listing, batch, repeats)
            if len(lines):
                self.texts.append(new.start, batch.data, batch.text_start[fresh], batch.text_end[fresh])
                self._last_ref[listing.id] = new.stop - 1
            listing.count += len(lines)
            self.count = new.stop
            self.version += 1
            return range(new.start, new.stop)

    def append_functions(self, listing: Listing, rows: "FunctionRows") -> None:
        """Add a definition for each function of some files that the listing does not have yet."""
        table = rows.table
        with self.lock:
            added = self.functions.define_all(
                self._add_files(listing, rows.paths)[table["file"]], rows, len(self.paths)
            )
            functions, detail = np.arange(added.start, added.stop), self._intern_details([Detail(answered_by="index")])
            self._append_placed(
                listing,
                functions,
                table["line"],
                Kind.DEFINITION,
                rows.texts,
                table["text_length"],
                detail,
                table["column"],
            )

    def append_hits(self, listing: Listing, hits: Sequence[Hit], answered_by: str) -> None:
        """Add all the hits of some files that the listing does not have yet, or in a hierarchy, any hits.

        `answered_by` is for those that do not say.
        """
        files: dict[str, int] = {}
        owners: dict[tuple[int, Function | None, bool], int] = {}
        numbers = [
            owners.setdefault(
                (files.setdefault(path, len(files)), function or (holder if self._holders else None), not function),
                len(owners),
            )
            for path, _, _, _, function, holder, *_ in hits
        ]
        details: dict[tuple[Detail, str], int] = {}
        values = [
            (h.line, h.kind, len(h.text) + 1, h.column, details.setdefault((h.detail, h.answered_by), len(details)))
            for h in hits
        ]
        lines, kinds, lengths, columns, detail = np.array(values, np.int32).T
        with self.lock:
            ids, known = self._add_files(listing, list(files)), self._owners if listing.calls else {}
            keys = {owner: (int(ids[owner[0]]), *owner[1:]) for owner in owners}
            if new := [owner for owner in owners if keys[owner] not in known]:
                first = self.functions.define_each(ids, new, len(self.paths))
                known.update((keys[owner], at) for at, owner in enumerate(new, first))
            functions = np.array([known[key] for key in keys.values()])[numbers]
            detail = self._intern_details([one._replace(answered_by=by or answered_by) for one, by in details])[detail]
            texts = b"\n".join([*(hit.text for hit in hits), b""])
            self._append_placed(listing, functions, lines, kinds, texts, lengths, detail, columns)

    def lines_by_path(self, refs: Ints) -> dict[str, set[int]]:
        """Where those of `refs` that are in the checkout stand today. A path that has none gives an empty set."""
        lines: dict[str, set[int]] = defaultdict(set)
        for file, line in zip(self.files_of(refs).tolist(), self.current_line[refs].tolist(), strict=True):
            if line and file in self.current_paths:
                lines[self.current_paths[file]].add(line)
        return lines

    def _add_files(self, listing: Listing, paths: list[str]) -> Ints:
        files = self._intern_files(listing, paths)
        self.current_paths.update(zip(files.tolist(), paths, strict=True))
        return files

    def _append_placed(
        self,
        listing: Listing,
        functions: Ints,
        lines: Ints,
        kinds: Ints | Kind,
        texts: bytes,
        lengths: Ints,
        details: Ints,
        columns: Ints,
    ) -> None:
        new, bounds = self._reserve(len(lines)), offsets(lengths)
        self.line[new] = self.current_line[new] = lines
        self.listed_function[new] = functions
        self.kind[new] = self.listed_kind[new] = kinds
        self.status[new], self.detail[new], self.column[new] = Status.EXACT, details, columns
        if listing.calls:  # among changes, a deleted definition has the line that it had
            deleted = new.start + np.flatnonzero([self.details[detail].is_deleted for detail in details.tolist()])
            self.status[deleted], self.current_line[deleted] = Status.GONE, 0
        self.texts.append(new.start, texts, bounds[:-1], bounds[1:] - 1)
        listing.placed = True
        listing.count += len(lines)
        self.count = new.stop
        self.version += 1

    def _reserve(self, count: int) -> slice:
        for column in vars(self).values():
            if isinstance(column, Column) and column is not self.file_listing:
                column.reserve(self.count + count, self.count)
        return slice(self.count, self.count + count)

    def _intern_files(self, listing: Listing, paths: Sequence[str | None]) -> Ints:
        ids, first = self._file_ids[listing.id], len(self.paths)
        others = first - len(ids)  # files of other listings
        files = [ids.setdefault(path, others + len(ids)) for path in paths]
        numbers = np.array(files, np.int32)
        self.file_listing.reserve(others + len(ids))
        self.file_listing[first : others + len(ids)] = listing.id
        self.paths += compress(paths, (numbers >= first).tolist())
        return numbers

    def _intern_details(self, details: Sequence[Detail]) -> Ints:
        self.details += [detail for detail in dict.fromkeys(details) if detail not in self._detail_ids]
        return np.array([self._detail_ids.setdefault(detail, len(self._detail_ids)) for detail in details], np.int32)

    def _repeats(self, listing: Listing, batch: Batch, group_file: Ints, details: Ints | None) -> np.ndarray:
        """Which rows have the path, line, text and detail of the row before."""

        def row(at: int) -> tuple[int, bytes | memoryview, int, int]:
            text = batch.data[batch.text_start[at] : batch.text_end[at]]
            detail = 0 if details is None else int(details[at])
            column = int(batch.column[at]) if detail and batch.column is not None else 0  # two findings are two rows
            return int(group_file[batch.group[at]]), text, detail, column

        repeats = np.zeros(len(batch), np.bool_)
        for at in np.flatnonzero(batch.line[1:] == batch.line[:-1]).tolist():
            repeats[at + 1] = row(at) == row(at + 1)
        last = self._last_ref.get(listing.id)
        if last is not None and self.line[last] == batch.line[0]:
            detail = self.detail[last]
            repeats[0] = row(0) == (self.file_of(last), self.texts[last], detail, detail and self.column[last])
        return repeats

    def _count_occurrences(self, listing: Listing, batch: Batch, repeats: np.ndarray) -> None:
        # Slot 0 collects the rows that repeat the previous batch's last reference.
        totals = np.bincount(np.cumsum(~repeats), batch.occurrences).astype(np.int64).clip(max=1 << 30)
        if totals[0]:
            self.repeats[self._last_ref[listing.id]] += totals[0]
        if (totals[1:] > 1).any():
            self.repeats[self.count : self.count + len(totals) - 1] = totals[1:] - 1

    def place(self, file: int, current_path: str | None, refs: Ints, placements: Sequence[Placement]) -> None:
        """Record where `refs`, all of `file`, are in the checkout."""
        with self.lock:
            if current_path is None:
                self.current_paths.pop(file, None)
            else:
                self.current_paths[file] = current_path
            listed, before = self.listed_function[refs].tolist(), (self.placed_function[refs] - 1).tolist()
            placed = self.functions.of_placements(file, placements, listed, before, self._holders)
            self.placed_function[refs] = np.array(placed) + 1
            self.status[refs] = [placement.status for placement in placements]
            self.current_line[refs] = [placement.line for placement in placements]
            if told := {ref: p.detail for ref, p in zip(refs.tolist(), placements, strict=True) if p.detail}:
                self.detail[list(told)] = self._intern_details(list(told.values()))
            stated = self.listed_kind[refs]
            self.kind[refs] = np.where(stated, stated, [placement.kind for placement in placements])
            self.version += 1

    def rewrite(self, lines: Mapping[int, tuple[bytes, bytes]]) -> None:
        """These references' lines have gone from one text to the other. Filters go on seeing what was listed."""
        with self.lock:
            for ref, (old, new) in lines.items():
                first, _ = self.rewritten.pop(ref, (old, new))
                if first != new:
                    self.rewritten[ref] = first, new
            refs = np.fromiter(lines, np.int64)
            self.listed_kind[refs] = self.kind[refs]  # the symbol may be gone, from which it would be told again
            self.version += 1
            self.marks_version += 1

    def detail_now(self, ref: int, detail: int) -> Detail:
        """`details[detail]`; for a message about a line that has been rewritten, with the new line."""
        listed, line = self.details[detail], self.rewritten.get(ref)
        return listed._replace(source=line[1]) if line and listed.is_message else listed

    def texts_now(self, refs: Ints) -> list[bytes]:
        """As listed, but for quotations of lines that have been rewritten."""
        texts, rewritten = self.texts.many(refs), self.rewritten
        for at, ref in enumerate(refs.tolist() if rewritten else ()):
            if (line := rewritten.get(ref)) and not (self.detail.written and self.detail_of(ref).is_message):
                texts[at] = line[1]
        return texts

    def name_pathless(self, path: str) -> None:
        """Say which file the listings mean that name none, where there is no checkout to place them in."""
        with self.lock:
            self.current_paths.update({file: path for file, listed in enumerate(self.paths) if listed is None})

    def set_changes(self, refs: slice, changes: Ints | Change) -> None:
        with self.lock:
            if (self.change[refs] != changes).any():
                self.change[refs] = changes
                self.version += 1

    def show_marks(self, shown: Mapping[int, tuple[Mark, str | None, tuple[Verdict, ...]]], edit: bool) -> None:
        """If they are the user's `edit`, filters go on seeing the old marks until `settle_marks`."""
        refs, marks = np.fromiter(shown, np.int64), np.frombuffer(bytes([each[0] for each in shown.values()]), np.uint8)
        with self.lock:
            self.mark[refs] = marks
            for ref, (_, note, self.verdicts[ref]) in shown.items():
                if note:
                    self.notes[ref] = note
                elif ref in self.notes:
                    del self.notes[ref]
            if edit:
                self._edited[refs] = True
            else:
                self.settled_mark[refs] = np.where(self._edited[refs], self.settled_mark[refs], marks)
                self.version += 1
            self.marks_version += 1

    def settle_marks(self) -> None:
        """Let filters see the edits made so far."""
        with self.lock:
            if self._edited.written:
                self.settled_mark[: self.count] = self.mark[: self.count]
                self._edited = Column(np.bool_)
                self._edited.reserve(self.count)
                self.marks_version += 1
                self.version += 1

    def function_column(self) -> Ints:
        """Each reference's best known function, as of now."""
        with self.lock:
            return self.functions_of(slice(self.count))

    def functions_of(self, refs: Ints | slice) -> Ints:
        listed: Ints = self.listed_function[refs]
        if not self.placed_function.written:
            return listed
        placed = self.placed_function[refs]
        return np.where(placed, placed - 1, listed)

    def files_of(self, refs: Ints | slice) -> Ints:
        files: Ints = self.functions.file[self.listed_function[refs]]
        return files

    def function_of(self, ref: int) -> int:
        placed = int(self.placed_function[ref])
        return placed - 1 if placed else int(self.listed_function[ref])

    def file_of(self, ref: int) -> int:
        return int(self.functions.file[self.listed_function[ref]])

    def detail_of(self, ref: int) -> Detail:
        return self.details[int(self.detail[ref])]

    def listing_of(self, file: int) -> Listing:
        listing: Listing = self.listings[self.file_listing[file]]
        return listing

    def best_path(self, file: int) -> str | None:
        """The path in the checkout where that is known, else the listing's."""
        return self.current_paths.get(file) or self.paths[file]

    def by_file(self) -> Members:
        with self.lock:
            count, files = self.count, len(self.paths)
        return Members.by(self.files_of(slice(count)), files)

    def refs_of_file(self, file: int) -> Ints:
        with self.lock:
            count, functions = self.count, self.functions.count
        return np.flatnonzero((self.functions.file[:functions] == file)[self.listed_function[:count]])

    def rows(self, refs: Ints) -> list[Row]:
        """`refs`, all of one file, as their listing states them."""
        functions = self.listed_function[refs].tolist()
        names = {function: self.functions.bare_name(function) for function in set(functions)}
        path = self.paths[self.file_of(int(refs[0]))]
        numbers = (column[refs].tolist() for column in (self.line, self.column, self.detail))
        return [
            Row(path, line, text, names[function], Kind.UNKNOWN, 1, column, self.details[detail])
            for text, function, line, column, detail in zip(self.texts_now(refs), functions, *numbers, strict=True)
        ]

    def reference(self, ref: int) -> Reference:
        return self._references(np.array([ref]))[0]

    def references(self, refs: Ints) -> Iterator[Reference]:
        for at in range(0, len(refs), 1024):
            yield from self._references(refs[at : at + 1024])

    def _references(self, refs: Ints) -> list[Reference]:
        functions = self.functions_of(refs).tolist()
        distinct, known = list(set(functions)), self.functions
        spans = zip(known.first_line[distinct].tolist(), known.last_line[distinct].tolist(), strict=True)
        owners = {
            function: (file, bare, known.name(function), span if span[0] else None)
            if (bare := known.bare_name(function))
            else (file, None, None, None)
            for function, file, span in zip(distinct, known.file[distinct].tolist(), spans, strict=True)
        }
        columns = (self.line, self.repeats, self.kind, self.status, self.current_line, self.mark, self.change)
        numbers = (column[refs].tolist() for column in (*columns, self.column, self.detail))
        values = zip(refs.tolist(), functions, self.texts_now(refs), *numbers, strict=True)
        made = []
        for ref, function, text, line, repeats, kind, status, current_line, mark, change, column, detail in values:
            file, bare, qualified, span = owners[function]
            made.append(
                Reference(
                    self.listing_of(file).name,
                    self.paths[file],
                    line,
                    decode(text),
                    bare,
                    qualified,
                    repeats + 1,
                    _KINDS[kind],
                    _STATUSES[status],
                    self.current_paths.get(file),
                    current_line or None,
                    _MARKS[mark],
                    self.notes.get(ref),
                    _CHANGES[change],
                    column or None,
                    self.detail_now(ref, detail),
                    self.verdicts.get(ref, ()),
                    span if current_line else None,
                )
            )
        return made
