"""The index at one moment: the sizes and the one column that a reader needs to hold still."""

from functools import cached_property

import numpy as np

from xreftui.index.index import Index
from xreftui.spans import Bools, Ints


class Snapshot:
    def __init__(self, index: Index) -> None:
        self.index = index
        with index.lock:
            self.version = index.version
            self.count = index.count
            self.placed = index.placed_function.written
            self.function: Ints = index.function_column()  # per reference
            self.function_file: Ints = index.functions.file[: index.functions.count]
            self.file_listing: Ints = index.file_listing[: len(index.paths)]
            self.listings = list(index.listings)
            self.current_paths = dict(index.current_paths)

    @cached_property
    def named(self) -> Bools:
        """Per function: whether it is one, and not a file's "in no function"."""
        bounds = self.index.functions.bounds[: len(self.function_file) + 1]
        return np.asarray(bounds[1:] > bounds[:-1])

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

    def of_listings(self, chosen: Bools) -> Bools:
        """Per function: whether its listing is among `chosen`."""
        return chosen[self.file_listing][self.function_file]
