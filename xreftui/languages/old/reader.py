"""What tree-sitter is asked: to parse past errors and within a time limit, and for the nodes on a path."""

import importlib
import re
import time
from collections.abc import Callable, Iterator
from functools import cache
from itertools import filterfalse
from operator import attrgetter, methodcaller
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node

from xreftui.syntax.facts import Span
from xreftui.syntax.recovery import Mended, mend

# Processor time for one file. Sound code takes a tenth of this; tree-sitter's own way past errors can be quadratic.
PARSE_SECONDS = 5.0
SECONDS_A_BYTE = 5e-6  # are added, as the parse gets on
_FEW_BYTES = 100  # of unread text, for which no better mending is sought
_LITERAL = re.compile("string|comment|heredoc|text$")  # in the name of a node's type
_CHUNK = 4096
_IS_EXTRA = attrgetter("is_extra")  # a comment

Finder = Callable[[Node], list[Node]]


@cache
def load(loader: str) -> tree_sitter.Language:
    module, function = loader.split(".")
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())


class OutOfTimeError(Exception):
    """A file's time is spent. How far it got depends on the machine, so none of that is to be kept."""


class Parsed(NamedTuple):
    root: Node
    unread: list[Span]  # the stretches that the tree lacks, or may have wrong


class Parser:
    """Parses one file, or parts of it. Its methods raise OutOfTimeError."""

    def __init__(self, loader: str, data: bytes) -> None:
        self._language, self._data = load(loader), data
        self._seconds_left = PARSE_SECONDS

    def parse_file(self) -> Parsed:
        """A syntax error costs the lines that it is in, and the rest is read as if they were not there."""
        root = self._parse(self._data)
        if not root.has_error:
            return Parsed(root, [])
        mended = self._mended(root)
        if all(_is_within(error, mended.blanked) for error in _errors(root)):
            return Parsed(
                root, mended.blanked + mended.doubtful
            )  # it has the rest right, and something of those lines too
        mended_root = self._parse(mended.text)
        unmended = [(start, len(self._data)) for start, _ in sorted(_errors(mended_root))[:1]]
        return Parsed(mended_root, mended.blanked + mended.doubtful + unmended)

    def parse_part(self, start: int, stop: int) -> Node:
        """The tree of the text between the offsets, errors and all."""
        return self._parse(self._data, tree_sitter.Range((0, start), (0, stop), start, stop))

    def _mended(self, root: Node) -> Mended:
        """What the tree has as sound is kept whole, unless that fails: after a stray quote it takes code for text."""

        def parses(text: bytes) -> bool:
            return not self._parse(text, earns_time=False).has_error

        sound = list(_sound_stretches(root, self._data))
        self._seconds_left += len(self._data) * SECONDS_A_BYTE
        mended = mend(self._data, parses, sound)
        if sound and _unread_bytes(mended) > _FEW_BYTES:
            return min(mended, mend(self._data, parses), key=_unread_bytes)
        return mended

    def _parse(self, text: bytes, part: tree_sitter.Range | None = None, *, earns_time: bool = True) -> Node:
        deadline, is_late = time.thread_time() + self._seconds_left, False
        reached, stop = (part.start_byte, part.end_byte) if part else (0, len(text))

        # Reading in chunks also lets other threads run, as the parser holds the interpreter lock.
        def read(offset: int, _point: object) -> bytes:
            nonlocal deadline, is_late, reached
            is_late = is_late or time.thread_time() > deadline
            chunk = text[offset : min(offset + _CHUNK, reached if is_late else stop)]
            if (gained := offset + len(chunk) - reached) > 0:
                reached += gained
                deadline += gained * SECONDS_A_BYTE if earns_time else 0
            return chunk

        root = tree_sitter.Parser(self._language, included_ranges=[part] if part else []).parse(read).root_node
        self._seconds_left = deadline - time.thread_time()
        if is_late:
            raise OutOfTimeError
        return root


def _errors(root: Node) -> Iterator[Span]:
    """Where the parser skipped text, or made up a token that it missed."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        faulty = [] if node.is_error else [child for child in node.children if child.has_error]
        pending += faulty
        if not faulty:
            yield node.start_byte, node.end_byte


def _sound_stretches(root: Node, data: bytes) -> Iterator[Span]:
    """In order: the strings, comments and statements that take several lines and have no error."""
    pending = root.named_children[::-1]
    while pending:
        node = pending.pop()
        if data.find(b"\n", node.start_byte, node.end_byte - 1) < 0:
            continue
        if not node.has_error and (_LITERAL.search(node.type) or _is_laid_out_as_block(node, data)):
            yield node.start_byte, node.end_byte
        else:
            pending += reversed(node.named_children)


def _is_laid_out_as_block(node: Node, data: bytes) -> bool:
    """Whether it starts its line and ends level with that, as it does not if it has taken another block's end."""
    indentation = data[data.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte]
    last_line = data[data.rfind(b"\n", 0, node.end_byte - 1) + 1 : node.end_byte]
    if indentation.strip() or not last_line.startswith(indentation):
        return False
    is_deeper = last_line[len(indentation) :].startswith((b" ", b"\t"))
    return not (is_deeper and last_line.endswith((b"}", b"end")))


def _is_within(span: Span, stretches: list[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in stretches)


def _unread_bytes(mended: Mended) -> int:
    return sum(end - start for start, end in mended.blanked + mended.doubtful)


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
