"""A function's bare name, from the ways in which compilers, debuggers and runtimes write it."""

from functools import lru_cache

from xreftui.listing.shapes import pattern
from xreftui.model.reference import decode

_TEMPLATE_ARGUMENTS = pattern(rb"<[^<>]*+>|\[[^][]*+\]")
_OPERATOR = pattern(rb"(?<!\w)(operator(?:\(\)|(?!\w)[^(]++))\(")
_FUNCTION = pattern(rb"(?<![\w$])(~?[\w$\x80-\xff]++)\((?![*&])")
_END_OF_NAME = pattern(rb" \[with .*|(?:\xe2\x80\x99|['\x92])\Z")
# What a compiler adds to the function that holds a closure or a clone, and Node's note of an alias.
_MADE_UP = pattern(
    rb"(?:\.(?:isra|part|constprop|cold|llvm|func\d++|\d++)|::(?:h[\da-f]{16}|\{.*\}))++\Z"
    rb"|\A(?:async|new|get|set) | \[as .*|\(anonymous namespace\)::|lambda\$|\$\d++\Z"
)
_SIGNATURE_BYTES = 2000


@lru_cache(256)
def bare_name(quoted: bytes) -> str | None:
    """`m` from `int A<T>::m(char) const [with T = int]’`, `pkg.(*A).m` or `m.isra.0`; None from `A.<anonymous>`."""
    signature = _MADE_UP.sub(b"", _END_OF_NAME.sub(b"", quoted[:_SIGNATURE_BYTES]))
    if operator := _OPERATOR.search(signature):
        return decode(operator[1].strip())
    while (shorter := _TEMPLATE_ARGUMENTS.sub(b"", signature)) != signature:
        signature = shorter
    if b" " not in signature:  # the name stands alone
        signature += b"("
    names = (name for name in _FUNCTION.findall(signature) if name != b"decltype")
    return decode(next(names, b"")) or None
