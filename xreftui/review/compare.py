"""Telling new, remaining and fixed references apart, by the identity that marks use.

Each earlier row answers for at most one row of a listing, so three identical rows that became two leave one fixed.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.model.reference import Change, Kind, Row
from xreftui.review.matching import REACH, fit
from xreftui.review.routes import Routes
from xreftui.review.rows import SLICE, FileRows, RowsByFile, best_functions, function_names, place_of
from xreftui.runtime.pace import BulkPace
from xreftui.runtime.spans import Bools, Ints
from xreftui.store.listing import Listing
from xreftui.store.store import Store

BREATH = 32  # texts paired between breaths


def compare(store: Store, earlier: Store) -> None:
    """Set `store.change`, and append the references that only `earlier` has, as a listing with `earlier` set.

    References cannot be removed. So if a later call finds that one appended as fixed is there after all, its change
    becomes UNKNOWN, and it should no longer be shown.
    """
    pace = BulkPace()
    with store.lock:
        count, files = store.count, range(len(store.paths))
    own = [file for file in files if not store.listing_of(file).earlier]
    remaining, survives = _pair_files(store, earlier, own, count, pace)
    changes = np.where(remaining, Change.REMAINING, Change.NEW).astype(np.uint8)
    for listing in earlier.listings:
        _list_fixed(store, earlier, listing, survives, changes, pace)
    store.set_changes(slice(count), changes)


def _refs_of(store: Store, listing: Listing, count: int) -> Ints:
    return np.flatnonzero(store.file_listing[store.functions.file[store.listed_function[:count]]] == listing.id)


def _pair_files(store: Store, earlier: Store, files: list[int], count: int, pace: BulkPace) -> tuple[Bools, Bools]:
    """Which of the first `count` references are in `earlier`, and which of `earlier`'s are in `store`."""
    remaining, survives = np.zeros(count, np.bool_), np.zeros(earlier.count, np.bool_)
    now, then, routes = RowsByFile(store), RowsByFile(earlier), Routes(store)
    routes.see(files)
    places = [place_of(earlier, file) for file in range(len(earlier.paths))]
    found = routes.route_all(places)
    new_file, old_file = lru_cache(4)(now.fresh), lru_cache(1)(then.fresh)
    # Files that are surely the same go first, and the others get only the rows that are left.
    for old in sorted(range(len(places)), key=lambda file: not found[places[file]].sure):
        route = found[places[old]]
        for new in route.files:
            pace.breathe()
            old_refs, new_refs = then.refs(old), now.refs(new)
            if route.sure and _unchanged(earlier, old_refs, store, new_refs, pace):
                survives[old_refs] = remaining[new_refs[new_refs < count]] = True
                continue
            paired_old, paired_new = _pair_texts(
                old_file(old), new_file(new), None if route.sure else (survives, remaining), pace
            )
            survives[paired_old] = True
            remaining[paired_new[paired_new < count]] = True  # any that arrived meanwhile are left to the next call
    return remaining, survives


def _pair_texts(old: FileRows, new: FileRows, spent: tuple[Bools, Bools] | None, pace: BulkPace) -> tuple[Ints, Ints]:
    """The references of each side that have a partner in the other, leaving out those that are `spent`."""
    old_paired, new_paired = bytearray(len(old)), bytearray(len(new))
    for at, text in enumerate(old.same if len(old) < len(new) else new.same):
        if not at % BREATH:
            pace.breathe()
        old_rows, new_rows = old.same.get(text, []), new.same.get(text, [])
        if spent and old_rows and new_rows:
            old_rows, new_rows = _unpaired(old, old_rows, spent[0]), _unpaired(new, new_rows, spent[1])
        for old_row, new_row in _pair_rows(old, old_rows, new, new_rows, pace):
            old_paired[old_row] = new_paired[new_row] = True
    return old.refs_where(old_paired), new.refs_where(new_paired)


def _unpaired(file: FileRows, rows: list[int], paired: Bools) -> list[int]:
    return [row for row in rows if (ref := file.refs_of(row)[0]) >= len(paired) or not paired[ref]]


def _unchanged(earlier: Store, old_refs: Ints, store: Store, new_refs: Ints, pace: BulkPace) -> bool:
    """The quick case: the same texts in the same order, in no functions that are known to differ."""
    if len(old_refs) != len(new_refs):
        return False
    for start in range(0, len(old_refs), SLICE):
        pace.breathe()
        old, new = old_refs[start : start + SLICE], new_refs[start : start + SLICE]
        if earlier.texts.many(old) != store.texts.many(new):
            return False
        were = function_names(earlier, best_functions(earlier, old))
        if any(were) and not all(map(_compatible, were, function_names(store, best_functions(store, new)))):
            return False
    return True


def _compatible(function: str | None, other: str | None) -> bool:
    return function == other or function is None or other is None


def _pair_rows(
    old: FileRows, old_rows: list[int], new: FileRows, new_rows: list[int], pace: BulkPace
) -> list[tuple[int, int]]:
    """Pair rows of one text: by a message's source, by function, by the producer's, then where one side has none."""
    if not old_rows or not new_rows:
        return []
    if len(old_rows) == len(new_rows):
        in_order = list(zip(old_rows, new_rows, strict=True))
        if all(_compatible(old.functions[was], new.functions[now]) for was, now in in_order):
            return in_order
    pairs: dict[int, int] = {}
    taken: set[int] = set()

    def pair(olds: list[int], news: list[int]) -> None:
        pace.breathe()
        olds, news = [row for row in olds if row not in pairs], [row for row in news if row not in taken]
        for old_row, new_row in _align(old, olds, new, news, pace):
            pairs[old_row] = new_row
            taken.add(new_row)

    keys: tuple[Callable[[FileRows, int], str | None], ...] = (
        lambda file, row: file.source(row) and f"{old.knows_functions and file.functions[row]} {file.source(row)}",
        lambda file, row: file.functions[row],
        lambda file, row: file.listed_functions[row],
    )
    for key in keys:
        groups: dict[str, tuple[list[int], list[int]]] = {}
        for side, (file, rows) in enumerate(((old, old_rows), (new, new_rows))):
            for row in rows:
                if name := key(file, row):
                    groups.setdefault(name, ([], []))[side].append(row)
        for olds, news in groups.values():
            pair(olds, news)
    old_unknown = [row for row in old_rows if old.functions[row] is None]
    new_unknown = [row for row in new_rows if new.functions[row] is None]
    if old.knows_functions and new.knows_functions:
        pair(old_unknown, new_unknown)
    pair(old_unknown, new_rows)
    pair(old_rows, new_unknown)
    return list(pairs.items())


def _align(old: FileRows, olds: list[int], new: FileRows, news: list[int], pace: BulkPace) -> Iterator[tuple[int, int]]:
    """Pair identical rows in order. Where one side has more, their neighbours tell which are left over.

    Neighbours that are identical too tell nothing, and then the gaps between line numbers do.
    """
    if len(olds) == len(news):
        yield from zip(olds, news, strict=True)
        return
    shrank = len(olds) > len(news)
    (few, few_file), (many, many_file) = ((news, new), (olds, old)) if shrank else ((olds, old), (news, new))
    skipped, spare, drift = 0, len(many) - len(few), 0

    def apart(at: int, skip: int) -> int:
        return many_file.line(many[at + skip]) - few_file.line(few[at])

    def misfit(at: int, skip: int) -> tuple[int, int]:
        # An edit disturbs the gap before a row or the one after it, but seldom both.
        drifts = [drift, apart(at + 1, skip)] if at + 1 < len(few) else [drift]
        agreed = fit(few_file.near(few[at]), many_file.near(many[at + skip]), few_file.tag(few[at]))
        return -agreed, min(abs(apart(at, skip) - other) for other in drifts)

    for at, row in enumerate(few):
        pace.breathe()
        skipped = min(range(skipped, min(spare, skipped + REACH) + 1), key=partial(misfit, at))
        drift = apart(at, skipped)
        yield (many[at + skipped], row) if shrank else (row, many[at + skipped])


def _list_fixed(store: Store, earlier: Store, source: Listing, survives: Bools, changes: Ints, pace: BulkPace) -> None:
    """Append the fixed references of `source` that are not there yet, and put those that are in `changes`."""
    listing = next((listing for listing in store.listings if listing.earlier and listing.name == source.name), None)
    listed: dict[tuple[str | None, int, bytes], list[int]] = {}
    for ref in _refs_of(store, listing, len(changes)).tolist() if listing else ():
        pace.breathe()
        listed.setdefault((store.paths[store.file_of(ref)], int(store.line[ref]), store.texts[ref]), []).append(ref)
        changes[ref] = Change.UNKNOWN
    refs = _refs_of(earlier, source, len(survives))
    fixed = refs[~survives[refs]]
    for start in range(0, len(fixed), SLICE):
        pace.breathe()
        rows = []
        for row in _rows(earlier, fixed[start : start + SLICE]):
            if row[:3] in listed:
                changes[listed[row[:3]]] = Change.FIXED
            else:
                rows.append(row)
        if not rows:
            continue
        batch = Batch.from_rows(rows)
        with store.lock:
            if listing is None:
                listing = store.add_listing(source.name)
                listing.earlier = listing.placed = listing.complete = True
                listing.symbols, listing.inferred = source.symbols, source.inferred
            new = store.append(listing, batch)
            store.set_changes(slice(new.start, new.stop), Change.FIXED)


def _rows(store: Store, refs: Ints) -> Iterator[Row]:
    functions = best_functions(store, refs).tolist()
    names = {function: store.functions.bare_name(function) for function in set(functions)}
    files = store.functions.file[store.listed_function[refs]]
    numbers = (column[refs].tolist() for column in (store.line, store.kind, store.repeats, store.column, store.detail))
    values = zip(store.texts.many(refs), functions, files.tolist(), *numbers, strict=True)
    for text, function, file, line, kind, repeats, column, detail in values:
        yield Row(
            store.paths[file], line, text, names[function], Kind(kind), repeats + 1, column, store.details[detail]
        )
