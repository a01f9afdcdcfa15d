"""The user's marks and notes on a store.

An edit acts on what is in the file at that moment, and is on disk before it shows. One that fails changes nothing.
Every method blocks, and they are called from one thread at a time.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark, Status, Verdict
from xreftui.review.binder import Binder
from xreftui.review.entry import Entry, Identity, new_entry
from xreftui.review.location import MarksFiles
from xreftui.review.marks_file import MarksFile
from xreftui.review.matching import Link
from xreftui.review.moves import Moves
from xreftui.review.rows import FileRows, RowsByFile
from xreftui.review.shown import holds_flag, shown
from xreftui.runtime.pace import paced
from xreftui.runtime.spans import Ints
from xreftui.store.listing import Listing
from xreftui.store.store import Store

Write: TypeAlias = tuple[Entry, Sequence[Entry]]  # a new entry, and those that it replaces
Plan: TypeAlias = dict[MarksFile, list[Write]]


class Edit(NamedTuple):
    """Something to undo. It names entries and no references, so it holds across reloads."""

    of_note: bool
    plan: Plan


class Toggled(NamedTuple):
    mark: Mark
    rows: int
    spared: int  # flags that were left


class Review:
    def __init__(
        self, store: Store, files: MarksFiles, checkout: Callable[[], Checkout | None], file: Path | None = None
    ) -> None:
        """`file` takes the marks of every listing, if it is given."""
        self.history: list[Edit] = []
        self.problems: list[str] = []
        self.absent: dict[Path, int] = {}  # per file: its marks on no loaded reference, as of the last `attach`
        self._store, self._files, self._checkout, self._file = store, files, checkout, file
        self._rows, self._moves = RowsByFile(store), dict[Checkout, Moves]()
        self._binders: dict[MarksFile, Binder] = {}
        self._homes: dict[Listing, MarksFile] = {}
        self._early: dict[int, FileRows] = {}  # files that were marked while their listing was being read

    def binder(self, listing: Listing) -> Binder:
        if listing not in self._homes:
            self._homes[listing] = self._files.open(self._file or self._files.path_for(listing.file))
        marks = self._homes[listing]
        if marks not in self._binders:
            self._binders[marks] = Binder(self._store, self._rows, marks, self._files.is_shared(marks))
        return self._binders[marks]

    def attach(self) -> None:
        """Show the stored marks on the references loaded now."""
        self._catch_up()
        try:
            self._restate_early()
        except XreftuiError as error:
            self.problems = list(dict.fromkeys([*self.problems, str(error)]))
        self.absent = {marks.path: len(binder.absent()) for marks, binder in self._binders.items()}

    def set_mark(self, refs: Ints, mark: Mark, spare: Callable[[int, Sequence[Link]], bool] | None = None) -> int:
        """Returns how many rows it changed."""
        signature = self._files.sign()
        plain = Verdict(mark, None, signature)

        def writes(binder: Binder, file: int, members: list[int]) -> Iterator[Write]:
            held = binder.links.get(file, {})
            members = [ref for ref in members if not (spare and ref in held and spare(ref, held[ref]))]
            members = [ref for ref in members if (shown(held[ref])[0] if ref in held else Mark.NONE) != mark]
            for ref, identity in self._identities(binder, file, members):
                if ref not in held:
                    yield new_entry(identity, plain), ()
                    continue
                _, note, verdicts = shown(held[ref])
                old, noted = [link.entry for link in held[ref]], next((v.noted for v in verdicts if v.note), None)
                yield new_entry(identity, Verdict(mark, note, signature, noted), old), old

        return self._edit(refs, writes, of_note=False)

    def toggle_mark(self, refs: Ints, mark: Mark) -> Toggled:
        """Set `mark`, or take it off if all of `refs` show it. No flag is lost that the user has not seen.

        Finishing off a function or a file leaves its flags too, unless they are all that is left.
        """
        store, showing = self._store, self._store.mark[refs]
        new = Mark.NONE if (showing == mark).all() else mark
        doubtful = refs[showing >= Mark.FLAGGED].tolist()
        seen = {ref for ref in doubtful if any(verdict.mark is Mark.FLAGGED for verdict in store.verdicts[ref])}
        finishing = new is Mark.DONE and np.count_nonzero(showing != Mark.DONE) > len(seen)
        spared = set()

        def spare(ref: int, links: Sequence[Link]) -> bool:
            if new is not Mark.FLAGGED and holds_flag(links) and (finishing or ref not in seen):
                spared.add(ref)
            return ref in spared

        return Toggled(new, self.set_mark(refs, new, spare), len(spared))

    def set_note(self, refs: Ints, note: str | None, seen: Mapping[int, str] | None = None) -> None:
        """`seen` are the notes that the user was shown. One that was written since is kept beside the new one."""
        signature = self._files.sign()

        def writes(binder: Binder, file: int, members: list[int]) -> Iterator[Write]:
            for ref, identity in self._identities(binder, file, members):
                links = binder.links.get(file, {}).get(ref, [])
                now = shown(links)[1]
                unseen = now if seen is not None and now not in (seen.get(ref), note) else None
                if (text := " | ".join(filter(None, (unseen, note))) or None) == now:
                    continue
                # Each entry keeps its mark, so that a note settles no doubt and no disagreement.
                if marked := [link.entry for link in links if not link.entry.blank]:
                    for old in marked:
                        yield new_entry(old.identity, old.verdict._replace(note=text, noted=signature), [old]), [old]
                else:
                    blanks = [link.entry for link in links]
                    yield new_entry(identity, Verdict(note=text, noted=signature), blanks), blanks

        self._edit(refs, writes, of_note=True)

    def undo(self) -> Ints | None:
        """Take back the last edit, where nobody has changed the same thing since. Returns its references."""
        if not self.history:
            return None
        edit, store = self.history[-1], self._store
        self._catch_up()
        before = dict(store.verdicts)
        self._save(list(edit.plan), lambda: {marks: list(_undoing(edit, marks)) for marks in edit.plan})
        self.history.pop()
        return np.array(sorted(ref for ref, now in paced(list(store.verdicts.items())) if before.get(ref) != now), int)

    def _catch_up(self) -> None:
        checkout = self._checkout()
        if checkout and checkout not in self._moves:
            self._moves[checkout] = Moves(checkout)
        for listing in list(self._store.listings):
            if not listing.earlier:
                binder = self.binder(listing)
                binder.listings += [listing] * (listing not in binder.listings)
                binder.moves = self._moves[checkout] if checkout else None
                self._files.include_version1(binder.marks, listing, checkout)
        for marks, binder in self._binders.items():
            marks.refresh()
            binder.update()
        self.problems = [problem for marks in self._binders for problem in marks.problems]

    def _edit(self, refs: Ints, writes: Callable[[Binder, int, list[int]], Iterator[Write]], of_note: bool) -> int:
        self._catch_up()
        store, by_file = self._store, dict[int, list[int]]()
        for ref, file in zip(refs.tolist(), store.functions.file[store.listed_function[refs]].tolist(), strict=True):
            by_file.setdefault(file, []).append(ref)
        binders = {file: self.binder(store.listing_of(file)) for file in by_file if not store.listing_of(file).earlier}

        def plan() -> Plan:
            planned: Plan = {}
            for file, binder in paced(binders.items()):
                planned.setdefault(binder.marks, []).extend(paced(writes(binder, file, by_file[file])))
            return planned

        if done := self._save(list({binder.marks for binder in binders.values()}), plan):
            self.history.append(Edit(of_note, done))
        self._early |= {file: self._rows[file] for file in binders if not self._rows[file].complete}
        return sum(map(len, done.values()))

    def _save(self, files: list[MarksFile], plan: Callable[[], Plan]) -> Plan:
        """Write what `plan` gives, asking it again if another writer came first."""
        for marks in files:
            marks.check()
        changes = [len(marks.changes) for marks in files]
        if not any((planned := plan()).values()):
            return {}
        try:
            with ExitStack() as locks:  # in one order for every process, so that two never wait on each other
                opened = {marks: locks.enter_context(marks.locked()) for marks in sorted(files, key=lambda m: m.path)}
                if changes != [len(marks.changes) for marks in files]:
                    for binder in self._binders.values():
                        binder.update()
                    planned = plan()
                planned = {marks: writes for marks, writes in planned.items() if writes}
                for marks, writes in planned.items():
                    marks.append(opened[marks], [entry for entry, _ in writes])
        finally:
            for binder in self._binders.values():
                binder.update(edit=True)
        return planned

    def _identities(self, binder: Binder, file: int, refs: list[int]) -> Iterator[tuple[int, Identity]]:
        """One for each row that `refs` stand for."""
        if pins := binder.pinned.get(file):
            stale = (Status.CHANGED, Status.AMBIGUOUS)
            pinned = ((ref, pins[ref][0]) for ref in refs)
            return (
                (ref, pin._replace(verified=False) if self._store.status[ref] in stale else pin) for ref, pin in pinned
            )
        rows = self._rows[file]
        chosen = dict(zip(rows.rows_of(np.array(refs, int)), refs, strict=True))
        return zip(chosen.values(), rows.identities(list(chosen), binder.place_of(file)), strict=True)

    def _restate_early(self) -> None:
        """Store marks made in mid-stream again, counting the identical rows that have come since."""
        plan: Plan = {}
        for file, then in paced(list(self._early.items())):
            if (rows := self._rows[file]) is not then:
                binder = self.binder(rows.listing)
                held = (entry for entry in binder.marks.entries if entry.identity.partial and not entry.blank)
                early = {then.refs_of(row)[0]: old for old in held if (row := then.known.get(old.identity)) is not None}
                for ref, identity in self._identities(binder, file, list(early)):
                    if identity != (old := early[ref]).identity:
                        plan.setdefault(binder.marks, []).append((new_entry(identity, old.verdict, [old]), [old]))
        self._save(list(plan), lambda: plan)
        self._early = {file: self._rows[file] for file in self._early if not self._rows[file].complete}


def _undoing(edit: Edit, marks: MarksFile) -> Iterator[Write]:
    """Entries that give back what `edit` replaced, wherever its signature still stands."""
    heirs: dict[str, list[Entry]] = {}
    for entry in paced(marks.entries):
        for id in (entry.id, *entry.replaces):
            heirs.setdefault(id, []).append(entry)
    fields = ("note", "noted") if edit.of_note else ("mark", "marked")
    for written, replaced in paced(edit.plan[marks]):
        for heir in heirs.get(written.id, ()):
            if getattr(heir.verdict, fields[1]) != getattr(written.verdict, fields[1]):
                continue
            for identity, verdict in [old[:2] for old in replaced] or [(heir.identity, Verdict())]:
                if heir.verdict != written.verdict:
                    verdict = heir.verdict._replace(**{field: getattr(verdict, field) for field in fields})
                yield new_entry(identity, verdict, [heir]), [heir]
