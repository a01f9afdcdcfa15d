"""What the readers of both languages do alike, and the traits and terms that they hand to the rules."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from tree_sitter import Node

from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.reader import Reader
from xreftui.syntax.terms import Builtin, Special, Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Trait, Want

PACKAGE_PRIVATE = Trait.SPARE
PROTECTED = Trait.SPARE << 1
COMPONENT = Trait.SPARE << 2  # one of the field, the accessor and the parameter that a single name declares
GIVES_NOTHING = Trait.SPARE << 3  # a lambda whose body can end without a value
GIVES_VALUE = Trait.SPARE << 4  # a lambda whose body cannot stand as a statement
OBJECT = Trait.SPARE << 5  # a class whose name also means its only object
COMPANION = Trait.SPARE << 6
MULTIPLATFORM = Trait.SPARE << 8  # `expect` or `actual`
INTERNAL = Trait.SPARE << 12  # only its own module may name it
OPERATOR = Trait.SPARE << 13
IMPLICIT_IT = Trait.SPARE << 7  # a lambda that lists no parameters, and so has `it` or none

ARRAY = "$Array"  # the class in the prelude
NAME = rb"[\w$\x80-\xff]+"
PATH = rb"%s(?:\.%s)*" % (NAME, NAME)
_AFTER_SPACE = re.compile(rb"(?:\s|//.*)*")


def array_of(element: Term, dimensions: int = 1) -> Term:
    for _ in range(min(dimensions, 8)):
        element = Builtin(ARRAY, (element,))
    return element if dimensions <= 8 else None


def element_of(container: Term) -> Term:
    """Of an array, or of anything that a loop can run over."""
    return Special("element", (container,))


def wildcard(generic: Term, position: int) -> Term:
    """A type argument that is left open is known to be within the bounds of its parameter."""
    return terms.Item(Special("type parameters", (generic,)), position)


class JvmReader(Reader):
    comments = "line_comment block_comment"
    has_target_typing = True
    parentheses = "parenthesized_expression"

    def note_comments(self, root: Node) -> None:
        super().note_comments(root)
        blocks = self.find(root, "block_comment") if b"/**" in self.data else ()
        docs = (comment for comment in blocks if self.data.startswith(b"/**", comment.start_byte))
        following = ((_AFTER_SPACE.match(self.data, doc.end_byte), doc) for doc in docs)
        self._doc_comments = {gap.end(): doc for gap, doc in following if gap}

    @contextmanager
    def header(self) -> Iterator[None]:
        """Read the bounds and bases of the class that the reader is in, which do not see its members."""
        first, body = len(self.uses), self.scope
        yield
        generic = self.definitions[self.scopes[body].owner].type_parameters
        names = {self.definitions[at].name for at in generic}
        for use in self.uses[first:]:
            if use.scope == body and use.kind is not Kind.DERIVED and use.name not in names:
                use.scope = self.scopes[body].parent

    def expect(self, value: Term, type: Term) -> None:
        """Each branch of a conditional is given as the type that the whole is."""
        for branch in value.operands if isinstance(value, Special) and value.name == "choice" else ():
            self.expect(branch, type)
        if isinstance(value, int) and self.uses[value].want is Want.ANY:  # a reference to a function or a property
            self.uses[value].expected = type
            return
        super().expect(value, type)

    def returns(self, value: Term) -> None:
        """What a lambda returns is given as the result of the type that the lambda is."""
        super().returns(value)
        if self.function != NOWHERE and self.definitions[self.function].type is None:
            self.expect(value, Special("expected result", (terms.Defined(self.function),)))

    def qualified(self, names: Sequence[Node], want: Want) -> Term:
        """A path from the root of all packages, as in an import. `want` is for its last name."""
        chain: Term = terms.Root()
        for name in names:
            chain = self.member(chain, name, want if name is names[-1] else Want.TYPE, link=Link.SCOPE)
        return chain

    def constructs(self, place: Node, word: str, cls: Term, arguments: Sequence[Term]) -> Term:
        """A call of a constructor that does not name its class. `word` need not stand at that place."""
        return self.call(self.member(cls, place, link=Link.CONSTRUCTOR, spelling=word), arguments)

    # Doc comments

    def doc_comment_before(self, offset: int) -> Node | None:
        """That of the declaration which starts there. It is given once."""
        return self._doc_comments.pop(offset, None)

    def link(self, comment: Node, start: int, end: int, want: Want, receiver: Term = None) -> Term:
        """A path in a doc comment."""
        first, path = len(self.uses), self.path_in(comment, start, end, want, receiver)
        for use in self.uses[first:]:
            use.kind, use.access = Kind.COMMENT, Access.NONE
        return path

    def path_in(self, node: Node, start: int, end: int, want: Want, receiver: Term = None) -> Term:
        """The names between two offsets in or after a node, each a member of the one before. `want` is the last's."""
        for name in re.compile(NAME).finditer(self.data, start, end):
            own_want = want if name.end() == end else Want.TYPE
            at = self.use(node, own_want, spelling=decode(name[0]), skip=name.start() - node.start_byte)
            if receiver is not None:
                self.uses[at].link, self.uses[at].receiver = Link.SCOPE, receiver
            receiver = at
        return receiver
