"""Finds the definitions and uses that macros make of a name, by expanding only the invocations that may give it."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from xreftui.languages.c.lowering.tokens import TOKEN, spelled
from xreftui.languages.c.meaning.macros.expanded import SURROUNDING, Expansion, Site
from xreftui.languages.c.meaning.macros.expansion import Extent, Token
from xreftui.languages.c.meaning.macros.invocations import Invocation, declaring, invocation_at
from xreftui.languages.c.meaning.macros.library import Library, tokens_in
from xreftui.languages.c.meaning.macros.search import IsWanted, Search, parts_of_name
from xreftui.languages.c.meaning.written import has_row, head_of, is_cpp, lowered, overload_of, scope_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.syntax.tree import Sort, Trait

_OPENED = re.compile(r"(?:namespace|::) (\w+)(?=[\w :]*\{)")


class Generated:
    def __init__(self, semantics: Semantics, library: Library) -> None:
        self._semantics, self._program, self._library = semantics, semantics.program, library
        self._variants, self._expansion = cache(self._expand), cache(self._read)
        self._search, self._in_classes = Search(semantics), cache(self._invocations_in)
        self.in_file, self.anywhere = cache(self._in_file), cache(self.definitions)
        self.written_in_macros = cache(self._written_in_macros)

    # Definitions

    def definitions(self, name: str, is_wanted: IsWanted = lambda _: True) -> list[Entity]:
        """By the invocations that are given the longest part of the name, in the files whose paths are wanted."""
        rounds = self._search.declaring(name, is_wanted)
        made = ([entity for site in sites for entity in self._made(*site, name)] for sites in rounds)
        written = (entity for entity in self.written_in_macros(name) if is_wanted(entity.file.path))
        return list(dict.fromkeys([*next(filter(None, made), ()), *written]))

    def _written_in_macros(self, name: str) -> list[Entity]:
        return [entity for site in self._search.of_macros_defining(name) for entity in self._made(*site, name)]

    def _in_file(self, file: File, name: str, of_any_invocation: bool = False) -> list[Entity]:
        """By the invocations that are given a part of the name, or by any."""
        if isinstance(file, Expansion):
            own = [entity for entity in file.named(name) if has_row(entity) and not entity.has(Trait.UNBOUND)]
            invoking = self._program.file(file.path)
            return own or (self.in_file(invoking, name, of_any_invocation) if invoking else [])
        invocations = declaring(self._semantics, file)
        likely = (i for i in invocations if of_any_invocation or not i.words.isdisjoint(parts_of_name(name)))
        return [entity for invocation in likely for entity in self._made(file, invocation, name)]

    def all_in(self, file: File) -> Iterator[tuple[str, Entity]]:
        for invocation in declaring(self._semantics, file):
            if invocation.body:
                body = file.entity(invocation.body)
                yield from ((name, body) for name in self.names_of_body(body))
            elif self._variants(file, invocation)[0]:
                expansion = self._expansion(file, invocation)
                written = dict.fromkeys(definition.name for definition in expansion.syntax.definitions)
                made = (entity for name in written for entity in self._made(file, invocation, name))
                yield from ((entity.qualified, entity) for entity in made if not entity.is_local)

    def words_in(self, file: File) -> set[str]:
        """The names that its invocations outside functions paste together or define."""
        pasted = {word for i in declaring(self._semantics, file) for word in self._variants(file, i)[2]}
        return pasted.union(name for name, entity in self.all_in(file) if not entity.has(Trait.DECLARATION))

    def members(self, cls: Entity, name: str) -> list[Entity]:
        made = (entity for invocation in self._in_classes(cls) for entity in self._made(cls.file, invocation, name))
        return [entity for entity in made if (parent := entity.parent) and parent.sort is Sort.EXTENSION]

    def members_outside(self, cls: Entity, name: str) -> list[Entity]:
        """What the invocations that are given the name of a class define outside it."""
        return [entity for site in self._search.given(cls.name, cls.file.path) for entity in self._made(*site, name)]

    def _invocations_in(self, cls: Entity) -> list[Invocation]:
        if not has_row(cls) or cls.file.is_prelude or isinstance(cls.file, Expansion):
            return []
        return [invocation for invocation in declaring(self._semantics, cls.file) if invocation.scope == cls.at]

    def _made(self, file: File, invocation: Invocation, name: str) -> list[Entity]:
        """Where a body follows the invocation, that stands for the functions that it defines."""
        if name not in self._variants(file, invocation)[1]:
            return []
        made = [e for e in self._expansion(file, invocation).named(name) if has_row(e) and not e.has(Trait.UNBOUND)]
        if invocation.body and any(self._is_part_of_body(entity) for entity in made):
            return [file.entity(invocation.body)]
        distinct: dict[object, Entity] = {}  # the variants of the expansion define much the same
        for entity in sorted(made, key=lambda entity: entity.has(Trait.DECLARATION)):
            distinct.setdefault((entity.qualified, is_cpp(file) and overload_of(entity), entity.is_type), entity)
        return list(distinct.values())

    def _is_part_of_body(self, entity: Entity) -> bool:
        """A function, unless it is some other method of a class than the one that the body is for."""
        if not entity.is_function:
            return False
        last = lowered(entity.file).columns.row(len(entity.file.syntax.definitions) - 1)
        return not entity.has(Trait.METHOD) or entity.name == last.name

    def names_of_body(self, function: Entity) -> list[str]:
        """The real names of a function that the reader has named after a macro and its arguments."""
        expansion = self._expansion_of_body(function)
        made = map(expansion.entity, range(1, len(expansion.syntax.definitions))) if expansion else ()
        return list(dict.fromkeys(entity.name for entity in made if self._is_part_of_body(entity)))

    def signature_of_body(self, function: Entity) -> Entity | None:
        """What the macro writes before the body: the function whose parameters and class the body has."""
        expansion = self._expansion_of_body(function)
        made = map(expansion.entity, range(len(expansion.syntax.definitions) - 1, 0, -1)) if expansion else ()
        return next((entity for entity in made if entity.is_function and not entity.has(Trait.DECLARATION)), None)

    def invocation_of_body(self, function: Entity) -> Invocation | None:
        if not function.name.endswith(")") or function.name.startswith("operator") or not function.is_function:
            return None
        return next((i for i in declaring(self._semantics, function.file) if i.body == function.at), None)

    def _expansion_of_body(self, function: Entity) -> Expansion | None:
        file, invocation = function.file, self.invocation_of_body(function)
        return self._expansion(file, invocation) if invocation and self._variants(file, invocation)[0] else None

    def namespaces_opened(self, file: File) -> set[str]:
        """By the macros that stand for `namespace name {`."""
        bare = (i for i in declaring(self._semantics, file) if not i.is_include and len(i.words) < 2)
        texts = (" ".join(token.text for token in variant) for i in bare for variant in self._variants(file, i)[0])
        return {name for text in texts if text.count("{") > text.count("}") for name in _OPENED.findall(text)}

    def made_from(self, file: File, offset: int) -> list[Entity]:
        """What is named after the argument at an offset: by that very name, or else by a longer one."""
        invocation = next((i for i in declaring(self._semantics, file) if i.start < offset < i.end), None)
        tokens = [token for variant in self._variants(file, invocation)[0] for token in variant] if invocation else []
        is_kept = any(token.origin == offset for token in tokens)
        names = {t.text for t in tokens if (t.origin == offset if is_kept else t.is_pasted and offset in t.pieces)}
        made = (e for name in sorted(names) if invocation for e in self._made(file, invocation, spelled(name)))
        return list(dict.fromkeys(made))

    # Uses

    def pasting_in(self, path: str, name: str) -> list[Expansion]:
        """The expansions in one file in which the name is pasted together."""
        files = self._program.files_among([path], "c")
        return self._pasting((site for file in files for site in self._search.pasting_in(file, name)), name)

    def pasting(self, name: str, is_wanted: IsWanted, *, is_thorough: bool) -> list[Expansion]:
        rounds = self._search.declaring(name, is_wanted) if is_thorough else ()
        outer = (site for sites in rounds for site in sites if name not in site[1].words)
        return self._pasting([*outer, *self._search.pasting_in_bodies(name, is_wanted, is_thorough=is_thorough)], name)

    def pasting_number(self, name: str) -> str:
        """A macro that may make the name of a number. No use is noted for a number, so its expansion is not found."""
        return next(self._search.pasting_number(name), "")

    def _pasting(self, sites: Iterable[tuple[File, Invocation]], name: str) -> list[Expansion]:
        return [self._expansion(*site) for site in dict.fromkeys(sites) if name in self._variants(*site)[2]]

    # Expanding

    def _expand(self, file: File, invocation: Invocation) -> tuple[list[list[Token]], set[str], set[str]]:
        """Its variants, all the words in them, and those that are pasted together."""
        if not (invocation.is_include or self._library.is_invocation(file, invocation.name)):
            return [], set(), set()
        lowered(file).has_expansions = True
        if invocation.is_include:
            variants = self._library.included(file, invocation.start, invocation.name)
        else:
            variants = self._library.expanded(
                file, tokens_in(file, invocation.start, invocation.end), Extent.DECLARATIONS
            )
        words = {spelled(token.text) for variant in variants for token in variant}
        return variants, words, {spelled(token.text) for variant in variants for token in variant if token.is_pasted}

    def text_of(self, file: File, offset: int) -> list[str]:
        """The variants of the invocation at an offset."""
        invocation = next((i for i in declaring(self._semantics, file) if i.start <= offset < i.end), None)
        invocation = invocation or invocation_at(file, offset, 0)
        variants = self._variants(file, invocation)[0] if invocation else []
        return [" ".join(spelled(token.text) for token in variant) for variant in variants]

    def _read(self, file: File, invocation: Invocation) -> Expansion:
        text, variants = lowered(file).columns.text, self._variants(file, invocation)[0]
        owner = file.entity(invocation.scope)
        opening, closing = _surroundings(file, owner, invocation.enum)
        ending = (
            "{ }"
            if invocation.body
            else "= 0 ;"
            if invocation.is_initialised
            else ";"
            if invocation.enum is None
            else ","
        )
        tokens = [token._replace(origin=SURROUNDING) for token in _plain(opening)]
        for variant in variants:
            tokens += [*_plain(invocation.specifiers), *_balanced(variant), *_plain(ending)]
        places = {token.origin: text.place(token.origin) for token in tokens if token.origin >= 0}
        site = Site(file.path, *text.place(invocation.start), text.place(invocation.end - 1)[0])
        host, caller = (
            (owner, None) if owner.sort is Sort.TYPE else (None, owner if owner.is_code or owner.is_data else None)
        )
        return Expansion(file, site, [*tokens, *_plain(closing)], places, host=host, caller=caller)


def _balanced(tokens: list[Token]) -> list[Token]:
    """One macro may begin a function's body, and another end it."""
    unclosed = sum((token.text == "{") - (token.text == "}") for token in tokens)
    return [*_plain("void begun() {" * -unclosed), *tokens, *_plain("}" * unclosed)]


def _plain(text: str) -> list[Token]:
    return [Token(word) for word in TOKEN.findall(text.encode("utf-8", "surrogateescape").decode("latin-1"))]


def _surroundings(file: File, owner: Entity, enum: str | None) -> tuple[str, str]:
    """The text before and after an expansion that puts it into the scope of its invocation."""
    directives = (using.namespace for using in lowered(file).usings if using.namespace)
    opening = [f"using namespace {'::'.join(namespace)};" for namespace in directives]
    path = scope_of(owner) if is_cpp(file) else ()
    path = (*path, owner.name) if owner.sort is Sort.NAMESPACE else path
    opening += [f"namespace {name} {{" for name in path]
    is_scoped_enum = owner.sort is Sort.TYPE and head_of(owner).is_scoped_enum
    if owner.sort is Sort.TYPE:
        opening.append(f"{'enum class' if is_scoped_enum else 'struct'} {owner.name} {{")
    elif owner.is_code or owner.is_data:
        opening.append("void invoking() {")
    if enum is not None and not is_scoped_enum:
        opening.append(f"enum {enum} {{")
    closers = sum(part.endswith("{") for part in opening)
    return " ".join(opening), "} ;" * closers
