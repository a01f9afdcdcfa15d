"""Joining a store to a code-search server: fetch the files that no checkout has, and place their rows in that text."""

import time
from collections.abc import Callable, Iterator

from xreftui.analysis.remote.remote import Remote, Unfetched
from xreftui.anchor.place import place
from xreftui.model.question import Inquiry
from xreftui.model.reference import Status
from xreftui.store.store import Store

TURN_SECONDS = 2.0  # then marks and newer rows get their turn


class RowFetcher:
    def __init__(self, store: Store, remote: Remote) -> None:
        self._store, self._remote, self._inquiry = store, remote, Inquiry()
        self._placed: dict[int, object] = {}  # per file: what it was placed with
        self._unfetched, self._was_stopped = Unfetched(), False
        self.visible: list[int] = []  # files to fetch first
        self.activity = ""  # empty once no file is waiting

    @property
    def warnings(self) -> list[str]:
        said = [self._unfetched.summary("their rows have no function or kind")] if self._unfetched else []
        return said + ["stopped fetching, so some rows have no function or kind"] * self._was_stopped

    def stop(self) -> None:
        self._inquiry.cancelled.set()
        self._was_stopped, self.activity = self._was_stopped or bool(self.activity), ""

    def run(self, changed: Callable[[], None], beside_checkout: bool) -> bool:
        """Fetch and place files for one turn. Returns whether any was due.

        Beside a checkout, only those are due that have been looked for there in vain.
        """
        store, members = self._store, self._store.by_file()
        states = {
            file: (len(members.of(file)), listing.symbols, beside_checkout)
            for file in range(len(members.bounds) - 1)
            if not ((listing := store.listing_of(file)).placed or listing.earlier)
            and (not beside_checkout or (file not in store.current_paths and store.status[members.of(file)].all()))
        }
        due: dict[str, list[int]] = {}
        for file, state in states.items():
            if (path := store.paths[file]) and path not in self._unfetched and self._placed.get(file) != state:
                due.setdefault(path, []).append(file)
        if not due or self._inquiry.cancelled.is_set():
            self.activity = ""
            return False
        waiting, done, turn_ends = dict(due), 0, time.monotonic() + TURN_SECONDS

        def paths() -> Iterator[str]:
            while waiting and not (done and time.monotonic() > turn_ends):
                visible = (path for file in self.visible if (path := store.paths[file]) and path in waiting)
                del waiting[path := next(visible, next(iter(waiting)))]
                yield path

        self.activity = self.activity or "fetching sources"
        for source in self._remote.sources(paths(), self._inquiry, self._unfetched):
            for file in due[source.path]:
                refs, self._placed[file] = members.of(file), states[file]
                placements = place(source, store.rows(refs), store.listing_of(file).symbols)
                if beside_checkout:  # which lacks this file
                    placements = [one._replace(status=Status.GONE, line=0) for one in placements]
                store.place(file, None if beside_checkout else source.path, refs, placements)
            done += 1
            self.activity = f"fetching sources {len(self._placed):,}/{len(states):,}"
            changed()
        if not waiting or self._inquiry.cancelled.is_set():
            self.activity = ""
        return True
