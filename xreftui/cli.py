"""The entry point, and the one place where outcomes become exit codes."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, NoReturn

from xreftui.arguments import parse_arguments
from xreftui.listing.offload import standby
from xreftui.model.errors import XreftuiError, reason
from xreftui.runtime.pace import start_collecting, stop_collecting
from xreftui.runtime.printable import printable, printable_lines
from xreftui.runtime.processes import NUMPY_SETTINGS, STOP_SIGNALS, environment_defaults, reuse_memory

if TYPE_CHECKING:
    from argparse import Namespace

    from xreftui.query.language import Query
    from xreftui.rewrite.plan import Plan
    from xreftui.runtime.spans import Ints
    from xreftui.session.session import Session
    from xreftui.session.workspace import Workspace

FOUND, NOTHING, ERROR, INTERRUPTED = 0, 1, 2, 130


def run() -> NoReturn:
    """The `xreftui` command."""
    stop_collecting()
    _fill_closed_streams()
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, frame: sys.exit(128 + received))
    status = main()
    os._exit(status)  # without waiting for a producer, or freeing gigabytes piece by piece


def _fill_closed_streams() -> None:
    """Or else the next file to be opened would take a standard stream's number, and get what is meant for it."""
    while (fd := os.open(os.devnull, os.O_WRONLY)) <= 2:
        os.set_inheritable(fd, True)
    os.close(fd)


def main(argv: list[str] | None = None) -> int:
    try:
        with _writing():  # --help and --version
            arguments = parse_arguments(sys.argv[1:] if argv is None else argv)
        is_other_task = arguments.index or arguments.undo or arguments.sets_trust or arguments.lsp or arguments.mcp
        if not (arguments.follow or is_other_task):
            standby.prepare_for(arguments.listings or ([] if arguments.headless else ["-"]), arguments.format)
        from xreftui.runtime.failures import open_log  # only now, so that the parsing process starts first

        open_log(arguments.log)
        if (
            arguments.print or arguments.pick or (arguments.replace is not None and not arguments.write)
        ) and sys.stdout is None:
            raise XreftuiError("standard output is closed")
        with environment_defaults(NUMPY_SETTINGS):
            import numpy  # noqa: F401
        reuse_memory()
        from xreftui.session.launch import index_root, open_checkout, open_session
        from xreftui.session.workspace import Workspace

        with closing(Workspace()) as workspace:
            if arguments.index:
                start_collecting()
                figures = index_root(arguments, workspace, _say)
                with _writing():
                    print(figures)
                return FOUND
            if arguments.lsp or arguments.mcp:
                return _serve(arguments, workspace)
            if arguments.undo:
                return _undo(open_checkout(arguments, workspace))
            if arguments.sets_trust:
                return _set_trust(open_checkout(arguments, workspace), arguments.trust)
            return (_print if arguments.headless else _browse)(arguments, lambda: open_session(arguments, workspace))
    except BrokenPipeError:  # the reader has all it wants
        return FOUND
    except Exception as error:
        from xreftui.runtime.failures import explain

        _say(explain(error))
        return ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except SystemExit as request:
        return request.code if isinstance(request.code, int) else ERROR


@contextmanager
def _writing() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise XreftuiError(f"cannot write the output: {reason(error)}") from error


def _say(message: str) -> bool:
    """Returns whether standard error took it. One that is closed, at either end, wants nothing."""
    try:
        if sys.stderr:
            print(f"xreftui: {printable(message)}", file=sys.stderr, flush=True)
    except OSError as error:
        return isinstance(error, BrokenPipeError)
    return True


def _explain_emptiness(session: "Session") -> int:
    if errors := session.errors:
        raise XreftuiError(errors[0])
    return NOTHING if _say("; ".join([session.why_empty, *session.warnings[:1], *session.marking.remarks])) else ERROR


def _print(arguments: "Namespace", open_session: Callable[[], "Session"]) -> int:
    import numpy as np

    from xreftui.model.reference import Mark
    from xreftui.outline.view import Criteria
    from xreftui.query.language import parse
    from xreftui.runtime.workers import hurry
    from xreftui.session.printing import print_outline

    hurry()
    start_collecting(rarely=True)
    query = parse(arguments.query)
    if query.problems:
        raise XreftuiError(query.problems[0])
    session = open_session().start()
    session.workspace.callback(session.close)
    session.wait()
    prints_emptiness = arguments.print == "sarif" and not session.errors  # a clean run is news too
    if not (session.store.count or prints_emptiness):
        return _explain_emptiness(session)
    near_misses = arguments.print == "functions" and not arguments.mark
    outline = session.viewer.view(Criteria(query, near_misses=near_misses)).outline
    told = all(map(_say, session.warnings + session.guesses + session.marking.remarks + outline.selection.remarks))
    if not arguments.print:
        session.marking.unwatch()
    if arguments.replace is not None and outline.total and not session.errors:
        return max(_replace(arguments, session, np.flatnonzero(outline.kept), query), ERROR * (not told))
    if arguments.mark and not session.errors:
        refs = np.flatnonzero(outline.kept)
        mark = Mark.NONE if arguments.mark == "todo" else Mark[arguments.mark.upper()]
        session.marking.submit(lambda review: review.set_mark(refs, mark)).result()
    if arguments.print and (outline.total or prints_emptiness):
        with _writing(), open(1, "w", 1 << 16, "utf-8", "surrogateescape", "", closefd=False) as out:
            remarks = print_outline(arguments.print, session, outline, out, arguments.limit)
        told &= all(map(_say, remarks))
        if arguments.print == "functions" and not outline.groups.snapshot.named[outline.leaves].any():
            told &= _say("none of these references is in a known function; a checkout (--root) may give them")
    for error in session.errors:
        _say(error)
    return ERROR if session.errors or not told else FOUND if outline.total else NOTHING


def _replace(arguments: "Namespace", session: "Session", refs: "Ints", query: "Query") -> int:
    from xreftui.rewrite.diff import diffs
    from xreftui.session import replacing, rewriting

    word, *others = replacing.symbols_of(session, refs)
    if others:
        raise XreftuiError(f"--replace takes one symbol, and these rows are about {', '.join([word, *others])}")
    if all(listing.inferred for listing in session.store.listings if word in listing.symbols):
        _say(f"replacing {word}, which is inferred from the rows; --highlight names another symbol")
    plan = replacing.plan_replacement(session, refs, query, word, arguments.replace)
    plan.take_in(arguments.include)
    plan.leave_out(arguments.exclude)
    outcome, has_failed = list[str](), False
    if not arguments.write:
        with _writing(), open(1, "wb", closefd=False) as out:
            for diff in diffs(plan):
                out.write(printable_lines(diff) if out.isatty() else diff)
        outcome = _refusal(plan, "--write would refuse")
    elif plan.refusals:
        outcome, has_failed = _refusal(plan, "nothing was changed"), True
    else:
        report = session.marking.submit(partial(rewriting.apply, session, plan)).result()
        outcome = [*report.failures, report.summary + "; `xreftui --undo` takes it back" * bool(report.written)]
        has_failed = bool(report.failures)
    told = all(map(_say, [*_what_is_left(plan), *outcome]))
    return ERROR if has_failed or not told else FOUND if plan.by_file() else NOTHING


def _what_is_left(plan: "Plan") -> Iterator[str]:
    if not plan.objections:  # or else they would bury the cause
        yield from (f"left {edit}" for edit in plan.left)
    yield from plan.remarks
    if plan.prose_left:
        flags = " ".join(f"--include {prose}" for prose in sorted({edit.prose for edit in plan.prose}))
        yield f"left {plan.prose_left}; {flags} changes them too"


def _refusal(plan: "Plan", opening: str) -> list[str]:
    """The causes, and how to settle them. Empty if the plan may be applied."""
    from shlex import quote

    if not (refusals := plan.refusals):
        return []
    if plan.objections:
        choices = [f"  --at {quote(f'{path}:{line}:{column}')}  {name}" for name, path, line, column in plan.choices]
        return [*(f"{opening}: {objection}" for objection in plan.objections), *choices]
    lines = [f"{opening}: {'; '.join(refusals)}"]
    if doubts := dict.fromkeys(doubt for edit in plan.open if not edit.fault for doubt in edit.doubts):
        include, exclude = (" ".join(f"{flag} {doubt}" for doubt in doubts) for flag in ("--include", "--exclude"))
        lines.append(f"{include} changes the doubtful rows, {exclude} leaves them, and -q narrows the rows")
    if any(edit.fault for edit in plan.open):
        lines.append("-q '!path:PATH' leaves out a file that cannot be changed")
    return lines


def _undo(session: "Session") -> int:
    from xreftui.rewrite.journal import Journal
    from xreftui.session import rewriting

    start_collecting()
    if not (journal := next(Journal.of(rewriting.checkout_of(session)), None)):
        return NOTHING if _say(f"no rewrite to undo in {session.root}") else ERROR
    summary, failures, *_ = session.marking.submit(partial(rewriting.undo, session, journal)).result()
    return FOUND if all(map(_say, [*failures, summary])) and not failures else ERROR


def _serve(arguments: "Namespace", workspace: "Workspace") -> int:
    from xreftui.session.launch import root_to_serve

    start_collecting(rarely=True)
    workspace.asks_servers = False
    if arguments.mcp:
        from xreftui.serve import mcp

        mcp.serve(workspace, root_to_serve(arguments))
        return FOUND
    from xreftui.serve import lsp

    return FOUND if lsp.serve(workspace, root_to_serve(arguments).root if arguments.root else None) else NOTHING


def _set_trust(session: "Session", trusted: bool) -> int:
    from xreftui.analysis.lsp.trust import distrust, trust

    assert session.root
    return FOUND if _say(trust(session.root) if trusted else distrust(session.root)) else ERROR


def _browse(arguments: "Namespace", open_session: Callable[[], "Session"]) -> int:
    from xreftui.runtime.failures import unclaimed
    from xreftui.ui.terminal.preparing import Terminal, import_textual, prepare_interpreter

    prepare_interpreter()
    session = open_session().start(held=True)  # it reads while Textual is imported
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
        from xreftui.browse.keyboard import Keyboard
        from xreftui.browse.step import Step
        from xreftui.ui.app import BrowserApp
        from xreftui.ui.terminal.loop import run_screen

        app = BrowserApp(Keyboard(Step(session, arguments.query), arguments.pick))
        until_shown.pop_all()
    del session  # the browser owns it now, and frees it on a reload
    with terminal, closing(app.browser) as browser:
        run_screen(app)
    if browser.picked is not None:
        with _writing():
            os.write(1, os.fsencode(printable(browser.picked) if os.isatty(1) else browser.picked) + b"\n")
        return FOUND
    if browser.came_to_nothing:
        return _explain_emptiness(browser.step.session)
    if unclaimed:
        raise XreftuiError(unclaimed[0])
    return app.return_code or (INTERRUPTED if arguments.pick else FOUND)
