"""Which folder an import's path means, by go.mod, go.work and vendor folders."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from xreftui.languages.go.constraints import Header, all_of, constraint_in_name, is_ignored, read_header
from xreftui.languages.go.names import is_standard
from xreftui.semantics.program import Program

_TOKEN = re.compile(r'//.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!//|=>)[^\s()])+')


class Location(NamedTuple):
    """Where a package lies. With no folders, that is outside the checkout."""

    folders: tuple[str, ...] = ()
    doubt: str = ""  # with this, it may lie in any of them, or outside


class Manifest(NamedTuple):
    """A go.mod or a go.work."""

    module: str
    uses: tuple[str, ...]
    replacements: tuple[tuple[str, str], ...]  # of a module, by a folder


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.locate = cache(self._locate)
        self.constraint = cache(self._constraint)
        self.first_file = cache(self._first_file)
        self._modules_for = cache(self._find_modules)

    def header(self, path: str) -> Header:
        return self._program.manifest(path, read_header) or Header("", "")

    def _constraint(self, path: str) -> str:
        return all_of(self.header(path).constraint, constraint_in_name(path))

    def package_in(self, folder: str) -> str:
        """The name of the package that an import of the folder brings in."""
        path = self.first_file(folder)
        return self.header(path).package.removesuffix("_test") if path else ""

    def _first_file(self, folder: str) -> str | None:
        """A file of the folder's own package, and so not of a generator or an external test, if there is one."""
        paths = [path for path in self._program.folders.get(folder, ()) if path.endswith(".go")]
        paths.sort(key=lambda path: path.endswith("_test.go"))
        built = (path for path in paths if self.header(path).package and not is_ignored(self.constraint(path)))
        return next(built, None)

    def _locate(self, folder: str, path: str) -> Location:
        """For an import in `folder`."""
        if path.startswith("."):
            return self._if_package(_joined(folder, path))
        root = self._nearest(folder, "go.mod")
        modules = self._modules_for(root) if root is not None else {}
        if "std" in modules and is_standard(path):
            return self._if_package(_joined(modules["std"], path))
        provided = self._provided_by(modules, path)
        if is_standard(path) and not provided:
            return Location()
        if provided := provided or self._vendored(folder, root, path):
            return Location((provided[0],))
        if root is None:
            return Location(self._by_ending(path), f"where `{path}` lies, as no go.mod says")
        if broken := self._broken_manifest(root):
            return Location(self._by_ending(path), f"what the broken {broken} says")
        others = (folder for module in self._all_modules for folder in self._provided_by(dict([module]), path))
        return Location(tuple(others), f"whether the required version of `{path}` is the one in the checkout")

    def _find_modules(self, root: str) -> dict[str, str]:
        """The folders of the modules that a build of the one at `root` takes from the checkout, by their paths."""
        members = self._workspace(root)
        manifests = {member: manifest for member in members if (manifest := self._manifest(member, "go.mod"))}
        replacing = list(manifests.items())
        if (work := self._nearest(root, "go.work")) is not None and (manifest := self._manifest(work, "go.work")):
            replacing.append((work, manifest))
        modules = {path: _joined(base, to) for base, manifest in replacing for path, to in manifest.replacements}
        return modules | {manifest.module: member for member, manifest in manifests.items()}

    def _workspace(self, root: str) -> list[str]:
        """The modules that are built together with the one at `root`, itself among them."""
        work = self._nearest(root, "go.work")
        if work is None or not (manifest := self._manifest(work, "go.work")):
            return [root]
        members = [_joined(work, use) for use in manifest.uses]
        return members if root in members else [root]

    def _provided_by(self, modules: dict[str, str], path: str) -> list[str]:
        """The longest module's first. A folder with a go.mod of its own is no part of the module around it."""
        folders = []
        for prefix in _upwards(path):
            if prefix in modules:
                folder = _joined(modules[prefix], path[len(prefix) + 1 :])
                if self.first_file(folder) and self._nearest(folder, "go.mod") == modules[prefix]:
                    folders.append(folder)
        return folders

    def _vendored(self, folder: str, root: str | None, path: str) -> list[str]:
        """A module has one vendor folder, and so has a workspace. A GOPATH has `src`, and one at any level."""
        if root is None:
            holders = [*(_joined(above, "vendor") for above in _upwards(folder))]
            holders += [above for above in _upwards(folder) if posixpath.basename(above) == "src"]
        else:
            holders = [
                _joined(above, "vendor") for above in (self._nearest(root, "go.work"), root) if above is not None
            ]
            holders += [above for above in _upwards(folder) if posixpath.basename(above) == "vendor"]
        return [vendored for holder in holders if self.first_file(vendored := _joined(holder, path))]

    def _by_ending(self, path: str) -> tuple[str, ...]:
        """The folders that a path may mean, where it is not known which module the checkout holds."""
        parts = path.split("/")
        endings = ["/".join(parts[start:]) for start in range(len(parts) + 1)]
        roots = ["", *map(posixpath.dirname, self._program.paths_named("go.mod"))]
        folders = dict.fromkeys(_joined(root, ending) for root in roots for ending in endings)
        folders.update(dict.fromkeys(self._folders_by_name.get(parts[-1], ())))
        return tuple(folder for folder in folders if self.first_file(folder))

    def _if_package(self, folder: str) -> Location:
        return Location((folder,) if self.first_file(folder) else ())

    def _nearest(self, folder: str, name: str) -> str | None:
        return next((above for above in _upwards(folder) if _joined(above, name) in self._program.paths), None)

    def _manifest(self, folder: str, name: str) -> Manifest | None:
        return self._program.manifest(_joined(folder, name), _read_go_mod if name == "go.mod" else _read_manifest)

    def _broken_manifest(self, root: str) -> str | None:
        """One of those that bear on a module: its own, its workspace's, or another member's."""
        paths = [_joined(member, "go.mod") for member in self._workspace(root)]
        paths += [_joined(above, "go.work") for above in _upwards(root)]
        return next((path for path in paths if path in self._program.broken_manifests), None)

    @cached_property
    def _all_modules(self) -> list[tuple[str, str]]:
        roots = map(posixpath.dirname, self._program.paths_named("go.mod"))
        return [(manifest.module, root) for root in roots if (manifest := self._manifest(root, "go.mod"))]

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for folder in self._program.folders:
            by_name.setdefault(posixpath.basename(folder), []).append(folder)
        return by_name


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
    yield ""


def _read_go_mod(text: bytes) -> Manifest:
    manifest = _read_manifest(text)
    if not manifest.module:
        raise ValueError("it names no module")
    return manifest


def _read_manifest(text: bytes) -> Manifest:
    module, uses, replacements = "", [], []
    for directive in _directives(text.decode("utf-8-sig")):
        match directive:
            case ["module", path]:
                module = path
            case ["use", folder]:
                uses.append(folder)
            case ["replace", path, "=>", folder] | ["replace", path, _, "=>", folder]:
                replacements.append((path, folder.replace("\\", "/")))
            case ["module" | "use" | "replace" as verb, *rest] if "=>" not in rest[1:-1]:
                raise ValueError(f"a `{verb}` is malformed")
            case [verb, *_] if not verb.isalpha():
                raise ValueError(f"`{verb}` is no directive")
    return Manifest(module, tuple(uses), tuple(replacements))


def _directives(text: str) -> Iterator[list[str]]:
    """The words of each. Those in a block begin with the block's verb."""
    block: list[str] = []
    for line in text.splitlines():
        words = [token.strip('"`') for token in _TOKEN.findall(line) if not token.startswith("//")]
        if words[1:] == ["("] and not block:
            block = words[:1]
        elif words == [")"] and block:
            block = []
        elif words and words[1:] != ["(", ")"]:
            yield block + words
    if block:
        raise ValueError(f"a `{block[0]}` block is not closed")
