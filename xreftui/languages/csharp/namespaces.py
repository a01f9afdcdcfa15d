"""What C#'s namespaces and `using` directives add to the general look-up of a name."""

from collections.abc import Iterator

from xreftui.languages.csharp.projects import Projects
from xreftui.semantics.bindings import meaning_of, merged
from xreftui.semantics.classes import bodies, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.members import inherited, member
from xreftui.semantics.modules import defined_in_package
from xreftui.semantics.program import Role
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

    def in_global_usings(self, file: File, use: Use) -> Resolution | None:
        rules, ways = self._semantics.rules(file), []
        for imported in self.global_usings(file):
            if isinstance(imported, Package):
                way = defined_in_package(self._semantics, file, imported.name, use.name, use.want)
            else:
                way = inherited(self._semantics, imported, use.name, use.want)
            if way and (way := rules.admitted(file, use, way)):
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

    def parts_of(self, partial: Entity) -> list[Entity]:
        """The bodies of a partial type lie in one project, unless one of theirs takes in files from elsewhere."""
        if partial.file.is_prelude:
            return [partial]
        rules = self._semantics.rules(partial.file)

        def full_name(cls: Entity) -> tuple[list[str], list[int]]:
            classes = (cls, *cls.file.owners_around(cls.definition.scope))
            return rules.qualifiers_of(cls), [len(c.definition.type_parameters) for c in classes if c.is_type]

        namesakes, wanted = self._semantics.program.definitions(partial.name, "csharp", Role.TYPE), full_name(partial)
        same = [other for other in namesakes if other.has(Trait.PARTIAL) and full_name(other) == wanted]
        projects = {other: self.projects.of(other.file.path) for other in same}
        if partial not in same or any(map(self.projects.shares_files, set(projects.values()))):
            return same if partial in same else [partial]
        return [other for other in same if projects[other] == projects[partial]]

    def within_reach(self, file: File, methods: list[Entity]) -> list[Entity]:
        """Without those of projects that the file's does not refer to, unless there are no others."""
        visible = self.projects.visible_from(self.projects.of(file.path)) if len(methods) > 1 else []
        return [m for m in methods if m.file.is_prelude or self.projects.of(m.file.path) in visible] or methods

    def without_imported_namespaces(self, file: File, use: Use, namesakes: list[Entity]) -> list[Entity]:
        """`using` brings in the types of a namespace, and not the namespaces within it."""
        around = {record.package for _, record in file.scopes_around(use.scope)}
        is_alias = any(entity.sort is Sort.IMPORT for entity in file.named(use.name)) or use.name != namesakes[0].name
        return [
            entity
            for entity in namesakes
            if is_alias
            or entity.sort is not Sort.NAMESPACE
            or entity.file.scopes[entity.definition.scope].package in around
        ]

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
