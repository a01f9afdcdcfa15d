"""What is known of Python's library, beyond what the prelude can declare."""

import builtins
import collections.abc
import enum

from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import named_by
from xreftui.semantics.members import constructors, member
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside
from xreftui.semantics.values import Foreign, Function, Instance, Outside, Static, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Link, Sort, Use, Want

# Nothing in these modules, and nothing that comes of it, keeps an object that it is given and hands it back.
_PLAIN_MODULES = """base64 binascii bz2 calendar datetime decimal difflib errno fnmatch fractions getpass glob
    hashlib hmac html ipaddress locale lzma mimetypes os pathlib platform posixpath secrets shlex shutil socket ssl
    stat string struct subprocess tempfile textwrap time unicodedata urllib.parse uuid zlib"""
_PLAIN = tuple(f"{module}." for module in _PLAIN_MODULES.split())
_PLAIN_CLASSES = ("str", "bytes", "int", "float", "bool", "Pattern", "Match")
_PLAIN_NAME = "the library"
_CLOSED_CLASSES = ("str", "bytes", "bytearray", "int", "float", "bool", "list", "tuple", "dict", "set", "frozenset")
_MODULES_AT_HAND = {
    "builtins.pyi": builtins,
    "typing.pyi": collections.abc,
    "collections.pyi": collections,
    "enum.pyi": enum,
}
_OF_FILES_AND_MAPPINGS = "read readline readinto write writelines flush seek tell fileno isatty keys"


def plain_value() -> Value:
    """Some object of the library from which no object of the checkout can be had."""
    return Outside(_PLAIN_NAME, is_exact=True)


def is_plain(value: Value) -> bool:
    match value:
        case Foreign(name) | Outside(name):
            return name == _PLAIN_NAME or name.startswith(_PLAIN)
        case Instance(cls) if cls.file.is_prelude:
            return cls.name in _PLAIN_CLASSES or cls.file.path.removesuffix("pyi") in _PLAIN
    return False


def lacks(value: Value, name: str) -> bool:
    """Whether it is of a built-in class that has no such member, so that in a union another option must be meant."""
    cls = class_of(value)
    if cls is None or not cls.file.is_prelude or cls.name not in _CLOSED_CLASSES:
        return False
    return not hasattr(getattr(builtins, cls.name), name)


def may_use_member(base: Value, name: str) -> bool:
    """Python's containers, exceptions and enums use only what they have. A name like `__size` is one class's own."""
    if name.startswith("__") and not name.endswith("__"):
        return False
    cls = class_of(base)
    if cls and cls.name == "NamedTuple":
        return name.startswith("_")
    real = getattr(_MODULES_AT_HAND.get(cls.file.path), cls.name, None) if cls else None
    return real is None or any(name in vars(above) for above in real.__mro__)


def named_outside(semantics: Semantics, file: File, use: Use) -> Resolution | None:
    """A member of something outside may be any object, unless it stands for a type or is imported as a module."""
    modules = _modules_imported_as(semantics, file, use.name)
    holder = semantics.value_of(file, use.receiver) if modules or use.link is Link.SCOPE else None
    if not isinstance(holder, Foreign):
        return None
    path = f"{holder.name}.{use.name}"
    return outside(Foreign(path, is_module=path in modules)) if path in modules or use.link is Link.SCOPE else None


@query(in_cycle=frozenset())
def _modules_imported_as(semantics: Semantics, file: File, last_part: str) -> frozenset[str]:
    imports = (file.uses[at].receiver for at in file.syntax.using(last_part) if file.uses[at].want is Want.TYPE)
    return frozenset(module.spelling for module in imports if isinstance(module, terms.ModuleNamed))


def why_name_is_fixed(semantics: Semantics, entity: Entity) -> str:
    """The library asks any object for the methods of a file, and code outside a class spells `__size` as `_A__size`."""
    if entity.is_function and entity.is_member and entity.name in _OF_FILES_AND_MAPPINGS.split():
        return "the library calls it on an object that is given as a file or a mapping"
    cls = entity if entity.sort is Sort.TYPE else class_of_member(semantics, entity)
    names = {member.name for member in entity.members} if cls is entity else {entity.name}
    mangled = (f"_{cls.name.lstrip('_')}{name}" for name in sorted(names) if cls and name.startswith("__"))
    return next((f"`{word}` is made of this name" for word in mangled if semantics.program.having(word)), "")


def passed_on(semantics: Semantics, file: File, label: Use) -> Resolution | None:
    """A keyword that the library hands to something of the checkout, as in `partial(make, size=1)`."""
    if not isinstance(label.receiver, int):
        return None
    call, callee = file.uses[label.receiver], semantics.resolve(file, label.receiver)
    if callee.unknown or not all(entity.file.is_prelude for entity in callee.entities):
        return None
    given = [semantics.value_of(file, argument) for argument in call.arguments or () if isinstance(argument, int)]
    if call.name == "_replace":
        return member(semantics, file, semantics.value_of(file, call.receiver), label.name, Want.DATA)
    if given and any(entity.name == "replace" and not entity.is_member for entity in callee.entities):
        return member(semantics, file, given[0], label.name, Want.DATA)
    parameters = [parameter for value in given for parameter in _labelled(semantics, file, value, label.name)]
    if parameters and callee.value == Foreign("functools.partial"):
        return one_symbol(_labelled(semantics, file, given[0], label.name) or parameters)
    return one_of(parameters, f"whether `{call.name}` passes `{label.name}` on") if parameters else None


@query(in_cycle=[])
def _called_by_unpacking(semantics: Semantics, file: File) -> list[Value]:
    calls = (at for at, use in enumerate(file.uses) if terms.Spread() in (use.arguments or ()))
    return [named_by(semantics, file, at) for at in calls]


def why_field_is_fixed(semantics: Semantics, field: Entity) -> str:
    """In `Point(**row)`, the keys of some data name the fields of a class that has no constructor."""
    cls, program = field.parent, semantics.program
    if not (cls and field.sort is Sort.FIELD and field.definition.type is not None and cls.name):
        return ""
    if any(not constructor.file.is_prelude for constructor in constructors(semantics, cls)):
        return ""
    for file in program.files_among(program.having(cls.name), "python"):
        callees = _called_by_unpacking(semantics, file)
        if any(
            isinstance(callee, Static) and field in _labelled(semantics, file, callee, field.name) for callee in callees
        ):
            return f"{file.path} makes a `{cls.name}` of unpacked data, which may have this name for a key"
    return ""


def _labelled(semantics: Semantics, file: File, callee: Value, label: str) -> list[Entity]:
    """What a keyword would mean in a call of a value."""
    functions = list(callee.entities) if isinstance(callee, Function) else []
    if isinstance(callee, Static) and isinstance(callee.instance, Instance):
        functions = [e for e in constructors(semantics, callee.instance.cls) if not e.file.is_prelude]
        if not functions:
            return list(member(semantics, file, callee.instance, label, Want.DATA).certain)
    own = (function for function in functions if not function.file.is_prelude)
    return [parameter for function in own for parameter in function.parameters if parameter.name == label]
