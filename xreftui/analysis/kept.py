"""Keeps a resolver from one question to the next, with all that it has learnt and that the edits since leave true."""

from collections.abc import Iterable, Mapping

from xreftui.analysis.catalogs import Catalog, IndexCatalog, Overlay, TextCatalog
from xreftui.analysis.context import Context, new_resolver
from xreftui.checkout.paths.words import plain_text
from xreftui.index.index import Finder, Index
from xreftui.runtime.pace import collect_everything
from xreftui.semantics.resolver import Resolver

MOST_FILES_KEPT = 3000  # from one question to the next; in a large C project they take a gigabyte
MOST_EDITS_TAKEN = 50  # files; after more a resolver begins afresh


class Kept:
    """For one thread at a time."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._saved: tuple[object, Catalog] | None = None  # the files on disk, with the state that they were in
        self._last: Context | None = None

    def context(
        self, finder: Finder, stamps: dict[str, int] | None, buffers: Mapping[str, bytes], also: str | None
    ) -> Context:
        """Of the files that have `stamps`, or without those, of the index."""
        catalog = self._saved_files(stamps)
        if also and also not in catalog.stamps and (data := self._index.checkout.read(also)) is not None:
            buffers = {also: plain_text(data), **buffers}
        if self._last and len(self._last.program.files) > MOST_FILES_KEPT:
            self._last = None
            collect_everything()
        last, resolver = self._last, None
        earlier = last.catalog if last and isinstance(last.catalog, Overlay) else None
        if earlier and earlier.below is catalog and earlier.texts == buffers:
            catalog = earlier
        elif buffers:
            catalog = Overlay(catalog, buffers, earlier=earlier)
        if last and goes_on(last.resolver, last.catalog, catalog):
            resolver = last.resolver
        self._last = Context(catalog, finder.inquiry, resolver or new_resolver(catalog), finder)
        return self._last

    def _saved_files(self, stamps: dict[str, int] | None) -> Catalog:
        state = self._index.state if stamps is None else stamps
        if not self._saved or self._saved[0] != state:
            self._saved = state, IndexCatalog(self._index) if stamps is None else TextCatalog(stamps, self._index.read)
        return self._saved[1]


def goes_on(resolver: Resolver, before: Catalog, now: Catalog) -> bool:
    """Take a resolver from one state of the files to another. False if it is spent."""
    resolver.program.catalog = now
    if now is before:
        return True
    if len(now.stamps) != len(before.stamps):
        return False
    suspects: Iterable[str] = now.stamps
    if isinstance(now, Overlay) and isinstance(before, Overlay) and now.below is before.below:
        suspects = {*now.texts, *before.texts}
    edited = [path for path in suspects if before.stamps.get(path) != now.stamps.get(path)]
    if not all(path in before.stamps and path in now.stamps for path in edited):
        return False
    return len(edited) <= MOST_EDITS_TAKEN and (not edited or resolver.take_edits(edited))
