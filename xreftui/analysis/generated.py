"""Lists what macros define. The index cannot hold that, since it rests on other files, so it is done for a few only."""

from collections.abc import Iterable, Iterator

from xreftui.analysis.context import Context
from xreftui.analysis.findings import at_definition
from xreftui.analysis.hits import function_of, hit_of
from xreftui.model.question import Hit
from xreftui.semantics.entities import Entity
from xreftui.syntax.tree import Trait


def functions(context: Context, paths: Iterable[str]) -> Iterator[Hit]:
    """Those that an invocation makes whole. One whose body follows the invocation is among its file's own."""
    for _, entity in _generated(context, paths):
        is_whole = entity.file is not context.program.file(entity.file.path)
        if is_whole and entity.is_function and not entity.has(Trait.DECLARATION):
            yield hit_of(context, at_definition(entity))._replace(function=function_of(entity))


def names(context: Context, paths: Iterable[str]) -> list[str]:
    return [name for name, _ in _generated(context, paths)]


def _generated(context: Context, paths: Iterable[str]) -> Iterator[tuple[str, Entity]]:
    for file in context.program.files_among(paths, ""):
        if not context.cancelled.is_set():
            yield from context.resolver.rules(file).all_generated_in(file)
