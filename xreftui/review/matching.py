"""Finding the rows of one file that stored entries were made for.

An entry keeps its verdict only on a row with its text, its function and its order among as many identical rows. Any
weaker match is a recheck, and an entry is never put on a different text that was already there beside it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from xreftui.model.reference import Mark, Status
from xreftui.review.entry import Entry
from xreftui.review.sheet import NEAR, TAG, Sheet, split_tags
from xreftui.runtime.pace import Pace

SIMILAR = 50  # percent; low, since only a row that is new and in the right place is weighed at all
BETTER_FIT = 3  # neighbours by which an identical row must fit better to cast doubt on the order
REACH = 16  # identical rows weighed on each side of the stored order
MANY = 64  # rows, beyond which a changed text is sought only beside its old neighbours


class Binding(NamedTuple):
    """What a reference shows, and the entries that an edit of it retires."""

    mark: Mark
    note: str | None
    entries: tuple[Entry, ...]


UNMARKED = Binding(Mark.NONE, None, ())


def match(sheet: Sheet, entries: Iterable[Entry], elsewhere: Callable[[Entry], bool], pace: Pace) -> dict[int, Binding]:
    """Bindings by row. `elsewhere` tells that another listing holds an entry's text, so that it has not changed."""
    bindings: dict[int, Binding] = {}
    lost = []
    for entry in entries:
        pace.breathe()
        row = _exact_row(sheet, entry)
        if row is None:
            lost.append(entry)
            continue
        outdated = entry.verified and sheet.statuses[row] == Status.CHANGED
        found = Binding(Mark.RECHECK if outdated else entry.mark, entry.note, (entry,))
        bindings[row] = _joined(sheet, bindings[row], found) if row in bindings else found
    exact = set(bindings)
    for row, entry in _doubtful_rows(sheet, lost, exact, elsewhere, pace):
        # A verdict on today's code stands, and only gains the note.
        found = Binding(bindings[row].mark if row in exact else Mark.RECHECK, entry.note, (entry,))
        bindings[row] = _joined(sheet, bindings[row], found) if row in bindings else found
    return bindings


def rows_with_text(sheet: Sheet, entry: Entry) -> list[int]:
    """The rows that have the entry's text in its function; failing that, where either side knows no function."""
    if entry.function is None:
        return sheet.same.get(entry.text, [])
    return (
        sheet.alike(entry.text, entry.function)
        or sheet.alike(entry.text, entry.listed_function or entry.function, listed=True)
        or [row for row in sheet.alike(entry.text, None) if not sheet.verified(row) or not sheet.knows_functions]
    )


def fit(stored: tuple[str, str], found: tuple[str, str], ignored: str = "") -> int:
    """For how many rows, going outwards on both sides, two neighbourhoods agree; not counting the tag `ignored`."""
    agreed = 0
    for was, now in zip(stored, found, strict=True):
        for end in range(TAG, TAG * NEAR + 1, TAG):
            if was[:end] != now[:end]:
                break
            agreed += not (ignored and was[end - TAG : end] in (ignored, ""))
    return agreed


def _joined(sheet: Sheet, first: Binding, second: Binding) -> Binding:
    """Two verdicts on one row, as a merge can leave. They stand only if they agree."""
    entries = first.entries + second.entries
    paths = {entry.place.path for entry in entries} - {None}
    agreed = first.mark == second.mark and (sheet.place.path is not None or len(paths) <= 1)
    note = " | ".join(dict.fromkeys(entry.note for entry in entries if entry.note))
    return Binding(first.mark if agreed else Mark.RECHECK, note or None, entries)


def _exact_row(sheet: Sheet, entry: Entry) -> int | None:
    same = sheet.same.get(entry.text)
    if same is None:
        return None

    def pick(rows: list[int], order: int, count: int) -> int | None:
        # An entry made in mid-stream could not count the rows still to come, but it knew those before it.
        grown = entry.partial and len(rows) > count and sheet.near(rows[order - 1])[0] == entry.before
        return rows[order - 1] if len(rows) == count or grown else None

    if entry.function or (sheet.knows_functions and (entry.verified or entry.alike < entry.file_alike)):
        for listed in (True, False) if entry.function and not entry.verified else (False,):
            row = pick(sheet.alike(entry.text, entry.function, listed=listed), entry.order, entry.alike)
            if row is not None:
                return row
    row = pick(same, entry.file_order, entry.file_alike)
    if row is None or not _only_file_order_tells(sheet, entry, row):
        return None
    stored = entry.before, entry.after
    if len(same) > 1 and (own := fit(stored, sheet.near(row))) + BETTER_FIT <= 2 * NEAR:
        rivals = _around(same, entry.file_order)
        if any(fit(stored, sheet.near(rival)) >= own + BETTER_FIT for rival in rivals):
            return None
    return row


def _only_file_order_tells(sheet: Sheet, entry: Entry, row: int) -> bool:
    """Whether the two sides had functions from different sources or from none, so their counts need not agree."""
    function, listed = sheet.functions[row], sheet.listed_functions[row]
    if entry.function is None or function is None:
        return True
    if {entry.function, entry.listed_function}.isdisjoint((function, listed or function)):
        return False
    return not all(map(sheet.verified, sheet.same[entry.text])) if entry.verified else listed is None


def _around(rows: list[int], order: int) -> list[int]:
    middle = min(order, len(rows))
    return rows[max(middle - REACH, 0) : middle + REACH]


def _doubtful_rows(
    sheet: Sheet, lost: Sequence[Entry], exact: set[int], elsewhere: Callable[[Entry], bool], pace: Pace
) -> Iterator[tuple[int, Entry]]:
    """The likeliest row for each entry that has one, and a row of its own as far as they go round."""
    offers = []
    shared: dict[int, int] = {}
    for at, entry in enumerate(lost):
        pace.breathe()
        rows = rows_with_text(sheet, entry)
        by_file = entry.function is None or not rows or sheet.functions[rows[0]] is None
        order, count = (entry.file_order, entry.file_alike) if by_file else (entry.order, entry.alike)
        if not sheet.complete and len(rows) < order:
            continue  # it may be yet to come
        candidates = dict.fromkeys(_around(rows, order), 100.0)
        if sheet.complete and len(rows) < count and (rows or not elsewhere(entry)):
            candidates |= _edited_rows(sheet, entry, exact) | _renamed_rows(sheet, entry, exact)
        expected = rows[min(order, len(rows)) - 1] if rows else 0
        own = [
            (-fit((entry.before, entry.after), sheet.near(row)), -likeness, abs(row - expected), row, at)
            for row, likeness in candidates.items()
        ]
        offers += sorted(own)[: 2 * NEAR]
        if rows:
            alike = (offer for offer in own if sheet.texts[offer[3]] == entry.text)
            shared[at] = min(alike, key=lambda offer: (offer[3] in exact, offer))[3]
    taken, placed = set(exact), set()
    for *_, row, at in sorted(offers):
        pace.breathe()
        if row not in taken and at not in placed:
            taken.add(row)
            placed.add(at)
            yield row, lost[at]
    yield from ((row, lost[at]) for at, row in shared.items() if at not in placed)


def _renamed_rows(sheet: Sheet, entry: Entry, exact: set[int]) -> dict[int, float]:
    """The entry's row under another function's name, where the file has as many such rows as it had."""
    same = sheet.same.get(entry.text, [])
    if len(same) != entry.file_alike or same[entry.file_order - 1] in exact:
        return {}
    return {same[entry.file_order - 1]: 100.0}


def _edited_rows(sheet: Sheet, entry: Entry, exact: set[int]) -> dict[int, float]:
    """The rows that the entry's text may have become, each with its likeness."""
    from rapidfuzz.fuzz import ratio

    words = sheet.listing.symbols or sheet.listing.shared_words
    if words and not any(word.rpartition("::")[2] in entry.text for word in words):
        return {}  # a mark on another symbol, in a shared file
    neighbours = set(split_tags(entry.before + entry.after))
    named = entry.function is not None and sheet.knows_functions
    rows: Sequence[int] = sheet.by_function.get(entry.function, []) if named else range(len(sheet))
    if len(rows) > MANY:
        anchors = [row for tag in neighbours for row in sheet.by_tag.get(tag, [])[:MANY]]
        beside = {row + step for row in anchors for step in range(-NEAR, NEAR + 1)}
        rows = sorted(beside.intersection(rows) if named else (row for row in beside if 0 <= row < len(sheet)))
    return {
        row: likeness
        for row in rows
        if row not in exact
        and sheet.texts[row] != entry.text
        and (likeness := ratio(entry.text, sheet.texts[row], score_cutoff=SIMILAR))
        and sheet.tag(row) not in neighbours
        and _may_be_new(sheet, entry, row, named)
    }


def _may_be_new(sheet: Sheet, entry: Entry, row: int, named: bool) -> bool:
    """For a row that is none of the entry's neighbours: whether it is more than an old row from further off."""
    before, after = split_tags(entry.before), split_tags(entry.after)
    if len(before) + len(after) + 1 >= entry.rows:
        return True  # the entry knew every row of the file
    now_before, now_after = (set(split_tags(tags)) for tags in sheet.near(row))
    kept = len(now_before.intersection(before)) + len(now_after.intersection(after))
    crossed = len(now_before.intersection(after)) + len(now_after.intersection(before))
    if kept > crossed:
        return True
    if named:
        return len(sheet) >= entry.rows
    return len(sheet) == entry.rows and sheet.by_tag.keys().isdisjoint(before + after)
