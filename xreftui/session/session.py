"""A set of feeds being read into one index, and all that follows from them in the background.

Readers fill the index. When they pause, one curator thread joins it to the checkout, compares it and attaches
marks. Every thread is a daemon, and `on_change` may be called from any of them.
"""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xreftui.checkout.root import Checkout, default_root
from xreftui.errors import XreftuiError, reason
from xreftui.index.index import Index
from xreftui.listing.sources import Reading, RestartedError
from xreftui.outline.view import Viewer
from xreftui.printable import plural
from xreftui.session.feeds import Feed, Intake
from xreftui.session.marking import Marking

if TYPE_CHECKING:
    from xreftui.session.joiner import Joiner

QUIET_SECONDS = 0.15  # a stream is curated when it pauses for this long,
OVERDUE_SECONDS = 2.0  # or has gone on for this long
ROOT_SAMPLE = 20  # paths


class Options(NamedTuple):
    checkout: Checkout | None = None
    find_root: bool = True  # if there is no `checkout`
    file: str | None = None  # of a listing that names none; relative to the root if there is one
    marks: Path | None = None
    since: tuple[Feed, ...] = ()
    patient: bool = True  # nobody is watching, so wait for whole answers


class Session:
    def __init__(self, feeds: list[Feed], options: Options) -> None:
        self.options = options
        self.index = Index()
        self.viewer = Viewer(self.index)
        self.checkout = options.checkout
        self.joiner: Joiner | None = None
        self.marking = Marking(self.index, options.marks, lambda: self.root, self._notify)
        self.on_change: Callable[[], None] = lambda: None
        self.intakes: dict[Feed, Intake] = {}
        self.restarted = False  # a followed file began anew, so this session is out of date
        self._began = time.time_ns()
        self._faults: list[str] = []
        self._stop, self._released = threading.Event(), threading.Event()
        self._state = threading.Condition()
        self._asked = self._curated = 0  # requests for the curator: made, and served
        self._earlier: Session | None = None
        for feed in feeds:
            self._enrol(feed)

    def start(self, held: bool = False) -> "Session":
        """If `held`, only the first references are read, and none is curated, until `release`."""
        if not held:
            self.release()
        feeds = list(self.intakes)
        _spawn(self._read, [feed for feed in feeds if not feed.streams])
        for feed in feeds:
            if feed.streams:
                _spawn(self._read, [feed])
        _spawn(self._curate)
        return self

    def release(self) -> None:
        self._released.set()

    def add(self, feed: Feed) -> None:
        self._enrol(feed)
        _spawn(self._read, [feed])

    def cancel(self) -> None:
        """Stop reading, and keep what has been read."""
        for intake in list(self.intakes.values()):
            if not intake.caught_up:
                intake.warnings.append("stopped before the end, so the listing is incomplete")
            intake.reading.stop.set()
            for action in intake.reading.on_stop:
                action()

    def close(self) -> None:
        """Stop all work. Waits only for marks that are being saved."""
        if self._stop.is_set():
            return
        self.on_change = lambda: None
        self._stop.set()
        self.release()
        self.cancel()
        self._ask()
        self.marking.close()
        if self._earlier:
            self._earlier.close()

    def wait(self, timeout: float | None = None, for_rows: bool = False) -> None:
        """Block until all background work is done, or, with `for_rows`, until there is any reference."""
        with self._state:
            self._state.wait_for(lambda: self.settled or (for_rows and self.index.count > 0), timeout)

    @property
    def root(self) -> Path | None:
        return self.checkout.root if self.checkout else None

    @property
    def loaded(self) -> bool:
        return all(intake.caught_up for intake in list(self.intakes.values()))

    @property
    def settled(self) -> bool:
        return self.loaded and self._curated == self._asked

    @property
    def functions_pending(self) -> bool:
        """Whether a checkout may yet give functions to rows that have none."""
        return self.checkout is not None and not self.settled and not self.index.placed_function.written

    @property
    def activity(self) -> str:
        """What is going on in the background; empty if nothing is."""
        for intake in list(self.intakes.values()):
            if not intake.caught_up:
                return intake.progress
        return self.marking.activity or (self.joiner.activity if self.joiner else "")

    @property
    def came_to_nothing(self) -> bool:
        """Whether listings were read to their end, or failed, and left nothing to show or to wait for."""
        ended = bool(self.intakes) and self.settled and not self.index.count
        return ended and (bool(self.errors) or not any(feed.may_be_empty for feed in self.intakes))

    @property
    def why_empty(self) -> str:
        feed, intake = next(iter(self.intakes.items()))
        return feed.why_empty(intake) if len(self.intakes) == 1 else "the listings are all empty"

    @property
    def errors(self) -> list[str]:
        """Why some input could not be read."""
        failed = [intake for intake in list(self.intakes.values()) if intake.error]
        errors = [str(intake.error) for intake in failed if not intake.passed_over]
        if failed and not errors and not self.index.count and self.loaded:
            errors.append(f"no listing among the folder's {plural(len(self.intakes), 'file')}; {failed[0].error}")
        return errors + self._faults + (self._earlier.errors if self._earlier else [])

    @property
    def warnings(self) -> list[str]:
        warnings, passed_over = [], []
        for feed, intake in list(self.intakes.items()):
            report = intake.listings[0].report
            if intake.passed_over:
                passed_over.append(feed.name)
            elif intake.listings[0].count or not intake.error:
                said = [f"incomplete: {why}" for why in report.incomplete] + report.warnings + intake.warnings
                if intake.reading.unfinished:
                    said.append("its last line has no newline yet, so --follow is holding it")
                if report.skipped:
                    number, text = report.skipped[0]
                    said.append(f"skipped {plural(report.skipped_count, 'line')}, from line {number}: {text[:60]}")
                warnings += [f"{feed.name}: {warning}" for warning in said]
        if passed_over and self.index.count:
            names = ", ".join(passed_over[:20]) + ", …" * (len(passed_over) > 20)
            warnings.append(f"passed over {plural(len(passed_over), 'file')} with no listing: {names}")
        for part in (self.joiner, self.marking, self._earlier):
            warnings += part.warnings if part else []
        return warnings

    @property
    def guesses(self) -> list[str]:
        """Which file was taken for each listing that names none, and on what evidence."""
        return list(self.joiner.guesses.values()) if self.joiner else []

    def choose_file(self, file: int, relative: str) -> None:
        assert self.joiner
        self.joiner.choose(file, relative)
        self._ask()

    def freshen(self, file: int) -> None:
        """Re-anchor a file's references now, if it has changed on disk."""
        if (joiner := self._joiner()) and joiner.freshen(file):
            self._ask()

    def _enrol(self, feed: Feed) -> None:
        listings = [self.index.add_listing(name, feed.file) for name in feed.sections or [feed.name]]
        intake = Intake(self.index, listings, Reading(), self._ask, self.options.patient, self._released)
        intake.reading.warn = intake.warnings.append
        self.intakes[feed] = intake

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
            intake = self.intakes[feed]
            try:
                feed.run(intake)
            except RestartedError:
                self.restarted = True
            except Exception as error:
                intake.error = describe(error)
            for listing in intake.listings:
                listing.complete = True
            with self._state:
                intake.caught_up = True
                self._asked += 1
            self._notify()

    def _curate(self) -> None:
        while not self._stop.is_set():
            with self._state:
                self._state.wait_for(lambda: self._asked > self._curated)
                overdue, seen = time.monotonic() + OVERDUE_SECONDS, -1
                while not self.loaded and seen != self._asked and time.monotonic() < overdue:
                    seen = self._asked
                    self._state.wait_for(lambda: self.loaded, QUIET_SECONDS)
                asked, loaded = self._asked, self.loaded
            if self.index.count:
                self._released.wait()
            try:
                if not self._stop.is_set():
                    self._curate_once(loaded)
            except Exception as error:
                if not self._stop.is_set() and describe(error) not in self._faults:
                    self._faults.append(describe(error))
            self._curated = asked
            self._notify()

    def _curate_once(self, loaded: bool) -> None:
        index = self.index
        if self.checkout is None and self.options.find_root:
            self.checkout = self._find_checkout()
        if self.checkout is None and self.options.file:
            with index.lock:
                index.current_paths.update({at: self.options.file for at, p in enumerate(index.paths) if p is None})
        self.marking.attach()
        if (joiner := self._joiner()) and joiner.run(self._notify):
            self.marking.attach()
        if self.options.since and loaded:
            from xreftui.review.compare import compare

            if self._earlier is None:
                self._earlier = Session(list(self.options.since), Options(find_root=False)).start()
            self._earlier.wait()
            if not self._earlier.errors:
                compare(index, self._earlier.index)

    def _joiner(self) -> "Joiner | None":
        if self.joiner is None and self.checkout:
            from xreftui.session.joiner import Joiner

            self.joiner = self.joiner or Joiner(self.index, self.checkout, self.options.file, self._began, self._stop)
        return self.joiner

    def _find_checkout(self) -> Checkout | None:
        paths = [path for path in self.index.paths if path is not None]
        if not self.index.count:
            return None
        folder = next((listing.file.parent for listing in self.index.listings if listing.file and listing.count), None)
        root = default_root(paths[:: len(paths) // ROOT_SAMPLE + 1], folder)
        return Checkout(root) if root else None


def describe(error: Exception) -> str:
    """One line for any failure. A background thread has nowhere to put a traceback."""
    if isinstance(error, XreftuiError):
        return str(error)
    if isinstance(error, OSError):
        return f"{error.filename}: {reason(error)}" if error.filename else reason(error)
    return "out of memory" if isinstance(error, MemoryError) else f"internal error: {error!r}"


def _spawn(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, name=work.__name__, daemon=True).start()
