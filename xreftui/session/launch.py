"""From parsed arguments to a session that is ready to start."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xreftui.checkout.paths.root import Checkout, default_root
from xreftui.listing.sources import CommandSource, Source, is_named_file, open_sources
from xreftui.model.errors import XreftuiError
from xreftui.model.marks_header import holds_marks
from xreftui.model.question import Place, Question, Relation
from xreftui.runtime.files import current_directory
from xreftui.session.bare_start import functions_to_list
from xreftui.session.feeds import Feed, ListingFeed
from xreftui.session.roots import blind_spot_here, path_in, root_for_here
from xreftui.session.session import Options, Session
from xreftui.session.viewing import connect_viewer
from xreftui.session.workspace import Workspace

if TYPE_CHECKING:
    from xreftui.session.searches import Walk


def open_session(arguments: Namespace, workspace: Workspace) -> Session:
    if listed := functions_to_list(arguments):
        implied = {"root": listed.root, "functions": str(listed.folder), "listings": [], "searches": 1}
        arguments = Namespace(**vars(arguments) | implied)
    if arguments.remote:
        workspace.use_remote(arguments.remote, arguments.project)
    names, root, marks = list(arguments.listings), arguments.root, arguments.marks
    searching = arguments.searches
    asks_checkout = searching or arguments.starts_from_rows
    if arguments.demo:
        from xreftui.session.demo import copy_demo, give_history

        demo, workspace.is_demo = copy_demo(workspace), True
        if arguments.affected is not None:
            give_history(demo)
        if not (searching or names):  # scripts get the references alone
            reports = [] if arguments.headless or arguments.pick else sorted((demo / "reports").iterdir(), reverse=True)
            names = list(map(str, (demo, *reports)))
        root, marks = root or (None if arguments.no_root else demo / "src"), marks or demo.parent / "demo.marks"
    if not (names or searching or arguments.command or arguments.demo):
        names = ["-"]
    if "-" in names and (sys.stdin is None or os.isatty(0)) and not (arguments.headless and arguments.listings):
        if arguments.headless:
            raise XreftuiError("no listing given: name a file, pipe one in, or try --demo")
        names.remove("-")  # the screen takes a paste
    reviews = [name for name in names if _holds_marks(name)]
    if len({os.path.realpath(file) for file in (*reviews, *filter(None, [marks]))}) > 1:
        raise XreftuiError(f"{reviews[0]} is a review, which keeps its own marks; open one marks file at a time")
    names = [name for name in names if name not in reviews]
    named = Path(marks or reviews[0]).absolute() if marks or reviews else None
    sources = open_sources(names, arguments.follow, keep=searching or bool(arguments.command or reviews))
    if marked := next((source.file for source in sources if source.optional and _holds_marks(str(source.file))), None):
        sources = [source for source in sources if not (source.optional and _holds_marks(str(source.file)))]
        if not sources:
            raise XreftuiError(
                f"the folder holds only reviews; open one by its name, such as {os.path.relpath(marked)}"
            )
    if names and not sources:
        raise XreftuiError(f"{names[0]}: the folder has no files directly in it")
    sources += [CommandSource(arguments.command)] if arguments.command else []
    feeds: list[Feed] = [ListingFeed(source, arguments.format, arguments.highlight) for source in sources]
    checkout = _checkout(arguments, root or (root_for_here() if asks_checkout and not workspace.remote else None))
    commands: tuple[str, ...] = ()
    if named and reviews:
        from xreftui.session.reopening import reopen

        more, checkout, commands = reopen(workspace, named, checkout.root if checkout else None, not arguments.no_root)
        feeds += more
    here = checkout or Checkout(current_directory() or Path("/"))
    workspace.named_marks, workspace.root_is_named = named, root is not None
    workspace.top = here.root if arguments.no_root else here.top
    file = path_in(checkout, arguments.file, "--file") if checkout and arguments.file else arguments.file
    searches = _search(arguments, workspace, here) if searching else []
    if arguments.starts_from_rows:
        feeds, searches, sources = _from_rows(arguments, workspace, here, [*feeds, *searches], file), [], []
    feeds += searches
    for listing, fields in _searches(arguments, sources, searches, here, named):
        if workspace.remote and "symbol" in fields:
            fields = {name: value for name, value in fields.items() if checkout or name not in ("root", "folder")}
            fields["remote"] = workspace.remote.spec.url
            fields.pop("at", None)
        workspace.searches.append((listing, fields))
    earlier = open_sources([arguments.since], keep=True) if arguments.since else []
    options = Options(
        checkout=checkout,
        find_root=not arguments.no_root,
        file=file,
        marks=named,
        commands=tuple(command for command in commands if command != arguments.command),
        since=tuple(ListingFeed(source, arguments.format, arguments.highlight) for source in earlier),
        patient=arguments.headless,
    )
    session = Session(workspace, feeds, options)
    connect_viewer(session)
    if searches and checkout and root is None and (blind_spot := blind_spot_here(checkout)):
        session.runs[searches[0]].blind_spots.add(blind_spot)
    return session


def index_root(arguments: Namespace, workspace: Workspace, warn: Callable[[str], object]) -> str:
    """For --index: build or refresh it, and give its figures."""
    from xreftui.runtime.workers import hurry
    from xreftui.session.demo import copy_demo
    from xreftui.session.indexing import build_index

    hurry()
    root = copy_demo(workspace) / "src" if arguments.demo else arguments.root or root_for_here()
    checkout = _checkout(arguments, root)
    assert checkout
    return build_index(workspace.index_of(checkout), warn)


def root_to_serve(arguments: Namespace) -> Checkout:
    """For --mcp, and for --lsp with --root."""
    checkout = _checkout(arguments, arguments.root or root_for_here())
    assert checkout
    return checkout


def open_checkout(arguments: Namespace, workspace: Workspace) -> Session:
    """For --undo, --trust and --distrust: a session with no rows."""
    # From any folder, --undo finds the rewrites of the whole checkout, and also those that had that folder for a root.
    root = arguments.root or ("." if arguments.undo else root_for_here())
    return Session(workspace, [], Options(_checkout(arguments, root)))


def _searches(
    arguments: Namespace, sources: list[Source], searches: list[Feed], here: Checkout, marks: Path | None
) -> Iterator[tuple[Path | None, dict[str, Any]]]:
    """What a marks file records, so that the review can be reopened; each with its listing's file."""
    top, prefix = here.top, here.prefix
    beside = here.in_repository and marks and marks.resolve().is_relative_to(top)
    common = ({} if beside else {"root": str(top)}) | ({"folder": prefix} if prefix else {})
    for source in sources:
        if file := source.file:
            yield file, common | {"listing": str(file.relative_to(top) if file.is_relative_to(top) else file)}
        elif command := isinstance(source, CommandSource) and source.name:
            yield None, common | {"command": command}
        elif common:
            yield None, common
    if searches and here.here:  # paths in older marks may start there
        yield None, common | {"folder": prefix + here.here}
    if arguments.affected is not None:
        yield None, common | {"affected": arguments.affected} | _walk(arguments).recorded(Relation.AFFECTED)
    for question in filter(None, (search.question for search in searches)):
        at: dict[str, object] = (
            {"at": question.place._replace(path=prefix + question.place.path)} if question.place else {}
        )
        at |= _walk(arguments).recorded(question.relation)
        yield from ((None, common | {"symbol": name, "relation": question.relation} | at) for name in question.names)
    if searches and not searches[0].question:
        flag = "functions" if arguments.unreferenced is None else "unreferenced"
        excepted = {"except": arguments.excepted} if arguments.excepted else {}
        under = path_in(here, getattr(arguments, flag) or "", f"--{flag}", may_be_folder=True)
        yield None, common | excepted | {flag: prefix + under}


def _checkout(arguments: Namespace, root: str | Path | None) -> Checkout | None:
    if root is None and arguments.file and not arguments.no_root:
        file = Path(arguments.file).resolve()
        around = (folder for folder in (default_root([], None), Path.cwd()) if folder)
        root = next((folder for folder in around if file.is_relative_to(folder)), file.parent)
    if root is not None and not os.path.isdir(root):
        raise XreftuiError(f"{root}: no such folder to be the root")
    return None if root is None else Checkout(Path(root))


def _search(arguments: Namespace, workspace: Workspace, checkout: Checkout) -> list[Feed]:
    from xreftui.session.answers import UnreferencedFeed
    from xreftui.session.indexing import FunctionsFeed
    from xreftui.session.searches import affected_feed, question_feed

    if arguments.affected is not None:
        return [affected_feed(workspace, checkout, arguments.affected, _walk(arguments))]
    if arguments.functions is not None:
        under = path_in(checkout, arguments.functions, "--functions", may_be_folder=True)
        return [FunctionsFeed(workspace.analysis_of(checkout), under)]
    if arguments.unreferenced is not None:
        under = path_in(checkout, arguments.unreferenced, "--unreferenced", may_be_folder=True)
        return [UnreferencedFeed(workspace.analysis_of(checkout), under, arguments.excepted)]
    name, place = _symbol_at(workspace, checkout, arguments.at) if arguments.at is not None else ("", None)
    names, walk = tuple(dict.fromkeys(arguments.symbol or [name])), _walk(arguments)
    return [
        question_feed(workspace, checkout, Question(_as_given(names, relation, checkout), relation, place), walk)
        for relation in _relations(arguments)
    ]


def _as_given(names: tuple[str, ...], relation: Relation, checkout: Checkout) -> tuple[str, ...]:
    """The path of a file is taken from the current folder, where it has one."""
    is_path = (relation.is_of_files and os.path.exists(name) for name in names)
    paths = zip(names, is_path, strict=True)
    return tuple(path_in(checkout, name, "-s", may_be_folder=True) if is_there else name for name, is_there in paths)


def _from_rows(
    arguments: Namespace, workspace: Workspace, checkout: Checkout, feeds: list[Feed], file: str | None
) -> list[Feed]:
    """The relations of the definitions that hold the rows of `feeds`."""
    from xreftui.session.searches import question_feed
    from xreftui.session.starts import starts_of_feeds

    starts, walk = starts_of_feeds(workspace, feeds, checkout, file), _walk(arguments)
    questions = (Question((), relation) for relation in _relations(arguments))
    return [question_feed(workspace, checkout, question, walk, starts=starts) for question in questions]


def _relations(arguments: Namespace) -> list[Relation]:
    return list(map(Relation, arguments.relation or ["callees" if arguments.to else "references"]))


def _walk(arguments: Namespace) -> "Walk":
    from xreftui.session.searches import Walk

    return Walk.of(arguments.depth, arguments.to, arguments.query, arguments.via, arguments.avoid)


def _holds_marks(name: str) -> bool:
    with suppress(OSError):
        if is_named_file(name):
            with open(name, "rb") as file:
                return holds_marks(file.read(256))
    return False


def _symbol_at(workspace: Workspace, checkout: Checkout, spec: str) -> tuple[str, Place | None]:
    """A code-search server is told a place only in one of its own files."""
    from xreftui.analysis.places import question_at
    from xreftui.checkout.lines import source_lines, text_lines

    if not (parts := re.fullmatch(r"(.+):0*([1-9]\d{0,8}):0*([1-9]\d{0,8})", spec, re.DOTALL)):
        raise XreftuiError(f"--at wants PATH:LINE:COLUMN, counted from 1, not {spec}")
    path, line, column, remote = parts[1], int(parts[2]), int(parts[3]), workspace.remote
    is_here = not remote or os.path.isfile(path) or checkout.absolute(path)
    if remote and not is_here:
        lines = text_lines(path, remote.read(path))
    else:
        lines = source_lines(checkout, path := path_in(checkout, path, "--at"))
    if line > len(lines):
        raise XreftuiError(f"--at: {path} has only {len(lines)} lines")
    question = question_at(lines.data, Place(path, line, column), Relation.REFERENCES)
    if question is None:
        raise XreftuiError(f"--at: no identifier at {spec}")
    return question.names[0], None if remote and is_here else question.place
