"""Telling new, remaining and fixed references apart, by the identity that marks use.

Each earlier row answers for at most one row of a listing, so three identical rows that became two leave one fixed.
"""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.model.reference import Change, Kind, Row
from xreftui.review.keys import Keys, mixed
from xreftui.review.matching import REACH, fit
from xreftui.review.routes import Routes
from xreftui.review.rows import SLICE, place_of
from xreftui.runtime.pace import BulkPace, paced
from xreftui.runtime.spans import Bools, Ints, ranges
from xreftui.store.listing import Listing
from xreftui.store.store import Store

FILES_AT_ONCE = 512  # so that their rows stay in the processor's cache


def compare(store: Store, earlier: Store) -> None:
    """Set `store.change`, and append the references that only `earlier` has, as a listing with `earlier` set.

    References cannot be removed. So if a later call finds that one appended as fixed is there after all, its change
    becomes UNKNOWN, and it should no longer be shown.
    """
    pace = BulkPace()
    with store.lock:
        count, files = store.count, len(store.paths)
    remaining, survives = _pair_files(store, earlier, count, files)
    changes = np.where(remaining, Change.REMAINING, Change.NEW).astype(np.uint8)
    for listing in earlier.listings:
        _list_fixed(store, earlier, listing, survives, changes, pace)
    store.set_changes(slice(count), changes)


def _refs_of(store: Store, listing: Listing, count: int) -> Ints:
    return np.flatnonzero(store.file_listing[store.files_of(slice(count))] == listing.id)


def _pair_files(store: Store, earlier: Store, count: int, files: int) -> tuple[Bools, Bools]:
    """Which of the first `count` references are in `earlier`, and which of `earlier`'s are in `store`."""
    old, new, routes = Keys(earlier, earlier.count, len(earlier.paths)), Keys(store, count, files), Routes(store)
    routes.see(file for file in range(files) if not store.listing_of(file).earlier)
    places = [place_of(earlier, file) for file in range(len(earlier.paths))]
    found = routes.route_all(places)
    sure = [(was, now) for was, place in enumerate(places) if found[place].sure for now in found[place].files]
    for at in range(0, len(sure), FILES_AT_ONCE):
        olds, news = np.array(sure[at : at + FILES_AT_ONCE]).T
        _pair_texts(old, *_rows_of_files(old, olds), new, *_rows_of_files(new, news))
    # The files that are only perhaps the same get the rows that are left.
    for was, route in enumerate(map(found.__getitem__, places)):
        for now in paced(() if route.sure else route.files):
            olds, news = (rows[~side.paired[rows]] for side, rows in ((old, old.rows_in(was)), (new, new.rows_in(now))))
            _pair_texts(old, olds, old.text[olds], new, news, new.text[news])
    return new.paired_refs, old.paired_refs


def _rows_of_files(side: Keys, files: Ints) -> tuple[Ints, Ints]:
    """With a key for each, which stands for its text and for its file's place in `files`."""
    counts = side.bounds[files + 1] - side.bounds[files]
    rows = ranges(side.bounds[files], counts)
    return rows, mixed(side.text[rows], np.repeat(np.arange(len(files)), counts))


def _pair_texts(old: Keys, olds: Ints, old_keys: Ints, new: Keys, news: Ints, new_keys: Ints) -> None:
    """Pair the rows that have one key. As a rule each side has as many, in functions that are not known to differ."""
    if not (len(olds) and len(news)):
        return
    (olds, old_keys, old_starts, old_counts), (news, new_keys, new_starts, new_counts) = (
        _grouped(olds, old_keys),
        _grouped(news, new_keys),
    )
    partners = np.minimum(new_keys.searchsorted(old_keys), len(new_keys) - 1)
    shared = new_keys[partners] == old_keys
    old_starts, old_counts = old_starts[shared], old_counts[shared]
    new_starts, new_counts = new_starts[partners[shared]], new_counts[partners[shared]]
    is_plain = old_counts == new_counts
    counts = old_counts * is_plain
    were, are, group = (
        olds[ranges(old_starts, counts)],
        news[ranges(new_starts, counts)],
        np.arange(len(counts)).repeat(counts),
    )
    was_in, is_in = old.function[were], new.function[are]
    is_plain[group[(was_in != is_in) & (was_in != 0) & (is_in != 0)]] = False
    old.paired[were[is_plain[group]]] = new.paired[are[is_plain[group]]] = True
    others = np.stack([old_starts, old_starts + old_counts, new_starts, new_starts + new_counts], 1)[~is_plain]
    for old_low, old_high, new_low, new_high in paced(others.tolist()):
        pairs = _pair_rows(old, olds[old_low:old_high].tolist(), new, news[new_low:new_high].tolist())
        old.paired[list(pairs)] = new.paired[list(pairs.values())] = True


def _grouped(rows: Ints, keys: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """`rows` in order of key; then each key, where its rows start, and how many they are."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    return rows[order], keys[starts], starts, np.diff(starts, append=len(keys))


def _pair_rows(old: Keys, old_rows: list[int], new: Keys, new_rows: list[int]) -> dict[int, int]:
    """Pair rows of one text: by a message's source, by function, by the producer's, then where one side has none."""
    pairs: dict[int, int] = {}
    taken: set[int] = set()

    def pair(olds: list[int], news: list[int]) -> None:
        olds, news = [row for row in olds if row not in pairs], [row for row in news if row not in taken]
        for old_row, new_row in _align(old, olds, new, news):
            pairs[old_row] = new_row
            taken.add(new_row)

    def keys(side: Keys, rows: list[int]) -> Iterator[Ints]:
        functions, sources = side.function[rows], side.source[rows]
        yield np.where(sources, mixed(sources, functions * knew_functions), 0) if sources.any() else sources
        yield from (functions, side.listed_function[rows])

    knew_functions = old.knows_functions[old.file[old_rows[0]]]
    for old_names, new_names in zip(keys(old, old_rows), keys(new, new_rows), strict=True):
        groups: dict[int, tuple[list[int], list[int]]] = {}
        for side, (rows, names) in enumerate(((old_rows, old_names), (new_rows, new_names))):
            for row, name in zip(rows, names.tolist(), strict=True):
                if name and row not in (taken if side else pairs):
                    groups.setdefault(name, ([], []))[side].append(row)
        for olds, news in paced(groups.values()):
            pair(olds, news)
    old_unknown = [row for row in old_rows if not old.function.item(row)]
    new_unknown = [row for row in new_rows if not new.function.item(row)]
    if knew_functions and new.knows_functions[new.file[new_rows[0]]]:
        pair(old_unknown, new_unknown)
    pair(old_unknown, new_rows)
    pair(old_rows, new_unknown)
    return pairs


def _align(old: Keys, olds: list[int], new: Keys, news: list[int]) -> Iterator[tuple[int, int]]:
    """Pair identical rows in order. Where one side has more, their neighbours tell which are left over.

    Neighbours that are identical too tell nothing, and then the gaps between line numbers do.
    """
    if len(olds) == len(news) or not (olds and news):
        yield from zip(olds, news, strict=False)
        return
    shrank = len(olds) > len(news)
    (few, few_side), (many, many_side) = ((news, new), (olds, old)) if shrank else ((olds, old), (news, new))
    skipped, spare, drift, tag = 0, len(many) - len(few), 0, few_side.tag(few[0])
    few_lines, many_lines, near = few_side.line[few].tolist(), many_side.line[many].tolist(), cache(many_side.near)

    def misfit(at: int, around: tuple[str, str], skip: int) -> tuple[int, int]:
        # An edit disturbs the gap before a row or the one after it, but seldom both.
        apart = many_lines[at + skip] - few_lines[at]
        following = many_lines[at + 1 + skip] - few_lines[at + 1] if at + 1 < len(few) else drift
        return -fit(around, near(many[at + skip]), tag), min(abs(apart - drift), abs(apart - following))

    for at, row in enumerate(paced(few)):
        if skipped < spare:
            skips = range(skipped, min(spare, skipped + REACH) + 1)
            skipped = min(skips, key=partial(misfit, at, few_side.near(row)))
            drift = many_lines[at + skipped] - few_lines[at]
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
    functions = store.functions_of(refs).tolist()
    names = {function: store.functions.bare_name(function) for function in set(functions)}
    files = store.files_of(refs)
    numbers = (column[refs].tolist() for column in (store.line, store.kind, store.repeats, store.column, store.detail))
    values = zip(store.texts.many(refs), functions, files.tolist(), *numbers, strict=True)
    for text, function, file, line, kind, repeats, column, detail in values:
        yield Row(
            store.paths[file], line, text, names[function], Kind(kind), repeats + 1, column, store.details[detail]
        )
