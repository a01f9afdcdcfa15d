"""A thing that the user can do. The keys, the footer, the help and the palette all come from the list of these."""

from collections.abc import Callable
from typing import NamedTuple

from xreftui.browse.browser import Browser

Run = Callable[[Browser], object]


class Command(NamedTuple):
    name: str  # the action's name in the config
    keys: tuple[str, ...]
    help: str
    run: Run  # may be a coroutine function; raises XreftuiError if it cannot be done
    hint: Callable[[Browser], object] | None  # its word in the footer, or something false while it is not on offer
    on_rows: bool  # it acts on what a filter keeps, so it waits for a filter or an answer that is on its way
    moves: bool  # after it, nothing else moves the cursor


class Section(list[Command]):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title

    def command(
        self,
        keys: str,
        help: str,
        hint: Callable[[Browser], object] | None = None,
        on_rows: bool = False,
        moves: bool | None = None,  # as `on_rows`, if not given
    ) -> Callable[[Run], Run]:
        """Decorates the function that does it, whose name is the action's."""

        def add(run: Run) -> Run:
            name, takes_over = run.__name__.rstrip("_"), on_rows if moves is None else moves
            self.append(Command(name, tuple(keys.split()), help, run, hint, on_rows, takes_over))
            return run

        return add


def with_rows(word: str, in_pane: bool | None = None) -> Callable[[Browser], object]:
    """A hint for when there are rows; and, if `in_pane` is given, only on that side."""
    return lambda browser: browser.step.excerpt and in_pane in (None, browser.step.in_pane) and word
