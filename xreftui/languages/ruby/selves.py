"""What `self` is. In a block that depends on the method which runs it, as `instance_eval` replaces it."""

from xreftui.languages.ruby.chains import or_below
from xreftui.languages.ruby.methods import Methods, holders_of
from xreftui.languages.ruby.notation import BLOCK, EXAMPLE, GETTER, LENDS_BLOCK
from xreftui.semantics.classes import subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.values import Instance, Outside, Static, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import NOWHERE

_UNKNOWN_SELF = Unknown("what `self` is")


@query(in_cycle=_UNKNOWN_SELF)
def self_in(semantics: Semantics, file: File, scope: int, methods: Methods) -> Value:
    record = file.scopes[scope]
    if scope == 0:
        return Instance(root) if (root := semantics.rules(file).builtin("Object")) else _UNKNOWN_SELF
    if record.owner == NOWHERE:
        return self_in(semantics, file, record.parent, methods)
    owner = file.entity(record.owner)
    if owner.sort in CLASS_SORTS:
        cls = subject_of(semantics, owner)
        return Static(cls) if isinstance(cls, Instance | Outside) else _UNKNOWN_SELF
    if not owner.has(BLOCK):
        holders = holders_of(semantics, owner)
        return or_below(holders[0]) if holders else _UNKNOWN_SELF
    if owner.has(EXAMPLE):
        return _self_in_example(semantics, owner, methods)
    if _keeps_self(semantics, owner, methods):
        return self_in(semantics, file, record.parent, methods)
    return Unknown("what `self` is in the block")


def _self_in_example(semantics: Semantics, block: Entity, methods: Methods) -> Value:
    """RSpec, Minitest and their kin run it on an object of the class around it. The checkout's own `it` may not."""
    file, call = block.file, _call_given(block)
    around = self_in(semantics, file, block.definition.scope, methods)
    if call is not None and any(not method.file.is_prelude for method in semantics.resolve(file, call).certain):
        return _UNKNOWN_SELF if _may_replace_self(semantics, file, call, methods) else around
    return or_below(around.instance) if isinstance(around, Static) else _UNKNOWN_SELF


def _call_given(block: Entity) -> int | None:
    match block.definition.expected:
        case terms.Special(operands=(int(call),)):
            return call
    return None


def _keeps_self(semantics: Semantics, block: Entity, methods: Methods) -> bool:
    """A lambda in a method does. One in the body of a class is there to be run on the objects of that class."""
    if (call := _call_given(block)) is not None:
        return not _may_replace_self(semantics, block.file, call, methods)
    owners = block.file.owners_around(block.definition.scope)
    return any(owner.is_function and not owner.has(BLOCK) for owner in owners)


def _may_replace_self(semantics: Semantics, file: File, call: int, methods: Methods) -> bool:
    """A method that is not at hand is taken to treat its block as Ruby's own methods of that name do."""
    callee = semantics.resolve(file, call)
    if callee.certain:
        return any(_lends_block(semantics, method, methods) for method in callee.entities)
    name = file.uses[call].name
    built_in = [method for method in semantics.program.prelude_definitions(name, "ruby") if method.is_function]
    if name == "initialize" or not built_in:
        return True
    own = methods.namesakes(name, GETTER).all() if callee.unknown else callee.candidates
    return any(_lends_block(semantics, method, methods) for method in (*built_in, *own))


@query(in_cycle=False)
def _lends_block(semantics: Semantics, method: Entity, methods: Methods) -> bool:
    calls = (call for call in method.definition.annotations if isinstance(call, int))
    return method.has(LENDS_BLOCK) or any(_may_replace_self(semantics, method.file, call, methods) for call in calls)
