"""A rewrite as a session sees it: the rows follow their lines, those that were changed are done, and it can be undone.

What takes a `Review` runs on the thread for marks, so that it takes its turn with them and ends before the program.
"""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xreftui.checkout.paths.root import Checkout
from xreftui.model.errors import XreftuiError, reason
from xreftui.rewrite import writer
from xreftui.rewrite.journal import UNDOABLE, Journal, State
from xreftui.rewrite.lock import sole_writer
from xreftui.rewrite.plan import Plan
from xreftui.runtime.pace import building
from xreftui.runtime.printable import plural
from xreftui.session.session import Session

if TYPE_CHECKING:
    from xreftui.review.review import Review


class Report(NamedTuple):
    summary: str
    failures: list[str]
    journal: Journal
    written: list[writer.Written]


def checkout_of(session: Session) -> Checkout:
    if session.checkout is None:
        raise XreftuiError("there is no checkout to change; start with --root DIR")
    return session.checkout


@building()
def apply(session: Session, plan: Plan, review: "Review") -> Report:
    """Change every file of the plan, or raise XreftuiError."""
    files = len(plan.by_file())

    def progress(count: int) -> None:
        session.marking.activity = f"rewriting {count:,}/{files:,}"
        session.on_change()

    with sole_writer(plan.checkout):
        journal = Journal.begin(plan.checkout.root, plan.title, files)
        if not files:
            return Report("nothing was changed", [], journal, [])
        _check_answer_is_current(session, plan.checkout)
        with journal.writing():
            try:
                written = writer.apply(plan, journal, progress)
                # This one is whole, and the user has moved on from any other.
                for unfinished in Journal.of(plan.checkout, [State.PARTIAL]):
                    with suppress(OSError):  # a partial one can be undone too
                        unfinished.set_state(State.WHOLE)
                follow(session, journal.root, written)
                failures = _mark_done(plan, journal, review)
            finally:
                session.marking.activity = ""
    moved = (f", and moved {file.moved[0]} to {file.moved[1]}" for file in written if file.moved)
    return Report(f"{plan.title}: changed {plan.size}{''.join(moved)}", failures, journal, written)


def _check_answer_is_current(session: Session, checkout: Checkout) -> None:
    """An answer that overlapped another run's rewrite may lack rows, though every row that it has still stands."""
    if not any(feed.question for feed in session.runs):
        return
    if other := Journal.changed_elsewhere(checkout, session.began):
        raise XreftuiError(
            f"nothing was changed: another xreftui has changed files since these rows were listed ({other.title}); "
            "list them again"
        )


def _mark_done(plan: Plan, journal: Journal, review: "Review") -> list[str]:
    """Returns what went wrong."""
    done = {ref for edit in plan.edits if edit.taken for ref in edit.refs}
    done -= {ref for edit in plan.left for ref in edit.refs}
    try:
        journal.add_marks(review.finish(np.array(sorted(done), int), journal.name))
    except (XreftuiError, OSError) as error:
        why = reason(error) if isinstance(error, OSError) else error
        return [f"the rewrite's marks were not all saved: {why}"]
    return []


def undo(session: Session, journal: Journal, review: "Review") -> Report:
    """A file that is refused can be tried again. A try that restores no more sets the journal aside, and raises."""
    checkout = Checkout(journal.root)
    with sole_writer(checkout):
        state = journal.state
        if state not in UNDOABLE:
            raise XreftuiError(f"nothing was changed: another xreftui has just undone {journal.title}")
        records, receipt, damaged = journal.read()
        journal.set_state(State.PARTIAL)
        undone = writer.undo(checkout, records)
        failures = undone.failures + [f"line {line} of the journal {journal.name} is damaged" for line in damaged]
        state = _state_after(undone, failures, was_stuck=state is State.STUCK)
        journal.set_state(state)
    paths = {prefix + path for path in undone.restored for prefix in ("", checkout.prefix)}
    try:  # first, while the rows still have the texts that were marked: lost marks are sought in every file
        review.take_back(journal.name, receipt or [], paths)
    finally:
        follow(session, journal.root, undone.written)
    review.attach()
    if state is State.ASIDE:
        raise XreftuiError(
            f"{writer.listed(failures)}; so {journal.title} is set aside, and the next undo goes past it; "
            f"its old and new lines are kept in {journal.path}"
        )
    summary = f"{journal.title}: undone in {plural(len(undone.written), 'file')}"
    if state is State.STUCK:
        summary += "; if the next undo restores no more, it sets this rewrite aside"
    return Report(summary, failures, journal, undone.written)


def _state_after(undone: writer.Undone, failures: list[str], was_stuck: bool) -> State:
    if not failures:
        return State.UNDONE
    if undone.lacked_room:
        return State.PARTIAL  # every start says so, and it is never given up
    if was_stuck and not undone.written:
        return State.ASIDE
    return State.STUCK


def undo_last(session: Session, review: "Review") -> Report:
    """Undo the rewrite that is the review's last edit."""
    name = review.history[-1].rewrite
    if journal := next((one for one in Journal.of(checkout_of(session)) if one.name == name), None):
        return undo(session, journal, review)
    review.history.pop()
    raise XreftuiError("that rewrite's journal is gone: it has been undone elsewhere, or was too old to keep")


def follow(session: Session, root: Path, written: list[writer.Written]) -> None:
    """Give the session's rows the new texts of their lines. `written` has paths from `root`."""
    store, members, own_root = session.store, session.store.by_file(), str(session.root)
    by_path = {f"{root}/{one.path}": one for one in written}
    texts: dict[int, tuple[bytes, bytes]] = {}
    for file, path in list(store.current_paths.items()):
        if (
            (one := by_path.get(f"{own_root}/{path}"))
            and (placer := session.placer)
            and placer.carry(file, one.before, one.after)
        ):
            lines, refs = {line: (old.rstrip(), new.rstrip()) for line, old, new in one.lines}, members.of(file)
            on_lines = zip(refs.tolist(), store.current_line[refs].tolist(), strict=True)
            texts.update((ref, lines[line]) for ref, line in on_lines if line in lines)
    store.rewrite(texts)
    moves = {f"{root}/{one.moved[0]}": f"{root}/{one.moved[1]}" for one in written if one.moved}
    for file, path in list(store.current_paths.items()):
        if session.placer and (new_path := moves.get(f"{own_root}/{path}")):
            session.choose_file(file, new_path.removeprefix(f"{own_root}/"))
