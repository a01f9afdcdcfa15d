"""Notes the names that Javadoc's tags refer to."""

import re

from tree_sitter import Node

from xreftui.languages.jvm.common import NAME, PATH, JvmReader, array_of
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Want

_REFERENCE = re.compile(
    rb"(?:\{@link|\{@linkplain|\{@value|@see|@throws|@exception)[\s*]+"
    rb"(?P<type>%s)?(?:#(?P<member>%s)(?:\((?P<parameters>[^(){}]*)\))?)?" % (PATH, NAME)
)
_PARAMETER = re.compile(rb"@param\s+(?P<generic><)?(?P<name>%s)" % NAME)
_LISTED_TYPE = re.compile(rb"[\s*]*(?P<type>%s)(?P<rest>(?:<[^()]*?>|[^,])*),?" % PATH)
_PRIMITIVES = (b"boolean", b"byte", b"char", b"short", b"int", b"long", b"float", b"double")


def read_javadoc(reader: JvmReader, declaration: Node) -> None:
    """In the scope that the reader is in, which has to be the one that the declaration opens."""
    if (comment := reader.doc_comment_before(declaration.start_byte)) is None:
        return
    for tag in _PARAMETER.finditer(reader.data, comment.start_byte, comment.end_byte):
        reader.link(comment, *tag.span("name"), Want.TYPE if tag["generic"] else Want.DATA)
    for tag in _REFERENCE.finditer(reader.data, comment.start_byte, comment.end_byte):
        cls = reader.link(comment, *tag.span("type"), Want.TYPE) if tag["type"] else None
        if tag["member"]:
            _read_member(reader, comment, tag, cls)


def _read_member(reader: JvmReader, comment: Node, tag: re.Match[bytes], cls: Term) -> None:
    """The types that tell an overload are kept as the one type argument of its use."""
    member = reader.link(comment, *tag.span("member"), Want.ANY, cls)
    if tag["parameters"] is not None and isinstance(member, int):
        listed = _LISTED_TYPE.finditer(reader.data, *tag.span("parameters"))
        types = tuple(_parameter_type(reader, comment, parameter) for parameter in listed)
        reader.uses[member].type_arguments = (terms.Items(types),)


def _parameter_type(reader: JvmReader, comment: Node, parameter: re.Match[bytes]) -> Term:
    dimensions = parameter["rest"].count(b"[") + parameter["rest"].count(b"...")
    if parameter["type"] in _PRIMITIVES:
        return array_of(terms.Builtin(parameter["type"].decode()), dimensions)
    return array_of(reader.link(comment, *parameter.span("type"), Want.TYPE), dimensions)
