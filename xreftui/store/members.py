"""References grouped by a number, such as their file or their row of the tree."""

from typing import NamedTuple

import numpy as np

from xreftui.runtime.spans import Ints, offsets


class Members(NamedTuple):
    """Each group is in the order that its references were read."""

    refs: Ints
    bounds: Ints

    @classmethod
    def by(cls, group: Ints, groups: int) -> "Members":
        return cls(np.argsort(group, kind="stable").astype(np.int32), offsets(np.bincount(group, minlength=groups)))

    def of(self, group: int) -> Ints:
        return self.refs[self.bounds[group] : self.bounds[group + 1]]
