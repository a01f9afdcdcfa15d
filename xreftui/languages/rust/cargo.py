"""What Cargo's manifests say: which files are the roots of crates, and which crate a name means."""

import posixpath
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any, NamedTuple

from xreftui.semantics.program import Program

MANIFEST = "Cargo.toml"
_DEPENDENCY_TABLES = (
    "dependencies",
    "dev-dependencies",
    "build-dependencies",
    "dev_dependencies",
    "build_dependencies",
)
_TARGET_FOLDERS = ("src/bin", "tests", "examples", "benches")


class Package(NamedTuple):
    folder: str
    manifest: dict[str, Any]

    @property
    def name(self) -> str:
        return _text(self.manifest, "package", "name")

    @property
    def library_name(self) -> str:
        return (_text(self.manifest, "lib", "name") or self.name).replace("-", "_")

    @property
    def library(self) -> str:
        return self.within(_text(self.manifest, "lib", "path") or "src/lib.rs")

    def within(self, path: str) -> str:
        joined = posixpath.normpath(posixpath.join(self.folder, path))
        return "" if joined == "." else joined


class Dependency(NamedTuple):
    """A crate that a name means."""

    root: str | None = None  # None if it lies outside the checkout
    doubt: str = ""  # what would have to be known to tell where it lies


class Cargo:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.package_around = cache(self._package_around)
        self.dependency = cache(self._dependency)

    def _package_around(self, folder: str) -> Package | None:
        """One whose manifest is broken has an empty one."""
        return next(self._packages_above(folder), None)

    def _packages_above(self, folder: str) -> Iterator[Package]:
        parts = folder.split("/") if folder else []
        for count in range(len(parts), -1, -1):
            if package := self._package_in("/".join(parts[:count])):
                yield package

    def _package_in(self, folder: str) -> Package | None:
        path = posixpath.join(folder, MANIFEST)
        return Package(folder, self._program.manifest(path, _parse) or {}) if path in self._program.paths else None

    @cached_property
    def _packages(self) -> list[Package]:
        folders = map(posixpath.dirname, self._program.paths_named(MANIFEST))
        return [package for folder in folders if (package := self._package_in(folder))]

    def is_root(self, path: str) -> bool:
        """Whether Cargo compiles a crate from that file."""
        folder, name = posixpath.split(path)
        if (package := self.package_around(folder)) is None:
            return name in ("lib.rs", "main.rs")
        kinds = (package.manifest.get(kind) for kind in ("bin", "test", "example", "bench"))
        listed = [_text(target, "path") for targets in kinds if isinstance(targets, list) for target in targets]
        named = ["src/main.rs", _text(package.manifest, "package", "build") or "build.rs", *listed]
        searched = [package.within(kind) for kind in _TARGET_FOLDERS]
        is_found = folder in searched or (name == "main.rs" and posixpath.dirname(folder) in searched)
        return is_found or path == package.library or path in map(package.within, named)

    def is_edition_2015(self, folder: str) -> bool:
        """A package that names no edition has that one."""
        package = self.package_around(folder)
        return bool(package and package.name) and _at(package and package.manifest, "package", "edition") in (
            None,
            "2015",
        )

    def _dependency(self, folder: str, name: str) -> Dependency | None:
        """For code in `folder`. None if no crate goes by that name there."""
        package = self.package_around(folder)
        if package is None or not package.name:
            return self._without_manifest(package, name)
        if name == package.library_name and package.library in self._program.paths:
            return Dependency(package.library)
        for key, written in self._dependencies_of(package).items():
            if dependency := self._named(package, key, written, name):
                return dependency
        return None

    def _without_manifest(self, package: Package | None, name: str) -> Dependency | None:
        has_libraries = any(other.library_name in (name, "") for other in self._packages)
        if not (has_libraries or self._program.paths_named("lib.rs")):
            return None
        if package and (path := posixpath.join(package.folder, MANIFEST)) in self._program.broken_manifests:
            return Dependency(doubt=f"what the broken {path} says")
        return Dependency(doubt=f"which crate `{name}` is, with no {MANIFEST}")

    def _dependencies_of(self, package: Package) -> dict[str, Any]:
        owners = [package.manifest, *_table(package.manifest, "target").values()]
        tables = (_table(owner, kind) for owner in owners for kind in _DEPENDENCY_TABLES)
        return {key: written for table in tables for key, written in table.items()}

    def _named(self, package: Package, key: str, written: Any, name: str) -> Dependency | None:
        """A dependency goes by its key if that renames it, and else by the name of its library."""
        workspace, has_key = self._workspace_of(package), key.replace("-", "_") == name
        if _at(written, "workspace") is True:
            package, written = workspace, _at(workspace.manifest, "workspace", "dependencies", key)
            if written is None:
                return Dependency(doubt=f"which crate the workspace gives as `{key}`") if has_key else None
        renamed = _text(written, "package")
        if path := _text(written, "path"):
            other = self._package_in(package.within(path))
        else:
            other = self._patched(workspace, renamed or key)
        if other is None:
            return Dependency() if has_key else None
        if not other.name:
            return Dependency(doubt=f"what the broken {other.within(MANIFEST)} says") if has_key else None
        return Dependency(other.library) if (has_key if renamed else other.library_name == name) else None

    def _patched(self, workspace: Package, name: str) -> Package | None:
        paths = (_text(source, name, "path") for source in _table(workspace.manifest, "patch").values())
        return next((self._package_in(workspace.within(path)) for path in paths if path), None)

    def _workspace_of(self, package: Package) -> Package:
        if named := _text(package.manifest, "package", "workspace"):
            return self._package_in(package.within(named)) or package
        return next((above for above in self._packages_above(package.folder) if "workspace" in above.manifest), package)


def _parse(text: bytes) -> dict[str, Any]:
    return tomllib.loads(text.decode("utf-8-sig"))


def _at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def _text(table: Any, *keys: str) -> str:
    value = _at(table, *keys)
    return value if isinstance(value, str) else ""


def _table(table: Any, key: str) -> dict[str, Any]:
    value = _at(table, key)
    return value if isinstance(value, dict) else {}
