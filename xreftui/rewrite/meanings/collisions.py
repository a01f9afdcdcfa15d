"""Where a new name already stands for something that the subject would meet."""

from collections.abc import Collection, Iterator, Mapping

from xreftui.navigate.meaning.entities import Entity, File
from xreftui.rewrite.meanings.subject import Subject, is_label, lines_of
from xreftui.syntax.tree import Link, Trait

Spot = tuple[File, int, int]  # a line, and a column in bytes


def collisions(subject: Subject, name: str, lines: Mapping[str, Collection[int]]) -> Iterator[Spot]:
    """`lines` are those that are to get the name, by path."""
    for local in subject.locals:
        yield from _bare_names(local.file, name, _outermost_function(subject, local.function) or local.function)
    for entity in subject.family:
        yield from map(_spot_of, _rivals(subject, entity, name))
        yield from _inherited_members(subject, entity, name)
    if subject.family:
        for path, numbers in lines.items():
            yield from _captures(subject, subject.program.file(path), numbers, name)


def _rivals(subject: Subject, entity: Entity, name: str) -> Iterator[Entity]:
    """The definitions of `name` in the scope that a definition is in, or in a class that is related to its own."""
    scopes, file = subject.scopes, entity.file
    parent, dialect = scopes.parent(entity), file.dialect
    for rival in subject.program.named("#" * entity.name.startswith("#") + name, dialect.family):
        if rival.file is file and rival.scope == entity.scope:
            yield rival
        elif parent and parent.is_type:
            if scopes.parent(rival) in subject.relatives(parent):
                yield rival
        elif rival.scope == entity.scope and not scopes.is_member(rival):
            is_linked = file.is_c and not (entity.has(Trait.STATIC) or rival.has(Trait.STATIC))
            is_in_package = dialect.packages and rival.file.folder == file.folder
            if is_linked or is_in_package or (dialect.shares_names and not dialect.packages):
                yield rival
    if not scopes.is_member(entity):
        yield from scopes.lookup(file, parent, name, None).candidates


def _inherited_members(subject: Subject, entity: Entity, name: str) -> Iterator[Spot]:
    """A member's class may use the name without defining it, having it from outside the checkout."""
    if not (subject.scopes.is_member(entity) and (owner := subject.scopes.parent(entity))):
        return
    file = owner.file
    links = (Link.SELF, Link.SUPER, Link.NONE) if file.dialect.implicit_self else (Link.SELF, Link.SUPER)
    for use in map(file.use, file.using(name)):
        if use.link in links and not use.local and use.line in lines_of(file, owner):
            yield file, use.line, use.column


def _captures(subject: Subject, file: File, lines: Collection[int], name: str) -> Iterator[Spot]:
    """What would hide the subject where a file names it with no qualifier, and what the subject would hide there."""
    uses = [use for use in map(file.use, file.using(subject.word)) if use.line in lines and not use.local]
    holders = dict.fromkeys(file.holder(use) for use in uses if use.link is Link.NONE)
    for holder in holders:
        if function := _outermost_function(subject, holder):
            yield from _bare_names(file, name, function)
        yield from map(_spot_of, subject.scopes.lookup(file, holder, name, None).candidates)
    is_in_scope = holders or any(entity.file is file for entity in subject.family)
    if is_in_scope and not all(map(subject.scopes.is_member, subject.family)):
        for use in map(file.use, file.using(name)):
            if use.link is Link.NONE and not use.local:
                yield file, use.line, use.column


def _bare_names(file: File, name: str, function: Entity | None) -> Iterator[Spot]:
    """Within a function, or in the whole file."""
    lines = lines_of(file, function)
    for use in map(file.use, file.using(name)):
        if use.link is Link.NONE and use.line in lines and not is_label(use):
            yield file, use.line, use.column
    yield from (_spot_of(entity) for entity in file.named(name) if entity.line in lines and entity is not function)


def _outermost_function(subject: Subject, entity: Entity | None) -> Entity | None:
    functions = [around for around in subject.scopes.around(entity) if around.is_code]
    return functions[-1] if functions else None


def _spot_of(entity: Entity) -> Spot:
    return entity.file, entity.line, entity.column
