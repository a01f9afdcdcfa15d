"""The `Syntax` of a C or C++ file."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import cast

from xreftui.languages.c.lowering.columns import LOCALS, MADE, Columns, Lazy
from xreftui.languages.c.lowering.constructions import construction_at
from xreftui.languages.c.lowering.expressions import CASTS, NAME
from xreftui.languages.c.lowering.heads import Head
from xreftui.languages.c.lowering.records import Declared, Named, Source, Used, Using, declared, local_definition
from xreftui.languages.c.lowering.tokens import spelled
from xreftui.languages.c.reading.shapes import Local
from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.facts import MANY, Facts, has_body
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Definition, Flow, Link, Scope, Sort, Trait, Use, Want

_KINDS, _ACCESSES, _FLOWS = list(Kind), list(Access), list(Flow)
_LINKS = [Link.MEMBER if link is Link.SELF else link for link in Link]
_USING = re.compile(r"using(?<![\w$]using)\s++(namespace\s)?([^;={}]*?)([\w$\x80-\xff]++)\s*+([;=])")
_MOST_SHADOWS = 16  # locals of one name, out of scope, that are passed over to find one in scope


class Lowered(Source):
    def __init__(self, path: str, facts: Facts, text: Callable[[], bytes]) -> None:
        self.columns = Columns(path, facts, text)
        self.definitions = Lazy(len(facts.definitions) + 1, self._definition)
        self.uses = Lazy(len(facts.uses), self._use)
        self.scopes = Lazy(len(facts.definitions) + 1, self._scope)
        self.deep = cast(list[Term], Lazy(0, self._argument))
        self.loops, self.narrowings = [], []
        self.has_expansions = False  # which have its lines, and so hold only until it is edited
        self._heads: dict[int, Head] = {}

    # The records

    def _definition(self, at: int) -> Definition:
        if at == 0:
            return Definition("", Sort.MODULE, NOWHERE, 0, 1, traits=Trait.UNSPELLED, body=0)
        return declared(self, at) if at < LOCALS else local_definition(self, at - LOCALS)

    def _scope(self, at: int) -> Scope:
        return Scope(self.definitions[at].scope, at)

    def _use(self, at: int) -> Use:
        columns = self.columns
        number, line, column, kind, holder, access, count, link, _, _, local, flow, target = columns.facts.uses.item(at)
        name = columns.facts.text(number)
        holder = columns.holder(holder, line, column) or NOWHERE
        use = Used(name, 0, 0, line, column, holder, link=_LINKS[link], kind=_KINDS[kind], access=_ACCESSES[access])
        use.source, use.at, use.is_local, use.flow = self, at, bool(local), _FLOWS[flow]
        if use.kind is Kind.CALL and name in CASTS:
            use.kind = Kind.REFERENCE
        elif use.kind is Kind.CALL:
            arguments = [terms.Deep(at * MANY + position) for position in range(count)]
            use.arguments = (*arguments, terms.Spread()) if count == MANY else tuple(arguments)
        if target and columns.introduces(at - target):
            use.initialises = LOCALS + at - target if use.flow is Flow.STORED else NOWHERE
        elif target:
            use.target = at - target
        elif use.flow is Flow.NONE and not link and holder > 0 and columns.row(holder).sort is Sort.VARIABLE:
            use.flow, use.initialises = Flow.STORED, holder
        return use

    def _argument(self, number: int) -> Term:
        """Arguments are numbered by their call and their position."""
        call = self.used(number // MANY)
        spans = call.parser.tokens.items(call.argument_list)
        return call.parser.expression(*spans[number % MANY]) if number % MANY < len(spans) else None

    def used(self, at: int) -> Used:
        return cast(Used, self.uses[at])

    def head(self, at: int) -> Head:
        if at not in self._heads:
            definition = cast(Declared, self.definitions[at])
            scope = definition.scope if definition.body == NOWHERE else at
            self._heads[at] = Head(definition.row, self.columns.head_tokens(at), definition.offset, self, scope)
        return self._heads[at]

    # The names that a parser meets

    def type_name(self, name: str, offset: int, scope: int, qualifier: Term) -> Term:
        at = self.columns.use_at(offset) if qualifier is None and scope else None
        if at is not None and not self.columns.introduces(at) and (use := self.used(at)).name == name:
            if self.parameter_of_macro(use) or use.is_pasted:
                return None
            local = self.local(use) if use.is_local else None
            if local and self.definitions[local].sort is Sort.VARIABLE:  # a typedef in a function
                return terms.TypeOf(terms.Defined(local))

        def make(_: int) -> Use:
            link = Link.NONE if qualifier is None else Link.SCOPE
            place = self.columns.text.place(offset)
            return Named(name, scope, offset, *place, want=Want.TYPE, link=link, receiver=qualifier).adopt(self)

        return self.uses.add((name, offset, scope), make)

    def value_name(self, offset: int) -> Term:
        if (at := self.columns.use_at(offset)) is None:
            return None
        if self.columns.introduces(at):
            return terms.Defined(LOCALS + at)
        use = self.used(at)
        is_plain = use.is_local or (use.link is Link.MEMBER and use.arguments is None)
        return at if is_plain else terms.Special(NAME, (at,))

    def introduces_local(self, offset: int) -> bool:
        return (at := self.columns.use_at(offset)) is not None and self.columns.introduces(at)

    def declared_at(self, offset: int) -> Term:
        if self.introduces_local(offset):
            return self.value_name(offset)
        at = self.columns.definition_at(offset)
        return terms.Defined(at) if at and self.columns.row(at).sort in (Sort.VARIABLE, Sort.FIELD) else None

    # Look-ups

    def defining(self, name: str) -> Sequence[int]:
        defined, introduced, used = self.columns.named(name)
        is_qualified = (
            used and self.columns.is_cpp and (self.columns.facts.uses["link"][used] == Link.SCOPE.value).any()
        )
        imported = self.usings_of(name, Sort.IMPORT) if is_qualified else []
        return [*defined, *imported, *(LOCALS + row for row in introduced if self.columns.facts.uses["local"][row])]

    def using(self, name: str) -> Sequence[int]:
        return self.columns.named(name)[2]

    def held_by(self, definition: int) -> Sequence[int]:
        if not 0 < definition < LOCALS:
            return []
        held = self._rows_held_by(definition)
        if not self.columns.is_cpp or self.columns.row(definition).sort is Sort.MACRO:
            return held
        return [*held, *(made for at in held if (made := self.construction_at(at)) is not None)]

    def construction_at(self, at: int) -> int | None:
        return construction_at(self.used(at))

    def _rows_held_by(self, definition: int) -> list[int]:
        row = self.columns.row(definition)
        if row.sort is not Sort.VARIABLE:
            held = self.columns.held_by(definition)
            # The macro that makes a function is not called by it.
            head = self.columns.use_at(self.definitions[definition].offset) if row.name.endswith(")") else None
            return [at for at in held if at != head]
        together = range(definition, min(definition + MANY, len(self.definitions)))
        first_line = self.columns.row(definition).first_line
        last = next((at - 1 for at in together if self.columns.row(at).first_line != first_line), together[-1])
        shared = (use for at in range(definition, last + 1) for use in self.columns.held_by(at))
        return [use for use in shared if self.uses[use].holder == definition]

    def bound_in(self, scope: int) -> Sequence[int]:
        owner: Definition = self.definitions[scope]
        if owner.sort is Sort.EXTENSION:
            return []
        at = scope if scope < MADE else self.columns.definition_at(owner.offset)
        if not at:
            return [at for at in range(1, len(self.definitions)) if self.definitions[at].scope == 0]
        inner = self.columns.in_scope((self.columns.row(at).name,))
        return sorted(at for at in inner if self.definitions[at].scope == scope)

    def local(self, use: Used) -> int | None:
        """The latest local of its name that is still in scope."""
        uses = self.columns.facts.uses
        earlier = [row for row in self.columns.named(use.name)[1] if row < use.at and uses["local"][row]]
        earlier = [row for row in earlier[-_MOST_SHADOWS:] if uses["local"][row] != Local.LABEL]
        rivals = [row for row in earlier if uses["holder"][row] == uses["holder"][use.at]]
        if len(rivals) > 1:
            earlier = [row for row in rivals if self._reaches(row, use)] or rivals
        return LOCALS + earlier[-1] if earlier else None

    def _reaches(self, introduction: int, use: Used) -> bool:
        """A local lasts to the end of its block, or from parentheses, to the end of the statement after them."""
        tokens = use.parser.tokens
        opener = tokens.position_of(tokens.at(int(self.columns.use_offsets[introduction])))[0]
        while tokens.words[opener] == "[" or (tokens.words[opener] == "(" and tokens.words[opener + 1] == "*"):
            opener = tokens.position_of(opener)[0]
        end = tokens.partner[opener] if tokens.opens(opener) else tokens.last
        while tokens.words[opener] == "(" and (end == tokens.partner[opener] or tokens.words[end + 1] == "else"):
            end, before = tokens.partner[tokens.find(end + 1, None, "{", ";")], end
            if end <= before:
                break
        return use.token <= end

    def parameter_of_macro(self, use: Used) -> int | None:
        """A macro's parameter is replaced wherever it stands, even after a `.`."""
        if use.holder == NOWHERE or self.columns.row(use.holder).sort is not Sort.MACRO:
            return None
        uses, introduced = self.columns.facts.uses, self.columns.named(use.name)[1]
        own = (row for row in introduced if uses["holder"][row] == use.holder - 1)
        return next((LOCALS + row for row in own if uses["local"][row] == Local.PARAMETER), None)

    def label(self, use: Used) -> int | None:
        """The label that a `goto` leads to."""
        uses, introduced = self.columns.facts.uses, self.columns.named(use.name)[1]
        labels = [row for row in introduced if uses["local"][row] == Local.LABEL]
        labels = [row for row in labels if uses["holder"][row] == uses["holder"][use.at]]
        return LOCALS + labels[0] if labels and self.columns.text.before(use.offset).endswith(("goto", "&&")) else None

    @cached_property
    def usings(self) -> list[Using]:
        if self.columns.path.endswith(".c") or not self.columns.has_word("using"):
            return []
        matches = ((match, self.columns.use_at(match.start(3))) for match in _USING.finditer(self.columns.text.code))
        return [self._using(match, self.used(at)) for match, at in matches if at is not None]

    def _using(self, match: re.Match[str], use: Used) -> Using:
        if match[1]:
            return Using(use.scope, tuple(map(spelled, re.findall(r"[^\s:]+", match[2] + match[3]))))
        lines = use.line, use.column, use.line, use.line
        if match[4] == ";":
            made = Definition(use.name, Sort.IMPORT, use.scope, use.offset, *lines, value=use.at)
        else:
            written = use.parser.type_in(use.token + 2, use.parser.tokens.find(use.token, None, ";"))
            made = Definition(use.name, Sort.ALIAS, use.scope, use.offset, *lines, type=written)
        return Using(use.scope, definition=self.definitions.add(("using", use.at), lambda _: made))

    def is_imported(self, at: int) -> bool:
        return any(self.definitions[binding].value == at for binding in self.usings_of(self.uses[at].name, Sort.IMPORT))

    def usings_of(self, name: str, *sorts: Sort) -> list[int]:
        return [at for at in self._usings_by_name.get(name, ()) if self.definitions[at].sort in sorts]

    @cached_property
    def _usings_by_name(self) -> dict[str, list[int]]:
        by_name: dict[str, list[int]] = {}
        for at in (using.definition for using in self.usings if using.definition != NOWHERE):
            by_name.setdefault(self.definitions[at].name, []).append(at)
        return by_name

    def is_namespace(self, name: str) -> bool:
        opened = (self.columns.row(at).sort is Sort.NAMESPACE for at in self.columns.named(name)[0])
        return any(opened) or any(name in using.namespace for using in self.usings)

    # What other files depend on

    def items(self) -> list[int]:
        return self._items

    @cached_property
    def _items(self) -> list[int]:
        items = [0, *(using.definition for using in self.usings if using.definition != NOWHERE)]
        for at in range(1, len(self.definitions)):
            definition: Definition = self.definitions[at]
            items += [at, definition.scope, *definition.type_parameters, *definition.parameters]
        return list(dict.fromkeys(items))

    def outline(self) -> object:
        """Its text without the bodies of functions, and what the reader found in it."""
        return object() if self.has_expansions else self._outline

    @cached_property
    def _outline(self) -> object:
        columns, code, kept, start = self.columns, self.columns.text.code, [], 0
        for at in (has_body(columns.facts.definitions).nonzero()[0] + 1).tolist():
            if (body := self._plain_body(at) or self._body(at)) and body[0] >= start:
                kept.append(code[start : body[0]])
                start = body[1]
        described = [self.definitions[at] for at in self.items()]
        return "".join([*kept, code[start:]]).split(), columns.facts.imports, [(d.name, d.sort) for d in described]

    def _plain_body(self, at: int) -> tuple[int, int] | None:
        """The offsets of a function's braces, where each has a line of its own. That needs no tokens."""
        text, row = self.columns.text, self.columns.row(at)
        start, last_line = text.offset(row.line), text.offset(row.last_line)
        opening = text.code.find("{", start, last_line)
        is_plain = opening > 0 and text.code.startswith("\n{\n", opening - 1) and text.code.startswith("}\n", last_line)
        return (opening, last_line) if is_plain else None

    def _body(self, at: int) -> tuple[int, int] | None:
        tokens = self.columns.whole_tokens(at)
        brace = tokens.at(self.head(at).tokens.end - 1)
        return (tokens.offsets[brace], tokens.offsets[tokens.partner[brace]]) if tokens.words[brace] == "{" else None
