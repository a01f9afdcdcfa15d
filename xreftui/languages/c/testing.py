"""Tests as GoogleTest's `--gtest_filter` takes them."""

import re

from xreftui.languages.testing import lines_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_TEST = re.compile(r"\s*(TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P)\s*\(\s*(\w+)\s*,\s*(\w+)\s*\)")
_FILTERS = {"TEST_P": "*{}.{}/*", "TYPED_TEST": "{}/*.{}", "TYPED_TEST_P": "*{}/*.{}"}


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    first = entity.definition.first_line
    test = (
        _TEST.match(" ".join(lines_of(semantics, entity.file)[first - 1 : first + 2])) if entity.is_function else None
    )
    return [_FILTERS.get(test[1], "{}.{}").format(test[2], test[3])] if test else []


TEST_NAMES = {"c": _names, "cpp": _names}
