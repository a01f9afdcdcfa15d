"""What depends on a name in Go without spelling it: the standard library, encoders, and the names of examples."""

import re
from collections.abc import Iterator

from xreftui.languages.go.identity import have_same_fields
from xreftui.languages.go.names import is_exported
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.overrides import class_of_member
from xreftui.syntax.tree import Sort

# The methods that the standard library looks for at run time, beyond those of the prelude's interfaces.
_ASKED_FOR = "Is As Timeout Temporary Hijack CloseNotify IsBoolFlag GobEncode GobDecode MarshalXMLAttr UnmarshalXMLAttr"
_ENCODERS = re.compile(rb'"(?:encoding/(?:json|xml|gob)|\w+/template|[\w./-]*(?:yaml|toml|mapstructure)[\w./-]*)"')
_TAG = re.compile(rb'`.*\w:"')
_NAMING_TAG = re.compile(rb'`.*\w:"[^",]')


def why_read_by_name(semantics: Semantics, member: Entity) -> str:
    if member.sort is Sort.NAMESPACE:
        return "a package's folder, and the package of its tests, bear its name too"
    cls = class_of_member(semantics, member) if is_exported(member.name) else None
    if cls and member.sort is Sort.FIELD and _may_be_encoded(semantics, member, cls):
        return "an encoder or a template may go by its name"
    is_asked_for = cls and member.is_function and member.name in _ASKED_FOR.split()
    return "the standard library may call it by this name" if is_asked_for else ""


def why_bound_by_name(semantics: Semantics, function: Entity) -> str:
    """C may call what a comment exports, and the linker may tie a function to another."""
    if not function.is_function or function.is_member or function.is_local:
        return ""
    text = semantics.program.catalog.text(function.file.path)
    if re.search(rb"(?m)^//(?:export|go:linkname|go:wasmexport) %b\b" % re.escape(function.name.encode()), text):
        return "a directive gives it to other code by this name"
    return ""


def _may_be_encoded(semantics: Semantics, field: Entity, struct: Entity) -> bool:
    """Unless its tag names it, where its struct has tags or its file imports an encoder."""
    text = semantics.program.catalog.text(field.file.path)
    lines = text.split(b"\n")
    if _NAMING_TAG.search(lines[field.definition.line - 1]):
        return False
    return bool(_ENCODERS.search(text)) or any(_TAG.search(lines[e.definition.line - 1]) for e in struct.members)


def converted_fields(semantics: Semantics, field: Entity) -> Iterator[Entity]:
    """A struct is converted to another, or given as one with no name, only if their fields have the same names."""
    struct = field.parent
    if field.sort is not Sort.FIELD or struct is None:
        return
    for other in semantics.program.definitions(field.name, "go"):
        theirs = other.parent
        if (
            other.sort is not Sort.FIELD
            or theirs is None
            or theirs is struct
            or not have_same_fields(semantics, struct, theirs)
        ):
            continue
        if _is_converted(semantics, struct, theirs) or _is_converted(semantics, theirs, struct):
            yield other


def _is_converted(semantics: Semantics, source: Entity, target: Entity) -> bool:
    """Whether some code may do so. A value is given as a struct with no name wherever one is asked for."""
    if not target.name:
        return bool(source.name) and source.file.folder == target.file.folder
    for file in semantics.program.files_among(semantics.program.having(target.name), "go"):
        for at in file.syntax.using(target.name):
            arguments = file.uses[at].arguments
            if not arguments or target not in semantics.resolve(file, at).entities:
                continue
            if class_of(semantics.value_of(file, arguments[0])) in (source, None):
                return True
    return False


def examples_of(semantics: Semantics, entity: Entity) -> Iterator[tuple[Entity, int]]:
    """`go vet` demands that `ExampleT_M` be named after a type and its method. A suffix in lower case may follow."""
    if entity.is_local or not is_exported(entity.name):
        return
    cls = class_of_member(semantics, entity)
    prefix = f"Example{cls.name}_" if cls else "Example"
    program, pattern = semantics.program, re.compile(rf"\bfunc ({prefix}{entity.name}(?:_\w+)?)\(".encode())
    for path in (path for path in program.folders[entity.file.folder] if path.endswith("_test.go")):
        for name in pattern.findall(program.catalog.text(path)):
            file = program.file(path)
            yield from ((example, len(prefix.encode())) for example in (file.named(name.decode()) if file else ()))
