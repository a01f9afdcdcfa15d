"""Answers about one symbol, from the resolver's findings and from the text that the resolver does not read."""

from collections.abc import Iterable, Iterator

from xreftui.analysis.by_name import NameSearch
from xreftui.analysis.catalogs import TextCatalog
from xreftui.analysis.context import Context
from xreftui.analysis.findings import Finding, at_definition, in_path_order
from xreftui.analysis.hits import describe, hit_of, one_for_each_line, one_for_each_use
from xreftui.analysis.labels import labelled, overriding_namesakes
from xreftui.analysis.names import Name
from xreftui.analysis.places import character, hit_at
from xreftui.analysis.relations import RELATIONS
from xreftui.analysis.sought import sought, subject_at
from xreftui.analysis.subject import Subject
from xreftui.model.question import Hit, Inquiry, Question, Relation
from xreftui.model.reference import NO_DETAIL, Kind
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import Match
from xreftui.semantics.symbols import definitions_of
from xreftui.source.source import Mention, Source
from xreftui.syntax.tree import NOWHERE, Definition, Sort, Trait, Use

MENTIONS = (Relation.REFERENCES, Relation.RELATED)
NOT_CODE = (Kind.COMMENT, Kind.STRING, Kind.UNKNOWN)
SIGNS = ("", "#", "~", "@", "@@", "$")  # that may stand before the word in a name
NOT_UNDERSTOOD = "what this code does with the name"


def answer(context: Context, question: Question) -> Iterator[list[Hit]]:
    """A name that stands for no one symbol of the checkout is sought as a word. A line may come twice."""
    relation = question.relation
    if relation is Relation.FAMILY:
        yield from _about(context, sought(context, question), relation)
        return
    bare = [text for text in question.names if not (question.place or Name.parse(text).is_particular)]
    targets, because, outside = list[Entity](), "", list[str]()
    for text in (text for text in question.names if text not in bare):
        subject = sought(context, question._replace(names=(text,)))
        targets, because = targets + subject.targets, because or subject.because
        outside += [] if subject.targets else [text]
    if targets:
        yield from _about(context, Subject(list(dict.fromkeys(targets)), because), relation)
    if relation is Relation.OVERRIDES:
        findings = overriding_namesakes(context, bare if context.catalog.is_whole else question.names)
        yield from (one_for_each_line(hit_of(context, f) for f in some) for _, some in in_path_order(findings))
    elif bare:
        yield from _as_words(context, question._replace(names=tuple(bare)))
    if outside and relation is not Relation.OVERRIDES:
        is_code = bool(subject_at(context, question)) or not question.place
        yield from _as_words(context, question._replace(names=tuple(outside)), only_outside=is_code)


def _as_words(context: Context, question: Question, *, only_outside: bool = False) -> Iterator[list[Hit]]:
    return labelled(context, question, NameSearch(question, context), only_outside=only_outside)


def about_local(source: Source, question: Question, inquiry: Inquiry) -> list[Hit]:
    """From one file alone, where the question is about something that no other file can name."""
    context = Context(TextCatalog.of_some([source]), inquiry)
    subject = subject_at(context, question)
    if not (subject and subject.targets) or subject.because or not all(map(is_private_to_function, subject.targets)):
        return []
    if question.relation is not Relation.DEFINITIONS and subject.targets[0].sort is Sort.PARAMETER:
        return []  # other files may name it in a call
    return [hit._replace(answered_by="name") for hits in _about(context, subject, question.relation) for hit in hits]


def unspelled(context: Context, question: Question) -> Iterator[list[Hit]]:
    """What a search for some names misses: uses under the names that imports give, and what macros put together."""
    words = {Name.parse(text).word for text in question.names}
    subject = sought(context, question)
    targets = {*subject.targets, *definitions_of(context.resolver, subject.targets)}
    for path, findings in RELATIONS[question.relation](context.resolver, subject, context.cancelled):
        file, source = context.program.file(path), context.source(path)
        spelled = {line for word in words for line in source.mentions(word)}
        unseen = (finding for finding in findings if finding.line not in spelled or finding.file is not file)
        missed = (finding for finding in unseen if _names(finding, targets))
        yield one_for_each_line(hit_of(context, finding) for finding in missed)


def _names(finding: Finding, targets: set[Entity]) -> bool:
    """A call through a pointer, or an override that is called otherwise, does not name it."""
    return finding.call is None and not targets.isdisjoint(finding.meant)


def _about(context: Context, subject: Subject, relation: Relation) -> Iterator[list[Hit]]:
    """Code comes first. The files that only mention the name follow."""
    words = list(dict.fromkeys(target.name.lstrip("#") for target in subject.targets if target.name))
    takes_text = relation in MENTIONS
    given: set[str] = set()

    def hits_in(path: str, findings: list[Finding]) -> list[Hit]:
        findings = [_as_marked(finding) for finding in findings] if relation is Relation.REFERENCES else findings
        hits = [hit_of(context, _doubted(finding, subject.because)) for finding in findings]
        if takes_text and path not in given:
            hits += _in_text(context, subject.targets, words, context.source(path))
        given.add(path)
        return one_for_each_use(hits) if context.inquiry.every_use else one_for_each_line(hits)

    for path, findings in RELATIONS[relation](context.resolver, subject, context.cancelled):
        if findings:
            yield hits_in(path, findings)
    paths = _paths_in_reach(context, subject.targets, words)
    for path in paths if takes_text else ():
        if path not in given and not context.cancelled.is_set():
            yield hits_in(path, [])
    context.report_hidden_words(words, paths)


def _as_marked(finding: Finding) -> Finding:
    """Among references, as in a search by name, a method is of the kind `override` only if the source marks it so."""
    if finding.use != NOWHERE or not finding.meant[0].is_function:
        return finding
    method = finding.meant[0]
    return finding._replace(kind=Kind.OVERRIDE if method.has(Trait.OVERRIDES) else at_definition(method).kind)


def _doubted(finding: Finding, because: str) -> Finding:
    """Where it is not known which symbol the question means, no row is certain."""
    match = finding.match
    return (
        finding._replace(match=match._replace(is_certain=False, because=match.because or because))
        if because
        else finding
    )


def _paths_in_reach(context: Context, targets: list[Entity], words: list[str]) -> list[str]:
    if all(map(is_private_to_function, targets)):
        return list(dict.fromkeys(target.file.path for target in targets))
    return context.paths_with(words)


def is_private_to_function(entity: Entity) -> bool:
    return entity.is_local and not entity.is_member


def _in_text(context: Context, targets: list[Entity], words: list[str], source: Source) -> Iterator[Hit]:
    """The name in comments, in strings, in files with no grammar, and in code of which the resolver has no record."""
    file = context.program.file(source.path)
    is_in_family = file is not None and any(target.file.dialect.family == file.dialect.family for target in targets)
    for word in words:
        for line, mention in unrecorded(source, file, word):
            is_code = mention.role not in NOT_CODE
            if is_in_sight(targets, source, line) and (is_in_family or not is_code):
                detail = (
                    describe(context, targets, Match(False, NOT_UNDERSTOOD), is_sole=False) if is_code else NO_DETAIL
                )
                column = character(source, line, mention.column)
                yield hit_at(source, line, mention.role, answered_by=context.answered_by, column=column, detail=detail)


def unrecorded(source: Source, file: File | None, word: str) -> Iterator[tuple[int, Mention]]:
    """The whole-word matches in a file that are no use and no definition, each with its line."""
    recorded = set(_recorded_places(file, word)) if file else set()
    for line, mentions in source.mentions(word).items():
        yield from ((line, mention) for mention in mentions if (line, mention.column) not in recorded)


def _recorded_places(file: File, word: str) -> Iterator[tuple[int, int]]:
    """Of the word itself, in a name that may begin with a sign."""
    syntax = file.syntax
    for name in (sign + word for sign in SIGNS):
        records: list[Use | Definition] = [
            *(syntax.uses[at] for at in syntax.using(name)),
            *(e.definition for e in file.named(name)),
        ]
        yield from ((record.line, record.column + len(name) - len(word)) for record in records)


def is_in_sight(targets: Iterable[Entity], source: Source, line: int) -> bool:
    """A local can be spoken of only in its function, and in the comment right above that."""
    for target in targets:
        function = target.parent if is_private_to_function(target) else None
        if function is None:
            return True
        first, last = function.definition.first_line, function.definition.last_line
        if target.file.path == source.path and source.first_line_of_comment_above(first) <= line <= last:
            return True
    return False
