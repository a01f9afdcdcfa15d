"""Reads patterns: the variables that they bind, and which part of the matched value each one gets."""

from tree_sitter import Node

from xreftui.languages.rust.notation import Form, borrow, special
from xreftui.languages.rust.reading.types import TypeReader
from xreftui.syntax import terms
from xreftui.syntax.reader import child_of_type, children, field
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Want

_DEEPEST = 12  # patterns within one another; the type of what lies deeper is unknown
_SAME_VALUE = ("mut_pattern", "or_pattern", "captured_pattern")
_Parts = list[tuple[Node, Term]]  # inner patterns, each with the value that it matches


class PatternReader(TypeReader):
    def bind(self, pattern: Node | None, value: Term, visible_from: int) -> None:
        """Define the variables of a pattern in the current scope."""
        pending = [(pattern, self.shared(value, pattern), 0)] if pattern else []
        for node, matched, depth in pending:
            if node.type in ("identifier", "shorthand_field_identifier") and not self.is_constant(node):
                self.variable(node, visible_from, value=matched)
            else:
                parts = self._parts(node, matched if depth < _DEEPEST else None)
                pending += [(inner, part, depth + 1) for inner, part in parts]

    def variable(self, name: Node, visible_from: int, *, type: Term = None, value: Term = None) -> int:
        skip = self.raw_prefix(name)
        return self.define(name, Sort.VARIABLE, type=type, value=value, visible_from=visible_from, skip=skip)

    def shared(self, value: Term, place: Node) -> Term:
        """A short term for a value that several patterns take apart."""
        if value is None or isinstance(value, int | terms.Defined):
            return value
        at = self.anonymous(place, Sort.VARIABLE)
        self.definitions[at].value = value
        return terms.Defined(at)

    def is_constant(self, name: Node) -> bool:
        """The compiler warns of a variable with a capital, and of a constant or a variant without one."""
        return name.type == "identifier" and self.data[name.start_byte : name.start_byte + 1].isupper()

    def _parts(self, node: Node, matched: Term) -> _Parts:
        inner = [child for child in children(node) if child.type != "mutable_specifier"]
        match node.type:
            case kind if kind in _SAME_VALUE:
                return [(child, matched) for child in inner]
            case "ref_pattern":
                return [(child, borrow(matched)) for child in inner]
            case "reference_pattern":
                return [(child, special(Form.DEREF, matched)) for child in inner]
            case "tuple_pattern" if len(inner) == 1 and not child_of_type(node, ","):
                return [(inner[0], matched)]
            case "tuple_pattern":
                return self._by_position(node, matched, None)
            case "tuple_struct_pattern":
                return self._by_position(node, matched, self.path(field(node, "type"), Want.VALUE))
            case "struct_pattern":
                return self._by_name(node, matched, self.path(field(node, "type"), Want.TYPE))
            case "slice_pattern":
                return [(child, matched if _is_rest(child) else special(Form.ELEMENT, matched)) for child in inner]
        self.read(node)
        return []

    def _by_position(self, node: Node, matched: Term, path: Term) -> _Parts:
        """Those after a `..` are counted from the end."""
        written = [child for child in node.children if child.type == "_" or (child.is_named and not child.is_extra)]
        items = written[1:] if node.type == "tuple_struct_pattern" else written
        rest = next((at for at, item in enumerate(items) if item.type == "remaining_field_pattern"), len(items))
        positions = (at if at < rest else at - len(items) for at in range(len(items)))
        return [
            (item, special(Form.PART, terms.Field(matched, str(position)), path))
            for item, position in zip(items, positions, strict=True)
        ]

    def _by_name(self, node: Node, matched: Term, path: Term) -> _Parts:
        parts: _Parts = []
        for written in children(node)[1:]:
            if (name := field(written, "name")) is None:
                self.read(written)
                continue
            key = self.member(special(Form.FIELDS, path), name, Want.DATA)
            part: Term = special(Form.PART, terms.Field(matched, self.uses[key].name), path)
            is_shorthand = name.type == "shorthand_field_identifier"
            if inner := name if is_shorthand else field(written, "pattern"):
                parts.append((inner, borrow(part) if child_of_type(written, "ref") else part))
        return parts


def _is_rest(pattern: Node) -> bool:
    """`rest @ ..`"""
    return child_of_type(pattern, "remaining_field_pattern") is not None and pattern.type == "captured_pattern"
