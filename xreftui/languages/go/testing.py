"""Tests as the arguments of `go test`."""

import re

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_TEST = re.compile(r"(?:Test|Fuzz|Example)(?![a-z]).*")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    """A method of a suite is run by some function of its package, under a name of its own."""
    file, name = entity.file, entity.name
    if not (entity.is_function and file.path.endswith("_test.go") and _TEST.fullmatch(name)) or name == "TestMain":
        return []
    package = f"./{file.folder}" if file.folder else "."
    return [f"{package} -run {'/' * entity.is_member}^{name}$"]


TEST_NAMES = {"go": _names}
