"""Small indexes for the tests of marks and comparison. A row is written `path:function:text`, with parts left empty."""

import numpy as np

from xreftui.batch import Batch
from xreftui.index.index import Index
from xreftui.reference import Function, Mark, Placement, Row, Status
from xreftui.review.review import Review


def rows(specs, first_line=1):
    parts = (spec.split(":", 2) for spec in specs)
    return [
        Row(path or None, first_line + 3 * at, text.encode(), function or None)
        for at, (path, function, text) in enumerate(parts)
    ]


def add(index, content, *, name="listing", complete=True, symbols=()):
    listing = index.add_listing(name)
    listing.symbols = symbols
    index.append(listing, Batch.from_rows(rows(content) if content and isinstance(content[0], str) else content))
    listing.complete = complete
    return listing


def load(content, **options):
    index = Index()
    add(index, content, **options)
    return index


def place(index, file, path, functions, status=Status.EXACT):
    """Do what a checkout does: give the references of `file` their path and, in order, their functions."""
    members = index.by_file().of(file)
    placements = [
        Placement(status, int(index.line[ref]), name and Function(name, f"Pool::{name}", 1, 2, 1), scoped=True)
        for ref, name in zip(members, functions, strict=True)
    ]
    index.place(file, path, members, placements)
    return index


def review(index, path):
    opened = Review(index, lambda listing: path)
    opened.attach()
    return opened


def refs(*numbers):
    return np.array(numbers, np.int32)


def marks(index, column="mark"):
    """A character a reference: `.` to do, `x` done, `!` flagged, `?` recheck."""
    return "".join(".x!?"[mark] for mark in getattr(index, column)[: index.count])


def mark(index, path, wanted, note=None):
    """Mark `index` so that `marks` gives `wanted`, with `note` on each mark."""
    opened = review(index, path)
    for sign, state in (("x", Mark.DONE), ("!", Mark.FLAGGED)):
        chosen = refs(*(at for at, found in enumerate(wanted) if found == sign))
        opened.set_mark(chosen, state)
        opened.set_note(chosen, note)
    assert marks(index) == wanted
    return opened


def shown(index, path):
    review(index, path)
    return marks(index)
