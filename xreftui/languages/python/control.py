"""Reads Python's loops, handlers and patterns, which bind names."""

from tree_sitter import Node

from xreftui.languages.python.expressions import element_of
from xreftui.languages.python.imports import ImportReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Either, Special, Term, invoke


class ControlReader(ImportReader):
    branches = "else_clause"

    def on_for_statement(self, node: Node) -> Term:
        target, iterable = required(node, "left"), required(node, "right")
        items = self.read(iterable)
        is_async = child_of_type(node, "async")
        element = (
            Special("await", (invoke(invoke(items, "__aiter__"), "__anext__"),)) if is_async else element_of(items)
        )
        with self.branch(node, is_loop=True):
            self.bind(target, element, iterable)
            self.read(field(node, "body"))
        return self.read(field(node, "alternative"))

    def on_try_statement(self, node: Node) -> Term:
        for part in children(node):
            with self.branch(part):
                self.read(part)
        return None

    def on_as_pattern(self, node: Node) -> Term:
        """In `with`, `except` and `case`."""
        parts, around = children(node), node.parent.type if node.parent else ""
        value = self.read(nth(node, 0))
        if around.startswith("except"):
            value = terms.New(Either(value.items) if isinstance(value, terms.Items) else value)
        elif around != "case_pattern":
            value = Special("enter", (value,))
        self.bind(parts[-1], value, node)
        return value if around == "case_pattern" else None

    def on_match_statement(self, node: Node) -> Term:
        """A class's pattern narrows the subject."""
        subjects = [self.read(subject) for subject in fields(node, "subject")]
        for clause in children(field(node, "body")):
            with self.branch(clause):
                parts = [self.read(part) for part in children(clause)]
            if len(subjects) == 1 and parts and isinstance(parts[0], terms.New):
                tested = Special("is", (subjects[0], parts[0].type))
                self.narrow(subjects[0], nth(clause, 0).end_byte, clause.end_byte, tested)
        return None

    def on_case_pattern(self, node: Node) -> Term:
        return self.first_child(node)

    def on_class_pattern(self, node: Node) -> Term:
        cls = self._dotted(nth(node, 0))
        for pattern in children(node)[1:]:
            keyword = child_of_type(pattern, "keyword_pattern")
            attribute = self.member(terms.New(cls), nth(keyword, 0)) if keyword else None
            for part in children(keyword)[1:] if keyword else [pattern]:
                is_capture = part.type == "dotted_name" and part.named_child_count == 1
                self.bind(nth(part, 0), attribute, part) if is_capture else self.read(part)
        return terms.New(cls)

    def on_dotted_name(self, node: Node) -> Term:
        """In a pattern, a plain name captures."""
        if node.named_child_count > 1:
            return self._dotted(node)
        self.bind(nth(node, 0), None, node)
        return None

    def on_splat_pattern(self, node: Node) -> Term:
        for name in children(node):
            self.bind(name, None, node)
        return None

    def _dotted(self, node: Node) -> Term:
        chain = self.read(nth(node, 0))
        for name in children(node)[1:]:
            chain = self.member(chain, name)
        return chain
