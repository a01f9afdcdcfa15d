"""The examples in doc comments, which rustdoc compiles as a crate that depends on the library."""

import re

from xreftui.languages.rust.cargo import Package
from xreftui.semantics.contracts import Examples

_DOC_MARK = re.compile(rb"\s*//[/!]")
_FENCE = re.compile(rb"\s*(?:`{3,}|~{3,})(.*)")
_HIDING_MARK = re.compile(rb"\s*#(?=\s|$)")
_OF_COMPILED_CODE = re.compile(rb"(?:[\s,]|rust|no_run|should_panic|edition\d+|test_harness|standalone_crate)*")


def doctests(package: Package | None, text: bytes, *, is_document: bool) -> Examples | None:
    """Each example becomes a function. In a block comment or a document the lines have no mark of their own."""
    code, lines = list[bytes](), dict[int, int]()
    is_in_block = is_fenced = is_compiled = False
    for number, line in enumerate(text.split(b"\n"), 1):
        is_in_block = line.lstrip().startswith((b"/*!", b"/**")) or is_in_block
        mark = _DOC_MARK.match(line)
        content = line[mark.end() :] if mark else line if is_in_block or is_document else b""
        is_in_block = is_in_block and not line.rstrip().endswith(b"*/")
        if fence := _FENCE.match(content):
            code += [b"}"] if is_compiled else []
            is_fenced = not is_fenced
            is_compiled = is_fenced and bool(_OF_COMPILED_CODE.fullmatch(fence[1]))
            code += [b"fn example_%d() {" % number] if is_compiled else []
        elif is_compiled and content:
            code.append(content[hiding.end() :] if (hiding := _HIDING_MARK.match(content)) else content)
            lines[number] = len(code)
    path = package.within("tests/-examples.rs") if package else "-examples/main.rs"
    return Examples(path, b"\n".join(code), lines) if lines else None
