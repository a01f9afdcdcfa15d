"""What the source pane is to show: a row's line, the function that it calls, or a change with its old text."""

from difflib import SequenceMatcher
from typing import NamedTuple

from xreftui.browse.step import Step
from xreftui.checkout.lines import Lines
from xreftui.model.question import Relation
from xreftui.model.reference import Reference, Status
from xreftui.store.store import Store
from xreftui.store.whereabouts import with_whereabouts

KEPT, REMOVED, ADDED = " ", "-", "+"


class Replacement(NamedTuple):
    old_text: bytes | None  # None if the lines are new
    lines: range  # that stand in its place today


class Previewed(NamedTuple):
    reference: Reference
    replacement: Replacement | None = None
    is_callee: bool = False


def previewed(step: Step, ref: int) -> Previewed:
    """With the keys in the source, it is the file as it is."""
    store, calls = step.session.store, step.outline.groups.calls
    reference, callee = with_whereabouts(store, ref), step.called
    is_among_callees = calls and calls.relation is Relation.CALLEES and not calls.goal and not step.in_pane
    if is_among_callees and callee and callee.is_defined:
        here = None if step.session.remote else callee.path
        definition = reference._replace(path=callee.path, line=callee.line, status=Status.EXACT)
        return Previewed(definition._replace(current_path=here, current_line=callee.line), is_callee=True)
    return Previewed(reference, None if step.source else _replacement(store, ref, reference))


def _replacement(store: Store, ref: int, reference: Reference) -> Replacement | None:
    detail = reference.detail
    if detail.is_deleted:
        return Replacement(detail.old_text, range(1, 1)) if detail.old_text is not None else None
    is_in_doubt = reference.status in (Status.CHANGED, Status.AMBIGUOUS, Status.GONE)
    if is_in_doubt or (detail.old_text is None and not detail.new_lines):
        return None
    first, last = detail.new_lines or _added_with(store, ref)
    shift = reference.best_line - reference.line
    return Replacement(detail.old_text, range(first + shift, last + shift + 1))


def _added_with(store: Store, ref: int) -> tuple[int, int]:
    """The first and the last of the lines that a diff adds in one run."""

    def end(direction: int) -> int:
        at = ref
        while 0 <= (beside := at + direction) < store.count:
            is_adjacent = (
                store.file_of(beside) == store.file_of(at) and store.line[beside] - store.line[at] == direction
            )
            if not (is_adjacent and store.detail_of(beside).old_text == store.detail_of(at).old_text):
                break
            at = beside
        return int(store.line[at])

    return end(-1), end(1)


class Comparison:
    """A file's lines, with those that a change has removed put back among them."""

    def __init__(self, source: Lines, replacement: Replacement) -> None:
        today = [line.rstrip() for line in source.data.split(b"\n")[:-1]]
        start, stop = (min(line - 1, len(today)) for line in (replacement.lines.start, replacement.lines.stop))
        old = [] if replacement.old_text is None else [line.rstrip() for line in replacement.old_text.split(b"\n")]
        rows = [(KEPT, at + 1, today[at]) for at in range(start)]
        for tag, old_start, old_stop, low, high in SequenceMatcher(None, old, today[start:stop]).get_opcodes():
            if tag != "equal":
                rows += ((REMOVED, 0, line) for line in old[old_start:old_stop])
            rows += ((KEPT if tag == "equal" else ADDED, at + 1, today[at]) for at in range(start + low, start + high))
        rows += ((KEPT, at + 1, today[at]) for at in range(stop, len(today)))
        self.signs = [sign for sign, _, _ in rows]
        self.numbers = [number for _, number, _ in rows]  # today's; 0 for a removed line
        self.lines = Lines(b"".join(text + b"\n" for _, _, text in rows))
        self.first_change = next((at for at, sign in enumerate(self.signs) if sign != KEPT), start)
