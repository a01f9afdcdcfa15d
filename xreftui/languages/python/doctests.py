"""The examples in a module's docstrings, which `doctest` runs among the module's globals."""

import re

from xreftui.semantics.contracts import Examples

_PROMPT = re.compile(rb"\s*(>>>|\.\.\.)(?: |$)")


def doctests(path: str, text: bytes, *, is_document: bool) -> Examples | None:
    """The module itself, followed by a function for each docstring that has examples. A document is one function."""
    written = text.split(b"\n")
    code, lines = [] if is_document else list(written), dict[int, int]()
    is_new_docstring = True
    for number, line in enumerate(written, 1):
        prompt = _PROMPT.match(line)
        if prompt and (prompt[1] == b">>>" or number - 1 in lines):
            code += [b"def _():"] if is_new_docstring else []
            code.append(b" " + line[prompt.end() :])
            lines[number], is_new_docstring = len(code), False
        elif not is_document and (b'"""' in line or b"'''" in line):
            is_new_docstring = True
    return Examples("-examples.py" if is_document else path, b"\n".join(code), lines) if lines else None
