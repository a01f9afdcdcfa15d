"""What every kind of server gives: the files that have a word, their text, and a link."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple, Protocol, TypeVar

import msgspec

from xreftui.analysis.remote.client import Client, Reply
from xreftui.model.question import Inquiry

MOST_FILES = 50_000  # in one answer

Shape = TypeVar("Shape")


class Sought(Enum):
    """The files that must be found. Others may come too."""

    DEFINITIONS = auto()  # as far as the server's own tags know them
    CODE = auto()
    TEXT = auto()  # comments and strings too


class Found(NamedTuple):
    path: str
    lines: list[tuple[int, bytes]]
    is_exact: bool = True  # each text is the line as the file has it
    is_whole: bool = True  # no matching line is missing


class Engine(Protocol):
    def search(self, word: str, sought: Sought, inquiry: Inquiry) -> Iterator[list[Found]]:
        """A page at a time, and at least one. Reports what the server has left out as blind spots."""

    def has_project(self, name: str, inquiry: Inquiry) -> bool:
        """Whether any file of it is indexed. A search in a project that the server lacks just finds nothing."""

    def read(self, path: str, inquiry: Inquiry) -> bytes: ...

    def link(self, path: str, line: int) -> str: ...


def decoded(client: Client, reply: Reply, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(reply.data.decode("utf-8", "replace"), type=shape)
    except (msgspec.DecodeError, RecursionError):
        if reply.is_page or reply.data.lstrip().startswith(b"<"):
            raise client.error("sent a web page, perhaps to log in, in place of results", reply.status) from None
        raise client.error("sent a reply that is broken, or is not search results", reply.status) from None
