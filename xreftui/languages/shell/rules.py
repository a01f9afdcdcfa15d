"""What a name means in a shell script. Functions and globals belong to one shell, and so to all that it has sourced."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from xreftui.languages.shell.paths import sourced
from xreftui.languages.shell.reader import SET_AT_TOP
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import Foreign, Module, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.tree import NOWHERE, Flow, Link, Sort, Trait, Use, Want

Vertex = TypeVar("Vertex")


class ShellRules(Rules):
    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        paths, is_certain = sourced(self.program, file.path, term.spelling)
        if is_certain and (script := self.program.file(paths[0])):
            return Module(script.entity(0))
        return Unknown(f"which file `{term.spelling}` is") if paths else Foreign(term.spelling, is_module=True)

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if isinstance(record.receiver, terms.ModuleNamed):
            return self._script(file, record.receiver)
        if record.link is Link.SCOPE:
            return outside()
        if record.want is Want.DATA:
            return self._variable(file, record)
        function = _function(self.semantics, file, record.name)
        return self._word(file, record, function) if record.want is Want.VALUE else function

    def _word(self, file: File, word: Use, function: Resolution) -> Resolution:
        """An argument may be run as a command, or name a variable for `printf -v`, `eval` or `local -n`."""
        named = [*function.entities, *self._variable(file, word).certain]
        return one_of(named, f"whether the word `{word.name}` is used as a name") if named else function

    def _script(self, file: File, term: terms.ModuleNamed) -> Resolution:
        paths, is_certain = sourced(self.program, file.path, term.spelling)
        scripts = [script.entity(0) for script in self.program.files_among(paths, self.family)]
        return one_symbol(scripts) if is_certain else one_of(scripts, f"which file `{term.spelling}` is")

    def _variable(self, file: File, use: Use) -> Resolution:
        """A function sees its own locals, then those of whatever called it, and then the globals."""
        own = [local for local in file.bound(use.scope, use.name) if 0 < local.definition.visible_from <= use.offset]
        if own:
            return one_symbol(own)
        shared = _global(self.semantics, file, use.name)
        if not use.scope:
            return shared
        of_callers = _locals_of_callers(self.semantics, file.entity(file.scopes[use.scope].owner), use.name)
        if not any(variable.has(SET_AT_TOP) for variable in shared.certain):
            of_callers = [*of_callers, *_locals_of_other_files(self.semantics, file, use.name)]
        if not of_callers:
            return shared
        return one_of([*of_callers, *shared.entities], f"which caller's `{use.name}` is in force")

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        if entity.sort is not Sort.VARIABLE:
            return None
        if entity.is_local or entity.has(Trait.UNBOUND):
            return [e for e in entity.file.named(entity.name) if e.definition.offset == entity.definition.offset]
        return _global(self.semantics, entity.file, entity.name).certain

    def only_exports(self, file: File, use: int) -> bool:
        """`export -f` and `unset -f` name a function, and run none."""
        record = file.uses[use]
        return record.want is Want.FUNCTION and record.flow is Flow.NONE and record.arguments is None

    def may_run_unasked(self, file: File, use: int) -> bool:
        return False


@query(in_cycle=None)
def _function(semantics: Semantics, file: File, name: str) -> Resolution:
    """A script's own function, or one that it sources. Another that is sourced beside it may take its place."""
    namesakes = _defined(semantics, name, Sort.FUNCTION)
    if not namesakes:
        return _undefined(semantics, name)
    loaded = _loaded_by(semantics, file, True)
    near = [function for function in namesakes if function.file in loaded]
    rivals = [other for other in namesakes if other not in near and _share_a_shell(semantics, file, other.file, False)]
    if len({function.file for function in near}) == 1:
        return Resolution(tuple(near), tuple(rivals), because=f"which `{name}` is sourced last" if rivals else "")
    if near:
        return one_of([*near, *rivals], f"which `{name}` is sourced last")
    if len({function.file for function in namesakes}) == 1 and _share_a_shell(semantics, file, namesakes[0].file, True):
        return one_symbol(namesakes)
    return one_of(namesakes, f"which script that defines `{name}` is sourced")


@query(in_cycle=None)
def _global(semantics: Semantics, file: File, name: str) -> Resolution:
    """It is one variable in all the scripts of a shell, and may come through the environment from any other."""
    namesakes = _defined(semantics, name, Sort.VARIABLE)
    if not namesakes:
        return _undefined(semantics, name)
    same = [variable for variable in namesakes if _share_a_shell(semantics, file, variable.file, True)]
    because = f"which script sets `{name}`"
    if not same:
        return one_of(namesakes, because)
    others = [
        variable
        for variable in namesakes
        if variable not in same
        and (variable.has(Trait.EXPORTED) or _share_a_shell(semantics, file, variable.file, False))
    ]
    return Resolution(tuple(same), tuple(others), because=because if others else "")


def _defined(semantics: Semantics, name: str, sort: Sort) -> list[Entity]:
    namesakes = semantics.program.definitions(name, "shell")
    return [entity for entity in namesakes if entity.sort is sort and not entity.has(Trait.UNBOUND)]


def _undefined(semantics: Semantics, name: str) -> Resolution:
    return outside() if semantics.program.catalog.is_whole else unknown(name, f"where `{name}` is defined")


# Which scripts run in one shell. With `is_certain`, a `source` whose path is not wholly known does not count.


def _share_a_shell(semantics: Semantics, file: File, other: File, is_certain: bool) -> bool:
    return not _loaders_of(semantics, file, is_certain).isdisjoint(_loaders_of(semantics, other, is_certain))


@query(in_cycle=None)
def _loaded_by(semantics: Semantics, file: File, is_certain: bool) -> set[File]:
    return _closure(file, lambda script: _sources(semantics, script, is_certain))


@query(in_cycle=None)
def _loaders_of(semantics: Semantics, file: File, is_certain: bool) -> set[File]:
    return _closure(file, lambda script: _sourced_by(semantics, script, is_certain))


@query(in_cycle=None)
def _sources(semantics: Semantics, file: File, is_certain: bool) -> list[File]:
    program, spellings = (
        semantics.program,
        (s.spelling for s in file.scopes[0].stars if isinstance(s, terms.ModuleNamed)),
    )
    targets = (sourced(program, file.path, spelling) for spelling in spellings)
    paths = (path for target in targets if target.is_certain or not is_certain for path in target.paths)
    return list(program.files_among(paths, "shell"))


@query(in_cycle=None)
def _sourced_by(semantics: Semantics, file: File, is_certain: bool) -> list[File]:
    naming = semantics.program.files_among(semantics.program.having(posixpath.basename(file.path)), "shell")
    return [script for script in naming if file in _sources(semantics, script, is_certain)]


def _closure(start: Vertex, neighbours: Callable[[Vertex], Iterable[Vertex]]) -> set[Vertex]:
    reached, pending = {start}, [start]
    while pending:
        new = set(neighbours(pending.pop())) - reached
        reached |= new
        pending += new
    return reached


# A local is seen by all that its function calls


@query(in_cycle=None)
def _locals_of_callers(semantics: Semantics, function: Entity, name: str) -> list[Entity]:
    file = function.file
    declared = [variable for variable in file.named(name) if variable.is_local]
    if not declared:
        return []
    naming = _functions_naming(semantics, file)
    callers = _closure(function.name, lambda callee: naming.get(callee, ()))
    return [local for local in declared if (owner := local.parent) and owner is not function and owner.name in callers]


@query(in_cycle=None)
def _locals_of_other_files(semantics: Semantics, file: File, name: str) -> list[Entity]:
    twins = (entity for entity in semantics.program.definitions(name, "shell") if entity.has(Trait.UNBOUND))
    return [twin for twin in twins if twin.file is not file and _share_a_shell(semantics, file, twin.file, False)]


@query(in_cycle=None)
def _functions_naming(semantics: Semantics, file: File) -> dict[str, set[str]]:
    naming = defaultdict(set)
    for use in file.uses:
        if use.want is not Want.DATA and use.holder != NOWHERE:
            naming[use.name].add(file.entity(use.holder).name)
    return naming


DIALECTS = {"shell": Dialect("shell", signs_in_names=True)}
RULES = {"shell": ShellRules}
