"""The one place that decides who answers a question. Starts nothing, and imports nothing heavy."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xreftui.analysis.lsp.answerer import ServerAnswerer
from xreftui.analysis.lsp.programs import ServerSpec
from xreftui.analysis.lsp.servers import Servers
from xreftui.analysis.lsp.trust import is_trusted, untrusted_clone
from xreftui.analysis.names import Name
from xreftui.model.question import Answerer, Hit, Inquiry, Question, Relation

if TYPE_CHECKING:
    from xreftui.analysis.analysis import Analysis
    from xreftui.index.index import Index


class Withheld(NamedTuple):
    """A server that would be asked, if the user trusted `folder`."""

    server: str
    folder: Path

    @property
    def notice(self) -> str:
        command = shlex.join(["xreftui", "--trust", "--root", str(self.folder)])
        return f"{self.server} was not asked, as it may run the checkout's code; `{command}` allows it"


class _InPlaceOfServer:
    """Answers by syntax, and has the user told why."""

    def __init__(self, by_syntax: Answerer, tell: Callable[[Inquiry], None]) -> None:
        self.label = by_syntax.label
        self._by_syntax, self._tell = by_syntax, tell

    def answer(self, question: Question, inquiry: Inquiry) -> Iterator[list[Hit]]:
        self._tell(inquiry)
        return self._by_syntax.answer(question, inquiry)


class Answerers:
    """Those of one checkout."""

    def __init__(
        self, index: "Index", configured: Callable[[], Sequence[ServerSpec]], asks_servers: bool = True
    ) -> None:
        self._index, self._configured, self._asks_servers = index, configured, asks_servers
        self.asked: set[Answerer] = set()  # the servers that have been chosen
        self.told: Withheld | None = None  # the one of which the user has been told

    @cached_property
    def servers(self) -> Servers:
        return Servers(self.analysis, self._configured())

    def choose(self, question: Question, by_server: bool | None = None) -> list[Answerer]:
        """Who to ask, surest first and then if that fails.

        Unless told, a server gets all but the references of a bare name, which are every whole-word match.
        """
        is_bare = question.relation is Relation.REFERENCES and not any(Name.parse(n).qualifier for n in question.names)
        wants_server = by_server or (by_server is None and (question.place or not is_bare))
        server = self._server_for(question) if wants_server and self._asks_servers else None
        if server is None:
            return [self.analysis]
        if withheld := self.withheld(question):
            return [_InPlaceOfServer(self.analysis, partial(self._tell_once, withheld))]
        self.asked.add(server)
        return [server, self.analysis]

    def withheld(self, question: Question) -> Withheld | None:
        """The server that only a lack of trust keeps from answering, if there is one."""
        server, checkout = self._server_for(question), self._index.checkout
        if server is None:
            return None
        if not is_trusted(checkout.root):
            return Withheld(server.name, checkout.root)
        clone = untrusted_clone(checkout, question.place.path) if question.place else None
        return Withheld(server.name, clone) if clone else None

    def _server_for(self, question: Question) -> ServerAnswerer | None:
        return self.servers.for_path(question.place.path if question.place else None)

    def _tell_once(self, withheld: Withheld, inquiry: Inquiry) -> None:
        if self.told is None:
            self.told = withheld
            inquiry.warn(withheld.notice)

    @cached_property
    def analysis(self) -> "Analysis":
        from xreftui.analysis.analysis import Analysis

        return Analysis(self._index)

    @property
    def indexing(self) -> str:
        """What a language server is busy with, if any is."""
        return next(filter(None, (getattr(server, "indexing", "") for server in list(self.asked))), "")

    def close(self) -> None:
        if "servers" in vars(self):
            self.servers.close()
