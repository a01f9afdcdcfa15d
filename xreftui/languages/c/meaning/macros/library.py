"""The macros that a file may mean by a name, and the expansion of what it invokes."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice

from xreftui.languages.c.lowering.tokens import TOKEN, spelled, without_directives
from xreftui.languages.c.meaning.linkage import Linkage
from xreftui.languages.c.meaning.macros.expansion import EndlessError, Extent, Macro, Token, expansions
from xreftui.languages.c.meaning.macros.fragments import read_fragment
from xreftui.languages.c.meaning.written import has_row, head_of, is_marker, lowered, row_of
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Program
from xreftui.syntax.tree import Sort, Trait

ANYWHERE = 1 << 30  # as the origin of an invocation: it has no place, so each macro that the file has may be in force
_KEYWORDS = frozenset(
    (
        *("if", "while", "for", "switch", "return", "sizeof", "typeof", "__typeof__", "decltype", "void", "int"),
        *("asm", "volatile", "__attribute__", "_Generic", "_Static_assert", "static_assert", "NULL"),
    )
)
_INCLUDE = re.compile(r"#\s*include\b")
_OFFSET_OF = Macro("offsetof", ("type", "member"), False, tuple(TOKEN.findall("((size_t)&((type *)0)->member)")))


class Library:
    def __init__(self, program: Program, linkage: Linkage) -> None:
        self._program, self._linkage = program, linkage
        self._code_named, self.macros = cache(self._code_with_macro), cache(self._macros)
        self._body_of = cache(_parsed)

    def _code_with_macro(self, name: str) -> list[Entity]:
        """The macros and the functions of a name, if there is any macro."""
        namesakes = [e for e in self._program.definitions(name, "c") if e.is_code and not e.has(Trait.METHOD)]
        namesakes = [entity for entity in namesakes if not is_marker(entity)]
        return namesakes if any(entity.sort is Sort.MACRO for entity in namesakes) else []

    def _macros(self, file: File, name: str) -> tuple[Entity, ...]:
        """The likeliest first."""
        if name in _KEYWORDS or not name.isidentifier() or not (namesakes := self._code_named(name)):
            return ()
        meant = self._linkage.meaning(file, namesakes)
        return tuple(entity for entity in (meant.entities if meant else ()) if entity.sort is Sort.MACRO)

    def members_meant(self, macro: Entity) -> tuple[str, ...]:
        """Those that a macro such as `#define size header.length` stands for, or none."""
        parsed = self._body_of(macro)
        is_path = parsed.parameters is None and re.fullmatch(r"\w+(?:\.\w+)*", "".join(parsed.body))
        return parsed.body[::2] if is_path and macro.name not in parsed.body else ()

    def is_invocation(self, file: File, name: str) -> bool:
        return name == _OFFSET_OF.name or bool(self.macros(file, name))

    def _variants(self, file: File, offset: int, name: str, is_called: bool) -> Sequence[Macro]:
        """A name in small letters with no bracket is sought in the file alone. Others are annotations, and are many."""
        if name in (_OFFSET_OF.name, "__builtin_offsetof"):
            return [_OFFSET_OF._replace(name=name)]
        name = spelled(name)
        own = [entity for entity in file.named(name) if entity.sort is Sort.MACRO and has_row(entity)]
        if own:
            in_headers = [macro for macro in self.macros(file, name) if macro not in own] if offset == ANYWHERE else []
            macros: Sequence[Entity] = [*_in_force(own, offset), *in_headers]
        else:
            macros = self.macros(file, name) if is_called or name.isupper() else ()
            # Any short name is a macro somewhere. One that is invoked may come from a header that a flag leads to.
            macros = [macro for macro in macros if is_called or self._linkage.includes.sees(file.path, macro.file.path)]
        return list(dict.fromkeys(map(self._body_of, macros)))

    def included(self, file: File, offset: int, spelling: str) -> list[list[Token]]:
        """What a fragment expands to, where a file includes it."""
        if (path := self._linkage.includes.path_of(file.path, spelling)) is None:
            return []
        code = lowered(file).columns.text.code
        since = max((directive.end() for directive in _INCLUDE.finditer(code, 0, offset)), default=0)

        def given(name: str) -> list[Macro]:
            own = (entity for entity in file.named(name) if entity.sort is Sort.MACRO and has_row(entity))
            return [self._body_of(macro) for macro in own if since < macro.definition.offset < offset][-1:]

        fragment = read_fragment(self._program.manifest(path, bytes) or b"", lambda name: bool(given(name)))

        @cache
        def variants(name: str, is_called: bool) -> Sequence[Macro]:
            own = given(name) or ([fragment.macros[name]] if name in fragment.macros else [])
            return own or (self._variants(file, offset, name, True) if is_called and name.isupper() else ())

        return self._taken(file, spelling, expansions(fragment.tokens, variants, Extent.DECLARATIONS), 1)

    def expanded(self, file: File, tokens: Sequence[Token], extent: Extent, most: int = 8) -> list[list[Token]]:
        variants = partial(self._variants, file, tokens[0].origin)
        return self._taken(file, spelled(tokens[0].text), expansions(tokens, variants, extent), most)

    def _taken(self, file: File, name: str, variants: Iterator[list[Token]], most: int) -> list[list[Token]]:
        """One that is endless is left out, and noted as a gap."""
        expanded: list[list[Token]] = []
        try:
            for variant in islice(variants, most):
                expanded.append(variant)
        except EndlessError:
            self._program.broken_manifests[file.path] = f"`{name}` expands too deep or too far"
        return expanded


def _in_force(macros: list[Entity], offset: int) -> list[Entity]:
    """Of a file's own: those that are defined before a place, and not undefined since."""
    earlier = [macro for macro in macros if macro.definition.offset < offset]
    if len(earlier) < 2:
        return earlier or macros
    code = lowered(earlier[0].file).columns.text.code
    undefining = re.compile(rf"#\s*undef\s+{re.escape(earlier[0].name)}\b|{_INCLUDE.pattern}")
    since = max((match.start() for match in undefining.finditer(code, 0, earlier[-1].definition.offset)), default=0)
    return [macro for macro in earlier if macro.definition.offset > since]


def _parsed(macro: Entity) -> Macro:
    head, text = head_of(macro), lowered(macro.file).columns.text
    end = text.offset(row_of(macro).last_line + 1)
    if not macro.has(Trait.CALLABLE):
        return Macro(head.words[head.name], None, False, _texts(macro.file, head.tokens.offsets[head.name + 1], end))
    closer = head.tokens.partner[head.name + 1]
    listed = [head.words[start:stop] for start, stop in head.tokens.items(head.name + 1) if start < stop]
    parameters = tuple("__VA_ARGS__" if words[0] == "..." else words[0] for words in listed)
    is_variadic = bool(listed) and listed[-1][-1] == "..."
    return Macro(
        head.words[head.name], parameters, is_variadic, _texts(macro.file, head.tokens.offsets[closer + 1], end)
    )


def _texts(file: File, start: int, end: int) -> tuple[str, ...]:
    return tuple(token.text for token in tokens_in(file, start, end, is_macro=True))


def tokens_in(file: File, start: int, end: int, *, is_macro: bool = False) -> list[Token]:
    """With their strings as they are written."""
    text = lowered(file).columns.text
    code = text.code[start:end] if is_macro else without_directives(text.code[start:end])
    spans = ((start + match.start(), start + match.end()) for match in TOKEN.finditer(code))
    return [Token(text.data[low:high].decode("latin-1"), low) for low, high in spans]
