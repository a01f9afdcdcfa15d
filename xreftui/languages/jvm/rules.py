"""The dialects of the family, and their rules."""

from dataclasses import replace

from xreftui.languages.jvm.java.rules import JavaRules
from xreftui.languages.jvm.kotlin.expressions import OPERATORS, UNARY_OPERATORS
from xreftui.languages.jvm.kotlin.rules import KotlinRules
from xreftui.semantics.entities import Dialect

_JAVA = Dialect(
    "jvm",
    implicit_self=True,
    overloads=True,
    inherits_overloads=True,
    overloads_in_phases=True,
    counts_arguments=True,
    root_class="Object",
    prelude_has_all_bases=True,
    constructing_words=("this", "super", "new"),
    unspelled_words=("value",),
)
_KOTLIN = replace(
    _JAVA,
    overloads_in_phases=False,
    spreads_arrays=False,
    call_method="invoke",
    unspelled_words=(*OPERATORS.values(), *UNARY_OPERATORS.values(), "get", "set", "contains", "iterator"),
)

DIALECTS = {"java": _JAVA, "kotlin": _KOTLIN}
RULES = {"java": JavaRules, "kotlin": KotlinRules}
