"""Reads C and C++: the file without its function bodies, and then each body that is asked about.

That is quicker than one parse, and a macro that the grammar cannot follow spoils at most the body it is in.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from xreftui.checkout.syntax import c_heads
from xreftui.checkout.syntax.c_heads import Head
from xreftui.checkout.syntax.c_macros import ARGUMENTS
from xreftui.checkout.syntax.c_text import CText, Spans
from xreftui.checkout.syntax.facts import Mention
from xreftui.checkout.syntax.grammars import CPP, Grammar
from xreftui.checkout.syntax.reader import Found, Reader, Span, ancestors
from xreftui.model.reference import Kind, decode

_DEFINE = re.compile(rb"#[ \t]*define[\s\\]+")
_INCLUDE = re.compile(rb"#[ \t]*(?:include|import)\s*<")
_CALLED = re.compile(rb"[\s\\]*+\(")
_ARGUMENTS = re.compile(rb"\s*+(%b)(\s*+\()?" % ARGUMENTS)
_PARAMETER = re.compile(rb"\s*+\(\s*+\w++ \*++\w++\s*+[,)]")
_OPERATOR = re.compile(rb"\boperator\b")
_LOCAL_CLASS = re.compile(rb"(?:struct|class)\s[^;(){}=*]*+\{")
_CANNOT_DECLARE = re.compile(rb"(?:[.;{}(=!?+|<)]|->|\breturn)\s*\Z")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NOT_A_TYPE = re.compile(rb"(?:\s++|(?:static|inline|extern)\b)*+")
_CAPITALS = re.compile(r"_*[A-Z][A-Z0-9]*(?:_\w*|[A-Z0-9]+)")
_MANY_BODIES = 2000  # the parser scans its list of ranges at each step back; past this, reading blanks is quicker
_DECLARING = ("declaration", "field_declaration", "function_definition")
_WRAPPING = ("pointer_declarator", "reference_declarator", "array_declarator", "function_declarator")


class CReader(Reader):
    def __init__(self, grammar: Grammar, data: bytes) -> None:
        super().__init__(grammar, data)
        self._text = CText(data)
        self._dropped = Spans(sorted(self._text.dropped, key=lambda span: span[1]))
        self._blocks = Spans(c_heads.find_blocks(self._text.code))
        self._outline, between = c_heads.outline(self._text.code, self._blocks.spans)
        self._root, self._end = self.parse(self._outline, between if len(between) < _MANY_BODIES else [(0, len(data))])
        self._bodies: dict[Span, Node | None] = {}
        self._owners: dict[Span, Found] = {}  # body -> its function
        self._with_classes: set[Span] = set()  # bodies that define a class
        self._heads: dict[int, tuple[Head, bool]] = {}  # the end of a function's name -> (its head, named by a macro)
        self.functions = []
        self.broken = [span for span in self._text.dropped if b"{" in self._text.bare[slice(*span)]]
        self._find_functions()

    def _find_functions(self) -> None:
        parsed = {}
        for node, body in self._definitions(self._root, self._outline):
            if head := self._parsed_head(node, body):
                parsed[body.start_byte] = head, body.end_byte
        previous, place = None, 0  # the last outer function, and where it is in `functions`
        for block in self._blocks.spans:
            start, end = block
            head, last = parsed.pop(start, (None, end))
            if self._outline[end - 1] != ord("}"):
                self.broken.append((c_heads.head_start(self._outline, start), end))
            elif not head and previous and c_heads.continues_function(self._outline, previous.end):
                previous = self._owners[block] = previous._replace(end=end)
                self.functions[place] = previous
            elif head := head or self._written_head(block):
                place = len(self.functions)
                previous = self._owners[block] = self._add(
                    self._outline, head, max(last, end), self._scope_at(head.name)
                )
                self._find_local_functions(block)
        for head, end in parsed.values():
            self._add(self._outline, head, end, self._scope_at(head.name))

    def _written_head(self, block: Span) -> Head | None:
        start = c_heads.head_start(self._outline, block[0])
        text = self._outline[start : block[0]]
        if c_heads.is_stray_statement(text) or not text.strip():
            self.broken.append((self.functions[-1].end if self.functions else 0, block[1]))
            return None
        return c_heads.read_head(self._outline, start, block[0]) if c_heads.is_function_head(text) else None

    def _find_local_functions(self, block: Span) -> None:
        if self.grammar is CPP and _LOCAL_CLASS.search(self._text.code, *block) and (root := self._body(block)):
            self._with_classes.add(block)
            for node, body in self._definitions(root, self._text.code):
                in_class = node.parent and node.parent.type == "field_declaration_list"
                if in_class and (head := self._parsed_head(node, body)):
                    scope = [self._owners[block].qualified, *self._scope(node, namespaces=False)]
                    self._add(self._text.code, head, body.end_byte, scope)

    @staticmethod
    def _definitions(root: Node, code: bytes) -> Iterator[tuple[Node, Node]]:
        """Each function definition that has a body, with that body."""
        stack = [root]
        while stack:
            node = stack.pop()
            if code.find(b"{", node.start_byte, node.end_byte) < 0:
                continue
            children = node.named_children
            if node.type == "function_definition" and children[-1].type == "compound_statement":
                yield node, children[-1]
            stack += children

    def _parsed_head(self, definition: Node, body: Node) -> Head | None:
        """None unless the grammar read the head cleanly, as a name with parameters."""
        if any(child.has_error for child in definition.children if child != body):
            return None
        node, has_parameters = definition.child_by_field_name("declarator"), False
        while node and node.type.endswith("declarator"):
            has_parameters |= node.type == "function_declarator"
            node = node.child_by_field_name("declarator") or next(iter(node.named_children), None)
        # A conversion, `operator unsigned()`, can pass for the function `unsigned`.
        if not node or not has_parameters or _OPERATOR.search(self.data, definition.start_byte, node.start_byte):
            return None
        name = node
        while inner := name.child_by_field_name("name"):
            name = inner
        return Head(node.start_byte, name.start_byte, name.end_byte)

    def _add(self, code: bytes, head: Head, end: int, scope: list[str]) -> Found:
        start = c_heads.statement_start(code, head.qualifiers)
        name = re.sub(r"\s+(?!\w)|(?<!\w)\s+", "", " ".join(decode(code[head.name : head.end]).split()))
        qualifiers = _parts(decode(code[head.qualifiers : head.name]))
        call = _ARGUMENTS.match(code, head.end)
        untyped = not qualifiers and scope[-1:] != [name] and _NOT_A_TYPE.fullmatch(code, start, head.name)
        # `SYSCALL_DEFINE3(open, ...) {` and `int PREFIXED(open)(...) {`: only the macro knows the real name.
        by_macro = bool(
            call and not name.startswith("operator") and (call[2] or (untyped and _CAPITALS.fullmatch(name)))
        )
        if call and by_macro:
            name += _telling_arguments(decode(self.data[slice(*call.span(1))]))
        found = Found(name, "::".join([*scope, *qualifiers, name]), start, end, head.name)
        self.functions.append(found)
        self._heads[head.end] = head, by_macro
        return found

    def _scope_at(self, offset: int) -> list[str]:
        node = self._root.descendant_for_byte_range(offset, offset + 1) if self.grammar is CPP else None
        return self._scope(node, namespaces=False) if node else []

    def _scope(self, node: Node, *, namespaces: bool) -> list[str]:
        """The classes whose bodies hold `node`, outermost first. A friend is not of its class."""
        names: list[str] = []
        inner, is_friend = node, False
        for outer in ancestors(node):
            is_friend |= outer.type == "friend_declaration"
            encloses = outer.type in self.grammar.classes and not is_friend
            if encloses or (namespaces and outer.type in self.grammar.namespaces):
                name = outer.child_by_field_name("name")
                if name and name != inner:
                    names[:0] = _parts(self.text(name))
            inner = outer
        return names

    def _body(self, block: Span) -> Node | None:
        if block not in self._bodies:
            root, end = self.parse(self._text.code, [block])
            self._bodies[block] = root if end == block[1] else None
        return self._bodies[block]

    def mention(self, name: str, start: int, end: int) -> Mention:
        if kind := self._text.literal_at(start):
            return Mention(name, kind)
        # What holds wherever the name is not being declared.
        used = Mention(name, Kind.CALL if _CALLED.match(self._text.bare, end) else Kind.REFERENCE)
        if directive := self._text.directives.around(start):
            if (define := _DEFINE.match(self._text.bare, directive[0])) and define.end() == start:
                return Mention(name, Kind.DEFINITION)
            return Mention(name, Kind.STRING) if _INCLUDE.match(self._text.bare, directive[0]) else used
        block = self._blocks.around(start)
        if self._text.code[start] == ord(" "):
            return Mention(name, Kind.DEFINITION) if self._is_other_head(name, start) else used
        if not block and self._outline[start] == ord(" "):
            return used
        if block and (block not in self._owners or self._is_plain_use(block, start, used)):
            return used
        root = self._body(block) if block else self._root if end <= self._end else None
        node = root and root.named_descendant_for_byte_range(start, end)
        return self._read(used, node, end, block) if node else Mention(name, Kind.UNKNOWN)

    def _is_other_head(self, name: str, start: int) -> bool:
        """Whether a dropped `#else` branch has here its own head for the function `name`."""
        line = self.data.rfind(b"\n", 0, start) + 1
        return not self.data[line : line + 1].isspace() and any(
            found.name == name and found.start < start < found.end for found in self.functions
        )

    def _is_plain_use(self, block: Span, start: int, used: Mention) -> bool:
        """Most mentions are calls such as `x.name(` or `= name(`, which are not worth the parse of a body."""
        before = self._text.code[max(block[0], start - 80) : start].rstrip()[-8:]
        return used.role is Kind.CALL and bool(_CANNOT_DECLARE.search(before)) and block not in self._with_classes

    def _read(self, used: Mention, node: Node, end: int, block: Span | None) -> Mention:
        head, by_macro = self._heads.get(end, (None, False))
        if by_macro or (node.parent and node.parent.type == "destructor_name"):
            return used if by_macro else used._replace(role=Kind.REFERENCE)
        passed, parent, slot = self.climb(node)
        role = Kind.DEFINITION if head else self.grammar.roles.get(slot, Kind.REFERENCE)
        if not parent or role is Kind.REFERENCE:
            return used._replace(role=Kind.REFERENCE) if slot == "field_initializer" else used
        if role is Kind.DEFINITION and not head:
            role = self._declared(passed, parent, block) or used.role
        if role not in (Kind.DEFINITION, Kind.DECLARATION):
            return used._replace(role=role)
        written = next((outer for outer in reversed(passed) if outer.type == "qualified_identifier"), node)
        qualifiers = _parts(decode(self.data[head.qualifiers if head else written.start_byte : node.start_byte]))
        outer = [self._owners[block].name] if block else []
        scope = (*outer, *self._scope(passed[-1], namespaces=True), *qualifiers)
        if parent.type in self.grammar.classes:
            return Mention(used.name, role, scope, self._bases(parent))
        declarator = self._function_declarator(passed)
        if not declarator and not head:
            is_local = parent.type.endswith("parameter_declaration") or bool(block)
            return Mention(used.name, role, scope, is_local=is_local and parent.type != "field_declaration")
        if block and parent.type == "declaration" and role is Kind.DEFINITION:
            return Mention(used.name, role, scope, is_local=True)
        function = Mention(used.name, role, scope, is_method=bool(qualifiers), arity=self.arity(declarator))
        owner = next((a for a in ancestors(node) if a.type in (*self.grammar.classes, "friend_declaration")), None)
        if not owner or owner.type == "friend_declaration":
            return function
        overrides = bool(declarator and any(child.type == "virtual_specifier" for child in declarator.children))
        virtual = overrides or any(child.type == "virtual" for child in parent.children)
        return function._replace(bases=self._bases(owner), is_method=True, virtual=virtual, overrides=overrides)

    def _declared(self, passed: list[Node], parent: Node, block: Span | None) -> Kind | None:
        """What the grammar takes for a definition really is. None where it has misread a use."""
        if parent.type.endswith("_specifier"):
            if parent.child_by_field_name("body"):
                return Kind.DEFINITION
            alone = self._text.code[parent.end_byte : parent.end_byte + 80].lstrip().startswith(b";")
            return Kind.DECLARATION if alone else Kind.REFERENCE
        type_ = parent.child_by_field_name("type")
        if block and (parent.has_error or (type_ and type_.type == "macro_type_specifier")):
            return None  # `for_each(x) name = 1;`
        declarator = self._function_declarator(passed)
        if not declarator and len(passed) > 1 and passed[1].type == "parenthesized_declarator":
            return None  # `EXPORT(name);`
        if parent.type.endswith("parameter_declaration"):
            owner = next((outer for outer in ancestors(parent) if outer.type in _DECLARING), None)
            in_prototype = not block and not (owner and owner.type == "function_definition")
            return Kind.DECLARATION if in_prototype else Kind.DEFINITION
        if parent.type not in _DECLARING:
            return Kind.DEFINITION
        is_extern = any(child.text == b"extern" for child in parent.children if child.type == "storage_class_specifier")
        if not declarator:
            return Kind.DECLARATION if is_extern and passed[-1].type != "init_declarator" else Kind.DEFINITION
        if parent.type == "function_definition":  # with no body: `= default`, `= delete`, `= 0`
            last = parent.named_children[-1].type
            if last == "compound_statement":
                return None if block else Kind.DECLARATION  # a real definition has a head; this ran into other code
            return Kind.DEFINITION if last.endswith("method_clause") else Kind.DECLARATION
        name = self.text(passed[0])
        if (
            not type_
            and not name.startswith("operator")
            and self._scope(parent, namespaces=False)[-1:] != [name.lstrip("~")]
        ):
            return None  # `REGISTER(x);`
        is_variable = block and self.grammar is CPP and parent.type == "declaration" and not is_extern
        return Kind.DEFINITION if is_variable else Kind.DECLARATION  # in a body, `Lock name(mutex);`

    def _function_declarator(self, passed: list[Node]) -> Node | None:
        """The declarator that makes the name a function, rather than a pointer to one or an array of them."""
        innermost = next((node for node in passed if node.type in _WRAPPING), None)
        if innermost and innermost.type == "function_declarator":
            return innermost
        # The grammar can take `int f(T *a, int (*b)(T *c));` for a variable that is initialised with products.
        is_prototype = passed[-1].type == "init_declarator" and _PARAMETER.match(self._text.code, passed[0].end_byte)
        return passed[-1] if is_prototype else None

    def _bases(self, owner: Node) -> tuple[str, ...]:
        clause = next((child for child in owner.children if child.type == "base_class_clause"), None)
        bases = [child for child in clause.named_children if child.type != "access_specifier"] if clause else []
        return tuple(part for base in bases for part in _parts(self.text(base))[-1:])


def _parts(qualified: str) -> list[str]:
    """`a::Pool<T>::` -> a, Pool."""
    count = 1
    while count:
        qualified, count = _TEMPLATE_ARGUMENTS.subn("", qualified)
    return re.findall(r"[\w$]+", qualified)


def _telling_arguments(call: str) -> str:
    """`(Suite, Case)` whole; of a longer list, which goes on to parameters, the first."""
    arguments = [" ".join(argument.split()) for argument in call[1:-1].split(",")]
    both = len(arguments) == 2 and arguments[1].isidentifier()
    return f"({', '.join(arguments[: 2 if both else 1])})"
