"""How each of the two languages names what the other defines, and how Kotlin's platforms share a declaration."""

import posixpath
import re

from msgspec.structs import replace

from xreftui.languages.jvm.common import MULTIPLATFORM
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.inference import receiver_bindings
from xreftui.semantics.members import inherited
from xreftui.semantics.resolution import Resolution, one_symbol
from xreftui.semantics.values import Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort, Trait, Want

_ACCESSOR = re.compile(r"(get|set|is)([^a-z]\w*)")


def is_kotlin(file: File) -> bool:
    return file.dialect.call_method == "invoke"


def is_property(entity: Entity) -> bool:
    return is_kotlin(entity.file) and (entity.has(Trait.PROPERTY) or entity.sort in (Sort.FIELD, Sort.VARIABLE))


def property_names(accessor: str) -> list[str]:
    """Those of the properties that a method of that name may get or set."""
    if not (parts := _ACCESSOR.fullmatch(accessor)):
        return []
    if parts[1] == "is":
        return [accessor]
    plain = re.sub(r"^[A-Z]+(?![a-z])|^.", lambda capitals: capitals[0].lower(), parts[2])
    return [plain, f"is{parts[2]}"] if parts[1] == "set" else [plain]


def accessor_names(name: str) -> tuple[str, str]:
    """The getter and the setter of a property."""
    if re.match(r"is[^a-z]", name):
        return name, f"set{name[2:]}"
    capitalised = name[:1].upper() + name[1:]
    return f"get{capitalised}", f"set{capitalised}"


def accessor_of(semantics: Semantics, receiver: Value, name: str, *, is_set: bool) -> Resolution | None:
    """The method in Java that Kotlin runs where it reads or writes a property of that name."""
    acronym = re.sub(r"^[a-z]+", lambda word: word[0].upper(), name)  # `urlPath` may be `getURLPath`
    for getter_name, setter_name in dict.fromkeys([accessor_names(name), accessor_names(acronym)]):
        if getters := _methods(semantics, receiver, getter_name, 0):
            value = substitute(semantics.result_of(getters[0]), receiver_bindings(semantics, getters[0], receiver))
            setters = _methods(semantics, receiver, setter_name, 1) if is_set else []
            return replace(one_symbol(setters or getters[:1]), value=value)
    return None


def _methods(semantics: Semantics, receiver: Value, name: str, count: int) -> list[Entity]:
    methods = inherited(semantics, receiver, name, Want.FUNCTION)
    counted = (method for method in methods.certain if len(method.definition.parameters) == count) if methods else ()
    return [method for method in counted if not is_kotlin(method.file) or method.has(Trait.OVERRIDES)]


def facade_of(file: File) -> str:
    """The class by which Java reaches the top level of a file in Kotlin."""
    named = (term.spelling for term in file.syntax.definitions[0].annotations if isinstance(term, terms.ModuleNamed))
    stem = re.sub(r"\W", "_", posixpath.splitext(posixpath.basename(file.path))[0])
    return next(named, f"{stem[:1].upper()}{stem[1:]}Kt")


def is_multiplatform(entity: Entity) -> bool:
    """It is expected or actual, or is a member of such a class."""
    return entity.has(MULTIPLATFORM) or (entity.is_member and bool(entity.parent and entity.parent.has(MULTIPLATFORM)))


def header_of(entity: Entity) -> tuple[object, ...]:
    """All that tells one declaration from another, as it is written."""
    file = entity.file
    written = (parameter.definition.type for parameter in entity.parameters)
    unwrapped = (term.type if isinstance(term, terms.Applied) else term for term in written)
    types = tuple(file.uses[term].name if isinstance(term, int) else "" for term in unwrapped)
    return file.scopes[0].package, entity.qualified, is_property(entity), types
