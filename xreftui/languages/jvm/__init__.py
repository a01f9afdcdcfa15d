"""Java and Kotlin. They are one family, so each sees the other's classes."""

from xreftui.languages.conventions import Conventions

_SERIALISATION = "readObject|readObjectNoData|writeObject|readResolve|writeReplace"
_OPERATORS = (
    r"get|set|invoke|contains|iterator|hasNext|next|compareTo|range(?:To|Until)|component\d+|[gs]etValue"
    r"|provideDelegate|unary(?:Plus|Minus)|not|inc|dec|(?:plus|minus|times|div|rem)(?:Assign)?"
)

CONVENTIONS = {
    "java": Conventions(called_unasked=f"main|{_SERIALISATION}"),
    "kotlin": Conventions(called_unasked=f"main|constructor|init|{_SERIALISATION}|{_OPERATORS}"),
}
