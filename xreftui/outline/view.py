"""From a store and the user's criteria to what is shown. The screen and --print both come through here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from xreftui.model.errors import XreftuiError
from xreftui.model.reference import POSSIBLE, Change, Mark, Status
from xreftui.outline.groups import Grouping, Groups
from xreftui.outline.outline import Order, Outline
from xreftui.query.bodies import Bodies
from xreftui.query.evaluation import Evaluation, Searches, twins
from xreftui.query.language import FINDING_TESTS, Query
from xreftui.store.snapshot import Snapshot
from xreftui.store.store import Store


class Criteria(NamedTuple):
    query: Query = Query()
    grouping: Grouping = Grouping.FUNCTION
    order: Order = Order.MATCH
    hide_done: bool = False
    near_misses: bool = False
    by_class: bool = False  # a file's functions are gathered into classes
    by_folder: bool = False  # and files into folders
    by_finding: bool = False  # and notes stand under their findings


class Tally:
    """How many references have each mark, status and change: in all, and marks also per node of an outline."""

    def __init__(self, outline: Outline) -> None:
        store, count = outline.store, outline.groups.snapshot.count
        self._positions = {}
        self.totals: dict[str, int] = {}  # by label; only those that occur
        for column, values in ((store.mark, Mark), (store.status, Status), (store.change, Change)):
            for value in list(values)[1:] if column.written else ():
                having = column[:count] == np.uint8(value)
                if total := int(np.count_nonzero(having)):
                    self.totals[value.name.lower()] = total
                    if isinstance(value, Mark):
                        self._positions[value] = outline.positions(np.flatnonzero(having))
        if possible := outline.groups.snapshot.possible:
            self.totals[POSSIBLE] = possible

    def marked(self, mark: Mark, low: int, high: int) -> int:
        if (positions := self._positions.get(mark)) is None:
            return 0
        first, last = positions.searchsorted(np.array([low, high], positions.dtype))
        return int(last - first)


class View(NamedTuple):
    criteria: Criteria
    outline: Outline
    tally: Tally
    twins: dict[int, list[int]]  # per function that several listings hold: its ids in all of them


class Viewer:
    """Makes views of one store, reusing what it can of the last. Not for two threads at once."""

    def __init__(self, store: Store, bodies: Bodies | None = None) -> None:
        self._store = store
        self.bodies = bodies or Bodies()
        self.raises_refusals = False  # otherwise a filter that cannot be judged keeps nothing, and a remark says why
        self._searches = Searches(store)
        self._groups: Groups | None = None
        self._twins: dict[int, list[int]] = {}
        self._last: tuple[object, Outline] | None = None

    def view(
        self, criteria: Criteria, functions_pending: bool = False, check: Callable[[], None] = lambda: None
    ) -> View:
        """`check` is called now and then, and may raise to abandon the work."""
        groups = self._groups
        if not groups or groups.snapshot.version != self._store.version or groups.grouping != criteria.grouping:
            snapshot = Snapshot(self._store)
            groups = self._groups = Groups(snapshot, criteria.grouping, groups, criteria.by_folder, criteria.by_finding)
            several = len({listing.symbols for listing in groups.snapshot.listings if listing.count}) > 1
            self._twins = {function: ids for ids in (twins(groups.snapshot) if several else ()) for function in ids}
        key = groups, criteria, functions_pending
        if not self._last or self._last[0] != key:
            evaluation = Evaluation(groups.snapshot, self._searches, criteria.near_misses, functions_pending, check)
            evaluation.bodies = self.bodies
            if groups.calls:
                evaluation.labels = groups.leaf_of, [groups.leaf_label(leaf) for leaf in range(len(groups.leaf_branch))]
            selection = evaluation.select(criteria.query)
            if selection.refusal and self.raises_refusals:
                raise XreftuiError(selection.refusal)
            snapshot = groups.snapshot
            if groups.findings is not None and selection.refs is not None and criteria.query.wanted(*FINDING_TESTS):
                selection.refs = selection.refs | selection.refs[groups.findings]
            if criteria.hide_done:
                selection.keep_only(snapshot.mark != np.uint8(Mark.DONE))
            if (earlier := np.array([listing.earlier for listing in snapshot.listings], np.bool_)).any():
                # A row that was called fixed, and then arrived after all, is withdrawn by losing that label.
                fixed = snapshot.change == np.uint8(Change.FIXED)
                selection.keep_only(fixed | ~snapshot.of_listings(earlier)[snapshot.function])
            check()
            self._last = key, Outline(groups, selection, criteria.order, criteria.by_class)
        outline = self._last[1]
        return View(criteria, outline, Tally(outline), self._twins)

    def prepare(self, check: Callable[[], None], fully: bool) -> None:
        """Do ahead of time what the first query would have to."""
        self._searches.names.prepare(self._store.functions.count, check, fully)
        if fully:
            self._store.texts.warm()
