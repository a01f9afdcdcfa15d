"""Finds constants: in the classes around a use, then above the innermost of those, and then at the top."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from xreftui.languages.ruby.notation import BLOCK, CONSTANT, MODULE
from xreftui.model.reference import Kind
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import Results, query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import Foreign, Instance, Outside, Static, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import Sort, Use

Path = tuple[str, ...]  # `A::B` is ("A", "B"), and the top is ()


class Constants:
    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self.results: Results = {}  # of the queries that are about no one file

    def namesakes(self, name: str) -> list[Entity]:
        program = self._semantics.program
        defined = (*program.prelude_definitions(name, "ruby"), *program.definitions(name, "ruby"))
        return [entity for entity in defined if entity.has(CONSTANT)]

    def at(self, path: Path) -> Sequence[Entity]:
        """All the definitions of one constant, the prelude's first."""
        by_path = _by_path(self._semantics, self, path[-1])
        if by_path is None:  # the path of one of them is being worked out
            return [entity for entity in self.namesakes(path[-1]) if path_of(self._semantics, entity) == path]
        return by_path.get(path, ())

    def resolve(self, file: File, use: Use) -> Resolution:
        if use.receiver is None and not use.link:
            return self._lexical(file, use)
        if isinstance(use.receiver, terms.Root):
            return self._first([()], use.name) or self._undefined(use.name, use.name)
        match outer := self._semantics.value_of(file, use.receiver):
            case Static(Instance(cls)):
                name = "::".join((*path_of(self._semantics, cls), use.name))
                return self._inherited(cls, use.name) or self._undefined(use.name, name, cls)
            case Foreign(name):
                return self._first([tuple(name.split("::"))], use.name) or self._undefined(
                    use.name, f"{name}::{use.name}"
                )
        return self._any(use.name, outer.because if isinstance(outer, Unknown) else "")

    def _lexical(self, file: File, use: Use) -> Resolution:
        nesting = list(_nesting(file, use.scope))
        paths = [path_of(self._semantics, cls) for cls in nesting]
        return (
            self._first(paths, use.name, before=(file, use))
            or (self._inherited(nesting[0], use.name, before=(file, use)) if nesting else None)
            or self._first([()], use.name)
            or self._undefined(use.name, use.name, *nesting[:1])
        )

    def _first(self, paths: Iterable[Path], name: str, before: tuple[File, Use] | None = None) -> Resolution | None:
        """The uses of a class mean its first body, which stands for the others."""
        for path in paths:
            defined = self.at((*path, name))
            if before and len(defined) == 1 and _is_defined_by(defined[0], *before):
                continue
            if classes := [entity for entity in defined if entity.sort is Sort.TYPE]:
                own = next((cls for cls in classes if not cls.file.is_prelude), classes[0])
                return one_symbol(dict.fromkeys([classes[0], own]))
            if defined:
                return one_symbol(defined)
        return None

    def _inherited(self, cls: Entity, name: str, before: tuple[File, Use] | None = None) -> Resolution | None:
        """Its own come first, and need no look at its bases, which may name them."""
        if not self.namesakes(name):
            return None
        if own := self._first([path_of(self._semantics, cls)], name, before):
            return own
        if all(len(path_of(self._semantics, entity)) == 1 for entity in self.namesakes(name)):
            return None
        return self._first(map(self._path_of_ancestor, self._above(cls)), name, before)

    def _above(self, cls: Entity) -> list[Value]:
        return [ancestor for ancestor in ancestry(self._semantics, Instance(cls)) if not isinstance(ancestor, Unknown)]

    def _path_of_ancestor(self, ancestor: Value) -> Path:
        if cls := class_of(ancestor):
            return path_of(self._semantics, cls)
        return tuple(ancestor.name.split("::")) if isinstance(ancestor, Outside) else ("",)

    def _undefined(self, name: str, full_name: str, cls: Entity | None = None) -> Resolution:
        """It lies outside, unless a base that is not known has it, or a module that is included unseen."""
        if not self._semantics.program.catalog.is_whole:
            return unknown(name, f"where `{name}` is defined")
        if not self.namesakes(name):
            return outside(Foreign(full_name))
        ancestors = ancestry(self._semantics, Instance(cls)) if cls else []
        if hidden := next((ancestor for ancestor in ancestors if isinstance(ancestor, Unknown)), None):
            return self._any(name, hidden.because)
        in_modules = [e for e in self.namesakes(name) if e.parent and e.parent.has(MODULE)] if name == full_name else []
        if not in_modules:
            return outside(Foreign(full_name))
        return replace(
            one_of(in_modules, f"whether a module that has `{name}` is included"),
            value=Unknown(f"which `{name}` is meant"),
        )

    def _any(self, name: str, because: str) -> Resolution:
        if not self.namesakes(name):
            return outside()
        because = because or f"which class `{name}` is sought in"
        return replace(one_of(self.namesakes(name), because), value=Unknown(because))


def _nesting(file: File, scope: int) -> Iterator[Entity]:
    return (owner for owner in file.owners_around(scope) if owner.sort is Sort.TYPE and not owner.has(BLOCK))


def _is_defined_by(constant: Entity, file: File, use: Use) -> bool:
    """`Error = Error` and `class Error < Error` name one further out, since their own is not there yet."""
    definition = constant.definition
    if constant.file is not file or definition.line != use.line or use.offset < definition.offset:
        return False
    return use.initialises == constant.at or (
        use.kind is Kind.DERIVED and file.scopes[definition.body].parent == use.scope
    )


@query(in_cycle=("",))
def path_of(semantics: Semantics, constant: Entity) -> Path:
    file, definition = constant.file, constant.definition
    if not constant.name:
        return (f"{file.path}:{definition.offset}",)
    if isinstance(definition.receiver, terms.Root):
        return (constant.name,)
    match semantics.value_of(file, definition.receiver):
        case Static(Instance(cls)):
            return *path_of(semantics, cls), constant.name
        case Foreign(name):
            return *name.split("::"), constant.name
    if definition.receiver is not None:
        return *definition.prefix.split(".")[:-1], constant.name
    outer = next(_nesting(file, definition.scope), None)
    return *(path_of(semantics, outer) if outer else ()), constant.name


@query(in_cycle=None)
def _by_path(semantics: Semantics, constants: Constants, name: str) -> dict[Path, list[Entity]] | None:
    by_path = defaultdict(list)
    for entity in constants.namesakes(name):
        by_path[path_of(semantics, entity)].append(entity)
    return by_path
