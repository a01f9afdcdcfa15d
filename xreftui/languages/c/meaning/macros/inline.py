"""What an invocation in an expression gives, and what it does with its arguments."""

from enum import Flag, auto
from functools import cache

from xreftui.languages.c.lowering.expressions import NAME, Parser
from xreftui.languages.c.lowering.records import Named
from xreftui.languages.c.lowering.tokens import Tokens, is_name, spelled
from xreftui.languages.c.lowering.types import QUALIFIERS, SCALAR_WORDS, TYPE_OF, Names
from xreftui.languages.c.meaning.macros.expansion import Extent, Token
from xreftui.languages.c.meaning.macros.invocations import invocation_at
from xreftui.languages.c.meaning.macros.library import ANYWHERE, Library, tokens_in
from xreftui.languages.c.meaning.written import is_cpp, lowered, use_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import File
from xreftui.semantics.values import UNKNOWN, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Flow, Link

_WRITING = frozenset(("=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "++", "--"))
_VARIANTS_TRIED = 3  # for a type, which all of them have to agree on
_PLACEHOLDERS = 12  # the arguments that a variadic macro is tried with


class Effect(Flag):
    """What a macro does with an argument, in any of its variants."""

    NONE = 0
    KEPT = auto()  # it stands in the expansion as it is
    CONSUMED = auto()  # it becomes a part of a name, or a string
    MEMBER = auto()  # it follows a `.` or a `->`
    CALLED = auto()
    WRITTEN = auto()
    ADDRESSED = auto()
    STORED = auto()  # it is assigned to something


class Inline:
    def __init__(self, semantics: Semantics, library: Library) -> None:
        self._semantics, self._library = semantics, library
        self._effects = cache(self._effects_of)

    def value(self, file: File, at: int) -> Value:
        """Of the invocation whose name is a use."""
        for spliced in self._spliced(file, at):
            value = self._semantics.value_of(file, spliced.whole())
            if not isinstance(value, Unknown):
                return value
        return UNKNOWN

    def as_member(self, file: File, at: int) -> int | None:
        """The use in the expansion, with its receiver, of an argument that is the name of a member."""
        use = use_of(file, at)
        made = (spliced.member_from(use.offset) for spliced in self._spliced(file, use.target))
        return next((member for member in made if member is not None), None)

    def members_in_body(self, file: File, at: int, name: str) -> list[int]:
        """The uses in an invocation's expansion of the members of a name that no argument spells."""
        return [member for spliced in self._spliced(file, at) for member in spliced.members_named(name)]

    def stored_in(self, file: File, at: int) -> int | None:
        """The use in the expansion of what an argument is assigned to."""
        use = use_of(file, at)
        made = (spliced.assigned_from(use.offset) for spliced in self._spliced(file, use.target))
        return next((target for target in made if target is not None), None)

    def _spliced(self, file: File, at: int) -> list["_Spliced"]:
        use = use_of(file, at)
        if (invocation := invocation_at(file, use.offset, use.scope)) is None:
            return []
        tokens = tokens_in(file, invocation.start, invocation.end if use.arguments is not None else use.end)
        variants = self._library.expanded(file, tokens, Extent.ALL, most=_VARIANTS_TRIED)
        return [_Spliced(file, use, (at, number), variant) for number, variant in enumerate(variants)]

    def effect_on(self, file: File, at: int) -> Effect:
        """Of the macro, if any, that is given the chain which ends at a use."""
        use = use_of(file, at)
        if use.flow is not Flow.PASSED or use.target == NOWHERE:
            return Effect.NONE
        call = use_of(file, use.target)
        if is_cpp(file) and not (
            call.name.isupper() or call.name == "offsetof"
        ):  # which spares a search for each method
            return Effect.NONE
        if call.link is not Link.NONE or call.is_local or not self._library.is_invocation(file, call.name):
            return Effect.NONE
        macros = self._library.macros(file, call.name)
        effects = self._effects(macros[0].file if macros else file, call.name, len(call.arguments or ()))
        if len(set(effects)) == 1:
            return effects[0]
        position = use.parser.tokens.position_of(use.token)[1]
        return effects[position] if position < len(effects) else Effect.NONE

    def is_called(self, file: File, at: int) -> bool:
        """A local is not followed, and a name in capitals is no function. The index knows only macros in capitals to
        call a member."""
        use = use_of(file, at)
        if use.is_local or use.name.isupper() or use.flow is not Flow.PASSED or use.target == NOWHERE:
            return False
        is_likely = use.link is not Link.MEMBER or use_of(file, use.target).name.isupper()
        return is_likely and Effect.CALLED in self.effect_on(file, at)

    def pasted_from(self, file: File, at: int) -> list[str]:
        """The names that a macro makes of an argument."""
        use = use_of(file, at)
        if Effect.CONSUMED not in self.effect_on(file, at):
            return []
        if (invocation := invocation_at(file, file.uses[use.target].offset, use.scope)) is None:
            return []
        name, *rest = tokens_in(file, invocation.start, invocation.end)
        variants = self._library.expanded(file, [name._replace(origin=ANYWHERE), *rest], Extent.ARGUMENTS)
        return [spelled(t.text) for variant in variants for t in variant if t.is_pasted and use.offset in t.pieces]

    def _effects_of(self, file: File, name: str, count: int) -> list[Effect]:
        """It is expanded once, with a placeholder for each argument, whose origin is its position."""
        count = min(count, _PLACEHOLDERS)
        arguments = [token for position in range(count) for token in (Token(f"${position}", position), Token(","))]
        invocation = [Token(name, ANYWHERE), Token("("), *arguments[:-1], Token(")")]
        effects = [Effect.NONE] * count
        for variant in self._library.expanded(file, invocation, Extent.ARGUMENTS):
            tokens = _tokens_of(variant, has_templates=False)
            for at, token in enumerate(variant, tokens.first):
                if 0 <= token.origin < count:
                    effects[token.origin] |= _effect_at(tokens, at)
                for piece in (piece for piece in token.pieces if piece < count):
                    effects[piece] |= Effect.CONSUMED
        return effects


def _tokens_of(expanded: list[Token], *, has_templates: bool) -> Tokens:
    """One for each of the expansion's. A literal is cut down to its quote, and anything odd to a sign."""
    words = (token.text[-1] if token.text[-1] in "\"'" else token.text for token in expanded)
    return Tokens(" ".join(word if Tokens.is_one(word) else "@" for word in words), has_templates=has_templates)


def _effect_at(tokens: Tokens, at: int) -> Effect:
    """By what stands around it. `*(T *)&(x) = 1` writes `x`, and `(x).part = 1` does too."""
    words, start, end = tokens.words, at, at
    effect = Effect.KEPT | (Effect.MEMBER if words[at - 1] in (".", "->") else Effect.NONE)
    is_address = is_part = False
    while True:
        is_bracketed = words[start - 1] == "(" and tokens.partner[start - 1] == end + 1
        if is_bracketed and (not is_name(words[start - 2]) or words[start - 2] in ("return", "else")):
            start, end = start - 1, end + 1
        elif words[end + 1] == "." and not is_address:
            end, is_part = end + 2, True
        elif words[end + 1] in ("->", "["):
            return effect
        elif words[end + 1] == "(":
            return effect if is_part else effect | Effect.CALLED
        elif words[start - 1] == "&" and not is_address and _is_prefix(tokens, start - 1):
            start, is_address = start - 1, True
        elif is_address and words[start - 2 : start] == ["*", ")"]:
            start = tokens.partner[start - 1]
        elif is_address and words[start - 1] == "*":
            start, is_address = start - 1, False
        else:
            break
    if is_address:
        return effect | Effect.ADDRESSED
    if words[start - 1] == "=" and words[end + 1] in (";", ")", ",", "}") and not is_part:
        effect |= Effect.STORED
    is_written = (words[end + 1] in _WRITING and words[start - 1] != "*") or words[start - 1] in ("++", "--")
    return effect | Effect.WRITTEN if is_written else effect


def _is_prefix(tokens: Tokens, at: int) -> bool:
    before = tokens.words[at - 1]
    return tokens.words[at - 2] == "*" if before == ")" else not (before[0].isalnum() or before[0] in "_$]")


class _SplicedParser(Parser):
    """An expansion may be an initialiser, or some of the items of one."""

    def __init__(self, tokens: Tokens, names: Names, invocation: Named) -> None:
        super().__init__(tokens, names, invocation.scope)
        self._invocation = invocation

    def initialised_by(self, brace: int) -> Term:
        if brace > self.tokens.first:
            return super().initialised_by(brace)
        outer, start = self._invocation.parser, self._invocation.token
        if brace == self.tokens.first:
            return outer.initialised_at(start)
        return outer.initialised_by(outer.tokens.position_of(start)[0])


class _Spliced:
    """An expansion, parsed in the place of its invocation. What the macro's body names becomes uses of the file."""

    def __init__(self, file: File, invocation: Named, key: tuple[int, int], expanded: list[Token]) -> None:
        self._syntax, self._invocation, self._key = lowered(file), invocation, key
        self._has_operators = is_cpp(file)
        self._tokens = _tokens_of(expanded, has_templates=self._has_operators)
        self._origins = dict(enumerate((token.origin for token in expanded), self._tokens.first))
        self._parser = _SplicedParser(self._tokens, self, invocation)

    def whole(self) -> Term:
        return self._parser.expression(self._tokens.first, self._tokens.last)

    def member_from(self, offset: int) -> int | None:
        places = (at for at, origin in self._origins.items() if origin == offset)
        return next((self._use(at) for at in places if self._tokens.words[at - 1] in (".", "->")), None)

    def members_named(self, name: str) -> list[int]:
        words = self._tokens.words
        places = (at for at, origin in self._origins.items() if origin < 0 and words[at] == name)
        return [self._use(at) for at in places if words[at - 1] in (".", "->")]

    def assigned_from(self, offset: int) -> int | None:
        words = self._tokens.words
        for at in (at for at, origin in self._origins.items() if origin == offset):
            sign = next(back for back in range(at - 1, 0, -1) if words[back] not in ("(", "&"))
            target = next(back for back in range(sign - 1, 0, -1) if words[back] != ")")
            if words[sign] == "=" and self._parser.is_plain_name(target):
                return self._use(target)
        return None

    def type_name(self, name: str, offset: int, scope: int, qualifier: Term) -> Term:
        origin = self._origins.get(self._tokens.at(offset), -1)
        return self._syntax.type_name(name, origin if origin >= 0 else self._invocation.offset, scope, qualifier)

    def introduces_local(self, offset: int) -> bool:
        return False

    def declared_at(self, offset: int) -> Term:
        return None

    def value_name(self, offset: int) -> Term:
        at, words = self._tokens.at(offset), self._tokens.words
        is_linked = words[at - 1] in (".", "->", "::")
        if words[at] == "this" and self._has_operators:
            return None
        if not is_linked and words[at + 1] != "(" and (local := self._local(at)) is not None:
            return local
        if self._origins.get(at, -1) >= 0 and not is_linked and words[at + 1] != "(":
            return self._syntax.value_name(self._origins[at])
        return terms.Special(NAME, (self._use(at),))

    def _local(self, at: int) -> Term:
        """A variable that the expansion declares for itself."""
        words, parser = self._tokens.words, self._parser
        first = words.index(words[at])
        before = next((back for back in self._tokens.backward(first) if words[back] not in ("*", *QUALIFIERS)), 0)
        is_typed = words[before] == ")" and words[self._tokens.partner[before] - 1] in TYPE_OF
        is_declared = (
            is_typed or words[before] in SCALAR_WORDS or parser.is_plain_name(before) or words[before] == "auto"
        )
        if first == at or words[first + 1] not in ("=", ";") or not is_declared or parser.is_too_deep:
            return None
        parser.depth += 1
        declared = parser.declared(first, "" if is_typed or "auto" in words[before] else words[before])
        value = parser.initialiser_of(first) if declared is None else terms.New(declared)
        parser.depth -= 1
        return value

    def _use(self, at: int) -> int:
        def make(_: int) -> Named:
            invocation, parser, words = self._invocation, self._parser, self._tokens.words
            use = Named(spelled(words[at]), invocation.scope, invocation.offset, invocation.line, invocation.column)
            use.holder, use.is_spelled = invocation.holder, False
            parser.depth += 1
            if words[at - 1] in (".", "->"):
                use.link, use.receiver = Link.MEMBER, parser.receiver_of(at, has_operators=self._has_operators)
            elif words[at - 1] == "::":
                use.link, use.receiver = Link.SCOPE, parser.qualifier_of(at)
            opener = self._tokens.partner[at + 1] + 1 if words[at + 1] == "<" else at + 1
            if words[opener] == "(":
                use.arguments = tuple(parser.expression(*span) for span in self._tokens.items(opener))
                use.type_arguments = parser.type_arguments(at + 1) if opener > at + 1 else ()
            parser.depth -= 1
            return use.adopt(self._syntax)

        return self._syntax.uses.add((self._key, at), make)
