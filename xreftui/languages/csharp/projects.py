"""Which project a C# file belongs to, and what its project gives it: `global using`s and other projects."""

import posixpath
from functools import cached_property
from typing import NamedTuple
from xml.etree import ElementTree

from xreftui.semantics.entities import File
from xreftui.semantics.program import Program

_SHARED_MANIFESTS = ("Directory.Build.props", "Directory.Build.targets")


class Using(NamedTuple):
    """A `<Using>` item of a project."""

    name: str
    alias: str
    is_static: bool


class Manifest(NamedTuple):
    usings: tuple[Using, ...]
    references: tuple[str, ...]  # the paths of other projects, from the manifest's folder
    has_links: bool  # it compiles files from outside its folder


def read_manifest(data: bytes) -> Manifest:
    """Conditions are not evaluated, so every item counts."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError) as error:
        raise ValueError(f"not XML: {error}") from None
    usings = [
        Using(name.strip(), item.get("Alias", ""), item.get("Static", "").lower() == "true")
        for item in root.iterfind(".//{*}Using")
        for name in item.get("Include", "").split(";")
        if name.strip()
    ]
    references = [item.get("Include", "").replace("\\", "/") for item in root.iterfind(".//{*}ProjectReference")]
    has_links = any(item.get("Include", "").startswith(("..", "$")) for item in root.iterfind(".//{*}Compile"))
    return Manifest(tuple(usings), tuple(references), has_links)


class Projects:
    """A project is known by its folder. Files that lie under no `.csproj` are one project, at the root."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._broken: dict[str, str | None] = {}
        self._visible: dict[str, list[str]] = {}
        self._with_global_usings: dict[str, list[File]] = {}

    @cached_property
    def _manifests(self) -> dict[str, list[str]]:
        by_folder: dict[str, list[str]] = {}
        for path in sorted(path for path in self._program.paths if path.endswith(".csproj")):
            by_folder.setdefault(posixpath.dirname(path), []).append(path)
        return by_folder

    def of(self, path: str) -> str:
        folder = posixpath.dirname(path)
        while folder and folder not in self._manifests:
            folder = posixpath.dirname(folder)
        return folder

    def _manifest_paths(self, project: str) -> list[str]:
        """Its own, and those that the folders above it share."""
        parts = project.split("/") if project else []
        shared = ("/".join([*parts[:depth], name]) for depth in range(len(parts) + 1) for name in _SHARED_MANIFESTS)
        return [*self._manifests.get(project, ()), *(path for path in shared if path in self._program.paths)]

    def _read(self, project: str) -> list[Manifest]:
        manifests = (self._program.manifest(path, read_manifest) for path in self._manifest_paths(project))
        return [manifest for manifest in manifests if manifest]

    def broken_manifest(self, project: str) -> str | None:
        if project not in self._broken:
            broken = (path for path in self._manifest_paths(project) if not self._program.manifest(path, read_manifest))
            self._broken[project] = next(broken, None)
        return self._broken[project]

    def usings(self, project: str) -> list[Using]:
        return [using for manifest in self._read(project) for using in manifest.usings]

    def shares_files(self, project: str) -> bool:
        return project not in self._manifests or any(manifest.has_links for manifest in self._read(project))

    def visible_from(self, project: str) -> list[str]:
        """It, and those that it refers to, directly or not."""
        if project not in self._visible:
            visible = self._visible[project] = [project]
            for folder in visible:
                for reference in (path for manifest in self._read(folder) for path in manifest.references):
                    other = self.of(posixpath.normpath(posixpath.join(folder, reference)))
                    visible += [] if other in visible else [other]
        return self._visible[project]

    def files_with_global_usings(self, project: str) -> list[File]:
        """With those that lie under no project, as one may take them in by a link."""
        if project not in self._with_global_usings:
            paths = (path for path in self._program.having("global") if self.of(path) in (project, ""))
            self._with_global_usings[project] = list(self._program.files_among(paths, "csharp"))
        return self._with_global_usings[project]
