"""Where a reference that is gone used to be, in today's lines."""

import numpy as np

from xreftui.model.reference import Reference, Status
from xreftui.store.store import Store


def with_whereabouts(store: Store, ref: int) -> Reference:
    """If it is gone, its `current_line` is about where it was, if that is known."""
    reference = store.reference(ref)
    return reference._replace(current_line=_whereabouts(store, ref)) if reference.status is Status.GONE else reference


def _whereabouts(store: Store, ref: int) -> int | None:
    """Beside its nearest surviving neighbour in its function; or between two that have moved alike. None if unknown."""
    others = store.refs_of_file(store.file_of(ref))
    others = others[np.isin(store.status[others], (Status.EXACT, Status.MOVED))]
    line, function = int(store.line[ref]), store.function_of(ref)
    distances, shifts = store.line[others] - line, store.current_line[others] - store.line[others]
    first, last = int(store.functions.first_line[function]), int(store.functions.last_line[function])
    if first and (own := np.flatnonzero(store.placed_function[others] == function + 1)).size:
        return min(max(line + int(shifts[own[abs(distances[own]).argmin()]]), first), last)
    before, after = np.flatnonzero(distances < 0), np.flatnonzero(distances > 0)
    if first or not (before.size and after.size):
        return first or None
    above, below = before[distances[before].argmax()], after[distances[after].argmin()]
    # If just the lines between them have shrunk, it was among those.
    is_bounded = -(distances[below] - distances[above]) < shifts[below] - shifts[above] <= 0
    return min(line + int(shifts[above]), int(store.current_line[others[below]])) if is_bounded else None
