"""Names the tests that hold some lines."""

from collections.abc import Collection, Iterator, Mapping

from xreftui.analysis.context import Context
from xreftui.languages.table import conventions_of, test_names
from xreftui.model.test_paths import is_test
from xreftui.semantics.entities import Entity, File
from xreftui.syntax.tree import Sort


def tests_at(context: Context, lines: Mapping[str, Collection[int]]) -> list[str]:
    """Each once, by path and then by line."""
    paths = (path for path in sorted(lines) if is_test(path) or conventions_of(path).has_tests_anywhere)
    holders = (holder for file in context.program.files_among(paths, "") for holder in _holders(file, lines[file.path]))
    return list(dict.fromkeys(name for holder in holders for name in test_names(context.resolver, holder)))


def _holders(file: File, lines: Collection[int]) -> Iterator[Entity]:
    """The functions around those lines, and the classes that are named on one."""
    for at, definition in enumerate(file.syntax.definitions):
        span = range(definition.first_line, definition.last_line + 1)
        is_around = definition.sort is Sort.FUNCTION and any(line in lines for line in span)
        if definition.name and (is_around or (definition.sort is Sort.TYPE and definition.line in lines)):
            yield file.entity(at)
