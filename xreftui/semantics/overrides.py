"""Which methods a call may run in the place of the one that it names."""

from xreftui.model.reference import Kind
from xreftui.semantics.classes import ancestry, bases, class_of, descends, owner_of, parts, subject_of, unseen_ancestors
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.members import declared_in, inherited
from xreftui.semantics.memo import query
from xreftui.semantics.program import Role
from xreftui.semantics.signatures import has_same_parameters
from xreftui.semantics.values import Instance, Intersection, Outside, Static, Union, Unknown, Value, name_of, parts_of
from xreftui.syntax.terms import Special
from xreftui.syntax.tree import NOWHERE, Sort, Trait, Want


def class_of_member(semantics: Semantics, member: Entity) -> Entity | None:
    owner = owner_of(semantics, member)
    return class_of(owner) if owner else None


def overrides(semantics: Semantics, method: Entity, base: Entity) -> bool:
    """Whether a call of `base` may run `method`. Fields override too, in the languages that mark them as virtual."""
    if method is base or not method.is_named(base.name) or method.file.dialect.family != base.file.dialect.family:
        return False
    key = "overrides", method, base
    if key not in semantics.searches:
        special = semantics.rules(method.file).overrides(method, base)
        semantics.searches[key] = _overrides(semantics, method, base) if special is None else special
    return bool(semantics.searches[key])


def _overrides(semantics: Semantics, method: Entity, base: Entity) -> bool:
    dialect, above = method.file.dialect, class_of_member(semantics, base)
    if above is None or not method.is_member or not base.has(Trait.VIRTUAL) or method.has(Trait.CONSTRUCTOR):
        return False
    if method.is_type or (method.has(Trait.STATIC) != base.has(Trait.STATIC) and dialect.separate_statics):
        return False
    may_hold_method = dialect.dynamic or (dialect.structural and method.has(Trait.VIRTUAL))
    if method.is_function != base.is_function and not may_hold_method:
        return False
    if dialect.overloads and not has_same_parameters(semantics, method, base):
        return False
    parent, cls = method.parent, class_of_member(semantics, method)
    if parent and parent.sort is Sort.EXTENSION and not dialect.structural and not dialect.dynamic:
        implemented = (class_of(semantics.type_of(parent.file, term)) for term in parent.definition.bases)
        return above in implemented
    if cls is None or cls is above:
        return False
    if dialect.bases_dispatch and descends(semantics, cls, above):
        return True
    if not (above.has(Trait.INTERFACE) or dialect.dynamic):
        return False
    return any(_implements(semantics, heir, above) for heir in _classes_that_run(semantics, method, cls))


def _classes_that_run(semantics: Semantics, method: Entity, cls: Entity) -> list[Entity]:
    """Its class, and those below that inherit it. One of them may implement an interface which that class does not."""
    found = [cls]
    for heir in descendants(semantics, cls):
        resolution = inherited(semantics, Instance(heir), method.name, Want.ANY)
        if resolution and method in resolution.entities:
            found.append(heir)
    return found


def _implements(semantics: Semantics, cls: Entity, interface: Entity) -> bool:
    dialect = cls.file.dialect
    if descends(semantics, cls, interface) and (dialect.bases_dispatch or interface.has(Trait.INTERFACE)):
        return True
    return dialect.structural and interface.has(Trait.INTERFACE) and _has_methods_of(semantics, cls, interface)


@query(in_cycle=False)
def _has_methods_of(semantics: Semantics, cls: Entity, interface: Entity) -> bool:
    may_inherit_any = bool(unseen_ancestors(semantics, Instance(cls)))
    for ancestor in filter(None, map(class_of, ancestry(semantics, Instance(interface)))):
        if ancestor.name == cls.file.dialect.root_class and ancestor.file.is_prelude:
            continue
        for wanted in (member for part in parts(semantics, ancestor) for member in part.members):
            if not wanted.name or wanted.has(Trait.OPTIONAL | Trait.UNBOUND):
                continue
            own = inherited(semantics, Instance(cls), wanted.name, Want.ANY)
            if not own and not may_inherit_any:
                return False
            if own and cls.file.dialect.counts_arguments and not _has_like_parameters(semantics, own.entities, wanted):
                return False
    return True


def _has_like_parameters(semantics: Semantics, methods: tuple[Entity, ...], wanted: Entity) -> bool:
    count = len(wanted.definition.parameters)
    return any(method.is_function and len(method.definition.parameters) == count for method in methods)


def subclasses(semantics: Semantics, cls: Entity) -> list[Entity]:
    """The classes that name it among their bases, be it through an import under another name."""
    key = "subclasses", cls
    if key not in semantics.searches:
        semantics.searches[key] = _subclasses(semantics, cls) if cls.name else []
    found: list[Entity] = semantics.searches[key]
    return found


def _subclasses(semantics: Semantics, cls: Entity) -> list[Entity]:
    found: dict[Entity, None] = {}
    words, family = [cls.name, *semantics.rules(cls.file).other_names(cls)], cls.file.dialect.family
    for word in words:
        role = Role.UNSPELLED if word in cls.file.dialect.unspelled_words else Role.ANY
        for file in semantics.program.files_among(semantics.program.having(word, role), family):
            for at in file.syntax.using(word):
                use = file.uses[at]
                alias = file.entity(use.initialises) if use.initialises >= 0 else None
                is_renamed = alias is not None and alias.sort is Sort.IMPORT and alias.name not in words
                body = deriving(file, at)
                if (body or is_renamed) and cls in semantics.resolve(file, at).entities:
                    if alias and is_renamed:
                        words.append(alias.name)
                    if body and (heir := class_of(subject_of(semantics, body))):
                        found[heir] = None
    return list(found)


def deriving(file: File, at: int) -> Entity | None:
    """The class or extension that has a use among its bases. Some languages look those up in the scope around it."""
    use = file.uses[at]
    if use.kind is not Kind.DERIVED:
        return None
    for scope, record in file.scopes_around(use.scope):
        if record.owner != NOWHERE and _has_base(owner := file.entity(record.owner), at):
            return owner
        if cls := next((cls for cls in map(file.entity, file.syntax.bound_in(scope)) if _has_base(cls, at)), None):
            return cls
        if record.owner != NOWHERE:
            break
    return next((owner for owner in file.owners_around(use.scope) if owner.sort in CLASS_SORTS), None)


def _has_base(cls: Entity, use: int) -> bool:
    bases = cls.definition.bases if cls.sort in CLASS_SORTS else ()
    return any(use in (base.operands if isinstance(base, Special) else [base]) for base in bases)


def descendants(semantics: Semantics, cls: Entity) -> list[Entity]:
    found, seen = [cls], {cls}
    for ancestor in found:
        below = [heir for heir in subclasses(semantics, ancestor) if heir not in seen]
        seen.update(below)
        found += below
    return found[1:]


def classes_related_to(semantics: Semantics, member: Entity) -> list[Entity] | None:
    """The classes, other than interfaces, whose methods a member may override. None if that cannot be told."""
    if not member.is_member:
        return []
    cls = class_of_member(semantics, member)
    if cls is None or cls.has(Trait.INTERFACE) or member.has(Trait.STATIC):
        return None
    heirs = [cls, *descendants(semantics, cls)] if cls.file.dialect.dynamic else [cls]
    above = [ancestor for heir in heirs for ancestor in ancestry(semantics, Instance(heir))]
    if not all(class_of(ancestor) or isinstance(ancestor, Outside) for ancestor in above):
        return None
    return list(dict.fromkeys(filter(None, map(class_of, above))))


def _namesakes(semantics: Semantics, member: Entity) -> list[Entity]:
    program, dialect = semantics.program, member.file.dialect
    definitions = program.definitions_in_any_case if dialect.ignores_case else program.definitions
    return definitions(member.name, dialect.family)


def overriders(semantics: Semantics, base: Entity) -> list[Entity]:
    if not base.is_member:
        return []
    namesakes = _namesakes(semantics, base)
    return [method for method in namesakes if overrides(semantics, method, base)]


def overridden(semantics: Semantics, method: Entity) -> list[Entity]:
    """Those of the checkout."""
    if not method.is_member:
        return []
    namesakes = _namesakes(semantics, method)
    return [base for base in namesakes if overrides(semantics, method, base)]


def may_be_of(semantics: Semantics, receiver: Value, member: Entity) -> bool:
    """Whether an object that is declared as `receiver` may, at run time, be of a class that has `member`."""
    if (special := semantics.rules(member.file).may_be_of(receiver, member)) is not None:
        return special
    if isinstance(receiver, Union | Intersection):
        return any(may_be_of(semantics, part, member) for part in parts_of(receiver))
    owner, cls = owner_of(semantics, member), class_of_member(semantics, member)
    if owner is None or isinstance(receiver, Static):
        return False
    if isinstance(receiver, Outside):
        return not receiver.is_exact and _may_extend(semantics, owner, member, receiver)
    declared = class_of(receiver)
    if declared is None or cls is None or cls.sort is Sort.TYPE_PARAMETER:
        return declared is None or declared.has(Trait.INTERFACE) or declared.sort is Sort.TYPE_PARAMETER
    if declared.sort is Sort.TYPE_PARAMETER:
        bounds = [bound for bound in bases(semantics, declared) if class_of(bound) is not declared]
        return not bounds or any(may_be_of(semantics, bound, member) for bound in bounds)
    if declared.has(Trait.FINAL) or not (member.file.dialect.bases_dispatch or declared.has(Trait.INTERFACE)):
        return False
    if _implements(semantics, cls, declared):
        return True
    unseen = unseen_ancestors(semantics, owner)
    if any(isinstance(ancestor, Unknown) for ancestor in unseen) or (unseen and declared.file.is_prelude):
        return True
    may_be_mixed_in = declared.has(Trait.INTERFACE) or member.file.dialect.dynamic
    return may_be_mixed_in and any(
        _implements(semantics, heir, declared) for heir in _classes_that_run(semantics, member, cls)
    )


def _may_extend(semantics: Semantics, owner: Value, member: Entity, outside: Outside) -> bool:
    """Whether the class of a member may extend or implement a type that is not at hand."""
    dialect, parent = member.file.dialect, member.parent
    if member.has(Trait.STATIC | Trait.CONSTRUCTOR) or not (member.is_function or dialect.dynamic):
        return False
    if dialect.structural and not dialect.dynamic:
        return True
    if parent and parent.sort is Sort.EXTENSION and not dialect.dynamic:
        implemented = [semantics.type_of(parent.file, term) for term in parent.definition.bases]
        return any(not (cls := class_of(base)) or cls.file.is_prelude for base in implemented)
    if isinstance(owner, Instance) and not (member.has(Trait.VIRTUAL | Trait.OVERRIDES) or dialect.dynamic):
        return False
    if outside.name and dialect.prelude_has_all_bases:
        cls = class_of(owner)
        classes = [owner, *map(Instance, _classes_that_run(semantics, member, cls)[1:])] if cls else [owner]
        return any(unseen_ancestors(semantics, heir) for heir in classes)
    return bool(outside_ancestors(semantics, owner, member.name))


def outside_ancestors(semantics: Semantics, owner: Value, name: str) -> list[Value]:
    """The types outside the checkout, above a class, that declare a member of that name or may do so."""
    found = []
    for ancestor in ancestry(semantics, owner):
        cls = class_of(ancestor)
        if cls is None:
            found.append(ancestor)
        elif cls.file.is_prelude:
            is_whole = cls.name == cls.file.dialect.root_class or cls.has(Trait.INTERFACE)
            if declared_in(semantics, cls, name) or not is_whole:
                found.append(ancestor)
    return found


def name_of_member(receiver: Value, name: str) -> str:
    return f"{name_of(receiver)}.{name}" if name_of(receiver) else name
