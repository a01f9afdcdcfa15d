"""What lives as long as the program, and so outlives every session."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xreftui.checkout.paths.root import Checkout
from xreftui.runtime.files import current_directory
from xreftui.session.config import Config, load_config
from xreftui.session.roots import repository_of

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis
    from xreftui.analysis.answerers import Answerers
    from xreftui.analysis.completion import Completer
    from xreftui.analysis.remote.remote import Remote
    from xreftui.index.index import Index
    from xreftui.review.location import MarksFiles


class Workspace(ExitStack):
    """What is started or made for it is undone when it closes."""

    def __init__(self) -> None:
        super().__init__()
        self.is_demo = False
        self.asks_servers = True  # language servers, where they are set up and trusted
        self.root_is_named = False  # by the user, so nothing above it is searched
        self.top = current_directory() or Path("/")  # whose marks file searches share
        self.remote: Remote | None = None  # asked in place of the checkout
        self.named_marks: Path | None = None
        self.searches: list[tuple[Path | None, dict[str, Any]]] = []  # to record, each with its listing's file
        self.marks_thread = ThreadPoolExecutor(1, "marks")  # reads and writes take turns, in the order asked
        self.answerers: dict[Path, Answerers] = {}  # by root
        self._seen: set[Path] = set()
        self.indexes: dict[Path, Index] = {}
        self._indexes_lock = threading.Lock()

    def close(self) -> None:
        self.marks_thread.shutdown()
        if "marks" in vars(self):
            self.marks.tidy()
        super().close()

    @cached_property
    def config(self) -> Config:
        return load_config()

    @cached_property
    def marks(self) -> "MarksFiles":
        from xreftui.review.location import MarksFiles

        server = self.remote.spec.url if self.remote and not self.root_is_named else None
        return MarksFiles(self.named_marks, self.top, self.searches, server)

    def use_remote(self, given: str, projects: Sequence[str]) -> None:
        """`given` is the user's own word for it, and is never taken from a listing or a marks file."""
        from xreftui.analysis.remote.remote import Remote

        spec = self.config.remote(given)
        self.remote = Remote(replace(spec, projects=tuple(projects) or spec.projects))
        self.callback(self.remote.close)

    def index_of(self, checkout: Checkout) -> "Index":
        from xreftui.index.index import Index

        with self._indexes_lock:  # a second one, even if dropped, would take the first one's place for jobs
            if checkout.root not in self.indexes:
                self.indexes[checkout.root] = Index(checkout)
                self.callback(self.indexes[checkout.root].close)
            return self.indexes[checkout.root]

    def completer_of(self, checkout: Checkout) -> "Completer":
        return self.analysis_of(checkout).completer

    def answerers_of(self, checkout: Checkout) -> "Answerers":
        from xreftui.analysis.answerers import Answerers

        if checkout.root not in self.answerers:
            self.answerers[checkout.root] = Answerers(
                self.index_of(checkout), lambda: self.config.servers, self.asks_servers
            )
            self.callback(self.answerers[checkout.root].close)
        return self.answerers[checkout.root]

    def analysis_of(self, checkout: Checkout) -> "Analysis":
        return self.answerers_of(checkout).analysis

    def is_first_look(self, checkout: Checkout) -> bool:
        is_new = checkout.top not in self._seen
        self._seen.add(checkout.top)
        return is_new

    def whole(self, checkout: Checkout) -> Checkout:
        """What following a symbol searches. A listing's root is where its paths start, which may be a subfolder."""
        is_subfolder = checkout.prefix and not self.root_is_named and repository_of(checkout.root)
        return Checkout(checkout.top) if is_subfolder else checkout

    @property
    def activity(self) -> str:
        if progress := next(filter(None, (index.progress for index in list(self.indexes.values()))), None):
            return f"indexing {progress[0] / max(progress[1], 1):.0%}"
        return next(filter(None, (each.indexing for each in list(self.answerers.values()))), "")
