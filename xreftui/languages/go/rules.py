"""What Go does in its own way."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from xreftui.languages.go.escapes import why_asked_for_outside
from xreftui.languages.go.identity import may_have_same_signature, same_fields
from xreftui.languages.go.names import is_exported, is_standard
from xreftui.languages.go.operations import Operations, concrete, container_kind, part_of_outside, underlying
from xreftui.languages.go.packages import Packages
from xreftui.languages.go.reader import NARROWED
from xreftui.languages.go.renaming import converted_fields, examples_of, why_bound_by_name, why_read_by_name
from xreftui.languages.go.selectors import depths, select
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import as_type
from xreftui.semantics.members import member
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.scopes import look_up
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Value,
    name_of,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

# The standard packages that have generic functions which the prelude may lack. No other gives back a type it is given.
_GENERIC_PACKAGES = ("cmp", "iter", "maps", "slices", "unique", "unsafe", "weak")


class GoRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._packages = Packages(semantics)

    # Packages and names

    def package_of(self, file: File, scope: int) -> str | None:
        return None if scope or file.is_prelude else self._packages.of_file(file)

    def is_exposed(self, entity: Entity) -> bool:
        """No other module can import a program, or a package below a folder `internal`."""
        file = entity.file
        return entity.name[:1].isupper() and file.scopes[0].package != "main" and "/internal/" not in f"/{file.path}"

    def may_be_in_package(self, path: str, package: str) -> bool:
        return path.rpartition("/")[0] == package.rpartition(":")[0]

    def choose(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        return self._packages.choose(file, namesakes)

    def unbound(self, file: File, use: Use) -> Resolution:
        return self._packages.unbound(file, use)

    def submodule(self, module: Module, name: str) -> Resolution | None:
        """What the prelude lacks of a standard package keeps that package's path."""
        return outside(Foreign(f"{module.entity.file.path.removesuffix('.go')}.{name}")) if module.entity else None

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        """Where no `go.mod` settles it, each package that may be meant is given by one of its files."""
        package = self._packages.imported(file, term.spelling)
        if package.candidates:
            return Union(tuple(Module(clause.file.entity(0)) for clause in package.entities))
        return UNKNOWN if package.value is None else package.value

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        match record.receiver:
            case terms.ModuleNamed(path):
                return self._packages.imported(file, path)
            case terms.Special("literal", (type_,)):
                return self._key(file, record, self.semantics.type_of(file, type_))
        if record.link is Link.NONE:
            return self._variable(file, record)
        return self._selected(file, record) if record.arguments is None else None

    def _selected(self, file: File, use: Use) -> Resolution:
        """An outside member that is not called is taken for a field, in whose place no method runs."""
        found = member(self.semantics, file, self.semantics.value_of(file, use.receiver), use.name, use.want)
        return replace(found, dispatches=False) if found.is_outside or use.link is Link.SCOPE else found

    def _variable(self, file: File, use: Use) -> Resolution:
        """The variable of a type switch is one symbol, with another type in each clause."""
        found = look_up(self.semantics, file, use)
        if not (found.certain and (narrowed := found.certain[0]).has(NARROWED)):
            return found
        switch = file.scopes[narrowed.definition.scope].parent
        return replace(one_symbol(file.bound(switch, use.name)[-1:]), value=declared_type(self.semantics, narrowed))

    def _key(self, file: File, key: Use, type_: Value) -> Resolution:
        """The `name` of `T{name: value}` is a field of a struct, and an expression in a map or a slice."""
        shape = underlying(self.semantics, type_)
        if container_kind(shape) or (isinstance(shape, Outside) and not is_exported(key.name)):
            return self._variable(file, key)
        as_field = member(self.semantics, file, concrete(type_), key.name, Want.DATA)
        if isinstance(shape, Instance):
            return as_field
        as_variable = self._variable(file, key)
        if not any(entity.is_data for entity in as_variable.entities):
            return as_field
        return either([as_field, as_variable], f"whether `{name_of(type_) or 'the literal'}` is a struct or a map")

    def qualifiers_of(self, entity: Entity) -> list[str]:
        """A package goes by its name, after the folders above its own."""
        folders = re.findall(r"\w+", entity.file.folder)
        package = entity.file.scopes[0].package or ""
        qualifiers = folders if folders[-1:] == [package] else [*folders, package]
        return qualifiers[:-1] if entity.sort is Sort.NAMESPACE else qualifiers + entity.qualified.split(".")[:-1]

    def reach(self, entity: Entity) -> Sequence[str] | None:
        if entity.sort is Sort.PARAMETER:
            return [entity.file.path]
        if is_exported(entity.name) or entity.sort in (Sort.NAMESPACE, Sort.MODULE):
            return None
        return [path for path in self.program.having(entity.name) if path.rpartition("/")[0] == entity.file.folder]

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        """The clauses of a package are one symbol, and so is what each build defines under one name."""
        if entity.sort is Sort.NAMESPACE:
            return self._packages.clauses(entity)
        if entity.is_local or entity.has(Trait.UNBOUND) or entity.file.is_prelude or entity.sort is Sort.MODULE:
            return [entity]
        if entity.sort is Sort.FIELD and (struct := entity.parent) and not struct.name:
            return same_fields(self.semantics, entity)
        return self._packages.variants(entity, self._packages.namesakes(entity))

    # Renaming

    def why_name_is_fixed(self, entity: Entity) -> str:
        return why_asked_for_outside(self.semantics, entity) or why_read_by_name(self.semantics, entity)

    def why_used_by_convention(self, member: Entity) -> str:
        return why_bound_by_name(self.semantics, member)

    def sharing_name(self, entity: Entity) -> Iterable[Entity]:
        return converted_fields(self.semantics, entity)

    def named_after(self, entity: Entity) -> Sequence[tuple[Entity, int]]:
        return list(examples_of(self.semantics, entity))

    # Members

    def builtin(self, name: str) -> Entity | None:
        prelude = self.program.prelude("go", "containers.go" if is_exported(name) else "builtin.go")
        return next(iter(prelude.bound(0, name)), None) if prelude else None

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        """By depth. A named slice or map is also one of its underlying type, from which type arguments are inferred."""
        levels = depths(self.semantics, own.cls)
        order = [embedded.type for level in levels for embedded in level if embedded.lends_methods]
        shape = underlying(self.semantics, own)
        return [*order, shape] if container_kind(shape) and class_of(shape) is not own.cls else order

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        match receiver:
            case Package():
                return self._packages.member(file, receiver, name, want)
            case Module(None, folders):
                return self._packages.doubted_member(file, folders, name, want)
            case Static(instance):
                return member(self.semantics, file, instance, name, want)
            case Instance():
                return select(self.semantics, file, receiver, name)
            case Outside() | Foreign(is_module=False):
                return _member_of_outside(receiver, name)
        return None

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """A method implements one that has the same signature."""
        if not (method.is_function and base.is_function and base.has(Trait.VIRTUAL)):
            return False
        if not is_exported(method.name) and method.file.folder != base.file.folder:
            return False
        return None if may_have_same_signature(self.semantics, method, base) else False

    # Types and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        value = Operations(self.semantics, file).evaluate(term)
        return value.instance if as_type and isinstance(value, Static) else value

    def signature(self, value: Value) -> Function | None:
        shape = underlying(self.semantics, value)
        return shape if isinstance(shape, Function) else None

    def variadic(self, parameter: Entity, each: Value) -> Value:
        cls = self.builtin("Slice")
        return Instance(cls, (each,)) if cls else UNKNOWN

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        match callee:
            case Function((function, *_)) if function.file.is_prelude and function.name in ("make", "new"):
                made = self.semantics.value_of(file, arguments[0]) if arguments else UNKNOWN
                return concrete(as_type(made) if isinstance(made, Static | Foreign) else made)
            case Function((function, *_)) if function.definition.type_parameters:
                return self._with_several_results(file, callee, arguments)
            case Static(Outside() | Function() as converted):
                return converted
            case Foreign(name):
                path = name.rpartition(".")[0]
                return Outside() if is_standard(path) and path not in _GENERIC_PACKAGES else None
        shape = underlying(self.semantics, callee)
        if container_kind(shape):  # the brackets of `table[key](…)` were taken for type arguments
            element = Operations(self.semantics, file).element(shape)
            return (
                UNKNOWN
                if container_kind(underlying(self.semantics, element))
                else call_result(self.semantics, file, element, arguments)
            )
        return part_of_outside(shape) if isinstance(shape, Outside) else None

    def _with_several_results(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        """`must(open())` passes each result of `open` as an argument."""
        if not arguments or isinstance(arguments[0], terms.Item):
            return None
        results = self.semantics.value_of(file, arguments[0])
        if not isinstance(results, Product):
            return None
        spread = [terms.Item(arguments[0], position) for position in range(len(results.items))]
        return call_result(self.semantics, file, callee, spread)


def _member_of_outside(receiver: Outside | Foreign, name: str) -> Resolution:
    """Unless the type is known to be no interface, a method of the checkout may run."""
    if not is_exported(name):
        return unknown(name, "")
    type_ = receiver if isinstance(receiver, Outside) else Outside()
    return outside(part_of_outside(receiver)).through(type_, dispatches=not type_.is_exact)


DIALECTS = {"go": Dialect("go", counts_arguments=True, has_extensions=True, bases_dispatch=False, structural=True)}
RULES = {"go": GoRules}
