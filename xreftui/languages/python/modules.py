"""Which file an import means. No environment is known, so the path is made of the folders that projects put on it."""

import configparser
import posixpath
import sys
import tomllib
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from xreftui.semantics.entities import File
from xreftui.semantics.program import Program
from xreftui.semantics.values import Foreign, Module, Unknown, Value

_ENDINGS = (".py", ".pyi", ".pyw")
_PROJECT_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_SAME_MODULES = {"typing_extensions": "typing", "collections.abc": "typing"}


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._top_level = cache(self._find_top_level)

    def find(self, file: File, spelling: str) -> Value:
        name = spelling.lstrip(".")
        if file.is_prelude:
            return self.outside(name)
        parts = name.split(".") if name else []
        if level := len(spelling) - len(name):
            folder = posixpath.normpath(posixpath.join(file.folder, *[".."] * (level - 1)))
            module: Value = self._package_in("" if folder == "." else folder)
        else:
            module = self._top_level(file.folder, parts.pop(0)) if parts else Unknown("the module of a broken import")
        if isinstance(module, Foreign):
            return self.outside(name)
        for part in parts:
            if isinstance(module, Module):
                module = self.within(module, part) or Unknown(f"the module `{spelling}`")
        return module

    def outside(self, name: str) -> Value:
        prelude = self._program.prelude("python", f"{_SAME_MODULES.get(name, name)}.pyi")
        return Module(prelude.entity(0)) if prelude else Foreign(name, is_module=True)

    def within(self, package: Module, name: str) -> Module | None:
        return self._first_among(package.folders, name)

    def _first_among(self, folders: tuple[str, ...], name: str) -> Module | None:
        """A package or a module in the first folder that has one, or else the namespace package that they make up."""
        paths = [posixpath.join(folder, name) for folder in folders]
        for path in paths:
            if self._is_package(path):
                return self._package_in(path)
            if file := self._file(path):
                return Module(file.entity(0))
        portions = tuple(path for path in paths if path in self._python_folders)
        return Module(None, portions) if portions else None

    def _package_in(self, folder: str) -> Module:
        file = self._file(posixpath.join(folder, "__init__"))
        return Module(file.entity(0) if file else None, (folder,))

    def _file(self, stem: str) -> File | None:
        path = next((stem + ending for ending in _ENDINGS if stem + ending in self._program.paths), None)
        return self._program.file(path) if path else None

    def _is_package(self, folder: str) -> bool:
        return any(posixpath.join(folder, "__init__" + ending) in self._program.paths for ending in _ENDINGS)

    def _find_top_level(self, folder: str, name: str) -> Value:
        """For a file in `folder`. Its own roots come before the standard library, and other projects' come after it."""
        above = list(_upwards(folder))
        own = self._first_among(tuple(dict.fromkeys(self._own_roots(above))), name)
        if own and own.entity and any(own.folders == (package,) for package in above):
            return own
        if broken := next((p for p in self._manifests_in(above) if p in self._program.broken_manifests), None):
            is_here = own or name in self._stems
            return Unknown(f"what the broken {broken} says") if is_here else Foreign(name)
        if own and own.entity:
            return own
        if name in sys.stdlib_module_names:
            return Foreign(name)
        others = [module for root in self._project_roots if (module := self._first_among((root,), name))]
        regular = [module for module in others if module.entity]
        if len(regular) == 1:
            return regular[0]
        if not regular and (portions := [path for module in (own, *others) if module for path in module.folders]):
            return Module(None, tuple(dict.fromkeys(portions)))
        return Unknown(f"which folder `{name}` is imported from") if name in self._stems else Foreign(name)

    def _own_roots(self, above: list[str]) -> Iterator[str]:
        """The folders above a file that are no packages, each with the roots that a project there has."""
        for folder in above:
            if not self._is_package(folder) or not folder:
                yield folder
            yield from self._declared_roots(folder)

    def _declared_roots(self, folder: str) -> Iterator[str]:
        if folder and not self._manifests_in([folder]):
            return
        declared = [
            *(self._program.manifest(posixpath.join(folder, "pyproject.toml"), _roots_in_pyproject) or ()),
            *(self._program.manifest(posixpath.join(folder, "setup.cfg"), _roots_in_setup_cfg) or ()),
        ]
        for root in (*declared, "src"):
            path = posixpath.normpath(posixpath.join(folder, root))
            if path in self._python_folders and (root in declared or not self._is_package(path)):
                yield path

    def _manifests_in(self, folders: list[str]) -> list[str]:
        paths = (posixpath.join(folder, name) for folder in folders for name in _PROJECT_FILES)
        return [path for path in paths if path in self._program.paths]

    @cached_property
    def _project_roots(self) -> list[str]:
        projects = {posixpath.dirname(path) for name in _PROJECT_FILES for path in self._program.paths_named(name)}
        return list(
            dict.fromkeys(root for folder in sorted(projects) for root in (folder, *self._declared_roots(folder)))
        )

    @cached_property
    def _python_folders(self) -> set[str]:
        direct = {posixpath.dirname(path) for path in self._program.paths if path.endswith(_ENDINGS)}
        return {folder for each in direct for folder in _upwards(each)}

    @cached_property
    def _stems(self) -> set[str]:
        """The names that a change of `sys.path` could make importable: those of all that lies in no package."""
        paths = [posixpath.splitext(path)[0] for path in self._program.paths if path.endswith(_ENDINGS)]
        split = (posixpath.split(path) for path in (*paths, *self._python_folders))
        return {name for folder, name in split if not self._is_package(folder)} - sys.stdlib_module_names


def stub_or_source(path: str) -> list[str]:
    """The file that a stub describes, or the stub that would describe a file."""
    stem, ending = posixpath.splitext(path)
    return [stem + (".py" if ending == ".pyi" else ".pyi")]


def _upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = posixpath.dirname(folder)
    yield ""


def _roots_in_pyproject(text: bytes) -> list[str]:
    """As setuptools, Poetry, Hatch, PDM, maturin and pytest have them."""
    tool = _at(tomllib.loads(text.decode("utf-8-sig")), "tool")
    roots = [
        *_strings(_at(tool, "setuptools", "package-dir", "")),
        *_strings(_at(tool, "setuptools", "packages", "find", "where")),
        *_strings(_at(tool, "pdm", "build", "package-dir")),
        *_strings(_at(tool, "maturin", "python-source")),
        *_strings(_at(tool, "pytest", "ini_options", "pythonpath")),
        *map(posixpath.dirname, _strings(_at(tool, "hatch", "build", "targets", "wheel", "packages"))),
    ]
    packages = _at(tool, "poetry", "packages")
    return roots + [
        root for package in packages if isinstance(packages, list) for root in _strings(_at(package, "from"))
    ]


def _roots_in_setup_cfg(text: bytes) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text.decode("utf-8-sig"))
    except configparser.Error as error:
        raise ValueError(str(error).partition("\n")[0]) from error
    mappings = (line.partition("=") for line in parser.get("options", "package_dir", fallback="").splitlines())
    roots = [root.strip() for package, sign, root in mappings if sign and not package.strip()]
    return roots + parser.get("options.packages.find", "where", fallback="").split()


def _at(table: Any, *keys: str) -> Any:
    for key in keys:
        table = table.get(key, ()) if isinstance(table, dict) else ()
    return table


def _strings(value: Any) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
