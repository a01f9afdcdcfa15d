"""Notes what tests of a variable's class tell of the code that they guard."""

from contextlib import nullcontext
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from xreftui.languages.python.annotations import AnnotationReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, required
from xreftui.syntax.terms import Either, Special, Term, TypeOf
from xreftui.syntax.tree import Access

_LEAVING = ("return_statement", "raise_statement", "continue_statement", "break_statement")
_MOST_OPERANDS = 16


class Known(NamedTuple):
    variable: int  # its use in the test
    type: Term


Facts = dict[str, Known]  # by the text of a variable: `name`, or `self.name`


class NarrowingReader(AnnotationReader):
    @cached_property
    def _tests(self) -> dict[int, tuple[str, int, Term]]:
        """The calls of `isinstance`, by their offsets: the variable's text, its use, and the classes."""
        return {}

    def note_isinstance(self, call: Node, subject: Node, variable: Term, classes: Term) -> None:
        if isinstance(variable, int) and self.uses[variable].arguments is None:
            tested = Either(classes.items) if isinstance(classes, terms.Items) else classes
            self._tests[call.start_byte] = self.text(subject), variable, tested

    def narrow_by(self, test: Node, outcome: bool, start: int, end: int) -> None:
        """Between two offsets, the test that was just read had that outcome."""
        self._note(self._facts(test, outcome), start, end)

    def _note(self, facts: Facts, start: int, end: int) -> None:
        for variable, type_ in facts.values():
            self.narrow(variable, start, end, type_)

    def _facts(self, test: Node, outcome: bool) -> Facts:
        """Of two operands that test one variable, the later has seen it narrowed by the earlier, and so says more."""
        facts: Facts = {}
        pending = [(test, outcome)]
        while pending and self._tests:
            node, is_true = pending.pop()
            if node.type == "parenthesized_expression":
                pending += [(part, is_true) for part in children(node)]
            elif node.type == "not_operator":
                pending += [(part, not is_true) for part in children(node)]
            elif node.type == "boolean_operator" and child_of_type(node, "and" if is_true else "or"):
                pending += [(part, is_true) for part in children(node) if len(pending) < _MOST_OPERANDS]
            elif node.type == "call" and node.start_byte in self._tests:
                text, variable, classes = self._tests[node.start_byte]
                facts.setdefault(text, Known(variable, Special("is" if is_true else "is not", (variable, classes))))
        return facts

    def on_if_statement(self, node: Node) -> Term:
        """Each branch knows that the tests before its own have failed."""
        failed: Facts = {}
        endings: list[tuple[Facts, range, Node | None]] = []  # of the ways through, with their uses and their bodies
        for clause in (node, *fields(node, "alternative")):
            test, body = field(clause, "condition"), field(clause, "consequence") or required(clause, "body")
            with nullcontext() if clause is node else self.branch(clause):
                self.read(test)
            held = self._facts(test, True) if test else {}
            self._note(held, body.start_byte, body.end_byte)
            first = len(self.uses)
            with self.branch(body):
                self.read(body)
            if not any(statement.type in _LEAVING for statement in children(body)[-1:]):
                endings.append((failed | held, range(first, len(self.uses)), body))
            if test:
                self._note(refuted := self._facts(test, False), body.end_byte, node.end_byte)
                failed |= refuted
        if test:
            endings.append((failed, range(0), None))
        if endings and node.parent:
            self._note(self._joined(endings), node.end_byte + 1, node.parent.end_byte)
        return None

    def _joined(self, endings: list[tuple[Facts, range, Node | None]]) -> Facts:
        """What is known after an `if` of a variable that each way through it has either tested or assigned to."""
        tested = {text: known.variable for facts, _, _ in endings for text, known in facts.items()}
        joined: Facts = {}
        for text, variable in tested.items():
            types = [self._at_end(text, variable, *ending) for ending in endings]
            if None not in types:
                joined[text] = Known(variable, Either(tuple(types)))
        return joined

    def _at_end(self, text: str, variable: int, facts: Facts, uses: range, body: Node | None) -> Term:
        name = self.uses[variable].name
        writes = [use for at in uses if (use := self.uses[at]).name == name and use.access is Access.WRITE]
        if not writes:
            return facts[text].type if text in facts else None
        last = writes[-1]
        is_that_variable = self.data.endswith(text.encode(errors="replace"), 0, last.offset + len(name.encode()))
        always_runs = body is not None and last.until == body.end_byte and last.offset < self._before_nested(body)
        return TypeOf(last.assigned) if is_that_variable and always_runs else None

    def _before_nested(self, body: Node) -> int:
        """A branch at the very end of another ends with it, so `until` cannot tell the two apart."""
        last = children(body)[-1]
        return last.end_byte if last.type == "expression_statement" else last.start_byte

    def on_while_statement(self, node: Node) -> Term:
        test, body = required(node, "condition"), required(node, "body")
        with self.branch(node, is_loop=True):
            self.read(test)
            self.narrow_by(test, True, body.start_byte, body.end_byte)
            with self.branch(body):
                self.read(body)
        return self.read(field(node, "alternative"))

    def on_assert_statement(self, node: Node) -> Term:
        self.read_children(node)
        for test in children(node)[:1]:
            self.narrow_by(test, True, node.end_byte, (node.parent or node).end_byte)
        return None
