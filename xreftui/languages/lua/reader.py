"""Reads Lua's statements.

Globals are bound in the file's scope, and its locals in a block within that. A member that is assigned to a table is
bound in an extension, whose `value` is that table.
"""

import re

from tree_sitter import Node

from xreftui.languages.lua.expressions import ExpressionReader
from xreftui.syntax import terms
from xreftui.syntax.reader import IncompleteNodeError, child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Defined, Special, Term
from xreftui.syntax.tree import NOWHERE, Sort, Trait, Want

_WRAPPER = re.compile(r"(?:\w+\.)*(?!(?:x?pcall|\w*(?:map|filter|find|sort)|create)\Z)\w+")
_CHAIN = re.compile(r"\w+(?:\.\w+)*")
_Key = tuple[int | None, str]  # a chain of names, such as `a.b`: the local that it starts at, and its text


class LuaReader(ExpressionReader):
    blocks = "block"
    loops = "while_statement"

    def read_file(self, root: Node) -> None:
        self._locals: dict[tuple[int, str], int] = {}  # the latest of each name in each scope
        self._tables: dict[_Key, int] = {}
        self._extensions: dict[_Key, int] = {}
        self._selves: dict[int, _Key] = {}  # for the body of each method, the table that it is defined in
        self._results: dict[int, Node] = {}  # the locals that a call initialises, each with that call
        with self.block():
            super().read_file(root)

    # Locals

    def _local(self, name: str) -> int | None:
        scope = self.scope
        while scope > 0:
            if at := self._locals.get((scope, name)):
                return at
            if (at := self.bound(name, scope)) and self.definitions[at].sort is Sort.PARAMETER:
                return at
            scope = self.scopes[scope].parent
        return None

    def _declare(self, name: Node, sort: Sort, whole: Node, visible_from: int) -> int:
        at = self._locals[self.scope, self.text(name)] = self.define(name, sort, whole, visible_from=visible_from)
        return at

    def on_variable_declaration(self, node: Node) -> Term:
        """Its values do not see the names that it declares."""
        if node.children[0].type == "global":
            return self.read_children(node)
        assignment = child_of_type(node, "assignment_statement") or node
        names = fields(nth(assignment, 0), "name")
        values = children(child_of_type(assignment, "expression_list"))
        declared = [self._define_local(name, values, position, node) for position, name in enumerate(names)]
        for extra in values[len(names) :]:
            self.read(extra)
        self._locals.update({(self.scope, self.definitions[at].name): at for at in declared})
        for name, at in zip(names, declared, strict=True):
            if isinstance(table := self.definitions[at].value, Defined) and self._is_table(table):
                self._tables[at, self.text(name)] = table.definition
            elif self.definitions[at].sort is Sort.VARIABLE and self.is_namesake(name, self.definitions[at].value):
                self.update(self.use(name))
        return None

    def _define_local(self, name: Node, values: list[Node], position: int, whole: Node) -> int:
        value = values[position] if position < len(values) else None
        is_function = value is not None and self._is_function(value)
        at = self.define(name, Sort.FUNCTION if is_function else Sort.VARIABLE, whole, visible_from=whole.end_byte)
        if value is None:
            self.initialise(at, _missing_value(values))
        elif is_function:
            self._read_function_value(at, value, None)
        else:
            with self.holding(at):
                self.initialise(at, read := self.read(value))
            self._name_table(read, self.text(name))
            if self._is_call(read):
                self._results[at] = value
        return at

    def _is_table(self, value: Term) -> bool:
        return isinstance(value, Defined) and self.definitions[value.definition].sort is Sort.TYPE

    def _is_call(self, value: Term) -> bool:
        return isinstance(value, int) and self.uses[value].arguments is not None

    def _name_table(self, value: Term, name: str) -> None:
        """So that `hooks.open` finds the `open` of `hooks = { open = ... }`."""
        if isinstance(value, Defined) and self._is_table(value):
            self.definitions[value.definition].prefix = f"{name}."

    # Functions

    def _is_function(self, value: Node) -> bool:
        """Outside any function, one that is wrapped counts too: `save = debounce(function() end)`."""
        while value.type == "function_call" and self.function == NOWHERE:
            callee, arguments = field(value, "name"), children(field(value, "arguments"))
            if not (callee and arguments and _WRAPPER.fullmatch(self.text(callee))):
                return False
            value = arguments[0]
        return value.type == "function_definition"

    def _read_function_value(self, at: int, value: Node, owner: Term) -> None:
        if value.type != "function_call":
            self.read_function(at, value, owner)
            return
        with self.inside(at):
            self.read(value)

    def on_function_declaration(self, node: Node) -> Term:
        name = required(node, "name")
        if node.children[0].type == "local":
            self.read_function(self._declare(name, Sort.FUNCTION, node, name.start_byte), node)
        else:
            self._assign_function(name, node, node)
        return None

    def _assign_function(self, target: Node, value: Node, whole: Node) -> None:
        table, name = self._parts_of(target)
        if name is None:
            raise IncompleteNodeError
        if table is None:
            self.read(field(target, "table"))
            self._read_function_value(self._define_function(name, whole, is_bare=name is target), value, None)
            return
        owner = self.read(table)
        at = self.define(name, Sort.FUNCTION, whole, scope=self._extension(table, owner), traits=Trait.VIRTUAL)
        self.definitions[at].prefix = self._prefix_of(table)
        self._selves[len(self.scopes)] = self._key(table)
        if target.type == "method_index_expression":
            self.read_function(at, value, owner, colon=name)
        else:
            self._read_function_value(at, value, owner)

    def _define_function(self, name: Node, whole: Node, *, is_bare: bool) -> int:
        """One that is assigned to a local is one symbol with it."""
        at = self._local(self.text(name)) if is_bare else None
        if at is None:
            return self.define(name, Sort.FUNCTION, whole, scope=0)
        local = self.definitions[at]
        if local.sort is Sort.VARIABLE and isinstance(local.value, terms.Null):
            local.traits |= Trait.DECLARATION
        return self.define(name, Sort.FUNCTION, whole, scope=local.scope, visible_from=local.visible_from)

    def on_return_statement(self, node: Node) -> Term:
        values = [self.read(value) for value in children(child_of_type(node, "expression_list"))]
        first = self.listed(values)[0] if values else terms.Null()
        if self.function != NOWHERE:
            self.returns(first)
        else:
            earlier = self.definitions[0].value
            self.definitions[0].value = first if earlier is None else terms.Either((earlier, first))
        return None

    # Assignments

    def on_assignment_statement(self, node: Node) -> Term:
        targets, values = children(nth(node, 0)), children(child_of_type(node, "expression_list"))
        for position, target in enumerate(targets):
            value = values[position] if position < len(values) else None
            if value and self._is_function(value) and self._can_name_function(target):
                self._assign_function(target, value, node)
            else:
                self._assign(target, self._read_stored(target, value) if value else _missing_value(values), node)
        for extra in values[len(targets) :]:
            self.read(extra)
        return None

    def _can_name_function(self, target: Node) -> bool:
        name = self._parts_of(target)[1]
        local = self._local(self.text(target)) if target.type == "identifier" else None
        return name is not None and not (local and self.definitions[local].sort is Sort.PARAMETER)

    def _read_stored(self, target: Node, value: Node) -> Term:
        left, operator = field(value, "left"), field(value, "operator")
        is_shared = target.type != "identifier" or not self._local(self.text(target))
        if is_shared and left and operator and operator.type == "or" and self.text(left) == self.text(target):
            self.read(left)  # `a = a or {}` adds only the table to what `a` may hold
            value = required(value, "right")
        read = self.read(value)
        self._name_table(read, self.text(target)[-100:])
        if is_shared and self._is_call(read):
            self._tables[self._key(target)] = table = self.new_table(value, read)
            return Special("made", (Defined(table), read))
        if isinstance(read, Defined) and self._is_table(read):
            self._tables[self._key(target)] = read.definition
        else:
            self._tables.pop(self._key(target), None)
        return read

    def _assign(self, target: Node, value: Term, whole: Node) -> None:
        """The first assignment in a file to a global, or to a member of a table, defines it too."""
        table, name = self._parts_of(target)
        if name is None:
            self.read(target)
            self.listed([value])
        elif table is not None:
            owner = self.read(table)
            scope = self._extension(table, owner)
            self.assign(self.member(owner, name), value, whole)
            if self.bound(self.text(name), scope) is None:
                at = self.define(name, Sort.FIELD, whole, scope=scope, value=terms.Null())
                self.definitions[at].prefix = self._prefix_of(table)
        elif name is target and self._local(self.text(name)):
            self._results.pop(self._local(self.text(name)) or 0, None)
            self.assign(self.use(name), value, whole)
        else:
            self.assign(self.use(name) if name is target else self.read(target), value, whole)
            if self.bound(self.text(name), 0) is None:
                self.define(name, Sort.VARIABLE, whole, scope=0, value=terms.Null())

    def _parts_of(self, target: Node) -> tuple[Node | None, Node | None]:
        """The table that is assigned to, unless that is `_G`, and the name, unless that is computed."""
        if target.type == "identifier":
            return None, target
        table, key = field(target, "table"), field(target, "field") or field(target, "method")
        if table is None or key is None:
            return None, None
        name = self.name_in(key) if target.type == "bracket_index_expression" else key
        return None if self.text(table) == "_G" else table, name

    # Tables

    def _key(self, chain: Node) -> _Key:
        """Equal for two chains that name one table. `self` stands for the table of its method."""
        text = self.text(chain)
        if not _CHAIN.fullmatch(text):
            return -chain.start_byte, ""
        local = self._local(first := text.partition(".")[0])
        if local and first == "self" and (own := self._selves.get(self.definitions[local].scope)):
            is_parameter = self.definitions[local].value is not None and self.definitions[local].sort is Sort.PARAMETER
            return (own[0], own[1] + text.removeprefix("self") + ":") if is_parameter else (local, text)
        return local, text

    def table_named(self, name: Node) -> int | None:
        local, text = key = self._key(name)
        if local in self._results and text == self.definitions[local].name:
            call = self.definitions[local].value
            self._tables[key] = self.new_table(self._results.pop(local), call)
            self.definitions[local].value = Special("made", (Defined(self._tables[key]), call))
        return self._tables.get(key)

    def _extension(self, table: Node, owner: Term) -> int:
        """The scope for the members that are assigned to a table. Other files see them, wherever they stand."""
        key = self._key(table)
        place = (known, "{}") if (known := self.table_named(table)) else key
        if place not in self._extensions:
            traits = Trait.UNBOUND | Trait.UNSPELLED
            at = self.define(table, Sort.EXTENSION, spelling="", scope=0, traits=traits)
            self.definitions[at].value, self.definitions[at].receiver = owner, Special("object", (owner,))
            self._extensions[place] = self.open_body(at)
        return self._extensions[place]

    def _prefix_of(self, table: Node) -> str:
        text = self._key(table)[1].removesuffix(":")
        return f"{text}." if text else ""

    # The flow of control

    def on_for_statement(self, node: Node) -> Term:
        clause = required(node, "clause")
        names = fields(child_of_type(clause, "variable_list") or clause, "name")
        for part in children(clause)[1:]:
            self.read(part)
        with self.block(), self.branch(node, is_loop=True):
            for name in names:
                self._declare(name, Sort.VARIABLE, name, clause.end_byte)
            return self.read(field(node, "body"))

    def on_repeat_statement(self, node: Node) -> Term:
        """Its condition sees the locals of its body."""
        with self.block(), self.branch(node, is_loop=True):
            for part in (*children(field(node, "body")), field(node, "condition")):
                self.read(part)
        return None

    def on_goto_statement(self, node: Node) -> Term:
        self.use(nth(node, 0), Want.MACRO)
        return None

    def on_label_statement(self, node: Node) -> Term:
        self.define(nth(node, 0), Sort.OTHER, traits=Trait.UNBOUND)
        return None


def _missing_value(values: list[Node]) -> Term:
    """For a name beyond the last value. A call and `...` may give several."""
    return None if values and values[-1].type in ("function_call", "vararg_expression") else terms.Null()


READERS = {"lua": LuaReader}
