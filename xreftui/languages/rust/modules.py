"""The tree of modules: which file a `mod` names, what lies above a file, and who may see an item.

A module is the entity of a file, or of a `mod` with a body.
"""

import posixpath
from functools import cache

from xreftui.languages.rust.cargo import Cargo
from xreftui.languages.rust.notation import PUB_CRATE, PUB_SUPER
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program
from xreftui.semantics.values import Foreign, Module, Unknown, Value, union
from xreftui.syntax.terms import ModuleNamed
from xreftui.syntax.tree import Sort, Trait

STANDARD_CRATES = ("std", "core", "alloc")
_SHIPPED_CRATES = ("proc_macro", "test")


def module_around(file: File, scope: int) -> Entity:
    return next(owner for owner in file.owners_around(scope) if owner.sort in (Sort.NAMESPACE, Sort.MODULE))


class Modules:
    def __init__(self, program: Program) -> None:
        self._program, self.cargo = program, Cargo(program)
        self.declarations = cache(self._declarations)
        self.lineage = cache(self._lineage)

    @property
    def standard(self) -> File:
        """The root of the standard library, which has all that every module sees."""
        file = self._program.prelude("rust", "std.rs")
        assert file
        return file

    def find(self, file: File, term: ModuleNamed) -> Value:
        word, _, rest = term.spelling.partition(" ")
        here = module_around(file, term.scope)
        if word in ("mod", "path"):
            return self._declared_by(file, term)
        if word == "extern" and rest != "self":
            return self.crate_named(file, rest) or Foreign(rest)
        modules = [here]
        if word in ("crate", "extern", "::"):
            modules = self.roots(here)
        for _ in range(word.count("super")):
            modules = [parent for module in modules for parent in self.parents(module)]
        return union(map(Module, modules)) if modules else Unknown(f"which module declares {file.path}")

    def crate_named(self, file: File, name: str) -> Value | None:
        """None if no crate goes by that name in the file."""
        dependency = None if file.is_prelude else self.cargo.dependency(file.folder, name)
        if name in STANDARD_CRATES and not (dependency and dependency.root):
            return Module(self.standard.entity(0))
        if dependency is None:
            return Foreign(name) if name in _SHIPPED_CRATES else None
        if dependency.doubt:
            return Unknown(dependency.doubt)
        if dependency.root is None:
            known = self._program.prelude("rust", f"{name}.rs")
            return Module(known.entity(0)) if known else Foreign(name)
        root = self._program.file(dependency.root)
        return Module(root.entity(0)) if root else Unknown(f"what the missing {dependency.root} has")

    # Downwards

    def _declared_by(self, file: File, term: ModuleNamed) -> Value:
        if file.is_prelude:
            declared = self._program.prelude("rust", f"std/{term.spelling.removeprefix('mod ')}.rs")
        else:
            declared = self._program.file(path) if (path := self._path_of(file, term)) else None
        return Module(declared.entity(0)) if declared else Unknown(f"the file of `{term.spelling}`")

    def _path_of(self, file: File, term: ModuleNamed) -> str | None:
        """The submodules of `a.rs` lie in `a/`, unless it is a crate's root or was itself named by `#[path]`."""
        word, _, name = term.spelling.partition(" ")
        inline = [owner.name for owner in file.owners_around(term.scope) if owner.sort is Sort.NAMESPACE][::-1]
        owns_folder = file.path.rpartition("/")[2] == "mod.rs" or self.cargo.is_root(file.path)
        is_beside = owns_folder or (word == "path" and not inline)
        folders = [file.folder] if is_beside else [file.path.removesuffix(".rs"), file.folder]
        endings = [name] if word == "path" else [f"{name}.rs", f"{name}/mod.rs"]
        paths = (posixpath.normpath(posixpath.join(folder, *inline, end)) for folder in folders for end in endings)
        return next((path for path in paths if path in self._program.paths), None)

    def files_named_after(self, mod: Entity) -> list[str]:
        """Its own file, and those of the modules within it. A file that `#[path]` names may be called anything."""
        file, term = mod.file, mod.definition.value
        if not isinstance(term, ModuleNamed):
            inner = (other for other in _modules_in(file) if other.parent is mod)
            return [path for other in inner for path in self.files_named_after(other)]
        path = self._path_of(file, term) if term.spelling.startswith("mod ") else None
        if path is None:
            return []
        folder = path.removesuffix("/mod.rs").removesuffix(".rs") + "/"
        return sorted({path, *(other for other in self._program.paths if other.startswith(folder))})

    # Upwards

    def _declarations(self, file: File) -> list[Entity]:
        """The `mod`s that name a file. Several crates may share it."""
        if file.is_prelude:
            return self.standard.bound(0, name_of_file(file)) if file.folder else []
        name, program = name_of_file(file), self._program
        above = program.definitions_among(name, "rust", lambda path: file.path.startswith(posixpath.dirname(path)))
        declarations = [entity for entity in above if self._names(entity, file)]
        if declarations or self.cargo.is_root(file.path):
            return declarations
        with_paths = set(program.having("path")) & set(program.having(name.replace("-", ".").rpartition(".")[2]))
        others = program.files_among(sorted(with_paths), "rust")
        return [entity for other in others for entity in _modules_in(other) if self._names(entity, file)]

    def _names(self, declaration: Entity, file: File) -> bool:
        term = declaration.definition.value
        is_module = declaration.sort is Sort.NAMESPACE
        return is_module and isinstance(term, ModuleNamed) and self._path_of(declaration.file, term) == file.path

    def parents(self, module: Entity) -> list[Entity]:
        declarations = self.declarations(module.file) if module.sort is Sort.MODULE else [module]
        return list(dict.fromkeys(module_around(mod.file, mod.definition.scope) for mod in declarations))

    def _lineage(self, module: Entity) -> list[Entity]:
        """It, and all the modules above it."""
        lineage = [module]
        for inner in lineage:
            lineage += [parent for parent in self.parents(inner) if parent not in lineage]
        return lineage

    def roots(self, module: Entity) -> list[Entity]:
        """Empty for a file that no crate is known to hold."""
        tops = [above for above in self.lineage(module) if not self.parents(above)]
        return [top for top in tops if top.file.is_prelude or self._may_be_root(top.file)]

    def _may_be_root(self, file: File) -> bool:
        package = self.cargo.package_around(file.folder)
        return self.cargo.is_root(file.path) or package is None

    def path_names(self, module: Entity) -> list[str]:
        """Of the crate, and of the modules down to this one."""
        names = [
            above.name or name_of_file(above.file) if self.parents(above) else self._crate_name(above.file)
            for above in self.lineage(module)
        ]
        return names[::-1]

    def _crate_name(self, root: File) -> str:
        package = self.cargo.package_around(root.folder)
        return package.library_name if package and package.library == root.path else name_of_file(root)

    # Privacy

    def is_visible(self, item: Entity, viewer: Entity) -> bool:
        """Whether code in the module `viewer` may name it. True where the tree of modules is not known."""
        if item.has(Trait.EXPORTED) or item.file.is_prelude:
            return True
        homes = [module_around(item.file, item.definition.scope)]
        if item.has(PUB_CRATE):
            homes = self.roots(homes[0])
        elif item.has(PUB_SUPER):
            homes = self.parents(homes[0])
        return not homes or any(self.is_within(viewer, home) for home in homes)

    def is_within(self, viewer: Entity, module: Entity) -> bool:
        return viewer is module or module in self.lineage(viewer) or not self.roots(viewer)


def name_of_file(file: File) -> str:
    return posixpath.basename(file.path.removesuffix("/mod.rs").removesuffix(".rs"))


def _modules_in(file: File) -> list[Entity]:
    return [
        file.entity(at) for at, definition in enumerate(file.syntax.definitions) if definition.sort is Sort.NAMESPACE
    ]
