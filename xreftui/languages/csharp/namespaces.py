"""What C#'s namespaces and `using` directives add to the general look-up of a name."""

from collections.abc import Callable, Iterator

from xreftui.languages.csharp.projects import Projects
from xreftui.semantics.bindings import meaning_of, merged
from xreftui.semantics.classes import bodies, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.members import inherited, member
from xreftui.semantics.modules import defined_in_package
from xreftui.semantics.resolution import Resolution, one_symbol
from xreftui.semantics.values import Package, Static, Value
from xreftui.syntax.tree import Sort, Trait, Use, Want

# What the SDK imports into a project by itself. They are taken as given, as code that lacked them would not compile.
IMPLICIT_USINGS = tuple(
    Package(f"System{name}") for name in ("", ".Collections.Generic", ".IO", ".Linq", ".Threading", ".Threading.Tasks")
)


class Namespaces:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics, self.projects = semantics, Projects(semantics.program)
        self._global_usings: dict[str, list[Value]] = {}

    def global_usings(self, file: File) -> list[Value]:
        """The namespaces and static classes that the whole of a file's project imports."""
        if file.is_prelude:
            return list(IMPLICIT_USINGS)
        project = self.projects.of(file.path)
        if project not in self._global_usings:
            files = self.projects.files_with_global_usings(project)
            written = [
                self._semantics.value_of(other, star) for other in files for star in other.scopes[0].exported_stars
            ]
            listed = [
                value_of_resolution(self._semantics, self._by_full_name(file, using.name))
                if using.is_static
                else Package(using.name)
                for using in self.projects.usings(project)
                if not using.alias
            ]
            self._global_usings[project] = list(dict.fromkeys([*written, *listed, *IMPLICIT_USINGS]))
        return self._global_usings[project]

    def _by_full_name(self, file: File, name: str) -> Resolution:
        resolution = Resolution(value=Package(""))
        for part in name.split("."):
            resolution = member(
                self._semantics, file, value_of_resolution(self._semantics, resolution), part, Want.TYPE
            )
        return resolution

    def global_alias(self, file: File, use: Use) -> Resolution | None:
        if file.is_prelude:
            return None
        project = self.projects.of(file.path)
        bound = (
            entity for other in self.projects.files_with_global_usings(project) for entity in other.bound(0, use.name)
        )
        if aliases := [entity for entity in bound if entity.has(Trait.EXPORTED)]:
            return meaning_of(self._semantics, aliases, use.want)
        listed = (using.name for using in self.projects.usings(project) if using.alias == use.name)
        return self._by_full_name(file, name) if (name := next(listed, None)) else None

    def in_global_usings(
        self, file: File, use: Use, admit: Callable[[Resolution], Resolution | None]
    ) -> Resolution | None:
        ways = []
        for imported in self.global_usings(file):
            if isinstance(imported, Package):
                way = defined_in_package(self._semantics, file, imported.name, use.name, use.want)
            else:
                way = inherited(self._semantics, imported, use.name, use.want)
            if way and (way := admit(way)):
                ways.append(way)
        return merged(ways, f"which `using` brings in `{use.name}`") if ways else None

    def nearest(self, file: File, namesakes: list[Entity]) -> list[Entity]:
        """A file's own type hides its project's, and that hides those of the projects that it refers to."""
        if len(namesakes) < 2:
            return namesakes
        project = self.projects.of(file.path)
        visible = self.projects.visible_from(project)
        own = [entity for entity in namesakes if entity.file is file and entity.has(Trait.PRIVATE)]
        near = own or [entity for entity in namesakes if self.projects.of(entity.file.path) == project]
        near = near or [entity for entity in namesakes if self.projects.of(entity.file.path) in visible]
        return near or namesakes

    def as_one_type(self, file: File, types: list[Entity]) -> Resolution | None:
        """If they are the parts of one, or one file's definitions of it for several builds."""
        types = self.nearest(file, types)
        is_one = all(entity.file is types[0].file and entity.qualified == types[0].qualified for entity in types)
        return one_symbol(types) if is_one or set(types) <= set(bodies(self._semantics, types[0])) else None

    def levels(self, file: File, scope: int) -> Iterator[list[Value]]:
        """The namespaces and static classes in which extension methods are sought, from the nearest."""
        for at, record in file.scopes_around(scope):
            if record.package is not None:
                yield [Package(record.package)]
                imported = [self._semantics.value_of(file, star) for star in record.stars]
                yield [*imported, *self.global_usings(file)] if at == 0 else imported


def holds_extension(semantics: Semantics, imported: Value, method: Entity) -> bool:
    """Whether a namespace, or the class of a `using static`, brings in an extension method."""
    cls = method.parent
    if cls is None or cls.sort is not Sort.TYPE:
        return False
    if isinstance(imported, Static):
        return class_of(imported.instance) in bodies(semantics, cls)
    return isinstance(imported, Package) and cls.file.scopes[cls.definition.scope].package == imported.name
