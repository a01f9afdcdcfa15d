"""Where the functions go that are named in initialisers."""

from collections.abc import Sequence

from xreftui.languages.c.lowering.expressions import PART
from xreftui.languages.c.meaning.macros.inline import Effect, Inline
from xreftui.languages.c.meaning.operators import field_at
from xreftui.languages.c.meaning.written import is_cpp, lowered, scope_of, use_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution, one_symbol
from xreftui.syntax import terms
from xreftui.syntax.tree import NOWHERE, Flow, Link, Sort


def stored_in(semantics: Semantics, inline: Inline, file: File, at: int) -> Resolution | None:
    use = use_of(file, at)
    if use.flow is Flow.PASSED and use.target != NOWHERE:
        target = inline.stored_in(file, at) if Effect.STORED in inline.effect_on(file, at) else None
        return _through_macro(semantics, file, use.target) if target is None else semantics.resolve(file, target)
    if use.flow is not Flow.LISTED:
        return None
    listed = use.parser.listed_at(use.token)
    assert isinstance(listed, terms.Special) and listed.name == PART and isinstance(listed.operands[0], terms.Item)
    field = field_at(semantics.value_of(file, listed.operands[0].of), listed.operands[0].position)
    return one_symbol([field]) if field else None


def _through_macro(semantics: Semantics, file: File, call: int) -> Resolution | None:
    """`.stop = wrapped(halt)` stores `halt`, if `wrapped` is a macro."""
    use = file.uses[call]
    if use.flow is not Flow.STORED or use.target == NOWHERE:
        return None
    is_macro = any(entity.sort is Sort.MACRO for entity in semantics.resolve(file, call).entities)
    return semantics.resolve(file, use.target) if is_macro else None


def stored_by_position(semantics: Semantics, field: Entity) -> list[tuple[File, int]]:
    """The names that are listed in the tables of its struct."""
    if field.sort is not Sort.FIELD or not scope_of(field):
        return []
    struct, program, places = scope_of(field)[-1], semantics.program, []
    for file in program.files_among(program.having(struct, Role.LISTED), "c"):
        facts = lowered(file).columns.facts
        uses, is_table = facts.uses, facts.definitions["type"] == facts.number(struct)
        is_listed = (uses["flow"] == Flow.LISTED.value) & (uses["link"] != Link.MEMBER.value) & (uses["holder"] >= 0)
        rows = is_listed.nonzero()[0]
        places += [(file, at) for at in rows[is_table[uses["holder"][rows]]].tolist()]
    return places


def is_of_other_struct(file: File, at: int, fields: Sequence[Entity]) -> bool:
    """In C a struct's tag tells that, since a tag is no alias."""
    tag = lowered(file).used(at).written_tag
    return tag is not None and all(scope_of(field) and tag[0] not in scope_of(field) for field in fields)


def may_name_function(file: File, at: int) -> bool:
    """Constants are macros too, and most of what tables hold."""
    use = use_of(file, at)
    if use.is_local or use.link is Link.MEMBER:
        return False
    return not use.name.isupper() or bool(file.named(use.name))


def has_bare_uses(field: Entity) -> bool:
    owner = field.parent
    return is_cpp(field.file) and owner is not None and any(member.is_function for member in owner.members)
