"""A hierarchy of calls, or some chains of them. One thread appends to it while others read."""

from collections.abc import Iterator
from typing import NamedTuple

from xreftui.model.question import Relation
from xreftui.model.reference import Symbol


class CallNode(NamedTuple):
    parent: int  # -1 for a root
    symbol: Symbol
    depth: int  # 0 for a root
    certain: bool = True  # some call between it and its parent is
    via: str | None = None  # if no such call is direct
    repeats: int | None = None  # the earlier node of the same function


class CallTree:
    """A node is a number: its place in `nodes`. It is there before any row names it, and after its parent."""

    def __init__(self, relation: Relation, goal: str | None = None) -> None:
        self.relation = relation  # CALLERS or CALLEES
        self.goal = goal  # where chains end. They are whole from the start
        self.nodes: list[CallNode] = []
        self.opened: set[int] = set()  # those whose children have been fetched
        self._first: dict[Symbol, int] = {}

    def add(
        self, parent: int, symbol: Symbol, certain: bool = True, via: str | None = None, *, is_end: bool = False
    ) -> int:
        node = len(self.nodes)
        first = self._first.setdefault(symbol, node) if symbol.is_defined and not is_end else node
        depth = self.nodes[parent].depth + 1 if parent >= 0 else 0
        self.nodes.append(CallNode(parent, symbol, depth, certain, via, None if first == node else first))
        return node

    def can_have_children(self, node: int) -> bool:
        one = self.nodes[node]
        is_known = one.symbol.is_defined or one.parent < 0
        return node in self.opened or (is_known and one.repeats is None and self.goal is None)

    def is_recursion(self, node: int) -> bool:
        symbol, *above = (self.nodes[each].symbol for each in self.upwards(node))
        return symbol.is_defined and symbol in above

    def upwards(self, node: int) -> Iterator[int]:
        """`node`, its parent, and so on to its root."""
        while node >= 0:
            yield node
            node = self.nodes[node].parent
