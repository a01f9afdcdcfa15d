"""Where Composer's autoloader seeks a class."""

import json
import posixpath
from collections.abc import Iterator, Sequence

from xreftui.semantics.program import Program


def read_prefixes(data: bytes) -> tuple[tuple[str, str], ...]:
    """The PSR-4 prefixes of a `composer.json`, the longest first, each with a folder."""
    try:
        manifest = json.loads(data)
        tables = [dict(manifest.get(section) or {}).get("psr-4") or {} for section in ("autoload", "autoload-dev")]
        pairs = [
            (prefix, posixpath.normpath(folder))
            for table in tables
            for prefix, folders in table.items()
            for folder in ([folders] if isinstance(folders, str) else folders)
        ]
    except (AttributeError, TypeError):
        raise ValueError("`psr-4` does not map namespaces to folders") from None
    return tuple(sorted(pairs, key=lambda pair: -len(pair[0])))


def autoloaded_paths(program: Program, asking: str, parts: Sequence[str]) -> Iterator[str]:
    """Those that the manifest nearest to a file gives for a class's full name, in the order in which they are tried."""
    folder, full_name = posixpath.dirname(asking), "\\".join(parts)
    while folder and posixpath.join(folder, "composer.json") not in program.paths:
        folder = posixpath.dirname(folder)
    for prefix, root in program.manifest(posixpath.join(folder, "composer.json"), read_prefixes) or ():
        if full_name.startswith(prefix):
            rest = full_name.removeprefix(prefix).replace("\\", "/")
            yield posixpath.normpath(posixpath.join(folder, root, f"{rest}.php"))
