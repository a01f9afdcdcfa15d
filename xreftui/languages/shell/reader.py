"""Reads shell scripts.

A use of a function wants FUNCTION, of a variable DATA, and a word that may name either wants VALUE.
"""

import re
from collections.abc import Container
from typing import ClassVar

from tree_sitter import Node

from xreftui.languages.shell.paths import ANYTHING, expanded
from xreftui.model.reference import decode
from xreftui.syntax.reader import Reader, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Spread, Term
from xreftui.syntax.tree import NOWHERE, Link, Sort, Trait, Want

SET_AT_TOP = Trait.SPARE  # of a global: it is assigned outside any function

_COMMAND = re.compile(r"[^\W\d][\w:.+@-]*")
_VARIABLE = re.compile(r"[A-Za-z_]\w*")
_IN_ARITHMETIC = re.compile(rb"(?<![\w#])[A-Za-z_]\w*(?=\s*(\+\+|--|[-+*/%|&^]?=(?!=))?)")
_QUOTING = re.compile(r"""['"\\]""")
_BACKQUOTED = re.compile(rb"\\.|`\s*([A-Za-z_][\w:.-]*(?=[\s`]))?[^`]*`")  # an escape, or a command with its name
_EXPANSION = re.compile(rb"(?<!\\)\$(?:\{[#!]?)?([A-Za-z_]\w*)")
_DIRECTIVE = re.compile(rb"#\s*shellcheck\s.*\bsource=(?!/dev/null)(\S+)")
_OPERATIONS = ("binary_expression", "unary_expression", "postfix_expression", "ternary_expression")
_WRITING = re.compile(r"\+\+|--|[-+*/%|&^]?=")
_OPTIONS_WITH_VALUES = {"read": "dinNptu", "mapfile": "dnOsuCc", "readarray": "dnOsuCc"}


class ShellReader(Reader):
    grammar = "tree_sitter_bash.language"
    names = ""
    strings: ClassVar[dict[str, str]] = {"string raw_string ansi_c_string heredoc_body": "string"}
    interpolations = "simple_expansion expansion command_substitution arithmetic_expansion"

    def read_file(self, root: Node) -> None:
        self._paths: dict[str, str] = {}  # what each variable holds, as `expanded` has it
        self._variables: dict[tuple[int, str], int] = {}  # by scope and name. Functions have names of their own
        self._associative: set[str] = set()
        super().read_file(root)

    # Functions and commands

    def on_function_definition(self, node: Node) -> Term:
        """Wherever it stands, it defines a function for the whole shell."""
        at, outer = self.define(required(node, "name"), Sort.FUNCTION, node, scope=0), self.function
        with self.inside(at) as function:
            if outer != NOWHERE:
                function.prefix = f"{self.definitions[outer].name}."
            self.read_body(field(node, "body"))
            for redirect in fields(node, "redirect"):
                self.read(redirect)
        return None

    def on_command(self, node: Node) -> Term:
        name, arguments = field(node, "name"), fields(node, "argument")
        for part in children(node):
            if part.type == "variable_assignment":
                self._assignment(part, traits=Trait.EXPORTED)
            elif part.type.endswith("redirect") or part.type == "subshell":
                self.read(part)
        while name and self.text(name) in ("time", "-p") and arguments:  # a keyword, which the parser does not know
            name = arguments.pop(0)
        command = self.text(name) if name else ""
        if command in ("source", ".") and arguments:
            self._source(arguments.pop(0), node)
        elif name and _COMMAND.fullmatch(command):
            callee = self.use(name, Want.FUNCTION)
            return self.call(callee, self._arguments(command, arguments))
        else:
            self.read(name)
        for argument in arguments:
            self.read(argument)
        return None

    def _arguments(self, command: str, arguments: list[Node]) -> list[Term]:
        """Some of the shell's own commands take code, or the name of a function or a variable."""
        words, read = [self.text(argument) for argument in arguments], []
        written = _variables_set_by(command, words)
        for position, (argument, word) in enumerate(zip(arguments, words, strict=True)):
            is_code = command == "eval" or (command == "trap" and words[:position] in ([], ["--"]))
            is_completer = command in ("complete", "compgen") and words[position - 1] == "-F"
            if position in written and _VARIABLE.fullmatch(word):
                self._write(argument, argument)
            elif command == "let":
                read.append(self._arithmetic(argument))
            elif is_code and argument.type in ("string", "raw_string"):
                read.append(self._code_in(argument))
            elif (is_completer or (is_code and position == 0)) and _COMMAND.fullmatch(word):
                read.append(self.use(argument, Want.FUNCTION))
            elif position == 0 and command in ("command", "builtin", "exec") and _COMMAND.fullmatch(word):
                read.append(self.member(None, argument, Want.FUNCTION, link=Link.SCOPE))  # these pass functions over
            else:
                read.append(self.read(argument))
        return read

    def _code_in(self, string: Node) -> Term:
        if string.end_byte - string.start_byte <= len("''"):
            return self.read(string)
        code = self.parser.parse_part(string.start_byte + 1, string.end_byte - 1)
        if code.has_error or b"\\" in self.data[code.start_byte : code.end_byte]:
            return self.read(string)
        count = len(self.uses)
        self.read(code)
        if string.type == "string":  # it is expanded before it is code, and so also within the code's own quotes
            self._expansions_in(string, noted={use.offset for use in self.uses[count:]})
        return None

    def on_heredoc_redirect(self, node: Node) -> Term:
        """The parser does not look between backquotes here. They hold a command unless the delimiter is quoted."""
        self.read_children(node)
        delimiter, body = child_of_type(node, "heredoc_start"), child_of_type(node, "heredoc_body")
        if delimiter is None or body is None or _QUOTING.search(self.text(delimiter)):
            return None
        for quoted in _BACKQUOTED.finditer(self.data, body.start_byte, body.end_byte):
            if quoted[1]:
                command = self.use(
                    body, Want.FUNCTION, spelling=decode(quoted[1]), skip=quoted.start(1) - body.start_byte
                )
                self.call(command, [Spread()])
        return None

    def on_regex(self, node: Node) -> Term:
        """The parser does not look into a pattern."""
        self._expansions_in(node)
        return None

    on_extglob_pattern = on_regex

    def _expansions_in(self, node: Node, noted: Container[int] = ()) -> None:
        for name in _EXPANSION.finditer(self.data, node.start_byte, node.end_byte):
            if name.start(1) not in noted:
                self.use(node, Want.DATA, spelling=decode(name[1]), skip=name.start(1) - node.start_byte)

    def on_word(self, node: Node) -> Term:
        return self.use(node) if _COMMAND.fullmatch(self.text(node)) else None

    def _source(self, path: Node, command: Node) -> None:
        spelling = self._directive(command) or expanded(self.text(path), self._paths)
        module = self.module_named(spelling)
        self.scopes[0].stars += (module,)
        stem = spelling.rpartition("/")[2].partition(".")[0]
        if stem and ANYTHING not in stem:
            skip = max(self.data.rfind(stem.encode(errors="replace"), path.start_byte, path.end_byte), path.start_byte)
            named = self.member(module, path, Want.TYPE, link=Link.SCOPE, spelling=stem, skip=skip - path.start_byte)
            self.mark_import(named)
        if path.type != "word":
            self.read(path)

    def _directive(self, command: Node) -> str:
        """The path that a comment on the line above gives to ShellCheck."""
        end = max(self.data.rfind(b"\n", 0, command.start_byte), 0)
        directive = _DIRECTIVE.search(self.data, self.data.rfind(b"\n", 0, end) + 1, end)
        return decode(directive[1]) if directive else ""

    # Variables

    def on_variable_name(self, node: Node) -> Term:
        return self.use(node, Want.DATA) if _VARIABLE.fullmatch(self.text(node)) else None

    def on_variable_assignment(self, node: Node) -> Term:
        return self._assignment(node)

    def _assignment(self, node: Node, *, is_local: bool = False, traits: int = 0) -> Term:
        target, value = required(node, "name"), field(node, "value")
        name = required(target, "name") if target.type == "subscript" else target
        text, held = self.text(name), expanded(self.text(value), self._paths) if value else ""
        self._paths[text] = held if self._paths.get(text, held) == held else ANYTHING
        at = self._write(name, node, is_local=is_local, traits=traits)
        if target.type == "subscript":
            self._index(target)
        with self.holding(at):
            self.read(value)
        return None

    def _write(self, name: Node, whole: Node, *, is_local: bool = False, traits: int = 0) -> int:
        """The first assignment in a file defines a global, and the first `local` in a function a local.

        A local has an unbound twin in the file's scope, which is what the functions of other files see of it.
        """
        traits |= 0 if self.scope else SET_AT_TOP
        scope = self.scope if is_local or self._variable(name, self.scope) else 0
        if earlier := self._variable(name, scope):
            self.definitions[earlier].traits |= traits
            self.update(self.use(name, Want.DATA))
            return earlier
        at = self.define(name, Sort.VARIABLE, whole, scope=scope, traits=traits)
        self.definitions[at].visible_from = whole.end_byte if scope else 0
        self._variables[scope, self.text(name)] = at
        if scope:
            self.define(name, Sort.VARIABLE, scope=0, traits=Trait.UNBOUND)
        return at

    def _variable(self, name: Node, scope: int) -> int | None:
        return self._variables.get((scope, self.text(name)))

    def on_declaration_command(self, node: Node) -> Term:
        keyword, parts = node.children[0].type, children(node)
        options = "".join(self.text(part) for part in parts if part.type == "word")
        is_local = keyword in ("local", "declare", "typeset") and "g" not in options
        traits = Trait.EXPORTED if keyword == "export" or "x" in options else 0
        for part in parts:
            if "A" in options:
                self._associative.add(self.text(part).partition("=")[0])
            if part.type == "variable_assignment":
                self._assignment(part, is_local=is_local, traits=traits)
            elif "f" in options.lower():
                self._function_named(part)
            elif part.type == "variable_name" and "p" not in options:
                self._write(part, part, is_local=is_local, traits=traits)
            else:
                self.read(part)
        return None

    def on_unset_command(self, node: Node) -> Term:
        parts = children(node)
        is_of_functions = any(self.text(part) == "-f" for part in parts)
        for part in parts:
            if is_of_functions:
                self._function_named(part)
            elif part.type == "variable_name":
                self.update(self.read(part))
            else:
                self.read(part)
        return None

    def _function_named(self, node: Node) -> Term:
        return self.use(node, Want.FUNCTION) if _COMMAND.fullmatch(self.text(node)) else self.read(node)

    def on_for_statement(self, node: Node) -> Term:
        variable = required(node, "variable")
        self._write(variable, variable)
        self._paths[self.text(variable)] = ANYTHING
        for part in (*fields(node, "value"), field(node, "body")):
            self.read(part)
        return None

    def on_subscript(self, node: Node) -> Term:
        self.read(field(node, "name"))
        return self._index(node)

    def _index(self, subscript: Node) -> Term:
        """It is arithmetic, unless the array is associative."""
        index, is_key = field(subscript, "index"), self.text(nth(subscript, 0)) in self._associative
        return self._arithmetic(index) if index and not is_key else self.read(index)

    def on_unary_expression(self, node: Node) -> Term:
        operator, operand = self.text(node.children[0]), node.children[-1]
        if operator == "-v" and _VARIABLE.fullmatch(self.text(operand)):
            return self.use(operand, Want.DATA)
        return self._arithmetic(node) if operator in ("++", "--") else self.read_children(node)

    # Arithmetic, in which a variable needs no `$`

    def on_c_style_for_statement(self, node: Node) -> Term:
        for part in children(node):
            self._arithmetic(part)
        return None

    on_arithmetic_expansion = on_c_style_for_statement

    def on_compound_statement(self, node: Node) -> Term:
        return self.on_arithmetic_expansion(node) if node.children[0].type == "((" else self.read_children(node)

    def _arithmetic(self, expression: Node) -> Term:
        pending = [expression]
        for node in pending:
            if node.type in (*_OPERATIONS, "parenthesized_expression", "concatenation"):
                pending += children(node)
            elif node.type == "variable_name" and _is_written(node):
                self._write(node, node)
            elif node.type == "word":
                self._variables_in(node)
            else:
                self.read(node)
        return None

    def _variables_in(self, word: Node) -> None:
        for name in _IN_ARITHMETIC.finditer(self.data, word.start_byte, word.end_byte):
            used = self.use(word, Want.DATA, spelling=decode(name[0]), skip=name.start() - word.start_byte)
            if name[1] or _is_written(word):
                self.update(used)


def _is_written(operand: Node) -> bool:
    operator = field(operand.parent, "operator") if operand.parent else None
    if operator is None or not _WRITING.fullmatch(operator.type):
        return False
    return operand.start_byte < operator.start_byte or operator.type in ("++", "--")


def _variables_set_by(command: str, words: list[str]) -> set[int]:
    """The positions of the arguments that name them."""
    if command == "getopts" or (command == "printf" and words[:1] == ["-v"]):
        return {1}
    if command not in _OPTIONS_WITH_VALUES:
        return set()
    options = (
        at for at, word in enumerate(words) if word.startswith("-") and word[-1] in _OPTIONS_WITH_VALUES[command]
    )
    return set(range(len(words))) - {at + 1 for at in options}


READERS = {"shell": ShellReader}
