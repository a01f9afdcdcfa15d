"""How languages differ in the way that a name finds its definition."""

from typing import NamedTuple


class Dialect(NamedTuple):
    family: str  # a name never means a definition in another family
    constructor: str = ""  # its name; if empty, that of its class
    implicit_self: bool = False  # a method reaches its class's members by their bare names
    overloads: bool = False
    counts_arguments: bool = False  # a call with the wrong number of them cannot be built
    shares_names: bool = False  # other files' names need no import
    packages: bool = False  # the files of a folder share their names
    open_classes: bool = False  # a class's methods may be in other files
    structural: bool = False  # a type implements an interface by having its methods
    dynamic: bool = False  # an unannotated variable holds whatever was last stored in it


C = Dialect("c", implicit_self=True, overloads=True, counts_arguments=True)
_JAVA = Dialect("jvm", implicit_self=True, overloads=True, counts_arguments=True, shares_names=True, packages=True)
_SCRIPT = Dialect("script", "constructor", structural=True, dynamic=True)

DIALECTS = {
    "c": C._replace(implicit_self=False, overloads=False, counts_arguments=False),
    "cpp": C,
    "java": _JAVA,
    "kotlin": _JAVA._replace(constructor="constructor", counts_arguments=False, open_classes=True),
    "csharp": _JAVA._replace(family="csharp", open_classes=True),
    "go": Dialect("go", packages=True, counts_arguments=True, open_classes=True, structural=True),
    "rust": Dialect("rust", counts_arguments=True, open_classes=True),
    "python": Dialect("python", "__init__", structural=True, dynamic=True),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "tsx": _SCRIPT,
    "php": Dialect("php", "__construct", shares_names=True, packages=True, dynamic=True),
    "ruby": Dialect("ruby", "initialize", implicit_self=True, shares_names=True, open_classes=True, dynamic=True),
    "lua": Dialect("lua", shares_names=True, dynamic=True),
    "shell": Dialect("shell", shares_names=True),
}
NO_DIALECT = Dialect("")

EXPORTING = r"\w*EXPORT_\w*"  # a macro that only makes a function known to other modules

# The rest are names of types, in any of those languages.
# What these hold may be of any type. So may what a short name in capitals holds, which is taken for a type parameter.
ANY_TYPE = r"[Aa]ny|[Oo]bject|unknown|dynamic|mixed|auto|var|void|Union|Callable|[A-Z][A-Z\d]?|T[A-Z][a-z]\w*"
OWN_TYPE = ("Self", "self", "this", "static")
# Nothing in a checkout implements these.
BUILT_IN = r"str|[Ss]tring|bytes|u?int\d*|float\d*|bool(ean)?|number|list|dict|set|tuple|StringBuilder|Vec"
# These give their argument's members as their own, with no `->`.
WRAPPERS = r"Box|Arc|Rc|Pin|Ref|RefMut|\w+Guard|Cow|Promise|Readonly|Partial|[Tt]ype|ClassVar|Final|Nullable"
# In C++ the first argument of these is not what they give.
KEYED = r"(?i).*(map|pair|tuple|variant|union|function).*"
