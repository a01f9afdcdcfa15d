"""Which file an import means, by the rules of Node.js and of TypeScript, with nothing installed and nothing built."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import NamedTuple

from xreftui.languages.ecmascript.manifests import PackageJson, read_package, read_tsconfig
from xreftui.semantics.entities import File
from xreftui.semantics.program import Program
from xreftui.semantics.values import Foreign, Module, Unknown, Value
from xreftui.syntax.tree import Sort

FAMILY = "ecmascript"
_TYPED_ENDINGS = (".ts", ".tsx", ".d.ts", ".mts", ".cts")
_PLAIN_ENDINGS = (".js", ".jsx", ".mjs", ".cjs")
_BUILT_ENDING = re.compile(r"(?:\.d)?\.([mc]?)[jt]sx?$")
_PACKAGE_NAME = re.compile(r"((?:@[\w.-]+/)?\w[\w.-]*)(?:/(.*))?")
_ASSET = re.compile(r"\.(?:json|css|s[ac]ss|less|svg|png|jpe?g|gif|webp|html|txt|md|wasm|node)(?:\?.*)?$")
_NODE_MODULE = re.compile(
    "assert|async_hooks|buffer|child_process|cluster|console|constants|crypto|dgram|diagnostics_channel|dns|domain"
    "|events|fs|http|http2|https|inspector|module|net|os|path|perf_hooks|process|punycode|querystring|readline|repl"
    "|stream|string_decoder|timers|tls|tty|url|util|v8|vm|wasi|worker_threads|zlib"
)


class Location(NamedTuple):
    """Where an import leads."""

    module: Value
    likely: Module | None = None  # if that is unknown: the file that it most likely is


class _Options(NamedTuple):
    """Those of a `tsconfig.json` and of all that it extends. Paths are from the root of the checkout."""

    folders: dict[str, str]
    paths: dict[str, list[str]]
    paths_base: str
    references: list[str]
    broken: str  # a file among them that cannot be read


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._located = cache(self._locate)
        self._options = cache(self._read_options)

    def locate(self, file: File, spelling: str) -> Location:
        return self._located(file.folder, spelling, file.path.endswith(_PLAIN_ENDINGS))

    def _locate(self, folder: str, spelling: str, is_plain: bool) -> Location:
        if spelling in (".", "..") or spelling.startswith(("./", "../")):
            path = _joined(folder, spelling) + ("/" if spelling.endswith(("/", ".")) else "")
            return self._first_of([path], is_plain) or self._built([path], spelling)
        configs = self._configs_of(folder)
        for options in configs:
            base = options.folders.get("baseUrl")
            mapped = [
                _joined(base if base is not None else options.paths_base, p) for p in _mapped(options.paths, spelling)
            ]
            if location := self._first_of(
                [*mapped, *([_joined(base, spelling)] if base is not None else [])], is_plain
            ):
                return location
        name = _PACKAGE_NAME.fullmatch(spelling)
        if ":" in spelling or (name and _NODE_MODULE.fullmatch(name[1])):
            return Location(self._outside(spelling.removeprefix("node:")))
        location = self._in_package(folder, name[1], name[2]) if name else self._package_import(folder, spelling)
        if broken := self._broken_above(folder, configs):
            likely = location and (location.module if isinstance(location.module, Module) else location.likely)
            return Location(Unknown(f"what the broken {broken} says"), likely)
        return location or Location(self._unmapped(folder, spelling, name[1] if name else ""))

    def _unmapped(self, folder: str, spelling: str, package: str) -> Value:
        """A name that no manifest explains is a package's, unless a bundler may make it mean a part of the checkout."""
        if ambient := self._ambient(spelling):
            return ambient
        is_declared = any(package in manifest.dependencies for _, manifest in self._packages_above(folder))
        is_package = package and (is_declared or package.removeprefix("@").partition("/")[0] not in self._stems)
        return self._outside(spelling) if is_package or _ASSET.search(spelling) else Unknown(f"the module `{spelling}`")

    def _outside(self, name: str) -> Value:
        prelude = self._program.prelude(FAMILY, f"modules/{name}.d.ts")
        return Module(prelude.entity(0)) if prelude else Foreign(name, is_module=True)

    def _ambient(self, spelling: str) -> Module | None:
        """One that `declare module "name" { … }` describes."""
        words = re.findall(r"\w+", spelling)
        paths = (
            [path for path in self._program.having(words[-1]) if path.endswith(".d.ts")]
            if words and self._has_typings
            else []
        )
        for file in self._program.files_among(paths, FAMILY):
            for entity in file.bound(0, spelling):
                if entity.sort is Sort.NAMESPACE and file.scopes[0].package is not None and entity.members:
                    return Module(entity)
        return None

    # Files

    def _first_of(self, paths: Iterable[str], is_plain: bool = False) -> Location | None:
        candidates = (candidate for path in paths for candidate in self._spellings(path, is_plain))
        files = (self._program.file(path) for path in candidates if path in self._program.paths)
        return next(
            (Location(Module(file.entity(0))) for file in files if file and file.dialect.family == FAMILY), None
        )

    def _spellings(self, path: str, is_plain: bool) -> Iterator[str]:
        """The files that a path may mean, in order. In TypeScript, `pool.js` means the source that it is built from."""
        endings = (*_PLAIN_ENDINGS, *_TYPED_ENDINGS) if is_plain else (*_TYPED_ENDINGS, *_PLAIN_ENDINGS)
        if is_plain:
            yield path
        yield from _sources_named(path)
        yield path
        yield from (path + ending for ending in endings)
        folder = path.strip("/")
        manifest = self._package_in(folder)
        for entry in [*(manifest.entries if manifest else ()), "index"]:
            inner = _joined(folder, entry)
            yield from (inner, *_sources_named(inner), *(inner + ending for ending in endings))

    def _built(self, paths: list[str], spelling: str) -> Location:
        """Files that only a build makes. They stand for their sources, if a `tsconfig.json` tells where those are."""
        if _ASSET.search(spelling):
            return Location(Foreign(spelling, is_module=True))
        if location := self._first_of(source for path in paths for source in self._sources_by_config(path)):
            return location
        guess = self._first_of(source for path in paths for source in self._sources_by_custom(path))
        if guess and isinstance(guess.module, Module):
            return Location(Unknown(f"which source `{spelling}` is built from"), guess.module)
        return Location(Unknown(f"the module `{spelling}`"))

    def _sources_by_config(self, path: str) -> Iterator[str]:
        for folder in _upwards(posixpath.dirname(path)):
            names = [
                name for name in self._program.folders.get(folder, ()) if fnmatchcase(f"/{name}", "*/tsconfig*.json")
            ]
            for folders in (self._options(name).folders for name in names):
                roots = [folders["rootDir"]] if "rootDir" in folders else [_joined(folder, "src"), folder]
                for output in (folders[key] for key in ("outDir", "declarationDir") if key in folders):
                    if f"{path}/".startswith(f"{output}/"):
                        yield from (_joined(root, path[len(output) + 1 :]) for root in roots)

    def _sources_by_custom(self, path: str) -> Iterator[str]:
        """`dist/esm/pool.js` is most often built from `src/pool.ts`."""
        for folder, _ in self._packages_above(posixpath.dirname(path))[:1]:
            parts = _BUILT_ENDING.sub("", path[len(folder) :].strip("/")).split("/")
            yield from (
                _joined(folder, "/".join(["src", *parts[skipped:]])) for skipped in range(min(len(parts) + 1, 3))
            )

    # Packages

    def _in_package(self, folder: str, name: str, subpath: str | None) -> Location | None:
        homes = self._homes_of(folder, name)
        manifest = self._package_in(homes[0]) if homes else None
        if manifest is None:
            return None
        if len(homes) > 1:
            return Location(Unknown(f"which of the packages called `{name}` is meant"))
        if manifest.exports is not None:
            targets = _mapped(manifest.exports, f"./{subpath}" if subpath else ".")
        else:
            targets = [subpath] if subpath else [*manifest.entries, "index"]
        paths = [_joined(homes[0], target) for target in targets]
        return self._of_targets(paths, f"{name}/{subpath}" if subpath else name, _joined(homes[0], subpath or "index"))

    def _of_targets(self, paths: list[str], spelling: str, likely: str) -> Location:
        location = self._first_of(paths) or self._built(paths, spelling)
        if isinstance(location.module, Unknown) and not location.likely:
            return self._built([likely], spelling)
        return location

    def _homes_of(self, folder: str, name: str) -> list[str]:
        """The folders that a package's name may mean: its own, one that is linked, or one of the workspace."""
        above, namesakes = self._packages_above(folder), self._packages_by_name.get(name, [])
        for home, manifest in above:
            if manifest.name == name:
                return [home]
            if manifest.dependencies.get(name, "").startswith(("file:", "link:", "portal:")):
                return [_joined(home, manifest.dependencies[name].partition(":")[2])]
        members = [home for home in namesakes if self._is_in_workspace(home, folder)]
        versions = [manifest.dependencies[name] for _, manifest in above if name in manifest.dependencies]
        return members or (namesakes if not versions or versions[0].startswith("workspace:") else [])

    def _is_in_workspace(self, home: str, importer: str) -> bool:
        for root in set(_upwards(home)) & set(_upwards(importer)):
            manifest, inner = self._package_in(root), home[len(root) :].strip("/")
            if manifest and any(fnmatchcase(inner, posixpath.normpath(glob)) for glob in manifest.workspaces):
                return True
            if any(
                _joined(root, name) in self._program.paths
                for name in ("pnpm-workspace.yaml", "lerna.json", "rush.json")
            ):
                return True
        return False

    def _package_import(self, folder: str, spelling: str) -> Location | None:
        """`#name`, by the `imports` of the nearest `package.json`."""
        for home, manifest in self._packages_above(folder)[:1]:
            if targets := _mapped(manifest.imports, spelling):
                own = [_joined(home, target) for target in targets if target.startswith(".")]
                return self._first_of(own) or self._built(own, spelling) if own else Location(self._outside(targets[0]))
        return None

    def _package_in(self, folder: str) -> PackageJson | None:
        return self._program.manifest(_joined(folder, "package.json"), read_package)

    def _packages_above(self, folder: str) -> list[tuple[str, PackageJson]]:
        return [(above, manifest) for above in _upwards(folder) if (manifest := self._package_in(above))]

    @cached_property
    def _packages_by_name(self) -> dict[str, list[str]]:
        homes: dict[str, list[str]] = {}
        for folder in map(posixpath.dirname, self._program.paths_named("package.json")):
            if (manifest := self._package_in(folder)) and "node_modules" not in folder.split("/"):
                homes.setdefault(manifest.name, []).append(folder)
        return homes

    @cached_property
    def _stems(self) -> set[str]:
        """The names of the folders that hold code."""
        folders = {
            posixpath.dirname(path) for path in self._program.paths if path.endswith(_PLAIN_ENDINGS + _TYPED_ENDINGS)
        }
        return {name for folder in folders for name in folder.split("/")}

    @cached_property
    def _has_typings(self) -> bool:
        return any(path.endswith(".d.ts") for path in self._program.paths)

    def _broken_above(self, folder: str, configs: list[_Options]) -> str:
        self._packages_above(folder)
        packages = (_joined(above, "package.json") for above in _upwards(folder))
        broken = [
            *(options.broken for options in configs),
            *(p for p in packages if p in self._program.broken_manifests),
        ]
        return next(filter(None, broken), "")

    # tsconfig.json

    def _configs_of(self, folder: str) -> list[_Options]:
        """The nearest, and those beside it that it refers to."""
        paths = (_joined(above, name) for above in _upwards(folder) for name in ("tsconfig.json", "jsconfig.json"))
        nearest = next((path for path in paths if path in self._program.paths), None)
        if nearest is None:
            return []
        beside = [
            path for path in self._options(nearest).references if posixpath.dirname(path) == posixpath.dirname(nearest)
        ]
        return [self._options(path) for path in (nearest, *beside)]

    def _read_options(self, path: str) -> _Options:
        """A file's own options replace those that it extends, and a later base replaces an earlier."""
        options, pending, seen = _Options({}, {}, "", [], ""), [path], set()
        has_paths = False
        while pending:
            seen.add(current := pending.pop())
            config, folder = self._program.manifest(current, read_tsconfig), posixpath.dirname(current)
            if config is None:
                options = options._replace(broken=current) if current in self._program.paths else options
                continue
            for key, value in config.folders.items():
                options.folders.setdefault(key, _option_path(value, folder, path))
            if config.paths is not None and not has_paths:
                options, has_paths = options._replace(paths=config.paths, paths_base=folder), True
                if any("${configDir}" in target for targets in config.paths.values() for target in targets):
                    paths = {
                        key: [t.replace("${configDir}", ".") for t in targets] for key, targets in config.paths.items()
                    }
                    options = options._replace(paths=paths, paths_base=posixpath.dirname(path))
            if current == path:
                options.references.extend(_joined(folder, reference) for reference in config.references)
            bases = (self._extended(folder, spelling) for spelling in config.extends)
            pending += [base for base in bases if base and base not in seen]
        return options

    def _extended(self, folder: str, spelling: str) -> str | None:
        name = None if spelling.startswith(".") else _PACKAGE_NAME.fullmatch(spelling)
        bases = (
            [_joined(home, name[2] or "") for home in self._homes_of(folder, name[1])]
            if name
            else [_joined(folder, spelling)]
        )
        paths = (path for base in bases for path in (base, f"{base}.json", _joined(base, "tsconfig.json")))
        return next((path for path in paths if path in self._program.paths), None)


def _option_path(value: str, folder: str, config: str) -> str:
    """`${configDir}` is the folder of the file that the compiler is given, and not of the one that says so."""
    if value.startswith("${configDir}"):
        return _joined(posixpath.dirname(config), value.replace("${configDir}", "."))
    return _joined(folder, value)


def _sources_named(path: str) -> list[str]:
    built = _BUILT_ENDING.search(path)
    if built is None:
        return []
    stem, flavour = path[: built.start()], built[1]
    return [f"{stem}.{flavour}ts", f"{stem}.tsx", f"{stem}.d.{flavour}ts"]


def _mapped(table: dict[str, list[str]], spelling: str) -> list[str]:
    """The targets of its own key, or else those of the pattern with the longest prefix."""
    if spelling in table:
        return table[spelling]
    for key in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        prefix, _, suffix = key.partition("*")
        if spelling.startswith(prefix) and spelling[len(prefix) :].endswith(suffix):
            return [target.replace("*", spelling[len(prefix) : len(spelling) - len(suffix)]) for target in table[key]]
    return []


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def _upwards(folder: str) -> Iterator[str]:
    while folder.strip("/"):
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def typings_or_script(path: str) -> list[str]:
    """The script that a `.d.ts` file describes, or the one that would describe a script."""
    if typings := re.fullmatch(r"(.*)\.d\.([mc]?)ts", path):
        return [f"{typings[1]}.{typings[2]}js", f"{typings[1]}.jsx"]
    script = re.fullmatch(r"(.*)\.([mc]?)jsx?", path)
    return [f"{script[1]}.d.{script[2]}ts"] if script else []
