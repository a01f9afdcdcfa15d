"""The names that a file has from its imports, from its package and from the language."""

from functools import cache

from msgspec.structs import replace

from xreftui.languages.go.constraints import all_of, can_hold, is_ignored
from xreftui.languages.go.modules import Location, Modules
from xreftui.languages.go.names import assumed_name, is_exported
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.modules import defined_in_package, module_member
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import UNKNOWN, Foreign, Module, Package, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort, Trait, Use, Want


class Packages:
    """A `Package` is named `folder:name`, since one folder may also hold an external test and some generators."""

    def __init__(self, semantics: Semantics) -> None:
        self._semantics, self._program = semantics, semantics.program
        self._modules = Modules(self._program)
        self._import_named = cache(self._find_import)

    def of_file(self, file: File) -> str:
        return f"{file.folder}:{file.scopes[0].package or self._modules.package_in(file.folder)}"

    def _in_folder(self, folder: str) -> str:
        return f"{folder}:{self._modules.package_in(folder)}"

    # Imports

    def _location(self, file: File, path: str) -> Location:
        return Location() if file.is_prelude else self._modules.locate(file.folder, path)

    def imported(self, file: File, path: str) -> Resolution:
        return self._package_at(path, self._location(file, path))

    def _package_at(self, path: str, location: Location) -> Resolution:
        """A package is meant by way of the clause in one of its files."""
        folders, doubt = location
        if not folders:
            prelude = self._program.prelude("go", f"{path}.go")
            return outside(Module(prelude.entity(0)) if prelude else Foreign(path, is_module=True))
        files = self._program.files_among(filter(None, map(self._modules.first_file, folders)), "go")
        clauses = [clause for other in files for clause in _clauses(other)]
        if doubt:
            return replace(one_of(clauses, doubt), value=Module(None, folders))
        return replace(one_symbol(clauses), value=Package(self._in_folder(folders[0])))

    def member(self, file: File, package: Package, name: str, want: Want) -> Resolution:
        """One that is missing is yet to be generated, or is in a file that is not at hand."""
        if found := defined_in_package(self._semantics, file, package.name, name, want):
            return found
        return outside() if self._program.catalog.is_whole else unknown(name, f"where `{name}` is defined")

    def doubted_member(self, file: File, folders: tuple[str, ...], name: str, want: Want) -> Resolution:
        """Of a package that may lie in any of some folders, or outside."""
        ways = (defined_in_package(self._semantics, file, self._in_folder(folder), name, want) for folder in folders)
        locations = (self._location(file, path) for _, path in _imports(self._semantics, file))
        doubt = next((at.doubt for at in locations if at.doubt and folders[0] in at.folders), "where the package lies")
        candidates = [entity for way in ways if way and is_exported(name) for entity in way.entities]
        return replace(one_of(candidates, doubt), value=Unknown(doubt)) if candidates else outside(Unknown(doubt))

    def unbound(self, file: File, use: Use) -> Resolution:
        """A name that its package lacks is that of an import, comes from a dot import, or is predeclared."""
        if found := self._import_named(file, use.name) or self._from_dot_imports(file, use):
            return found
        universe = self._program.prelude("go", "builtin.go")
        assert universe
        if universe.bound(0, use.name):
            return module_member(self._semantics, file, Module(universe.entity(0)), use.name, use.want)
        return self._from_outside(file, use.name)

    def _find_import(self, file: File, name: str) -> Resolution | None:
        """An import with no alias binds the name in the package's clause. Outside, that is its customary one."""
        doubted = None
        for path in (path for binding, path in _imports(self._semantics, file) if not binding.name):
            folders, doubt = self._location(file, path)
            named = tuple(folder for folder in folders if self._modules.package_in(folder) == name)
            if (named and not doubt) or ((doubt or not folders) and assumed_name(path) == name):
                return self._package_at(path, Location(named, doubt))
            if named and not doubted:
                doubted = self._package_at(path, Location(named, doubt))
        return doubted

    def _from_dot_imports(self, file: File, use: Use) -> Resolution | None:
        paths = [path for binding, path in _imports(self._semantics, file) if binding.name == "."]
        for path in paths if is_exported(use.name) else ():
            match self.imported(file, path).value:
                case Package() as package:
                    found = self.member(file, package, use.name, use.want)
                case Module(None, folders):
                    found = self.doubted_member(file, folders, use.name, use.want)
                case Module() as module:
                    found = module_member(self._semantics, file, module, use.name, use.want)
                case _:
                    continue
            if found.entities:
                return found
        return None

    def _from_outside(self, file: File, name: str) -> Resolution:
        """It names an outside package that has no customary name, or something in one. Or its file is missing."""
        bindings = [binding for binding, path in _imports(self._semantics, file) if not self._is_inside(file, path)]
        if is_exported(name):
            is_imported = any(binding.name == "." for binding in bindings)
        else:
            is_imported = any(self._has_other_name(binding) for binding in bindings)
        value: Value = Foreign(name, is_module=not is_exported(name))
        return outside(value if is_imported or file.is_prelude else UNKNOWN)

    def _is_inside(self, file: File, path: str) -> bool:
        folders, doubt = self._location(file, path)
        return bool(folders) and not doubt

    def _has_other_name(self, binding: Entity) -> bool:
        """An import must be used, so one whose customary name never is has another."""
        file, path = binding.file, binding.definition.value
        assert isinstance(path, int)
        return not binding.name and all(file.uses[at].is_import for at in file.syntax.using(file.uses[path].name))

    # Builds

    def choose(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        """Those that can be in a build with `file` are one symbol, if each is for other builds than the rest."""
        own = self._modules.constraint(file.path)
        context = own if is_ignored(own) else all_of(own, "!ignore")
        built = [e for e in namesakes if can_hold(all_of(context, self._modules.constraint(e.file.path)))] or namesakes
        return one_symbol(built) if self.variants(built[0], built) == built else None

    def variants(self, entity: Entity, namesakes: list[Entity]) -> list[Entity]:
        """It, and those of its namesakes in the package that stand in for it in other builds.

        Namesakes that no constraint tells apart belong to programs that are built file by file, as generators do.
        """
        constraints = {other: self._modules.constraint(other.file.path) for other in namesakes}
        built = [other for other in namesakes if not is_ignored(constraints[other])]
        are_told_apart = len({constraints[other] for other in built}) == len(built)
        return built if entity in built and are_told_apart else [entity]

    def namesakes(self, entity: Entity) -> list[Entity]:
        """The definitions in its package that have its qualified name."""
        folder, package = entity.file.folder, self.of_file(entity.file)
        near = self._program.definitions_among(entity.name, "go", lambda path: path.rpartition("/")[0] == folder)
        return [
            other
            for other in near
            if other.qualified == entity.qualified
            and self.of_file(other.file) == package
            and other.sort is not Sort.EXTENSION
            and (other is entity or not (other.is_local or other.has(Trait.UNBOUND)))
        ]

    def clauses(self, clause: Entity) -> list[Entity]:
        """Those of all the files of its package."""
        files = self._program.files_among(self._program.folders.get(clause.file.folder, ()), "go")
        return [other for file in files for other in _clauses(file) if other.name == clause.name] or [clause]


def _clauses(file: File) -> list[Entity]:
    return [entity for entity in file.named(file.scopes[0].package or "") if entity.sort is Sort.NAMESPACE]


@query(in_cycle=[])
def _imports(semantics: Semantics, file: File) -> list[tuple[Entity, str]]:
    """Each with its path."""
    imports = []
    for binding in map(file.entity, file.syntax.bound_in(0)):
        if binding.sort is Sort.IMPORT and isinstance(use := binding.definition.value, int):
            module = file.uses[use].receiver
            assert isinstance(module, terms.ModuleNamed)
            imports.append((binding, module.spelling))
    return imports
