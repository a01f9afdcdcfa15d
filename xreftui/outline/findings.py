"""How findings and frames belong together: each note to its finding, each frame to its trace."""

import numpy as np

from xreftui.model.languages import language_of
from xreftui.runtime.spans import Ints
from xreftui.store.snapshot import Snapshot
from xreftui.store.store import Store

NO_RULE = "(no rule)"
NO_TRACE = "(in no trace)"
MOST_FRAMES = 2000  # that are looked through for the innermost


def findings_of(snapshot: Snapshot) -> Ints | None:
    """Per reference: the finding that it is a note on, or else itself. None if there are no notes."""
    if not any(detail.is_note for detail in snapshot.details):
        return None
    refs, listing = _as_listed(snapshot)
    follows = snapshot.where(lambda detail: detail.is_note)[refs] & (np.diff(listing, prepend=-1) == 0)
    findings = np.empty(len(refs), np.int32)
    findings[refs] = refs[np.maximum.accumulate(np.arange(len(refs)) * ~follows)]
    return findings


def by_rule(snapshot: Snapshot) -> tuple[Ints, list[str]]:
    """Each reference's rule, as a place in the list of their names. A severity stands in for a missing rule."""
    names: dict[str, int] = {}
    labels = (detail.rule or (f"({detail.severity})" if detail.severity else NO_RULE) for detail in snapshot.details)
    return np.array([names.setdefault(label, len(names)) for label in labels]).take(snapshot.detail), list(names)


def by_trace(snapshot: Snapshot) -> tuple[Ints, list[str]]:
    """The same for traces. One starts wherever the message changes or the depth does not rise."""
    refs, listing = _as_listed(snapshot)
    is_frame = snapshot.where(lambda detail: detail.trace)[refs]
    frames, listing = refs[is_frame], listing[is_frame]
    details, messages = snapshot.detail[frames], dict[str | None, int]()
    message = np.array([messages.setdefault(detail.trace, len(messages)) for detail in snapshot.details])[details]
    depth = np.array([detail.depth or 0 for detail in snapshot.details])[details]
    starts = np.diff([message, listing], prepend=-1).any(0) | (np.diff(depth, prepend=0) <= 0)
    traces = np.zeros(len(refs), np.int64)
    traces[frames] = np.cumsum(starts)
    return traces, [NO_TRACE, *(snapshot.details[detail].trace or "" for detail in details[starts].tolist())]


def innermost_frame(store: Store, frames: Ints) -> int | None:
    """The one nearest to the fault that is in the checkout. Python alone lists that one last."""
    frames = frames[:MOST_FRAMES]
    paths = [store.current_paths.get(file, "") for file in store.files_of(frames).tolist()]
    own = [ref for ref, path in zip(frames.tolist(), paths, strict=True) if path and store.detail_of(ref).trace]
    return own[-1 if any(language_of(path).grammar == "python" for path in paths) else 0] if own else None


def _as_listed(snapshot: Snapshot) -> tuple[Ints, Ints]:
    """The references with each listing's together, and their listings."""
    listing = snapshot.listing
    refs = np.argsort(listing, kind="stable")
    return refs, listing[refs]
