"""The order of a hierarchy's nodes, with the many candidates for one call gathered under one row.

A call through a pointer may mean hundreds of functions, and a name may be defined once for each architecture. Such a
bundle is no node of the hierarchy, so it has a negative number: that of its first member, inverted, less one.
"""

from collections import Counter
from collections.abc import Iterator

from xreftui.model.calls import CallTree
from xreftui.model.question import Relation

FEWEST_BUNDLED = 3


class CallOrder:
    def __init__(self, calls: CallTree) -> None:
        self.calls, nodes = calls, list(calls.nodes)
        self.size = len(nodes)
        self.parents = {node: one.parent for node, one in enumerate(nodes)}  # -1 for a root
        self.bundles: dict[int, str] = {}  # each with its label
        alike: dict[tuple[int, str], list[int]] = {}
        for node, one in enumerate(nodes):
            if calls.relation is Relation.CALLEES and one.depth and not calls.goal:
                alike.setdefault((one.parent, f"via {one.via}" if one.via else one.symbol.name), []).append(node)
        for (parent, label), members in alike.items():
            if len(members) >= FEWEST_BUNDLED:
                self.bundles[bundle := ~members[0] - 1] = label
                self.parents |= dict.fromkeys(members, bundle) | {bundle: parent}
        siblings = [(self.parents[node], one.symbol.name) for node, one in enumerate(nodes)]
        counts = Counter(key for key, one in zip(siblings, nodes, strict=True) if one.symbol.path)
        self.namesakes = {node for node, key in enumerate(siblings) if counts[key] > 1}  # of a sibling
        children: dict[int, list[int]] = {}
        for node in sorted(self.parents, key=lambda node: max(node, ~node - 1), reverse=True):
            children.setdefault(self.parents[node], []).append(node)
        self.preorder, pending = list[int](), children.get(-1, [])
        while pending:
            self.preorder.append(pending.pop())
            pending += children.get(self.preorder[-1], [])

    def upwards(self, node: int) -> Iterator[int]:
        """`node`, its parent, and so on to its root."""
        while node != -1:
            yield node
            node = self.parents[node]
