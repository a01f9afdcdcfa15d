"""What the languages' ways of naming tests have in common."""

from collections.abc import Callable, Iterator

from xreftui.model.reference import decode
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import class_of_member, descendants
from xreftui.semantics.values import Instance
from xreftui.syntax.tree import Sort


@query(in_cycle=[])
def lines_of(semantics: Semantics, file: File) -> list[str]:
    return decode(semantics.program.catalog.text(file.path)).split("\n")


def head_of(semantics: Semantics, entity: Entity) -> str:
    """Its text up to the line of its name, with the annotations and comments on the lines right above."""
    lines, first = lines_of(semantics, entity.file), entity.definition.first_line - 1
    while first and lines[first - 1].lstrip().startswith(("@", "#[", "[", "/", "*")):
        first -= 1
    return "\n".join(lines[first : entity.definition.line])


def tests_with_classes(
    semantics: Semantics, entity: Entity, is_test: Callable[[Entity], bool]
) -> Iterator[tuple[Entity, Entity]]:
    """A test method with each class that runs it, or a class with each test that it inherits."""
    if entity.sort is Sort.TYPE:
        above = (class_of(ancestor) for ancestor in ancestry(semantics, Instance(entity))[1:])
        methods = (method for cls in above if cls and not cls.file.is_prelude for method in cls.members)
        yield from ((entity, method) for method in methods if method.is_function and is_test(method))
    elif entity.is_function and is_test(entity) and (cls := class_of_member(semantics, entity)):
        yield from ((heir, entity) for heir in (cls, *descendants(semantics, cls)) if heir.name)
