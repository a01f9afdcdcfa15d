"""One marks file against the listings that use it: which entries go to which loaded file.

A file is matched again only when its rows or its entries have changed.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

import numpy as np

from xreftui.review.display import Display
from xreftui.review.entry import Entry, Key, Place
from xreftui.review.journal import Journal
from xreftui.review.matching import Binding, match, rows_with_text
from xreftui.review.pacing import BulkPace
from xreftui.review.routes import Route, Routes
from xreftui.review.sheet import Sheets, place_of
from xreftui.store.store import Store


class Ledger:
    def __init__(self, store: Store, sheets: Sheets, display: Display, path: Path | None) -> None:
        self.journal = Journal(path)
        self._store, self._sheets, self._display = store, sheets, display
        self._pace = BulkPace()
        self.serve(())

    def serve(self, listings: Collection[int]) -> None:
        """Start afresh, for these listings."""
        self._listings = list(listings)
        self._routes = Routes(self._store)
        self._readings = -1  # of the journal, when it was last surveyed
        self._began_empty = False  # the journal had no entries then
        self._files: dict[Place, list[int]] = {}
        self._places: dict[int, dict[Place, set[Key] | None]] = {}  # None: all of the place's entries
        self._matched: dict[int, object] = {}  # per file: what its bindings were made from

    @property
    def outdated(self) -> bool:
        """Whether the journal has read changes that are not shown yet."""
        return self._readings != self.journal.readings

    def attach(self) -> None:
        """Show the journal's marks on every loaded file."""
        self._readings = self.journal.readings
        self._began_empty = not self.journal.places
        if self._began_empty:
            self._files, self._places = {}, {}
        else:
            self._survey()
        marked = [file for file in self._display.bindings if self._store.file_listing[file] in self._listings]
        for file in {*marked, *self._places}:
            self._bind(file, edit=False)

    def prepare(self, files: Collection[int]) -> None:
        """Bring `files` up to date, so that an edit knows which entries it replaces."""
        known = self._routes.places
        stale = [file for file in files if known.get(file) != place_of(self._store, file)]
        if self._began_empty and len(self._listings) == 1 and known.keys().isdisjoint(stale):
            self._routes.see(stale)  # every entry was made here from another file, so none is theirs
        elif stale:
            self._survey()
        for file in files:
            self._bind(file, edit=False)

    def is_current(self, file: int) -> bool:
        return self._matched.get(file) == self._inputs(file)

    def show(self, plan: Mapping[int, Mapping[int, Binding]], saved: Iterable[Entry], current: set[int]) -> None:
        """Show an edit that is in the journal now. `current` are the planned files that were up to date before it."""
        others: set[int] = set()
        for place, _ in groupby(saved, lambda entry: entry.place):
            self._pace.breathe()
            if place not in self._files:
                self._direct(place, self._routes.route(place))
            if len(self._files[place]) > 1:
                others.update(self._files[place])
        for file, bindings in plan.items():
            self._display.update(file, bindings, edit=True)
            if file in current and file not in others:
                self._matched[file] = self._inputs(file)
        for file in others:
            self._bind(file, edit=True)

    def absent(self) -> int:
        """How many stored marks are on no loaded reference."""
        shown: dict[Place, set[Key]] = {}
        for file in self._places:
            for binding in self._display.bindings.get(file, {}).values():
                self._pace.breathe()
                for entry in binding.entries:
                    shown.setdefault(entry.place, set()).add(entry.key)
        absent = 0
        for place, entries in self.journal.places.items():
            self._pace.breathe()
            absent += len(entries.keys() - shown.pop(place, ()))
        return absent

    def _survey(self) -> None:
        store = self._store
        with store.lock:
            listings = store.file_listing[: len(store.paths)]
        self._routes.see(np.flatnonzero(np.isin(listings, self._listings)).tolist())
        self._files, self._places = {}, {}
        for place, route in self._routes.route_all(self.journal.places).items():
            self._pace.breathe()
            self._direct(place, route)

    def _direct(self, place: Place, route: Route) -> None:
        shares = dict.fromkeys(route.files) if route.sure else self._share_out(place, route.files)
        self._files[place] = list(shares)
        for file, keys in shares.items():
            self._places.setdefault(file, {})[place] = keys

    def _share_out(self, place: Place, files: list[int]) -> dict[int, set[Key]]:
        """Give each entry to the only source file that holds its text, or else to the only one with its function."""
        if not files:
            return {}
        by_text: dict[str, list[Entry]] = {}
        by_function: dict[str | None, list[Entry]] = {}
        for entry in self.journal.places.get(place, {}).values():
            self._pace.breathe()
            by_text.setdefault(entry.text, []).append(entry)
            by_function.setdefault(entry.function, []).append(entry)
        by_function.pop(None, None)
        with_text: dict[Key, list[int]] = {}
        with_function: dict[Key, list[int]] = {}
        for file in files:
            self._pace.breathe()
            sheet = self._sheets[file]
            for text in by_text.keys() & sheet.same.keys():
                for entry in by_text[text]:
                    if rows_with_text(sheet, entry):
                        with_text.setdefault(entry.key, []).append(file)
            for function in by_function.keys() & sheet.by_function.keys():
                for entry in by_function[function]:
                    with_function.setdefault(entry.key, []).append(file)
        shares: dict[int, set[Key]] = {}
        for key, holders in (with_function | with_text).items():
            self._pace.breathe()
            if len({self._store.best_path(file) or file for file in holders}) == 1:
                for file in holders:
                    shares.setdefault(file, set()).add(key)
        return shares

    def _inputs(self, file: int) -> object:
        places = self._places.get(file, {})
        stored = [(place, self.journal.revisions[place], keys) for place, keys in places.items()]
        return self._sheets[file], stored, [self._files[place] for place in places]

    def _entries(self, file: int) -> Iterator[Entry]:
        for place, keys in self._places.get(file, {}).items():
            entries = self.journal.places.get(place, {})
            yield from (entry for key, entry in entries.items() if keys is None or key in keys)

    def _bind(self, file: int, *, edit: bool) -> None:
        self._pace.breathe()
        inputs = self._inputs(file)
        if self._matched.get(file) == inputs:
            return

        def elsewhere(entry: Entry) -> bool:
            others = (self._sheets[other] for other in self._files[entry.place] if other != file)
            return any(rows_with_text(other, entry) for other in others if other.listing is not sheet.listing)

        sheet, by_ref = self._sheets[file], {}
        for row, binding in match(sheet, self._entries(file), elsewhere, self._pace).items():
            self._pace.breathe()
            for ref in sheet.refs_of(row):
                by_ref[ref] = binding
        self._display.replace(file, by_ref, edit=edit)
        self._matched[file] = inputs
