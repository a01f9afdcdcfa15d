"""All of a checkout's functions as a feed, and building its index with a progress bar."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from xreftui.checkout.paths.ignore import why_no_files
from xreftui.model.question import Inquiry
from xreftui.runtime.pace import let_screen_finish
from xreftui.runtime.printable import plural, printable_path
from xreftui.session.feeds import Feed, FeedRun

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis
    from xreftui.index.index import Index

_REDRAW_SECONDS = 0.1
_BAR = 30  # columns


class FunctionsFeed(Feed):
    def __init__(self, analysis: "Analysis", under: str) -> None:
        self._analysis, self._index, self.under = analysis, analysis.index, under
        self.name = f"functions in {under}" if under else "functions"

    def why_empty(self, run: FeedRun) -> str:
        root = self._index.checkout.root
        return why_no_files(root, self.under) or f"no function found in {root / self.under}"

    def run(self, run: FeedRun) -> None:
        (listing,) = run.listings
        run.activity = "loading"
        inquiry = run.inquiry()
        with showing_progress(self._index, inquiry, wanted=run.patient):
            for rows in self._index.functions(self.under, inquiry):
                run.store.append_functions(listing, rows)
                run.changed()
                let_screen_finish()
                run.released.wait()
        if generated := self._analysis.generated_functions(self.under, inquiry):
            run.store.append_hits(listing, generated, "index")
        elif generated is None and run.patient:
            inquiry.warn("functions that a macro makes whole are not listed among so many files; name a folder")
        self._index.report_missing_parts(inquiry)
        self._index.report_hidden_functions(self.under, inquiry)


def build_index(index: "Index", warn: Callable[[str], object]) -> str:
    """Build or refresh it, and give its figures."""
    began, warnings = time.monotonic(), list[str]()
    with showing_progress(index, inquiry := Inquiry(warn=warnings.append), wanted=True):
        figures = index.build(inquiry)
    for warning in filter(None, [*warnings, why_no_files(index.checkout.root)]):
        warn(warning)
    return (
        f"{printable_path(str(index.checkout.root))}: {plural(figures.files, 'file')}, "
        f"{plural(figures.functions, 'function')}\n"
        f"read {plural(figures.read, 'file')} in {time.monotonic() - began:.1f} s; "
        f"the index takes {figures.size / 1e6:,.1f} MB in {printable_path(str(figures.place))}"
    )


@contextmanager
def showing_progress(index: "Index", inquiry: Inquiry, *, wanted: bool) -> Iterator[None]:
    """Draws a bar on standard error, if that is a terminal."""
    if not (wanted and sys.stderr and sys.stderr.isatty()):
        yield
        return
    began = drawn = time.monotonic()

    def show(line: str) -> None:
        with suppress(OSError):
            print(f"\r{line[: shutil.get_terminal_size().columns - 1]}\x1b[K", end="", file=sys.stderr, flush=True)

    def draw(message: str) -> None:
        nonlocal drawn
        if (progress := index.progress) and time.monotonic() > drawn + _REDRAW_SECONDS:
            drawn, share = time.monotonic(), progress[0] / max(progress[1], 1)
            show(f"[{'#' * int(share * _BAR):.<{_BAR}}] {message}, {drawn - began:.0f} s")

    inquiry.progress = draw
    try:
        yield
    finally:
        if drawn > began:
            show("")
