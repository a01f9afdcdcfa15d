"""Showing each function's exits among its rows, as a step of its own."""

import numpy as np

from xreftui.browse.browser import Browser
from xreftui.browse.step import Step
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Change
from xreftui.outline.tree import Level
from xreftui.session.session import Options, Session

QUICK_ROWS = 2000  # with more, the file under the cursor goes first


def exits(browser: Browser) -> None:
    from xreftui.session.exits import ExitsFeed

    step, checkout = browser.step, browser.step.session.checkout
    if isinstance(step.feed, ExitsFeed):
        browser.pop_step()
        return
    if checkout is None:
        raise XreftuiError("exits are read from the source; start with --root DIR")
    was, snapshot, kept = step.fresh_reference(), step.outline.groups.snapshot, step.outline.kept
    whole = np.zeros(len(snapshot.function_file), np.bool_)
    whole[snapshot.function[kept]] = True  # a path cannot be judged with some of its function's rows left out
    refs = np.flatnonzero((kept | (whole & snapshot.named)[snapshot.function]) & (snapshot.change != Change.FIXED))
    if len(refs) > QUICK_ROWS:
        elsewhere = snapshot.store.files_of(refs) != snapshot.store.file_of(step.ref or 0)
        refs = refs[np.argsort(elsewhere, kind="stable")]

    def land(new: Step) -> bool:
        store = new.session.store
        if not step.node or step.node.level is Level.ROOT:
            return True
        for ref in np.flatnonzero(store.line[: new.outline.groups.snapshot.count] == was.best_line).tolist():
            if store.paths[store.file_of(ref)] == was.current_path:
                new.reveal(ref)
                new.in_pane = step.in_pane
                return True
        return False

    feed = ExitsFeed(browser.workspace.index_of(checkout), snapshot.store, refs, step.symbols)
    options = Options(checkout, find_root=False, marks=step.marks_file, patient=False)
    browser.push_step(Step(Session(browser.workspace, [feed], options).start()))
    browser.step.landing = land
