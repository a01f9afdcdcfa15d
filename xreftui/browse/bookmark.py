"""The user's place in words, so that it can be found again in a reloaded listing."""

import numpy as np

from xreftui.browse.step import Cursor, Step
from xreftui.outline.tree import Folds, Level


class Bookmark:
    def __init__(self, step: Step) -> None:
        store, groups = step.session.store, step.outline.groups
        self._reference = None if step.ref is None else store.reference(step.ref)
        self._held, self._in_pane, self._folds = step.held._replace(id=-1), step.in_pane, step.folds
        self._cursors = Cursor(**vars(step.tree_cursor)), Cursor(**vars(step.pane_cursor))
        self._folders = {groups.folders.paths[id] for level, id in step.folds.exceptions if level is Level.FOLDER}
        self._branches = {
            (int(groups.branch_listing[branch]), groups.branch_label(branch))
            for level, branch in step.folds.exceptions
            if level is Level.BRANCH
        }

    def __call__(self, step: Step) -> bool:
        """A landing that never ends by itself, since a later row may be a better match."""
        groups = step.outline.groups
        exceptions = {fold for fold in self._folds.exceptions if fold[0] is Level.LISTING}
        exceptions |= {(Level.FOLDER, id) for id, path in enumerate(groups.folders.paths) if path in self._folders}
        for branch, listing in enumerate(groups.branch_listing.tolist() if self._branches else ()):
            if (listing, groups.branch_label(branch)) in self._branches:
                exceptions.add((Level.BRANCH, branch))
        step.untouched, step.in_pane = False, self._in_pane
        step.ref = None
        step.fold(Folds(self._folds.all, frozenset(exceptions)))
        step.select(self._cursors[0].row)
        step.tree_cursor.top = self._cursors[0].top
        if (ref := self._find(step)) is not None:
            step.held, step.ref = self._held, ref
            step.pane_cursor = Cursor(**vars(self._cursors[1]))
            step.fold(step.folds)
        return False

    def _find(self, step: Step) -> int | None:
        """The closest reference in the same file: by function, then text, then line."""
        store, was = step.session.store, self._reference
        if was is None:
            return None
        snapshot = step.outline.groups.snapshot
        for file in range(len(snapshot.file_listing)):
            if store.paths[file] == was.path and store.listing_of(file).name == was.listing:
                refs = store.refs_of_file(file)
                refs = refs[refs < snapshot.count]
                refs = refs[step.outline.kept[refs]]
                refs = refs[np.argsort(abs(store.line[refs] - was.line), kind="stable")[:2000]]
                unlike = [(now.function != was.function, now.text != was.text) for now in store.references(refs)]
                return int(refs[unlike.index(min(unlike))]) if unlike else None
        return None
