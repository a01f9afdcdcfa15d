"""An expansion as a file of its own. It has the path and the lines of its invocation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from xreftui.languages.c.lowering.columns import LOCALS
from xreftui.languages.c.lowering.records import Declared, Used
from xreftui.languages.c.lowering.syntax import Lowered
from xreftui.languages.c.meaning.macros.expansion import Token
from xreftui.languages.c.meaning.written import lowered
from xreftui.semantics.entities import Entity, File
from xreftui.syntax import terms
from xreftui.syntax.tree import Definition, Sort, Trait, Use

HOST = "host"  # the `Special` for the class in whose body the macro is invoked
SURROUNDING = -2  # the origin of the tokens that only put an expansion into its scope


class Site(NamedTuple):
    """Where a macro is invoked."""

    path: str
    line: int
    column: int
    last_line: int


class Expansion(File):
    """`host` is the class in whose body it stands, and `caller` the function or variable."""

    def __init__(
        self,
        like: File,
        site: Site,
        tokens: Iterable[Token],
        places: dict[int, tuple[int, int]],
        *,
        host: Entity | None = None,
        caller: Entity | None = None,
    ) -> None:
        """`places` has the line and column of each origin. The text is read in the language of the file `like`."""
        self.host, self.caller = host, caller
        super().__init__(site.path, like.dialect, _Expanded(like, site, tokens, places, has_host=host is not None))

    def holder(self, use: int) -> Entity | None:
        return self.caller or super().holder(use)


class _Expanded(Lowered):
    """Its offsets are those of the expansion's own text. Its lines and columns are the invoking file's."""

    def __init__(
        self, like: File, site: Site, tokens: Iterable[Token], places: dict[int, tuple[int, int]], *, has_host: bool
    ) -> None:
        from xreftui.languages.c.reading.reader import read_c

        self.tokens: dict[int, Token] = {}
        self._site, self._places, self._has_host = site, places, has_host
        text = "".join(self._laid_out(tokens)).encode("latin-1")
        is_cpp = lowered(like).columns.is_cpp
        super().__init__(site.path, read_c([text], cpp=is_cpp)[0], lambda: text)
        self.columns.is_cpp = is_cpp

    def _laid_out(self, tokens: Iterable[Token]) -> Iterable[str]:
        offset = 0
        for token in tokens:
            self.tokens[offset] = token
            text = token.text + ("\n" if token.text in (";", "{", "}") else " ")
            offset += len(text)
            yield text

    def _place(self, offset: int) -> tuple[int, int] | None:
        token = self.tokens.get(offset)
        return self._places.get(token.origin) if token else None

    def _definition(self, at: int) -> Definition:
        definition, site = super()._definition(at), self._site
        if at:
            place = self._place(definition.offset)
            definition.line, definition.column = place or (site.line, site.column)
            definition.first_line, definition.last_line = site.line, site.last_line
            definition.traits |= 0 if place or at >= LOCALS else Trait.UNSPELLED
            if self.tokens.get(definition.offset, Token("")).origin == SURROUNDING:
                definition.traits |= Trait.UNBOUND
        if isinstance(definition, Declared) and self._has_host and at == self._first_type():
            definition.sort, definition.receiver = Sort.EXTENSION, terms.Special(HOST, (None,))
        return definition

    def _first_type(self) -> int:
        sorts = self.columns.facts.definitions["sort"].tolist()
        return int(sorts.index(Sort.TYPE)) + 1 if Sort.TYPE in sorts else 0

    def _use(self, at: int) -> Use:
        use = super()._use(at)
        assert isinstance(use, Used)
        place = self._place(use.offset)
        use.line, use.column = place or (self._site.line, self._site.column)
        use.is_spelled = place is not None
        return use

    def using(self, name: str) -> Sequence[int]:
        """Only those that are pasted together. The others stand in a macro's body or in the invocation."""
        return [at for at in super().using(name) if self.tokens.get(self.uses[at].offset, Token("")).is_pasted]
