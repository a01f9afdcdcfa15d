"""What the readers of syntax trees share: parsing within a time limit, and moving about a tree by slots."""

import importlib
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from xreftui.checkout.syntax.facts import Mention
from xreftui.checkout.syntax.grammars import Grammar
from xreftui.model.reference import decode

PARSE_SECONDS = 5.0  # of processor time for one file; recovery from errors can be quadratic
_CHUNK = 4096

Span = tuple[int, int]  # offsets: the first byte, and one past the last


class Found(NamedTuple):
    """A function, by offsets."""

    name: str
    qualified: str
    start: int
    end: int
    name_start: int


@cache
def load(grammar: Grammar) -> tree_sitter.Language:
    module, function = grammar.loader.split(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


def slot_of(node: Node, parent: Node) -> str:
    cursor = parent.walk()
    cursor.goto_first_child_for_byte(node.start_byte)
    while cursor.node != node and cursor.goto_next_sibling():
        pass
    return f"{parent.type}.{cursor.field_name}" if cursor.field_name else parent.type


def ancestors(node: Node) -> Iterator[Node]:
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


class Reader(ABC):
    """Answers for one file, in offsets."""

    functions: list[Found]
    broken: list[Span]

    def __init__(self, grammar: Grammar, data: bytes) -> None:
        self.grammar = grammar
        self.data = data
        self._seconds_left = PARSE_SECONDS

    @abstractmethod
    def mention(self, name: str, start: int, end: int) -> Mention:
        """What the occurrence of `name` between the offsets does."""

    def parse(self, code: bytes, spans: list[Span]) -> tuple[Node, int]:
        """The tree of those parts of `code`, and the offset at which it ends: early, if time ran out."""
        reached, stop = spans[0][0], spans[-1][1]
        deadline = time.thread_time() + self._seconds_left

        # Reading in chunks also lets other threads run, as the parser holds the interpreter lock.
        def read(offset: int, _point: object) -> bytes:
            nonlocal reached, stop
            if time.thread_time() > deadline:
                stop = reached
            chunk = code[offset : min(offset + _CHUNK, stop)]
            reached = max(reached, offset + len(chunk))
            return chunk

        ranges = [tree_sitter.Range((0, start), (0, end), start, end) for start, end in spans]
        parser = tree_sitter.Parser(load(self.grammar), included_ranges=ranges)
        root = parser.parse(read).root_node
        self._seconds_left = deadline - time.thread_time()
        return root, stop

    def climb(self, node: Node) -> tuple[list[Node], Node | None, str]:
        """Go up from a name while the parent stands for it. Gives the nodes passed, the one above, and the slot."""
        passed = [node]
        for parent in ancestors(node):
            slot = slot_of(passed[-1], parent)
            if slot not in self.grammar.through or (slot == "scoped_type_identifier" and passed[-1].next_sibling):
                return passed, parent, slot
            passed.append(parent)
        return passed, None, ""

    def arity(self, function: Node | None) -> int:
        parameters = function.child_by_field_name("parameters") if function and self.grammar.overloads else None
        children = parameters.named_children if parameters else []
        return sum(not child.is_extra and self.text(child) != "void" for child in children)

    def text(self, node: Node) -> str:
        return decode(self.data[node.start_byte : node.end_byte])
