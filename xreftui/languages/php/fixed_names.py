"""The variables whose names matter to the running program."""

from xreftui.languages.php.facts import CONSTANT, INCLUDES
from xreftui.model.reference import Kind
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.syntax.tree import Link, Sort, Use, Want


def why_variable_is_fixed(semantics: Semantics, variable: Entity) -> str:
    if variable.sort not in (Sort.VARIABLE, Sort.PARAMETER) or variable.has(CONSTANT):
        return ""
    file, function = variable.file, variable.parent
    in_strings = (at for at in file.syntax.using(variable.name) if file.uses[at].kind is Kind.STRING)
    if any(variable in semantics.resolve(file, at).certain for at in in_strings):
        return "`compact` makes a key of its name"
    callers = {file.holder(at) for at in file.syntax.using("extract") if file.uses[at].link is Link.NONE}
    if function in callers and variable.sort is Sort.VARIABLE:
        return "`extract` may set it by its name"
    if function and function.is_function and function.has(INCLUDES) and (path := _reader_of(semantics, variable.name)):
        return f"{path} may be included here, and reads it"
    return ""


def _reader_of(semantics: Semantics, name: str) -> str:
    """A file that has a variable of that name outside any function, as a template has."""
    for file in semantics.program.files_among(semantics.program.having(name), "php"):
        uses = (file.uses[at] for at in file.syntax.using(name))
        if any(_is_variable(use) and not any(o.is_function for o in file.owners_around(use.scope)) for use in uses):
            return file.path
    return ""


def _is_variable(use: Use) -> bool:
    return use.link is Link.NONE and use.want is Want.DATA
