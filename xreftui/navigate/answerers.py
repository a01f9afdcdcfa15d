"""The one place that decides who answers a question. Starts nothing, and imports nothing heavy."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from xreftui.model.question import Answerer, Question, Relation
from xreftui.navigate.lsp.programs import ServerSpec
from xreftui.navigate.lsp.servers import Servers
from xreftui.navigate.names import Name

if TYPE_CHECKING:
    from xreftui.index.index import Index
    from xreftui.navigate.by_meaning import ByMeaning


class Answerers:
    """Those of one checkout."""

    def __init__(self, index: "Index", configured: Callable[[], Sequence[ServerSpec]]) -> None:
        self._index, self._configured = index, configured
        self.asked: set[Answerer] = set()  # the servers that have been chosen

    @cached_property
    def servers(self) -> Servers:
        return Servers(self.by_meaning, self._configured())

    def choose(self, question: Question, by_server: bool | None = None) -> list[Answerer]:
        """Who to ask, surest first and then if that fails.

        Unless told, a server gets all but the references of a bare name, which are every whole-word match.
        """
        servers: list[Answerer] = []
        is_bare = question.relation is Relation.REFERENCES and not any(Name.parse(n).qualifier for n in question.names)
        if by_server or (by_server is None and (question.place or not is_bare)):
            servers += filter(None, [self.servers.for_path(question.place.path if question.place else None)])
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
        if "servers" in vars(self):
            self.servers.close()
