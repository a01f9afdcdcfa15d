"""A numpy array that grows."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

SPARE_BYTES = 128 << 20


class Column:
    """Zeros until written. A column that is never written costs address space but no memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.data: NDArray[Any] = np.zeros(1024, dtype)
        self.written = False

    def reserve(self, size: int, used: int | None = None) -> None:
        """Make room for `size` values, of which only `used` need carrying over. Earlier views keep their values."""
        if size > len(self.data):
            # Untouched room is free, and copying is not.
            grown = np.zeros(min(256 * size, 2 * size + SPARE_BYTES // self.data.itemsize), self.data.dtype)
            if self.written:
                grown[: len(self.data[:used])] = self.data[:used]
            self.data = grown

    def frozen(self, size: int) -> NDArray[Any]:
        """The first `size` values as they are now, for good."""
        values = self.data[:size].copy() if self.written else np.broadcast_to(self.data.dtype.type(0), size)
        values.flags.writeable = False
        return values

    def __getitem__(self, where: Any) -> Any:
        return self.data[where]

    def __setitem__(self, where: Any, values: Any) -> None:
        self.data[where] = values
        self.written = True
