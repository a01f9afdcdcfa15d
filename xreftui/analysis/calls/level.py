"""One level of callers or callees, and the functions that a hierarchy starts from."""

import re
from collections.abc import Iterator

from xreftui.analysis import hierarchies
from xreftui.analysis.context import Context
from xreftui.analysis.hits import call_hit, definition_hit, describe, one_for_each_call
from xreftui.analysis.names import Name
from xreftui.analysis.places import TOP_LEVEL, character, hit_at
from xreftui.analysis.relations import RELATIONS, callables
from xreftui.analysis.sought import sought
from xreftui.analysis.subject import Subject
from xreftui.languages.table import conventions_of
from xreftui.model.languages import language_of
from xreftui.model.question import Hit, Question, Relation
from xreftui.model.reference import Kind, Symbol
from xreftui.semantics.entities import Entity
from xreftui.semantics.graph import Call, Graph
from xreftui.semantics.matching import Match
from xreftui.syntax.roles import Role


def functions_of(context: Context, question: Question) -> list[Entity]:
    """What can be called among that which a question is about. A class stands for its constructors."""
    subject = sought(context, question)
    if not (subject.targets and question.place):  # a definition may have been missed
        context.report_hidden_words([Name.parse(text).word for text in question.names])
    return callables(context.resolver, subject.targets)


def roots(context: Context, question: Question) -> list[Hit]:
    """What is called, derived from or imported, and has no definition in the checkout, has a hit with no line."""
    if not question.relation.is_of_calls:
        return hierarchies.roots(context, question)
    functions = functions_of(context, question)
    called = dict.fromkeys(call.file.uses[call.at].name for call in _outside_calls(context, question, functions))
    undefined = [Hit("", 0, b"", Kind.UNKNOWN, None, leads_to=Symbol(word)) for word in called]
    return [*(definition_hit(context, function) for function in functions), *undefined]


def _outside_calls(context: Context, question: Question, functions: list[Entity]) -> Iterator[Call]:
    """The calls of a bare name that mean none of `functions`, as C's `free(p)` means no method named `free`."""
    if question.relation is not Relation.CALLERS or (question.place and functions):
        return
    families = {function.file.dialect.family for function in functions}
    for name in map(Name.parse, question.names):
        if not (name.qualifier or (functions and name.is_particular)):
            yield from Graph(context.resolver, context.cancelled).calls_of_undefined(name.word, families)


def level(context: Context, question: Question) -> Iterator[list[Hit]]:
    """A question with no place is about a function that has no definition in the checkout, if any such is called."""
    if not question.relation.is_of_calls:
        return one_for_each_call(context, hierarchies.level(context, question))
    relation, functions = question.relation, functions_of(context, question)
    if hits := [call_hit(context, call, relation) for call in _outside_calls(context, question, functions)]:
        return one_for_each_call(context, hits)
    for _, findings in RELATIONS[relation](context.resolver, Subject(functions), context.cancelled):
        calls = [finding.call for finding in findings if finding.call]
        hits += [call_hit(context, call, relation) for call in calls]
        for name in {call.file.uses[call.at].name for call in calls if call.callee is None}:
            context.report_hidden_words([name], context.program.having(name, Role.DEFINED))
    for function in functions:
        if relation is Relation.CALLERS:
            hits += _in_files_with_no_grammar(context, function)
            _report_hidden_callers(context, function)
        else:
            context.report_hidden_body(function)
    return one_for_each_call(context, hits)


def _report_hidden_callers(context: Context, function: Entity) -> None:
    parent, reach = function.parent, context.resolver.rules(function.file).reach(function)
    names = [function.name, *([parent.name] if parent and function.is_constructor else [])]
    context.report_hidden_words([name.lstrip("#") for name in names if name], reach)
    context.report_unread_callers(function)


def _in_files_with_no_grammar(context: Context, function: Entity) -> Iterator[Hit]:
    """What looks like a call in assembly, or in a fragment that only macros give a meaning."""
    own, name = language_of(function.file.path), function.name
    pattern = conventions_of(function.file.path).call_in_unread_text
    if not pattern or not name.isidentifier() or context.resolver.rules(function.file).reach(function) is not None:
        return
    paths = context.without_grammar(name)
    for source in (context.source(path) for path in paths if language_of(path).colours == own.colours):
        detail = describe(context, [function], Match(False, "what a file with no grammar does"), is_sole=False)
        for line, (mention, *_) in source.mentions(name).items():
            if re.search(pattern.format(name=name).encode(), source.text_at(line)):
                column = character(source, line, mention.column)
                hit = hit_at(source, line, Kind.UNKNOWN, answered_by=context.answered_by, column=column, detail=detail)
                yield hit._replace(leads_to=Symbol(TOP_LEVEL, source.path))
