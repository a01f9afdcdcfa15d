"""The functions that hold references. Each belongs to one file; a nameless one stands for "in no function".

Names lie end to end in one array, so half a million functions cost no Python objects.
"""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from xreftui.model.reference import Function, Placement, Status, decode
from xreftui.runtime.spans import Bytes, Ints, as_array, offsets
from xreftui.store.column import Column

if TYPE_CHECKING:
    from xreftui.index.functions import FunctionRows

NAME_PADDING = 64  # readable bytes past the last name, for fixed-width windows


class Functions:
    def __init__(self) -> None:
        self.count = 0
        self.named = 0
        self.tape = Column(np.uint8)
        self.bounds = Column(np.int64)  # name i is tape[bounds[i]:bounds[i + 1]]
        self.file = Column(np.int32)
        self.qualifier = Column(np.int32)  # bytes of the name that precede the bare name
        self.line = Column(np.int32)  # of the name in the checkout; 0 if only a listing tells of it
        self.overloaded = Column(np.bool_)  # the file has another function of this name
        self.first_line, self.last_line = Column(np.int32), Column(np.int32)  # 0 where `line` is
        self.is_holder = Column(np.bool_)  # no function, but a macro, type or table that stands in for one
        self._first_seen: list[tuple[int, int]] = []  # per file: the ids among which its first functions are
        self._by_name: dict[int, dict[bytes, int]] = {}  # built only for files that are met again

    def raw_name(self, function: int) -> bytes:
        name: bytes = self.tape[self.bounds[function] : self.bounds[function + 1]].tobytes()
        return name

    def name(self, function: int) -> str:
        """The name as shown: qualified where the checkout told; empty for "in no function"."""
        return decode(self.raw_name(function))

    def word(self, function: int) -> str:
        """The name without its qualifier, a holder's too."""
        return decode(self.raw_name(function)[self.qualifier[function] :])

    def bare_name(self, function: int) -> str | None:
        """None for "in no function", and so for a holder."""
        return None if self.is_holder[function] else self.word(function) or None

    def intern(self, files: Ints, names: Bytes, lengths: Ints, file_count: int) -> Ints:
        """Ids for distinct (file, name) pairs, adding those that are new. `file_count` includes any new files."""
        ids = np.full(len(files), -1, np.int32)
        bounds = offsets(lengths)
        met_before = np.flatnonzero(files < len(self._first_seen)).tolist()
        keys = [(int(files[at]), names[bounds[at] : bounds[at + 1]].tobytes()) for at in met_before]
        ids[met_before] = [self._known(file).get(name, -1) for file, name in keys]
        new = ids < 0
        if not new.all():
            head = met_before[-1] + 1  # as a rule, only the file that the last batch ended in is met again
            kept = names[: bounds[head]][np.repeat(new[:head], lengths[:head])]
            files, names, lengths = files[new], np.concatenate([kept, names[bounds[head] :]]), lengths[new]
        added = self._extend(files, names, lengths)
        ids[new] = np.arange(added.start, added.stop)
        for at, (file, name) in zip(met_before, keys, strict=True):
            self._by_name[file][name] = int(ids[at])
        self._first_seen += [(added.start, added.stop)] * (file_count - len(self._first_seen))
        return ids

    def outside(self, file: int) -> int:
        """The id that stands for "in no function" in `file`."""
        known = self._known(file)
        if b"" not in known:
            known[b""] = self._add(file, b"")
        return known[b""]

    def define(
        self, file: int, function: Function, overloaded: bool, listed: int | None, is_holder: bool = False
    ) -> int:
        """An id for a function found in the checkout. `listed` is reused if it already bears the whole name."""
        name = function.qualified.encode("utf-8", "replace")
        reuse = listed is not None and not overloaded and not is_holder and self.raw_name(listed) == name
        at = listed if reuse and listed is not None else self._add(file, name)
        self.qualifier[at] = len(name) - len(function.name.encode("utf-8", "replace"))
        self.line[at] = function.name_line
        self.first_line[at], self.last_line[at] = function.first_line, function.last_line
        self.overloaded[at], self.is_holder[at] = overloaded, is_holder
        return at

    def define_all(self, files: Ints, rows: "FunctionRows", file_count: int) -> range:
        """Ids for all the functions of some new files."""
        table, lengths = rows.table, rows.table["name_length"].astype(np.intp)
        added = self._extend(files, as_array(rows.names), lengths)
        new = slice(added.start, added.stop)
        self.qualifier[new], self.line[new] = table["prefix_length"], table["line"]
        self.first_line[new], self.last_line[new] = table["first_line"], table["last_line"]
        self.overloaded[new] = table["overloaded"]
        self._first_seen += [(added.start, added.stop)] * (file_count - len(self._first_seen))
        return added

    def define_each(self, files: Ints, owners: list[tuple[int, Function | None, bool]], file_count: int) -> int:
        """The same for places in `files`, functions and whether they are holders. Returns the first id."""
        namesakes = Counter((file, one.qualified) for file, one, is_holder in owners if one and not is_holder)
        names = [one.qualified.encode("utf-8", "replace") if one else b"" for _, one, _ in owners]
        rows = [
            (
                file,
                len(name) - len(one.name.encode("utf-8", "replace")),
                *one[2:],
                namesakes[file, one.qualified] > 1,
                is_holder,
            )
            if one
            else (file, *(0,) * 6)
            for (file, one, is_holder), name in zip(owners, names, strict=True)
        ]
        places, *values = np.array(rows, np.int32).T
        added = self._extend(files[places], as_array(b"".join(names)), np.array([*map(len, names)]))
        columns = (self.qualifier, self.first_line, self.last_line, self.line, self.overloaded, self.is_holder)
        for column, value in zip(columns, values, strict=True):
            column[added.start : added.stop] = value
        self._first_seen += [(added.start, added.stop)] * (file_count - len(self._first_seen))
        return added.start

    def of_placements(
        self, file: int, placements: Sequence[Placement], listed: list[int], before: list[int], holders: bool
    ) -> list[int]:
        """The id that each row of `file` now stands under, given its `listed` one and the one `before`, or -1."""
        found = {p.function: function for p, function in zip(placements, listed, strict=True) if p.function}
        namesakes = Counter(function.qualified for function in found)
        ids: dict[Function | None, int] = {
            function: self.define(file, function, namesakes[function.qualified] > 1, listed_as)
            for function, listed_as in found.items()
        }
        for holder in dict.fromkeys(p.holder for p in placements if holders):
            if holder:
                ids[holder] = self.define(file, holder, False, None, is_holder=True)
        bare = Counter(function.name for function in found)
        only = {function.name: ids[function] for function in found if bare[function.name] == 1}

        def function_of(placement: Placement, listed_as: int, placed_before: int) -> int:
            if (function := placement.function or placement.holder) in ids:
                return ids[function]
            name = self.name(listed_as)
            if placement.scoped and name:
                return self.outside(file)
            if placement.status is Status.GONE and placed_before >= 0 and not name:
                name, listed_as = self.bare_name(placed_before) or "", placed_before
            return only.get(name, listed_as)  # a lost row stays with its function's other rows

        return list(map(function_of, placements, listed, before))

    def _known(self, file: int) -> dict[bytes, int]:
        if file not in self._by_name:
            low, high = self._first_seen[file]
            ids = (np.flatnonzero(self.file[low:high] == file) + low).tolist()
            self._by_name[file] = {
                self.raw_name(function): function for function in ids if not self.is_holder[function]
            }
        return self._by_name[file]

    def _add(self, file: int, name: bytes) -> int:
        return self._extend(np.array([file]), as_array(name), np.array([len(name)])).start

    def _extend(self, files: Ints, names: Bytes, lengths: Ints) -> range:
        first, last = self.count, self.count + len(files)
        used = int(self.bounds[first])
        self.tape.reserve(used + len(names) + NAME_PADDING, used)
        for column in vars(self).values():
            if isinstance(column, Column) and column is not self.tape:
                column.reserve(last + 1, first + 1)
        self.tape[used : used + len(names)] = names
        self.bounds[first + 1 : last + 1] = used + np.cumsum(lengths)
        self.file[first:last] = files
        self.named += int(np.count_nonzero(lengths))
        self.count = last
        return range(first, last)
