"""Carries the verdicts on a file of examples back to the documentation that they were taken from."""

from xreftui.analysis.by_meaning import NOT_CODE
from xreftui.analysis.context import Context
from xreftui.analysis.rename.family import Family
from xreftui.analysis.rename.occurrence import Certainty, Occurrence
from xreftui.model.reference import Kind
from xreftui.semantics.contracts import Examples
from xreftui.semantics.entities import Dialect
from xreftui.source.source import Source


def same_family_in(context: Context, family: Family) -> Family:
    """The definitions as another resolver has them, in whose files they stand at the same offsets."""
    places = {(entity.file.path, entity.name, entity.definition.offset, entity.sort) for entity in family}
    return {
        entity: None
        for path, name, offset, sort in places
        if (file := context.program.file(path))
        for entity in file.named(name)
        if (entity.definition.offset, entity.sort) == (offset, sort)
    }


def with_examples(
    occurrences: list[Occurrence], source: Source, examples: Examples, as_code: list[Occurrence], dialect: Dialect
) -> list[Occurrence]:
    """`occurrences` are those of `source`, and `as_code` those of `examples`."""
    texts = examples.text.split(b"\n")
    by_place = {(o.line, len(texts[o.line - 1].rstrip()) - o.column): o for o in as_code}

    def judged(occurrence: Occurrence) -> Occurrence:
        from_end = len(source.text_at(occurrence.line).rstrip()) - occurrence.column
        twin = by_place.get((examples.lines.get(occurrence.line, 0), from_end))
        if twin is None or occurrence.kind not in NOT_CODE or twin.certainty is Certainty.PROSE:
            return occurrence
        if twin.certainty is Certainty.NAMESAKE and dialect.dynamic:  # its runner may give the example further globals
            twin = twin._replace(certainty=Certainty.POSSIBLE, cause="it is in an example that may be run as a test")
        return twin._replace(line=occurrence.line, column=occurrence.column, kind=Kind.REFERENCE, defines=False)

    return list(map(judged, occurrences))
