"""One marks file against the listings that use it: which entries belong to which loaded references.

A file is matched again only when its rows or its entries have changed.
"""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from xreftui.model.reference import Status
from xreftui.review.entry import Entry, Identity, Place
from xreftui.review.marks_file import MarksFile
from xreftui.review.matching import Link, match, rows_with_text
from xreftui.review.moves import Moves
from xreftui.review.routes import Route, Routes
from xreftui.review.rows import SLICE, FileRows, RowsByFile, function_names, place_of, symbols_of
from xreftui.review.shown import holds_flag, shown
from xreftui.runtime.pace import paced
from xreftui.store.listing import Listing
from xreftui.store.store import Store

FEW_ROWS = 50_000  # up to here, all of them are searched for a row that was in no function

Offers = dict[Place, set[str] | None]  # what a file may take: of each place these ids, or all


class Binder:
    def __init__(self, store: Store, rows: RowsByFile, marks: MarksFile, by_symbol: bool) -> None:
        """`by_symbol` says that an entry belongs only to listings of a symbol that it was marked for."""
        self.marks = marks
        self.listings: list[Listing] = []
        self.moves: Moves | None = None
        self.pinned: dict[int, dict[int, list[Identity]]] = {}  # by file, then reference: rows made from entries
        self.links: dict[int, dict[int, list[Link]]] = {}  # the same way
        self._store, self._rows, self._by_symbol = store, rows, by_symbol
        self._routes = Routes(store)
        self._files: dict[Place, list[int]] = {}
        self._offers: dict[int, Offers] = {}
        self._moved: dict[int, list[Entry]] = {}  # entries that may have come from another file
        self._holders: dict[str | None, set[int]] = {}  # by function: the files that have one of that name
        self._functions_seen = self._changes_seen = 0
        self._surveyed: object = None
        self._matched: dict[int, object] = {}  # per file: what its links were made from

    def update(self, edit: bool = False) -> None:
        """Show the entries as they are now. `edit` says that the user has just changed them."""
        changed = set(self.marks.changes[self._changes_seen :])
        self._changes_seen = len(self.marks.changes)
        state = self._store.version, [listing.complete for listing in self.listings], self.moves, len(self.pinned)
        survey = self._surveyed is None or (not edit and (bool(changed) or state != self._surveyed))
        if survey and (self.marks.places or self.links):
            self._files, self._offers, self._surveyed = {}, {}, state
            listings = self._store.file_listing[: len(self._store.paths)]
            own = np.flatnonzero(np.isin(listings, [listing.id for listing in self.listings])).tolist()
            self._routes.see(file for file in own if file not in self.pinned)
        places = list(self.marks.places) if survey else [place for place in changed if place not in self._files]
        self._direct(places)
        for file in self.pinned if survey else ():
            self._offers[file] = {each.place: None for pins in self.pinned[file].values() for each in pins}
            for place in self._offers[file]:
                self._files.setdefault(place, []).append(file)
        touched = {file for place in changed for file in self._files.get(place, ())}
        files = {*self._offers, *self.links} if survey else touched | self._moved.keys()
        self._bind_all({file: file in touched or file not in self._offers for file in files}, edit)
        if survey and self.moves and all(listing.complete for listing in self.listings):
            self._find_moved(self.moves)

    def place_of(self, file: int) -> Place:
        """How to name a loaded file in an entry."""
        place = place_of(self._store, file)
        return self.moves.stored(place, self._store.current_paths.get(file)) if self.moves else place

    def absent(self, every: bool = False) -> list[Entry]:
        """The marks and notes that are on no loaded reference; unless `every`, only those for the listed symbols."""
        held = {link.entry.id for file in paced(self.links.values()) for links in file.values() for link in links}
        if all(held.issuperset(ids) for ids in list(self.marks.places.values())):
            return []
        absent = [entry for entry in paced(self.marks.entries) if entry.id not in held and not entry.blank]
        listings = [listing for listing in self.listings if listing.count] or self.listings
        return absent if every else [entry for entry in absent if any(self._is_for(entry, each) for each in listings)]

    def missed(self) -> int:
        """How many absent marks are worth a word. Those that other work has left in the shared file are not."""
        absent = self.absent()
        if not self._by_symbol or any(any(file.values()) for file in self.links.values()):
            return len(absent)
        words = {word.rpartition("::")[2] for listing in self.listings for word in symbols_of(listing)}
        return sum(not words.isdisjoint(entry.identity.symbols) for entry in absent)

    def _is_for(self, entry: Entry, listing: Listing) -> bool:
        own, listed = entry.identity.symbols, symbols_of(listing)
        return not (self._by_symbol and own and listed) or any(word.rpartition("::")[2] in own for word in listed)

    def _direct(self, places: list[Place]) -> None:
        """Offer each place's entries to the loaded files that it can mean."""
        sought = {place: place[:2] for place in places}
        if moves := self.moves:
            moves.follow(places, self.marks.folders)
            for place in places:
                if (path := moves.local_today(place)) is not None:
                    sought[place] = path, place.listed or (None if path == place.path else place.path)
        routes = self._routes.route_all(Place(*names) for names in sought.values())
        for place, names in paced(sought.items()):
            route = routes[Place(*names)]
            if moves and place.from_top and route.sure:  # a namesake in another folder is listed alike from there
                found = ((file, self.place_of(file)) for file in route.files)
                route = Route(
                    [file for file, at in found if not at.from_top or moves.local(at.path or "") == names[0]], True
                )
            shares = dict.fromkeys(route.files) if route.sure else self._share_out(place, route.files)
            self._files[place] = list(shares)
            for file, ids in shares.items():
                self._offers.setdefault(file, {})[place] = ids

    def _share_out(self, place: Place, files: list[int]) -> dict[int, set[str]]:
        """Give each entry to the only source file that holds its text, or else to the only one with its function."""
        by_text: dict[str, list[Entry]] = {}
        by_function: dict[str | None, list[Entry]] = {}
        for entry in paced(self.marks.places.get(place, {}).values()) if files else ():
            by_text.setdefault(entry.identity.text, []).append(entry)
            by_function.setdefault(entry.identity.function, []).append(entry)
        by_function.pop(None, None)
        with_text: dict[str, list[int]] = {}
        with_function: dict[str, list[int]] = {}
        for file in paced(files):
            rows = self._rows[file]
            for entry in (entry for text in by_text.keys() & rows.same.keys() for entry in by_text[text]):
                if rows_with_text(rows, entry.identity):
                    with_text.setdefault(entry.id, []).append(file)
            for entry in (
                entry for name in by_function.keys() & rows.by_function.keys() for entry in by_function[name]
            ):
                with_function.setdefault(entry.id, []).append(file)
        shares: dict[int, set[str]] = {}
        for id, holders in paced((with_function | with_text).items()):
            if len({self._store.best_path(file) or file for file in holders}) == 1:
                for file in holders:
                    shares.setdefault(file, set()).add(id)
        return shares

    def _find_moved(self, moves: Moves) -> None:
        """Offer each absent entry whose function has left its file to the only other file that has its row."""
        store, earlier, self._moved = self._store, self._moved, {}
        absent = self.absent() + [entry for entries in earlier.values() for entry in entries if self._is_live(entry)]
        if absent:
            new = np.arange(self._functions_seen, store.functions.count)
            for function, name in zip(paced(new.tolist()), function_names(store, new), strict=True):
                self._holders.setdefault(name, set()).add(int(store.functions.file[function]))
            self._functions_seen += len(new)
        own = set(self._routes.places)

        def candidates(identity: Identity) -> set[int]:
            if identity.function:
                return self._holders.get(identity.function, set())
            return own if store.count <= FEW_ROWS and not moves.today(identity.place) else set()

        sought = [(entry, candidates(entry.identity)) for entry in paced({each.id: each for each in absent}.values())]
        with_text: dict[str, set[int]] = {entry.identity.text: set() for entry, _ in sought}
        for file in paced(own & set[int]().union(*{id(named): named for _, named in sought}.values())):
            for text in with_text.keys() & self._rows[file].same.keys():
                with_text[text].add(file)
        for entry, named in paced(sought):
            identity = entry.identity
            files = [file for file in named & with_text[identity.text] if rows_with_text(self._rows[file], identity)]
            if len({store.best_path(file) for file in files}) == 1 and moves.has_left(identity):
                for file in files:
                    self._moved.setdefault(file, []).append(entry)
        self._bind_all({file: earlier.get(file) != self._moved.get(file) for file in {*earlier, *self._moved}}, False)

    def _is_live(self, entry: Entry) -> bool:
        return entry.id in self.marks.places.get(entry.identity.place, ())

    def _bind_all(self, changed: dict[int, bool], edit: bool) -> None:
        """`changed` tells of each file whether its entries have."""
        self._rows.prepare(changed)
        rows = {file: self._rows[file] for file in changed}  # now, as showing marks makes them be checked again
        differing = chain.from_iterable(self._bind(file, rows[file], changed[file]) for file in paced(changed))
        for part in paced(iter(lambda: {ref: shown(links) for ref, links in islice(differing, SLICE)}, {})):
            self._store.show_marks(part, edit)

    def _bind(self, file: int, rows: FileRows, changed: bool) -> Iterable[tuple[int, Sequence[Link]]]:
        """Gives the references whose links are not what they were."""
        offers = self._offers.get(file, {})
        inputs = rows, dict(offers), [list(self._files[place]) for place in offers]
        if inputs == self._matched.get(file) and not changed:
            return ()
        self._matched[file] = inputs
        offered: list[Entry] = []
        for place, ids in offers.items():
            held = self.marks.places.get(place, {})
            offered += held.values() if ids is None else (entry for id, entry in held.items() if id in ids)
        if self._by_symbol:
            own = symbols_of(rows.listing)
            offered = [each for each in offered if each.identity.symbols == own or self._is_for(each, rows.listing)]
        old = self.links.pop(file, {})
        if new := self._pinned_links(file, offered) if file in self.pinned else self._links(file, rows, offered):
            self.links[file] = new
        if not old:
            return new.items()
        return ((ref, new.get(ref, ())) for ref in old.keys() | new.keys() if old.get(ref) != new.get(ref))

    def _links(self, file: int, rows: FileRows, offered: list[Entry]) -> dict[int, list[Link]]:
        def elsewhere(identity: Identity) -> bool:
            others = (self._rows[other] for other in self._files.get(identity.place, ()) if other != file)
            return any(rows_with_text(other, identity) for other in others if other.listing is not rows.listing)

        links = match(rows, paced(offered) if len(offered) > SLICE else offered, elsewhere)
        moved = match(rows, filter(self._is_live, self._moved[file]), elsewhere) if file in self._moved else {}
        for row, found in moved.items():
            if holds_flag(found) or all(link.entry.blank for link in links.get(row, ())):
                links.setdefault(row, []).extend(Link(link.entry, False) for link in found)
        if rows.place.path is None:  # the marks of several files fit one row, and at most one is its own
            for row, found in links.items():
                if len({link.entry.identity.place.path for link in found if not link.entry.blank} - {None}) > 1:
                    links[row] = [Link(link.entry, False) for link in found]
        by_ref = dict(zip(map(rows.refs.__getitem__, links), links.values(), strict=True))
        by_ref.update((ref, links[row]) for row, refs in rows.repeats.items() if row in links for ref in refs)
        return by_ref

    def _pinned_links(self, file: int, offered: list[Entry]) -> dict[int, list[Link]]:
        refs = {pin._replace(verified=False): ref for ref, pins in self.pinned[file].items() for pin in pins}
        links: dict[int, list[Link]] = {}
        for entry in paced(offered):
            if (ref := refs.get(entry.identity._replace(verified=False))) is not None:
                doubtful = entry.identity.verified and self._store.status[ref] in (Status.CHANGED, Status.AMBIGUOUS)
                links.setdefault(ref, []).append(Link(entry, not doubtful))
        return links
