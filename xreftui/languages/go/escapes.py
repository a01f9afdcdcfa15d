"""Whether a method may be what an interface outside the checkout asks for. No declaration says so in Go."""

from collections.abc import Iterator

from xreftui.languages.go.names import is_exported
from xreftui.semantics.classes import class_of, unseen_ancestors
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import named_by
from xreftui.semantics.inference import signature
from xreftui.semantics.overrides import class_of_member, descendants, overrides
from xreftui.semantics.signatures import declared_type, paired
from xreftui.semantics.values import Foreign, Outside, Product, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait

# The interfaces that these packages ask for are all in the prelude.
_KNOWN_PACKAGES = (
    "bufio",
    "bytes",
    "context",
    "encoding/json",
    "errors",
    "fmt",
    "io",
    "log",
    "reflect",
    "sort",
    "cmp",
    "maps",
    "slices",
    "sync",
    "sync/atomic",
)


def why_asked_for_outside(semantics: Semantics, method: Entity) -> str:
    """Empty if nothing shows that it is."""
    cls = class_of_member(semantics, method) if method.is_function and is_exported(method.name) else None
    if cls is None:
        return ""
    for base in semantics.program.prelude_definitions(method.name, "go"):
        if overrides(semantics, method, base):
            return f"it implements `{base.file.scopes[0].package}.{base.qualified}`, which is outside the checkout"
    classes = [cls, *descendants(semantics, cls)]
    for file in _files_that_make(semantics, classes):
        # What a test passes outside is nearly always passed to an assertion.
        counts_calls = not file.path.endswith("_test.go") or cls.file.path.endswith("_test.go")
        for value, line in _given_to_outside(semantics, file, counts_calls=counts_calls):
            if class_of(semantics.value_of(file, value)) in classes:
                return f"{file.path}:{line} may give its type as an interface from outside the checkout"
    return ""


def _files_that_make(semantics: Semantics, classes: list[Entity]) -> Iterator[File]:
    """Those that name one of the types, or a function beside it that returns one."""
    words = {cls.name for cls in classes if cls.name}
    for file in {cls.file for cls in classes}:
        for function in (entity for entity in map(file.entity, file.syntax.bound_in(0)) if entity.is_function):
            if any(class_of(result) in classes for result in _results(semantics, function)):
                words.add(function.name)
    paths = {path for word in words if word for path in semantics.program.having(word)}
    return semantics.program.files_among(sorted(paths), "go")


def _results(semantics: Semantics, function: Entity) -> tuple[Value, ...]:
    returned = declared_type(semantics, function)
    return returned.items if isinstance(returned, Product) else (returned,)


def _given_to_outside(semantics: Semantics, file: File, *, counts_calls: bool) -> Iterator[tuple[Term, int]]:
    """The values that are stored, returned or passed as a type that may be such an interface, with their lines."""
    for entity in map(file.entity, range(len(file.syntax.definitions))):
        value, line = entity.definition.value, entity.definition.line
        if value is None or entity.definition.type is None:
            continue
        if entity.is_function:
            for returned in value.options if isinstance(value, terms.Either) else (value,):
                items = returned.items if isinstance(returned, terms.Items) else ()
                pairs = zip(_results(semantics, entity), items, strict=False)
                yield from ((item, line) for type_, item in pairs if _is_open(semantics, type_))
        elif entity.sort is Sort.VARIABLE and _is_open(semantics, declared_type(semantics, entity)):
            yield value, line
    for at, use in enumerate(file.uses):
        if use.assigned is not None and _is_open(semantics, semantics.value_of(file, at)):
            yield use.assigned, use.line
        if use.arguments:
            yield from ((value, use.line) for value in _passed(semantics, file, at, counts_outside=counts_calls))


def _passed(semantics: Semantics, file: File, call: int, *, counts_outside: bool) -> Iterator[Term]:
    callee, arguments = named_by(semantics, file, call), file.uses[call].arguments or ()
    if function := signature(semantics, file, callee):
        for argument, parameter in zip(arguments, paired(function.entities[0], arguments), strict=True):
            if parameter and _is_open(semantics, declared_type(semantics, parameter)):
                yield argument
    elif isinstance(callee, Foreign | Outside | Unknown) and counts_outside:
        is_known = isinstance(callee, Foreign) and callee.name.rpartition(".")[0] in _KNOWN_PACKAGES
        yield from () if is_known else arguments


def _is_open(semantics: Semantics, type_: Value) -> bool:
    """Whether it may be an interface whose methods are not all at hand."""
    if isinstance(type_, Outside | Foreign):
        return not (isinstance(type_, Outside) and type_.is_exact)
    cls = class_of(type_)
    return cls is not None and cls.has(Trait.INTERFACE) and bool(unseen_ancestors(semantics, type_))
