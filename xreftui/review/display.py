"""The marks that references show: the one writer of an index's `mark`, `settled_mark` and `notes`."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from xreftui.index.column import Column
from xreftui.index.index import Index
from xreftui.review.matching import UNMARKED, Binding
from xreftui.review.pacing import BulkPace
from xreftui.review.sheet import SLICE


class Display:
    def __init__(self, index: Index) -> None:
        self._index = index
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
        index = self._index
        if not self._edited.written:
            return
        with index.lock:
            index.settled_mark[: index.count] = index.mark[: index.count]
            self._edited = Column(np.bool_)
            index.marks_version += 1
            index.version += 1

    def _publish(self, changed: dict[int, Binding], edit: bool) -> None:
        index, refs = self._index, np.fromiter(changed, np.int64)
        marks = np.fromiter((binding.mark for binding in changed.values()), np.uint8)
        with index.lock:
            index.mark[refs] = marks
            for ref, binding in changed.items():
                if binding.note:
                    index.notes[ref] = binding.note
                else:
                    index.notes.pop(ref, None)
            self._edited.reserve(index.count)
            if edit:
                self._edited[refs] = True
            else:
                index.settled_mark[refs] = np.where(self._edited[refs], index.settled_mark[refs], marks)
                index.version += 1
            index.marks_version += 1
