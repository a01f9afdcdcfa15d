"""Files and definitions as objects that are equal only to themselves, and a language's yes-or-no rules."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from xreftui.syntax.tree import NOWHERE, Definition, Scope, Sort, Syntax, Trait

TYPE_SORTS = (Sort.TYPE, Sort.ALIAS, Sort.TYPE_PARAMETER)
DATA_SORTS = (Sort.FIELD, Sort.VARIABLE, Sort.PARAMETER)
CLASS_SORTS = (Sort.TYPE, Sort.EXTENSION)


@dataclass(frozen=True, eq=False)
class Dialect:
    """The yes-or-no rules of a language. Those that need code are in its `Rules`."""

    family: str  # a name never means a definition in another family
    implicit_self: bool = False  # a method reaches the members of its class by their bare names
    class_body_is_scope: bool = False  # failing that, code directly in a class's body still does
    overloads: bool = False  # functions of one name in one scope are different symbols
    inherits_overloads: bool = False  # a method hides only the inherited overload that it overrides
    overloads_in_phases: bool = False  # conversions are tried only if none fits without, and variadic ones only then
    spreads_arrays: bool = True  # an array may be given, with no sign, in the place of variadic arguments
    prefers_no_defaults: bool = True  # of two overloads that fit alike, the one that needs no default is chosen
    inherits_constructors: bool = False
    counts_arguments: bool = False  # a call with the wrong number of them cannot be built
    separate_statics: bool = False  # static members are reached through the class alone, and others through objects
    has_extensions: bool = False  # a type may have members outside its body
    has_extension_functions: bool = False  # a free function with a `receiver` is called like a method
    bases_dispatch: bool = True  # if not, a base only lends its members, and nothing overrides them
    structural: bool = False  # a type implements an interface by having its methods
    dynamic: bool = False  # a variable with no declared type holds whatever was last stored in it
    signs_in_names: bool = False  # a name may be more than one word
    ignores_case: bool = False  # in the names of functions and types
    narrows_by_assignment: bool = False  # and so does one with a declared type, within that type
    erases_types: bool = False  # variables have static types, but members are still found by name as it runs
    data_implements: bool = False  # a field may be a property with no code, and so implement one of an interface
    root_class: str = ""  # in the prelude: the base of all classes
    prelude_has_all_bases: bool = False  # so its classes extend and implement nothing that it does not name
    call_method: str = ""  # what runs when an object is called
    constructing_words: tuple[str, ...] = ()  # that may construct a class without naming it
    unspelled_words: tuple[str, ...] = ()  # that a use may have though the file's text lacks them

    @property
    def finds_members_by_name(self) -> bool:
        return self.dynamic or self.erases_types


class File:
    def __init__(self, path: str, dialect: Dialect, syntax: Syntax, *, is_prelude: bool = False) -> None:
        self.path, self.dialect, self.is_prelude = path, dialect, is_prelude
        self.folder = path.rpartition("/")[0]
        self.results: dict[object, Any] = {}  # of the queries about it and its definitions
        self._entities: dict[int, Entity] = {}
        self._adopt(syntax)

    def __repr__(self) -> str:
        return self.path

    def _adopt(self, syntax: Syntax) -> None:
        self.syntax, self.uses, self.scopes = syntax, syntax.uses, syntax.scopes
        self._by_scope: dict[str, dict[int, list[Entity]]] = {}
        self.results.clear()

    def replace_bodies(self, syntax: Syntax) -> None:
        """Take a new text that has the same outline. Its items stay the same objects, so other files' results hold."""
        moves = zip(self.syntax.items(), syntax.items(), strict=True)
        self._entities = {new: self._entities[old] for old, new in moves if old in self._entities}
        self._adopt(syntax)
        for at, entity in self._entities.items():
            entity.at, entity.definition = at, syntax.definitions[at]

    def entity(self, at: int) -> "Entity":
        if at not in self._entities:
            self._entities[at] = Entity(self, at)
        return self._entities[at]

    def holds(self, entity: "Entity") -> bool:
        """False for a local of a text that has been replaced."""
        return self._entities.get(entity.at) is entity

    def named(self, name: str) -> list["Entity"]:
        return [self.entity(at) for at in self.syntax.defining(name)]

    def bound(self, scope: int, name: str) -> list["Entity"]:
        """The definitions of a name in one scope."""
        if name not in self._by_scope:
            self._by_scope[name] = {}
            for entity in self.named(name):
                self._by_scope[name].setdefault(entity.definition.scope, []).append(entity)
        return self._by_scope[name].get(scope, [])

    def scopes_around(self, scope: int) -> Iterator[tuple[int, Scope]]:
        """It, and those around it, from the inside out."""
        while scope != NOWHERE:
            yield scope, (record := self.scopes[scope])
            scope = record.parent

    def owners_around(self, scope: int) -> Iterator["Entity"]:
        return (self.entity(record.owner) for _, record in self.scopes_around(scope) if record.owner != NOWHERE)

    def holder(self, use: int) -> "Entity | None":
        at = self.uses[use].holder
        return None if at == NOWHERE else self.entity(at)


class Entity:
    """A `Definition` in its file."""

    __slots__ = ("at", "definition", "file", "name", "results", "sort")

    def __init__(self, file: File, at: int) -> None:
        self.file, self.at, self.results = file, at, file.results
        self.definition: Definition = file.syntax.definitions[at]
        self.name, self.sort = self.definition.name, self.definition.sort

    def __repr__(self) -> str:
        return f"{self.qualified}@{self.file.path}:{self.definition.line}"

    def has(self, trait: int) -> bool:
        return bool(self.definition.traits & trait)

    def is_named(self, name: str) -> bool:
        ignores_case = self.file.dialect.ignores_case and self.sort in (Sort.FUNCTION, Sort.TYPE)
        return name == self.name or (ignores_case and name.lower() == self.name.lower())

    @property
    def qualified(self) -> str:
        return self.file.path if self.sort is Sort.MODULE else self.definition.prefix + self.name

    @property
    def parent(self) -> "Entity | None":
        """The definition in whose body it stands."""
        return next(self.file.owners_around(self.definition.scope), None)

    @property
    def is_member(self) -> bool:
        if self.sort in (Sort.TYPE_PARAMETER, Sort.MODULE, Sort.EXTENSION):
            return False
        owner = self.file.scopes[self.definition.scope].owner
        return owner != NOWHERE and self.file.entity(owner).sort in CLASS_SORTS

    @property
    def is_local(self) -> bool:
        """Whether only the code around it can name it."""
        if self.sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER) and self.definition.scope != 0:
            return True
        parent = self.parent
        if parent is not None and parent.sort is Sort.MACRO:  # its other definitions go where it is used
            return self.is_data and not self.has(Trait.STATIC)
        return parent is not None and parent.sort is Sort.FUNCTION

    @property
    def is_function(self) -> bool:
        return self.sort is Sort.FUNCTION

    @property
    def is_constructor(self) -> bool:
        return self.has(Trait.CONSTRUCTOR)

    @property
    def is_code(self) -> bool:
        """Whether it can have callers and callees."""
        return self.sort in (Sort.FUNCTION, Sort.MACRO)

    @property
    def is_type(self) -> bool:
        return self.sort in TYPE_SORTS

    @property
    def is_data(self) -> bool:
        return self.sort in DATA_SORTS

    @property
    def parameters(self) -> list["Entity"]:
        return [self.file.entity(at) for at in self.definition.parameters]

    @property
    def members(self) -> list["Entity"]:
        """Those in its own body."""
        bound = self.file.syntax.bound_in(self.definition.body) if self.definition.body != NOWHERE else ()
        return [entity for entity in map(self.file.entity, bound) if entity.sort is not Sort.TYPE_PARAMETER]

    @property
    def place(self) -> tuple[list[str], int]:
        """To sort by."""
        return self.file.path.split("/"), self.definition.offset
