"""Each relation as a function from a subject to the places that answer it. `RELATIONS` is the one table of them."""

import threading
from collections.abc import Callable, Iterable, Iterator

from xreftui.analysis.affected.reach import reach
from xreftui.analysis.findings import Finding, Findings, at_call, at_definition, at_use, by_file, in_path_order
from xreftui.analysis.imports import importers_of, imports_of
from xreftui.analysis.subject import Subject
from xreftui.model.question import Relation
from xreftui.model.reference import Kind
from xreftui.semantics import pointers
from xreftui.semantics.classes import bases, class_of, subject_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.graph import Call, Graph
from xreftui.semantics.matching import CERTAIN, Match
from xreftui.semantics.members import constructors
from xreftui.semantics.overrides import class_of_member, deriving, overridden, overriders, overrides
from xreftui.semantics.pointers import Pointer
from xreftui.semantics.symbols import definitions_of, family_of, functions_of, symbol_of, symbols_of, with_bodies
from xreftui.semantics.usages import usages_by_file
from xreftui.syntax.tree import Sort, Trait

Answer = Callable[[Semantics, Subject, threading.Event], Findings]


def _with_uses(
    semantics: Semantics, targets: list[Entity], defined: Iterable[Finding], cancelled: threading.Event
) -> Findings:
    """Some definitions, each with its file, and all the uses of `targets`."""
    graph = Graph(semantics, cancelled)
    unnamed = (at_call(call)._replace(word="") for target in targets for call in graph.unnamed_calls(target))
    waiting = dict(by_file([*defined, *unnamed]))
    for path, usages in usages_by_file(semantics, targets, cancelled):
        yield path, [*waiting.pop(path, ()), *(at_use(semantics, usage) for usage in usages)]
    yield from waiting.items()


def _named_like(semantics: Semantics, targets: list[Entity]) -> Iterator[Finding]:
    """The constructors and destructors that bear the name of a class."""
    for cls in (target for target in targets if target.sort is Sort.TYPE):
        for name in (cls.name, f"~{cls.name}"):
            for method in semantics.program.definitions(name, cls.file.dialect.family):
                if method.is_function and method.is_member and class_of_member(semantics, method) in targets:
                    yield at_definition(method)._replace(meant=(cls,))


def references(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    """With the methods that it overrides and those that override it, since a use of one may be a use of another."""
    targets = subject.targets
    defined = [*map(at_definition, targets), *_named_like(semantics, targets), *_overriding(semantics, targets)]
    bases = symbols_of(semantics, (base for target in targets for base in overridden(semantics, target)))
    defined += [at_definition(base) for base in bases if base not in targets]
    return _with_uses(semantics, targets, defined, cancelled)


def related(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    yield from references(semantics, subject, cancelled)
    yield from in_path_order(_stored(semantics, subject.targets))


def definitions(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    """The likeliest first. A method with no body is followed by those that implement it."""
    findings = []
    for entity in definitions_of(semantics, subject.targets):
        findings.append(at_definition(entity))
        if entity.has(Trait.DECLARATION) and not subject.because:
            match = Match(False, "the class of the object at run time", entity.qualified)
            findings += [at_definition(method, match=match) for method in with_bodies(overriders(semantics, entity))]
    return by_file(findings)


def declarations(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    return in_path_order(at_definition(entity) for entity in subject.targets if entity.has(Trait.DECLARATION))


def derived(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    usages = (usage for _, some in usages_by_file(semantics, subject.targets, cancelled) for usage in some)
    heirs = (at_heir(semantics, usage.file, usage.at, usage.match, (usage.target,)) for usage in usages)
    return in_path_order(filter(None, heirs))


def at_heir(semantics: Semantics, file: File, at: int, match: Match, meant: tuple[Entity, ...]) -> Finding | None:
    """The class, or the extension of one, that has a use among its bases."""
    use, body = file.uses[at], deriving(file, at)
    if use.kind is not Kind.DERIVED:
        return None
    cls = class_of(subject_of(semantics, body)) if body else None
    named = use if body is None or body.definition.line == use.line else body.definition
    line, column, heir = named.line, named.column, cls if cls and not cls.file.is_prelude else body
    return Finding(file, line, column, use.name, Kind.DERIVED, meant, match, use=at, leads_to=heir)


def base_classes(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    """Those that the checkout defines, in the order in which they are written."""
    above = (class_of(base) for cls in subject.targets if cls.is_type for base in bases(semantics, cls))
    return by_file(at_definition(cls)._replace(leads_to=cls) for cls in above if cls and not cls.file.is_prelude)


def importers(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    return in_path_order(
        Finding(
            file, imported.line, imported.column, "", Kind.REFERENCE, (module,), imported.match, leads_to=file.entity(0)
        )
        for module in dict.fromkeys(target.file.entity(0) for target in subject.targets)
        for file, imported in importers_of(semantics, module.file)
    )


def imports(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    """An import of something outside the checkout leads nowhere, and has its spelling for a word."""
    findings = []
    for file in dict.fromkeys(target.file for target in subject.targets):
        for line, column, spelling, paths, match in imports_of(semantics, file):
            modules = [other.entity(0) for other in semantics.program.files_among(paths, "")]
            at_import = Finding(file, line, column, spelling, Kind.REFERENCE, (), match)
            findings += [at_import._replace(meant=(module,), leads_to=module) for module in modules] or [at_import]
    return by_file(findings)


def affected(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    return in_path_order(finding for target in subject.targets for finding in reach(semantics, target, cancelled))


def overriding(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    return in_path_order(
        [*_overriding(semantics, subject.targets, all_of_them=True), *_stored(semantics, subject.targets)]
    )


def _overriding(semantics: Semantics, targets: list[Entity], *, all_of_them: bool = False) -> Iterator[Finding]:
    """With `all_of_them`, also those that are among the targets themselves."""
    seen = set() if all_of_them else set(targets)
    for base in (target for target in targets if target.is_member):
        for method in symbols_of(semantics, overriders(semantics, base)):
            if method not in seen:
                seen.add(method)
                yield at_definition(method, Kind.OVERRIDE, Match(True, via=base.qualified))


def _stored(semantics: Semantics, fields: list[Entity]) -> list[Finding]:
    """The functions that are stored in some fields, each by way of its tables."""
    tables: dict[Entity, dict[str, bool]] = {}
    for field in (entity for entity in fields if pointers.can_hold_function(semantics, entity) and not entity.is_local):
        for function, file, at, is_certain in pointers.stored_functions(semantics, Pointer.of(field)):
            table, known = (file.holder(at) or field).qualified, tables.setdefault(function, {})
            known[table] = is_certain or known.get(table, False)
    return [
        at_definition(
            function, Kind.OVERRIDE, Match(any(known.values()), "which field it is stored in", ", ".join(known))
        )
        for function, known in tables.items()
    ]


def callables(semantics: Semantics, targets: list[Entity]) -> list[Entity]:
    """What can be called among some definitions. A class stands for its constructors."""
    made: list[Entity] = []
    for target in targets:
        rules = semantics.rules(target.file)
        own = (constructors(semantics, target) or rules.initialisers(target)) if target.sort is Sort.TYPE else []
        made += [constructor for constructor in own if not constructor.file.is_prelude] or [target]
    found = functions_of(semantics, made)
    code = [entity for entity in found if entity.is_code and semantics.rules(entity.file).can_be_called(entity)]
    return code or [e for e in found if e.sort is not Sort.NAMESPACE and not (e.is_type and e.has(Trait.DECLARATION))]


def callers(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    graph, functions = Graph(semantics, cancelled), callables(semantics, subject.targets)
    asked = set(symbols_of(semantics, functions))
    return in_path_order(at_call(_among(call, asked)) for function in functions for call in graph.callers(function))


def _among(call: Call, asked: set[Entity]) -> Call:
    """Which overload a call means is no matter where all of them are asked about."""
    return call._replace(match=CERTAIN) if call.match.overloads and asked.issuperset(call.match.overloads) else call


def callees(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    graph = Graph(semantics, cancelled)
    return in_path_order(
        at_call(call) for caller in callables(semantics, subject.targets) for call in graph.callees(caller)
    )


def family(semantics: Semantics, subject: Subject, cancelled: threading.Event) -> Findings:
    """Methods belong together by overriding, and functions by the field that they are stored in."""
    sought = symbols_of(semantics, callables(semantics, subject.targets))
    members = family_of(semantics, [*sought, *_fields_holding(semantics, sought, cancelled)])
    fields = [member for member in members if pointers.can_hold_function(semantics, member)]
    stored = (each.function for field in fields for each in pointers.stored_functions(semantics, Pointer.of(field)))
    members = list(dict.fromkeys([*members, *symbols_of(semantics, stored)]))

    def kind_of(member: Entity) -> Kind | None:
        if member in sought or not member.is_function or member.has(Trait.DECLARATION):
            return None
        is_override = not member.is_member or any(overrides(semantics, member, other) for other in members)
        return Kind.OVERRIDE if is_override else None

    defined = [at_definition(member, kind_of(member)) for member in members]
    graph, functions = Graph(semantics, cancelled), [member for member in members if not member.is_data]
    defined += [at_call(call) for field in members if field.is_data for call in graph.callers(field)]
    return in_path_order(
        finding for _, some in _with_uses(semantics, functions, defined, cancelled) for finding in some
    )


def _fields_holding(semantics: Semantics, functions: list[Entity], cancelled: threading.Event) -> Iterator[Entity]:
    for _, usages in usages_by_file(semantics, [entity for entity in functions if entity.is_function], cancelled):
        for file, at, _, match in usages:
            pointer = (
                pointers.holding(semantics, file, at) if match.is_certain and file.uses[at].arguments is None else None
            )
            for field in pointer.entities if pointer else ():
                if field.sort is Sort.FIELD:
                    yield from symbol_of(semantics, field)


RELATIONS: dict[Relation, Answer] = {
    Relation.REFERENCES: references,
    Relation.RELATED: related,
    Relation.DEFINITIONS: definitions,
    Relation.DECLARATIONS: declarations,
    Relation.DERIVED: derived,
    Relation.BASES: base_classes,
    Relation.IMPORTERS: importers,
    Relation.IMPORTS: imports,
    Relation.AFFECTED: affected,
    Relation.OVERRIDES: overriding,
    Relation.CALLERS: callers,
    Relation.CALLEES: callees,
    Relation.FAMILY: family,
}
