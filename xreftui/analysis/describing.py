"""Definitions as an editor shows them: in an outline, in a list of names, and with their signature and comment."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from xreftui.analysis.context import Context
from xreftui.analysis.names import Name
from xreftui.analysis.sought import sought, subject_at
from xreftui.analysis.subject import named
from xreftui.model.question import Question
from xreftui.model.reference import Kind, Symbol, decode
from xreftui.semantics.entities import Entity
from xreftui.semantics.symbols import definitions_of, symbol_of
from xreftui.source.source import Source
from xreftui.syntax.tree import Sort, Trait

_MOST_SIGNATURE_LINES = 12
_COMMENT_SIGNS = re.compile(r"""^\s*(?:/\*[*!]?|\*(?!/)|//[/!]?|\#+|--+) ?|\s*\*+/\s*$|[rRuU]?(?:\"{3}|'{3})""")


class Defined(NamedTuple):
    symbol: Symbol
    name: str  # bare
    sort: str  # `function`, `method`, `constructor`, `interface`, or one of `Sort` in lower case
    first_line: int
    last_line: int
    parent: Symbol | None  # the definition that holds it


class Described(NamedTuple):
    defined: Defined
    signature: str
    comment: str


class Description(NamedTuple):
    """Of what a name at a place means."""

    definitions: list[Described]  # none if it lies outside the checkout
    because: str  # if it may mean only some of them: what is not known


def outline(context: Context, path: str) -> list[Defined]:
    """A file's definitions but for its locals, outer before inner."""
    file = context.program.file(path)
    entities = map(file.entity, range(len(file.syntax.definitions))) if file else ()
    shown = (entity for entity in entities if _is_in_outline(entity))
    return [defined(context, entity) for entity in sorted(shown, key=lambda entity: entity.definition.offset)]


def _is_in_outline(entity: Entity) -> bool:
    if not entity.name or entity.sort in (Sort.IMPORT, Sort.PARAMETER, Sort.TYPE_PARAMETER):
        return False
    return entity.is_code or entity.is_type or not (entity.is_local or entity.has(Trait.UNSPELLED))


def defined(context: Context, entity: Entity) -> Defined:
    owners = (owner for owner in entity.file.owners_around(entity.definition.scope) if owner.name)
    parent, definition = next(owners, None), entity.definition
    lines = definition.first_line, definition.last_line
    holder = context.symbol(parent) if parent else None
    return Defined(context.symbol(entity), entity.name, _sort_of(entity), *lines, holder)


def _sort_of(entity: Entity) -> str:
    if entity.is_function and entity.is_member:
        return "constructor" if entity.is_constructor else "method"
    return "interface" if entity.is_type and entity.has(Trait.INTERFACE) else entity.sort.name.lower()


def definitions_like(context: Context, text: str, indexed: list[str], unsaved: Iterable[str]) -> list[Defined]:
    """Those of the `indexed` names, and those in the `unsaved` files that have the letters of `text` in order."""
    letters = re.compile(".*?".join(map(re.escape, text)), re.IGNORECASE)
    fresh = [found for path in unsaved for found in outline(context, path) if letters.search(found.symbol.name)]
    by_name = ((name, named(context.resolver, Name.parse(name))) for name in indexed)
    entities = (e for name, some in by_name for e in definitions_of(context.resolver, some) if e.qualified == name)
    found = dict.fromkeys([*(defined(context, entity) for entity in entities), *fresh])
    return sorted(found, key=lambda defined: defined.name.lower() != text.lower())


def definitions_meant(context: Context, question: Question) -> list[Defined]:
    entities = definitions_of(context.resolver, sought(context, question).targets)
    return [defined(context, entity) for entity in entities]


def description(context: Context, question: Question) -> Description | None:
    """None if no name in code stands at the question's place."""
    if (subject := subject_at(context, question)) is None:
        return None
    entities = definitions_of(context.resolver, subject.targets)
    return Description([_described(context, entity) for entity in entities], subject.because)


def _described(context: Context, entity: Entity) -> Described:
    """The comment may stand at a declaration instead."""
    twins = [entity, *symbol_of(context.resolver, entity)]
    comments = (_comment(context.source(twin.file.path), twin) for twin in twins)
    lines = _signature_lines(context.source(entity.file.path), entity)
    signature = textwrap.dedent("\n".join(map(decode, lines))).removesuffix("{").rstrip()
    return Described(defined(context, entity), signature, next(filter(None, comments), ""))


def _signature_lines(source: Source, entity: Entity) -> list[bytes]:
    """From the definition's first line to the one on which the brackets after its name have closed."""
    definition, depth = entity.definition, 0
    first = definition.line if entity.is_local and not entity.is_code else definition.first_line
    lines = list(map(source.text_at, range(max(first, definition.line - _MOST_SIGNATURE_LINES), definition.line)))
    for line in range(definition.line, min(definition.last_line, definition.line + _MOST_SIGNATURE_LINES) + 1):
        lines.append(text := source.text_at(line)[:1000])
        depth += text.count(b"(") - text.count(b")")
        if depth <= 0:
            break
    return lines


def _comment(source: Source, entity: Entity) -> str:
    """The one right above it, or a docstring."""
    definition = entity.definition
    if entity.sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER, Sort.MODULE):
        return ""
    lines = list(range(source.first_line_of_comment_above(definition.first_line), definition.first_line))
    line = definition.first_line + len(_signature_lines(source, entity))
    if line <= definition.last_line and source.text_at(line).lstrip(b" \trRuU").startswith((b'"', b"'")):
        lines = [*_comment_lines_from(source, line, definition.last_line)] or lines
    texts = [_COMMENT_SIGNS.sub("", decode(source.text_at(number))) for number in lines]
    return textwrap.dedent("\n".join(texts)).strip()


def _comment_lines_from(source: Source, first: int, last: int) -> Iterator[int]:
    for line in range(first, last + 1):
        text = source.text_at(line)
        if source.literal_at(source.line_offsets[line - 1] + max(len(text) - 1, 0)) is not Kind.COMMENT:
            return
        yield line
