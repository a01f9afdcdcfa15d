"""A feed of some functions' rows, with each function's exits among them."""

import numpy as np

from xreftui.anchor.place import place
from xreftui.index.index import Index
from xreftui.listing.batch import Batch
from xreftui.model.reference import Kind, Placement, Row, Status
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.session.feeds import Feed, FeedRun
from xreftui.source.exits import exits
from xreftui.source.source import Source
from xreftui.store.store import Store


class ExitsFeed(Feed):
    name = "exits"

    def __init__(self, index: Index, listed: Store, refs: Ints, symbols: tuple[str, ...]) -> None:
        """The files come in the order in which `refs` first name them."""
        self._index, self._listed, self._refs, self._symbols = index, listed, refs, symbols

    def why_empty(self, run: FeedRun) -> str:
        return "none of the rows' files is in the checkout"

    def run(self, run: FeedRun) -> None:
        (listing,), listed, by_path = run.listings, self._listed, dict[str | None, list[int]]()
        listing.symbols, listing.placed, run.activity = self._symbols, True, "finding exits"
        files = listed.files_of(self._refs)
        for ref, file in zip(self._refs.tolist(), files.tolist(), strict=True):
            by_path.setdefault(listed.current_paths.get(file), []).append(ref)
        unknown = len(self._refs)
        for source in self._index.sources(filter(None, by_path), run.inquiry()):
            rows = self._rows(source, np.array(by_path[source.path]))
            unknown -= len(by_path[source.path]) * source.has_grammar
            with run.store.lock:
                new = run.store.append(listing, Batch.from_rows([row for row, _ in rows]))
                placements = [placement for _, placement in rows]
                run.store.place(run.store.file_of(new.start), source.path, np.array(new), placements)
            run.changed()
        if unknown and not run.reading.stop.is_set():
            run.warnings.append(f"no exits are known for {plural(unknown, 'row')} in missing files or other languages")

    def _rows(self, source: Source, refs: Ints) -> list[tuple[Row, Placement]]:
        rows = {}
        for row, one in zip(self._listed.rows(refs), self._listed.references(refs), strict=True):
            rows[one.best_line, row.detail.is_message and row.text] = row._replace(
                path=source.path, line=one.best_line, kind=one.kind
            )
        placed = list(zip(rows.values(), place(source, list(rows.values()), self._symbols), strict=True))
        shown = {placement.line for row, placement in placed if not row.detail.is_message}
        for function in dict.fromkeys(placement.function for _, placement in placed if placement.function):
            for line in set(exits(source, function)) - shown:
                row = Row(source.path, line, source.text_at(line), None, Kind.EXIT)
                placed.append((row, Placement(Status.EXACT, line, function, Kind.EXIT)))
        return sorted(placed, key=lambda pair: pair[1].line or pair[0].line)
