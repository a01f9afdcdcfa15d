"""The order in which the classes above one are searched for a member."""

from collections import Counter

from xreftui.semantics.classes import class_of
from xreftui.semantics.values import Instance, Outside, Value


def resolution_order(own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
    """C3: the next class is the first head of a list that stands in the tail of none."""
    lists = [order[::-1] for order in (*ancestries, bases)]  # with their heads last
    in_tails = Counter(identity(ancestor) for order in lists for ancestor in order[:-1])
    merged: list[Value] = [own]
    while lists := [order for order in lists if order]:
        head = next((order[-1] for order in lists if not in_tails[identity(order[-1])]), None)
        if head is None:
            return None
        merged.append(head)
        for order in (order for order in lists if identity(order[-1]) == identity(head)):
            order.pop()
            in_tails.subtract(map(identity, order[-1:]))
    return merged


def identity(ancestor: Value) -> object:
    return class_of(ancestor) or (ancestor.name if isinstance(ancestor, Outside) and ancestor.name else ancestor)
