"""The store at one moment. It copies what can change, and shares what is only appended to."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from xreftui.model.reference import POSSIBLE, Detail
from xreftui.runtime.spans import Bools, Ints
from xreftui.store.store import Store


class Snapshot:
    def __init__(self, store: Store) -> None:
        self.store = store
        with store.lock:
            self.version = store.version
            self.count = store.count
            self.placed = store.placed_function.written
            self.function: Ints = store.function_column()  # per reference
            self.function_file: Ints = store.functions.file[: store.functions.count]
            self.file_listing: Ints = store.file_listing[: len(store.paths)]
            self.kind, self.status, self.change, self.mark = (
                column.frozen(self.count) for column in (store.kind, store.status, store.change, store.settled_mark)
            )
            self.detail = store.detail.frozen(self.count)
            self.details = store.details[:]
            self.noted = list(store.notes)
            self.listings = list(store.listings)
            self.current_paths = dict(store.current_paths)

    @property
    def file(self) -> Ints:
        """Per reference."""
        return self.function_file[self.function]

    @property
    def listing(self) -> Ints:
        """Per reference."""
        return self.file_listing[self.file]

    @cached_property
    def possible(self) -> int:
        """How many references may mean a namesake."""
        has_any = any(detail.certainty == POSSIBLE for detail in self.details)
        return int(np.count_nonzero(self.where(lambda detail: detail.certainty == POSSIBLE))) if has_any else 0

    @cached_property
    def named(self) -> Bools:
        """Per function: whether it is one or a holder, and not a file's "in no function"."""
        bounds = self.store.functions.bounds[: len(self.function_file) + 1]
        return np.asarray(bounds[1:] > bounds[:-1])

    @cached_property
    def is_function(self) -> Bools:
        holders = self.store.functions.is_holder
        return np.asarray(self.named & ~holders[: len(self.named)]) if holders.written else self.named

    @cached_property
    def has_functions(self) -> Bools:
        """Per listing: whether any function in it has a name."""
        if len(self.listings) == 1:
            return np.array([self.named.any()])
        files = np.zeros(len(self.file_listing), np.bool_)
        files[self.function_file[self.named]] = True
        result = np.zeros(len(self.listings), np.bool_)
        result[self.file_listing[files]] = True
        return result

    def where(self, test: Callable[[Detail], object]) -> Bools:
        """Per reference: whether its detail passes `test`."""
        return np.array([bool(test(detail)) for detail in self.details]).take(self.detail)

    def of_listings(self, chosen: Bools) -> Bools:
        """Per function: whether its listing is among `chosen`."""
        return chosen[self.file_listing][self.function_file]
