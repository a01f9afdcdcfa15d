"""A name as a user writes it, perhaps qualified: `grow`, `Pool::grow`, `pool.Pool.grow`."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

_QUALIFIED = re.compile(r"(?:::)?((?:[\w$]+(?:<.*>)?(?:::|\.))*)(~?[^\W\d][\w$]*|operator\b.+)")


class Name(NamedTuple):
    word: str  # what to search for
    qualifier: tuple[str, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Name":
        """Text that is not a qualified name is a word as it stands."""
        match = _QUALIFIED.fullmatch(text)
        return cls(match[2], tuple(re.findall(r"[\w$]+", re.sub(r"<.*>", "", match[1])))) if match else cls(text)

    def fits(self, path: str, scope: Sequence[str]) -> bool:
        """Whether something defined in `scope` of the file `path` may go by this name."""
        if not self.qualifier or (scope and may_be_same(self.qualifier, scope)):
            return True
        # Outside C and C++ a module or package qualifies too, and is named after its file or folder.
        *folders, file = posixpath.splitext(path)[0].split("/")
        return any(
            tuple((*module, *scope)[-len(self.qualifier) :]) == self.qualifier for module in (folders, [*folders, file])
        )


def may_be_same(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one scope ends with the other, as `Pool` and `lib::Pool` do: `using` lets outer parts go unwritten."""
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))
