"""The plain data of a rename."""

from enum import Enum
from typing import NamedTuple

from xreftui.model.reference import Kind


class Certainty(Enum):
    CERTAIN = "certain"
    POSSIBLE = "possible"
    NAMESAKE = "namesake"  # it certainly means something else
    PROSE = "prose"  # in a comment, a string or a document, where it means nothing to the program


class Verdict(NamedTuple):
    certainty: Certainty
    cause: str = ""  # why it is only possible
    defines: bool = False  # it defines or declares the symbol itself
    form: str = "{new}"  # what takes its place: a shorthand property keeps one half, as in `{old}: {new}`


CERTAIN, NAMESAKE, PROSE = Verdict(Certainty.CERTAIN), Verdict(Certainty.NAMESAKE), Verdict(Certainty.PROSE)


def doubt(cause: str) -> Verdict:
    return Verdict(Certainty.POSSIBLE, cause)


class Occurrence(NamedTuple):
    """One place where the word stands."""

    line: int
    column: int  # in bytes from 0
    kind: Kind
    certainty: Certainty
    cause: str = ""
    defines: bool = False
    form: str = "{new}"
    other_word: str = ""  # what stands there, if the symbol goes by another, as `Note` for `NoteAttribute`


class Move(NamedTuple):
    """Of a file whose name the language ties to the symbol."""

    path: str
    new_path: str
