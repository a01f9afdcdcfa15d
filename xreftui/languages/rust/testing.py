"""Tests as `cargo test` names them."""

import re

from xreftui.languages.testing import head_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_ATTRIBUTE = re.compile(r"#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck)\b")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    if not (entity.is_function and _ATTRIBUTE.search(head_of(semantics, entity))):
        return []
    _, *modules = semantics.rules(entity.file).qualifiers_of(entity) or [""]  # the first is the crate
    return ["::".join([*modules, entity.name])]


TEST_NAMES = {"rust": _names}
