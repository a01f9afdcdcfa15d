"""A name as people write it: `grow`, `grow()`, `Pool::grow`, `(*Pool).Grow`, `->write_iter`, `struct inode`."""

import posixpath
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from xreftui.model.question import Question

_QUALIFIED = re.compile(r"(?:::)?((?:[\w$]+(?:<.*>)?(?:::|\.#|[.#:\\]))*)(~?(?!\d)[\w$]+[?!]?|operator\b.+)")
_TAGGED = re.compile(r"(?:struct|class|union|enum|interface|trait)\s+(\S+?)[\s*&]*")
_MEMBER = re.compile(r"(?:\.|(?:[\w$]+(?:\.|->))*?(?:[\w$]+)?->|(?:self|this)\.)([^\W\d][\w$]*)")
_RECEIVER = re.compile(r"\((?:\w+\s+)?\*?(\w+)(?:\[.*\])?\)\s*\.?")
# A macro's arguments are part of the name of the function that it defines: `TEST(Pool, Grows)`.
_CALL = re.compile(r"(?!.*\boperator\b)(.*?[\w$>])(?:\(\s*\)|(?<![A-Z\d_]{2})\(.*\))(?:\s*const)?;?")


class Name(NamedTuple):
    word: str  # what to search for
    qualifier: tuple[str, ...] = ()
    only: Literal["", "type", "member"] = ""  # what it must be defined as
    holder: str = ""  # the `inode` of `inode->size`, which qualifies it if that is a type with such a member

    @property
    def is_particular(self) -> bool:
        return bool(self.qualifier or self.holder)

    @classmethod
    def parse(cls, text: str) -> "Name":
        """Text that is not a name in any such form is a word as it stands."""
        plain = _RECEIVER.sub(r"\1.", text.strip(), count=1) if ")." in text or text.startswith("(") else text.strip()
        plain = call[1] if (call := _CALL.fullmatch(plain)) else plain
        plain = plain.replace("::$", "::")  # PHP's `Pool::$size`
        if member := _MEMBER.fullmatch(plain):
            holder = re.search(r"([\w$]+)->[\w$]+\Z", plain)
            return cls(member[1], only="member", holder=holder[1] if holder and holder[1] != "this" else "")
        tagged = _TAGGED.fullmatch(plain)
        if not (match := _QUALIFIED.fullmatch(tagged[1] if tagged else plain)):
            return cls(text)
        return cls(match[2], tuple(re.findall(r"[\w$]+", re.sub(r"<.*>", "", match[1]))), "type" if tagged else "")

    def fits(self, path: str, scope: Sequence[str]) -> bool:
        """Whether something defined in `scope` of the file `path` may go by this name."""
        if not self.qualifier or (scope and may_be_same(self.qualifier, scope)):
            return True
        return self.fits_module(path, scope)

    def fits_module(self, path: str, scope: Sequence[str]) -> bool:
        """Outside C and C++ a module or package qualifies too, and is named after its file or folder."""
        *folders, file = posixpath.splitext(path)[0].split("/")
        return any(
            tuple((*module, *scope)[-len(self.qualifier) :]) == self.qualifier for module in (folders, [*folders, file])
        )


def is_glob(text: str) -> bool:
    """Ruby's `empty?` and C++'s `operator*` are names."""
    return bool(re.fullmatch(r"(?!.*\boperator\b)[\w$#:.*?]*\w[\w$#:.*?]*", text) and re.search(r"\*|\?.", text))


def is_particular(question: Question) -> bool:
    """Whether it is about one symbol, and not about all that bear a name."""
    return question.place is not None or any(Name.parse(text).is_particular for text in question.names)


def may_be_same(one: Sequence[str], other: Sequence[str]) -> bool:
    """Whether one scope ends with the other, as `Pool` and `lib::Pool` do: `using` lets outer parts go unwritten."""
    return all(a == b for a, b in zip(reversed(one), reversed(other), strict=False))
