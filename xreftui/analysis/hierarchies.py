"""The roots and the levels of the hierarchies that are not of calls: of classes, of imports, and of a change."""

import posixpath
import re
from collections.abc import Iterator

from xreftui.analysis.context import Context
from xreftui.analysis.findings import Finding
from xreftui.analysis.hits import definition_hit, step_hit
from xreftui.analysis.imports import spelled
from xreftui.analysis.names import Name
from xreftui.analysis.relations import RELATIONS, at_heir
from xreftui.analysis.sought import sought, subject_at
from xreftui.analysis.subject import Subject
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import Kind, Symbol
from xreftui.semantics.classes import bases, class_of
from xreftui.semantics.entities import Entity
from xreftui.semantics.matching import Match
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.symbols import definitions_of
from xreftui.semantics.values import name_of
from xreftui.syntax.tree import Sort, Trait


def roots(context: Context, question: Question) -> list[Hit]:
    hits = [definition_hit(context, entity) for entity in _starts(context, question)]
    outside = [text for text in question.names if any(_from_outside(context, question, text))]
    return [*hits, *(Hit("", 0, b"", Kind.UNKNOWN, None, leads_to=Symbol(text)) for text in outside)]


def level(context: Context, question: Question) -> list[Hit]:
    """A question with no place is about something outside the checkout, if any such has a step to it."""
    relation = question.relation
    findings = [finding for text in question.names for finding in _from_outside(context, question, text)]
    if not findings:
        starts = _starts(context, question)
        steps = RELATIONS[relation](context.resolver, Subject(starts), context.cancelled)
        findings = [finding for _, some in steps for finding in some]
        if relation is Relation.BASES:
            _tell_of_outside_bases(context, starts)
        elif not relation.is_of_files:
            context.report_hidden_words([start.name for start in starts if start.name])
    hits = [step_hit(context, finding) for finding in findings]
    return [hit._replace(detail=hit.detail._replace(is_import=True)) for hit in hits] if relation.is_of_files else hits


def _starts(context: Context, question: Question) -> list[Entity]:
    if question.relation.is_of_files:
        return list(dict.fromkeys(_modules(context, question)))
    targets = sought(context, question).targets
    if question.relation is Relation.AFFECTED:
        return targets
    classes = (target if _may_be_class(target) else class_of_member(context.resolver, target) for target in targets)
    if not question.place:
        classes = (target for target in targets if _may_be_class(target))
    definitions = definitions_of(context.resolver, (cls for cls in classes if cls and not cls.file.is_prelude))
    return [cls for cls in definitions if not cls.has(Trait.DECLARATION)]


def _may_be_class(entity: Entity) -> bool:
    """In a dynamic language a variable may hold one."""
    return entity.is_type or (entity.sort is Sort.VARIABLE and entity.file.dialect.dynamic and not entity.is_local)


def _modules(context: Context, question: Question) -> Iterator[Entity]:
    """By a place: the file of what stands there, or else its own."""
    program = context.program
    if question.place:
        subject = subject_at(context, question)
        paths = [target.file.path for target in subject.targets] if subject else []
        yield from (file.entity(0) for file in program.files_among(paths or [question.place.path], ""))
        return
    for text in question.names:
        yield from (file.entity(0) for file in program.files_among(_paths_named(context, text), ""))


def _paths_named(context: Context, text: str) -> list[str]:
    """A file's or a folder's path, a module as imports spell it, or else the end of a path."""
    program, path = context.program, posixpath.normpath(text)
    if path in program.paths:
        return [path]
    dotted = re.sub(r"::|\\", ".", text)
    imports = (imported for _, imported in spelled(context.resolver, text) if imported.spelling in (text, dotted))
    if paths := list(dict.fromkeys(path for imported in imports for path in imported.paths)):
        return paths
    ending = re.compile(
        rf"(?:^|/)(?:{re.escape(path)}|{re.escape(dotted.replace('.', '/'))}(?:/__init__|/index|/mod)?\.\w+)$"
    )
    return sorted(filter(ending.search, program.paths)) or program.folders.get(path, [])


def _from_outside(context: Context, question: Question, text: str) -> Iterator[Finding]:
    """The classes that derive from an outside one of that name, or the imports of an outside module."""
    resolver = context.resolver
    if question.place and _starts(context, question):
        return
    if question.relation is Relation.IMPORTERS and not _paths_named(context, text):
        for file, imported in spelled(resolver, text):
            place = file, imported.line, imported.column
            yield Finding(*place, imported.spelling, Kind.REFERENCE, (), imported.match, leads_to=file.entity(0))
    elif question.relation is Relation.DERIVED:
        name = Name.parse(text)
        if name.qualifier and _starts(context, question._replace(names=(text,))):
            return
        for file in context.program.files_among(context.program.having(name.word), ""):
            for at in (at for at in file.syntax.using(name.word) if file.uses[at].kind is Kind.DERIVED):
                resolution = resolver.resolve(file, at)
                if all(entity.file.is_prelude for entity in resolution.entities):
                    match = Match(not resolution.unknown, resolution.because)
                    yield from filter(None, [at_heir(resolver, file, at, match, ())])


def _tell_of_outside_bases(context: Context, classes: list[Entity]) -> None:
    for cls in classes:
        above = (base for base in bases(context.resolver, cls) if not (own := class_of(base)) or own.file.is_prelude)
        if names := [name_of(base) or "a class that was not found" for base in above]:
            context.inquiry.warn(f"{cls.qualified} derives from {', '.join(names)}, outside the checkout")
