"""A numpy array that grows."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Column:
    """Zeros until written. A column that is never written costs address space but no memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.data: NDArray[Any] = np.zeros(1024, dtype)
        self.written = False

    def reserve(self, size: int) -> None:
        """Make room for `size` values. Views taken earlier keep the values they had."""
        if size > len(self.data):
            grown = np.zeros(
                min(32 * size, 2 * size + (1 << 24)), self.data.dtype
            )  # untouched room is free; copying is not
            if self.written:
                grown[: len(self.data)] = self.data
            self.data = grown

    def __getitem__(self, where: Any) -> Any:
        return self.data[where]

    def __setitem__(self, where: Any, values: Any) -> None:
        self.data[where] = values
        self.written = True
