"""Reads any language that its table entry describes, in one pass over the syntax tree, outer nodes first."""

import re
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import count, zip_longest
from typing import Any

from tree_sitter import Node

from xreftui.languages.old import rules
from xreftui.languages.old.definitions import DefinitionReader
from xreftui.languages.old.drafts import facts_of, link_locals
from xreftui.languages.old.expressions import Table, regex
from xreftui.languages.old.grammars import GRAMMARS
from xreftui.languages.old.reader import FIND, SECONDS_A_BYTE, OutOfTimeError, Parser, load
from xreftui.languages.old.spelling import imports_in
from xreftui.model.reference import Kind, decode
from xreftui.syntax.facts import MANY, Facts, Import
from xreftui.syntax.prepare import prepared
from xreftui.syntax.tree import Access, Link, Sort

WALK_SECONDS = 20.0  # of processor time for one file, after its parse; more is added as the walk gets on
Method = Callable[["TableReader", Node, Any], object]
_TOKEN_LINKS = {".": Link.MEMBER, "::": Link.SCOPE}


def read_by_table(grammar: str, data: bytes, only: re.Pattern[bytes] | None = None) -> Facts:
    """With `only`, which is quicker, nothing is told of what is inside the functions in which that has no match."""
    try:
        return TableReader(grammar, data, only).read()
    except OutOfTimeError:
        return Facts.of(broken=[(1, data.count(b"\n") + 1)], unread=True)


@cache
def _table(grammar: rules.Grammar) -> Table:
    return Table(grammar)


class TableReader(DefinitionReader):
    """Each sort of rule is applied by the method of its name, which may return the children that are to be read."""

    def __init__(self, name: str, saved: bytes, only: re.Pattern[bytes] | None) -> None:
        grammar, data = GRAMMARS[name], prepared(saved, name)
        super().__init__(grammar, _table(grammar), data)
        for pattern, filler in grammar.mends.items():
            data = regex(pattern).sub(partial(_filled, filler.encode()), data)
        self._parser = Parser(grammar.loader, data)
        self._saved, self._only = saved, only
        self._literals: list[tuple[int, int, Kind]] = []
        self._docstrings: set[int] = set()
        self._imports: list[Import] = []

    def read(self) -> Facts:
        root, unread = self._parser.parse_file()
        self._walk(root)
        names = [name for _, name in sorted(self.names.items()) if name.is_use and name.text and "\n" not in name.text]
        imported = {one.alias for one in self._imports}  # `a = require("a")` makes no variable of the function's own
        link_locals(
            names,
            [one for one in self.locals if one[2].text not in imported or not one[2].is_inferred],
            dynamic=self.grammar.dynamic,
        )
        if self.grammar.bare_calls:
            for name in names:
                if name.kind is Kind.REFERENCE and name.may_be_local and not name.local and name.access is Access.READ:
                    name.kind, name.access = Kind.CALL, Access.NONE
        return facts_of(self._saved, self.drafts, names, self._literals, self._imports, unread)

    def _walk(self, root: Node) -> None:
        steps, stack = _steps(self.grammar).get, [root]
        deadline = time.thread_time() + WALK_SECONDS
        for visited in count():
            if not stack:
                break
            node = stack.pop()
            if not visited & 0xFF and time.thread_time() > deadline + 2 * SECONDS_A_BYTE * node.start_byte:
                raise OutOfTimeError
            children = None
            for apply, rule in steps(node.kind_id, ()):
                children = apply(self, node, rule)
            if children is None:
                stack += reversed(node.named_children)
            elif type(children) is list:  # and not the name that a word is
                stack += reversed(children)

    def skip(self, node: Node, _rule: object) -> list[Node] | None:
        return [] if self._only and not self._only.search(self.data, node.start_byte, node.end_byte) else None

    def when(self, node: Node, rule: rules.When) -> object:
        applies = regex(rule.pattern).match(self.data, node.start_byte, node.end_byte)
        return _method(rule.rule)(self, node, rule.rule) if applies else None

    def literal(self, node: Node, rule: rules.Literal) -> list[Node]:
        start, code = node.start_byte, sorted(FIND[rule.code](node), key=lambda part: part.start_byte)
        kind = Kind.COMMENT if start in self._docstrings else rule.kind
        for part in code:
            self._literals.append((start, part.start_byte, kind))
            start = part.end_byte
        self._literals.append((start, node.end_byte, kind))
        return code

    def docstring(self, node: Node, rule: rules.Docstring) -> None:
        if node.child_count == 1:
            self._docstrings.update(string.start_byte for string in FIND[rule.string](node))

    def imports(self, node: Node, rule: rules.Imports) -> None:
        for match in re.finditer(rule.pattern, decode(self.data[node.start_byte : node.end_byte]), re.DOTALL):
            self._imports += imports_in(match, rule.name)

    def tokens(self, node: Node, rule: rules.Tokens) -> list[Node] | None:
        tokens = node.children
        if not set(rule.items.split()).isdisjoint(token.type for token in tokens):
            root = self._parser.parse_part(node.start_byte + 1, node.end_byte - 1)
            if not root.has_error:
                return [root]
        for first, link, token in zip_longest(tokens, tokens[1:], tokens[2:]):
            if first.type in self.table.words and self.data.startswith((b"(", b"!("), first.end_byte):
                name = self.word(first, self.table.words[first.type])
                name.kind, name.access, name.arguments = Kind.CALL, Access.NONE, MANY
            if token and link.type in _TOKEN_LINKS and token.type in self.table.words:
                self.link(self.word(token, self.table.words[token.type]), _TOKEN_LINKS[link.type], first)
        return None


def _filled(filler: bytes, match: re.Match[bytes]) -> bytes:
    return match[0][: match.start(1) - match.start()] + filler * len(match[1])


def _method(rule: rules.Rule) -> Method:
    name = type(rule).__name__.lower()
    method: Method = getattr(TableReader, "lambda_" if name == "lambda" else name)
    return method


@cache
def _steps(grammar: rules.Grammar) -> dict[int, list[tuple[Method, object]]]:
    """By the numbers of node types."""
    language, by_type = load(grammar.loader), _table(grammar).rules
    types = {number: language.node_kind_for_id(number) or "" for number in range(language.node_kind_count)}
    steps = {number: [(_method(rule), rule) for rule in by_type.get(one, ())] for number, one in types.items()}
    for found in steps.values():
        if any(isinstance(rule, rules.Lambda) or getattr(rule, "sort", None) is Sort.FUNCTION for _, rule in found):
            found.append((TableReader.skip, ()))
    return steps
