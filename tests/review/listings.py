"""Small stores for the tests of marks and comparison. A row is written `path:function:text`, with parts left empty."""

import numpy as np

from xreftui.listing.batch import Batch
from xreftui.model.reference import Function, Mark, Placement, Row, Status
from xreftui.review.location import MarksFiles
from xreftui.review.review import Review
from xreftui.store.store import Store


def rows(specs, first_line=1):
    parts = (spec.split(":", 2) for spec in specs)
    return [
        Row(path or None, first_line + 3 * at, text.encode(), function or None)
        for at, (path, function, text) in enumerate(parts)
    ]


def add(store, content, *, name="listing", complete=True, symbols=()):
    listing = store.add_listing(name)
    listing.symbols = symbols
    store.append(listing, Batch.from_rows(rows(content) if content and isinstance(content[0], str) else content))
    listing.complete = complete
    return listing


def load(content, **options):
    store = Store()
    add(store, content, **options)
    return store


def place(store, file, path, functions, status=Status.EXACT):
    """Do what a checkout does: give the references of `file` their path and, in order, their functions."""
    members = store.by_file().of(file)
    placements = [
        Placement(status, int(store.line[ref]), name and Function(name, f"Pool::{name}", 1, 2, 1), scoped=True)
        for ref, name in zip(members, functions, strict=True)
    ]
    store.place(file, path, members, placements)
    return store


def review(store, path):
    opened = Review(store, MarksFiles(path, path.parent), lambda: None)
    opened.attach()
    return opened


def tidy(opened):
    opened._files.tidy()


def absent(opened):
    return sum(opened.absent.values())


def refs(*numbers):
    return np.array(numbers, np.int32)


def marks(store, column="mark"):
    """A character a reference: `.` to do, `x` done, `!` flagged, `?` recheck."""
    return "".join(".x!?"[mark] for mark in getattr(store, column)[: store.count])


def mark(store, path, wanted, note=None):
    """Mark `store` so that `marks` gives `wanted`, with `note` on each mark."""
    opened = review(store, path)
    for sign, state in (("x", Mark.DONE), ("!", Mark.FLAGGED)):
        chosen = refs(*(at for at, found in enumerate(wanted) if found == sign))
        opened.set_mark(chosen, state)
        opened.set_note(chosen, note)
    assert marks(store) == wanted
    return opened


def shown(store, path):
    review(store, path)
    return marks(store)
