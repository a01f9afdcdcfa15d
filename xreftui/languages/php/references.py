"""Arguments that are passed by reference."""

from xreftui.languages.php.facts import BY_REFERENCE
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program
from xreftui.semantics.signatures import paired, unlabelled
from xreftui.syntax.tree import NOWHERE, Flow, Link, Use


def may_be_passed_by_reference(program: Program, file: File, at: int) -> bool:
    """It goes by the callee's name, since to resolve the callee may take the type of this very variable."""
    argument = file.uses[at]
    if argument.flow is not Flow.PASSED or argument.target == NOWHERE:
        return False
    call = file.uses[argument.target]
    arguments = call.arguments or ()
    return any(
        parameter is not None and parameter.has(BY_REFERENCE) and unlabelled(passed) == at
        for function in _functions_named_by(program, file, call)
        for passed, parameter in zip(arguments, paired(function, arguments), strict=True)
    )


def _functions_named_by(program: Program, file: File, call: Use) -> list[Entity]:
    namesakes = program.definitions_in_any_case(call.name, "php")
    if call.link is Link.NONE:
        namesakes = [entity for entity in (*namesakes, *file.named(call.name)) if not entity.is_member]
    return [entity for entity in namesakes if entity.is_function]
