"""A session's marks. Reads and writes take turns on one thread, in the order they were asked for."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from xreftui.model.errors import XreftuiError
from xreftui.store.listing import Listing
from xreftui.store.store import Store

if TYPE_CHECKING:
    from xreftui.review.review import Review

Result = TypeVar("Result")
NO_FILE = "no symbol can be told, so marks are not saved; give --marks FILE"


class Marking:
    def __init__(
        self, store: Store, file: Path | None, root: Callable[[], Path | None], changed: Callable[[], None]
    ) -> None:
        self._store, self._file, self._root, self._changed = store, file, root, changed
        self._turns = ThreadPoolExecutor(1, "marks")
        self._known: dict[object, Path | None] = {}
        self._latest: Future[Any] | None = None
        self.attached = False
        self.activity = ""  # set by whoever asks for something long

    @cached_property
    def _review(self) -> "Review":
        from xreftui.review.review import Review

        return Review(self._store, self.file_for)

    def file_for(self, listing: Listing) -> Path | None:
        """Where `listing`'s marks are kept; None if no symbol can be told to name a file after."""
        from xreftui.review.location import default_marks_file

        return self._file or default_marks_file(self._store, listing, self._root())

    def known_file(self, listing: Listing) -> Path | None:
        """The same, without touching the disk again."""
        key = listing.id, listing.symbols, listing.shared_words, self._root()
        if key not in self._known:
            self._known[key] = self.file_for(listing)
        return self._known[key]

    def require_files(self) -> None:
        """Raises XreftuiError if some listing's marks could not be saved."""
        for listing in self._store.listings:
            if listing.count and not listing.earlier and self.file_for(listing) is None:
                raise XreftuiError(f"{listing.name}: {NO_FILE}")

    @property
    def warnings(self) -> list[str]:
        if not self.attached:
            return []
        unnamed = (
            each for each in self._store.listings if each.count and not (each.symbols or each.file or self._file)
        )
        adopted = {file for listing in unnamed if not listing.earlier and (file := self.known_file(listing))}
        return self._review.problems + [f"no symbol stands out, so the marks in {file} are used" for file in adopted]

    def attach(self) -> None:
        """Show the stored marks on the references loaded so far. Blocks."""
        self.submit(lambda review: review.attach()).result()
        self.attached = True

    def settle(self) -> None:
        """Let filters see the marks made since they last looked."""
        if self.attached:
            self._review.settle()
        if self._latest and not self._latest.done():  # and those that are still being saved
            self.submit(lambda review: review.settle())

    def submit(self, change: Callable[["Review"], Result]) -> Future[Result]:
        future = self._latest = self._turns.submit(lambda: change(self._review))
        future.add_done_callback(lambda _: self._changed())
        return future

    def succeed(self, earlier: "Marking") -> None:
        """Take over from the closed marking of a session that this one reloads: its marks, and what can be undone."""

        def take_over(review: "Review") -> None:
            if earlier.attached:
                review.inherit(earlier._review)
            review.attach()

        self.submit(take_over)

    def close(self) -> None:
        self._turns.shutdown()
        if self.attached:
            with suppress(XreftuiError):  # only tidying: every mark is already saved
                self._review.close()
