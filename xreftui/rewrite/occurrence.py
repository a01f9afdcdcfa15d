"""One place where a word stands, and whether it means the symbol that is being replaced."""

from enum import Enum
from typing import NamedTuple

from xreftui.model.reference import Kind


class Certainty(Enum):
    CERTAIN = "certain"
    POSSIBLE = "possible"
    NAMESAKE = "namesake"  # it certainly means something else
    PROSE = "prose"  # in a comment, a string or a document, where it means nothing to the program


class Occurrence(NamedTuple):
    line: int
    column: int  # in bytes from 0
    kind: Kind
    certainty: Certainty
    cause: str = ""  # why it is only possible
    defines: bool = False  # it defines or declares the symbol itself
    form: str = "{new}"  # what takes its place: a shorthand property keeps one half, as in `{old}: {new}`
