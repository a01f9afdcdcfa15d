"""Keeping background Python work from slowing the screen.

A busy thread holds the interpreter's lock against the thread that paints. Short real sleeps hand it over;
`sleep(0)` does not. With no screen to serve, pacing is off.
"""

import time

WORK_SECONDS = 0.003
REST_SECONDS = 0.001


class Pace:
    enabled = False

    def __init__(self) -> None:
        self._rest_at = time.perf_counter() + WORK_SECONDS

    def breathe(self) -> None:
        """Call often from a long loop."""
        if Pace.enabled and time.perf_counter() > self._rest_at:
            time.sleep(REST_SECONDS)
            self._rest_at = time.perf_counter() + WORK_SECONDS
