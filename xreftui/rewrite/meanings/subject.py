"""What is being renamed: the definitions or the locals that a question means, and how to look around them."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from xreftui.languages.old.grammars import GRAMMARS
from xreftui.languages.old.reader import Parser
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry, Place, Question
from xreftui.model.reference import Kind, Symbol
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.linker import Linker
from xreftui.navigate.meaning.occurrences import is_particular
from xreftui.syntax.facts import UseRow
from xreftui.syntax.tree import Access, Link, Sort

DEFINING = (Kind.DEFINITION, Kind.DECLARATION)
_HAS_KEYWORD_ARGUMENTS = ("python", "ruby", "php", "csharp", "kotlin")


class Local(NamedTuple):
    """A parameter or a variable, known by the function that introduces it."""

    file: File
    function: Entity | None

    @property
    def lines(self) -> range:
        return lines_of(self.file, self.function)


class Subject:
    def __init__(self, linker: Linker, word: str, inquiry: Inquiry) -> None:
        self.word, self.linker, self._inquiry = word, linker, inquiry
        self.program, self.scopes, self.kinship = linker.program, linker.scopes, linker.kinship
        self.named = [entity for sign in ("", "#") for entity in self.program.named(sign + word)]
        self.family: dict[Entity, None] = {}  # the definitions that are to be renamed
        self.locals: list[Local] = []  # or else the variables
        self.is_qualified = False
        self.relatives, self.introductions = cache(self._find_relatives), cache(self._find_introductions)
        self._tree = lru_cache(maxsize=4)(_parse)

    def choose(
        self, question: Question | None, lines: Mapping[str, Collection[int]], admits: Callable[[Kind], bool]
    ) -> list[Symbol]:
        """Become the symbols that the question means, and give them."""
        place = question.place if question else None
        if place and (local := self._local_at(place)):
            self.locals = [local]
            return [self._symbol_of(local)]
        entities, self.locals = self._on_lines(lines, admits)
        if question and is_particular(question):
            sought = self.linker.sought(question._replace(names=question.names[:1]), self._inquiry)
            entities = dict.fromkeys([entity for entity in sought if entity in entities] or sought)
            self.locals = []
            self.is_qualified = not place
        families = self._families(joins_overloads=not place)
        meant = {id(family): family for entity in entities if (family := families.get(entity))}
        self.family = {entity: None for family in meant.values() for entity in family}
        symbols = [min(family, key=lambda entity: not entity.is_defined).symbol for family in meant.values()]
        return sorted([*symbols, *map(self._symbol_of, self.locals)], key=lambda symbol: symbol[1:])

    def _on_lines(
        self, lines: Mapping[str, Collection[int]], admits: Callable[[Kind], bool]
    ) -> tuple[dict[Entity, None], list[Local]]:
        """A local counts only where the name stands for nothing else."""
        entities: dict[Entity, None] = {}
        uses: list[tuple[File, UseRow]] = []
        for path, numbers in lines.items():
            self._inquiry.progress("")
            file = self.program.file(path)
            for (line, _), mention in file.source.in_code(self.word).items():
                if line not in numbers or not admits(mention.kind):
                    continue
                if entity := self.defined_at(file, line, mention.column):
                    entities[entity] = None
                elif (at := file.use_at(self.word, line, mention.column)) is not None:
                    uses.append((file, file.use(at)))
                    meaning = self.meaning(file, at)
                    entities |= dict.fromkeys(meaning.candidates if meaning.sureness >= Sureness.OVERLOADS else ())
        links = {use.link for _, use in uses if not use.local}
        if entities or Link.NONE in links:
            return entities, []
        variables = [(file, use) for file, use in uses if use.local and not is_label(use)]
        locals_ = (self.local_of(file, use) for file, use in variables if use.kind in DEFINING or not links)
        return {}, list(dict.fromkeys(locals_))

    def _local_at(self, place: Place) -> Local | None:
        file = self.program.file(place.path)
        mentions = file.source.mentions_at(place.line, [self.word])
        if not mentions:
            return None
        nearest = min(mentions, key=lambda mention: abs(file.character(place.line, mention.column) - place.column))
        at = file.use_at(self.word, place.line, nearest.column) if nearest.is_local else None
        return None if at is None or is_label(file.use(at)) else self.local_of(file, file.use(at))

    def local_of(self, file: File, use: UseRow) -> Local:
        around = (Local(file, holder) for holder in self.scopes.around(file.holder(use)))
        return next((local for local in around if self.introductions(local)), Local(file, None))

    def _find_introductions(self, local: Local) -> list[UseRow]:
        uses = map(local.file.use, local.file.using(self.word))
        return [use for use in uses if use.local and use.kind in DEFINING and local.file.holder(use) is local.function]

    def is_passed_by_keyword(self, local: Local) -> bool:
        may_be_parameter = any(use.access is not Access.WRITE for use in self.introductions(local))
        return may_be_parameter and language_of(local.file.path).grammar in _HAS_KEYWORD_ARGUMENTS

    def _symbol_of(self, local: Local) -> Symbol:
        file, function = local
        first = next(iter(self.introductions(local)), None) or file.use(file.using(self.word)[0])
        name = f"{self.word} in {function.qualified}" if function else self.word
        return Symbol(name, file.path, first.line, file.character(first.line, first.column))

    def _families(self, joins_overloads: bool) -> dict[Entity, list[Entity]]:
        """For each definition of the word, all those that must keep one name with it."""
        families = {entity: [entity] for entity in self.named}
        first_of: dict[object, Entity] = {}
        for entity in self.named:
            self._inquiry.progress("")
            twin = first_of.setdefault(self._identity(entity, joins_overloads), entity)
            for other in (twin, *self._bound_to(entity)):
                if other in families and families[other] is not (joining := families[entity]):
                    families[other] += joining
                    families.update(dict.fromkeys(joining, families[other]))
        return families

    def _identity(self, entity: Entity, joins_overloads: bool) -> object:
        """Equal for the definitions of one thing, as in two branches of an `#if`, or a property and its setter."""
        file, parent = entity.file, self.scopes.parent(entity)
        if entity.sort is Sort.FIELD and not (parent and parent.is_type):  # of a type that has no name
            return entity
        is_overload = entity.is_function and file.dialect.overloads and not joins_overloads
        sort = None if file.dialect.dynamic else (entity.is_code, entity.is_type)
        is_external = file.is_c and not parent and not any(e.is_defined for e in self.linker.declared_by(entity))
        return None if is_external else file, entity.path, sort, is_overload and entity.signature

    def _bound_to(self, entity: Entity) -> Iterator[Entity]:
        if not entity.is_defined:
            yield from self.linker.declared_by(entity)
        if owner := self.kinship.constructed(entity):
            yield owner
        elif self.scopes.is_member(entity):
            yield from self.kinship.overridden(entity)
            if entity.file.dialect.dynamic and (owner := self.scopes.parent(entity)):  # fields override too
                for base in self.scopes.lineage(owner):
                    yield from self.scopes.own_members(base, entity.name)

    def meaning(self, file: File, at: int) -> Meaning:
        """The resolver's, put right for `import a as b`, and where a field and a method share a name."""
        use = file.use(at)
        if re.match(rb"\s+as\s", file.after(use)):
            renamed = [one for one in file.source.facts.imports if one.name == use.name and one.alias != use.name]
            if renamed:
                is_alone = len(renamed) == 1
                return self.scopes.modules.exported(file, renamed[0].module, use.name) if is_alone else Meaning()
        meaning = self.linker.resolver.meaning(file, at)
        if file.dialect.family not in ("jvm", "rust") or file.before(use).endswith(b"::"):
            return meaning
        is_call = use.kind is Kind.CALL
        unfit = [e for e in meaning.candidates if self.scopes.is_member(e) and e.is_function != is_call]
        if not unfit:
            return meaning
        fitting = [entity for entity in meaning.candidates if entity not in unfit]
        is_import = file.source.text_at(use.line).lstrip().startswith(b"import")
        return Meaning.of(fitting) if fitting and not is_import else meaning._replace(sureness=Sureness.SOME)

    def _find_relatives(self, owner: Entity) -> set[Entity]:
        """The classes below a class, and all that it or they inherit from."""
        heirs = [owner]
        for heir in heirs:
            for file in self.program.of_family(self.program.paths(heir.name), owner.file.dialect.family):
                derived = (file.holder(use) for use in map(file.use, file.using(heir.name)) if use.kind is Kind.DERIVED)
                heirs += [below for below in derived if below and below not in heirs and self._inherits(below, heir)]
        return {relative for heir in heirs for relative in self.scopes.lineage(heir)}

    def _inherits(self, heir: Entity, base: Entity) -> bool:
        return base in self.scopes.lineage(heir)

    def defined_at(self, file: File, line: int, column: int, sign: str = "") -> Entity | None:
        for prefix in [sign] if sign else ["", "#"]:
            for entity in file.named(prefix + self.word):
                if (entity.line, entity.column + len(prefix)) == (line, column):
                    return entity
        return None

    def node(self, file: File, line: int, column: int) -> Node | None:
        """The word that starts there, in the syntax tree. C and C++ have no tree."""
        if (root := self._tree(file)) is None:
            return None
        start = file.source.line_offsets[line - 1] + column
        return root.descendant_for_byte_range(start, start + len(self.word.encode()))


def _parse(file: File) -> Node | None:
    grammar, data = GRAMMARS.get(language_of(file.path).grammar), file.source.data
    return Parser(grammar.loader, data).parse(0, len(data))[0] if grammar and file.source.has_grammar else None


def is_label(use: UseRow) -> bool:
    """The `indent` of `wrap(text, indent=2)`."""
    return use.local and use.kind is Kind.REFERENCE and use.access is Access.NONE


def lines_of(file: File, entity: Entity | None) -> range:
    return range(entity.first_line, entity.last_line + 1) if entity else range(len(file.source.line_offsets))
