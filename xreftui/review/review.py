"""The user's marks and notes on a store.

An edit acts on what is in the file at that moment, and is on disk before it shows. One that fails changes nothing.
Every method blocks, and they are called from one thread at a time.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Mark, Signature, Status, Verdict
from xreftui.review.binder import Binder
from xreftui.review.entry import Entry, Identity, entry_lines, new_entries, new_entry, sorting_key
from xreftui.review.location import MarksFiles
from xreftui.review.marks_file import MarksFile
from xreftui.review.matching import Link
from xreftui.review.moves import Moves
from xreftui.review.rows import FileRows, RowsByFile
from xreftui.review.shown import holds_flag, shown
from xreftui.runtime.pace import building, paced
from xreftui.runtime.spans import Ints
from xreftui.store.listing import Listing
from xreftui.store.store import Store

Write: TypeAlias = tuple[Entry, Sequence[Entry]]  # a new entry, and those that it replaces
Plan: TypeAlias = dict[MarksFile, list[Write]]
Receipt: TypeAlias = tuple[str, Any, Any]  # for JSON: a marks file, an edit's signature, and the lines that it replaced


class Edit(NamedTuple):
    """Something to undo. It names entries and no references, so it holds across reloads."""

    of_note: bool
    plan: Plan
    rewrite: str | None = None  # the name of a journal, which holds the marks too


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
        self.is_watched = True  # otherwise an edit is saved, but shows only once it is attached
        self.problems: list[str] = []
        self.absent: dict[Path, int] = {}  # per file: its marks on no loaded reference, as of the last `attach`
        self._store, self._files, self._checkout, self._file = store, files, checkout, file
        self._rows, self._moves = RowsByFile(store), dict[Checkout, Moves]()
        self._binders: dict[MarksFile, Binder] = {}
        self._signature: Signature | None = None  # of the last mark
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
        self.absent = {marks.path: binder.missed() for marks, binder in self._binders.items()}

    def set_mark(self, refs: Ints, mark: Mark, spare: Callable[[int, Sequence[Link]], bool] | None = None) -> int:
        """Returns how many rows it changed."""
        signature = self._signature = self._files.sign()
        plain = Verdict(mark, None, signature)
        if mark and not self.is_watched and (count := self._begin_file(refs, plain)):
            return count

        def writes(binder: Binder, file: int, members: list[int]) -> Iterable[Write]:
            if held := binder.links.get(file):
                return replacing(binder, file, members, held)
            identities = self._identities(binder, file, members).values() if mark else ()
            return zip(new_entries(identities, plain), repeat(()))

        def replacing(binder: Binder, file: int, members: list[int], held: dict[int, list[Link]]) -> Iterator[Write]:
            members = [ref for ref in members if not (spare and ref in held and spare(ref, held[ref]))]
            members = [ref for ref in members if (shown(held[ref])[0] if ref in held else Mark.NONE) != mark]
            for ref, identity in paced(self._identities(binder, file, members).items()):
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
            for ref, identity in paced(self._identities(binder, file, members).items()):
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

    @building()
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

    def finish(self, refs: Ints, rewrite: str) -> list[Receipt]:
        """Mark done the rows that a rewrite has changed. It is then the last edit, even if that fails."""
        count = len(self.history)
        try:
            self.set_mark(refs, Mark.DONE)
            plan = self.history[count].plan if len(self.history) > count else {}
        finally:
            self.history[count:] = [Edit(False, {}, rewrite)]
        return [
            (str(marks.path), self._signature, {old.id: old.line for _, olds in plan.get(marks, ()) for old in olds})
            for marks in self._binders
        ]

    def note_rewrite(self, rewrite: str, stands: bool) -> None:
        """It is the last edit, or is no longer there to undo."""
        self.history[:] = [edit for edit in self.history if edit.rewrite != rewrite] + [
            Edit(False, {}, rewrite)
        ] * stands

    def take_back(self, rewrite: str, receipts: list[Receipt], paths: set[str]) -> None:
        """Undo what `finish` did in the files at `paths`, in this run or an earlier one."""
        self.note_rewrite(rewrite, stands=False)
        files = {self._files.open(Path(path)): (signature, lines) for path, signature, lines in receipts}
        for marks in files:
            marks.refresh()
        self._catch_up()
        self._save(list(files), lambda: {marks: list(_unfinishing(marks, *files[marks], paths)) for marks in files})

    @building()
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
        self.problems += self._moves[checkout].problems if checkout else []

    def _by_file(self, refs: Ints) -> tuple[dict[int, list[int]], dict[int, Binder]]:
        """With the binder of each file that takes marks."""
        store, by_file = self._store, dict[int, list[int]]()
        for ref, file in zip(refs.tolist(), store.files_of(refs).tolist(), strict=True):
            by_file.setdefault(file, []).append(ref)
        listings = dict(zip(by_file, store.file_listing[list(by_file)].tolist(), strict=True))
        homes = {at: self.binder(store.listings[at]) for at in set(listings.values()) if not store.listings[at].earlier}
        return by_file, {file: homes[at] for file, at in listings.items() if at in homes}

    @building()
    def _begin_file(self, refs: Ints, verdict: Verdict) -> int:
        """A script's first marks replace nothing and are never shown, so only their lines are made. Else 0."""
        self._catch_up()
        binder = next(iter(self._binders.values()), None)
        if (
            not binder
            or len(self._binders) > 1
            or binder.marks.places
            or not all(each.complete for each in binder.listings)
        ):
            return 0
        by_file, binders = self._by_file(refs)
        places = {file: binder.place_of(file) for file in binders}
        files, lines = sorted(places, key=lambda file: places[file].path or ""), list[str]()
        for file, rows in zip(files, self._rows.in_passing(files), strict=True):
            identities = rows.identities(dict.fromkeys(rows.rows_of(by_file[file])), places[file])
            lines += entry_lines(sorted(identities, key=sorting_key), verdict)
        return len(lines) if lines and binder.marks.begin(lines) else 0

    @building()
    def _edit(self, refs: Ints, writes: Callable[[Binder, int, list[int]], Iterable[Write]], of_note: bool) -> int:
        self._catch_up()
        by_file, binders = self._by_file(refs)
        self._rows.prepare(binders)

        marked: dict[int, FileRows] = {}

        def plan() -> Plan:
            planned: Plan = {}
            for file, binder in paced(binders.items()):
                marked[file] = self._rows[file]
                planned.setdefault(binder.marks, []).extend(writes(binder, file, by_file[file]))
            return planned

        if done := self._save(list({binder.marks for binder in binders.values()}), plan):
            self.history.append(Edit(of_note, done))
        self._early |= {file: rows for file, rows in marked.items() if not rows.complete}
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
            for binder in self._binders.values() if self.is_watched else ():
                binder.update(edit=True)
        return planned

    def _identities(self, binder: Binder, file: int, refs: list[int]) -> dict[int, Identity]:
        """One for each row that `refs` stand for."""
        if pins := binder.pinned.get(file):
            stale = (Status.CHANGED, Status.AMBIGUOUS)
            pinned = ((ref, pins[ref][0]) for ref in refs)
            return {
                ref: pin._replace(verified=False) if self._store.status[ref] in stale else pin for ref, pin in pinned
            }
        rows = self._rows[file]
        chosen = dict(zip(rows.rows_of(refs), refs, strict=True))
        return dict(zip(chosen.values(), rows.identities(chosen, binder.place_of(file)), strict=True))

    def _restate_early(self) -> None:
        """Store marks made in mid-stream again, counting the identical rows that have come since."""
        plan: Plan = {}
        for file, then in paced(list(self._early.items())):
            if (rows := self._rows[file]) is not then:
                binder = self.binder(rows.listing)
                held = (entry for entry in binder.marks.entries if entry.identity.partial and not entry.blank)
                early = {
                    then.refs_of(row)[0]: old for old in held if (row := then.known.get(id(old.identity))) is not None
                }
                for ref, identity in self._identities(binder, file, list(early)).items():
                    if identity != (old := early[ref]).identity:
                        plan.setdefault(binder.marks, []).append((new_entry(identity, old.verdict, [old]), [old]))
        self._save(list(plan), lambda: plan)
        self._early = {file: self._rows[file] for file in self._early if not self._rows[file].complete}


def _unfinishing(marks: MarksFile, signature: list[str], lines: dict[str, str], paths: set[str]) -> Iterator[Write]:
    from xreftui.review.records import parse_record

    for entry in paced(marks.entries):
        if entry.verdict.marked == tuple(signature) and entry.identity.place.path in paths:
            records = (parse_record(lines[id]) for id in entry.replaces if id in lines)
            replaced = [record for record in records if isinstance(record, Entry)]
            for identity, was in [old[:2] for old in replaced] or [(entry.identity, Verdict())]:
                yield new_entry(identity, entry.verdict._replace(mark=was.mark, marked=was.marked), [entry]), [entry]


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
