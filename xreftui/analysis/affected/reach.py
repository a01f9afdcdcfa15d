"""All that a change of one definition may reach in one step. A step too many costs a test, and one too few a fault.

Beside the uses of its name, code is reached in ways that spell nothing: the language or a framework calls it, or it
runs when its file is imported. Each such step is only possible, and its `via` says which way it is.
"""

import re
import threading
from collections.abc import Iterator

from xreftui.analysis.entry_points import is_mere_export, registering_annotation, why_called_unnamed
from xreftui.analysis.findings import Finding, at_call, at_definition, at_use
from xreftui.analysis.imports import files_of_package, importers_of
from xreftui.analysis.reflection import Line, computing, loading, quoting
from xreftui.languages.table import conventions_of, test_names
from xreftui.model.reference import Kind
from xreftui.model.test_paths import is_test
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import CLASS_SORTS, Entity, File
from xreftui.semantics.graph import Graph, runs
from xreftui.semantics.matching import Match
from xreftui.semantics.overrides import class_of_member, overridden
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.usages import usages_by_file
from xreftui.syntax.tree import NOWHERE, Flow, Sort, Trait, Use

_STARTS_PROGRAMS = re.compile(
    rb"\b(?:subprocess|exec\.Command|ProcessBuilder|child_process|execa|Command::|runpy|pexpect)"
)


def reach(semantics: Semantics, entity: Entity, cancelled: threading.Event) -> Iterator[Finding]:
    """Each finding `leads_to` what is reached."""
    if entity.sort is Sort.MODULE:
        yield from _from_module(semantics, entity)
        return
    uses = list(_uses(semantics, entity, cancelled)) if not entity.has(Trait.UNBOUND) else []
    for use in uses:
        yield from _from_use(semantics, entity, use)
    yield from _look_ups(entity, quoting(semantics, entity), "a string with its name")
    yield from _look_ups(entity, computing(semantics, entity, in_any_object=True), "a name that is computed")
    has_tests = entity.sort in CLASS_SORTS or entity.has(Trait.UNBOUND)
    tests = tests_in(semantics, entity.file, entity) if has_tests else []
    yield from _steps(tests, "a test in it")
    if _is_fixture(entity):
        yield from _from_fixture(semantics, entity)
    elif not (tests or test_names(semantics, entity)):
        yield from _through_owner(semantics, entity, is_used=bool(uses))
    if entity.is_function and entity.name.lower() == "main":
        yield from _starting_programs(semantics, entity.file)


def _is_fixture(entity: Entity) -> bool:
    annotation = registering_annotation(entity)
    return bool(annotation and re.fullmatch(conventions_of(entity.file.path).fixtures, annotation))


def _steps(reached: Iterator[Entity] | list[Entity], way: str) -> Iterator[Finding]:
    match = Match(False, "whether it is reached that way", way)
    return (at_definition(entity, match=match)._replace(leads_to=entity) for entity in reached)


def _uses(semantics: Semantics, entity: Entity, cancelled: threading.Event) -> Iterator[Finding]:
    calls = list(Graph(semantics, cancelled).callers(entity)) if entity.is_code else []
    yield from map(at_call, calls)
    known = {(call.file, call.at) for call in calls}
    for _, usages in usages_by_file(semantics, symbol_of(semantics, entity), cancelled):
        for usage in (usage for usage in usages if (usage.file, usage.at) not in known):
            use = usage.file.uses[usage.at]
            if use.kind is not Kind.COMMENT and not is_mere_export(semantics, usage.file, usage.at):
                yield at_use(semantics, usage)


def _from_use(semantics: Semantics, entity: Entity, finding: Finding) -> Iterator[Finding]:
    file = finding.file
    holder = file.holder(finding.use) or _extended_at(semantics, file, finding.line)
    if holder and holder is not entity:
        yield finding._replace(leads_to=holder)
    if holder is None or _may_run_at_import(semantics, entity, file, finding.use, holder):
        if _is_run_only_as_script(semantics, file, finding.line):
            yield from _starting_programs(semantics, file)
        else:
            yield finding._replace(leads_to=file.entity(0))


def _extended_at(semantics: Semantics, file: File, line: int) -> Entity | None:
    """The type that gets members or a base on a line, as by Rust's `impl`."""
    heads = (at for at, d in enumerate(file.syntax.definitions) if d.sort is Sort.EXTENSION and d.line == line)
    classes = (class_of(subject_of(semantics, file.entity(at))) for at in heads)
    return next((cls for cls in classes if cls and not cls.file.is_prelude), None)


def _may_run_at_import(semantics: Semantics, entity: Entity, file: File, at: int, holder: Entity) -> bool:
    """Of a use outside the body of any named function, as those in its decorators and its default values are."""
    use = file.uses[at]
    if not (conventions_of(file.path).runs_at_import and entity.is_code):
        return False
    is_in_body = holder.is_code and any(owner.is_code for owner in file.owners_around(use.scope))
    return not is_in_body and (runs(semantics, file, at, entity) or _is_called_back(semantics, file, use))


def _is_called_back(semantics: Semantics, file: File, use: Use) -> bool:
    """Whether it is passed to a function that may call it before it returns, unlike one that only wraps it."""
    if use.flow is not Flow.PASSED:
        return False
    takers = semantics.resolve(file, use.target).certain if use.target != NOWHERE else ()
    return not takers or any(not t.is_function or t.file.is_prelude or _calls_a_parameter(t) for t in takers)


def _calls_a_parameter(function: Entity) -> bool:
    names = {parameter.name for parameter in function.parameters}
    uses = (function.file.uses[at] for at in function.file.syntax.held_by(function.at))
    return any(use.name in names and use.arguments is not None for use in uses)


def _is_run_only_as_script(semantics: Semantics, file: File, line: int) -> bool:
    guard = conventions_of(file.path).script_guard
    lines = semantics.program.catalog.text(file.path).split(b"\n")[:line] if guard else []
    head = next((text for text in reversed(lines) if text[:1].isalpha()), b"")
    return bool(guard and re.match(guard.encode(), head))


def _through_owner(semantics: Semantics, entity: Entity, *, is_used: bool) -> Iterator[Finding]:
    """Whoever has an object may run those of its members that are called with no name, and sets its fields up."""
    file, cls = entity.file, class_of_member(semantics, entity)
    around = next(owner for owner in file.owners_around(entity.definition.scope) if owner.name or owner.at == 0)
    is_registered = entity.is_function and bool(registering_annotation(entity))
    is_registered |= not is_used and semantics.rules(file).is_expression(entity)
    if cls and cls.name and not cls.file.is_prelude:
        if is_registered or not is_used or _may_run_unnamed(semantics, entity):
            yield from _steps([cls], "its class")
    elif around.is_code or (cls and not is_used):
        yield from _steps([around], "the code around it")
    elif is_registered or (entity.is_function and entity.name != "main" and why_called_unnamed(semantics, entity)):
        yield from _steps([file.entity(0)], "its file")


def _may_run_unnamed(semantics: Semantics, member: Entity) -> bool:
    if not member.is_function:
        is_set_up = member.definition.value is not None or member.file.dialect.dynamic  # as a data class's field is
        return is_set_up or member.sort is Sort.ENUMERATOR
    dialect = member.file.dialect
    if member.is_constructor:
        return dialect.dynamic
    is_known_outside = any(e.is_member for e in semantics.program.prelude_definitions(member.name, dialect.family))
    relatives = [member, *overridden(semantics, member)]
    return (dialect.structural and is_known_outside) or any(why_called_unnamed(semantics, e) for e in relatives)


def _look_ups(entity: Entity, lines: Iterator[Line], way: str) -> Iterator[Finding]:
    match = Match(False, "what is looked up there", way)
    for file, line in lines:
        yield Finding(file, line, 0, "", Kind.REFERENCE, (entity,), match, leads_to=_holder_of_line(file, line))


def _holder_of_line(file: File, line: int) -> Entity:
    entities = (file.entity(at) for at, d in enumerate(file.syntax.definitions) if d.first_line <= line <= d.last_line)
    named = (e for e in entities if e.name and e.sort is not Sort.IMPORT and (e.is_code or not e.is_local))
    return max(named, key=lambda entity: entity.definition.first_line, default=file.entity(0))


def _from_fixture(semantics: Semantics, fixture: Entity) -> Iterator[Finding]:
    """A test runner passes it to each parameter of its name. One that is automatic, or renamed, may serve any test."""
    program, file = semantics.program, fixture.file
    files = program.files_among(filter(is_test, program.having(fixture.name)), file.dialect.family)
    parameters = (entity for other in files for entity in other.named(fixture.name) if entity.sort is Sort.PARAMETER)
    yield from _steps(
        [p.parent for p in parameters if p.parent and p.parent is not fixture], "a parameter with its name"
    )
    head = range(fixture.definition.first_line, fixture.definition.line)
    if any(file.uses[at].line in head for option in ("autouse", "name") for at in file.syntax.using(option)):
        yield from _steps([fixture.parent or file.entity(0)], "a fixture that tests need not name")


def _from_module(semantics: Semantics, module: Entity) -> Iterator[Finding]:
    file, conventions, program = module.file, conventions_of(module.file.path), semantics.program
    yield from _steps(tests_in(semantics, file), "a test in it")
    if not conventions.runs_at_import:
        top_level = (entity for entity in module.members if entity.sort is not Sort.IMPORT and entity.name)
        yield from _steps(list(top_level), "a definition in it")
        return
    importers = importers_of(semantics, file)
    yield from _look_ups(module, loading(semantics, file, is_imported=bool(importers)), "a module that is loaded")
    for importer, imported in importers:
        place = importer, imported.line, imported.column
        yield Finding(*place, "", Kind.REFERENCE, (module,), imported.match, leads_to=importer.entity(0))
    if package := semantics.rules(file).package_of(file, 0):
        paths = [*files_of_package(semantics, file, package), *filter(is_test, program.folders.get(file.folder, []))]
        others = program.files_among(dict.fromkeys(paths), file.dialect.family)
        yield from _steps([other.entity(0) for other in others if other is not file], "its package")
    if re.fullmatch(conventions.loaded_for_folder, file.path.rpartition("/")[2]):
        below = (path for path in sorted(program.paths) if path.startswith(f"{file.folder}/") or not file.folder)
        others = program.files_among(below, file.dialect.family)
        yield from _steps([other.entity(0) for other in others if other is not file], "loaded for its whole folder")


def _starting_programs(semantics: Semantics, file: File) -> Iterator[Finding]:
    program = semantics.program
    paths = (path for path in sorted(program.paths) if is_test(path) and path != file.path)
    tests = (
        other for other in program.files_among(paths, "") if _STARTS_PROGRAMS.search(program.catalog.text(other.path))
    )
    yield from _steps([other.entity(0) for other in tests], "it starts programs")


def tests_in(semantics: Semantics, file: File, within: Entity | None = None) -> list[Entity]:
    """The tests of a file, or of a class or a group in it. A class whose tests are all inherited counts as one."""
    definitions = file.syntax.definitions
    entities = (file.entity(at) for at, d in enumerate(definitions) if d.sort in (Sort.FUNCTION, Sort.TYPE) and d.name)
    inside = (e for e in entities if within is None or within in file.owners_around(e.definition.scope))
    return [entity for entity in inside if test_names(semantics, entity)]
