"""Looks a bare name up in the scopes around it, from the inside out."""

from xreftui.model.reference import Kind
from xreftui.semantics.bindings import meaning_of, merged
from xreftui.semantics.classes import own_type, subject_of, unseen_ancestors
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.members import inherited, member
from xreftui.semantics.modules import defined_in_package, from_stars
from xreftui.semantics.resolution import Resolution, unknown
from xreftui.semantics.values import Outside, Package, Static, Unknown, Value, name_of
from xreftui.syntax.tree import NOWHERE, Access, Sort, Trait, Use, Want


def look_up(semantics: Semantics, file: File, use: Use) -> Resolution:
    unseen: list[Outside | Unknown] = []  # the bases of the classes passed so far, which may have the name
    is_innermost = True
    for scope, record in file.scopes_around(use.scope):
        owner = file.entity(record.owner) if record.owner != NOWHERE else None
        if owner and owner.sort in CLASS_SORTS:
            found = _in_class_body(semantics, owner, use, is_innermost=is_innermost)
            found = _admitted(semantics, file, use, found)
            if not found and file.dialect.implicit_self and use.want is not Want.TYPE:
                unseen += unseen_ancestors(semantics, subject_of(semantics, owner))
        else:
            found = _in_scope(semantics, file, scope, use) or _through_receiver(semantics, owner, use)
        if found:
            return _unless_inherited(found, use, unseen)
        is_innermost = is_innermost and owner is None
    found = semantics.rules(file).unbound(file, use)
    if found.is_outside and unseen and not isinstance(found.value, Package):
        return member(semantics, file, own_type(semantics, file, use.scope), use.name, use.want)
    if found.is_outside and not semantics.program.catalog.is_whole:
        return unknown(use.name, f"where `{use.name}` is defined")
    return found


def _in_scope(semantics: Semantics, file: File, scope: int, use: Use) -> Resolution | None:
    """A scope's own definitions come first, then those of its package, and then what it imports whole."""
    bound = _visible(file.bound(scope, use.name), use)
    package = semantics.rules(file).package_of(file, scope)
    if package is not None:  # its own definitions are found with those of the package's other files
        bound = [entity for entity in bound if entity.sort is Sort.IMPORT]
    if bound and (own := meaning_of(semantics, bound, use.want)):
        return own
    shared = defined_in_package(semantics, file, package, use.name, use.want) if package is not None else None
    if shared := _admitted(semantics, file, use, shared):
        return shared
    stars = [semantics.value_of(file, star) for star in file.scopes[scope].stars]
    return _admitted(semantics, file, use, _in_stars(semantics, file, stars, use)) if stars else None


def _admitted(semantics: Semantics, file: File, use: Use, found: Resolution | None) -> Resolution | None:
    return semantics.rules(file).admitted(file, use, found) if found else None


def _in_stars(semantics: Semantics, file: File, stars: list[Value], use: Use) -> Resolution | None:
    """Those of classes bring in their static members."""
    if use.is_import:  # what a `*` names is not sought through itself
        stars = [star for star in stars if not isinstance(star, Unknown)]
    in_classes = [inherited(semantics, star, use.name, use.want) for star in stars if isinstance(star, Static)]
    ways = [way for way in (*in_classes, from_stars(semantics, file, stars, use.name, use.want)) if way]
    return merged(ways, f"which `*` brings in `{use.name}`") if ways else None


def _visible(bound: list[Entity], use: Use) -> list[Entity]:
    """A local that is declared later is not seen yet, and one that is declared anew hides the earlier one."""
    visible = [
        entity
        for entity in bound
        if entity.definition.visible_from <= use.offset
        and not entity.has(Trait.EXPORT_ONLY)
        and not (entity.sort is Sort.IMPORT and _is_named_in_import(entity, use))
    ]
    latest = max(visible, key=lambda entity: entity.definition.visible_from, default=None)
    return [latest] if latest and latest.definition.visible_from else visible


def _is_named_in_import(binding: Entity, use: Use) -> bool:
    """`use time::time` does not begin at what it binds."""
    term = binding.definition.value
    while isinstance(term, int):
        if binding.file.uses[term] is use:
            return True
        term = binding.file.uses[term].receiver
    return False


def _in_class_body(semantics: Semantics, body: Entity, use: Use, *, is_innermost: bool) -> Resolution | None:
    file = body.file
    bound = file.bound(body.definition.body, use.name)
    if generic := meaning_of(semantics, [entity for entity in bound if entity.sort is Sort.TYPE_PARAMETER], use.want):
        return generic
    if not file.dialect.implicit_self:
        earlier = [entity for entity in bound if _is_bound_before(entity, use)]
        return meaning_of(semantics, earlier, use.want) if file.dialect.class_body_is_scope and is_innermost else None
    if use.kind is Kind.DERIVED and is_innermost:  # what a class derives from cannot be one of its own members
        return None
    own = subject_of(semantics, body)
    found = inherited(semantics, own, use.name, use.want)
    found = found or (inherited(semantics, Static(own), use.name, use.want) if file.dialect.separate_statics else None)
    if found and found.certain and found.certain[0].has(Trait.CONSTRUCTOR) and use.name == body.name:
        return None  # the name is the class's
    return found.through(own, dispatches=True) if found else None


def _is_bound_before(member: Entity, use: Use) -> bool:
    """A class's body runs from top to bottom, and its methods run later."""
    definition = member.definition
    is_in_own_value = member.is_data and use.line <= definition.last_line and use.access is not Access.WRITE
    return definition.offset < use.offset and not is_in_own_value and not member.has(Trait.IMPLIED)


def _through_receiver(semantics: Semantics, function: Entity | None, use: Use) -> Resolution | None:
    """In an extension function, the members of its receiver have bare names."""
    if function is None or function.definition.receiver is None or not function.file.dialect.implicit_self:
        return None
    if use.want is Want.TYPE or not function.file.dialect.has_extension_functions or function.has(Trait.STATIC):
        return None
    receiver = semantics.type_of(function.file, function.definition.receiver)
    found = inherited(semantics, receiver, use.name, use.want)
    return found.through(receiver, dispatches=True) if found else None


def _unless_inherited(found: Resolution, use: Use, unseen: list[Outside | Unknown]) -> Resolution:
    """In a class whose base is not at hand, a call may mean that base's method and not a function further out."""
    if unseen and found.certain and found.certain[0].is_function:
        return found.doubted(f"whether `{name_of(unseen[0]) or 'a base'}` has `{use.name}` too")
    return found
