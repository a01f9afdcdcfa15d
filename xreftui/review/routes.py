"""Which loaded files a stored place can mean.

One relative path is never taken for another: `lib/a.c` and `tools/lib/a.c` are often near copies.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xreftui.review.entry import Place
from xreftui.review.rows import place_of
from xreftui.runtime.pace import paced
from xreftui.store.store import Store

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Route(NamedTuple):
    files: list[int]
    sure: bool  # they are all that source file; otherwise at most one is, and only the rows can tell which


class Routes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.places: dict[int, Place] = {}
        # Files by name. A file stays listed under a name it has lost, so every hit is checked against `places`.
        self._named: dict[str | None, tuple[int, ...]] = {}
        self._ending: dict[str, tuple[int, ...]] = {}  # by each tail of an absolute path
        self._roots: set[str] = set()  # what has been seen to precede a relative path in an absolute one

    def see(self, files: Iterable[int]) -> None:
        """Take note of `files` as they are named now."""
        for file in paced(files):
            if file in self.places and self.places[file].path == self._store.best_path(file):
                continue
            place = self.places[file] = place_of(self._store, file)
            for name in {_slashed(place.path), _slashed(place.listed or place.path)}:
                self._named[name] = (*self._named.get(name, ()), file)
            for _, tail in _splits(_slashed(place.path)):
                self._ending[tail] = (*self._ending.get(tail, ()), file)

    def route_all(self, places: Iterable[Place]) -> dict[Place, Route]:
        tails = {place: self._by_tail(place) for place in paced(places)}
        self._roots.update(root for found in tails.values() for _, root in found)
        return {place: self._route(place, found) for place, found in paced(tails.items())}

    def _route(self, place: Place, tails: list[tuple[int, str]]) -> Route:
        named = self._by_path(place) or self._by_listed_path(place)
        if len(named) == 1 and not tails:
            return Route(named, True)
        listings = {self._store.listing_of(file) for file in named}
        # If /top/ is a root, /top/tools/ is not: /top/tools/a.c is tools/a.c, even where only a.c is loaded.
        tailed = [
            file
            for file, root in tails
            if self._store.listing_of(file) not in listings
            and not any(outer in self._roots for outer, tail in _splits(root) if tail)
        ]
        agreed = len({self.places[file].path for file in tailed}) <= 1
        if named or tailed:
            return Route(list(dict.fromkeys(named + tailed if agreed or not named else named)), agreed or bool(named))
        if place.path is None:
            return Route(list(self.places), sure=False)
        return Route([file for file in self._named.get(None, ()) if self.places[file].path is None], sure=False)

    def _by_path(self, place: Place) -> list[int]:
        path = _slashed(place.path)
        return [file for file in self._named.get(path, ()) if _slashed(self.places[file].path) == path] if path else []

    def _by_listed_path(self, place: Place) -> list[int]:
        """The files that a listing called by the same name, unless checkouts found the two in unrelated places."""
        listed, found = _slashed(place.listed or place.path), []
        for file in self._named.get(listed, ()) if listed else ():
            other = self.places[file]
            if _slashed(other.listed or other.path) != listed:
                continue
            if place.path and place.listed and other.path and other.listed:
                short, long = sorted((f"/{place.path}", f"/{other.path}"), key=len)
                if not long.endswith(short):
                    continue
            found.append(file)
        return found

    def _by_tail(self, place: Place) -> list[tuple[int, str]]:
        """The files whose path is this one with a root taken off or put on, each with that root."""
        path, found = _slashed(place.path), list[tuple[int, str]]()
        for root, tail in _splits(path):
            found += ((file, root) for file in self._by_path(Place(tail)))
        for file in self._ending.get(path, ()) if path else ():
            found += ((file, root) for root, tail in _splits(_slashed(self.places[file].path)) if tail == path)
        return found


def _slashed(path: str | None) -> str | None:
    return path and path.replace("\\", "/")


def _splits(path: str | None) -> Iterator[tuple[str, str]]:
    """Each way to read an absolute path as a root and a relative path."""
    if path and _ABSOLUTE.match(path):
        cut = 0
        while cut := path.find("/", cut) + 1:
            yield path[:cut], path[cut:]
