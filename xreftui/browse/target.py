"""Which symbol the user means: the function under the tree's cursor, or an identifier of the current row."""

import contextlib
import re

from xreftui.browse.step import Step
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Place
from xreftui.model.reference import Reference, Status
from xreftui.query.text import word_pattern
from xreftui.store.symbol import IDENTIFIER, KEYWORDS, LONGEST_TEXT


def identifiers(step: Step) -> tuple[str, list[tuple[int, int]], int]:
    """The current row's text, its identifiers, and which of them is meant until the user steps."""
    reference = step.fresh_reference()
    text, symbols = reference.code, step.symbols_of(step.ref or 0)
    words = [
        word for word in IDENTIFIER.finditer(text, 0, LONGEST_TEXT) if word[0] in symbols or word[0] not in KEYWORDS
    ]
    if not words:
        raise XreftuiError("this row has no identifier")

    def doubt(word: re.Match[str]) -> tuple[bool, bool]:
        """A symbol of the list comes first; then the word at the row's column, or with no column the first call."""
        is_call = text.startswith("(", word.end()) and word[0] != "super"
        if word[0] in symbols or reference.column:
            return word[0] not in symbols, word.end() < (reference.column or 0)
        return True, not is_call

    meant = words.index(min(words, key=doubt))
    return text, [word.span() for word in words], meant


def target(step: Step, word_key: str) -> tuple[str, Place | None]:
    reference, functions = step.fresh_reference(), step.session.store.functions
    if source := step.source:
        if not (source.word and source.name and reference.best_path):
            raise XreftuiError("this line has no identifier")
        return source.name, Place(reference.best_path, source.line, source.word[0] + 1)
    if not step.in_pane and (called := step.called):
        return called.name, Place(*called[1:]) if called.is_defined else None
    if not step.in_pane and (function := step.function) is not None:
        name = functions.word(function)
        if re.fullmatch(r"(?!operator\b)\w+\(.*\)", name):
            raise XreftuiError(f"{name} is defined by a macro, so its callers do not name it")
        return functions.name(function), _place(step, reference, int(functions.line[function]), name, 0)
    name, place = row_target(step)
    if not step.in_pane and name not in step.symbols:
        raise XreftuiError(f"choose a function, or an identifier with {word_key}")
    return name, place


def row_target(step: Step) -> tuple[str, Place | None]:
    text, words, meant = identifiers(step)
    start, end = step.word or words[meant]
    name, reference = text[start:end], step.fresh_reference()
    line = reference.current_line if reference.status is not Status.AMBIGUOUS else None
    return name, _place(step, reference, line, name, len(word_pattern(name).findall(text, 0, start)))


def _place(step: Step, reference: Reference, line: int | None, name: str, ordinal: int) -> Place | None:
    """Where the `ordinal`th `name` on a line stands in the source, whose spacing may not be the listing's."""
    if (path := reference.current_path) and line:
        with contextlib.suppress(XreftuiError, IndexError):
            found = list(word_pattern(name).finditer(step.session.lines(reference, wait=False)[line]))
            return Place(path, line, found[min(ordinal, len(found) - 1)].start() + 1)
    return None
