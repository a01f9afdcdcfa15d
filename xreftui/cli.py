"""The entry point, and the one place where outcomes become exit codes."""

import gc
import os
import signal
import sys
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, NoReturn

from xreftui.arguments import parse_arguments
from xreftui.listing.offload import standby
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.printable import printable
from xreftui.runtime.processes import NUMPY_SETTINGS, STOP_SIGNALS, environment_defaults, reuse_memory

if TYPE_CHECKING:
    from xreftui.session.launch import Launch
    from xreftui.session.session import Session

FOUND, NOTHING, ERROR, INTERRUPTED = 0, 1, 2, 130


def run() -> NoReturn:
    """The `xreftui` command."""
    gc.disable()  # imports make many objects and no garbage; the screen turns it back on
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    status = main()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(status)  # without waiting for a producer, or freeing gigabytes piece by piece


def main(argv: list[str] | None = None) -> int:
    try:
        arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        if not arguments.follow:
            standby.prepare_for(arguments.listings or ([] if arguments.headless else ["-"]))
        if arguments.print and sys.stdout is None:
            raise XreftuiError("standard output is closed")
        with environment_defaults(NUMPY_SETTINGS):
            import numpy  # noqa: F401
        reuse_memory()
        from xreftui.session.launch import Launch

        with ExitStack() as cleanup:
            launch = Launch(arguments, cleanup)
            return _print(launch) if arguments.headless else _browse(launch)
    except XreftuiError as error:
        _say(str(error))
        return ERROR
    except BrokenPipeError:  # the reader has all it wants
        return FOUND
    except OSError as error:
        _say(f"{error.filename or 'cannot write the output'}: {reason(error)}")
        return ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else ERROR


def _say(message: str) -> None:
    print(f"xreftui: {printable(message)}", file=sys.stderr)


def _explain_emptiness(session: "Session") -> int:
    if errors := session.errors:
        raise XreftuiError(errors[0])
    _say("; ".join([session.why_empty, *session.warnings[:1]]))
    return NOTHING


def _print(launch: "Launch") -> int:
    import numpy as np

    from xreftui.export.forms import write
    from xreftui.model.reference import Mark
    from xreftui.outline.view import Criteria
    from xreftui.query.language import parse

    gc.enable()
    arguments = launch.arguments
    query = parse(arguments.query)
    if query.problems:
        raise XreftuiError(query.problems[0])
    session = launch.session().start()
    launch.cleanup.callback(session.close)
    session.wait()
    if not session.store.count:
        return _explain_emptiness(session)
    near_misses = arguments.print == "functions" and not arguments.mark
    outline = session.viewer.view(Criteria(query, near_misses=near_misses)).outline
    for warning in session.warnings + session.guesses + outline.selection.remarks:
        _say(warning)
    if arguments.mark and not session.errors:
        refs = np.flatnonzero(outline.kept)
        session.marking.require_files()
        mark = Mark.NONE if arguments.mark == "todo" else Mark[arguments.mark.upper()]
        session.marking.submit(lambda review: review.set_mark(refs, mark)).result()
    if arguments.print and outline.total:
        with open(1, "w", 1 << 16, "utf-8", "surrogateescape", "", closefd=False) as out:
            write(arguments.print, outline, session.root, out)
        if arguments.print == "functions" and not outline.groups.snapshot.named[outline.leaves].any():
            _say("none of these references is in a known function; a checkout (--root) may give them")
    for error in session.errors:
        _say(error)
    return ERROR if session.errors else FOUND if outline.total else NOTHING


def _browse(launch: "Launch") -> int:
    from xreftui.ui.step import Step
    from xreftui.ui.terminal import Terminal, import_textual, prepare_interpreter

    prepare_interpreter()
    session = launch.session().start(held=True)  # it reads while Textual is imported
    with ExitStack() as until_shown:
        until_shown.callback(session.close)
        if not any(feed.streams for feed in session.runs):
            session.wait(timeout=1, for_rows=True)
        try:
            terminal = Terminal()
        except XreftuiError:
            session.wait(timeout=0.5, for_rows=True)  # bad input is the more useful news
            if not session.came_to_nothing:
                raise
        if session.came_to_nothing:
            return _explain_emptiness(session)
        import_textual()
        from xreftui.ui.app import Browser
        from xreftui.ui.loop import run_screen

        browser = Browser([Step(session, launch.arguments.query)], launch)
        until_shown.pop_all()
    del session  # the browser owns it now, and frees it on a reload
    launch.cleanup.callback(browser.close)
    with terminal:
        run_screen(browser)
    if browser.picked is not None:
        os.write(1, os.fsencode(printable(browser.picked) if os.isatty(1) else browser.picked) + b"\n")
        return FOUND
    if browser.came_to_nothing:
        return _explain_emptiness(browser.step.session)
    if browser.return_code == 1:  # Textual's status for a crash
        return ERROR
    return browser.return_code or (INTERRUPTED if launch.arguments.pick else FOUND)
