"""Starting a thread."""

import threading
from collections.abc import Callable

from xreftui.model.errors import XreftuiError


def start_thread(work: Callable[..., object], *arguments: object) -> threading.Thread:
    """Run `work` in a daemon thread. What it lets escape is logged, and listed in `failures.unclaimed`."""
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        from xreftui.runtime.failures import explain  # not above: a helper starts sooner without `logging`

        raise XreftuiError(explain(error)) from error
    return thread
