"""The steps by which a language's reader notes what it meets. It keeps track of the scope that the reader is in."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from tree_sitter import Node

from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import (
    NOWHERE,
    Access,
    Definition,
    Flow,
    Link,
    Narrowing,
    Scope,
    Sort,
    Trait,
    Tree,
    Use,
    Want,
)

_QUALIFYING = (Sort.TYPE, Sort.FUNCTION, Sort.EXTENSION)
_LONGEST_PREFIX = 500


class Builder:
    separator = "."  # between the parts of a qualified name
    has_target_typing = False  # what a call's result is given as tells the type arguments that its own arguments do not

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.scopes = [Scope(NOWHERE, 0)]
        self.definitions = [Definition("", Sort.MODULE, NOWHERE, 0, traits=Trait.UNSPELLED, body=0)]
        self.uses: list[Use] = []
        self.literals: list[tuple[int, int, Kind]] = []  # comments and strings, by their offsets
        self.deep: list[Term] = []
        # Where the reader is.
        self.scope = 0
        self.offset = 0  # of the node whose rule is running
        self.holder = NOWHERE
        self.function = NOWHERE  # the innermost one, be it a lambda
        self.until = len(data)  # the end of the innermost branch
        self._spans = [(0, len(data))]  # of the definitions
        self._bound: dict[tuple[int, str], int] = {}  # the first definition of each name in each scope
        self._returned: dict[int, list[Term]] = {}
        self._modules: dict[tuple[int, str], terms.ModuleNamed] = {}  # by offset and spelling
        self._loops: list[tuple[int, int]] = []
        self._narrowings: list[Narrowing] = []

    def text(self, node: Node) -> str:
        return decode(self.data[node.start_byte : node.end_byte])

    # Definitions and scopes

    def define(
        self,
        name: Node,
        sort: Sort,
        whole: Node | None = None,
        *,
        traits: int = 0,
        type: Term = None,
        value: Term = None,
        scope: int | None = None,
        spelling: str | None = None,
        skip: int = 0,
        visible_from: int = 0,
    ) -> int:
        """Bind a name in `scope`, or else in the current one. `whole` is all of the definition's text.

        With `spelling`, that is the name, and the node gives only its place. `skip` bytes of the node, such as a quote
        or a `$`, are no part of the name.
        """
        at, scope = len(self.definitions), self.scope if scope is None else scope
        text = self.text(name)[skip:] if spelling is None else spelling
        definition = Definition(text, sort, scope, name.start_byte + skip, traits=traits, type=type, value=value)
        definition.visible_from = visible_from
        owner = self.scopes[scope].owner
        if sort is Sort.FUNCTION and text and owner > 0 and self.definitions[owner].sort in (Sort.TYPE, Sort.EXTENSION):
            definition.traits |= Trait.METHOD
        if text and sort not in (Sort.PARAMETER, Sort.TYPE_PARAMETER, Sort.IMPORT):
            definition.prefix = self._prefix(scope)
        self.definitions.append(definition)
        span = whole or name
        self._spans.append((min(span.start_byte, name.start_byte), max(span.end_byte, name.end_byte)))
        self._bound.setdefault((scope, text), at)
        self.initialise(at, value)
        return at

    def anonymous(self, node: Node, sort: Sort, *, traits: int = 0) -> int:
        """A lambda, a function type, or a class or record with no name. `terms.Defined` refers to it."""
        return self.define(node, sort, traits=traits | Trait.UNBOUND | Trait.UNSPELLED, spelling="")

    def initialise(self, at: int, value: Term) -> None:
        """Give a definition its value, where that had to be read after it."""
        definition = self.definitions[at]
        definition.value = value
        if isinstance(value, int):
            self.uses[value].flow, self.uses[value].initialises = Flow.STORED, at
        if definition.type is not None:
            self.expect(value, definition.type)

    def parameter(
        self, name: Node, *, type: Term = None, traits: int = 0, spelling: str | None = None, skip: int = 0
    ) -> int:
        """The next parameter of the function that the reader is in."""
        at = self.define(name, Sort.PARAMETER, traits=traits, type=type, spelling=spelling, skip=skip)
        self.definitions[self.function].parameters += (at,)
        return at

    def type_parameter(self, name: Node) -> int:
        """The next one of the definition whose body the reader is in. Its bounds go in its `bases`."""
        at = self.define(name, Sort.TYPE_PARAMETER)
        self.definitions[self.scopes[self.scope].owner].type_parameters += (at,)
        return at

    def imports(self, name: Node, value: Term, *, traits: int = 0, spelling: str | None = None) -> int:
        """Bind another name for `value`. Every use in the chain of `value` is marked as part of an import."""
        self.mark_import(value)
        return self.define(name, Sort.IMPORT, traits=traits, value=value, spelling=spelling)

    def module_named(self, spelling: str) -> terms.ModuleNamed:
        """A module that an import spells whole, as a path or with dots."""
        return self._modules.setdefault((self.offset, spelling), terms.ModuleNamed(spelling, self.scope))

    def star(self, value: Term, *, visible: bool = True, exported: bool = False) -> None:
        """Import, or export, all the members of a module, package or class."""
        self.mark_import(value)
        scope = self.scopes[self.scope]
        if visible:
            scope.stars += (value,)
        if exported:
            scope.exported_stars += (value,)

    def mark_import(self, value: Term) -> None:
        while isinstance(value, int):
            self.uses[value].is_import = True
            value = self.uses[value].receiver

    def bound(self, name: str, scope: int | None = None) -> int | None:
        """The first definition so far of a name in `scope`, or else in the current one."""
        return self._bound.get((self.scope if scope is None else scope, name))

    def derive(self, at: int, bases: Iterable[Term]) -> None:
        """Add bases to a type or an extension."""
        for base in bases:
            self.definitions[at].bases += (base,)
            named = base.type if isinstance(base, terms.Applied) else base
            if isinstance(named, int) and self.uses[named].kind is not Kind.CALL:
                self.uses[named].kind = Kind.DERIVED

    def enclosing(self, *sorts: Sort) -> int | None:
        """The innermost definition of one of those sorts whose body the reader is in."""
        scope = self.scope
        while scope != NOWHERE:
            owner = self.scopes[scope].owner
            if owner != NOWHERE and self.definitions[owner].sort in sorts:
                return owner
            scope = self.scopes[scope].parent
        return None

    @contextmanager
    def in_scope(self, scope: int) -> Iterator[None]:
        before, self.scope = self.scope, scope
        try:
            yield
        finally:
            self.scope = before

    @contextmanager
    def inside(self, at: int) -> Iterator[Definition]:
        """Read a definition's type parameters, signature and body. It may be entered more than once."""
        definition, before = self.definitions[at], (self.scope, self.holder, self.function)
        if definition.body == NOWHERE:
            definition.body = len(self.scopes)
            self.scopes.append(Scope(self.scope, at))
        self.scope = definition.body
        if definition.sort is Sort.FUNCTION:
            self.function = at
        if self._holds(definition):
            self.holder = at
        try:
            yield definition
        finally:
            self.scope, self.holder, self.function = before

    @contextmanager
    def holding(self, at: int) -> Iterator[None]:
        """Read the initialiser of a variable. Outside any function, the variable is then the holder of its uses."""
        before = self.holder
        if self._holds(self.definitions[at]):
            self.holder = at
        try:
            yield
        finally:
            self.holder = before

    @contextmanager
    def block(self) -> Iterator[Scope]:
        """A scope that no definition owns."""
        before, self.scope = self.scope, len(self.scopes)
        self.scopes.append(Scope(before))
        try:
            yield self.scopes[self.scope]
        finally:
            self.scope = before

    def _holds(self, definition: Definition) -> bool:
        if not definition.name or definition.sort in (Sort.EXTENSION, Sort.NAMESPACE):
            return False
        is_in_function = self.holder != NOWHERE and self.definitions[self.holder].sort is Sort.FUNCTION
        return definition.sort is Sort.FUNCTION or not is_in_function

    def _prefix(self, scope: int) -> str:
        while scope != NOWHERE:
            at = self.scopes[scope].owner
            owner = self.definitions[max(at, 0)]
            if owner.sort in _QUALIFYING and owner.name and not owner.traits & Trait.UNBOUND:
                return (owner.prefix + owner.name + self.separator)[-_LONGEST_PREFIX:]
            scope = self.scopes[scope].parent
        return ""

    # Uses

    def use(self, name: Node, want: Want = Want.VALUE, *, spelling: str | None = None, skip: int = 0) -> int:
        """A name that is looked up in the scopes around it. `spelling` and `skip` are as in `define`."""
        text = self.text(name)[skip:] if spelling is None else spelling
        use = Use(text, self.scope, name.start_byte + skip, holder=self.holder, want=want)
        if spelling is not None:
            use.is_spelled = self.data.startswith(spelling.encode(), use.offset)
        self.uses.append(use)
        return len(self.uses) - 1

    def member(
        self,
        receiver: Term,
        name: Node,
        want: Want = Want.VALUE,
        *,
        link: Link = Link.MEMBER,
        spelling: str | None = None,
        skip: int = 0,
    ) -> int:
        at = self.use(name, want, spelling=spelling, skip=skip)
        self.uses[at].link, self.uses[at].receiver = link, receiver
        return at

    def label(self, name: Node, callee: Term, value: Term) -> Term:
        """An argument that names its parameter."""
        self.member(callee if isinstance(callee, int) else None, name, link=Link.LABEL)
        return terms.Labelled(self.text(name), value)

    def call(self, callee: Term, arguments: Sequence[Term] = (), type_arguments: Sequence[Term] = ()) -> Term:
        if isinstance(callee, terms.Applied):
            return self.call(callee.type, arguments, callee.arguments)
        if not isinstance(callee, int) or self.uses[callee].arguments is not None:
            return terms.Call(callee, tuple(arguments))
        use = self.uses[callee]
        use.kind, use.access = Kind.CALL, Access.NONE
        use.arguments, use.type_arguments = tuple(arguments), tuple(type_arguments)
        for position, argument in enumerate(arguments):
            value = argument.value if isinstance(argument, terms.Labelled) else argument
            if isinstance(value, int):
                self.uses[value].flow, self.uses[value].target = Flow.PASSED, callee
            self.expect(value, terms.Expected(callee, position))
        return callee

    def expect(self, value: Term, type: Term) -> None:
        """Say what type a value is given as, which matters if it is a lambda or a record."""
        written = value.type if isinstance(value, terms.New) else value
        if isinstance(written, terms.Defined):
            self.definitions[written.definition].expected = type
        elif self.has_target_typing and isinstance(value, int):
            use = self.uses[value]
            use.expected = type if use.arguments is not None or use.want is Want.FUNCTION else None

    def assign(self, target: Term, value: Term, whole: Node | None = None) -> None:
        """Note a write, which takes effect at the end of `whole`. If `target` is no name, nothing is noted."""
        if isinstance(target, int) and (use := self.uses[target]).arguments is None:
            use.access, use.assigned, use.until = Access.WRITE, value, self.until
            use.stored_from = whole.end_byte if whole else 0
            if isinstance(value, int):
                self.uses[value].flow, self.uses[value].target = Flow.STORED, target

    def update(self, target: Term) -> None:
        """Note a write that leaves the type as it was: `+=`, `++`."""
        if isinstance(target, int):
            self.uses[target].access = Access.WRITE

    def fill(self, container: Term) -> None:
        """Note that something is put into a container, so that its literal no longer tells what it holds."""
        if isinstance(container, int):
            self.uses[container].is_filled = True

    def listed(self, values: Iterable[Term]) -> tuple[Term, ...]:
        """Note that some values are the items of a list or a table."""
        values = tuple(values)
        for value in values:
            if isinstance(value, int):
                self.uses[value].flow = Flow.LISTED
        return values

    # The flow of control

    def returns(self, value: Term) -> None:
        """Note one result of the function that the reader is in."""
        if self.function != NOWHERE:
            self._returned.setdefault(self.function, []).append(value)
            if (declared := self.definitions[self.function].type) is not None:
                self.expect(value, declared)

    @contextmanager
    def branch(self, node: Node, *, is_loop: bool = False) -> Iterator[None]:
        """Code that may not run. This matters only where a variable's type is that of what was last assigned to it."""
        before, self.until = self.until, node.end_byte
        if is_loop:
            self._loops.append((node.start_byte, node.end_byte))
        try:
            yield
        finally:
            self.until = before

    def narrow(self, variable: Term, start: int, end: int, type: Term) -> None:
        if isinstance(variable, int) and self.uses[variable].arguments is None:
            self._narrowings.append(Narrowing(variable, start, end, type))

    # The end

    def tree(self) -> Tree:
        for at, returned in self._returned.items():
            self.definitions[at].value = returned[0] if len(returned) == 1 else terms.Either(tuple(returned))
        line_starts = np.flatnonzero(np.frombuffer(b"\n" + self.data, np.uint8) == ord("\n"))

        def lines_of(offsets: list[int]) -> list[int]:
            lines: list[int] = line_starts.searchsorted(np.array(offsets, np.intp), "right").tolist()
            return lines

        starts = line_starts.tolist()
        named: list[Definition | Use] = [*self.definitions, *self.uses]
        for record, line in zip(named, lines_of([record.offset for record in named]), strict=True):
            record.line, record.column = line, record.offset - starts[line - 1]
        firsts = lines_of([start for start, _ in self._spans])
        lasts = lines_of([max(start, end - 1) for start, end in self._spans])
        for definition, first, last in zip(self.definitions, firsts, lasts, strict=True):
            definition.first_line, definition.last_line = first, last
        modules = list(zip(lines_of([offset for offset, _ in self._modules]), self._modules.values(), strict=True))
        return Tree(self.scopes, self.definitions, self.uses, self._loops, self._narrowings, self.deep, modules)
