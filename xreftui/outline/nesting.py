"""The classes that functions belong to, and the folders that files lie in. Each is numbered when first seen."""

import numpy as np

from xreftui.runtime.pace import paced
from xreftui.runtime.spans import Ints
from xreftui.store.snapshot import Snapshot


class Classes:
    """A class is the functions of one file that have one qualifier. It is known by the first of them."""

    def __init__(self) -> None:
        self.of_function: Ints = np.zeros(0, np.int32)  # -1 for none
        self._known: dict[tuple[int, bytes], int] = {}

    def update(self, snapshot: Snapshot) -> Ints:
        functions, count = snapshot.store.functions, len(snapshot.function_file)
        classes = np.full(count, -1, np.int32)
        classes[: len(self.of_function)] = self.of_function[:count]
        new = np.flatnonzero((functions.qualifier[:count] > 0) & (classes < 0))
        starts, tape = functions.bounds[new], functions.tape.data.data
        columns = (new, snapshot.function_file[new], starts, starts + functions.qualifier[new])
        rows = paced(zip(*(column.tolist() for column in columns), strict=True))
        classes[new] = [self._known.setdefault((file, tape[start:end].tobytes()), at) for at, file, start, end in rows]
        self.of_function = classes
        return classes


class Folders:
    def __init__(self) -> None:
        self.paths: list[str] = []  # each with its last slash
        self._ids: dict[str, int] = {"": -1}
        self._chains: list[tuple[int, ...]] = []  # per folder: those around it, outermost first, then itself
        self._of_file: list[int] = []
        self._keys: list[str] = []  # per file; they sort a folder's folders before its files

    def update(self, snapshot: Snapshot) -> tuple[Ints, list[Ints]]:
        """Each file's rank by path; and for each depth, each file's folder at that depth, or -1."""
        for path in paced(snapshot.store.paths[len(self._keys) : len(snapshot.file_listing)]):
            folder, slash, name = (path or "").rpartition("/")
            self._of_file.append(self._id(folder + slash))
            self._keys.append(f"{folder}{slash}\U0010ffff{name}")
        ranks = np.empty(len(self._keys), np.int32)
        ranks[sorted(range(len(ranks)), key=self._keys.__getitem__)] = np.arange(len(ranks))
        deepest, of_file = max(map(len, self._chains), default=0), np.array(self._of_file, np.int32)
        chains = np.array([chain + (-1,) * (deepest - len(chain)) for chain in (*self._chains, ())], np.int32)
        return ranks, [column.take(of_file) for column in chains.T]

    def _id(self, folder: str) -> int:
        if folder not in self._ids:
            outer = self._id(folder[: folder.rfind("/", 0, -1) + 1])
            self._ids[folder] = len(self.paths)
            self._chains.append((*(self._chains[outer] if outer >= 0 else ()), len(self.paths)))
            self.paths.append(folder)
        return self._ids[folder]
