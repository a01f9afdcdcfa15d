"""The marks that references show: the one writer of a store's `mark`, `settled_mark` and `notes`."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from xreftui.review.matching import UNMARKED, Binding
from xreftui.review.pacing import BulkPace
from xreftui.review.sheet import SLICE
from xreftui.store.column import Column
from xreftui.store.store import Store


class Display:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.bindings: dict[int, dict[int, Binding]] = {}  # by file, then by reference
        self._edited = Column(np.bool_)  # by the user, since `settle`
        self._pace = BulkPace()

    def binding(self, file: int, ref: int) -> Binding:
        return self.bindings.get(file, {}).get(ref, UNMARKED)

    def replace(self, file: int, bindings: Mapping[int, Binding], *, edit: bool) -> None:
        """Show `bindings` and no others in `file`."""
        self.update(file, {ref: UNMARKED for ref in self.bindings.get(file, ()) if ref not in bindings}, edit=edit)
        self.update(file, bindings, edit=edit)

    def update(self, file: int, bindings: Mapping[int, Binding], *, edit: bool) -> None:
        """Show `bindings`. If they are the user's `edit`, filters go on seeing the old marks until `settle`."""
        shown = self.bindings.setdefault(file, {})
        items = iter(bindings.items())
        while part := list(islice(items, SLICE)):
            self._pace.breathe()
            changed = {ref: new for ref, new in part if new[:2] != shown.get(ref, UNMARKED)[:2]}
            for ref, binding in part:
                if binding.entries:
                    shown[ref] = binding
                else:
                    shown.pop(ref, None)
            if changed:
                self._publish(changed, edit)
        if not shown:
            del self.bindings[file]

    def settle(self) -> None:
        store = self._store
        if not self._edited.written:
            return
        with store.lock:
            store.settled_mark[: store.count] = store.mark[: store.count]
            self._edited = Column(np.bool_)
            store.marks_version += 1
            store.version += 1

    def _publish(self, changed: dict[int, Binding], edit: bool) -> None:
        store, refs = self._store, np.fromiter(changed, np.int64)
        marks = np.fromiter((binding.mark for binding in changed.values()), np.uint8)
        with store.lock:
            store.mark[refs] = marks
            for ref, binding in changed.items():
                if binding.note:
                    store.notes[ref] = binding.note
                else:
                    store.notes.pop(ref, None)
            self._edited.reserve(store.count)
            if edit:
                self._edited[refs] = True
            else:
                store.settled_mark[refs] = np.where(self._edited[refs], store.settled_mark[refs], marks)
                store.version += 1
            store.marks_version += 1
