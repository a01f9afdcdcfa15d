"""The user's marks and notes on a store. An edit is on disk before it shows, and one that fails changes nothing.

Every method but `settle` blocks, and they are called from one thread at a time.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TypeAlias

import numpy as np

from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark
from xreftui.review.display import Display
from xreftui.review.entry import Entry
from xreftui.review.journal import Journal
from xreftui.review.ledger import Ledger
from xreftui.review.matching import UNMARKED, Binding
from xreftui.review.pacing import BulkPace
from xreftui.review.sheet import SLICE, Sheet, Sheets
from xreftui.runtime.spans import Ints
from xreftui.store.listing import Listing
from xreftui.store.store import Store

Plan: TypeAlias = dict[int, dict[int, Binding]]  # by file, then by reference
Verdict: TypeAlias = tuple[Mark, str | None]


class Review:
    def __init__(self, store: Store, file_for: Callable[[Listing], Path | None]) -> None:
        self.files: list[Path] = []
        self.problems: list[str] = []
        self.absent = 0  # as of the last `attach`
        self._store, self._file_for = store, file_for
        self._sheets, self._display = Sheets(store), Display(store)
        self._ledgers: dict[str, Ledger] = {}  # by real path; "" holds the marks that have no file yet
        self._homes: dict[int, str] = {}  # by listing: its ledger
        self._history: list[tuple[Ints, Plan, Plan]] = []  # per edit: its references, how to take it back, and itself
        self._inherited: list[dict[Path, list[Entry]]] = []  # per edit made before a reload: the lines that undo it
        self._undone_in: dict[Path, Journal] = {}  # the files that those lines have been written to
        self._early: dict[int, set[int]] = {}  # by file: references marked while their listing was being read
        self._early_sheets: dict[int, Sheet] = {}  # what those were last stored from
        self._pace = BulkPace()

    def attach(self) -> None:
        """Show the stored marks on the references loaded now.

        It writes only to finish this review's own edits: those held for want of a file, or made in mid-stream.
        """
        unsaved = []
        for finish in (self._find_files, self._restate_early):
            try:
                finish()
            except XreftuiError as error:
                unsaved.append(str(error))
        ledgers = self._in_use()
        for ledger in ledgers:
            ledger.attach()
        self.absent = sum(ledger.absent() for ledger in ledgers)
        self.problems = list(dict.fromkeys(self.problems + unsaved))
        with self._store.lock:
            self._store.marks_version += 1

    def set_mark(self, refs: Ints, mark: Mark) -> None:
        self._edit(refs, lambda old: (mark, old.note))

    def set_note(self, refs: Ints, note: str | None) -> None:
        self._edit(refs, lambda old: (old.mark, note or None))

    def undo(self) -> Ints | None:
        """Take back the last edit that changed anything, and return its references."""
        if not self._history:
            return self._undo_inherited() if self._inherited else None
        refs, plan, edit = self._history[-1]
        self._prepare(list(plan))
        undone = self._commit(plan)
        self._history.pop()
        for file in self._paced(list(plan)):  # freeing them all at once would hold up the screen
            del plan[file], undone[file], edit[file]
        return refs

    def inherit(self, earlier: "Review") -> None:
        """Let `undo` go on into the edits of `earlier`, whose references were numbered differently."""
        self._inherited = list(earlier._inherited)
        for _, previous, edit in earlier._history:
            lines: dict[Path, list[Entry]] = {}
            for ledger, files in earlier._by_home(list(edit)):
                for file in self._paced(files) if (path := ledger.journal.path) else ():
                    assert path
                    own = lines.setdefault(path, [])
                    own += [entry.retired() for binding in edit[file].values() for entry in binding.entries]
                    own += [entry for binding in previous[file].values() for entry in binding.entries]
            self._inherited.append(lines)

    def _undo_inherited(self) -> Ints:
        store = self._store
        marks, notes = store.mark[: store.count].copy(), dict(store.notes)
        for path, entries in self._inherited[-1].items():
            journal = self._undone_in.setdefault(path, Journal(path))
            journal.refresh()
            journal.check()
            with journal.appending(entries):
                pass
        self._inherited.pop()
        self.attach()
        renoted = np.array([ref for ref, _ in notes.items() ^ store.notes.items()], np.int64)
        return np.union1d(np.flatnonzero(marks != store.mark[: len(marks)]), renoted)

    def settle(self) -> None:
        """Let filters see the edits made so far."""
        self._display.settle()

    def close(self) -> None:
        """Sort the files that were written to. Nothing is lost if this is never called."""
        if self._history and (self._early or "" in self._homes.values()):
            self.attach()
        for journal in (*(ledger.journal for ledger in self._ledgers.values()), *self._undone_in.values()):
            journal.compact()

    def _edit(self, refs: Ints, decide: Callable[[Binding], Verdict]) -> None:
        by_file = dict(self._by_file(refs))
        self._prepare(list(by_file))
        plan: Plan = {}
        for file, members in by_file.items():
            sheet, shown = self._sheets[file], self._display.bindings.get(file, {})
            for ref, row in self._with_rows(sheet, members):
                old = shown.get(ref, UNMARKED)
                if (verdict := decide(old)) != old[:2]:
                    plan.setdefault(file, {}).update(dict.fromkeys(sheet.refs_of(row), _stated(sheet, row, verdict)))
        if plan:
            self._history.append((np.array(refs), self._commit(plan), plan))

    def _by_file(self, refs: Ints) -> Iterator[tuple[int, Ints]]:
        """Those of `refs` that can take a mark."""
        store, refs = self._store, np.asarray(refs, np.int64)
        files = store.functions.file[store.listed_function[refs]]
        order = np.argsort(files, kind="stable")
        files, refs = files[order], refs[order]
        starts = np.flatnonzero(np.diff(files, prepend=-1)).tolist()
        for start, end in zip(starts, [*starts[1:], len(refs)], strict=False):
            self._pace.breathe()
            if not store.listing_of(file := int(files[start])).earlier:
                yield file, refs[start:end]

    def _with_rows(self, sheet: Sheet, refs: Ints) -> Iterator[tuple[int, int]]:
        for start in range(0, len(refs), SLICE):
            part = refs[start : start + SLICE]
            for pair in zip(part.tolist(), sheet.rows_of(part), strict=True):
                self._pace.breathe()
                yield pair

    def _in_use(self) -> list[Ledger]:
        return [self._ledgers[home] for home in dict.fromkeys(self._homes.values())]

    def _home_of(self, file: int) -> str:
        return self._homes[int(self._store.file_listing[file])]

    def _by_home(self, files: list[int]) -> list[tuple[Ledger, list[int]]]:
        """In one order for every process, so that two never wait on each other's locks."""
        homes: dict[str, list[int]] = {}
        for file in files:
            homes.setdefault(self._home_of(file), []).append(file)
        return [(self._ledgers[home], homes[home]) for home in sorted(homes)]

    def _prepare(self, files: list[int]) -> None:
        self._find_files()
        self._restate_early()
        for ledger, own in self._by_home(files):
            ledger.journal.check()
            if ledger.outdated:
                ledger.attach()
            ledger.prepare(own)

    def _commit(self, plan: Plan) -> Plan:
        """Save `plan`, then show it. Returns the plan that takes it back."""
        previous: Plan = {}
        work = []
        with ExitStack() as writes:
            for ledger, files in self._by_home(list(plan)):
                own = {file: plan[file] for file in files}
                current = {file for file in self._paced(files) if ledger.is_current(file)}
                entries = self._changes(own, previous)
                writes.enter_context(ledger.journal.appending(entries))
                work.append((ledger, own, entries, current))
        for ledger, own, entries, current in work:
            ledger.show(own, entries, set() if ledger.outdated else current)
            while entries:  # freed in slices
                del entries[-SLICE:]
                self._pace.breathe()
        return previous

    def _changes(self, plan: Plan, previous: Plan) -> list[Entry]:
        """The lines to append: new entries before the ones they retire, so that a kill between them loses no note."""
        added: list[Entry] = []
        removed: list[Entry] = []
        for file, bindings in plan.items():
            was = previous[file] = {}
            for ref, binding in bindings.items():
                self._pace.breathe()
                was[ref] = self._display.binding(file, ref)
                added += binding.entries
                removed += was[ref].entries
                if binding.entries and binding.entries[0].partial and binding.entries[0].mark == binding.mark:
                    self._early.setdefault(file, set()).add(ref)
                    self._early_sheets.pop(file, None)
        if not removed:
            return added
        kept = set()
        for entry in added:
            self._pace.breathe()
            kept.add((*entry.place, *entry.key))
        for entry in removed:
            self._pace.breathe()
            if (*entry.place, *entry.key) not in kept:
                added.append(entry.retired())
        return added

    def _paced(self, files: list[int]) -> Iterator[int]:
        for file in files:
            self._pace.breathe()
            yield file

    def _find_files(self) -> None:
        """Give each listing its ledger, and read them. A listing's file can change as its symbol becomes clear."""
        before = dict(self._homes)
        failure = None
        for listing in list(self._store.listings):
            if listing.earlier:
                continue
            path, old = self._file_for(listing), self._homes.get(listing.id)
            home = os.path.realpath(path) if path else old or ""
            if home not in self._ledgers:
                self._ledgers[home] = Ledger(self._store, self._sheets, self._display, path)
            try:
                if old is not None and home != old:
                    self._carry(listing, self._ledgers[home])
                self._homes[listing.id] = home
            except XreftuiError as error:
                failure = error
        for home, ledger in self._ledgers.items():
            listings = [listing for listing, at in self._homes.items() if at == home]
            if listings != [listing for listing, at in before.items() if at == home]:
                ledger.serve(listings)
            if listings:
                ledger.journal.refresh()
        journals = [ledger.journal for ledger in self._in_use()]
        self.files = [journal.path for journal in journals if journal.path]
        self.problems = [journal.fault for journal in journals if journal.fault]
        if failure:
            raise failure

    def _carry(self, listing: Listing, ledger: Ledger) -> None:
        """Copy what the user has marked in `listing` to its new file."""
        entries = [
            entry
            for _, plan, _ in self._history
            for file in self._paced(list(plan))
            if self._store.listing_of(file) is listing
            for ref in plan[file]
            for entry in self._display.binding(file, ref).entries
        ]
        if entries:
            with ledger.journal.appending(entries):
                pass

    def _restate_early(self) -> None:
        """Store marks made in mid-stream again, counting the identical rows that have come since."""
        plan: Plan = {}
        sheets = {file: self._sheets[file] for file in self._paced(list(self._early))}
        for file, sheet in sheets.items():
            if self._early_sheets.get(file) is sheet:
                continue
            journal = self._ledgers[self._home_of(file)].journal
            for ref, row in self._with_rows(sheet, np.fromiter(self._early[file], np.int64)):
                old = self._display.binding(file, ref)
                if old.entries and old.entries[0].partial and old.entries[0] in journal:
                    new = _stated(sheet, row, (old.entries[0].mark, old.note))
                    if new != old:
                        plan.setdefault(file, {})[ref] = new
        if plan:
            self._commit(plan)
        self._early = {file: refs for file, refs in self._early.items() if not sheets[file].complete}
        self._early_sheets = sheets


def _stated(sheet: Sheet, row: int, verdict: Verdict) -> Binding:
    return Binding(*verdict, (sheet.entry(row, *verdict),)) if any(verdict) else UNMARKED
