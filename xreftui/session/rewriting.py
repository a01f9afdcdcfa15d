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
from xreftui.rewrite.journal import Journal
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
    files = len(plan.by_file())
    journal = Journal.begin(plan.checkout.root, plan.title, files)

    def progress(count: int) -> None:
        session.marking.activity = f"rewriting {count:,}/{files:,}"
        session.on_change()

    with journal.locked(new=True):
        try:
            outcome = writer.apply(plan, journal, progress)
            if not outcome.written:
                journal.remove()
                return Report("nothing was changed", outcome.failures, journal, [])
            if not outcome.is_cut_short:
                journal.set_whole(True)
                for earlier in Journal.of(plan.checkout, partial=True):
                    with suppress(XreftuiError), earlier.locked():
                        earlier.set_whole(True)  # the user has moved on from it
            follow(session, journal.root, outcome.written)
            done = {ref for edit in plan.edits if edit.taken for ref in edit.refs}
            done -= {ref for edit in plan.left for ref in edit.refs}
            try:
                journal.add_marks(review.finish(np.array(sorted(done), int), journal.name))
            except (XreftuiError, OSError) as error:
                why = reason(error) if isinstance(error, OSError) else error
                outcome.failures.append(f"the rewrite's marks were not all saved: {why}")
        finally:
            session.marking.activity = ""
    return Report(f"{plan.title}: changed {plan.size}", outcome.failures, journal, outcome.written)


def undo(session: Session, journal: Journal, review: "Review") -> Report:
    """The journal is kept for as long as a file is refused, so that it can be tried again."""
    checkout = Checkout(journal.root)
    with journal.locked():
        records, receipt = journal.read()
        journal.set_whole(False)
        outcome = writer.undo(checkout, records)
        journal.set_whole(not outcome.is_cut_short) if outcome.failures else journal.remove()
    paths = {prefix + path for path in outcome.restored for prefix in ("", checkout.prefix)}
    try:  # first, while the rows still have the texts that were marked: lost marks are sought in every file
        review.take_back(journal.name, receipt or [], paths)
    finally:
        follow(session, journal.root, outcome.written)
    review.attach()
    summary = f"{journal.title}: undone in {plural(len(outcome.written), 'file')}"
    return Report(summary, outcome.failures, journal, outcome.written)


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
