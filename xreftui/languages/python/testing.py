"""Tests as pytest names them."""

import re

from xreftui.languages.testing import tests_with_classes
from xreftui.semantics.classes import ancestry
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.values import Instance, name_of

_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    if entity.is_function and not entity.is_member:
        is_collected = _is_test(entity) and not entity.is_local and _FILE.search(entity.file.path)
        return [f"{entity.file.path}::{entity.name}"] if is_collected else []
    return [
        "::".join([cls.file.path, *cls.qualified.split("."), method.name])
        for cls, method in tests_with_classes(semantics, entity, _is_test)
        if _is_collected(semantics, cls)
    ]


def _is_test(function: Entity) -> bool:
    decorators = (function.file.uses[at].name for at in function.definition.annotations if isinstance(at, int))
    return function.name.startswith("test") and "fixture" not in decorators


def _is_collected(semantics: Semantics, cls: Entity) -> bool:
    is_case = any(name_of(ancestor).endswith("TestCase") for ancestor in ancestry(semantics, Instance(cls))[1:])
    return bool(_FILE.search(cls.file.path)) and not cls.is_local and (cls.name.startswith("Test") or is_case)


TEST_NAMES = {"python": _names}
