"""Functions that may run although no code in the checkout names them."""

import re

from xreftui.languages.table import conventions_of
from xreftui.model.test_paths import is_test
from xreftui.semantics.classes import class_of, owner_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.members import declared_in
from xreftui.semantics.overrides import outside_ancestors, overridden
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.values import Value, name_of
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Access, Trait

_WORD = re.compile(r"#?[\w$]+[?!=]?")


def why_called_unnamed(semantics: Semantics, function: Entity) -> str:
    """Empty if nothing but the checkout's own code is known to call it."""
    conventions, name = conventions_of(function.file.path), function.name
    is_unnamed = function.has(Trait.UNBOUND) and not function.definition.bases  # or else its interface names it
    if is_unnamed or not _WORD.fullmatch(name) or re.fullmatch(conventions.called_unasked, name):
        return "the language calls it by itself"
    if cause := semantics.rules(function.file).why_used_by_convention(function):
        return cause
    if is_test(function.file.path) and re.fullmatch(conventions.called_by_test_runner, name):
        return "a test runner calls it by its name"
    causes = (why_overriding_outside(semantics, twin) for twin in symbol_of(semantics, function))
    return next(filter(None, causes), "")


def why_overriding_outside(semantics: Semantics, member: Entity) -> str:
    """Empty unless it overrides or implements something outside the checkout, or may do so."""
    owner = owner_of(semantics, member)
    if owner is None or member.has(Trait.CONSTRUCTOR | Trait.PRIVATE) or member.name.startswith("#"):
        return ""
    if member.has(Trait.OVERRIDES) and not overridden(semantics, member):
        return "it overrides a method outside the checkout"
    if not semantics.rules(member.file).may_serve_outside_base(member):
        return ""
    dialect, parent = member.file.dialect, member.parent
    may_override = member.is_function or member.has(Trait.VIRTUAL) or dialect.data_implements
    is_in_extension = parent is not None and parent.definition.receiver is not None
    if not (dialect.dynamic or is_in_extension) and (member.has(Trait.STATIC) or not may_override):
        return ""
    if parent and is_in_extension and not dialect.dynamic:  # it implements only what that names
        bases = [semantics.type_of(parent.file, term) for term in parent.definition.bases]
        outside = [base for base in bases if not (cls := class_of(base)) or cls.file.is_prelude]
    else:
        ancestors = outside_ancestors(semantics, owner, member.name)
        outside = [ancestor for ancestor in ancestors if _may_use(semantics, ancestor, member)]
    if outside:
        return f"it may override a member of {_quoted(name_of(outside[0]))}, which is outside the checkout"
    return ""


def _may_use(semantics: Semantics, ancestor: Value, member: Entity) -> bool:
    cls = class_of(ancestor)
    is_declared = cls is not None and bool(declared_in(semantics, cls, member.name))
    return is_declared or semantics.rules(member.file).may_use_member(ancestor, member.name)


def _quoted(name: str) -> str:
    return f"`{name}`" if name else "a base"


def is_mere_export(semantics: Semantics, file: File, at: int) -> bool:
    """Whether a use only makes a name known elsewhere. One that reads nothing, as a call or a `nameof`, needs it."""
    use = file.uses[at]
    return (use.is_import or use.access is not Access.NONE) and semantics.rules(file).only_exports(file, at)


def registering_annotation(function: Entity) -> str:
    """The name of a decorator or an annotation that may hand it to a framework. Empty if it has none."""
    plain = conventions_of(function.file.path).plain_annotations
    return next((name for name in annotation_names(function) if not re.fullmatch(plain, name)), "")


def annotation_names(entity: Entity) -> list[str]:
    return [_last_name(entity, term) for term in entity.definition.annotations]


def _last_name(entity: Entity, term: Term) -> str:
    while isinstance(term, terms.Call | terms.Applied):
        term = term.callee if isinstance(term, terms.Call) else term.type
    return entity.file.uses[term].name if isinstance(term, int) else "?"
