"""Reads statements, and with the parts that it inherits, whole files."""

from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.ecmascript.forms import GLOBALS, Form, special
from xreftui.languages.ecmascript.jsdoc import TYPESCRIPT_GRAMMAR, DocReader
from xreftui.syntax.reader import child_of_type, children, field, fields, required
from xreftui.syntax.terms import Builtin, Either, Term
from xreftui.syntax.tree import Sort, Trait

_LEAVING = ("return_statement", "throw_statement", "continue_statement", "break_statement")


class StatementReader(DocReader):
    def read_file(self, root: Node) -> None:
        super().read_file(root)
        self.define_assigned_fields()
        self.demote_reassigned_imports()
        self.read_doc_comments(root)
        if not self.is_module:
            self.scopes[0].package = GLOBALS
        for definition in self.definitions[1:]:
            if (
                definition.traits & Trait.INTERFACE
                and definition.name
                and self.scopes[definition.scope].package == GLOBALS
            ):
                definition.traits |= Trait.PARTIAL

    def on_expression_statement(self, node: Node) -> Term:
        """After an assertion, what it asserts is so."""
        call = self.first_child(node)
        arguments = self.uses[call].arguments if isinstance(call, int) else None
        if arguments and self.data.startswith((b"assert", b"invariant"), node.start_byte):
            self.narrow_by(arguments[0], True, node.end_byte, self.until)
            self.narrow_by(call, True, node.end_byte, self.until)
        return None

    def on_if_statement(self, node: Node) -> Term:
        body, alternative = required(node, "consequence"), field(node, "alternative")
        test = self.read(field(node, "condition"))
        self.narrow_by(test, True, body.start_byte, body.end_byte)
        if alternative or _leaves(body):
            self.narrow_by(test, False, body.end_byte, self.until if _leaves(body) else node.end_byte)
        for part in filter(None, (body, alternative)):
            with self.branch(part):
                self.read(part)
        return None

    def on_switch_statement(self, node: Node) -> Term:
        body, subject = required(node, "body"), self.read(field(node, "value"))
        with self.block():
            reaching: list[Term] = []  # the labels from which the code of a case is reached
            for case in children(body):
                label, statements = field(case, "value"), fields(case, "body")
                reaching.append(self.read_exactly(label))
                if statements and None not in reaching:
                    test = special(Form.EQUALS, subject, Either(tuple(reaching)))
                    self.narrow_by(test, True, statements[0].start_byte, case.end_byte)
                with self.branch(case):
                    for statement in statements if case.type != "ERROR" else [case]:
                        self.read(statement)
                if statements and _leaves(statements[-1]):
                    reaching = []
        return None

    def on_while_statement(self, node: Node) -> Term:
        body = required(node, "body")
        with self.branch(node, is_loop=True):
            self.narrow_by(self.read(field(node, "condition")), True, body.start_byte, body.end_byte)
            self.read(body)
        return None

    def on_for_in_statement(self, node: Node) -> Term:
        target, written, kind = required(node, "left"), required(node, "right"), field(node, "kind")
        whole = self.read(written)
        element: Term = special(Form.ELEMENT, whole) if child_of_type(node, "of") else Builtin("String")
        if child_of_type(node, "await"):
            element = special(Form.AWAIT, element)
        with self.block(), self.branch(node, is_loop=True):
            if kind:
                self.declare(target, element, Sort.VARIABLE, self.scope_of_var() if kind.type == "var" else self.scope)
            else:
                self.store(target, element, written)
            self.read(field(node, "value"))
            self.read(field(node, "body"))
        return None

    def on_catch_clause(self, node: Node) -> Term:
        with self.block():
            if parameter := field(node, "parameter"):
                self.read_type(field(node, "type"))
                self.declare(parameter, None, Sort.VARIABLE, self.scope)
            self.read(field(node, "body"))
        return None


def _leaves(statement: Node) -> bool:
    """Whether the code after it is never reached through it."""
    inner = children(statement) if statement.type == "statement_block" else [statement]
    return bool(inner) and inner[-1].type in _LEAVING


class JavaScriptReader(StatementReader):
    grammar = "tree_sitter_javascript.language"
    is_typed = False


class TypeScriptReader(StatementReader):
    grammar = TYPESCRIPT_GRAMMAR
    is_typed = True
    disguises: ClassVar = {
        rb"[<,/]\s*((?:in out|in|out) )(?=[A-Z]\w*(?: extends | =|[,>]))": b" ",  # variance
        # It would take a generic call signature for the type arguments of the result on the line above.
        rb"\): [^\n/]*[\w>\]](?:\s|//[^\n]*+|/\*(?:[^*]|\*(?!/))*+\*/)*\n[ \t]*([ \t])"
        rb"(?=<[A-Z]\w*(?: extends |,| =|>\())": b";",
        rb"export (type) \*": b" ",
        rb"(!)(?<=[\w)\]]!)(?=[.(\[])": b" ",  # it would take `a + b!.c` for `(a + b)!.c`
    }


class TsxReader(TypeScriptReader):
    grammar = "tree_sitter_typescript.language_tsx"


READERS = {"javascript": JavaScriptReader, "typescript": TypeScriptReader, "tsx": TsxReader}
