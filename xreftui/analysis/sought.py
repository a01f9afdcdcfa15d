"""Finds the subject of a question as a user puts it: by a place in characters, or by names."""

from collections.abc import Iterable

from xreftui.analysis.context import Context
from xreftui.analysis.names import Name
from xreftui.analysis.places import byte_column
from xreftui.analysis.subject import Subject, at_place, classes_named, named
from xreftui.model.question import Place, Question
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.symbols import symbols_of
from xreftui.syntax.tree import Trait


def subject_at(context: Context, question: Question) -> Subject | None:
    """None if it has no place, or if no name in code stands there."""
    place = question.place
    if place is None:
        return None
    word = Name.parse(question.names[0]).word
    if not (file := context.program.file(place.path)):
        return _on_line(context, named(context.resolver, Name(word)), place)  # as a label in assembly is
    if not place.column:
        return Subject([file.entity(0)])
    column = byte_column(context.source(place.path), place.line, place.column)
    callbacks = (entity for entity in file.named(question.names[0]) if entity.has(Trait.UNBOUND) and entity.is_code)
    if "(" in question.names[0] and (subject := _on_line(context, callbacks, place)):
        return subject  # a test's callback has the place of the call that takes it
    for spelling in dict.fromkeys([word, question.names[0]]):
        if subject := at_place(context.resolver, file, spelling, place.line, column):
            return subject
    generated = context.resolver.rules(file).generated_in(file, word)
    return _on_line(context, generated, place) or _defined_at(file, place.line, column)


def _on_line(context: Context, entities: Iterable[Entity], place: Place) -> Subject | None:
    there = [entity for entity in entities if (entity.file.path, entity.definition.line) == place[:2]]
    return Subject(symbols_of(context.resolver, there)) if there else None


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
