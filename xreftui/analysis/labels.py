"""Says of each whole-word match of a name what it means, where no one symbol is asked about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from xreftui.analysis.context import Context
from xreftui.analysis.findings import Finding, at_definition
from xreftui.analysis.hits import access_of, describe, hit_of, one_for_each_line
from xreftui.analysis.names import Name
from xreftui.analysis.relations import overriding
from xreftui.analysis.subject import Subject, named
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import CERTAIN, NO_DETAIL, POSSIBLE, Detail, Kind, decode
from xreftui.semantics.classes import owner_of, unseen_ancestors
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import Match
from xreftui.syntax.tree import Access, Sort, Trait

_DEFINING = (Kind.DEFINITION, Kind.DECLARATION, Kind.OVERRIDE)


class _Label(NamedTuple):
    line: int
    column: int
    defines: bool
    detail: Detail


def labelled(
    context: Context,
    question: Question,
    matches: Iterable[list[Hit]],
    *,
    says_meanings: bool = True,
    only_outside: bool = False,
) -> Iterator[list[Hit]]:
    """With `only_outside`, a line is left out if all that is on it is certainly the checkout's own."""
    words = [Name.parse(text).word for text in question.names]
    findings = overriding_namesakes(context, question.names) if question.relation is Relation.RELATED else []
    overrides = {(hit.path, hit.line): hit for hit in (hit_of(context, finding) for finding in findings)}
    for hits in matches:
        if says_meanings and (file := context.program.file(hits[0].path)):
            hits = _with_meanings(hits, _labels(context, file, words), only_outside)
        yield [overrides.pop(hit[:2], hit) for hit in hits]
    yield from ([hit] for hit in overrides.values())  # the functions that are stored in a field of that name


def _with_meanings(hits: list[Hit], labels: Iterable[_Label], only_outside: bool) -> list[Hit]:
    by_line: dict[int, list[_Label]] = defaultdict(list)
    for label in labels:
        by_line[label.line].append(label)
    kept = [hit for hit in hits if hit.line not in by_line]
    for hit in hits:
        wanted = [
            label for label in by_line.get(hit.line, ()) if not (only_outside and label.detail.certainty == CERTAIN)
        ]
        for label in [label for label in wanted if label.defines == (hit.kind in _DEFINING)] or wanted:
            detail = label.detail._replace(is_import=hit.detail.is_import)
            kept.append(hit._replace(column=len(decode(hit.text[: label.column])) + 1, detail=detail))
    return one_for_each_line(kept)


def _labels(context: Context, file: File, words: Sequence[str]) -> Iterator[_Label]:
    for name, sign in ((prefix + word, len(prefix)) for word in words for prefix in ("", "#")):
        for entity in file.named(name):
            if entity.sort not in (Sort.IMPORT, Sort.EXTENSION):
                definition, detail = entity.definition, describe(context, [entity], Match(True))
                is_set = entity.sort is Sort.VARIABLE and entity.is_local and definition.value is not None
                detail = detail._replace(access="write") if is_set else detail
                detail = detail._replace(is_public=context.resolver.rules(file).is_public(entity))
                yield _Label(definition.line, definition.column + sign, True, detail)
        for at in file.syntax.using(name):
            if (use := file.uses[at]).is_spelled:
                yield _Label(use.line, use.column + sign, False, _meaning_of_use(context, file, at))


def _meaning_of_use(context: Context, file: File, at: int) -> Detail:
    use, resolution = file.uses[at], context.resolver.resolve(file, at)
    meant = [entity for entity in resolution.certain or resolution.candidates if not entity.file.is_prelude]
    if resolution.unknown:
        detail = Detail(symbol=use.name, certainty=POSSIBLE, because=resolution.because)
        meant = context.program.definitions(use.name, file.dialect.family)
    else:
        is_certain = bool(resolution.certain) or resolution.are_overloads
        detail = describe(context, meant, Match(is_certain, resolution.because)) if meant else NO_DETAIL
    is_data = any(entity.is_data for entity in meant) or (use.access is Access.WRITE and not resolution.certain)
    return detail._replace(access=access_of(use.access) if is_data else None)


def overriding_namesakes(context: Context, names: Sequence[str]) -> list[Finding]:
    """The methods of some names that override anything, be it outside the checkout."""
    resolver = context.resolver
    namesakes = [entity for text in names for entity in named(resolver, Name(Name.parse(text).word))]
    bases = [entity for text in names for entity in named(resolver, Name.parse(text))]
    findings = [finding for _, some in overriding(resolver, Subject(bases), context.cancelled) for finding in some]
    findings = [f._replace(match=Match(True)) if f.meant[0].is_member and f.match.is_certain else f for f in findings]
    known = {finding.meant[0] for finding in findings}
    for method in (entity for entity in namesakes if entity.is_member and entity not in known):
        if method in bases and method.has(Trait.OVERRIDES):
            findings.append(at_definition(method, Kind.OVERRIDE))
        elif not context.catalog.is_whole and _has_unseen_base(context, method):
            findings.append(at_definition(method, Kind.OVERRIDE, Match(False, "the classes above its own")))
    return findings


def _has_unseen_base(context: Context, method: Entity) -> bool:
    owner = owner_of(context.resolver, method)
    return method.is_function and owner is not None and bool(unseen_ancestors(context.resolver, owner))
