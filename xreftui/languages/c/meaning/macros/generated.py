"""Finds the definitions and uses that macros make of a name, by expanding only the invocations that may give it."""

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import combinations

from xreftui.languages.c.lowering.tokens import TOKEN, spelled
from xreftui.languages.c.meaning.macros.expanded import SURROUNDING, Expansion, Site
from xreftui.languages.c.meaning.macros.expansion import Token
from xreftui.languages.c.meaning.macros.fragments import ENDINGS
from xreftui.languages.c.meaning.macros.invocations import Invocation, declaring, invocation_at
from xreftui.languages.c.meaning.macros.library import Library, tokens_in
from xreftui.languages.c.meaning.written import has_row, head_of, is_cpp, lowered, row_of, scope_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.program import Role
from xreftui.syntax.tree import NOWHERE, Sort, Trait

# Where pasting may have joined two parts of a name.
_SEAM = re.compile(r"(?<=_)|(?=_)|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\D)(?=\d)|(?<=\d)(?=\D)")
_OPENED = re.compile(r"(?:namespace|::) (\w+)(?=[\w :]*\{)")
_MOST_SEAMS = 24
_FEW = 20  # fragments, which are read and not looked up


def parts_of_name(name: str) -> list[str]:
    """The words that an invocation may give for it: the name, and what lies between any two of its seams."""
    seams = sorted({0, len(name), *(seam.start() for seam in _SEAM.finditer(name))})
    seams = seams if len(seams) <= _MOST_SEAMS else [*seams[: _MOST_SEAMS // 2], *seams[-_MOST_SEAMS // 2 :]]
    return [
        part for start, end in combinations(seams, 2) if (part := name[start:end]).strip("_") and part.isidentifier()
    ]


class Generated:
    def __init__(self, semantics: Semantics, library: Library) -> None:
        self._semantics, self._program, self._library = semantics, semantics.program, library
        self._variants, self._expansion = cache(self._expand), cache(self._read)
        self._paths, self._in_classes = cache(self._paths_for), cache(self._invocations_in)
        self.in_file = cache(self._in_file)

    # Definitions

    def definitions(self, name: str, is_wanted: Callable[[str], bool] = lambda _: True) -> list[Entity]:
        """In all the files whose paths are wanted."""
        return [
            entity for file, invocation in self._sites(name, is_wanted) for entity in self._made(file, invocation, name)
        ]

    def _in_file(self, file: File, name: str, of_any_invocation: bool = False) -> list[Entity]:
        """By the invocations that are given a part of the name, or by any."""
        if isinstance(file, Expansion):
            own = [entity for entity in file.named(name) if has_row(entity) and not entity.has(Trait.UNBOUND)]
            invoking = self._program.file(file.path)
            return own or (self.in_file(invoking, name, of_any_invocation) if invoking else [])
        invocations = declaring(self._semantics, file)
        likely = (i for i in invocations if of_any_invocation or any(word in name for word in i.words))
        return [entity for invocation in likely for entity in self._made(file, invocation, name)]

    def members(self, cls: Entity, name: str) -> list[Entity]:
        made = (entity for invocation in self._in_classes(cls) for entity in self._made(cls.file, invocation, name))
        return [entity for entity in made if (parent := entity.parent) and parent.sort is Sort.EXTENSION]

    def members_outside(self, cls: Entity, name: str) -> list[Entity]:
        """What the invocations that are given the name of a class define outside it."""
        paths = dict.fromkeys([cls.file.path, *self._program.having(cls.name, Role.ARGUMENT)])
        sites = ((file, i) for file in self._program.files_among(paths, "c") for i in declaring(self._semantics, file))
        return [e for file, i in sites if cls.name in i.words and i.scope != cls.at for e in self._made(file, i, name)]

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
        return made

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

    def _expansion_of_body(self, function: Entity) -> Expansion | None:
        if not function.name.endswith(")") or function.name.startswith("operator") or not function.is_function:
            return None
        file = function.file
        invocation = next((i for i in declaring(self._semantics, file) if i.body == function.at), None)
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

    def expansions_using(self, name: str, own_file: File, is_wanted: Callable[[str], bool]) -> Iterator[Expansion]:
        """Those in which the name is pasted together. `own_file` is the one that defines it."""
        sites = [*self._sites(name, is_wanted), *self._in_bodies(name, own_file, is_wanted)]
        for file, invocation in dict.fromkeys(sites):
            if name in self._variants(file, invocation)[2]:
                yield self._expansion(file, invocation)

    def _in_bodies(
        self, name: str, own_file: File, is_wanted: Callable[[str], bool]
    ) -> Iterator[tuple[File, Invocation]]:
        """The invocations in functions and initialisers: all in its own file that are given a part of the name, and
        elsewhere those of the macros that paste its beginning or its end on."""
        parts, program = set(parts_of_name(name)) - {name}, self._program
        for file in program.files_among([own_file.path], "c"):
            for start, scope in _calls_given(file, parts, None):
                yield from _site(file, start, scope)
        for macro, rest in self._pasting(name):
            paths = set(program.having(macro)).intersection(program.having(rest))
            for file in program.files_among(sorted(filter(is_wanted, paths)), "c"):
                for start, scope in _calls_given(file, {rest}, macro):
                    yield from _site(file, start, scope)

    def _pasting(self, name: str) -> Iterator[tuple[str, str]]:
        """The macros that make the name of one argument, each with that argument."""
        parts = parts_of_name(name)
        ends = [part for part in parts if part != name and (name.startswith(part) or name.endswith(part))]
        self._program.look_up(ends, Role.PASTED)
        for end in ends:
            for file in self._program.files_among(self._program.having(end, Role.PASTED), "c"):
                holders = dict.fromkeys(file.holder(at) for at in file.syntax.using(end))
                for macro in (holder for holder in holders if holder and holder.sort is Sort.MACRO):
                    yield from ((macro.name, rest) for rest in _arguments_for(macro, end, name))

    # Where to look

    def _sites(self, name: str, is_wanted: Callable[[str], bool]) -> Iterator[tuple[File, Invocation]]:
        by_path = self._paths(name)
        for file in self._program.files_among(filter(is_wanted, by_path), "c"):
            words, macros = by_path[file.path]
            for invocation in declaring(self._semantics, file):
                is_numbered = bool(invocation.words) and all(
                    word.isdigit() and word in name for word in invocation.words
                )
                if (
                    not words.isdisjoint(invocation.words)
                    or invocation.name.rpartition("/")[2] in macros
                    or is_numbered
                ):
                    yield file, invocation

    def _paths_for(self, name: str) -> dict[str, tuple[set[str], set[str]]]:
        """The files that may make a name. Each has the arguments, and the macros, whose invocations may do so."""
        program, parts = self._program, parts_of_name(name)
        program.look_up(parts, Role.ARGUMENT)
        program.look_up(parts, Role.PASTED)
        pasted = [part for part in parts if part != name and program.having(part, Role.PASTED)]
        by_path: dict[str, tuple[set[str], set[str]]] = {}
        for part in parts:
            for path in program.having(part, Role.ARGUMENT):
                by_path.setdefault(path, (set(), set()))[0].add(part)
        can_make = cache(lambda given: _is_made_of(name, given, frozenset(pasted)))
        by_path = {path: sought for path, sought in by_path.items() if can_make(frozenset(sought[0]))}
        given = [part for part in parts if can_make(frozenset([part]))]
        for listing in (*self._lists_with(given), *self._fragments_with(given)):
            for path in program.having(listing):
                words, macros = by_path.setdefault(path, (set(), set()))
                words.add(listing)
                macros.add(listing)
        for part in pasted if re.search(r"\d", name) else ():  # numbers are no words of the index
            by_path = {path: (set(), set()) for path in program.having(part, Role.PASTED)} | by_path
        return dict(sorted(by_path.items()))

    def _fragments_with(self, words: list[str]) -> set[str]:
        """The names of those that have one of the words."""
        fragments = self._fragments
        if len(fragments) > _FEW:
            self._program.look_up(words, Role.DEFINED)
            fragments = fragments.intersection(p for word in words for p in self._program.having(word, Role.DEFINED))
        texts = ((path, self._program.manifest(path, bytes) or b"") for path in fragments)
        return {path.rpartition("/")[2] for path, text in texts if any(word.encode() in text for word in words)}

    @cached_property
    def _fragments(self) -> set[str]:
        return {path for path in self._program.paths if path.endswith(ENDINGS)}

    def _lists_with(self, words: list[str]) -> set[str]:
        """The macros that list one of the words, and hand each item to another macro."""
        lists = set()
        for word in words:
            for file in self._program.files_among(self._program.having(word, Role.ARGUMENT), "c"):
                calls = (file.uses[at].target for at in file.syntax.using(word))
                holders = ((file.holder(call), call) for call in calls if call != NOWHERE)
                lists |= {h.name for h, call in holders if h and h.sort is Sort.MACRO and _is_item(h, call)}
        return lists

    # Expanding

    def _expand(self, file: File, invocation: Invocation) -> tuple[list[list[Token]], set[str], set[str]]:
        """Its variants, all the words in them, and those that are pasted together."""
        if not (invocation.is_include or self._library.is_invocation(file, invocation.name)):
            return [], set(), set()
        lowered(file).has_expansions = True
        if invocation.is_include:
            variants = self._library.included(file, invocation.start, invocation.name)
        else:
            variants = self._library.expanded(file, tokens_in(file, invocation.start, invocation.end), in_bodies=False)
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
            tokens += [*_plain(invocation.specifiers), *variant, *_plain(ending)]
        places = {token.origin: text.place(token.origin) for token in tokens if token.origin >= 0}
        site = Site(file.path, *text.place(invocation.start), text.place(invocation.end - 1)[0])
        host, caller = (
            (owner, None) if owner.sort is Sort.TYPE else (None, owner if owner.is_code or owner.is_data else None)
        )
        return Expansion(file, site, [*tokens, *_plain(closing)], places, host=host, caller=caller)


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


def _is_made_of(name: str, given: frozenset[str], pasted: frozenset[str]) -> bool:
    """Whether it is a row of such words, with an argument among them. Numbers and underscores may come between."""
    with_argument, without = set[int](), {0}  # the lengths of the beginnings that are
    for start in range(len(name)):
        fillers = [name[start]] if name[start] in "_0123456789" else []
        for word in (*given, *pasted, *fillers) if start in with_argument or start in without else ():
            if name.startswith(word, start):
                (with_argument if word in given or start in with_argument else without).add(start + len(word))
    return len(name) in with_argument


def _is_item(macro: Entity, call: int) -> bool:
    is_parameter = any(macro.file.entity(at).is_local for at in macro.file.syntax.defining(macro.file.uses[call].name))
    return is_parameter or (not macro.has(Trait.CALLABLE) and row_of(macro).last_line > row_of(macro).first_line)


def _arguments_for(macro: Entity, end: str, name: str) -> Iterator[str]:
    """What a parameter must be for a chain of `##` in a macro's body, which has the word `end`, to give the name."""
    head = head_of(macro)
    parameters = {head.words[parameter.start] for parameter in head.parameters}
    for chain in re.findall(r"\w+(?: ## \w+)+", " ".join(head.words)):
        pieces = chain.split(" ## ")
        pattern = "".join(r"(\w+)" if piece in parameters else re.escape(piece) for piece in pieces)
        if (
            end in pieces
            and sum(piece in parameters for piece in pieces) <= 3
            and (match := re.fullmatch(pattern, name))
        ):
            yield from (argument for argument in match.groups() if argument.isidentifier())


def _calls_given(file: File, words: set[str], callee: str | None) -> Iterator[tuple[int, int]]:
    """The offset and the holder of each call, in a function or an initialiser, that is given one of the words."""
    for at in (at for word in sorted(words) for at in file.syntax.using(word)):
        use, holder = file.uses[at], file.holder(at)
        if use.target != NOWHERE and holder and holder.sort in (Sort.FUNCTION, Sort.VARIABLE):
            call = file.uses[use.target]
            if call.arguments is not None and callee in (None, call.name) and call.offset > holder.definition.offset:
                yield call.offset, holder.at


def _site(file: File, start: int, scope: int) -> Iterator[tuple[File, Invocation]]:
    if invocation := invocation_at(file, start, scope):
        yield file, invocation._replace(specifiers="", body=0, is_initialised=False)
