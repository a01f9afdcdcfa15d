"""Names with `*` or `?` in them, which stand for all the defined names that fit."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

from xreftui.analysis import generated
from xreftui.analysis.context import Context
from xreftui.analysis.names import is_glob
from xreftui.languages.table import few_with_macros


def expanded(context: Context, names: Iterable[str]) -> tuple[str, ...]:
    """A glob that fits nothing stays as it is, and so is sought as a word."""
    fitting = (_fitting(context, text) or [text] if is_glob(text) else [text] for text in names)
    return tuple(dict.fromkeys(name for some in fitting for name in some))


def _fitting(context: Context, glob: str) -> list[str]:
    """Bare names for a bare glob. One with a qualifier is matched with as many parts of each name."""
    parts = re.split(r"::|\.", glob)
    longest_piece = max(re.split(r"[*?]", parts[-1]), key=len)
    names = [*context.catalog.names_with(longest_piece), *generated.names(context, _generating(context, longest_piece))]
    endings = (re.split(r"::|\.", name)[-len(parts) :] for name in names)
    fitting = (ending for ending in endings if len(ending) == len(parts) and all(map(fnmatchcase, ending, parts)))
    return sorted({".".join(ending) for ending in fitting})


def _generating(context: Context, piece: str) -> Iterable[str]:
    """The files whose macros may make a name that has the piece."""
    few = few_with_macros(context.program.paths)
    if few is None and (file := context.program.file_with_macros):
        return context.resolver.rules(file).files_generating(piece)
    return few or ()
