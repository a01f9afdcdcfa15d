"""Reads the code in the arguments and the bodies of macros, and the names in attributes, strings and comments.

The grammar leaves a macro's arguments as tokens. They are parsed again, as expressions or as a block. What is neither
is read token by token, which still tells `a.b(c)` and `a::b` from a bare name.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from tree_sitter import Node

from xreftui.languages.rust.notation import FROM_TOKENS, IS_STATIC_ITEM, Form, special
from xreftui.languages.rust.reading.expressions import ExpressionReader
from xreftui.model.reference import Kind, decode
from xreftui.syntax import terms
from xreftui.syntax.parsing import Parser
from xreftui.syntax.reader import child_of_type, children, field, nth, required
from xreftui.syntax.terms import Builtin, Term
from xreftui.syntax.tree import Definition, Link, Sort, Trait, Use, Want

# The macros that take a format string, by the first argument that can be it. Each of their arguments is an expression.
_FORMATTING = {
    0: "format format_args print println eprint eprintln panic unreachable unimplemented todo "
    "anyhow bail eyre format_err trace debug info warn error",
    1: "write writeln assert debug_assert ensure log",
    2: "assert_eq assert_ne debug_assert_eq debug_assert_ne",
}
_FORMAT_POSITIONS = {name: position for position, names in _FORMATTING.items() for name in names.split()}
_WITHOUT_FORMAT = ("vec", "dbg", "concat", "env", "option_env", "include", "include_str", "include_bytes", "try")
_WITHOUT_CODE = ("cfg", "stringify")
_INERT_ATTRIBUTES = re.compile("cfg|cfg_attr|allow|warn|deny|forbid|expect|repr|inline|doc|feature|deprecated|link")
_DEFINING = {
    "fn": Sort.FUNCTION,
    "struct": Sort.TYPE,
    "enum": Sort.TYPE,
    "trait": Sort.TYPE,
    "const": Sort.VARIABLE,
    "static": Sort.VARIABLE,
}
_STRINGS = ("string_literal", "raw_string_literal")
_MOST_PASSES = 16  # over the text of a file, by macros within one another; the rest is read as tokens
_MOST_RETRIES = 3  # how many brackets deep the parts of something that does not parse are still tried

_PLACEHOLDER = re.compile(rb"\\u\{\w*\}|\{\{|(\{[^{}]*\})")
_CAPTURE = re.compile(rb"(?<=\{)[^\W\d]\w*(?=\s*[:}])|[^\W\d]\w*(?=\$)")
_MARKER = re.compile(rb"(?m)^[ \t]*@\w+(?: \w+)?[ \t]*$")
_REPETITION = re.compile(rb"\$\s*\(")
_PATH = rb"(?:\w+@)?(?P<path>[^\W\d]\w*(?:::[^\W\d]\w*)*)(?:\(\)|!)?"
_DOC_LINKS = [
    re.compile(rb"(?<![\w\]])\[`?&?%s`?\](?![(\[:])" % _PATH),
    re.compile(rb"\](?:\(|\[|: +)`?%s`?(?:[)\]]|\s*$)" % _PATH),
]


class MacroReader(ExpressionReader):
    _retries = 0
    _reparsed = 0  # bytes

    def read_statements(self, node: Node) -> Term:
        """Those of a block, in the current scope."""
        raise NotImplementedError

    # Parsing again

    @cached_property
    def _shown(self) -> bytearray:
        """The text that the parser sees, in which bytes are replaced for the time of one parse."""
        return bytearray(self.disguised + b" " * 8)

    @cached_property
    def _reparser(self) -> Parser:
        return Parser(self.grammar, self._shown)  # type: ignore[arg-type]

    def _parse(self, before: bytes, start: int, end: int, after: bytes) -> Node | None:
        """The statement that the text between two offsets makes, with something on either side, errors and all."""
        first, last = start - len(before), end + len(after)
        self._reparsed += last - first
        if first < 0 or self._reparsed > _MOST_PASSES * len(self.data):
            return None
        saved = self._shown[first:start], self._shown[end:last]
        self._shown[first:start], self._shown[end:last] = before, after
        root = self._reparser.parse_part(first, last)
        self._shown[first:start], self._shown[end:last] = saved
        statements = children(root)
        is_whole = len(statements) == 1 and statements[0].type == "expression_statement" and not root.is_error
        return nth(statements[0], 0) if is_whole else None

    def _as_list(self, start: int, end: int) -> Node | None:
        listed = self._parse(b"[", start, end, b"];")
        return listed if listed and listed.type == "array_expression" and not listed.has_error else None

    def _as_block(self, tree: Node) -> Node | None:
        """Items are read even if the macro has words of its own among them, as long as the parser gets past those."""
        block = self._parse(b"{", tree.start_byte + 1, tree.end_byte - 1, b"}")
        if block is None or block.type != "block" or block.end_byte != tree.end_byte:
            return None
        has_items = any(child.type.endswith("_item") and child.type != "attribute_item" for child in children(block))
        return block if has_items or not block.has_error else None

    # Invocations

    def on_macro_invocation(self, node: Node) -> Term:
        macro, tree = self.path(required(node, "macro"), Want.MACRO), child_of_type(node, "token_tree")
        if tree is None or tree.child_count < 2:
            return macro
        name = self.uses[macro].name if isinstance(macro, int) else ""
        arguments = self._macro_arguments(name, tree)
        return self.call(macro, arguments)

    def _macro_arguments(self, name: str, tree: Node) -> Sequence[Term]:
        if name in _WITHOUT_CODE:
            return self._read_words(tree, Form.INERT if name == "cfg" else Form.PERHAPS)
        if name.endswith("matches") and self._read_matches(tree):
            return ()
        if name == "cfg_if":
            return self._read_branches(tree)
        is_known = name in _FORMAT_POSITIONS or name in _WITHOUT_FORMAT
        is_braced = tree.children[0].type == "{"
        if (is_known or not is_braced) and (listed := self._as_list(tree.start_byte + 1, tree.end_byte - 1)):
            return self._read_list(name, children(listed), is_known=is_known)
        first = len(self.definitions)
        self._read_tree(tree, name)
        self._wrap_statics(name, [item for item in self.definitions[first:] if item.scope == self.scope])
        return (terms.Spread(),)

    def _wrap_statics(self, macro: str, items: list[Definition]) -> None:
        """A macro that takes nothing but statics may well give them other types than those that are written."""
        if macro != "lazy_static" and all(
            item.sort is Sort.VARIABLE and item.traits & IS_STATIC_ITEM for item in items
        ):
            for static in items:
                static.type = Builtin("LocalKey", (static.type,)) if macro == "thread_local" else terms.Both(())

    def _read_list(self, macro: str, arguments: list[Node], *, is_known: bool) -> list[Term]:
        """Expressions. One that is a bare name may be any token to a macro that is not known."""
        strings = (argument for argument in arguments[_FORMAT_POSITIONS.get(macro, 0) :] if argument.type in _STRINGS)
        template = None if macro in _WITHOUT_FORMAT else next(strings, None)
        values: list[Term] = []
        labels: list[Node] = []
        for argument in arguments:
            label = field(argument, "left") if argument.type == "assignment_expression" else None
            if argument is template:
                values.append(None)
            elif label and label.type == "identifier" and template:
                labels.append(label)
                values.append(self.read(field(argument, "right")))
            elif argument.type in ("identifier", "scoped_identifier") and not is_known:
                values.append(self.path(argument, Want.ANY))
            else:
                values.append(self.read(argument))
        if template:
            self._read_template(template, labels, is_certain=is_known)
        return values

    def _read_matches(self, tree: Node) -> bool:
        """`matches!(value, pattern if guard)`."""
        pieces = list(_pieces(tree, (",",)))
        if len(pieces) != 2:
            return False
        value = self._as_list(pieces[0][0].start_byte, pieces[0][-1].end_byte)
        match = self._parse(b"match 0{", pieces[1][0].start_byte, pieces[1][-1].end_byte, b"=>0}")
        if value is None or match is None or match.has_error or not (arms := children(field(match, "body"))):
            return False
        matched = self.first_child(value)
        with self.block():
            self.read_guarded_pattern(field(arms[0], "pattern"), matched)
        return True

    def _read_branches(self, tree: Node) -> Sequence[Term]:
        """The items in all the branches of `cfg_if!` belong to the scope around it."""
        for branch in (child for child in tree.children if child.type == "token_tree"):
            if branch.children[0].type == "{":
                self._read_tree(branch)
            else:
                self._read_words(branch, Form.INERT)
        return ()

    def _read_tree(self, tree: Node, macro: str = "") -> Term:
        """As a block if it is one, and else piece by piece."""
        self._hide_markers(tree)
        may_parse = self._retries < _MOST_RETRIES and tree.child_count > 2
        if may_parse and (block := self._as_block(tree)):
            return self.read_statements(block)
        self._retries += 1
        for piece in _pieces(tree, (",", ";", "=>")):
            is_tried = may_parse and len(piece) > 1 and not any(token.type == ":" for token in piece)
            if is_tried and (listed := self._as_list(piece[0].start_byte, piece[-1].end_byte)):
                self._read_list(macro, children(listed), is_known=False)
            else:
                self._read_tokens(piece, macro)
        self._retries -= 1
        return None

    def _hide_markers(self, tree: Node) -> None:
        """A line such as `@section methods` can only be meant for the macro."""
        for marker in _MARKER.finditer(self.data, tree.start_byte, tree.end_byte) if not self._retries else ():
            self._shown[marker.start() : marker.end()] = b" " * len(marker[0])

    def on_token_tree(self, node: Node) -> Term:
        self._read_tree(node)
        return None

    on_token_repetition = on_token_tree

    def _read_tokens(self, tokens: list[Node], macro: str) -> None:
        chain: Term = None  # the value of the tokens so far, if they end in a path, a member or a call
        generics: list[Term] = []  # what stands before each open `<`
        before = ""
        for position, token in enumerate(tokens):
            kind = token.type
            if kind == "identifier" and self._is_being_defined(token, before):
                self.define(token, _DEFINING[before], traits=FROM_TOKENS | Trait.EXPORTED | Trait.STATIC)
            elif kind in ("identifier", "self", "super", "crate", "metavariable") and before not in ("'", "$"):
                chain = self._read_word(token, chain, before, tokens[position + 1 : position + 3])
            elif kind in _STRINGS and macro not in _WITHOUT_FORMAT:
                self._read_template(token, [], is_certain=macro in _FORMAT_POSITIONS)
            elif kind == "<":
                generics.append(chain)
            elif kind in (">", ">>"):
                chain = generics[-len(kind)] if len(generics) >= len(kind) else None
                del generics[-len(kind) :]
            elif kind not in (".", "::", "!", "identifier"):
                self.read(token)
                is_call = kind == "token_tree" and (before == "!" or token.children[0].type == "(")
                is_named = isinstance(chain, int) and before in ("identifier", "!", ">", ">>")
                chain = self.call(chain, [terms.Spread()]) if is_call and is_named else None
            before = kind

    def _is_being_defined(self, name: Node, keyword: str) -> bool:
        return keyword in _DEFINING and not self.data.endswith((b"'static ", b"*const "), 0, name.start_byte)

    def _read_word(self, word: Node, chain: Term, before: str, following: list[Node]) -> Term:
        after = [token.children[0].type if token.type == "token_tree" else token.type for token in following] + ["", ""]
        if before == ".":
            return self.member(chain, word, Want.FUNCTION if after[0] in ("(", "::") else Want.DATA)
        is_macro = after[0] == "!" and after[1] in ("(", "[", "{")
        want = Want.MACRO if is_macro else Want.TYPE if after[0] == "::" else Want.ANY
        if before == "::":
            return self.next_segment(chain, word, want)
        if word.type == "self" and after[0] != "::":
            return self.use(word)
        term = self.first_segment(word, want)
        if isinstance(term, int) and after[0] in (":", "="):  # more likely a key than a variable
            self.uses[term].receiver = special(Form.PERHAPS)
        return term

    # Definitions

    def read_rules(self, definition: Node) -> Term:
        """What each rule of a `macro_rules!` expands to, as if every repetition in it ran once."""
        name, values = self.text(required(definition, "name")), []
        for rule in children(definition):
            if rule.type != "macro_rule" or (expansion := field(rule, "right")) is None:
                continue
            for literal in _descendants(field(rule, "left"), (*_STRINGS, "char_literal")):
                self.string(literal)
            if _REPETITION.search(self.data, expansion.start_byte, expansion.end_byte):
                for repetition in _descendants(expansion, ("token_repetition",)):
                    self._hide_repetition(repetition)
            with self.block():
                value = self._read_tree(expansion)
            handed_to = self.uses[value].name if isinstance(value, int) and self.uses[value].want is Want.MACRO else ""
            values += [] if handed_to in (name, "compile_error") else [value]
        return terms.Either(tuple(values))

    def _hide_repetition(self, repetition: Node) -> None:
        """Of `$( a ),*` only `a ,` is left."""
        opening, closing = child_of_type(repetition, "("), child_of_type(repetition, ")")
        if opening and closing:
            for offset in (repetition.start_byte, opening.start_byte, closing.start_byte, repetition.end_byte - 1):
                self._shown[offset] = ord(" ")

    # Attributes

    def on_attribute_item(self, node: Node) -> Term:
        self.read_attribute(node)
        return None

    on_inner_attribute_item = on_attribute_item

    def read_attribute(self, item: Node) -> list[Term]:
        """The uses of the macros that it names: its own, and those that it derives."""
        attribute = child_of_type(item, "attribute")
        if attribute is None or not attribute.named_child_count:
            return []
        macro, tree = self.path(nth(attribute, 0), Want.MACRO), field(attribute, "arguments")
        name = self.uses[macro].name if isinstance(macro, int) else ""
        if isinstance(macro, int) and self.uses[macro].link is Link.NONE:
            self.uses[macro].receiver = special(Form.INERT)  # no `macro_rules!` is an attribute
        self.read(field(attribute, "value"))
        if tree is None:
            return [macro]
        first = len(self.uses)
        self._read_words(tree, Form.INERT if name == "derive" or _INERT_ATTRIBUTES.fullmatch(name) else Form.PERHAPS)
        is_deriving = any(use.name == "derive" for use in self.uses[first - 1 :])
        return [macro, *range(first, len(self.uses))] if is_deriving else [macro]

    def _read_words(self, tree: Node, form: Form) -> Sequence[Term]:
        """Tokens that are not known to be code. A placeholder in a string among them may name a field."""
        chain: Term = None
        for token in _descendants(tree, ("identifier", "self", "super", "crate", "char_literal", *_STRINGS)):
            if token.type in _STRINGS and form is Form.PERHAPS:
                for at in self._read_template(token, [], is_certain=False):
                    self.uses[at].link, self.uses[at].receiver, self.uses[at].want = Link.MEMBER, None, Want.DATA
            elif token.type in (*_STRINGS, "char_literal"):
                self.string(token)
            elif form is Form.PERHAPS and self.data.endswith(b"::", 0, token.start_byte):
                chain = self.next_segment(chain, token, Want.ANY)
            elif form is Form.PERHAPS and self.data.endswith(b".", 0, token.start_byte):
                chain = self.member(None, token, Want.ANY)
            elif isinstance(chain := self.first_segment(token, Want.ANY), int):
                is_key = re.match(rb"\s*=[^=]", self.data[token.end_byte : token.end_byte + 4])
                self.uses[chain].receiver = special(Form.INERT if is_key else form)
        return ()

    # Names in strings and comments

    def _read_template(self, string: Node, labels: list[Node], *, is_certain: bool) -> list[int]:
        """A format string. `labels` are the names of the arguments that follow it, which hide variables in it."""
        placeholders = _PLACEHOLDER.finditer(self.data, string.start_byte, string.end_byte)
        names = [name for held in placeholders if held[1] for name in _CAPTURE.finditer(self.data, *held.span())]
        start, captures = string.start_byte, []
        for name in names:
            self.literals.append((start, name.start(), Kind.STRING))
            start = name.end()
        self.literals.append((start, string.end_byte, Kind.STRING))
        if not (names or labels):
            return []
        with self.block():
            for label in labels:
                self.variable(label, string.start_byte)
            for name in names:
                captures.append(self._use_at(name, Want.VALUE))
                self.uses[-1].receiver = None if is_certain else special(Form.PERHAPS)
        return captures

    def _use_at(self, name: re.Match[bytes], want: Want) -> int:
        self.uses.append(Use(decode(name[0]), self.scope, name.start(), holder=self.holder, want=want))
        return len(self.uses) - 1

    def read_links(self, comment: Node, own_type: Term) -> None:
        """The paths that a doc comment links to: [`a::b`], `[text](a::b)` and `[text]: a::b`."""
        start, end = comment.start_byte, comment.end_byte
        if self.data.find(b"]", start, end) < 0 or field(comment, "doc") is None:
            return
        for link in (link for pattern in _DOC_LINKS for link in pattern.finditer(self.data, start, end)):
            chain: Term = None
            for word in re.compile(rb"\w+").finditer(self.data, *link.span("path")):
                if word[0] == b"Self":
                    chain = special(Form.TYPE, own_type)
                elif word[0] in (b"self", b"super", b"crate"):
                    outer = f"{chain.spelling}::" if isinstance(chain, terms.ModuleNamed) else ""
                    chain = terms.ModuleNamed(outer + decode(word[0]), self.scope)
                else:
                    at = self._use_at(word, Want.ANY if word.end() == link.end("path") else Want.TYPE)
                    use = self.uses[at]
                    use.kind, use.link, use.receiver = Kind.COMMENT, Link.NONE if chain is None else Link.SCOPE, chain
                    chain = at


def _pieces(tree: Node, separators: tuple[str, ...]) -> Iterator[list[Node]]:
    """The tokens within its brackets, split."""
    piece: list[Node] = []
    for token in tree.children[1:-1]:
        if token.type not in separators and not token.is_extra:
            piece.append(token)
        elif piece and not token.is_extra:
            yield piece
            piece = []
    if piece:
        yield piece


def _descendants(node: Node | None, kinds: tuple[str, ...]) -> Iterator[Node]:
    """In order."""
    pending = node.named_children[::-1] if node else []
    while pending:
        if (inner := pending.pop()).type in kinds:
            yield inner
        pending += reversed(inner.named_children)
