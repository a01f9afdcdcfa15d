"""Tests by their places, as RSpec and Rails take them."""

import re

from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_TEST = re.compile(r"test_\w+[?!]?|(?:it|specify|test|example|scenario)\(.*\)")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    is_test = entity.is_function and _TEST.fullmatch(entity.name)
    return [f"{entity.file.path}:{entity.definition.line}"] if is_test else []


TEST_NAMES = {"ruby": _names}
