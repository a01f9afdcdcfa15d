"""Finds the subject of a question as a user puts it: by a place in characters, or by names."""

from xreftui.analysis.context import Context
from xreftui.analysis.names import Name
from xreftui.analysis.places import byte_column
from xreftui.analysis.subject import Subject, at_place, classes_named, named
from xreftui.model.question import Question
from xreftui.semantics.entities import File


def subject_at(context: Context, question: Question) -> Subject | None:
    """None if it has no place, or if no name in code stands there."""
    place = question.place
    if place is None or not (file := context.program.file(place.path)):
        return None
    if not place.column:
        return Subject([file.entity(0)])
    column, text = byte_column(context.source(place.path), place.line, place.column), question.names[0]
    spellings = dict.fromkeys([Name.parse(text).word, text])
    subjects = (at_place(context.resolver, file, word, place.line, column) for word in spellings)
    return next(filter(None, subjects), None) or _defined_at(file, place.line, column)


def _defined_at(file: File, line: int, column: int) -> Subject | None:
    """For a definition whose name is not what its place shows, as with a test's callback."""
    places = enumerate((definition.line, definition.column) for definition in file.syntax.definitions)
    return next((Subject([file.entity(at)]) for at, place in places if at and place == (line, column)), None)


def sought(context: Context, question: Question) -> Subject:
    if subject := subject_at(context, question):
        return subject
    targets = []
    for name in map(Name.parse, question.names):
        targets += (own := named(context.resolver, name))
        if name.qualifier and not own:
            context.inquiry.warn(_why_none(context, name))
    return Subject(list(dict.fromkeys(targets)))


def _why_none(context: Context, name: Name) -> str:
    qualifier = "::".join(name.qualifier)
    if classes_named(context.resolver, name.qualifier) or context.program.definitions(name.qualifier[-1], ""):
        return f"{qualifier} has no {name.word}"
    return f"{qualifier} names no class, struct, namespace or module in this checkout that has {name.word}"
