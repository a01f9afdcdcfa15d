"""Pacing for work that builds many lasting objects.

A hundred thousand marks would set off full garbage collections, each holding up the screen for tenths of a second to
find no garbage. Objects moved straight to the oldest generation do not count towards one.
"""

import gc

from xreftui.runtime.pace import Pace

YOUNG_COLLECTIONS = 5  # fewer than set off a collection of the middle generation


class BulkPace(Pace):
    def breathe(self) -> None:
        if gc.get_count()[1] > YOUNG_COLLECTIONS:
            gc.freeze()
            gc.unfreeze()
        super().breathe()
