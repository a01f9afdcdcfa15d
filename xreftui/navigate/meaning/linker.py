"""The way in: what a question is about, and whether a use means that."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import NamedTuple

from xreftui.checkout.paths.ignore import walk
from xreftui.index.index import Finder, Index
from xreftui.index.updating import size_of
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry, Place, Question
from xreftui.model.reference import Kind
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Sureness
from xreftui.navigate.meaning.kinship import Kinship
from xreftui.navigate.meaning.pointers import Pointers
from xreftui.navigate.meaning.program import Program
from xreftui.navigate.meaning.resolver import Resolver
from xreftui.navigate.names import Name
from xreftui.syntax.tree import Sort, Trait

MOST_FILES_KEPT = 3000  # from one question to the next
SMALL_FILES = 1000  # a checkout with no more than these may be read whole, if it has no index


class Tie(NamedTuple):
    """That a use means, or may mean, a definition."""

    is_certain: bool
    via: Entity | None = None  # the method that it names, which the definition overrides
    is_sole: bool = False  # it has no other candidate
    overloads: tuple[Entity, ...] = ()  # of which it certainly means one

    @property
    def via_name(self) -> str | None:
        return self.via.qualified if self.via else None


class Linker:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.resolver = Resolver(program)
        self.scopes, self.kinship = self.resolver.scopes, Kinship(self.resolver)
        self.pointers = Pointers(self.resolver, self.kinship)

    def sought(self, question: Question, inquiry: Inquiry) -> list[Entity]:
        """The definitions that a question is about, the likeliest first. Declarations stand in where there are none."""
        if question.place and (found := self.at_place(question.place, question.names[0])) is not None:
            return found[0]
        return list(dict.fromkeys(one for text in question.names for one in self.called(Name.parse(text), inquiry)))

    def called(self, name: Name, inquiry: Inquiry) -> list[Entity]:
        """What goes by a name."""
        qualifier = name.qualifier or (name.holder,) * bool(name.holder)
        owners = self.program.types(qualifier[-1]) if qualifier else []
        owners = [one for one in owners if Name(one.name, qualifier[:-1]).fits(one.file.path, one.scope)]
        classes = [each for one in owners if (type_ := self.scopes.as_type(one)) for each in type_.classes]
        found = [each for one in classes for each in self.scopes.members(one, name.word)]
        found = [each for one in found for each in (self.kinship.constructors(one) if one in classes else [one])]
        if not found:
            named = self.program.named(name.word, beside=name.qualifier[-1] if name.qualifier else "")
            found = [one for one in named if _fits(name, one)] or [
                one for one in self.program.named(name.word) if _fits(name, one)
            ]
        if not found and name.qualifier:
            has_it = owners or self.program.is_namespace(name.qualifier[-1])
            lack = f"has no {name.word}" if has_it else "names no class, struct, namespace or module in this checkout"
            is_known = has_it or self.program.is_whole
            inquiry.warn(
                f"{'::'.join(name.qualifier)} {lack if is_known else f'defines no {name.word}, if it is a class'}"
            )
        found = list(dict.fromkeys(each for one in found for each in self.kinship.definitions(one)))
        has_body = any(
            one.is_defined and not self.scopes.is_member(one) and one.sort is not Sort.MACRO for one in found
        )
        return [one for one in found if one.is_defined or not has_body or self.scopes.is_member(one)]

    def at_place(self, place: Place, text: str) -> tuple[list[Entity], bool] | None:
        """What the name at a place may mean, and whether it surely does. None if no name in code stands there."""
        file, word = self.program.file(place.path), Name.parse(text).word
        on_line = (file.source.facts.definitions["line"] == place.line).nonzero()[0].tolist()
        columns: list[tuple[int, Entity | int]] = [
            (one.column, one) for one in map(file.entity, on_line) if one.name.lstrip("#").endswith((word, text))
        ]
        columns += [(file.use(at).column, at) for at in file.spelling(word) if file.use(at).line == place.line]
        if not columns:
            return None
        _, there = min(columns, key=lambda pair: abs(file.character(place.line, pair[0]) - place.column))
        if isinstance(there, Entity):
            return self.declared_by(there), True
        meaning, use = self.resolver.meaning(file, there), file.use(there)
        return self.candidates(file, there, called=False) if meaning.is_open else [
            *self.kinship.targets(
                meaning, called=use.kind is Kind.CALL and not file.dialect.constructor, arguments=use.arguments
            )
        ], meaning.sureness is Sureness.ONE and not meaning.replacements

    def declared_by(self, one: Entity) -> list[Entity]:
        """The definitions of what it declares, or else itself."""
        if one.is_defined or self.scopes.is_member(one):
            return self.kinship.definitions(one)
        if one.is_type:
            return list(self.scopes.lookup(one.file, one, one.name, None, types=True).candidates) or [one]
        found = self.scopes.lookup(one.file, one, one.name, one.most if one.is_function else None).candidates
        found = tuple(each for each in found if each.sort is one.sort and each.scope[-1:] == one.scope[-1:])
        return self.kinship.likest(one, [each for each in found if each.is_defined]) or [one]

    def declarations(self, one: Entity) -> list[Entity]:
        if self.scopes.is_member(one) or not one.is_function:
            return [self.kinship.declaration(one)]
        named = (
            one.file.named(one.name) if one.has(Trait.STATIC) else self.program.named(one.name, one.file.dialect.family)
        )
        return [each for each in named if each.is_function and not each.is_defined and one in self.declared_by(each)]

    def candidates(self, file: File, at: int, *, called: bool) -> list[Entity]:
        """The definitions that a use may mean, the likeliest first."""
        meaning, use = self.resolver.meaning(file, at), file.use(at)
        if not meaning.is_open:
            return self.kinship.targets(meaning, called=called, arguments=use.arguments)
        named = self.program.named(use.name, file.dialect.family)
        found = [one for one in named if self.kinship.may_be_member(one, file, use, meaning.sureness)]

        def doubt(one: Entity) -> tuple[bool, bool, bool, int]:
            is_mentioned = bool(one.scope) and file.source.facts.number(one.scope[-1]) >= 0
            shared = sum(1 for a, b in zip(file.path.split("/"), one.file.path.split("/"), strict=False) if a == b)
            return one.is_function != (use.kind is Kind.CALL), not is_mentioned, one.file is not file, -shared

        return self.kinship.targets(Meaning(tuple(sorted(found, key=doubt))), called=False)

    def tie(self, file: File, at: int, target: Entity) -> Tie | None:
        """None if the use certainly means something else."""
        meaning, use, kinship = self.resolver.meaning(file, at), file.use(at), self.kinship
        if meaning.is_open:
            owner = kinship.constructed(target) if use.name != target.name else None
            return Tie(False) if kinship.may_be_member(owner or target, file, use, meaning.sureness) else None
        candidates, sureness, declaration = list(meaning.candidates), meaning.sureness, kinship.declaration(target)
        if kinship.constructed(target) and (arguments := file.arguments(at)) is not None:
            candidates = kinship.called(meaning, arguments)
            sureness = min(sureness, Meaning.of(candidates).sureness)
        if target in meaning.replacements:
            return Tie(False)
        if target in candidates or declaration in candidates:
            definitions = kinship.targets(Meaning(tuple(candidates)), called=False) if len(candidates) > 1 else [target]
            is_sole = len(definitions) == 1 and (declaration is target or len(kinship.definitions(declaration)) == 1)
            overloads = tuple(definitions) if sureness is Sureness.OVERLOADS else ()
            return Tie(sureness is Sureness.ONE, None, is_sole, overloads)
        if not target.is_defined and any(target.is_like(one) for one in candidates):
            return Tie(sureness is Sureness.ONE)
        base = next((one for one in candidates if target.is_function and kinship.overrides(target, one)), None)
        return Tie(False, base) if base and kinship.may_run(target, meaning) else None


class Linkers:
    """Lends the linker of a checkout, with all that it has learnt since the checkout last changed."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._idle: dict[str, tuple[object, Inquiry, Linker]] = {}  # taken out while it is lent
        self._checked: Inquiry | None = None

    def complete(self, inquiry: Inquiry) -> bool:
        """Make the index whole and fresh, once for each inquiry. False if that was cancelled."""
        if inquiry is not self._checked:
            if not self._index.finder(inquiry).is_ready:
                self._index.complete(inquiry)
            self._checked = inquiry
        return not inquiry.cancelled.is_set()

    @contextmanager
    def indexed(self, inquiry: Inquiry) -> Iterator[Linker]:
        state = self._index.state
        idle = self._idle.pop("linker", None)
        is_small = idle and len(idle[2].program.files) <= MOST_FILES_KEPT * (4 if idle[1] is inquiry else 1)
        linker = idle[2] if idle and is_small and idle[0] == state else Linker(Program(self._index))
        yield linker
        self._idle["linker"] = state, inquiry, linker


def without_index(finder: Finder, words: Sequence[str], most_bytes: int) -> Linker | None:
    """One that knows the whole checkout, if that has no more source than `most_bytes`; else the files with `words`."""
    index = finder.index
    paths = list(islice(walk(index.checkout.root), SMALL_FILES + 1))
    known = [path for path in paths if language_of(path).grammar] if len(paths) <= SMALL_FILES else None
    if known is not None and sum(size_of(index.checkout.root, path) for path in known) <= most_bytes:
        return Linker(Program(index, filter(None, map(index.listed_source, known))))
    return Linker(Program(index, finder.sources(words), is_whole=False)) if words else None


def _fits(name: Name, one: Entity) -> bool:
    is_member = one.sort is Sort.FIELD or one.has(Trait.METHOD)
    is_sort = {"": True, "type": one.is_type, "member": is_member}[name.only]
    is_enumerator = one.sort is Sort.ENUMERATOR and name.qualifier[-1:] == (one.type,)
    return is_sort and (is_enumerator or name.fits(one.file.path, one.scope))
