"""Writes what a query keeps of a session, with no screen."""

from dataclasses import replace
from typing import TextIO

import numpy as np

from xreftui.export import FORMS_WITHOUT_CERTAINTY
from xreftui.export.forms import write
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry
from xreftui.model.reference import POSSIBLE
from xreftui.outline.outline import Outline
from xreftui.runtime.printable import plural, printable
from xreftui.session.session import Session


def print_outline(
    form: str, session: Session, outline: Outline, out: TextIO, limit: int | None = None, more: str = "--limit"
) -> list[str]:
    """Returns what the output has no room to say. `more` names the way to raise the limit."""
    if form == "tests":
        return _print_tests(session, outline, out, limit, more)
    total, remarks = outline.total, list[str]()
    if limit and total > limit:
        outline = _first(outline, limit)
        remarks.append(f"only {limit:,} of {total:,} rows are shown; {more} {total} gives them all")
    hidden = [f"the query left out {session.store.count - total:,}"] if total < session.store.count else []
    write(form, outline, session.root, out, [*remarks, *hidden, *session.warnings])
    if form in FORMS_WITHOUT_CERTAINTY and (possible := int(_is_possible(outline).sum())):
        remarks.append(f"{possible:,} of these {plural(outline.total, 'row')} are only possible; `brief` says which")
    return remarks


def _is_possible(outline: Outline) -> np.ndarray:
    """By reference: whether it is kept, and only possible."""
    possible: np.ndarray = outline.groups.snapshot.where(lambda detail: detail.certainty == POSSIBLE) & outline.kept
    return possible


def _first(outline: Outline, limit: int) -> Outline:
    """Of a flat list, the certain rows are kept before the possible ones."""
    refs = outline.in_listing_order()
    if not any(listing.calls for listing in outline.store.listings):
        refs = refs[np.argsort(_is_possible(outline)[refs], kind="stable")]
    kept = np.zeros(outline.groups.snapshot.count, np.bool_)
    kept[refs[:limit]] = True
    return Outline(outline.groups, replace(outline.selection, refs=kept), outline.order)


def _print_tests(session: Session, outline: Outline, out: TextIO, limit: int | None, more: str) -> list[str]:
    if session.checkout is None:
        raise XreftuiError("the form `tests` reads a checkout; give one with --root")
    remarks = list[str]()
    lines = session.store.lines_by_path(np.flatnonzero(outline.kept))
    tests = session.workspace.analysis_of(session.checkout).tests_at(lines, Inquiry(warn=remarks.append))
    out.writelines(f"{printable(test)}\n" for test in tests[:limit])
    if limit and len(tests) > limit:
        remarks.append(f"only {limit:,} of {len(tests):,} tests are shown; {more} {len(tests)} gives them all")
    return remarks if tests else [*remarks, "none of these rows is in a test"]
