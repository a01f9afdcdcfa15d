"""Which definitions a file can mean outside C and C++: its own, its package's, and those that it imports."""

import posixpath
import re
from functools import cache

from xreftui.navigate.meaning.entities import ANY_MEMBER, NOTHING, Entity, File, Meaning
from xreftui.navigate.meaning.program import Program
from xreftui.syntax.facts import Import
from xreftui.syntax.tree import Link, Sort, Trait

_STANDS_FOR_FOLDER = ("__init__", "index", "mod", "init", "lib")
_ENDING = re.compile(r"\.(?:[cm]?[jt]sx?|sh|bash|rb|lua|php)$")
_DEFAULT_EXPORT = re.compile(
    rb"(?:export default|module\.exports =)\s*(?:(?:async|function\*?|abstract|class)\s+)*([\w$]+)"
)
_RE_EXPORTS = 100  # that are followed, one after another; only a cycle has more


class Modules:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._aliases = cache(_aliases)

    def visible(self, file: File, word: str, *, types: bool) -> Meaning:
        """What a name means that nothing around it defines."""
        dialect, imported = file.dialect, self._aliases(file).get(word)
        own = [one for one in file.named(word) if _is_free(one) and (one.is_type or not types)]
        own = [one for one in own if not (imported and one.sort is Sort.VARIABLE)]
        if own and not (dialect.packages and own[0].is_function):
            return Meaning.of(own, sure=not imported and not _are_rivals(own))
        if imported:
            return self.exported(file, imported.module, imported.name or "default", types=types)
        stars = [one.module for one in file.source.facts.imports if one.name == "*" or one.alias == "."]
        is_script = dialect.family == "script" and not file.source.facts.imports
        if not (stars or dialect.packages or dialect.shares_names or is_script):
            return NOTHING
        found = [one for one in self._named(file, word, types) if _is_free(one) or _ends(one.scope, stars)]
        near = [one for one in found if dialect.packages and one.file.folder == file.folder]
        near = near or [one for one in found if any(_is_in(one, _wanted(file, module)) for module in stars)]
        if near or not (stars or dialect.shares_names or is_script):
            return _meaning(near)
        if dialect.family == "ruby" and any(
            one.is_function for one in found
        ):  # a block's `def` looks like a global one
            return ANY_MEMBER
        found = [one for one in found if not one.file.source.text_at(one.line).lstrip().startswith(b"local ")]
        is_shared = dialect.shares_names and not stars
        return _meaning(found, sure=is_shared or (dialect.shares_names and dialect.family != "jvm"))

    def module_at(self, file: File, at: int) -> str | None:
        """The module that the chain which ends at that use may spell, by the file's imports."""
        use = file.use(at)
        if use.link is not Link.NONE:
            outer = self.module_at(file, use.receiver) if use.receiver >= 0 and file.dialect.family != "go" else None
            return outer and _joined(file, outer, use.name)
        if not (imported := self._aliases(file).get(use.name)) or (
            use.local and file.dialect.family in ("go", "python")
        ):
            return None
        is_dotted = not (imported.alias or imported.name) and file.dialect.family == "python"
        return use.name if is_dotted else _joined(file, imported.module, imported.name)

    def exported(self, file: File, module: str, word: str, *, types: bool = False, depth: int = 0) -> Meaning:
        """What `module`, as `file` spells it, gives by that name."""
        wanted = _wanted(file, module)
        if word == "default":
            return self._default(file, wanted)
        found = [one for one in self._named(file, word, types) if _is_exported(one) or _ends(one.scope, [module])]
        exact = [one for one in found if _is_in(one, wanted)]
        if defined := [one for one in exact if not (one.is_data and word in self._aliases(one.file))]:
            return _meaning(_nearest(file, defined))
        if not (wanted[:1] == ("",) or self._is_ours(file, wanted)):
            return NOTHING
        for other in map(self._program.file, self._program.paths(word) if depth < _RE_EXPORTS else ()):
            if _names(_parts(other.path), wanted) and (passed := self._aliases(other).get(word)) and other is not file:
                return self.exported(other, passed.module, passed.name or "default", types=types, depth=depth + 1)
        below = [one for one in found if "/".join(wanted) + "/" in "/".join(("", *_parts(one.file.path), ""))]
        return _meaning(below or found, sure=bool(below) and not file.dialect.packages)

    def is_home(self, file: File, module: str, entity: Entity) -> bool:
        """Whether `module` is the very file that defines it, outside any class."""
        return _is_free(entity) and _names(_parts(entity.file.path), _wanted(file, module))

    def is_foreign(self, file: File, module: str) -> bool:
        return (wanted := _wanted(file, module))[:1] != ("",) and not self._is_ours(file, wanted)

    def other_names(self, entity: Entity) -> list[tuple[File, str]]:
        """The files that import it by another name, and that name."""
        program, parts = self._program, _parts(entity.file.path)
        is_default = entity.name == _default_export(entity.file) and parts
        paths = [*program.paths(entity.name), *(program.paths(parts[-1]) if is_default else ())]
        return [
            (file, one.alias)
            for file in map(program.file, dict.fromkeys(paths))
            for one in file.source.facts.imports
            if one.alias not in ("", entity.name)
            and (one.name == entity.name or (is_default and one.name in ("", "default")))
        ]

    def _default(self, file: File, wanted: tuple[str, ...]) -> Meaning:
        stems = ("/".join(wanted[1:]) + end for end in ("", "/index") if wanted[:1] == ("",))
        paths = (f"{stem}.{ending}" for stem in stems for ending in ("js", "ts", "jsx", "tsx", "mjs", "cjs"))
        other = next((self._program.file(path) for path in paths if self._program.exists(path)), None)
        return Meaning.of([one for one in other.named(_default_export(other)) if _is_free(one)]) if other else NOTHING

    def _named(self, file: File, word: str, types: bool) -> list[Entity]:
        return (self._program.types if types else self._program.named)(word, file.dialect.family)

    def _is_ours(self, file: File, wanted: tuple[str, ...]) -> bool:
        parts = self._program.path_parts
        if file.dialect.family == "go":  # the standard library's paths have no host
            return len(wanted) > 1 and (wanted[-1] in parts or "." in wanted[0])
        if file.dialect.family == "jvm":
            return all(part in parts for part in wanted[:2]) or (wanted[0] in parts and "java" not in wanted[0])
        is_any = file.dialect.family in ("script", "php", "csharp")  # these map names to folders as they like
        return not wanted or any(
            part.replace("_", "-") in parts or part in parts for part in wanted[: None if is_any else 1]
        )


def _aliases(file: File) -> dict[str, Import]:
    """By the name that the file knows each by."""
    last = file.dialect.family == "go"
    return {
        one.alias
        or (re.sub(r"/v\d+$", "", one.module).rpartition("/")[2] if last else one.module.partition(".")[0]): one
        for one in file.source.facts.imports
        if one.name != "*"
    }


def _default_export(file: File) -> str:
    found = file.dialect.family == "script" and _DEFAULT_EXPORT.search(file.source.data)
    return found[1].decode() if found else ""


def _joined(file: File, module: str, name: str) -> str:
    if name in ("", "default", "self"):
        return module
    return module + name if module.endswith(".") else module + ("/" if file.dialect.family == "script" else ".") + name


def _parts(path: str) -> tuple[str, ...]:
    *folders, name = path.split("/")
    stem = name.partition(".")[0] if name.endswith(".d.ts") else name.rpartition(".")[0] or name
    return tuple(folders) if stem in _STANDS_FOR_FOLDER or name == "main.rs" else (*folders, stem)


def _wanted(file: File, module: str) -> tuple[str, ...]:
    """The parts that a module's path ends with. If the first is empty, they are the whole path."""
    family = file.dialect.family
    if family == "python" and module.startswith("."):
        module = "./" + "../" * (len(module) - len(rest := module.lstrip(".")) - 1) + rest.replace(".", "/")
    if module.startswith("."):
        path = posixpath.normpath(posixpath.join(file.folder, _ENDING.sub("", module)))
        return ("", *(_parts(path + ".x") if path != "." else ()))
    parts = re.split(
        "/" if family in ("go", "script") else r"[./\\:]+", _ENDING.sub("", module) if "/" in module else module
    )
    if family == "rust" and parts[0] in ("self", "super", "crate"):
        here = _parts(file.path)
        if parts[0] == "crate":
            here = here[: len(here) - here[::-1].index("src")] if "src" in here else here[: file.path.count("/")]
        return (
            "",
            *here[: len(here) - parts.count("super")],
            *(one for one in parts if one not in ("self", "super", "crate")),
        )
    return tuple(part for part in parts if part not in ("", "@", "~"))


def _names(parts: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    return bool(wanted) and ("", *parts)[-len(wanted) :] == wanted


def _is_in(one: Entity, wanted: tuple[str, ...]) -> bool:
    parts, folders = _parts(one.file.path), tuple(one.file.path.split("/")[:-1])
    if one.file.dialect.packages:
        is_below_prefix = bool(folders) and len(wanted) > 1 and _names(wanted, folders)
        if is_below_prefix or _names(folders, wanted) or (one.scope and one.scope[-1:] == wanted[-1:]):
            return True
    return _names(parts, wanted) or _names((*parts, *one.scope), wanted)


def _ends(scope: tuple[str, ...], modules: list[str]) -> bool:
    """Whether one of `modules` names the class whose member it is, as a static import does."""
    return any(scope[-1:] == (re.split(r"\W", module)[-1],) for module in modules)


def _is_free(one: Entity) -> bool:
    return not one.prefix and one.sort not in (Sort.FIELD, Sort.NAMESPACE) and not one.has(Trait.METHOD)


def _is_exported(one: Entity) -> bool:
    """Lua and JavaScript also export the functions of a table."""
    is_in_table = one.file.dialect.dynamic and one.has(Trait.METHOD) and one.prefix.count(".") <= 2
    return _is_free(one) or (is_in_table and all(each.is_data for each in one.file.named(one.scope[-1])))


def _are_rivals(own: list[Entity]) -> bool:
    """Whether one file has several functions of a name that are not overloads, as in two objects or two branches."""
    return not own[0].file.dialect.overloads and sum(one.is_function and one.is_defined for one in own) > 1


def _nearest(file: File, entities: list[Entity]) -> list[Entity]:
    shared = [posixpath.commonprefix([file.path, one.file.path]).count("/") for one in entities]
    return [one for one, count in zip(entities, shared, strict=True) if count == max(shared)]


def _meaning(entities: list[Entity], *, sure: bool = True) -> Meaning:
    is_reopened = all(one.sort is Sort.TYPE and one.file.dialect.family in ("ruby", "csharp") for one in entities)
    return Meaning.of(entities, sure=sure and (is_reopened or len({one.file for one in entities}) <= 1))
