"""What a compiler's front end keeps of one file: scopes, the definitions bound in them, and the uses of names.

The three refer to one another by their places in the file's lists. Scope 0 is the file's, and definition 0 is the file
itself, as a module. An offset counts bytes from the start of the file, a line counts from 1, and a column counts bytes
from the start of its line.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property

import msgspec
from msgspec import Struct

from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.terms import Term

NOWHERE = -1


class Sort(IntEnum):
    """What a name is defined as."""

    OTHER = 0
    FUNCTION = 1  # methods, lambdas and function types too
    TYPE = 2  # a class, struct, union, enum, interface or trait
    ALIAS = 3  # of the type in `Definition.type`
    FIELD = 4
    VARIABLE = 5  # constants and locals too
    ENUMERATOR = 6
    MACRO = 7
    NAMESPACE = 8
    PARAMETER = 9
    TYPE_PARAMETER = 10
    IMPORT = 11  # another name for `Definition.value`. Uses see through it, so it is no symbol
    EXTENSION = 12  # holds members and bases for the type in `Definition.receiver`, and has that type's name
    MODULE = 13  # the file


class Trait(IntEnum):
    """The bits of `Definition.traits`."""

    STATIC = 1  # a member that needs no object; in C, also what other files cannot name
    METHOD = 2
    VIRTUAL = 4  # a member of the same name in a subclass overrides it
    OVERRIDES = 8  # the source says so
    CALLABLE = 16  # a macro with parameters, or data that is declared as a pointer to a function
    INTERFACE = 32  # a type that others implement
    DEFAULTED = 64  # a function that is defined with no body
    DECLARATION = 1 << 7  # a prototype, an abstract method or an overload's signature
    CONSTRUCTOR = 1 << 8
    PROPERTY = 1 << 9  # a function that runs when it is named, with no call
    OPTIONAL = 1 << 10  # a parameter that a call may leave out
    VARIADIC = 1 << 11  # a parameter that takes all further arguments; its `type` is that of each
    LABEL_ONLY = 1 << 12  # a parameter that is never given by position
    PRIVATE = 1 << 13  # in a package, other files do not see it
    EXPORTED = 1 << 14  # where a language has to say so
    EXPORT_ONLY = 1 << 15  # importers see it, and the file's own code does not
    UNBOUND = 1 << 16  # no use can name it, as with the callback of a test
    PARTIAL = 1 << 17  # a type that is one with its namesakes in the same package or class
    FINAL = 1 << 18  # a type that nothing derives from
    ASYNC = 1 << 19
    GENERATOR = 1 << 20
    UNSPELLED = 1 << 21  # the name does not stand at its place
    IMPLIED = 1 << 22  # a field that is defined by being assigned to, and so is one with an inherited namesake
    OPEN = 1 << 23  # a class whose members other files may depend on, even if it stands in a function
    SPARE = 1 << 24  # this bit and those above it are each language's own


class Access(IntEnum):
    """What a use does to a variable or field. Syntax cannot tell those from types and constants, which read too."""

    NONE = 0  # a call, or a declaration with no initialiser
    READ = 1
    WRITE = 2  # also `+=`, `++` and initialisers
    ADDRESS = 3


class Link(IntEnum):
    """How a name is reached from what stands before it."""

    NONE = 0  # it is looked up in the scopes around it
    MEMBER = 1  # it is a member of `Use.receiver`
    SCOPE = 2  # the same, but no override runs in its place: `Base::name`
    SELF = 3  # only in the columns of `facts.py`: `this->name`
    LABEL = 4  # it names a parameter of the call `Use.receiver`
    CONSTRUCTOR = 5  # it is a keyword that constructs the type `Use.receiver`: `super(…)`, `this(…)`


class Want(IntEnum):
    """Which definitions a name can mean, by where it stands."""

    VALUE = 0  # anything but a macro; a type only if nothing else in that scope has the name
    TYPE = 1  # a type, a namespace or a module
    FUNCTION = 2  # where methods and fields have names of their own
    DATA = 3  # the same, for anything but a function
    MACRO = 4
    ANY = 5  # all that has the name, as an import takes


class Flow(IntEnum):
    """Where the value of a whole chain such as `&a.b` or `a.f()` goes. It is noted on the chain's last name."""

    NONE = 0
    STORED = 1  # in the use `Use.target`, or in the definition `Use.initialises`
    PASSED = 2  # to the call `Use.target`
    LISTED = 3  # by position, in a list or a table


class _Record(Struct, array_like=True, omit_defaults=True, gc=False):
    pass


class Scope(_Record):
    parent: int
    owner: int = NOWHERE  # the definition whose body it is; a block has none
    stars: tuple[Term, ...] = ()  # what is imported whole
    exported_stars: tuple[Term, ...] = ()  # what is exported whole, whether or not it is in `stars`
    package: str | None = None  # if its definitions are shared with other files: the package's parts, joined by dots


class Definition(_Record):
    """Anything that binds a name. Lambdas and types with no name are here too, with an empty one."""

    name: str
    sort: Sort
    scope: int  # in which it is bound
    offset: int  # of the name
    line: int = 0
    column: int = 0
    first_line: int = 0
    last_line: int = 0
    traits: int = 0
    type: Term = None  # declared, returned or aliased
    value: Term = None  # its initialiser, what it imports, all that it returns, or a type parameter's default
    visible_from: int = 0  # an offset. From there it hides an earlier namesake in its scope
    prefix: str = ""  # `prefix + name` is the qualified name that users see: `Pool::`, `Pool.`
    body: int = NOWHERE  # the scope that it opens
    parameters: tuple[int, ...] = ()  # without `self`
    type_parameters: tuple[int, ...] = ()
    bases: tuple[Term, ...] = ()  # of a type or an extension; the bounds of a type parameter
    receiver: Term = None  # the type that an extension, or an extension function, is for
    expected: Term = None  # the type that a lambda or a record is given as
    annotations: tuple[Term, ...] = ()  # decorators and attributes


class Use(_Record):
    """A name in code, other than where a definition has it."""

    name: str
    scope: int
    offset: int
    line: int = 0
    column: int = 0
    holder: int = NOWHERE  # the innermost named function around it, or else the macro, type or variable
    want: Want = Want.VALUE
    link: Link = Link.NONE
    receiver: Term = None
    kind: Kind = Kind.REFERENCE  # or CALL, or DERIVED among a type's bases
    access: Access = Access.READ
    arguments: tuple[Term, ...] | None = None  # None unless it is called
    flow: Flow = Flow.NONE
    target: int = NOWHERE
    initialises: int = NOWHERE
    type_arguments: tuple[Term, ...] = ()  # of a call
    assigned: Term = None  # what a write stores
    until: int = 0  # of a write: the offset up to which code runs only after it, which is the end of its branch
    stored_from: int = 0  # of a write: the offset at which its value ends, if that is after it
    is_import: bool = False
    is_spelled: bool = True  # if not, the name does not stand at its place, as `default` in `import a from "a"`
    is_filled: bool = False  # something is put into the container that it names
    is_called_element: bool = False  # it names a table, of which an element is called
    is_annotation: bool = False  # a decorator, which is called with no brackets
    expected: Term = None  # the type that a call's result, or a function that it names, is given as


class Narrowing(_Record):
    """Between two offsets, the variable that a use names is known to be of a type."""

    use: int
    start: int
    end: int
    type: Term


class Tree(_Record):
    scopes: list[Scope]
    definitions: list[Definition]
    uses: list[Use]
    loops: list[tuple[int, int]]  # their spans
    narrowings: list[Narrowing]
    deep: list[Term]
    modules: list[tuple[int, terms.ModuleNamed]] = []  # those that imports spell whole, each with its line

    def pack(self) -> bytes:
        return msgspec.msgpack.encode(self)


_DECODER = msgspec.msgpack.Decoder(Tree)


class Syntax:
    """A file's tree, with the look-ups that are made in it. A subclass may make its parts on demand."""

    modules: Sequence[tuple[int, terms.ModuleNamed]] = ()

    def __init__(self, tree: Tree) -> None:
        self.scopes: Sequence[Scope] = tree.scopes
        self.definitions: Sequence[Definition] = tree.definitions
        self.uses: Sequence[Use] = tree.uses
        self.loops, self.narrowings, self.deep = tree.loops, tree.narrowings, tree.deep
        self.modules = tree.modules

    @classmethod
    def unpack(cls, data: bytes) -> "Syntax":
        return cls(_DECODER.decode(data))

    def defining(self, name: str) -> Sequence[int]:
        return self._definitions_by_name.get(name, ())

    def using(self, name: str) -> Sequence[int]:
        return self._uses_by_name.get(name, ())

    def bound_in(self, scope: int) -> Sequence[int]:
        """The definitions of a scope."""
        return self._definitions_by_scope.get(scope, ())

    def held_by(self, definition: int) -> Sequence[int]:
        """The uses whose holder it is."""
        return self._uses_by_holder.get(definition, ())

    def items(self) -> list[int]:
        """The definitions that other files can depend on: all but those in the body of a function."""
        is_outer = {NOWHERE: True}  # by scope
        items = []
        for at, definition in enumerate(self.definitions):
            owner = self.scopes[definition.scope].owner if definition.scope != NOWHERE else NOWHERE
            is_signature = definition.sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER) and owner in is_outer
            if is_signature or definition.traits & Trait.OPEN or self._is_outer(definition.scope):
                items.append(at)
                is_outer[at] = True
        return items

    def outline(self) -> object:
        """All that the file says of its `items`, without places. An edit within a body leaves it equal."""
        items = self.items()
        numbers = {at: number for number, at in enumerate(items)}
        described: list[object] = []
        for definition in (self.definitions[at] for at in items):
            written = [definition.type, definition.receiver, *definition.bases, *definition.annotations]
            if definition.sort in (Sort.IMPORT, Sort.NAMESPACE):
                written.append(definition.value)
            owner = self.scopes[definition.scope].owner if definition.scope != NOWHERE else NOWHERE
            head = definition.name, definition.sort, definition.traits, numbers.get(owner)
            described.append((head, self._without_places(written, numbers)))
        for number, scope in enumerate(self.scopes):
            if (scope.stars or scope.exported_stars or scope.package is not None) and self._is_outer(number):
                described.append((scope.package, self._without_places((scope.stars, scope.exported_stars), numbers)))
        return described

    def _is_outer(self, scope: int) -> bool:
        while scope != NOWHERE:
            owner = self.scopes[scope].owner
            if owner != NOWHERE and self.definitions[owner].sort is Sort.FUNCTION:
                return False
            if owner != NOWHERE and self.definitions[owner].traits & Trait.OPEN:
                return True
            scope = self.scopes[scope].parent
        return True

    def _without_places(self, written: Iterable[object], numbers: dict[int, int]) -> list[object]:
        """Terms as a flat list, with names for uses, and with definitions by their numbers among the items."""
        flat: list[object] = []
        pending = list(written)
        while pending:
            match part := pending.pop():
                case int():
                    use = self.uses[part]
                    flat.append((use.name, use.link, use.want))
                    pending += [use.receiver, use.type_arguments, use.arguments]
                case tuple():
                    flat.append(len(part))
                    pending += part
                case terms.Defined(definition):
                    flat.append(numbers.get(definition))
                case terms.Deep(number):
                    pending.append(self.deep[number])
                case terms.ModuleNamed(spelling):
                    flat.append(spelling)
                case terms.Item(of, position, otherwise):
                    flat.append(position)
                    pending += [of, otherwise]
                case terms.Own() | terms.Parent() | terms.Expected():
                    flat.append(type(part))
                case Struct():
                    flat.append(type(part))
                    pending += msgspec.structs.astuple(part)
                case _:
                    flat.append(part)
        return flat

    @cached_property
    def _definitions_by_name(self) -> dict[object, list[int]]:
        return _places_by(definition.name for definition in self.definitions)

    @cached_property
    def _definitions_by_scope(self) -> dict[object, list[int]]:
        return _places_by(definition.scope for definition in self.definitions)

    @cached_property
    def _uses_by_name(self) -> dict[object, list[int]]:
        return _places_by(use.name for use in self.uses)

    @cached_property
    def _uses_by_holder(self) -> dict[object, list[int]]:
        return _places_by(use.holder for use in self.uses)


def _places_by(keys: Iterable[object]) -> dict[object, list[int]]:
    places = defaultdict(list)
    for at, key in enumerate(keys):
        places[key].append(at)
    return places
