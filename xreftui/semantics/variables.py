"""What a variable or a field holds: its declared type, or else what was stored in it."""

from bisect import bisect_left

from xreftui.semantics.calls import lambda_parameter
from xreftui.semantics.classes import class_of, descends
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import NULL, PENDING, UNKNOWN, Instance, Union, Unknown, Value, bounded, explained, union
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Access, Link, Sort, Trait, Use

_MOST_WRITES = 40  # that are looked at for one read


def held_by(semantics: Semantics, variable: Entity) -> Value:
    """At any time."""
    if variable.has(Trait.VARIADIC):
        return semantics.rules(variable.file).variadic(variable, declared_type(semantics, variable))
    has_type = variable.definition.type is not None
    value = declared_type(semantics, variable) if has_type else inferred(semantics, variable)
    return explained(value, f"the type of `{variable.name}`")


@query(in_cycle=UNKNOWN, at_first=PENDING)
def inferred(semantics: Semantics, entity: Entity) -> Value:
    """What a variable with no declared type holds, or what a function with none returns.

    This is the only way in which the body of a function bears on other files.
    """
    if entity.is_function:
        return bounded(semantics.value_of(entity.file, entity.definition.value))
    first = _initial(semantics, entity)
    if not _has_stored_type(entity):
        return bounded(first)
    writes = _writes(semantics, entity)
    if len(writes) > _MOST_WRITES:
        return UNKNOWN
    stored = union([first, *(semantics.value_of(entity.file, write.assigned) for write in writes)])
    return bounded(_after_filling(semantics, entity, stored))


def _has_stored_type(variable: Entity) -> bool:
    """Whether it has the type of what is stored in it. In a typed language, one that begins as null does."""
    is_empty = variable.sort is Sort.VARIABLE and variable.definition.value == terms.Null()
    return variable.file.dialect.dynamic or is_empty


def _initial(semantics: Semantics, variable: Entity) -> Value:
    if variable.sort is Sort.PARAMETER and variable.definition.value is None:
        is_declared = variable.definition.type is not None
        return declared_type(semantics, variable) if is_declared else lambda_parameter(semantics, variable)
    return semantics.value_of(variable.file, variable.definition.value)


@query(in_cycle=[])
def _writes(semantics: Semantics, variable: Entity) -> list[Use]:
    """The assignments to it in its own file, in order."""
    file = variable.file
    writes = [at for at in _namesakes(semantics, file, variable.name).written if _means(semantics, variable, at)]
    return sorted((file.uses[at] for at in writes), key=lambda use: use.offset)


def _means(semantics: Semantics, variable: Entity, at: int) -> bool:
    use = variable.file.uses[at]
    if use.link is not Link.NONE and not variable.is_member:
        return False
    return variable in semantics.resolve(variable.file, at).entities


class _Namesakes:
    """The uses of one name in one file that change what it holds."""

    def __init__(self, rules: Rules, file: File, name: str) -> None:
        uses = [(at, file.uses[at]) for at in file.syntax.using(name)]
        self.lent = [at for at, _ in uses if rules.may_be_replaced_by_callee(file, at)]
        self.written = [at for at, use in uses if use.access is Access.WRITE and use.until] + self.lent
        self.filled = [at for at, use in uses if use.is_filled]
        self.narrowings = [known for known in file.syntax.narrowings if file.uses[known.use].name == name]


@query(in_cycle=None)
def _namesakes(semantics: Semantics, file: File, name: str) -> _Namesakes:
    return _Namesakes(semantics.rules(file), file, name)


def _after_filling(semantics: Semantics, variable: Entity, value: Value) -> Value:
    """A container that is added to may hold more than its literal shows."""
    if isinstance(value, Instance) and value.arguments and value.cls.file.is_prelude:
        filled = _namesakes(semantics, variable.file, variable.name).filled
        if _is_literal(variable.definition.value) and any(_means(semantics, variable, at) for at in filled):
            return Instance(value.cls)
    return value


def _is_literal(term: Term) -> bool:
    return not isinstance(term, int | terms.New)


def read_at(semantics: Semantics, variable: Entity, file: File, use: Use) -> Value | None:
    """What a variable holds at one place, if more is known there than `held_by` says."""
    if narrowed := _narrowed(semantics, variable, file, use):
        return narrowed
    is_declared = variable.definition.type is not None
    if is_declared and file.dialect.dynamic and _was_lent(semantics, variable, file, use):
        return Unknown(f"the type of `{variable.name}`")
    is_reassignable = file.dialect.narrows_by_assignment if is_declared else _has_stored_type(variable)
    if not (is_reassignable and variable.file is file and use.link is Link.NONE) or variable.has(Trait.VARIADIC):
        return None
    writes = _writes(semantics, variable)
    is_within_reach = _holder_of(variable) == use.holder and all(write.holder == use.holder for write in writes)
    if not (writes or is_declared) or not is_within_reach:
        return None
    value = _last_stored(semantics, variable, writes, use)
    if is_declared:
        return within(semantics, declared_type(semantics, variable), value)
    return explained(bounded(_after_filling(semantics, variable, value)), f"the type of `{variable.name}`")


def _was_lent(semantics: Semantics, variable: Entity, file: File, use: Use) -> bool:
    """Whether a callee may have replaced it before a read. Only a field is then still held to its declared type."""
    if variable.is_member or variable.file is not file or not (lent := _namesakes(semantics, file, use.name).lent):
        return False
    reach = max((end for start, end in file.syntax.loops if start <= use.offset < end), default=use.offset)
    return any(file.uses[at].offset < reach and _means(semantics, variable, at) for at in lent)


def within(semantics: Semantics, declared: Value, stored: Value) -> Value | None:
    """What a variable of a declared type holds after an assignment. None if that tells no more than the declaration.

    A declared class is preferred to the same one as stored, whose type arguments may be narrower than they stay.
    """
    if stored == PENDING:
        return stored
    options = stored.options if isinstance(stored, Union) else (stored,)
    classes = list(filter(None, map(class_of, options)))
    if stored == NULL or len(classes) < len(options):
        return None
    by_class = {
        class_of(option): option for option in (declared.options if isinstance(declared, Union) else [declared])
    }
    if any(cls not in by_class and semantics.rules(cls.file).type_parameters(cls) for cls in classes):
        return None
    widest = [cls for cls in classes if not any(cls is not c and descends(semantics, cls, c) for c in classes)]
    return union(by_class.get(cls, option) for cls, option in zip(classes, options, strict=True) if cls in widest)


def _holder_of(variable: Entity) -> int:
    named = (owner for owner in variable.file.owners_around(variable.definition.scope) if owner.name)
    return next((owner.at for owner in named), -1)


def _last_stored(semantics: Semantics, variable: Entity, writes: list[Use], use: Use) -> Value:
    """The writes that can reach a read: back to one that always runs before it, and those in a loop around it."""
    file, position = variable.file, bisect_left(writes, use.offset, key=_stored_from)
    reaching, since = [], None
    for write in reversed(writes[max(position - _MOST_WRITES, 0) : position]):
        reaching.append(write)
        if use.offset < write.until:
            since = write.offset
            break
    if since is None and position > _MOST_WRITES:
        return UNKNOWN
    loop_ends = [end for start, end in file.syntax.loops if (since or 0) < start <= use.offset < end]
    reaching += [write for write in writes[position:] if write.offset < max(loop_ends, default=0)][:_MOST_WRITES]
    values = [semantics.value_of(file, write.assigned) for write in reaching]
    return union(values if since is not None else [*values, _initial(semantics, variable)])


def _stored_from(write: Use) -> int:
    return write.stored_from or write.offset


def _narrowed(semantics: Semantics, variable: Entity, file: File, use: Use) -> Value | None:
    """After a test of its type, and until it is assigned to again."""
    if not file.syntax.narrowings:
        return None
    namesakes = _namesakes(semantics, file, use.name)
    around = [known for known in namesakes.narrowings if known.start <= use.offset < known.end]
    for known in sorted(around, key=lambda known: -known.start):
        loop_ends = (end for start, end in file.syntax.loops if known.start <= start <= use.offset < end)
        reach = max(loop_ends, default=use.offset - 1)
        if any(known.start <= _stored_from(file.uses[at]) <= reach for at in namesakes.written):
            return None
        if _is_same_chain(file, file.uses[known.use], use) and variable in semantics.resolve(file, known.use).certain:
            narrowed = semantics.type_of(file, known.type)
            return None if isinstance(narrowed, Unknown) and narrowed != PENDING else narrowed
    return None


def _is_same_chain(file: File, one: Use, other: Use) -> bool:
    """Whether both are `a.b.name`, and not `a.b.name` and `c.name`."""
    while isinstance(one.receiver, int) and isinstance(other.receiver, int):
        one, other = file.uses[one.receiver], file.uses[other.receiver]
        if one.name != other.name or one.arguments is not None:
            return False
    return type(one.receiver) is type(other.receiver)
