"""The functions that hold some rows, as the start of a question."""

import threading
from collections.abc import Callable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry
from xreftui.runtime.printable import plural
from xreftui.runtime.spans import Ints
from xreftui.session.feeds import Feed
from xreftui.session.session import Options, Session
from xreftui.session.workspace import Workspace
from xreftui.store.store import Store

Lines = dict[str, set[int]]  # by path
_POLL_SECONDS = 0.1


class Starts(NamedTuple):
    name: str
    lines: Callable[[Inquiry], Lines]


def lines_of_rows(store: Store, refs: Ints, prefix: str = "") -> Lines:
    """Where they are today. A row that says where lines were removed counts only within a function."""
    is_removal = np.array([detail.is_message and detail.guesses_function for detail in list(store.details)])
    removals = refs[is_removal[store.detail[refs]]]
    lines = store.lines_by_path(np.setdiff1d(refs, removals))
    for row in store.references(removals):
        if row.current_path and row.function_lines:
            lines.setdefault(row.current_path, set()).add(row.function_lines[1])
    return {prefix + path: some for path, some in lines.items()}


def starts_of_feeds(workspace: Workspace, feeds: list[Feed], checkout: Checkout, file: str | None) -> Starts:
    """They are read, and their rows placed, each time that the question is asked, if they can be."""

    rereads, reading, known = all(feed.rereads for feed in feeds), threading.Lock(), list[Lines]()

    def lines(inquiry: Inquiry) -> Lines:
        with reading:  # several relations may start from one pipe
            if rereads or not known:
                known[:] = [read(inquiry)]
            return known[0]

    def read(inquiry: Inquiry) -> Lines:
        with closing(Session(workspace, feeds, Options(checkout, find_root=False, file=file)).start()) as session:
            while not (session.settled or inquiry.cancelled.is_set()):
                inquiry.progress(session.activity)
                session.wait(_POLL_SECONDS)
            if errors := session.errors:
                raise XreftuiError(errors[0])
            for warning in session.warnings:
                inquiry.warn(warning)
            store = session.store
            if unplaced := store.count - int(np.count_nonzero(store.current_line[: store.count])):
                inquiry.warn(f"no start was made from {plural(unplaced, 'row')} that the checkout lacks")
            return lines_of_rows(store, np.arange(store.count))

    return Starts(", ".join(feed.name for feed in feeds), lines)
