"""What an answer by name needs of its files. The index's `Finder` gives it, and so does a code-search server."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from xreftui.model.question import Inquiry
from xreftui.source.source import Source

Result = TypeVar("Result")


class Files(Protocol):
    inquiry: Inquiry

    @property
    def answered_by(self) -> str: ...

    def map(self, work: Callable[[Source], Result], words: Sequence[str], *, defining: bool) -> Iterator[Result]: ...
