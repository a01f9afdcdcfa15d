"""JUnit's tests as Maven's `-Dtest` takes them."""

import re

from xreftui.languages.testing import head_of, tests_with_classes
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity

_ANNOTATION = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate|Theory)\b")


def _names(semantics: Semantics, entity: Entity) -> list[str]:
    def is_test(method: Entity) -> bool:
        head = head_of(semantics, method)
        is_by_name = method.name.startswith("test") and not method.parameters and "public void" in head
        return bool(_ANNOTATION.search(head)) or is_by_name

    tests = tests_with_classes(semantics, entity, is_test)
    runnable = (
        (cls, method)
        for cls, method in tests
        if not re.search(r"\babstract\b", head_of(semantics, cls).rpartition("\n")[2])
    )
    return [f"{_binary_name(semantics, cls)}#{method.name}" for cls, method in runnable]


def _binary_name(semantics: Semantics, cls: Entity) -> str:
    classes = cls.qualified.split(".")
    qualifiers = [*semantics.rules(cls.file).qualifiers_of(cls), cls.name]
    return ".".join([*qualifiers[: -len(classes)], "$".join(classes)])


TEST_NAMES = {"java": _names, "kotlin": _names}
