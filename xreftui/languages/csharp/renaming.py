"""What depends on a name in C# without spelling it: the compiler's patterns, frameworks, and inferred names."""

import re
from collections.abc import Iterator

from xreftui.languages.csharp.facts import ATTRIBUTE, HIDDEN, PROTECTED, PUBLIC, TUPLE, VALUE_TYPE
from xreftui.semantics.classes import ancestry, class_of, own_instance, parts
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.members import declared_in
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.values import name_of
from xreftui.syntax.tree import Sort, Trait

# The members that `foreach` and `await` use, each with one of which their class then has one too.
_PATTERNS = {
    "Current": ("MoveNext", "MoveNextAsync"),
    "MoveNextAsync": ("Current",),
    "GetResult": ("IsCompleted",),
    "IsCompleted": ("GetResult",),
}
_OF_STARTUP = re.compile(r"Configure\w*")
_OF_MIDDLEWARE = re.compile(r"Invoke(?:Async)?")
# Unity sends these to a script, and ASP.NET wires them to a page, however private they are.
_MESSAGES = re.compile(r"Awake|Start|Reset|(?:Fixed|Late)?Update|On[A-Z]\w*|(?:Page|Application|Session)_\w+")


def why_used_by_convention(semantics: Semantics, member: Entity) -> str:
    cls = class_of_member(semantics, member)
    if cls is None or member.has(HIDDEN | PROTECTED):
        return ""
    if any(declared_in(semantics, cls, partner) for partner in _PATTERNS.get(member.name, ())):
        return "`foreach` or `await` uses it by this name"
    if member.name == "DisposeAsync" or (member.name == "Dispose" and cls.has(VALUE_TYPE)):
        return "`using` calls it by this name"
    is_startup = cls.name.startswith("Startup") and _OF_STARTUP.fullmatch(member.name)
    is_middleware = _OF_MIDDLEWARE.fullmatch(member.name) and _takes_request(semantics, member)
    return "ASP.NET calls it by this name" if is_startup or is_middleware else ""


def _takes_request(semantics: Semantics, method: Entity) -> bool:
    types = (semantics.type_of(method.file, parameter.definition.type) for parameter in method.parameters[:1])
    return any(name_of(type_).endswith("HttpContext") for type_ in types)


def may_serve_outside_base(semantics: Semantics, member: Entity) -> bool:
    """With no `override`, only a public member implements anything. A partial class may have a generated part."""
    cls = class_of_member(semantics, member)
    if cls is None or cls.has(Trait.PARTIAL | Trait.INTERFACE) or member.has(PUBLIC | Trait.OVERRIDES):
        return True
    has_unseen_base = not all(map(class_of, ancestry(semantics, own_instance(semantics, cls))))
    return has_unseen_base and bool(_MESSAGES.fullmatch(member.name))


def respellings_of_attribute(cls: Entity, old: str, new: str) -> dict[str, str]:
    """`[Note]` means `NoteAttribute`, and either may be the word that is renamed."""
    short = new.removesuffix(ATTRIBUTE) or new
    return {old.removesuffix(ATTRIBUTE): short} if old == cls.name else {cls.name: short + ATTRIBUTE}


def sharing_name(semantics: Semantics, entity: Entity) -> Iterator[Entity]:
    if entity.sort is Sort.TYPE:
        members = (member for part in parts(semantics, entity) for member in part.members)
        yield from (member for member in members if _is_constructor_of(member, entity))
    elif entity.parent and _is_constructor_of(entity, entity.parent):
        yield entity.parent
    yield from _inferred_alike(semantics, entity)


def _is_constructor_of(member: Entity, cls: Entity) -> bool:
    """Be it the static one. An interface's member that has the class's name is told by its `bases`."""
    is_named_so = member.name == cls.name and member.has(Trait.UNBOUND) and not member.definition.bases
    return is_named_so and member.is_function and cls.sort is Sort.TYPE


def _inferred_alike(semantics: Semantics, entity: Entity) -> Iterator[Entity]:
    """In `new { pool.Size }` and `(pool.Size, 1)`, a member takes its name from what it is given.

    Tuples with the same names are renamed alike, as an override has to repeat them.
    """
    for field in semantics.program.definitions(entity.name, entity.file.dialect.family):
        if field.sort is not Sort.FIELD or field.parent is None or field.parent.name:
            continue
        sources = _named_after(semantics, field)
        if field is entity:
            yield from sources
        elif entity in sources or _are_in_like_tuples(entity, field):
            yield field


def _named_after(semantics: Semantics, field: Entity) -> list[Entity]:
    file = field.file
    uses = (at for at in file.syntax.using(field.name) if file.uses[at].offset == field.definition.offset)
    return [source for at in uses for source in semantics.resolve(file, at).certain]


def _are_in_like_tuples(element: Entity, other: Entity) -> bool:
    """One that is written as a value, in the body of a function, is matched only within its file."""
    own, theirs = element.parent, other.parent
    if not (own and theirs and own.has(TUPLE) and theirs.has(TUPLE)):
        return False
    is_in_sight = own.file is theirs.file or (own.has(Trait.OPEN) and theirs.has(Trait.OPEN))
    return is_in_sight and [e.name for e in own.members] == [e.name for e in theirs.members]
