"""Looks names up in the scopes around them and in classes, and reads the types that declarations spell."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import takewhile

from xreftui.model.reference import Kind
from xreftui.navigate.meaning.dialects import ANY_TYPE, KEYED, OWN_TYPE
from xreftui.navigate.meaning.entities import Entity, File, Meaning, Type
from xreftui.navigate.meaning.includes import Includes
from xreftui.navigate.meaning.modules import Modules
from xreftui.navigate.meaning.program import Program
from xreftui.navigate.names import may_be_same
from xreftui.syntax.facts import MANY
from xreftui.syntax.tree import Link, Sort, Trait


class Scopes:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.includes, self.modules = Includes(program), Modules(program)
        self._parents: dict[Entity, Entity | None] = {}
        self._bases: dict[Entity, list[Type | None]] = {}
        self._types: dict[tuple[File, int], Type | None] = {}
        self.lineage, self.own_members = cache(self._lineage), cache(self._own_members)
        self._outside, self.is_member = cache(self._outside_classes), cache(self._is_member)
        self._free, self._from_macros = cache(self._free_names), cache(self._words_from_macros)

    def _is_member(self, one: Entity) -> bool:
        if one.has(Trait.METHOD) and one.file.is_c and one.is_defined and not one.bases:  # `space::name`
            if self.parent(one) or self._program.is_namespace(space := one.scope[-1]):
                return bool(self.parent(one))
            declared = self._program.named(one.name, "c", beside=space)
            return not any(each.scope[-1:] == (space,) and not each.has(Trait.METHOD) for each in declared)
        return one.sort is Sort.FIELD or one.has(Trait.METHOD)

    def is_marker(self, one: Entity) -> bool:
        """Whether it is `#define name name`, which only says that there is such a function."""
        is_plain = one.sort is Sort.MACRO and not one.has(Trait.CALLABLE)
        return is_plain and [one.file.use(at).name for at in one.file.held_by(one)] == [one.name]

    def parent(self, entity: Entity) -> Entity | None:
        """The class or function that it is defined in, or that it is a method of."""
        if entity not in self._parents:
            self._parents[entity] = None
            self._parents[entity] = self._find_parent(entity) if entity.scope else None
        return self._parents[entity]

    def _find_parent(self, entity: Entity) -> Entity | None:
        file, name = entity.file, entity.scope[-1]
        here = [one for one in file.named(name) if one.is_defined and one is not entity]
        around = [
            one
            for one in here
            if one.first_line <= entity.line <= one.last_line and may_be_same(one.path, entity.scope)
        ]
        if around or not entity.has(Trait.METHOD):
            return next((one for one in reversed(around) if one.sort is not Sort.NAMESPACE), None)
        found = [one for one in here if one.is_type or one.is_data] if not file.is_c else []
        if not found and file.is_c:
            types = [one for one in self._program.types(name, "c") if may_be_same(one.path, entity.scope)]
            types = [one for one in types if self.own_members(one, entity.name)] or types
            found = list(self._visible(file, entity.scope[:-1], types).candidates)
        return next(iter(found or (() if file.is_c else self.modules.visible(file, name, types=True).candidates)), None)

    def around(self, entity: Entity | None) -> Iterator[Entity]:
        """It, its parent, and so on."""
        seen = set()
        while entity and entity not in seen:
            seen.add(entity)
            yield entity
            entity = self.parent(entity)

    def own_class(self, entity: Entity | None) -> Entity | None:
        """The class of `self` within it."""
        for one in self.around(entity):
            if one.sort is Sort.TYPE or (one is not entity and not one.is_code):
                return one
            if one.has(Trait.METHOD) and not ((parent := self.parent(one)) and not parent.is_code):
                break
        return None

    def bases(self, entity: Entity) -> list[Type | None]:
        """Of a class, or those that a method's own surroundings name."""
        if entity not in self._bases:
            self._bases[entity] = []
            self._bases[entity] = [
                self.declared(entity.file, name, entity.line, entity.column) for name in entity.bases
            ]
        return self._bases[entity]

    def _lineage(self, entity: Entity) -> list[Entity]:
        """It and the classes above it, each before its own bases."""
        found, seen = [entity], {entity}
        for one in found:
            for base in (base for type_ in self.bases(one) if type_ for base in type_.classes):
                if base not in seen:
                    seen.add(base)
                    found.append(base)
        return found

    def has_unknown_base(self, entity: Entity) -> bool:
        return any(not (base and base.classes) for one in self.lineage(entity) for base in self.bases(one))

    def _own_members(self, owner: Entity, word: str) -> list[Entity]:
        file = owner.file
        found = [one for one in file.named(word) if one.scope == owner.path and one is not owner]
        if file.is_c:  # a method's declaration stands for its definition outside the class
            bodies = [one for one in file.named(owner.name) if one.path == owner.path]  # and its specialisations
            return [one for one in found if any(body.first_line <= one.line <= body.last_line for body in bodies)]
        found = [one for one in found if self.parent(one) in (owner, None)]
        if file.dialect.open_classes:
            for one in self._program.named(word, file.dialect.family, beside=owner.name):
                parent = one.scope[-1:] == (owner.name,) and one not in found and self.parent(one)
                if parent and (parent is owner or (parent.path == owner.path and file.dialect.shares_names)):
                    found.append(one)
        return found if file.dialect.overloads else [one for one in found if one.is_defined] or found

    def members(self, owner: Entity, word: str, arguments: int = MANY, *, types: bool = False) -> list[Entity]:
        """The nearest in its lineage that a call with so many arguments can mean."""
        found: list[Entity] = []
        unfit: list[Entity] = []
        dialect = owner.file.dialect
        for one in self.lineage(owner):
            named = [each for each in self.own_members(one, word) if each.is_type or not types]
            if word == one.name and not dialect.constructor:  # the class's name, and not its constructors'
                return [one]
            fitting = [each for each in named if each.takes(arguments) or not dialect.counts_arguments]
            unfit = unfit or named
            if found and one in self.lineage(self.parent(found[-1]) or one):
                hidden = {each.signature for each in found}
                is_overridden = len(fitting) == len(found) and all(each.has(Trait.OVERRIDES) for each in found)
                found += [
                    each for each in fitting if each.is_function and each.signature not in hidden and not is_overridden
                ]
            else:
                found = found or fitting
            if found and not (found[0].is_function and arguments and _keeps_overloads(one, word)):
                break
        return found or unfit

    def _words_from_macros(self, owner: Entity) -> set[str]:
        """The names in the macros that a C++ class's body invokes, which may declare members."""
        invoked = {use.name for use in map(owner.file.use, owner.file.held_by(owner)) if use.kind is Kind.CALL}
        macros = (one for name in invoked if name.isupper() for one in self._program.named(name, "c"))
        return {one.file.use(at).name for one in macros if one.sort is Sort.MACRO for at in one.file.held_by(one)}

    def may_be_hidden(self, owner: Entity, member: Entity) -> bool:
        """Whether a macro may declare a namesake of an inherited member, in a class nearer to `owner`."""
        if not (owner.file.is_c and member.is_function) or (above := self.parent(member)) is owner:
            return False
        nearer = takewhile(lambda one: one is not above, self.lineage(owner))
        return any(member.name in self._from_macros(one) for one in nearer)

    def lookup(
        self, file: File, context: Entity | None, word: str, arguments: int | None, *, types: bool = False
    ) -> Meaning:
        """What a bare name means in `context`. `arguments` is None unless it is called."""
        for one in self.around(context):
            if one.is_code:
                nested = [each for each in file.named(word) if self.parent(each) is one and (each.is_type or not types)]
                if nested := [each for each in nested if not self.is_member(each)]:
                    return Meaning.of(nested)
            elif file.dialect.implicit_self or one is context:
                found = self.members(one, word, MANY if arguments is None else arguments, types=types)
                if found and (file.dialect.implicit_self or not (file.is_c or found[0].is_data)):
                    return Meaning.of(found, sure=not self.may_be_hidden(one, found[0]))._replace(classes=(one,))
        if not file.is_c:
            return _fitting(self.modules.visible(file, word, types=types), arguments)
        return self._outside(
            file, self._spaces(context), word, arguments if file.dialect.overloads or arguments is None else MANY, types
        )

    def _spaces(self, context: Entity | None) -> tuple[str, ...]:
        *_, outermost = None, *self.around(context)
        return outermost.scope if outermost else ()

    def _outside_classes(
        self, file: File, spaces: tuple[str, ...], word: str, arguments: int | None, types: bool
    ) -> Meaning:
        own = [one for one in file.named(word) if one.is_defined and not one.prefix and one.has(Trait.STATIC)]
        is_settled = own and not types and not file.dialect.overloads and len(own) == len(file.named(word))
        return self._visible(file, spaces, own if is_settled else self._free(word, arguments, types))

    def _free_names(self, word: str, arguments: int | None, types: bool) -> list[Entity]:
        return self._usable(self._program.types(word, "c") if types else self._program.named(word, "c"), arguments)

    def _usable(self, named: list[Entity], arguments: int | None) -> list[Entity]:
        """Those of some C or C++ definitions that a name with no object before it can mean."""
        named = [one for one in named if not self.is_member(one) and (one.is_defined or not one.is_type)]
        named = [one for one in named if one.sort is not Sort.NAMESPACE and not (one.sort is Sort.ALIAS and one.prefix)]
        named = [one for one in named if not self.is_marker(one)] or named
        if arguments is None:
            return [one for one in named if not (one.sort is Sort.MACRO and one.has(Trait.CALLABLE))] or named
        # Defaults are written in the declaration alone.
        counts = {one.most for one in named if one.is_function and one.takes(arguments)}
        named = [one for one in named if not one.is_function or one.most in counts or not counts]
        return [one for one in named if one.sort is not Sort.ENUMERATOR and not _is_tag(one)] or named

    def _visible(self, file: File, spaces: tuple[str, ...], named: list[Entity]) -> Meaning:
        def is_reached(one: Entity) -> bool:
            """Whether its namespace is around the name, or the file could have a `using` for it."""
            is_nested = one.is_type and one.prefix and one.file is not file
            return (
                not one.scope
                or one.scope[-1] in spaces
                or (not is_nested and file.source.facts.number(one.scope[-1]) >= 0)
            )

        if len({one.scope for one in named}) > 1:
            named = [one for one in named if is_reached(one)] or named
        found = self.includes.visible(file, named)
        inner = [one for one in found.candidates if one.scope and one.scope == spaces[: len(one.scope)]]
        if not inner or len({one.scope for one in found.candidates}) == 1:
            return found
        # The innermost namespace hides those outside it.
        scope = max((one.scope for one in inner), key=len)
        return self.includes.visible(file, [one for one in named if one.scope and may_be_same(one.scope, scope)])

    def qualified(self, file: File, at: int, arguments: int | None, *, types: bool = False) -> Meaning | None:
        """What a name means after a module or a namespace; None if what stands before it is neither."""
        use = file.use(at)
        if use.receiver < 0:
            is_global = file.is_c and use.link is Link.SCOPE and not file.before(use).endswith((b")::", b">::"))
            return self._in_space(file, (), use.name, arguments, types) if is_global else None
        outer = file.use(use.receiver)
        if file.is_c:
            if (
                use.link is not Link.SCOPE
                or outer.local
                or ((type_ := self.spelled(file, use.receiver)) and type_.classes)
            ):
                return None
            found = self._in_space(file, (outer.name,), use.name, arguments, types)
            return found if found.candidates or outer.name.islower() or self._program.is_namespace(outer.name) else None
        module = self.modules.module_at(file, use.receiver)
        if module is None and file.dialect.family == "rust" and use.link is Link.SCOPE and outer.name.islower():
            module = re.split(rb"[^\w:]", file.before(use))[-1].decode().strip(":")
            module = module if re.match(r"(?:crate|self|super|std|core)\b", module) else f"self::{module}"
        if module is None:
            return None
        found = _fitting(self.modules.exported(file, module, use.name, types=types), arguments)
        if any(self.modules.is_home(file, module, one) for one in found.candidates):
            return found
        is_head = outer.link is Link.NONE
        value = self.lookup(file, None, outer.name, None) if is_head else self.qualified(file, use.receiver, None)
        if value and any(not one.is_function or file.dialect.family != "script" for one in value.candidates):
            return None
        is_module = is_head or use.link is Link.SCOPE or types
        return found if found.candidates or (is_module and self.modules.is_foreign(file, module)) else None

    def _in_space(self, file: File, space: tuple[str, ...], word: str, arguments: int | None, types: bool) -> Meaning:
        if types:
            named = self._program.types(word, "c")
        else:
            named = self._program.named(word, "c", beside=space[0] if space else "")
        named = self._usable(named, arguments)
        inside = [one for one in named if one.scope[-1:] == space] or [one for one in named if {*space} & {*one.scope}]
        return self.includes.visible(file, inside or [one for one in named if not space or one.sort is Sort.MACRO])

    def declared(self, file: File, text: str, line: int, column: int) -> Type | None:
        """The type that `text` gives, as in `Use.type`, by the nearest place where the file spells it."""
        name, _, argument = text.partition("<")
        if name and (at := file.nearest_use(name, line, column)) is not None:
            found = self.spelled(file, at)
        else:
            found = self._as_type(name, self.lookup(file, None, name, None, types=True)) if name else None
        if found and argument and not (file.is_c and re.fullmatch(KEYED, name)):
            return found._replace(argument=self.declared(file, argument, line, column))
        return found

    def type_of(self, entity: Entity) -> Type | None:
        """What it is declared as, or to return."""
        name = entity.type.partition("<")[0]
        if name in OWN_TYPE:
            return Type(owner.name, (owner,)) if (owner := self.own_class(entity)) else None
        if (not name or name == entity.name) and not entity.is_function and entity.file.within(entity):
            return Type(entity.name, (entity,))  # a struct with no name, or a table of functions
        return self.declared(entity.file, entity.type, entity.line, entity.column)

    def spelled(self, file: File, at: int) -> Type | None:
        """The type that a use names."""
        if (file, at) not in self._types:
            self._types[file, at] = None
            self._types[file, at] = self._spell(file, at)
        return self._types[file, at]

    def _spell(self, file: File, at: int) -> Type | None:
        use, holder = file.use(at), file.holder(file.use(at))
        if use.local:
            return None
        if use.name in OWN_TYPE:
            return Type(owner.name, (owner,)) if (owner := self.own_class(holder)) else None
        if use.link is Link.NONE or (use.link is Link.MEMBER and (use.receiver < 0 or file.is_c)):
            context = self.parent(holder) if holder and use.kind is Kind.DERIVED else holder
            return self._as_type(use.name, self.lookup(file, context, use.name, None, types=True))
        if (found := self.qualified(file, at, None, types=True)) is not None:
            return self._as_type(use.name, found)
        outer = self.spelled(file, use.receiver) if use.receiver >= 0 else None
        if not (outer and outer.classes):  # a package written out, or a type from outside the checkout
            return None if file.is_c else self._as_type(use.name, Meaning.of(self._in_package(file, at)))
        inner = [one for owner in outer.classes for one in self.members(owner, use.name, types=True)]
        return self._as_type(use.name, Meaning.of(inner)) if inner else None

    def _in_package(self, file: File, at: int) -> list[Entity]:
        use = file.use(at)
        outer = file.use(use.receiver).name if use.receiver >= 0 else ""
        named = self._program.types(use.name, file.dialect.family)
        return [one for one in named if outer in ("", *one.scope, *one.file.folder.split("/"))]

    def _as_type(self, name: str, meaning: Meaning) -> Type | None:
        if not (found := [one for one in meaning.candidates if one.is_type]):
            return Type(name) if self._program.is_whole and not re.fullmatch(ANY_TYPE, name) else None
        types = [self.as_type(one) for one in found]
        known = [one for one in types if one]
        classes = tuple(dict.fromkeys(each for one in known for each in one.classes))
        return known[0]._replace(classes=classes) if len(known) == len(types) else None

    def as_type(self, alias: Entity) -> Type | None:
        """A class, or what an alias stands for."""
        if alias.sort is Sort.TYPE:
            return Type(alias.name, (alias,))
        if (key := (alias.file, -1 - alias.at)) not in self._types:
            self._types[key] = None
            self._types[key] = self.type_of(alias)
        return self._types[key]


def _fitting(meaning: Meaning, arguments: int | None) -> Meaning:
    if arguments is None or len(meaning.candidates) < 2:
        return meaning
    found = [one for one in meaning.candidates if one.takes(arguments) or not one.file.dialect.counts_arguments]
    return (
        meaning
        if len(found) in (0, len(meaning.candidates))
        else Meaning.of(found, sure=len({one.file for one in found}) == 1)
    )


def _keeps_overloads(owner: Entity, word: str) -> bool:
    """Whether a class's methods leave the overloads that it inherits in sight. In C++ that takes a `using`."""
    file = owner.file
    if not file.is_c:
        return file.dialect.overloads
    uses = (use for use in map(file.use, file.using(word)) if use.holder == owner.at)
    return any(use.link is Link.SCOPE and use.kind is Kind.REFERENCE for use in uses)


def _is_tag(one: Entity) -> bool:
    """Whether it is a C struct, whose name a function may have too."""
    return one.sort is Sort.TYPE and not any(each.is_function for each in one.file.within(one))
