"""A set of feeds being read into one store, and all that follows from them in the background.

Readers fill the store. When they pause, one more thread follows up: it places the rows in the checkout, attaches
marks and compares. Every thread is a daemon, and `on_change` may be called from any of them.
"""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xreftui.checkout.lines import Lines, source_lines, text_lines
from xreftui.checkout.paths.root import Checkout, default_root
from xreftui.listing.sources import Reading, RestartedError
from xreftui.model.blind_spots import BlindSpot, describe, in_order
from xreftui.model.errors import XreftuiError
from xreftui.model.reference import Reference
from xreftui.outline.view import Viewer
from xreftui.runtime.failures import explain, unclaimed
from xreftui.runtime.pace import paced
from xreftui.runtime.printable import plural
from xreftui.runtime.threads import start_thread
from xreftui.session.feeds import Feed, FeedRun
from xreftui.session.marking import Marking
from xreftui.session.workspace import Workspace
from xreftui.store.store import Store

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.rewrite.recovery import CutShort
    from xreftui.session.fetcher import RowFetcher
    from xreftui.session.placer import RowPlacer

QUIET_SECONDS = 0.15  # a stream is followed up when it pauses for this long,
OVERDUE_SECONDS = 2.0  # or has gone on for this long
ROOT_SAMPLE = 20  # paths


class Options(NamedTuple):
    checkout: Checkout | None = None
    find_root: bool = True  # if there is no `checkout`
    fetches: bool = True  # files that no checkout has, if the workspace has a server
    file: str | None = None  # of a listing that names none; relative to the root if there is one
    marks: Path | None = None  # for every listing
    commands: tuple[str, ...] = ()  # that a reopened review records, and that have not been run
    since: tuple[Feed, ...] = ()
    lender: Checkout | None = None  # gives rows what they lack, where there is no `checkout` to place them in
    patient: bool = True  # nobody is watching, so wait for whole answers


class Session:
    def __init__(self, workspace: Workspace, feeds: list[Feed], options: Options) -> None:
        self.workspace, self.options = workspace, options
        self.store = Store(holders=not options.patient)
        self.viewer = Viewer(self.store)
        self.checkout = options.checkout
        self.placer: RowPlacer | None = None
        self.remote = workspace.remote if options.fetches else None
        self.fetcher: RowFetcher | None = None
        if self.remote:
            from xreftui.session import fetcher

            self.fetcher = fetcher.RowFetcher(self.store, self.remote)
        self.marking = Marking(self.store, workspace, options.marks, lambda: self.checkout, self._notify)
        self.on_change: Callable[[], None] = lambda: None
        self.runs: dict[Feed, FeedRun] = {}
        self.restarted = False  # a followed file began anew, so this session is out of date
        self.cut_short: list[CutShort] = []  # earlier rewrites in the checkout
        self.began = time.time_ns()
        self._faults: list[str] = []
        self._stop, self._released = threading.Event(), threading.Event()
        self._state = threading.Condition()
        self._asked = self._served = 0  # requests to follow up: made, and served
        self._earlier: Session | None = None
        for feed in feeds:
            self._enrol(feed)

    def start(self, held: bool = False) -> "Session":
        """If `held`, only the first references are read, and none is followed up, until `release`."""
        if not held:
            self.release()
        feeds = list(self.runs)
        start_thread(self._read, [feed for feed in feeds if not feed.streams])
        for feed in feeds:
            if feed.streams:
                start_thread(self._read, [feed])
        start_thread(self._follow_up)
        return self

    def release(self) -> None:
        self._released.set()

    def add(self, feed: Feed) -> None:
        self._enrol(feed)
        start_thread(self._read, [feed])

    def open_node(self, node: int, listing: int | None = None) -> None:
        """Fetch the children of a node in the background: of that listing's hierarchy, or else of the first."""
        feed, run = next(
            (feed, run)
            for feed, run in self.runs.items()
            if run.listings[0].calls and listing in (None, run.listings[0].id)
        )
        with self._state:
            if run.reading.stop.is_set() and not self._stop.is_set():
                run.reading = Reading()
            run.jobs, run.caught_up = run.jobs + 1, False
        start_thread(self._work, run, partial(feed.open_node, run, node))

    def cancel(self) -> None:
        """Stop reading, and keep what has been read."""
        if self.fetcher:
            self.fetcher.stop()
        for run in list(self.runs.values()):
            if not run.caught_up:
                run.warnings.append("stopped before the end, so the listing is incomplete")
            run.reading.stop.set()
            for action in run.reading.on_stop:
                action()

    def close(self) -> None:
        """Stop all work but the saving of marks."""
        if self._stop.is_set():
            return
        self.on_change = lambda: None
        self._stop.set()
        self.release()
        self.cancel()
        self._ask()
        if self._earlier:
            self._earlier.close()

    def wait(self, timeout: float | None = None, for_rows: bool = False) -> None:
        """Block until all background work is done, or, with `for_rows`, until there is any reference."""
        with self._state:
            self._state.wait_for(lambda: self.settled or (for_rows and self.store.count > 0), timeout)

    @property
    def root(self) -> Path | None:
        return self.checkout.root if self.checkout else None

    @property
    def has_source(self) -> bool:
        return bool(self.checkout or self.remote)

    def is_on_server(self, reference: Reference) -> bool:
        """Whether the file of `reference` is to be read from the server."""
        return bool(self.remote and reference.path and not (self.checkout and reference.current_path))

    def lines(self, reference: Reference, wait: bool = True) -> Lines:
        """Of its file. Raises XreftuiError, also if that would have to be fetched and there is no time to `wait`."""
        if self.remote and reference.path and self.is_on_server(reference):
            data = self.remote.read(reference.path) if wait else self.remote.held(reference.path)
            if data is not None:
                return text_lines(reference.path, data)
        elif self.checkout and reference.current_path:
            return source_lines(self.checkout, reference.current_path)
        raise XreftuiError(f"the source of {reference.best_path or 'this row'} is not at hand")

    @property
    def loaded(self) -> bool:
        return all(run.caught_up for run in list(self.runs.values()))

    @property
    def rereads(self) -> bool:
        return any(feed.rereads for feed in self.runs)

    @property
    def settled(self) -> bool:
        return self.loaded and self._served == self._asked

    @property
    def functions_pending(self) -> bool:
        """Whether a checkout may yet give functions to rows that have none."""
        return self.has_source and not self.settled and not self.store.placed_function.written

    @property
    def activity(self) -> str:
        """What is going on in the background; empty if nothing is."""
        for run in list(self.runs.values()):
            if not run.caught_up:
                return run.progress
        return next((part.activity for part in (self.marking, self.placer, self.fetcher) if part and part.activity), "")

    @property
    def came_to_nothing(self) -> bool:
        """Whether listings were read to their end, or failed, and left nothing to show or to wait for."""
        ended = bool(self.runs) and self.settled and not self.store.count
        return ended and (bool(self.errors) or not any(feed.may_be_empty for feed in self.runs))

    @property
    def why_empty(self) -> str:
        feed, run = next(iter(self.runs.items()))
        return feed.why_empty(run) if len(self.runs) == 1 else "the listings are all empty"

    @property
    def errors(self) -> list[str]:
        """Why some input could not be read."""
        failed = [run for run in list(self.runs.values()) if run.error]
        errors = [str(run.error) for run in failed if not run.passed_over]
        if failed and not errors and not self.store.count and self.loaded:
            errors.append(f"no listing among the folder's {plural(len(self.runs), 'file')}; {failed[0].error}")
        return errors + self._faults + (self._earlier.errors if self._earlier else unclaimed)

    @property
    def blind_spots(self) -> list[BlindSpot]:
        """What its answers could not see, so far."""
        return in_order(spot for run in list(self.runs.values()) for spot in run.blind_spots.copy())

    @property
    def warnings(self) -> list[str]:
        warnings, passed_over = [str(rewrite) for rewrite in self.cut_short], []
        if blind_spots := self.blind_spots:
            warnings.insert(0, f"the answer may be incomplete: {describe(blind_spots)}")
        for feed, run in list(self.runs.items()):
            report = run.listings[0].report
            if run.passed_over:
                passed_over.append(feed.name)
            elif run.listings[0].count or not run.error:
                said = [f"incomplete: {why}" for why in report.incomplete] + report.warnings + run.warnings
                if run.reading.unfinished:
                    said.append("its last line has no newline yet, so --follow is holding it")
                if report.skipped:
                    number, text = report.skipped[0]
                    said.append(f"skipped {plural(report.skipped_count, 'line')}, from line {number}: {text[:60]}")
                warnings += [f"{feed.name}: {warning}" for warning in said]
        if passed_over and self.store.count:
            names = ", ".join(passed_over[:20]) + ", …" * (len(passed_over) > 20)
            warnings.append(f"passed over {plural(len(passed_over), 'file')} with no listing: {names}")
        warnings += [f"not run without your word, which is --command: {command}" for command in self.options.commands]
        if self.fetcher and not (self.errors or any("could not be fetched" in warning for warning in warnings)):
            warnings += self.fetcher.warnings
        if (
            self.options.find_root
            and self.settled
            and not (self.has_source or self.options.file)
            and None in self.store.paths
        ):
            here = "" if self.options.patient else ", or press p to look for it in this folder"
            warnings.append(f"the rows name no file; give --root DIR{here}")
        for part in (self.placer, self.marking, self._earlier):
            warnings += part.warnings if part else []
        return warnings

    @property
    def guesses(self) -> list[str]:
        """Which file was taken for each listing that names none, and on what evidence."""
        return list(self.placer.guesses.values()) if self.placer else []

    def use_checkout(self, checkout: Checkout) -> None:
        """For a session that found none by itself."""
        self.checkout = checkout
        self._ask()

    def choose_file(self, file: int, relative: str) -> None:
        assert self.placer
        self.placer.choose(file, relative)
        self._ask()

    def freshen(self, file: int) -> None:
        """Re-anchor a file's references now, if it has changed on disk."""
        if (placer := self._placer()) and placer.freshen(file):
            self._ask()

    def freshen_all(self) -> None:
        for file in paced(list(self.store.current_paths)):
            if not self._stop.is_set():
                self.freshen(file)

    def _enrol(self, feed: Feed) -> None:
        listings = [self.store.add_listing(name, feed.file) for name in feed.sections or [feed.name]]
        names = (self.options.marks.name,) if self.options.marks else ()
        run = FeedRun(
            self.store, listings, Reading(), self._ask, self.options.patient, self._released, names, self._index_for
        )
        run.reading.warn = run.warnings.append
        self.runs[feed] = run

    def _notify(self) -> None:
        with self._state:
            self._state.notify_all()
        self.on_change()

    def _ask(self) -> None:
        with self._state:
            self._asked += 1
        self._notify()

    def _read(self, feeds: list[Feed]) -> None:
        for feed in feeds:
            self._work(self.runs[feed], partial(feed.run, self.runs[feed]))

    def _work(self, run: FeedRun, job: Callable[[], None]) -> None:
        try:
            job()
        except RestartedError:
            self.restarted = True
        except Exception as error:
            run.error = explain(error)
        for listing in run.listings:
            listing.complete = True
        with self._state:
            run.jobs -= 1
            run.caught_up = not run.jobs
            self._asked += 1
        self._notify()

    def _follow_up(self) -> None:
        while not self._stop.is_set():
            with self._state:
                self._state.wait_for(lambda: self._asked > self._served)
                overdue, seen = time.monotonic() + (QUIET_SECONDS if self.remote else OVERDUE_SECONDS), -1
                while not self.loaded and seen != self._asked and time.monotonic() < overdue:
                    seen = self._asked
                    self._state.wait_for(lambda: self.loaded, QUIET_SECONDS)
                asked, loaded = self._asked, self.loaded
            if self.store.count:
                self._released.wait()
            try:
                if not self._stop.is_set():
                    self._follow_up_once(loaded)
            except Exception as error:
                if not self._stop.is_set() and (fault := explain(error)) not in self._faults:
                    self._faults.append(fault)
            self._served = asked
            self._notify()

    def _follow_up_once(self, loaded: bool) -> None:
        store = self.store
        if self.checkout is None and self.options.find_root:
            found = self._find_checkout([*filter(None, store.paths)]) if store.count else None
            self.checkout = self.checkout or found  # a feed may have found one meanwhile
        if self.checkout is None and self.options.file:
            store.name_pathless(self.options.file)
        if self.checkout and self.workspace.is_first_look(self.checkout):
            from xreftui.rewrite.recovery import cut_short

            self.cut_short = cut_short(self.checkout)
        self.marking.attach()
        self._place()
        if loaded:
            count = store.count
            for feed, run in list(self.runs.items()):
                self.marking.submit(partial(feed.finish, run, self.checkout)).result()
            if store.count > count and not self._place():
                self.marking.attach()
        if self.options.since and loaded:
            from xreftui.review.compare import compare

            if self._earlier is None:
                options = Options(find_root=False, fetches=False, lender=self.checkout)
                self._earlier = Session(self.workspace, list(self.options.since), options).start()
            self._earlier.wait()
            if not self._earlier.errors:
                compare(store, self._earlier.store)

    def _place(self) -> bool:
        if placed := bool((placer := self._placer()) and placer.run(self._notify)):
            self.marking.attach()
        count = self.store.count
        while self.fetcher and self.fetcher.run(self._notify, self.checkout is not None):
            self.marking.attach()
            placed = True
            if self.store.count > count:  # newer rows are looked for in the checkout first
                break
        return placed

    def _placer(self) -> "RowPlacer | None":
        if self.placer is None and self.checkout:
            from xreftui.session.placer import RowPlacer

            index = self.workspace.index_of(self.checkout)
            self.placer = RowPlacer(self.store, self.checkout, index, self.options.file, self.began, self._stop)
        return self.placer

    def _index_for(self, paths: list[str]) -> "Index | None":
        if self.checkout is None and self.options.find_root:
            self.checkout = self._find_checkout(paths) or self._find_checkout([])  # frames may be nearly all outside
        checkout = self.checkout or self.options.lender
        return self.workspace.index_of(checkout) if checkout else None

    def _find_checkout(self, paths: list[str]) -> Checkout | None:
        listings = sorted(self.store.listings, key=lambda listing: not listing.count)
        folder = next((listing.file.parent for listing in listings if listing.file), None)
        root = default_root(paths[:: len(paths) // ROOT_SAMPLE + 1], folder)
        return Checkout(root) if root else None
