"""Tests by their full names, as the filter of `dotnet test` takes them."""

import re

from xreftui.languages.testing import head_of, tests_with_classes
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_ATTRIBUTE = re.compile(r"[\[,]\s*(?:Fact|Theory|Test|TestCase|TestCaseSource|TestMethod)\b")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    tests = tests_with_classes(semantics, entity, lambda method: bool(_ATTRIBUTE.search(head_of(semantics, method))))
    qualifiers_of = semantics.rules(entity.file).qualifiers_of
    return [".".join([*qualifiers_of(cls), cls.name, method.name]) for cls, method in tests]


TEST_NAMES = {"csharp": _names}
