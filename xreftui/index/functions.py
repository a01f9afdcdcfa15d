"""Many functions in columns, as the index hands them out."""

import marshal
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xreftui.checkout.syntax.facts import Table
from xreftui.index.segment import FUNCTION
from xreftui.runtime.spans import offsets


class FunctionRows(NamedTuple):
    """A file's functions are together, in the order of their names' places."""

    paths: list[str]
    table: Table  # of `segment.FUNCTION`; `file` is a place in `paths`
    names: bytes  # qualified, end to end
    texts: bytes  # the lines of their names, each with a newline

    @classmethod
    def unpack(cls, paths: list[str], data: bytes) -> "FunctionRows":
        table, names, texts = marshal.loads(data)
        return cls(paths, np.frombuffer(table, FUNCTION), names, texts)

    def of_files(self, start: int, stop: int) -> "FunctionRows":
        low, high = self.table["file"].searchsorted([start, stop])
        if high - low == len(self.table):
            return self
        names, texts = (offsets(self.table[column])[[low, high]] for column in ("name_length", "text_length"))
        return FunctionRows(self.paths, self.table[low:high], self.names[slice(*names)], self.texts[slice(*texts)])

    @classmethod
    def join(cls, parts: Sequence["FunctionRows"]) -> "FunctionRows":
        """With only the paths that have a function."""
        table = np.frombuffer(bytearray().join(part.table.data for part in parts), FUNCTION)
        paths = [path for part in parts for path in part.paths]
        firsts = offsets(np.array([len(part.paths) for part in parts]))[:-1]
        files = table["file"] + firsts.repeat([len(part.table) for part in parts])
        is_new = np.diff(files, prepend=-1) != 0
        table["file"] = is_new.cumsum() - 1
        names, texts = b"".join(part.names for part in parts), b"".join(part.texts for part in parts)
        return cls([paths[file] for file in files[is_new].tolist()], table, names, texts)
