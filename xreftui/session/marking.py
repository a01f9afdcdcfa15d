"""A session's marks. They are read and written on the workspace's thread for marks."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from xreftui.checkout.paths.root import Checkout
from xreftui.runtime.printable import plural
from xreftui.session.workspace import Workspace
from xreftui.store.listing import Listing
from xreftui.store.store import Store

if TYPE_CHECKING:
    from xreftui.review.review import Review

Result = TypeVar("Result")


class Marking:
    def __init__(
        self,
        store: Store,
        workspace: Workspace,
        file: Path | None,
        checkout: Callable[[], Checkout | None],
        changed: Callable[[], None],
    ) -> None:
        """`file` takes the marks of every listing, if it is given."""
        self._store, self._workspace, self._file, self._checkout, self._changed = (
            store,
            workspace,
            file,
            checkout,
            changed,
        )
        self._latest: Future[Any] | None = None
        self.attached = False
        self.activity = ""  # set by whoever asks for something long

    @cached_property
    def _review(self) -> "Review":
        from xreftui.review.review import Review

        return Review(self._store, self._workspace.marks, self._checkout, self._file)

    def file_for(self, listing: Listing | None) -> Path:
        return self._file or self._workspace.marks.path_for(listing.file if listing else None)

    @property
    def warnings(self) -> list[str]:
        return self._review.problems if self.attached else []

    @property
    def absent(self) -> int:
        """How many marks and notes are on no loaded reference."""
        return sum(self._review.absent.values()) if self.attached else 0

    @property
    def remarks(self) -> list[str]:
        return [
            f"{plural(count, 'mark')} on references that are gone or not listed here; `xreftui {path}` shows them"
            for path, count in (self._review.absent.items() if self.attached else ())
            if count
        ]

    def attach(self) -> None:
        """Show the stored marks on the references loaded so far. Blocks."""
        self.submit(lambda review: review.attach()).result()
        self.attached = True

    def unwatch(self) -> None:
        """Nobody will look at the rows again, so edits need only be saved."""
        self.submit(lambda review: setattr(review, "is_watched", False))

    def settle(self) -> None:
        """Let filters see the marks made since they last looked."""
        self._store.settle_marks()
        if self._latest and not self._latest.done():  # and those that are still being saved
            self.submit(lambda review: self._store.settle_marks())

    def submit(self, change: Callable[["Review"], Result]) -> Future[Result]:
        future = self._latest = self._workspace.marks_thread.submit(lambda: change(self._review))
        future.add_done_callback(lambda _: self._changed())
        return future

    def succeed(self, earlier: "Marking") -> None:
        """Take over from the marking of a session that this one reloads: its marks, and what can be undone."""

        def take_over(review: "Review") -> None:
            review.history[:0] = earlier._review.history
            review.attach()

        self.submit(take_over)
