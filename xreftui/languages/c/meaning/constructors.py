"""Finds the constructions of a class that do not call its name."""

from collections.abc import Iterable, Iterator

from xreftui.languages.c.lowering.constructions import MAKERS
from xreftui.languages.c.meaning.values import class_in, settled
from xreftui.languages.c.meaning.written import is_cpp, lowered
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import as_type, named_by
from xreftui.semantics.resolution import Resolution, outside
from xreftui.semantics.values import Instance, Outside, Static, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Access, Link, Sort, Trait, Use


def made_by(semantics: Semantics, file: File, at: int) -> Value:
    """What an initialiser of a field or a base constructs, or a call of one of the `MAKERS`."""
    use = file.uses[at]
    if use.arguments is None:
        initialised = named_by(semantics, file, at)
        return as_type(initialised) if isinstance(initialised, Static) else initialised
    if use.link is not Link.MEMBER:
        return semantics.type_of(file, use.type_arguments[0]) if use.type_arguments else Outside()
    container = semantics.value_of(file, use.receiver)
    has_one_sort = isinstance(container, Instance) and container.arguments and "map" not in container.cls.name.lower()
    if isinstance(container, Instance) and has_one_sort:
        return container.arguments[0]
    return container if isinstance(container, Unknown) else Outside()


def constructed_by(semantics: Semantics, file: File, construction: Use) -> Resolution:
    """A type that is written and not known is none of the checkout's classes. What a container holds may be any."""
    instance = settled(semantics, semantics.type_of(file, construction.receiver))
    is_open = isinstance(instance, Unknown) and construction.name in MAKERS
    is_copy = len(construction.arguments or ()) == 1 and _is_copy(semantics, file, construction, instance)
    return outside(Static(instance) if (class_in(instance) and not is_copy) or is_open else Outside())


def _is_copy(semantics: Semantics, file: File, construction: Use, instance: Value) -> bool:
    """By the constructor that the compiler makes for a class that declares none for it."""
    cls, argument = class_in(instance), (construction.arguments or ())[0]
    if cls is None or isinstance(argument, terms.Spread) or class_in(semantics.value_of(file, argument)) is not cls:
        return False
    declared = (member for member in cls.members if member.has(Trait.CONSTRUCTOR) and member.definition.parameters)
    sources = (semantics.type_of(cls.file, made.parameters[0].definition.type) for made in declared)
    return not any(class_in(source) is cls for source in sources)


def constructions(semantics: Semantics, cls: Entity, naming: Iterable[File]) -> Iterator[tuple[File, int]]:
    """Those that may be of a class. Other files than those that name it may do so through a field or an alias."""
    words_by_file = {file: {cls.name} for file in naming if is_cpp(file)}
    for file in list(words_by_file):
        for name, owner in _declared_with(file, cls.name):
            paths = set(semantics.program.having(name)).intersection(semantics.program.having(owner or name))
            for other in filter(is_cpp, semantics.program.files_among(sorted(paths), "c")):
                words_by_file.setdefault(other, set()).add(name)
    for file, words in words_by_file.items():
        syntax = lowered(file)
        uses = (at for word in sorted(words | MAKERS) for at in syntax.using(word))
        heads = (at for at in uses if file.uses[at].access is not Access.ADDRESS)
        yield from ((file, made) for at in heads if (made := syntax.construction_at(at)) is not None)


def _declared_with(file: File, type_name: str) -> Iterator[tuple[str, str]]:
    """The fields and aliases whose type is that or holds it, each with the class of a field."""
    columns = lowered(file).columns
    types = set(columns.facts.definitions["type"].tolist())
    for number in (number for number in types if type_name in columns.facts.text(number).split("<")):
        for at in ((columns.facts.definitions["type"] == number).nonzero()[0] + 1).tolist():
            row = columns.row(at)
            if row.sort in (Sort.FIELD, Sort.ALIAS):
                yield row.name, row.scope[-1] if row.scope and row.sort is Sort.FIELD else ""
