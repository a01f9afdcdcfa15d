"""The rules of C and C++. Their parts are in `meaning/`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from xreftui.languages.c.lowering.constructions import MADE_BY
from xreftui.languages.c.lowering.expressions import NAME
from xreftui.languages.c.lowering.types import APPLIED, CALLABLE
from xreftui.languages.c.meaning import constructors, conversions, operators, tables, templates
from xreftui.languages.c.meaning.classes import Classes
from xreftui.languages.c.meaning.conditions import why_supplied_from_outside
from xreftui.languages.c.meaning.linkage import Linkage, Units, is_export
from xreftui.languages.c.meaning.lookup import Lookup
from xreftui.languages.c.meaning.macros.expanded import HOST, Expansion
from xreftui.languages.c.meaning.macros.inline import Effect
from xreftui.languages.c.meaning.macros.members import members_at_invocations
from xreftui.languages.c.meaning.macros.preprocessor import Preprocessor
from xreftui.languages.c.meaning.macros.search import Search
from xreftui.languages.c.meaning.namespaces import Namespaces, is_in_class
from xreftui.languages.c.meaning.results import value_of_name
from xreftui.languages.c.meaning.symbols import Symbols
from xreftui.languages.c.meaning.values import is_named, pointed_to
from xreftui.languages.c.meaning.written import has_row, is_cpp, is_marker, lowered, scope_of, use_of
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import own_instance
from xreftui.semantics.contracts import Fit, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.members import inherited
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.values import UNKNOWN, Function, Instance, Outside, Product, Static, Value, parts_of, union
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait, Use, Want

_C = Dialect("c")
_CPP = replace(
    _C, implicit_self=True, overloads=True, counts_arguments=True, prefers_no_defaults=False, call_method="operator()"
)
DIALECTS = {"c": _C, "cpp": _CPP}


class CRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self.linkage = Linkage(self.program)
        self.namespaces = Namespaces(semantics, self.linkage)
        self.macros = Preprocessor(semantics, self.linkage)
        self.classes = Classes(semantics, self.macros.generated)
        self._lookup = Lookup(semantics, self.linkage, self.namespaces, self.classes, self.macros)
        self._symbols = Symbols(semantics, self.linkage, self.namespaces, self.classes, self.macros)

    # Names

    def resolve(self, file: File, use: int) -> Resolution | None:
        if file.uses[use].link is Link.CONSTRUCTOR:
            return constructors.constructed_by(self.semantics, file, file.uses[use])
        return self._lookup.resolve(file, use)

    def included(self, file: File) -> Sequence[tuple[int, str, tuple[str, ...]]]:
        columns = lowered(file).columns
        spellings = {included.module for included in columns.facts.imports}  # and so not those in comments
        return [
            include for include in self.linkage.includes.listed(file.path, columns.text.data) if include[1] in spellings
        ]

    def qualifiers_of(self, entity: Entity) -> list[str]:
        return list(scope_of(entity))

    def reach(self, entity: Entity) -> Sequence[str] | None:
        if not has_row(entity):
            return [entity.file.path]
        if entity.has(Trait.METHOD) or is_in_class(entity) or not self.linkage.is_private(entity):
            return None
        if (key := ("units", entity.name)) not in self.semantics.searches:
            self.semantics.searches[key] = Units(self.program.having(entity.name))
        return self.linkage.sharing_unit(self.semantics.searches[key], entity.file.path)

    def names_made_by_leaf(self, file: File) -> set[str] | None:
        """A unit that nothing includes is compiled by itself."""
        return None if self.linkage.is_included(file) else self.macros.generated.words_in(file)

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity]:
        return self._symbols.symbol(entity)

    def other_names(self, entity: Entity) -> Sequence[str]:
        return self.macros.generated.names_of_body(entity)

    def is_public(self, entity: Entity) -> bool:
        """What a header in a folder `include` declares, and what is exported to other modules."""
        parts = [part for part in self._symbols.symbol(entity) if has_row(part)]
        return any("/include/" in f"/{part.file.path}" or self.linkage.is_exported(part) for part in parts)

    def why_name_is_fixed(self, entity: Entity) -> str:
        return self.macros.why_name_is_fixed(entity) or why_supplied_from_outside(self.semantics, entity)

    def meanings_when_expanded(self, file: File, use: int) -> Sequence[Resolution] | None:
        macro, record = file.holder(use), file.uses[use]
        if macro is None or macro.sort is not Sort.MACRO or record.link is not Link.MEMBER:
            return None
        return members_at_invocations(self.semantics, self.macros.inline, macro, record.name)

    # Macros

    def generated(self, name: str) -> Sequence[Entity]:
        return self.macros.definitions(name)

    def generated_in(self, file: File, name: str) -> Sequence[Entity]:
        return self.macros.generated.in_file(file, name, True)

    def all_generated_in(self, file: File) -> list[tuple[str, Entity]]:
        return list(self.macros.generated.all_in(file))

    def files_generating(self, piece: str) -> list[str]:
        return Search(self.semantics).files_pasting(piece)

    def generated_members(self, cls: Entity, name: str) -> Sequence[Entity]:
        is_settled = not is_cpp(cls.file) and cls.file.bound(cls.definition.body, name)
        return () if is_settled else self.macros.generated.members(cls, name)

    def expansions(self, target: Entity, word: str, *, is_thorough: bool = True) -> Sequence[File]:
        return self.macros.expansions_using(target, word, is_thorough=is_thorough)

    def expansion_at(self, file: File, line: int, column: int) -> Sequence[str]:
        return self.macros.generated.text_of(file, lowered(file).columns.text.offset(line, column))

    def access(self, file: File, use: int) -> Access:
        effect = self.macros.inline.effect_on(file, _end_of_whole(file, use))
        if file.uses[use].access is not Access.READ or not effect & (Effect.WRITTEN | Effect.ADDRESSED):
            return file.uses[use].access
        return Access.WRITE if Effect.WRITTEN in effect else Access.ADDRESS

    def is_called_by_macro(self, file: File, use: int) -> bool:
        return self.macros.inline.is_called(file, use)

    # Classes

    def builtin(self, name: str) -> None:
        """The built-in types are no classes: see `meaning/values.py`."""

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        has_arguments = any(parts_of(base) for base in bases)
        return templates.linearised(self.semantics, own, ancestries) if has_arguments else None

    def type_parameters(self, entity: Entity) -> Sequence[Entity]:
        return templates.type_parameters(entity)

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        return self.classes.member(file, receiver, name, want)

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """It may be a macro that stands for a member, or for a member of one."""
        library = self.macros.library
        macros = library.macros(file, name) if isinstance(receiver, Instance) else ()
        if len(macros) != 1 or not (path := library.members_meant(macros[0])):
            return None
        for part in path:
            if not (declared := inherited(self.semantics, receiver, part, want)):
                return None
            receiver = value_of_resolution(self.semantics, declared)
        return Resolution(macros, value=receiver)

    def is_accessible(self, file: File, use: Use, entity: Entity) -> bool:
        return conversions.can_deduce(self.semantics, file, use, entity)

    def overrides(self, method: Entity, base: Entity) -> bool:
        return self.classes.overrides(method, base)

    def constructions(self, cls: Entity, naming: Iterable[File]) -> Iterable[tuple[File, int]]:
        return constructors.constructions(self.semantics, cls, naming)

    # Types and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        first = term.operands[0]
        if term.name == APPLIED:
            instance = templates.applied(self.semantics, file, first, term.operands[1:])
            return instance if as_type else Static(instance)
        if term.name == NAME and isinstance(first, int):
            return value_of_name(self.semantics, self.macros.inline, file, first)
        if term.name == MADE_BY and isinstance(first, int):
            return constructors.made_by(self.semantics, file, first)
        if term.name == HOST and isinstance(file, Expansion) and file.host:
            return own_instance(self.semantics, file.host)
        return operators.evaluate(self.semantics, file, term)

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        match entity.name, arguments:
            case "tuple", (Product() as items,):
                return items
            case "conditional_t", (Outside("true" | "false" as verdict), chosen, otherwise):
                return chosen if verdict == "true" else otherwise
            case "conditional_t", (_, chosen, otherwise):
                return union((chosen, otherwise))
            case "remove_pointer_t", (written,):
                return pointed_to(written) or (UNKNOWN if isinstance(written, Outside) else written)
        return None

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        if (
            isinstance(callee, Function)
            and len(callee.entities) > 1
            and (own := self.classes.as_called(callee)) != callee
        ):
            return call_result(self.semantics, file, own, arguments)
        function = pointed_to(callee) or callee
        return parts_of(function)[0] if is_named(function, CALLABLE) else None

    def are_one_overload(self, functions: Sequence[Entity]) -> bool:
        if not any(self.namespaces.has_overloads(function.file) for function in functions):
            return True
        declared = [e for e in functions if e.is_member or e.has(Trait.DECLARATION)] or functions
        return len(functions) == 1 or len(set(map(self.classes.signature, declared))) == 1

    def fit(self, argument: Value, parameter: Value) -> Fit:
        return conversions.fit(self.semantics, argument, parameter)

    # Functions as values

    def stored_in(self, file: File, use: int) -> Resolution | None:
        return tables.stored_in(self.semantics, self.macros.inline, file, use)

    def stored_by_position(self, field: Entity) -> Sequence[tuple[File, int]]:
        return tables.stored_by_position(self.semantics, field)

    def is_plainly_other(self, file: File, use: int, fields: Sequence[Entity]) -> bool:
        return tables.is_of_other_struct(file, use, fields)

    def may_name_function(self, file: File, use: int) -> bool:
        return tables.may_name_function(file, use)

    def has_bare_uses(self, field: Entity) -> bool:
        return tables.has_bare_uses(field)

    def may_run_unasked(self, file: File, use: int) -> bool:
        return _is_whole_macro(file, use)

    def runs(self, file: File, use: int, code: Entity) -> bool:
        """A macro with no parameters is expanded wherever it is named, but for a directive that tests it."""
        if code.sort is not Sort.MACRO:
            return _is_whole_macro(file, use) or self.is_called_by_macro(file, use)
        if any(entity.is_function for entity in self.semantics.resolve(file, use).entities):  # it stands in for that
            return False
        text = lowered(file).columns.text
        line = text.code[text.code.rfind("\n", 0, file.uses[use].offset) + 1 : file.uses[use].offset]
        return not code.has(Trait.CALLABLE) and not "".join(line.split()).startswith(("#if", "#un", "#el"))

    def can_be_called(self, code: Entity) -> bool:
        return not is_marker(code)

    def only_exports(self, file: File, use: int) -> bool:
        return is_export(file, use) or file.uses[use].is_import


def _end_of_whole(file: File, use: int) -> int:
    """What is done to `a.b.c` is done to `a` and to `b`."""
    text = lowered(file).columns.text
    while use + 1 < len(file.uses) and text.data[use_of(file, use).end : file.uses[use + 1].offset] == b".":
        use += 1
    return use


def _is_whole_macro(file: File, use: int) -> bool:
    """`#define begin start` makes each call of `begin` one of `start`."""
    holder = file.uses[use].holder
    if holder == NOWHERE or (macro := file.entity(holder)).sort is not Sort.MACRO or macro.has(Trait.CALLABLE):
        return False
    return list(file.syntax.held_by(holder)) == [use] and macro.name != file.uses[use].name


RULES = {"c": CRules, "cpp": CRules}
