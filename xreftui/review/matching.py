"""Finding the rows of one file that stored entries were made for.

An entry keeps its verdict only on a row with its text, its function and its order among as many identical rows. Any
weaker match is a recheck, and an entry is never put on a different text that was already there beside it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from xreftui.model.reference import Mark, Status
from xreftui.review.entry import Entry, Identity
from xreftui.review.rows import NEAR, TAG, FileRows, split_tags
from xreftui.runtime.pace import paced

SIMILAR = 50  # percent; low, since only a row that is new and in the right place is weighed at all
BETTER_FIT = 3  # neighbours by which an identical row must fit better to cast doubt on the order
REACH = 16  # identical rows weighed on each side of the stored order
MANY = 64  # rows, beyond which a changed text is sought only beside its old neighbours


class Link(NamedTuple):
    """An entry that belongs to a row."""

    entry: Entry
    sure: bool


def match(file: FileRows, entries: Iterable[Entry], elsewhere: Callable[[Identity], bool]) -> dict[int, list[Link]]:
    """Links by row. `elsewhere` tells that another listing holds an entry's text, so that it has not changed."""
    links: dict[int, list[Link]] = {}
    lost = []
    for entry in entries:
        identity = entry.identity
        source = identity.finding and _source(identity)
        row = file.known.get(id(identity))
        if row is None and source:
            row = _row_on_source(file, identity)
        if row is None:
            row = _exact_row(file, identity)
        if row is not None:
            outdated = (identity.verified or source) and file.statuses[row] == Status.CHANGED
            outdated = outdated or (source and file.source(row) not in ("", source))
            links.setdefault(row, []).append(tuple.__new__(Link, (entry, not outdated)))
        elif not entry.blank:
            lost.append(entry)
    if not lost:
        return links
    exact = {row for row, found in links.items() if not all(link.entry.blank for link in found)}
    # A flag with nowhere else to go may be on a row that someone edited and marked without having seen the flag.
    for taken in (exact, set[int]()) if exact else (exact,):
        placed = {at: row for row, at in _doubtful_rows(file, [entry.identity for entry in lost], taken, elsewhere)}
        for at, row in placed.items():
            links.setdefault(row, []).append(Link(lost[at], False))
        lost = [entry for at, entry in enumerate(lost) if at not in placed and entry.verdict.mark is Mark.FLAGGED]
    return links


def rows_with_text(file: FileRows, identity: Identity) -> list[int]:
    """The rows that have the entry's text in its function; failing that, where either side knows no function."""
    if identity.function is None:
        return file.same.get(identity.text, [])
    return (
        file.alike(identity.text, identity.function)
        or file.alike(identity.text, identity.listed_function or identity.function, listed=True)
        or [row for row in file.alike(identity.text, None) if not file.verified(row) or not file.knows_functions]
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


def _source(identity: Identity) -> str:
    return identity.finding.source.replace(" ", "") if identity.finding else ""


def _row_on_source(file: FileRows, identity: Identity) -> int | None:
    """Messages that read alike are told apart by the lines that they are about, however many have come and gone."""
    rows = rows_with_text(file, identity) if (source := _source(identity)) else []
    if len(rows) > MANY:
        rows = _around(rows, identity.order if identity.function else identity.file_order)
    rows = [row for row in rows if file.source(row) == source]
    return rows[0] if len(rows) == 1 and identity.finding and identity.finding.is_alone else None


def _exact_row(file: FileRows, identity: Identity) -> int | None:
    same = file.same.get(identity.text)
    if same is None:
        return None
    if len(same) == identity.alike == identity.file_alike == 1 and file.functions[same[0]] == identity.function:
        return same[0]
    return _by_order(file, identity, same)


def _by_order(file: FileRows, identity: Identity, same: list[int]) -> int | None:
    """Among the rows that have its text."""

    def pick(rows: list[int], order: int, count: int) -> int | None:
        # An entry made in mid-stream could not count the rows still to come, but it knew those before it.
        grown = identity.partial and len(rows) > count and file.near(rows[order - 1])[0] == identity.before
        return rows[order - 1] if len(rows) == count or grown else None

    if identity.function or (file.knows_functions and (identity.verified or identity.alike < identity.file_alike)):
        for listed in (True, False) if identity.function and not identity.verified else (False,):
            row = pick(file.alike(identity.text, identity.function, listed=listed), identity.order, identity.alike)
            if row is not None:
                return row
    row = pick(same, identity.file_order, identity.file_alike)
    if row is None or not _only_file_order_tells(file, identity, row):
        return None
    stored = identity.before, identity.after
    if len(same) > 1 and (own := fit(stored, file.near(row))) + BETTER_FIT <= 2 * NEAR:
        rivals = _around(same, identity.file_order)
        if any(fit(stored, file.near(rival)) >= own + BETTER_FIT for rival in rivals):
            return None
    return row


def _only_file_order_tells(file: FileRows, identity: Identity, row: int) -> bool:
    """Whether the two sides had functions from different sources or from none, so their counts need not agree."""
    function, listed = file.functions[row], file.listed_functions[row]
    if identity.function is None or function is None:
        return True
    if {identity.function, identity.listed_function}.isdisjoint((function, listed or function)):
        return False
    return not all(map(file.verified, file.same[identity.text])) if identity.verified else listed is None


def _around(rows: list[int], order: int) -> list[int]:
    middle = min(order, len(rows))
    return rows[max(middle - REACH, 0) : middle + REACH]


def _doubtful_rows(
    file: FileRows, lost: Sequence[Identity], exact: set[int], elsewhere: Callable[[Identity], bool]
) -> Iterator[tuple[int, int]]:
    """The likeliest row for each entry that has one, and a row of its own as far as they go round."""
    offers = []
    shared: dict[int, int] = {}
    for at, identity in enumerate(paced(lost)):
        rows = rows_with_text(file, identity)
        by_file = identity.function is None or not rows or file.functions[rows[0]] is None
        order, count = (identity.file_order, identity.file_alike) if by_file else (identity.order, identity.alike)
        if not file.complete and len(rows) < order:
            continue  # it may be yet to come
        if source := _source(identity):
            # Where messages have become fewer, one about another line is not this one, which was fixed.
            same = [row for row in rows if file.source(row) in ("", source)]
            if not (rows := same or rows * (len(rows) >= count)) and file.same.get(identity.text):
                continue
        candidates = dict.fromkeys(_around(rows, order), 100.0)
        if file.complete and len(rows) < count and (rows or not elsewhere(identity)):
            candidates |= _edited_rows(file, identity, exact) | _renamed_rows(file, identity, exact)
        expected = rows[min(order, len(rows)) - 1] if rows else 0
        own = [
            (-fit((identity.before, identity.after), file.near(row)), -likeness, abs(row - expected), row, at)
            for row, likeness in candidates.items()
        ]
        offers += sorted(own)[: 2 * NEAR]
        if rows:
            alike = (offer for offer in own if file.texts[offer[3]] == identity.text)
            shared[at] = min(alike, key=lambda offer: (offer[3] in exact, offer))[3]
    taken, placed = set(exact), set()
    for *_, row, at in paced(sorted(offers)):
        if row not in taken and at not in placed:
            taken.add(row)
            placed.add(at)
            yield row, at
    yield from ((row, at) for at, row in shared.items() if at not in placed)


def _renamed_rows(file: FileRows, identity: Identity, exact: set[int]) -> dict[int, float]:
    """The entry's row under another function's name, where the file has as many such rows as it had."""
    same = file.same.get(identity.text, [])
    if len(same) != identity.file_alike or same[identity.file_order - 1] in exact:
        return {}
    return {same[identity.file_order - 1]: 100.0}


def _edited_rows(file: FileRows, identity: Identity, exact: set[int]) -> dict[int, float]:
    """The rows that the entry's text may have become, each with its likeness."""
    from rapidfuzz.fuzz import ratio

    words = file.listing.symbols or file.listing.shared_words
    if words and not any(word.rpartition("::")[2] in identity.text for word in words):
        return {}  # a mark on another symbol, in a shared file
    neighbours = set(split_tags(identity.before + identity.after))
    named = identity.function is not None and file.knows_functions
    rows: Sequence[int] = file.by_function.get(identity.function, []) if named else range(len(file))
    if len(rows) > MANY:
        anchors = [row for tag in neighbours for row in file.by_tag.get(tag, [])[:MANY]]
        beside = {row + step for row in anchors for step in range(-NEAR, NEAR + 1)}
        rows = sorted(beside.intersection(rows) if named else (row for row in beside if 0 <= row < len(file)))
    return {
        row: likeness
        for row in rows
        if row not in exact
        and file.texts[row] != identity.text
        and (likeness := ratio(identity.text, file.texts[row], score_cutoff=SIMILAR))
        and file.tag(row) not in neighbours
        and _may_be_new(file, identity, row, named)
    }


def _may_be_new(file: FileRows, identity: Identity, row: int, named: bool) -> bool:
    """For a row that is none of the entry's neighbours: whether it is more than an old row from further off."""
    before, after = split_tags(identity.before), split_tags(identity.after)
    if len(before) + len(after) + 1 >= identity.rows:
        return True  # the entry knew every row of the file
    now_before, now_after = (set(split_tags(tags)) for tags in file.near(row))
    kept = len(now_before.intersection(before)) + len(now_after.intersection(after))
    crossed = len(now_before.intersection(after)) + len(now_after.intersection(before))
    if kept > crossed:
        return True
    if named:
        return len(file) >= identity.rows
    return len(file) == identity.rows and file.by_tag.keys().isdisjoint(before + after)
