"""From parsed arguments to a session that is ready to start."""

import argparse
import os
import re
import sys
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from xreftui.checkout.paths.root import Checkout, default_root
from xreftui.listing.sources import CommandSource, open_sources
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Answerer, Place, Question, Relation
from xreftui.session.feeds import Feed, ListingFeed
from xreftui.session.session import Options, Session

if TYPE_CHECKING:
    from xreftui.navigate.lsp.servers import Servers
    from xreftui.session.config import Config


@dataclass
class Launch:
    """One run of the program. What it starts or makes is undone by `cleanup`."""

    arguments: argparse.Namespace
    cleanup: ExitStack
    servers_used: set[Answerer] = field(default_factory=set)
    _servers: "Servers | None" = None

    @cached_property
    def config(self) -> "Config":
        from xreftui.session.config import load_config

        return load_config()

    def server_for(self, checkout: Checkout, relative: str | None) -> Answerer | None:
        """The language server for a file, if the user has one. It starts when it is first asked."""
        if self._servers is None:
            from xreftui.navigate.lsp.servers import Servers

            self._servers = Servers(checkout, self.config.servers)
            self.cleanup.callback(self._servers.close)
        if server := self._servers.for_path(relative):
            self.servers_used.add(server)
        return server

    @property
    def indexing(self) -> str:
        """What a language server is busy with, if any is."""
        return next(filter(None, (getattr(server, "indexing", "") for server in self.servers_used)), "")

    def session(self) -> Session:
        arguments = self.arguments
        names, root, marks = list(arguments.listings), arguments.root, arguments.marks
        searching = bool(arguments.symbol) or arguments.at is not None or arguments.unreferenced is not None
        if arguments.demo:
            demo = self._copy_demo()
            names += [] if searching or names else [str(demo)]
            root, marks = root or (None if arguments.no_root else demo / "src"), marks or demo.parent / "demo.marks"
        if not (names or searching or arguments.command or arguments.demo):
            names = ["-"]
        if "-" in names and (sys.stdin is None or os.isatty(0)) and not (arguments.headless and arguments.listings):
            if arguments.headless:
                raise XreftuiError("no listing given: name a file, pipe one in, or try --demo")
            names.remove("-")  # the screen takes a paste
        sources = open_sources(names, arguments.follow, keep=searching or bool(arguments.command))
        if names and not sources:
            raise XreftuiError(f"{names[0]}: the folder has no files directly in it")
        sources += [CommandSource(arguments.command)] if arguments.command else []
        feeds: list[Feed] = [ListingFeed(source, arguments.format, arguments.highlight) for source in sources]
        checkout = self._checkout(root or ("." if searching else None))
        if searching and checkout:
            feeds.append(self._search(checkout))
        earlier = open_sources([arguments.since], keep=True) if arguments.since else []
        options = Options(
            checkout=checkout,
            find_root=not arguments.no_root,
            file=_inside(checkout, arguments.file, "--file") if checkout and arguments.file else arguments.file,
            marks=Path(marks).absolute() if marks else None,
            since=tuple(ListingFeed(source, arguments.format, arguments.highlight) for source in earlier),
            patient=arguments.headless,
        )
        return Session(feeds, options)

    def _copy_demo(self) -> Path:
        import shutil
        import tempfile

        package = Path(__file__).parent.parent
        original = next(folder for at in (package, package.parent) if (folder := at / "demo_data").is_dir())
        copy = self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="xreftui-", ignore_cleanup_errors=True))
        return Path(shutil.copytree(original, Path(copy, "demo"), copy_function=shutil.copyfile))

    def _checkout(self, root: str | Path | None) -> Checkout | None:
        if root is None and self.arguments.file and not self.arguments.no_root:
            file = Path(self.arguments.file).resolve()
            around = (folder for folder in (default_root([], None), Path.cwd()) if folder)
            root = next((folder for folder in around if file.is_relative_to(folder)), file.parent)
        if root is not None and not os.path.isdir(root):
            raise XreftuiError(f"{root}: no such folder to be the root")
        return None if root is None else Checkout(Path(root))

    def _search(self, checkout: Checkout) -> Feed:
        from xreftui.session.answers import CheckoutFeed, UnreferencedFeed

        arguments = self.arguments
        relation = Relation(arguments.relation or "references")
        if arguments.symbol:
            return CheckoutFeed(Question(tuple(dict.fromkeys(arguments.symbol)), relation), checkout)
        if arguments.at is None:
            under = _inside(checkout, arguments.unreferenced, "--unreferenced", folder=True)
            return UnreferencedFeed(checkout, under)
        name, place = _symbol_at(checkout, arguments.at)
        return CheckoutFeed(Question((name,), relation, place), checkout, self.server_for(checkout, place.path))


def _inside(checkout: Checkout, path: str, flag: str, folder: bool = False) -> str:
    """`path`, given from the root or from the current directory, relative to the root."""
    for whole in (Path(os.path.realpath(checkout.root / path)), Path(os.path.realpath(path))):
        if whole.is_relative_to(checkout.root) and (os.path.isfile(whole) or (folder and os.path.isdir(whole))):
            return "" if whole == checkout.root else whole.relative_to(checkout.root).as_posix()
    raise XreftuiError(f"{flag}: no such {'file or folder' if folder else 'file'} in {checkout.root}: {path}")


def _symbol_at(checkout: Checkout, spec: str) -> tuple[str, Place]:
    from xreftui.checkout.lines import source_lines
    from xreftui.store.symbol import IDENTIFIER

    if not (parts := re.fullmatch(r"(.+):0*([1-9]\d{0,8}):0*([1-9]\d{0,8})", spec, re.DOTALL)):
        raise XreftuiError(f"--at wants PATH:LINE:COLUMN, counted from 1, not {spec}")
    path, line, column = _inside(checkout, parts[1], "--at"), int(parts[2]), int(parts[3])
    lines = source_lines(checkout, path)
    if line > len(lines):
        raise XreftuiError(f"--at: {path} has only {len(lines)} lines")
    for word in IDENTIFIER.finditer(lines[line]):
        if word.start() < column <= word.end():
            return word[0], Place(path, line, word.start() + 1)
    raise XreftuiError(f"--at: no identifier at {spec}")
