"""Finds the members of tables: those that any file assigns to one, and those that its metatable lends it.

A table itself is a `Static`. An `Instance` is `self`: that table, or any that inherits from it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.languages.lua.expressions import OBJECT
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.members import member
from xreftui.semantics.memo import Results, query
from xreftui.semantics.resolution import Resolution, one_symbol, outside, unknown
from xreftui.semantics.values import UNKNOWN, Foreign, Instance, Static, Union, Unknown, Value, union
from xreftui.semantics.variables import inferred
from xreftui.syntax.tree import Sort, Want

Table = Entity | Foreign  # the latter for a module outside the checkout


class Checkout:
    """Keeps the results of the queries that are about no one file."""

    def __init__(self) -> None:
        self.results: Results = {}


class Members(NamedTuple):
    """All the members of one name."""

    by_table: dict[Table, list[Entity]]
    loose: list[Entity]  # the functions that are assigned to a table which is not known


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


def table_of(value: Value) -> Entity | None:
    instance = value.instance if isinstance(value, Static) else value
    return instance.cls if isinstance(instance, Instance) else None


def as_object(value: Value) -> Value:
    return union(option.instance if isinstance(option, Static) else option for option in options_of(value))


def owners_of(semantics: Semantics, definition: Entity) -> list[Table]:
    """The tables that a member is put in. None if they are not known."""
    holder = definition.parent
    if holder is None or holder.sort is Sort.TYPE:
        return [holder] if holder else []
    values = options_of(inferred(semantics, holder))
    owners = (value if isinstance(value, Foreign) else table_of(value) for value in values)
    return [owner for owner in owners if owner]


@query(in_cycle=None)
def _members(semantics: Semantics, checkout: Checkout, name: str) -> Members | None:
    program, members = semantics.program, Members(defaultdict(list), [])
    for definition in (*program.prelude_definitions(name, "lua"), *program.definitions(name, "lua")):
        if definition.is_member and not _is_private(definition):
            owners = owners_of(semantics, definition)
            for owner in owners:
                members.by_table[owner].append(definition)
            if not owners and definition.is_function:
                members.loose.append(definition)
    return members


def _is_private(definition: Entity) -> bool:
    """An entry of a table that stands in the body of a function. Only that table leads to it."""
    return definition.is_local or (definition.parent is not None and definition.parent.is_local)


def own_members(semantics: Semantics, checkout: Checkout, table: Table, name: str) -> list[Entity] | None:
    """None while they depend on themselves."""
    members = _members(semantics, checkout, name)
    if members is None:
        return None
    entries = table.file.bound(table.definition.body, name) if isinstance(table, Entity) else []
    return list(dict.fromkeys([*entries, *members.by_table.get(table, ())]))


def fallback(semantics: Semantics, table: Entity) -> Value | None:
    """Where the members that it lacks are sought."""
    return None if table.definition.value is None else inferred(semantics, table)


@query(in_cycle=[])
def lineage(semantics: Semantics, table: Entity) -> list[Entity]:
    """It, and all the tables that it may inherit from."""
    above = filter(None, map(table_of, options_of(fallback(semantics, table) or UNKNOWN)))
    return list(dict.fromkeys([table, *(ancestor for base in above for ancestor in lineage(semantics, base))]))


@query(in_cycle=unknown("", "a table that inherits from itself"))
def member_of_table(semantics: Semantics, table: Entity, checkout: Checkout, file: File, name: str) -> Resolution:
    """`file` is the one that asks."""
    own = own_members(semantics, checkout, table, name)
    if own is None:
        return unknown(name, f"which tables have `{name}`")
    if not any(definition.is_function for definition in own) and (same := _field(semantics, checkout, table, name)):
        return one_symbol(same)
    if own:
        return one_definition(file, own)
    if table.file.is_prelude:
        return outside()
    if (above := fallback(semantics, table)) is None:
        return unknown(name, f"where the table gets `{name}`")
    inherited = member(semantics, file, above, name, Want.VALUE)
    if isinstance(above, Unknown) or not inherited.entities:
        return unknown(name, inherited.because or f"where the table gets `{name}`")
    return inherited


def _field(semantics: Semantics, checkout: Checkout, table: Entity, name: str) -> list[Entity]:
    """A field is one symbol in a class, in the classes below that, and in the objects of those."""
    holders = _holders_of_field(semantics, checkout, name)
    tables = lineage(semantics, table)
    if name.startswith("__") or not (tops := [ancestor for ancestor in tables if ancestor in holders.below]):
        return []
    own = own_members(semantics, checkout, table, name) or []
    if not own and any(ancestor in holders.with_function for ancestor in tables):
        return []
    return list(dict.fromkeys([*own, *(field for top in tops for field in holders.below[top])]))


class _Holders(NamedTuple):
    below: dict[Entity, list[Entity]]  # for each table that has the field: its definitions there and further down
    with_function: set[Table]


@query(in_cycle=_Holders({}, set()))
def _holders_of_field(semantics: Semantics, checkout: Checkout, name: str) -> _Holders:
    members = _members(semantics, checkout, name)
    by_table = members.by_table if members else {}
    with_function = {table for table, own in by_table.items() if any(entity.is_function for entity in own)}
    fields = {t: own for t, own in by_table.items() if isinstance(t, Entity) and t not in with_function}
    below: dict[Entity, list[Entity]] = {table: [] for table in fields}
    for table in fields:
        if table.has(OBJECT) and (cls := _class_of_object(semantics, table)):
            below.setdefault(cls, [])
    for table, definitions in fields.items():
        for ancestor in lineage(semantics, table):
            if ancestor in below:
                below[ancestor] += definitions
    return _Holders(below, with_function)


def _class_of_object(semantics: Semantics, table: Entity) -> Entity | None:
    return next((ancestor for ancestor in lineage(semantics, table) if not ancestor.has(OBJECT)), None)


def one_definition(file: File, definitions: Sequence[Entity]) -> Resolution:
    """Where several files assign a function to one name, a file means its own, unless another replaces that."""
    files = {entity.file for entity in definitions if entity.is_function and not entity.file.is_prelude}
    if len(files) < 2:
        return one_symbol(definitions)
    own = tuple(entity for entity in definitions if entity.file is file and file in files)
    others = tuple(entity for entity in definitions if entity not in own)
    return Resolution(own, others, because=f"which `{definitions[0].name}` is assigned last")


def with_loose_functions(semantics: Semantics, checkout: Checkout, known: Resolution, name: str) -> Resolution:
    """A function that is assigned to an unknown table may be assigned to this one."""
    members = _members(semantics, checkout, name)
    if members is None or not members.loose or known.unknown:
        return known
    because = known.because or f"which table `{members.loose[0].qualified}` is assigned to"
    return replace(known, candidates=_joined(known.candidates, members.loose), because=because)


def _joined(*parts: Iterable[Entity]) -> tuple[Entity, ...]:
    return tuple(dict.fromkeys(entity for part in parts for entity in part))
