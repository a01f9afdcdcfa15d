"""The two interfaces on which the parts of this package, and the languages, call one another."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, NamedTuple, Protocol

from xreftui.model.test_paths import is_test
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import Stack
from xreftui.semantics.program import Program
from xreftui.semantics.resolution import Resolution, outside
from xreftui.semantics.values import UNKNOWN, Foreign, Function, Instance, Module, Value
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Access, Sort, Trait, Use, Want


class Fit(IntEnum):
    """How well an argument fits a parameter."""

    NO = 0
    MAYBE = 1
    CONVERTED = 2  # by a conversion that the language tries only if no overload does without
    SUBTYPE = 3
    EXACT = 4


class Examples(NamedTuple):
    """Code from a file's documentation, as a file of its own. Each line ends as it does in the documentation."""

    path: str
    text: bytes
    lines: dict[int, int]  # for each line of the documentation that has code, its line in `text`


class Semantics(Protocol):
    """The queries that depend on one another in cycles. `resolver.Resolver` gives them all."""

    program: Program
    stack: Stack
    searches: dict[object, Any]  # results that rest on all the uses of a name, and so go with any edit

    def rules(self, file: File) -> "Rules": ...

    def resolve(self, file: File, use: int) -> Resolution:
        """What a use means."""

    def value_of(self, file: File, term: Term) -> Value: ...

    def type_of(self, file: File, term: Term) -> Value:
        """An object of the type that a term names."""

    def result_of(self, function: Entity) -> Value:
        """What it returns, in terms of its own type parameters."""


class Rules:
    """What a language does in its own way. A method that may return None does so to have the general rule applied.

    One is made of each subclass, and lasts until any file's outline or any manifest changes, so it may keep what it has
    worked out from those. What rests on the body of a function belongs in a `memo.query`.
    """

    def __init__(self, semantics: Semantics, family: str) -> None:
        self.semantics, self.program, self.family = semantics, semantics.program, family

    # Modules and names

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        """A `Module` or `Package`; `Foreign` if it certainly lies outside; `Unknown` if it cannot be told."""
        return UNKNOWN

    def included(self, file: File) -> Sequence[tuple[int, str, tuple[str, ...]]] | None:
        """Where files include one another's text: each such line, what it spells, and the files that it may mean."""
        return None

    def submodule(self, module: Module, name: str) -> Resolution | None:
        """A member of a module that the module's own body lacks."""
        return None

    def names_of_module(self, file: File) -> Sequence[str]:
        """The names by which uses may mean a file itself."""
        return [file.path.rpartition("/")[2].partition(".")[0]]

    def other_names(self, entity: Entity) -> Sequence[str]:
        """Those that imports in its own file give a definition by `terms.Defined`, and so with no use of its name."""
        return ()

    def package_of(self, file: File, scope: int) -> str | None:
        """The package that the definitions of a scope belong to, if they are shared with other files."""
        return file.scopes[scope].package

    def may_be_in_package(self, path: str, package: str) -> bool:
        """False where a file's path alone rules it out, which spares loading the file."""
        return True

    def is_importable(self, entity: Entity, *, by_star: bool) -> bool:
        """Whether a definition in the body of a module is one of its members."""
        return True

    def choose(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        """Which is meant in `file`, where several files put one name into one package."""
        return None

    def resolve(self, file: File, use: int) -> Resolution | None:
        """What a use means, in place of the general look-up. An overload is still chosen afterwards."""
        return None

    def admitted(self, file: File, use: Use, found: Resolution) -> Resolution | None:
        """What a bare name can mean, by its form, of all that one scope has by that name. None to look further out."""
        return found

    def unbound(self, file: File, use: Use) -> Resolution:
        """A name that none of the scopes around it has: a built-in one, or a global."""
        return outside(Foreign(use.name))

    def could_name(self, file: File, use: Use, target: Entity) -> bool | None:
        """Whether a use of which nothing else is known has the form that a use of `target` must have."""
        return None

    def qualifiers_of(self, entity: Entity) -> list[str]:
        """The names that a user may put before its own, from the outermost: its package's, and its classes'."""
        file, scope = entity.file, entity.definition.scope
        packages = (self.package_of(file, at) for at, _ in file.scopes_around(scope))
        package = next((name for name in packages if name is not None), None)
        owners = (o for o in file.owners_around(scope) if o.name and (package is None or o.sort is not Sort.NAMESPACE))
        return [*re.findall(r"\w+", package or ""), *reversed([owner.name for owner in owners])]

    def reach(self, entity: Entity) -> Sequence[str] | None:
        """The only files that can name a definition, if it is not for all."""
        return None

    def names_made_by_leaf(self, file: File) -> Collection[str] | None:
        """None unless other files depend on it only by the names in it. Then, those that its text does not spell."""
        return None

    def is_public(self, entity: Entity) -> bool:
        """Whether code outside the checkout may use a definition."""
        if entity.is_local or is_test(entity.file.path):
            return False
        classes = (owner for owner in entity.file.owners_around(entity.definition.scope) if owner.sort is Sort.TYPE)
        return all(self.is_exposed(part) for part in (entity, *classes) if part.name)

    def is_exposed(self, entity: Entity) -> bool:
        """Whether outside code may use a definition, if it may use the classes around it."""
        if entity.definition.scope == 0 and not self.is_importable(entity, by_star=False):
            return bool(self.other_names(entity))
        return not entity.has(Trait.PRIVATE)

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        """All the definitions and declarations that are one symbol with it, itself among them."""
        return None

    # Macros

    def generated(self, name: str) -> Sequence[Entity]:
        """The definitions that macros make of a name."""
        return ()

    def generated_in(self, file: File, name: str) -> Sequence[Entity]:
        """Those that the invocations in one file make."""
        return ()

    def all_generated_in(self, file: File) -> Sequence[tuple[str, Entity]]:
        """All that the invocations in one file define, each with its qualified name."""
        return ()

    def files_generating(self, piece: str) -> Sequence[str]:
        """Those that invoke a macro which pastes that piece into a name."""
        return ()

    def generated_members(self, cls: Entity, name: str) -> Sequence[Entity]:
        return ()

    def expansions(self, target: Entity, word: str, *, is_thorough: bool = True) -> Sequence[File]:
        """What macros expand to, where that has a use of `word` which no file spells. Each has its invoker's path.

        A walk asks about many functions, so for one that is also spelled somewhere it looks only where that is quick.
        """
        return ()

    def expansion_at(self, file: File, line: int, column: int) -> Sequence[str]:
        """The text of the invocation at a place, in each configuration."""
        return ()

    def access(self, file: File, use: int) -> Access:
        return file.uses[use].access

    def is_called_by_macro(self, file: File, use: int) -> bool:
        """Whether a use is the argument of a macro that calls it."""
        return False

    # Renaming

    def why_name_is_fixed(self, entity: Entity) -> str:
        """What depends on a definition's name in this language, beyond the code that spells it."""
        return ""

    def why_used_by_convention(self, member: Entity) -> str:
        """What runs a function that no code names, where its name alone does not tell."""
        return ""

    def may_serve_outside_base(self, member: Entity) -> bool:
        """False where its own declaration shows that it overrides and implements nothing."""
        return True

    def sharing_name(self, entity: Entity) -> Iterable[Entity]:
        """The other symbols that have to be renamed with it."""
        return ()

    def respellings(self, entity: Entity, old: str, new: str) -> Mapping[str, str]:
        """The other words that name it, each with what it becomes as `old` becomes `new`. Empty if nothing would do."""
        return {}

    def files_named_after(self, entity: Entity) -> Sequence[str]:
        """The files whose paths have to bear a definition's name."""
        return ()

    def meanings_when_expanded(self, file: File, use: int) -> Sequence[Resolution] | None:
        """What a member that a macro's body names is, at each invocation. None if that cannot be told."""
        return None

    def named_after(self, entity: Entity) -> Sequence[tuple[Entity, int]]:
        """The definitions whose names have to hold that of `entity`, each with the number of bytes before it."""
        return ()

    def examples(self, path: str) -> Examples | None:
        """The code that a test runner finds in the comments of a source file, or in a document."""
        return None

    def may_use_member(self, base: Value, name: str) -> bool:
        """Whether an outside class that is not known to declare a member may still use one that a subclass has."""
        return True

    # Classes

    def builtin(self, name: str) -> Entity | None:
        """The type in the prelude that `terms.Builtin` means."""
        types = self.program.prelude_definitions(name, self.family)
        return next((entity for entity in types if entity.sort in (Sort.TYPE, Sort.ALIAS)), None)

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        """A class and all above it, in the order in which members are sought. Each base has such a list."""
        return None

    def type_parameters(self, entity: Entity) -> Sequence[Entity]:
        return [entity.file.entity(at) for at in entity.definition.type_parameters]

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """A member of a value, in place of the general look-up."""
        return None

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """A member that no class of the receiver has, as one that is reached through a smart pointer."""
        return None

    def is_inherited(self, member: Entity) -> bool:
        """Whether the classes below its own have it, so that it hides a namesake in the scopes around them."""
        return True

    def is_accessible(self, file: File, use: Use, entity: Entity) -> bool:
        """Whether an overload takes part in the choice for a call."""
        return True

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """Whether a call of `base` may run `method`, which has the same name."""
        return None

    def may_be_of(self, receiver: Value, member: Entity) -> bool | None:
        """Whether a receiver may at run time have `member`, where that is not told by the classes below its own."""
        return None

    def initialisers(self, cls: Entity) -> Sequence[Entity]:
        """The ordinary methods that stand for a class's constructors, in a language that has none."""
        return ()

    def constructions(self, cls: Entity, naming: Iterable[File]) -> Iterable[tuple[File, int]]:
        """The uses that may construct a class, and that no word finds. `naming` are the files that name it."""
        return ()

    def may_stand_for(self, member: Entity, namesake: Entity) -> bool:
        """False where an object with the one is never given as a type with the other, whatever their shapes."""
        return True

    # Types and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        return UNKNOWN

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        """An object of a type of the prelude that is no ordinary class, such as one that stands for a union."""
        return None

    def type_argument(self, inferred: Value) -> Value:
        """What a type parameter stands for, where the arguments of a call give it that type or that union."""
        return inferred

    def result(self, function: Entity, returned: Value) -> Value:
        """What a call gives, where the function's body or signature says `returned`."""
        return returned

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        """The result of a call, in place of what the callee's signature says."""
        return None

    def signature(self, value: Value) -> Function | None:
        """How an object is called, or which lambdas can stand for it."""
        return None

    def may_be_replaced_by_callee(self, file: File, use: int) -> bool:
        """Whether a variable is passed to a function that may store a value of any type in it."""
        return False

    def variadic(self, parameter: Entity, each: Value) -> Value:
        """What a variadic parameter holds, whose arguments are of the type `each`."""
        return UNKNOWN

    def best_overloads(
        self, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
    ) -> list[Entity] | None:
        """Those that a call may mean, in place of the general choice."""
        return None

    def are_one_overload(self, functions: Sequence[Entity]) -> bool:
        """Whether they are definitions and declarations of one function."""
        return len(functions) == 1

    def fit(self, argument: Value, parameter: Value) -> Fit | None:
        return None

    # Functions as values

    def stored_in(self, file: File, use: int) -> Resolution | None:
        """The field or variable that the value of a use is put into, where the use's `flow` does not tell."""
        return None

    def stored_by_position(self, field: Entity) -> Sequence[tuple[File, int]]:
        """The uses whose values tables put into a field without naming it."""
        return ()

    def is_plainly_other(self, file: File, use: int, fields: Sequence[Entity]) -> bool:
        """True where the file alone shows that a use means none of some fields, which spares resolving it."""
        return False

    def may_name_function(self, file: File, use: int) -> bool:
        """False where a stored value plainly is no function, which spares resolving it."""
        return True

    def has_bare_uses(self, field: Entity) -> bool:
        """Whether a field may be named with no object before it."""
        return field.file.dialect.implicit_self

    def may_run_unasked(self, file: File, use: int) -> bool:
        """False where a use with no arguments plainly runs nothing, which spares resolving it."""
        return True

    def runs(self, file: File, use: int, code: Entity) -> bool | None:
        """Whether a use with no arguments runs the function or macro that it names."""
        return None

    def can_be_called(self, code: Entity) -> bool:
        """False for a function or macro that only says that another of its name exists."""
        return True

    def is_expression(self, function: Entity) -> bool:
        """Whether a function with a name is a value where it stands, and so needs no use of that name."""
        return False

    def only_exports(self, file: File, use: int) -> bool:
        """Whether a use merely makes a function known to other programs."""
        return file.uses[use].is_import
