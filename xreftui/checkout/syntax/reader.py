"""What tree-sitter is asked: to parse within a time limit, and for the nodes at the end of a path (see rules.py)."""

import importlib
import time
from collections.abc import Callable
from functools import cache
from itertools import filterfalse
from operator import attrgetter, methodcaller

import tree_sitter
from tree_sitter import Node

PARSE_SECONDS = 5.0  # of processor time for one file; recovery from errors can be quadratic
_CHUNK = 4096
_IS_EXTRA = attrgetter("is_extra")  # a comment

Finder = Callable[[Node], list[Node]]


@cache
def load(loader: str) -> tree_sitter.Language:
    module, function = loader.split(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


class Parser:
    """Parses one file, or parts of it, until its time is spent."""

    def __init__(self, loader: str, data: bytes) -> None:
        self._language, self._data = load(loader), data
        self._seconds_left = PARSE_SECONDS

    def parse(self, start: int, stop: int) -> tuple[Node, int]:
        """The tree of the text between the offsets, and the offset at which it ends: early, if time ran out."""
        reached, deadline = start, time.thread_time() + self._seconds_left

        # Reading in chunks also lets other threads run, as the parser holds the interpreter lock.
        def read(offset: int, _point: object) -> bytes:
            nonlocal reached, stop
            if time.thread_time() > deadline:
                stop = reached
            chunk = self._data[offset : min(offset + _CHUNK, stop)]
            reached = max(reached, offset + len(chunk))
            return chunk

        ranges = [tree_sitter.Range((0, start), (0, stop), start, stop)]
        root = tree_sitter.Parser(self._language, included_ranges=ranges).parse(read).root_node
        self._seconds_left = deadline - time.thread_time()
        return root, stop


def _children(node: Node) -> list[Node]:
    return [*filterfalse(_IS_EXTRA, node.named_children)]


def _finder(path: str) -> Finder:
    for sign in "| /":
        head, found, tail = path.partition(sign)
        if found:
            return _joined(sign, FIND[head.strip()], FIND[tail.strip()])
    if path in ("", "."):
        return lambda node: [node] if path else []
    if path == "*":
        return _children
    if path in "+-":
        way = "next_named_sibling" if path == "+" else "prev_named_sibling"
        return lambda node: [sibling] if (sibling := getattr(node, way)) else []
    if path[0] in ":'":
        wanted = path[1:]
        return lambda node: [child for child in node.children if child.type == wanted]
    if path.lstrip("-").isdigit():
        place = slice(int(path), int(path) + 1 or None)
        return lambda node: _children(node)[place]
    return methodcaller("children_by_field_name", path)


def _joined(sign: str, first: Finder, second: Finder) -> Finder:
    if sign == "|":
        return lambda node: first(node) or second(node)
    if sign == " ":
        return lambda node: first(node) + second(node)

    def along(node: Node) -> list[Node]:
        middles = first(node)
        return second(middles[0]) if len(middles) == 1 else [end for middle in middles for end in second(middle)]

    return along


class _Finders(dict[str, Finder]):
    def __missing__(self, path: str) -> Finder:
        return self.setdefault(path, _finder(path))


FIND = _Finders()  # `FIND[path](node)`
