"""Tests as PHPUnit's `--filter` takes them."""

import re

from xreftui.languages.testing import head_of, tests_with_classes
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_MARK = re.compile(r"@test\b|#\[Test\]")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    def is_test(method: Entity) -> bool:
        return method.name.startswith("test") or bool(_MARK.search(head_of(semantics, method)))

    return [f"{cls.name}::{method.name}" for cls, method in tests_with_classes(semantics, entity, is_test)]


TEST_NAMES = {"php": _names}
