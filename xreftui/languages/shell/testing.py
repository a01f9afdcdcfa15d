"""The shell has no one runner, so a test is named by its file."""

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    return [entity.file.path] if entity.is_function and entity.name.startswith(("test", "it(")) else []


TEST_NAMES = {"shell": _names}
