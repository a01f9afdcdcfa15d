"""A hierarchy of calls, classes or imports, or some chains of calls. One thread appends to it while others read."""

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
        self.relation = relation  # one that unfolds
        self.goal = goal  # where chains end. They are whole from the start
        self.nodes: list[CallNode] = []
        self.opened: set[int] = set()  # those whose children have been fetched
        self.roots: set[Symbol] = set()
        self._first: dict[tuple[Symbol, int], int] = {}

    def add(
        self,
        parent: int,
        symbol: Symbol,
        certain: bool = True,
        via: str | None = None,
        *,
        is_end: bool = False,
        stage: int = 0,
    ) -> int:
        """A function that a chain meets again at another `stage` of its route is no repeat."""
        node = len(self.nodes)
        first = self._first.setdefault((symbol, stage), node) if symbol.is_defined and not is_end else node
        depth = self.nodes[parent].depth + 1 if parent >= 0 else 0
        if parent < 0:
            self.roots.add(symbol)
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
