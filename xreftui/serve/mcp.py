"""An MCP server for coding agents. Each call asks anew, as the command line would, so no reply is stale."""

import io
import re
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from inspect import cleandoc
from typing import Literal

from xreftui import __version__
from xreftui.analysis.places import question_at
from xreftui.checkout.paths.root import Checkout
from xreftui.export.brief import write_spans
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry, Place, Question, Relation
from xreftui.outline.view import Criteria
from xreftui.query.language import parse
from xreftui.runtime.failures import explain
from xreftui.session.feeds import Feed
from xreftui.session.printing import print_outline
from xreftui.session.searches import Walk, affected_feed, question_feed
from xreftui.session.session import Options, Session
from xreftui.session.viewing import connect_viewer
from xreftui.session.workspace import Workspace

LIMIT = 50  # rows of a reply, unless more are asked for
_MOST_SOURCES = 5
_PLACE = re.compile(r"(.+):([1-9]\d{0,8}):([1-9]\d{0,8})")

RelationName = Literal[
    "references", "definitions", "callers", "callees", "overrides", "family", "derived", "bases", "importers", "imports"
]


class Tools:
    def __init__(self, workspace: Workspace, checkout: Checkout) -> None:
        self._workspace, self._checkout, self._analysis = workspace, checkout, workspace.analysis_of(checkout)

    def find(
        self, symbol: str, relation: RelationName = "references", depth: int = 1, query: str = "", limit: int = LIMIT
    ) -> str:
        """Find what relates to a symbol, with namesakes told apart.

        symbol: `name`, `Class.method`, a glob, `path:line:column`, or for imports a path or module.
        depth: levels of callers, callees, classes or imports; 0 for all.
        query: filters such as `path:src/ !is:test kind:call is:certain`.
        A row marked ? is only possible.
        """
        walk = Walk.of(_at_least(depth, 0, "depth"), None, query)
        question = self._question(symbol, Relation(relation))
        return self._reply(question_feed(self._workspace, self._checkout, question, walk), "brief", query, limit)

    def source(self, symbol: str, limit: int = _MOST_SOURCES) -> str:
        """The whole source of a function or class: `name`, `Class.method`, or `path:line:column` of a use."""
        found = self._analysis.definitions_meant(self._question(symbol, Relation.DEFINITIONS), Inquiry())
        out = io.StringIO()
        for defined in found[: _at_least(limit, 1, "limit")]:
            write_spans(self._checkout, defined.symbol.path, [(defined.first_line, defined.last_line)], out)
        if len(found) > limit:
            out.write(f"only {limit} of {len(found):,} definitions are shown; qualify the name, or raise limit\n")
        return out.getvalue() or f"{symbol} is not defined in this checkout"

    def affected(self, revision: str = "HEAD", tests: bool = False, query: str = "", limit: int = LIMIT) -> str:
        """The definitions that differ between a git revision and the working tree, and all that reaches them.

        With tests, the tests to run instead. A branch means its merge base.
        """
        feed = affected_feed(self._workspace, self._checkout, revision, Walk.of(None, None, query))
        return self._reply(feed, "tests" if tests else "brief", query, limit)

    def _question(self, symbol: str, relation: Relation) -> Question:
        if not symbol.strip():
            raise XreftuiError("symbol is empty")
        if not (place := _PLACE.fullmatch(symbol)):
            return Question((symbol,), relation)
        path = self._checkout.resolve(place[1])
        if path is None:
            raise XreftuiError(f"{place[1]} is no file of {self._checkout.root}")
        question = question_at(self._analysis.text_of(path), Place(path, int(place[2]), int(place[3])), relation)
        if question is None:
            raise XreftuiError(f"no identifier at {symbol}")
        return question

    def _reply(self, feed: Feed, form: str, text: str, limit: int) -> str:
        query, out = parse(text), io.StringIO()
        if query.problems:
            raise XreftuiError(query.problems[0])
        session = Session(self._workspace, [feed], Options(self._checkout, find_root=False))
        connect_viewer(session)
        with closing(session.start()):
            session.wait()
            if errors := session.errors:
                raise XreftuiError(errors[0])
            if not session.store.count:
                return "; ".join([session.why_empty, *session.warnings])
            outline = session.viewer.view(Criteria(query, near_misses=False)).outline
            remarks = print_outline(form, session, outline, out, _at_least(limit, 1, "limit"), "limit")
            unsaid = [] if form == "brief" else [*remarks, *session.warnings]
            return out.getvalue() + "; ".join([*unsaid, *outline.selection.remarks])


def _at_least(number: int, least: int, name: str) -> int:
    if number < least:
        raise XreftuiError(f"{name} must be {least} or more")
    return number


def serve(workspace: Workspace, checkout: Checkout) -> None:
    """Until standard input ends."""
    try:
        from mcp.server import MCPServer
        from mcp.server.mcpserver.exceptions import ToolError
        from mcp.types import ToolAnnotations
    except ImportError as error:
        how = "in a clone of xreftui, run `pip install '.[mcp]'`"
        raise XreftuiError(f"--mcp needs the extra `mcp`, which is not installed: {how}") from error

    def with_plain_errors(tool: Callable[..., str]) -> Callable[..., str]:
        @wraps(tool)
        def call(**arguments: object) -> str:
            try:
                return tool(**arguments)
            except Exception as error:
                raise ToolError(explain(error)) from error

        return call

    server, tools = MCPServer("xreftui", version=__version__, log_level="ERROR"), Tools(workspace, checkout)
    reads_only = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    for tool in (tools.find, tools.source, tools.affected):
        description = cleandoc(tool.__doc__ or "")
        server.tool(description=description, annotations=reads_only, structured_output=False)(with_plain_errors(tool))
    workspace.index_of(checkout).start()
    server.run()
