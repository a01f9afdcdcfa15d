"""Where marked files are in a checkout today, and which functions have left them."""

import os
import posixpath
from collections.abc import Iterable

from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.words import plain_text
from xreftui.review.entry import Identity, Place
from xreftui.review.git import Renames
from xreftui.review.rows import squeeze


class Moves:
    """Paths here start at the top of the repository, so that marks do not depend on the folder they are made from."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout, self._top = checkout, checkout.top
        self._origins: dict[Place, str | None] = {}
        self._now: dict[str, str | None] = {}
        self._functions: dict[str, set[str] | None] = {}  # None where they cannot be told
        self._renames = Renames(self._top)

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(self._renames.failures))

    def stored(self, place: Place, found: str | None) -> Place:
        """How to name a loaded file in an entry. `found` is its path in the checkout, if it has been placed."""
        if self._checkout.in_repository and (found := found or (place.path and self._checkout.resolve(place.path))):
            path, listed = self._checkout.prefix + found, place.listed or place.path
            return Place(path, None if listed == path else listed, from_top=True)
        return place

    def local(self, path: str) -> str:
        """`path` from the checkout's root."""
        prefix = self._checkout.prefix
        return path[len(prefix) :] if path.startswith(prefix) else posixpath.relpath(f"/{path}", f"/{prefix}")

    def follow(self, places: Iterable[Place], folders: list[str]) -> None:
        """Look for the files of `places`, marked from one of `folders`. Git is asked about those that are missing."""
        origins = {place: self._origin(place, folders) for place in places if place not in self._origins}
        self._origins |= origins
        new = {path for path in origins.values() if path and path not in self._now}
        gone = {path for path in new if not os.path.lexists(self._top / path)}
        renamed = self._renames.follow(gone) if gone else {}
        self._now |= {path: renamed.get(path) if path in gone else path for path in new}

    def today(self, place: Place) -> str | None:
        """The file of a place that has been followed. None if it is gone, or was never in this checkout."""
        return self._now.get(self._origins.get(place) or "")

    def local_today(self, place: Place) -> str | None:
        """From the checkout's root: today's file, or else where it was if its path starts at the top."""
        path = self.today(place) or (place.path if place.from_top else None)
        return self.local(path) if path else None

    def has_left(self, identity: Identity) -> bool:
        """Whether the function that a reference stood in, or its whole file, is no longer where it was."""
        if not (path := self.today(identity.place)):
            return self._origins.get(identity.place) is not None
        if identity.function and path not in self._functions:
            data = self._checkout.read(self.local(path))
            from xreftui.source.source import Source

            facts = Source(path, plain_text(data)) if data is not None else None
            names = {squeeze(each.name.encode()) for each in facts.functions} if facts and facts.has_grammar else None
            self._functions[path] = names
        return bool(
            identity.function and (names := self._functions[path]) is not None and identity.function not in names
        )

    def _origin(self, place: Place, folders: list[str]) -> str | None:
        """The path that a place had. One that was marked with no repository around does not say where it starts."""
        if not place.path or place.path.startswith("/") or "\0" in place.path or ".." in place.path.split("/"):
            return None
        if place.from_top:
            return place.path
        own = self._checkout.prefix + place.path
        found = [start + place.path for start in {"", *folders} if os.path.lexists(self._top / start / place.path)]
        return found[0] if len(found) == 1 and not os.path.lexists(self._top / own) else own
