"""Reads Python's definitions and assignments."""

import re
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.python.control import ControlReader
from xreftui.languages.python.expressions import element_of
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field, fields, nth, required
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import NOWHERE, Link, Sort, Trait, Want

HAS_ALL = Trait.SPARE  # of a module: its `__all__` is written out, so that the names which it lists are EXPORTED

_PROPERTY = re.compile(r"\w*property|[sg]etter|deleter|reify", re.IGNORECASE)
_TYPE_VARIABLE = re.compile(r"(?:\w+\.)?(?:TypeVar|ParamSpec|TypeVarTuple)\(")
_PATTERNS = ("pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list")
_DOCUMENTED_PARAMETER = re.compile(rb"^[ \t]*:(?:param|type) (?:[^:\n]* )?\**(\w+):", re.MULTILINE)


class PythonReader(ControlReader):
    @cached_property
    def _outer_names(self) -> set[tuple[int, str]]:
        """Those that `global` or `nonlocal` has named, each with its scope."""
        return set()

    @cached_property
    def _selves(self) -> dict[int, str]:
        """The name of each method's first parameter."""
        return {}

    @cached_property
    def _own_objects(self) -> set[tuple[int, str]]:
        """The variables, each with its method, that so far hold only an object of the class of `self`."""
        return set()

    def read_file(self, root: Node) -> None:
        self._listed_in_all: list[str] = []
        self._globals: list[Node] = []
        super().read_file(root)
        self._prefer_declared_members()
        for name in self._globals:  # a function may be the only one to assign to it
            if self.bound(self.text(name), 0) is None:
                self.define(name, Sort.VARIABLE, value=terms.Null(), scope=0)
        if self._listed_in_all and self.data.count(b"__all__") == 1:
            self.definitions[0].traits |= HAS_ALL
        listed = set(self._listed_in_all)
        for definition in self.definitions:
            if definition.scope == 0 and definition.name in listed:
                definition.traits |= Trait.EXPORTED

    def _prefer_declared_members(self) -> None:
        """`self.size = 0` defines no field in a class whose body has a `size`, such as a property further down."""
        declared = {(d.scope, d.name) for d in self.definitions if not d.traits & Trait.IMPLIED}
        for definition in self.definitions:
            is_implied = definition.traits & Trait.IMPLIED and definition.type is None
            if is_implied and (definition.scope, definition.name) in declared:
                definition.name, definition.sort, definition.traits = "", Sort.OTHER, Trait.UNBOUND | Trait.UNSPELLED

    def on_expression_statement(self, node: Node) -> Term:
        if node.child_count == 1 and node.children[0].type == "string":
            return self.string(node.children[0], Kind.COMMENT)
        if self.data.startswith((b"__all__.append(", b"__all__.extend("), node.start_byte) and self.scope == 0:
            call = nth(node, 0)
            listed = required(call, "arguments")
            self.read(field(call, "function"))
            self._read_all(child_of_type(listed, "list", "tuple") or listed)
            return None
        return self.read_children(node)

    # Functions and classes

    def on_decorated_definition(self, node: Node) -> Term:
        definition = required(node, "definition")
        decorators = [nth(child, 0) for child in children(node) if child.type == "decorator"]
        read = self._function if definition.type == "function_definition" else self._class
        return read(definition, node, decorators)

    def on_function_definition(self, node: Node) -> Term:
        return self._function(node, node, [])

    def on_class_definition(self, node: Node) -> Term:
        return self._class(node, node, [])

    def _function(self, node: Node, whole: Node, decorators: list[Node]) -> Term:
        name, outer = required(node, "name"), self.scope
        words = [self.text(decorator).partition("(")[0].rpartition(".")[2] for decorator in decorators]
        at = self.define(name, Sort.FUNCTION, whole, traits=Trait.ASYNC if child_of_type(node, "async") else 0)
        with self.inside(at) as function:
            is_method = bool(function.traits & Trait.METHOD)
            function.traits |= _method_traits(function.name, words) if is_method else 0
            function.traits |= Trait.DECLARATION if "overload" in words else 0
            self._decorate(at, decorators, outer)
            # A signature is evaluated around its function, whose parameters so do not hide the names in it.
            self._signature_scope = self.scope if self._read_type_parameters(node) else outer
            with self.in_scope(self._signature_scope):
                function.type = self.read_type(field(node, "return_type"))
            self.read_parameters(field(node, "parameters"), has_self=is_method and "staticmethod" not in words)
            if function.type is not None and self._returns_class_of_self(node):
                function.type = terms.Own(self.scope)
            self._read_documented_parameters(field(node, "body"))
            self.read_body(field(node, "body"))
        return None

    def _returns_class_of_self(self, node: Node) -> bool:
        """`def copy(self: T) -> T` and `def make(cls: type[T]) -> T` say what `Self` does."""
        first = next(iter(children(field(node, "parameters"))), None)
        written = field(first, "type") if first and self.function in self._selves else None
        returned = self.text(required(node, "return_type")).strip("'\"")
        pattern = rf"\W?(?:(?:\w+\.)?[Tt]ype\[\W?)?{re.escape(returned)}\W*"
        return written is not None and returned.isidentifier() and bool(re.fullmatch(pattern, self.text(written)))

    def _read_documented_parameters(self, body: Node | None) -> None:
        first = body.named_child(0) if body and body.named_child_count else None
        if first is None or not child_of_type(first, "string"):
            return
        for entry in _DOCUMENTED_PARAMETER.finditer(self.data[first.start_byte : first.end_byte]):
            if self.bound(name := decode(entry[1])) is not None:
                self.uses[self.use(first, spelling=name, skip=entry.start(1))].kind = Kind.COMMENT

    def _decorate(self, at: int, decorators: list[Node], outer: int) -> None:
        with self.in_scope(outer):
            self.definitions[at].annotations = tuple(self.read(decorator) for decorator in decorators)
        for decorator in self.definitions[at].annotations:
            if isinstance(decorator, int):
                self.uses[decorator].is_annotation = True

    def _read_type_parameters(self, node: Node) -> bool:
        listed = children(field(node, "type_parameters"))
        for written in (nth(parameter, 0) for parameter in listed):
            is_bounded = written.type == "constrained_type"
            name = written if written.type == "identifier" else nth(written, 0)
            at = self.type_parameter(name if name.type == "identifier" else nth(name, 0))
            self.definitions[at].bases = (self.read_type(nth(written, 1)),) if is_bounded else ()
        return bool(listed)

    def read_parameters(self, parameters: Node | None, *, has_self: bool) -> None:
        is_lambda = parameters is None or parameters.type == "lambda_parameters"
        outer, by_label = self.scopes[self.scope].parent if is_lambda else self._signature_scope, 0
        for node in children(parameters) if parameters else ():
            named = field(node, "name") or (nth(node, 0) if node.type == "typed_parameter" else node)
            with self.in_scope(outer):
                type_ = self.read_type(field(node, "type"))
                self.read(field(node, "value"))
            traits = by_label | (Trait.OPTIONAL if field(node, "value") else 0)
            if named.type in ("list_splat_pattern", "dictionary_splat_pattern", "keyword_separator"):
                traits |= Trait.VARIADIC | (Trait.LABEL_ONLY if named.type == "dictionary_splat_pattern" else 0)
                named, by_label, has_self = next(iter(children(named)), named), Trait.LABEL_ONLY, False
            if named.type == "identifier" and has_self:
                self._define_self(named)
            elif named.type == "identifier":
                self.parameter(named, type=type_, traits=traits)
            has_self = False

    def _define_self(self, name: Node) -> None:
        own: Term = terms.Own(self.scope)
        if self.definitions[self.function].traits & Trait.STATIC:
            own = Special("class", (own,))
        self._selves[self.function] = self.text(name)
        self.define(name, Sort.PARAMETER, value=own)

    def _class(self, node: Node, whole: Node, decorators: list[Node]) -> Term:
        outer, at = self.scope, self.define(required(node, "name"), Sort.TYPE, whole)
        with self.inside(at) as cls:
            self._decorate(at, decorators, outer)
            self._read_type_parameters(node)
            for base in children(field(node, "superclasses")):
                if base.type == "keyword_argument":
                    self._read_class_keyword(at, base)
                    continue
                self.derive(at, [self.read_type(base)])
                if re.match(r"(?:\w+\.)?Protocol\b", self.text(base)):
                    cls.traits |= Trait.INTERFACE
            self.read(field(node, "body"))
        return None

    def _read_class_keyword(self, cls: int, keyword: Node) -> None:
        """It is passed to the `__init_subclass__` of some base, or to the metaclass."""
        name, value = required(keyword, "name"), self.read(field(keyword, "value"))
        if self.text(name) == "metaclass":
            self.definitions[cls].expected = value
        else:
            self.label(name, None, value)

    def on_type_alias_statement(self, node: Node) -> Term:
        head = nth(required(node, "left"), 0)
        at = self.define(head if head.type == "identifier" else nth(head, 0), Sort.ALIAS, node)
        with self.inside(at) as alias:
            for parameter in children(child_of_type(head, "type_parameter")):
                name = nth(parameter, 0)
                self.type_parameter(name) if name.type == "identifier" else self.read_type(name)
            alias.type = self.read_type(field(node, "right"))
        return None

    def on_return_statement(self, node: Node) -> Term:
        returned = children(node)
        value = self.first_child(node) if returned else terms.Null()
        self.returns(terms.Own(self.scope) if returned and self._is_of_own_class(returned[0]) else value)
        return None

    def _is_of_own_class(self, value: Node) -> bool:
        """Whether it is `self`, or is made by calling the class of `self`, whichever subclass that is."""
        if (own := self._selves.get(self.function)) is None:
            return False
        if value.type == "identifier" and (self.function, self.text(value)) in self._own_objects:
            return True
        callee = field(value, "function") if value.type == "call" else None
        if self.definitions[self.function].traits & Trait.STATIC:
            return callee is not None and self.text(callee) == own
        return self.text(callee) in (f"type({own})", f"{own}.__class__") if callee else self.text(value) == own

    # Assignments

    def on_assignment(self, node: Node) -> Term:
        target, right, annotation = required(node, "left"), field(node, "right"), field(node, "type")
        if target.type == "identifier" and right and self._define_by_value(target, right, node):
            return None
        type_ = self.read_type(annotation)
        is_bare = annotation is not None and self.text(annotation).rpartition(".")[2] in ("Final", "ClassVar")
        if target.type == "identifier" and self._is_new(target, is_declared=annotation is not None):
            at = self._define_variable(target, node, None if is_bare else type_)
            if right and self._is_of_own_class(right):
                self._own_objects.add((self.function, self.text(target)))
            with self.holding(at):
                self.initialise(at, value := self.read(right))
            return value
        value = self.read(right)
        if target.type == "attribute":
            self._bind_attribute(target, value, node, None if is_bare else type_)
        else:
            self.bind(target, value, node)
        return value

    def _define_by_value(self, name: Node, right: Node, whole: Node) -> bool:
        """Some assignments define what is no variable."""
        text, annotation = (
            self.data[right.start_byte : right.start_byte + 40].decode(errors="replace"),
            field(whole, "type"),
        )
        if right.type == "lambda" and self._is_new(name, is_declared=False) and not annotation:
            self.read_lambda(self.define(name, Sort.FUNCTION, whole), right)
        elif annotation and self.text(annotation).endswith("TypeAlias"):
            self.read_type(annotation)
            self.define(name, Sort.ALIAS, whole, type=self.read_type(right))
        elif right.type == "call" and _TYPE_VARIABLE.match(text):
            at = self.define(name, Sort.TYPE_PARAMETER, whole)
            self.read(field(right, "function"))
            for position, argument in enumerate(children(field(right, "arguments"))):
                if position == 0 and (content := self._name_in(argument)):
                    self.use(content)
                elif argument.type == "keyword_argument" and self.text(argument).startswith("bound"):
                    self.definitions[at].bases = (self.read_type(field(argument, "value")),)
                else:
                    self.read(field(argument, "value") if argument.type == "keyword_argument" else argument)
        elif self.text(name) == "__all__" and self.scope == 0 and right.type in ("list", "tuple"):
            self.define(name, Sort.VARIABLE, whole)
            self._read_all(right)
        elif self.text(name) in ("__slots__", "__match_args__") and right.type in ("list", "tuple"):
            self._define_variable(name, whole)
            self._read_members_listed(right)
        else:
            return False
        return True

    def _name_in(self, string: Node) -> Node | None:
        content = child_of_type(string, "string_content") if string.type == "string" else None
        return content if content and string.named_child_count == 3 and self.text(content).isidentifier() else None

    def _read_members_listed(self, listed: Node) -> None:
        """Each string in `__slots__` or `__match_args__` names a field."""
        for item in children(listed):
            if content := self._name_in(item):
                self.member(terms.Own(self.scope), content, link=Link.SCOPE)
            else:
                self.read(item)

    def _read_all(self, listed: Node) -> None:
        """Each string in `__all__` names a definition of the module."""
        for item in children(listed):
            if content := self._name_in(item):
                self.mark_import(self.member(terms.Defined(0), content, Want.ANY))
                self._listed_in_all.append(self.text(content))
            else:
                self.read(item)

    def on_augmented_assignment(self, node: Node) -> Term:
        target, right = required(node, "left"), required(node, "right")
        written = self.read(target)
        self.update(written)
        self.fill(written)
        is_all = self.text(target) == "__all__" and right.type in ("list", "tuple")
        self._read_all(right) if is_all else self.read(right)
        return None

    def on_named_expression(self, node: Node) -> Term:
        name, value = required(node, "name"), self.read(field(node, "value"))
        scope = self.scope
        while self.scopes[scope].owner == NOWHERE:  # it binds outside any comprehension
            scope = self.scopes[scope].parent
        with self.in_scope(scope):
            self.bind(name, value, node)
        return value

    def on_global_statement(self, node: Node) -> Term:
        for name in children(node):
            self._outer_names.add((self.scope, self.text(name)))
            self.use(name)
            if node.type == "global_statement":
                self._globals.append(name)
        return None

    on_nonlocal_statement = on_global_statement

    def on_delete_statement(self, node: Node) -> Term:
        for target in children(node):
            self.update(self.read(target))
        return None

    def _is_new(self, name: Node, *, is_declared: bool) -> bool:
        """The first assignment in a scope defines a variable, and so does any with an annotation."""
        text = self.text(name)
        earlier = self.bound(text)
        is_first = earlier is None or bool(self.definitions[earlier].traits & Trait.IMPLIED)
        return (self.scope, text) not in self._outer_names and (is_first or is_declared)

    def _define_variable(self, name: Node, whole: Node, type_: Term = None) -> int:
        owner = self.scopes[self.scope].owner
        if owner != NOWHERE and self.definitions[owner].sort is Sort.TYPE:
            return self.define(name, Sort.FIELD, whole, type=type_, traits=Trait.VIRTUAL)
        return self.define(name, Sort.VARIABLE, whole, type=type_)

    def bind(self, target: Node, value: Term, whole: Node) -> None:
        if target.type == "identifier" and self._is_new(target, is_declared=False):
            self.initialise(self._define_variable(target, target), value)
        elif target.type == "identifier":
            self.assign(self.use(target), value, whole)
            self._own_objects.discard((self.function, self.text(target)))
        elif target.type == "attribute":
            self._bind_attribute(target, value, whole, None)
        elif target.type in _PATTERNS:
            self._unpack(children(target), value, whole)
        elif target.type in ("parenthesized_expression", "as_pattern_target"):
            self.bind(nth(target, 0), value, whole)
        elif target.type == "subscript":
            self.fill(container := self.read(field(target, "value")))
            self.update(container)
            for index in fields(target, "subscript"):
                self.read(index)
        else:
            self.read(target)

    def _unpack(self, targets: list[Node], value: Term, whole: Node) -> None:
        shift = 0
        for position, target in enumerate(targets):
            if target.type in ("list_splat_pattern", "list_splat"):
                self.bind(nth(target, 0), terms.Builtin("list", (terms.TypeOf(element_of(value)),)), whole)
                shift = len(targets)
            else:
                item = terms.Item(value, position - shift, element_of(value))
                self.bind(target, Special("unpacked", (item,)), whole)

    def _bind_attribute(self, target: Node, value: Term, whole: Node, type_: Term) -> None:
        """The first assignment to `self.name` defines a field too."""
        name, written = required(target, "attribute"), self.on_attribute(target)
        self.assign(written, value, whole)
        if whole.type == "assignment" and not isinstance(value, terms.Null):
            self.narrow(written, whole.end_byte + 1, self.until, Special("stored", (written, value)))
        if self.text(required(target, "object")) == self._selves.get(self.function):
            scope = self.definitions[self.function].scope
            if self.bound(self.text(name), scope) is None or type_ is not None:
                traits = Trait.IMPLIED | Trait.VIRTUAL
                self.define(name, Sort.FIELD, whole, traits=traits, type=type_, value=terms.Null(), scope=scope)


def _method_traits(name: str, decorators: list[str]) -> int:
    traits: int = Trait.CONSTRUCTOR if name == "__init__" else Trait.VIRTUAL
    is_of_class = name in ("__new__", "__init_subclass__", "__class_getitem__")
    if is_of_class or "staticmethod" in decorators or "classmethod" in decorators:
        traits |= Trait.STATIC
    if any(_PROPERTY.fullmatch(decorator) for decorator in decorators):
        traits |= Trait.PROPERTY
    return traits | (Trait.OVERRIDES if "override" in decorators else 0)


READERS = {"python": PythonReader}
