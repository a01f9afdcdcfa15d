"""What Lua does in its own way."""

import posixpath
import re
from collections.abc import Sequence

from msgspec.structs import replace

from xreftui.languages.lua import tables
from xreftui.languages.lua.expressions import OBJECT
from xreftui.languages.lua.modules import Modules
from xreftui.languages.lua.tables import as_object, options_of, table_of
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.members import member
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Module,
    Outside,
    Static,
    Unknown,
    Value,
    explained,
    union,
)
from xreftui.semantics.variables import inferred
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Flow, Link, Sort, Trait, Use, Want


class LuaRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._modules, self._checkout = Modules(self.program), tables.Checkout()

    # Modules and names

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return self._modules.find(file, term.spelling)

    def names_of_module(self, file: File) -> Sequence[str]:
        return [posixpath.basename(posixpath.splitext(file.path)[0].removesuffix("/init"))]

    def is_exposed(self, entity: Entity) -> bool:
        return entity.is_member or self.is_importable(entity, by_star=False)

    def is_importable(self, entity: Entity, *, by_star: bool) -> bool:
        """A local is a member of a table only where its file stores it under its own name."""
        file = entity.file
        stored = (file.uses[at] for at in file.syntax.using(entity.name))
        return _is_global(entity) or (entity.is_function and any(_keeps_its_name(file, use) for use in stored))

    def qualifiers_of(self, entity: Entity) -> list[str]:
        table = entity.parent if entity.is_member else None
        return re.findall(r"\w+", (table and table.definition.prefix) or entity.definition.prefix)

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if isinstance(record.receiver, terms.ModuleNamed):
            return self._required(file, record.receiver, record.name)
        if record.want is Want.MACRO:
            return _label(file, record)
        return _through_aliases(self.semantics, self.named(file, record))

    def named(self, file: File, use: Use) -> Resolution:
        if use.link is Link.NONE:
            return _local(file, use) or self._global(file, use.name)
        if isinstance(use.receiver, int) and file.uses[use.receiver].name == "_G":
            return self._global(file, use.name)
        return member(self.semantics, file, self.semantics.value_of(file, use.receiver), use.name, use.want)

    def _required(self, file: File, term: terms.ModuleNamed, name: str) -> Resolution:
        match self.module(file, term):
            case Module(Entity() as module):
                return one_symbol([module])
            case Unknown(because):
                return unknown(name, because)
        return outside()

    def _global(self, file: File, name: str) -> Resolution:
        """One that no file assigns by name may still be copied from a table, or be reached through `_ENV`."""
        namesakes = self.program.definitions(name, self.family)
        own = [entity for entity in namesakes if _is_global(entity)]
        built_in = [entity for entity in self.program.prelude_definitions(name, self.family) if _is_global(entity)]
        if own and not file.is_prelude:
            return tables.one_definition(file, [*own, *built_in])
        if built_in:
            return one_symbol(built_in)
        because = f"where the global `{name}` is set"
        if not self.program.catalog.is_whole:
            return unknown(name, because)
        members = [
            entity
            for entity in namesakes
            if entity.is_member and (entity.is_function or _names_namesake(entity) is not None)
        ]
        return replace(one_of(members, because) if members else outside(), value=Unknown(because))

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        if not entity.name or entity.has(Trait.UNBOUND):
            return None
        if entity.is_data and (function := _function_behind(self.semantics, entity)):
            return [*function.certain, entity]
        same = self.assigned_with(entity)
        return same if entity in same else [entity]

    def assigned_with(self, entity: Entity) -> Sequence[Entity]:
        """The definitions of the variable or the member that it is assigned to."""
        if entity.is_member:
            owners = [owner for owner in tables.owners_of(self.semantics, entity) if isinstance(owner, Entity)]
            if not owners:
                return entity.file.bound(entity.definition.scope, entity.name)
            return tables.member_of_table(self.semantics, owners[0], self._checkout, entity.file, entity.name).certain
        return self._global(entity.file, entity.name).certain if _is_global(entity) else _declared_with(entity)

    def why_name_is_fixed(self, entity: Entity) -> str:
        """A host calls what is put into its own table, as `love.draw`, and `commands[name]()` calls any member."""
        if not (entity.is_member and entity.parent):
            return ""
        if callee := self._outside_function_given(entity.parent):
            return f"`{callee}`, which is outside the checkout, may read it by this name"
        if not entity.is_function:
            return ""
        file, owners = entity.file, tables.owners_of(self.semantics, entity)
        is_own_table = any(isinstance(owner, Entity) and not owner.file.is_prelude for owner in owners)
        if not is_own_table and not self._is_named_anywhere(entity.name):
            return "its table is from outside the checkout, which may call it by this name"
        called = (at for at, use in enumerate(file.uses) if use.is_called_element)
        lines = (file.uses[at].line for at in called if table_of(self.semantics.value_of(file, at)) in owners)
        return next((f"{file.path}:{line} may call it by a computed name" for line in lines), "")

    def _outside_function_given(self, table: Entity) -> str:
        """The name of the function that a table is written as an argument of, if no file defines that."""
        argument = table.definition.expected
        if not isinstance(argument, terms.Expected):
            return ""
        name = table.file.uses[argument.call].name
        callee = self.semantics.resolve(table.file, argument.call)
        return "" if callee.entities or self.program.definitions(name, self.family) else name

    def _is_named_anywhere(self, name: str) -> bool:
        files = self.program.files_among(self.program.having(name), self.family)
        return any(file.uses[at].access is not Access.WRITE for file in files for at in file.syntax.using(name))

    # Tables

    def builtin(self, name: str) -> Entity | None:
        """The methods of a string are the members of the table `string`."""
        library = [entity for entity in self.program.prelude_definitions(name, self.family) if _is_global(entity)]
        return table_of(inferred(self.semantics, library[0])) if library else None

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Foreign):
            named = self._member_of_foreign(file, receiver, name)
        elif table := table_of(receiver):
            named = tables.member_of_table(self.semantics, table, self._checkout, file, name)
            named = replace(named, unknown=name) if named.because and not named.entities else named
        else:
            is_opaque = isinstance(receiver, Function | Outside)
            return unknown(name, "") if is_opaque else None
        named = tables.with_loose_functions(self.semantics, self._checkout, named, name)
        return named.through(receiver, dispatches=True) if isinstance(receiver, Instance) else named

    def _member_of_foreign(self, file: File, receiver: Foreign, name: str) -> Resolution:
        if own := tables.own_members(self.semantics, self._checkout, receiver, name):
            return tables.one_definition(file, own)
        return outside(Foreign(f"{receiver.name}.{name}") if receiver.is_module else UNKNOWN)

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        order: list[Value] = []
        for table in tables.lineage(self.semantics, own.cls):
            above = tables.fallback(self.semantics, table)
            order += [Instance(table), above] if isinstance(above, Unknown) else [Instance(table)]
        return order

    # Values and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        first = self.semantics.value_of(file, term.operands[0])
        match term.name:
            case "require":
                return self._returned_by(first)
            case "index":
                return union(map(self._index, options_of(first))) if first != NULL else UNKNOWN
            case "made":
                return _made(first, self.semantics.value_of(file, term.operands[1]))
        return as_object(first)

    def _returned_by(self, module: Value) -> Value:
        if isinstance(module, Foreign) and (library := self.builtin(module.name)):
            return Static(Instance(library))
        if isinstance(module, Module) and module.entity:
            return explained(inferred(self.semantics, module.entity), f"what `{module.entity.qualified}` returns")
        return module

    def _index(self, metatable: Value) -> Value:
        """Lua reads `__index` from the metatable itself, and never from a table that it inherits from."""
        table = table_of(metatable)
        own = tables.own_members(self.semantics, self._checkout, table, "__index") if table else None
        index = value_of_resolution(self.semantics, one_symbol(own)) if own else UNKNOWN
        if not all(map(table_of, options_of(index))) or index == NULL:
            return Unknown("the `__index` of a metatable")
        return as_object(index) if isinstance(metatable, Instance) else index

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        return Unknown("what `__call` returns") if table_of(callee) else None

    def may_run_unasked(self, file: File, use: int) -> bool:
        return False

    def only_exports(self, file: File, use: int) -> bool:
        """The function in `local grow = pool.grow`, whose calls are found by that name."""
        record = file.uses[use]
        if not _keeps_its_name(file, record):
            return record.is_import
        if record.initialises != NOWHERE:
            return _function_behind(self.semantics, file.entity(record.initialises)) is not None
        function = self.semantics.resolve(file, use).certain
        return bool(function) and self.semantics.resolve(file, record.target).certain == function


def _through_aliases(semantics: Semantics, named: Resolution) -> Resolution:
    behind = {e: function for e in named.entities if e.is_data and (function := _function_behind(semantics, e))}
    if not behind:
        return named
    if len(named.certain) == 1 and named.certain[0] in behind and not named.candidates:
        return behind[named.certain[0]]
    functions = (function for resolution in behind.values() for function in resolution.entities)
    candidates = tuple(e for e in dict.fromkeys([*named.candidates, *functions]) if e not in named.certain)
    return replace(named, candidates=candidates, because=named.because or "which function it holds")


def _made(table: Value, result: Value) -> Value:
    """A table that is made once, outside any function, stays itself, and so does all that is no table."""
    may_be_new = (
        isinstance(option, Unknown) or ((t := table_of(option)) and t.has(OBJECT)) for option in options_of(result)
    )
    return table if any(may_be_new) else result


def _keeps_its_name(file: File, use: Use) -> bool:
    """Whether it is the value in `grow = grow` or `M.grow = grow`."""
    if use.flow is not Flow.STORED or use.arguments is not None:
        return False
    return (file.entity(use.initialises) if use.initialises != NOWHERE else file.uses[use.target]).name == use.name


def _is_global(entity: Entity) -> bool:
    return entity.definition.scope == 0 and entity.sort in (Sort.VARIABLE, Sort.FUNCTION)


def _local(file: File, use: Use) -> Resolution | None:
    for scope, _ in file.scopes_around(use.scope):
        visible = [
            entity
            for entity in file.bound(scope, use.name)
            if scope and entity.sort is not Sort.OTHER and _is_visible(entity, use)
        ]
        if visible:
            return one_symbol(_declared_with(max(reversed(visible), key=lambda local: local.definition.visible_from)))
    return None


def _is_visible(local: Entity, use: Use) -> bool:
    return local.definition.visible_from <= use.offset or local.definition.offset == use.offset


def _declared_with(local: Entity) -> list[Entity]:
    """A local, and the functions that are assigned to it."""
    if local.sort is Sort.PARAMETER:
        return [local]
    namesakes, start = local.file.bound(local.definition.scope, local.name), local.definition.visible_from
    return [other for other in namesakes if other.definition.visible_from == start]


def _label(file: File, use: Use) -> Resolution:
    labels = (
        e for scope, _ in file.scopes_around(use.scope) for e in file.bound(scope, use.name) if e.sort is Sort.OTHER
    )
    return one_symbol([label]) if (label := next(labels, None)) else outside()


def _writes(variable: Entity) -> list[Use]:
    """Those of its name in its file."""
    file = variable.file
    return [file.uses[at] for at in file.syntax.using(variable.name) if file.uses[at].until]


def _names_namesake(variable: Entity) -> int | None:
    """The use that it is first given, if that has its own name."""
    own = (use.assigned for use in _writes(variable) if use.offset == variable.definition.offset)
    first = next(own, variable.definition.value)
    if not isinstance(first, int):
        return None
    use = variable.file.uses[first]
    return first if use.name == variable.name and use.arguments is None else None


@query(in_cycle=None)
def _function_behind(semantics: Semantics, alias: Entity) -> Resolution | None:
    """A variable or a field that is only ever given a function of its own name is another name for that function."""
    file, rules = alias.file, semantics.rules(alias.file)
    assert isinstance(rules, LuaRules)
    inferred(semantics, alias)  # by which an edit of its value is seen to bear on other files
    if (first := _names_namesake(alias)) is None or len(rules.assigned_with(alias)) > 1:
        return None
    later = (use for use in _writes(alias) if use.offset != alias.definition.offset)
    if any(alias in rules.named(file, use).entities for use in later):
        return None
    function = semantics.resolve(file, first)
    functions = [entity for entity in function.certain if entity.is_function]
    if not functions or (functions[0].is_local and not alias.is_local):  # other files are not searched for a local
        return None
    return replace(function, receiver=None, dispatches=False)


DIALECTS = {"lua": Dialect("lua", dynamic=True)}
RULES = {"lua": LuaRules}
