"""Makes the tree of a C or C++ file from its columns of facts and its text, each part when it is first needed."""

from xreftui.languages.c.lowering.syntax import Lowered

LOWERINGS = {"c": Lowered, "cpp": Lowered}
