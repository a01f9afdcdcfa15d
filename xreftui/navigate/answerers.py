"""The one place that decides who answers a question. Starts nothing, and imports nothing heavy."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from xreftui.model.question import Answerer, Question
from xreftui.navigate.lsp.programs import ServerSpec
from xreftui.navigate.lsp.servers import Servers

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.navigate.by_meaning import ByMeaning


class Answerers:
    """Those of one checkout."""

    def __init__(self, index: "Index", configured: Callable[[], Sequence[ServerSpec]]) -> None:
        self._index, self._configured = index, configured
        self._servers: Servers | None = None
        self.asked: set[Answerer] = set()  # the servers that have been chosen

    def choose(self, question: Question, by_server: bool | None = None) -> list[Answerer]:
        """Who to ask, surest first and then if that fails. Unless told, a server gets questions with a place."""
        servers: list[Answerer] = []
        if by_server or (by_server is None and question.place):
            self._servers = self._servers or Servers(self._index.checkout, self._configured())
            servers += filter(None, [self._servers.for_path(question.place.path if question.place else None)])
        self.asked.update(servers)
        return [*servers, self.by_meaning]

    @cached_property
    def by_meaning(self) -> "ByMeaning":
        from xreftui.navigate.by_meaning import ByMeaning

        return ByMeaning(self._index)

    @property
    def indexing(self) -> str:
        """What a language server is busy with, if any is."""
        return next(filter(None, (getattr(server, "indexing", "") for server in list(self.asked))), "")

    def close(self) -> None:
        if self._servers:
            self._servers.close()
