"""Sums a file's tree up in the columns of `facts.py`, which a search by name reads without a Python object a use."""

from collections.abc import Iterable, Sequence

import numpy as np

from xreftui.model.reference import Kind
from xreftui.syntax import terms
from xreftui.syntax.facts import DEFINITION, LITERAL, MANY, USE, Facts, Import, Span
from xreftui.syntax.roles import Role
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Definition, Flow, Link, Sort, Trait, Tree, Use

_BINDS_LOCALLY = (Sort.PARAMETER, Sort.TYPE_PARAMETER)
_NAMES_A_TYPE = (Sort.TYPE, Sort.ALIAS, Sort.EXTENSION)
_LINKS = {Link.MEMBER: Link.MEMBER, Link.SCOPE: Link.SCOPE}


def summary_of(
    tree: Tree, literals: Iterable[tuple[int, int, Kind]], broken: Sequence[Span], *, is_whole: bool
) -> Facts:
    """Only a tree that `is_whole` is kept with its summary."""
    summary = _Summary(tree)
    definitions, uses = np.array(summary.definition_rows(), DEFINITION), np.array(summary.use_rows(), USE)
    return Facts(
        "\n".join(["", *(text.replace("\n", " ") for text in summary.words), ""]).encode("utf-8", "replace"),
        definitions,
        uses,
        np.array(sorted(set(literals)), LITERAL),
        summary.imports(),
        broken,
        import_lines=summary.import_lines(),
        tree=tree.pack() if is_whole else b"",
        roles=summary.roles(),
    )


class _Summary:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.words = {"": 0}
        self._in_function: list[bool] = []  # by scope
        self._qualifiers: list[tuple[str, ...]] = []
        for scope in tree.scopes:
            self._note_scope(scope.parent, scope.owner, scope.package)
        numbered = list(enumerate(tree.definitions))
        self._bare_uses = {use.offset for use in tree.uses if use.link is Link.NONE and use.is_spelled}
        self._locals = [definition for definition in tree.definitions if self._is_local(definition)]
        listed = [at for at, definition in numbered if self._has_row(definition)]
        listed.sort(key=lambda at: tree.definitions[at].offset)
        self._rows = {at: row for row, at in enumerate(listed)}  # by definition
        self._local_scopes: dict[str, set[int]] = {}
        for definition in self._locals:
            self._local_scopes.setdefault(definition.name, set()).add(definition.scope)

    def _note_scope(self, parent: int, owner: int, package: str | None) -> None:
        """A scope comes after the one around it."""
        is_in_function = parent != NOWHERE and self._in_function[parent]
        qualifiers = self._qualifiers[parent] if parent != NOWHERE else ()
        if package is not None:
            qualifiers = tuple(package.split(".")) if package else ()
        if owner != NOWHERE:
            definition = self._tree.definitions[owner]
            is_in_function = definition.sort in (Sort.FUNCTION, Sort.MACRO)
            if definition.name and package is None:
                qualifiers = (*qualifiers, definition.name)[-16:]
        self._in_function.append(is_in_function)
        self._qualifiers.append(qualifiers)

    def _is_local(self, definition: Definition) -> bool:
        if not definition.name or definition.traits & Trait.UNSPELLED:
            return False
        is_variable_in_function = definition.sort is Sort.VARIABLE and self._in_function[definition.scope]
        return is_variable_in_function or definition.sort in _BINDS_LOCALLY

    def _has_row(self, definition: Definition) -> bool:
        if not definition.name or definition.sort in (Sort.IMPORT, Sort.EXTENSION, Sort.MODULE, *_BINDS_LOCALLY):
            return False
        if definition.traits & Trait.UNSPELLED and not definition.traits & Trait.UNBOUND and not _has_code(definition):
            return False
        return not (self._is_local(definition) or self._is_shorthand(definition))

    def _is_shorthand(self, definition: Definition) -> bool:
        """The `size` of `{size}` defines a key, but is above all a use of the variable."""
        return definition.sort is Sort.FIELD and definition.offset in self._bare_uses

    def _word(self, text: str) -> int:
        return self.words.setdefault(text, len(self.words))

    def definition_rows(self) -> list[tuple[int, ...]]:
        return [self._definition_row(self._tree.definitions[at]) for at in self._rows]

    def _definition_row(self, definition: Definition) -> tuple[int, ...]:
        """In the order of DEFINITION. Types and parameters are left to the tree."""
        kind = Kind.DECLARATION if definition.traits & Trait.DECLARATION else Kind.DEFINITION
        place = definition.line, definition.column, definition.first_line, definition.last_line
        scope = self._word("\t".join(self._qualifiers[definition.scope]))
        traits, prefix = definition.traits & (Trait.DECLARATION - 1), self._word(definition.prefix)
        return self._word(definition.name), definition.sort, *place, kind, traits, prefix, scope, 0, 0, 0, MANY

    def use_rows(self) -> list[tuple[int, ...]]:
        """In the order of USE. A local is introduced by a use, and so is a name that an import gives."""
        rows = {}
        for binding in self._tree.definitions:
            if binding.sort is Sort.IMPORT and not binding.traits & Trait.UNSPELLED:
                kind = Kind.DEFINITION if isinstance(binding.value, terms.Defined) else Kind.REFERENCE
                rows[binding.offset] = self._row(binding, kind, NOWHERE, Access.NONE, Link.NONE, False)
        for use in self._tree.uses:
            if use.is_spelled and use.kind is not Kind.COMMENT:
                is_own = type(use.receiver) is terms.Own
                link = Link.SELF if is_own else _LINKS.get(use.link, Link.NONE)
                access = Access.NONE if use.link is Link.LABEL else use.access
                rows[use.offset] = self._row(use, use.kind, use.holder, access, link, self._means_local(use))
        for local in self._locals:
            access = Access.WRITE if local.sort is Sort.VARIABLE and local.value is not None else Access.NONE
            holder = self._holder_of(local.scope)
            rows[local.offset] = self._row(local, Kind.DEFINITION, holder, access, Link.NONE, True)
        return [rows[offset] for offset in sorted(rows)]

    def _row(
        self, name: Use | Definition, kind: Kind, holder: int, access: Access, link: Link, is_local: bool
    ) -> tuple[int, ...]:
        place, held_by = (name.line, name.column), self._rows.get(holder, NOWHERE)
        return self._word(name.name), *place, kind, held_by, access, 0, link, 0, 0, is_local, Flow.NONE, 0

    def _means_local(self, use: Use) -> bool:
        if use.link is not Link.NONE or not (scopes := self._local_scopes.get(use.name)):
            return use.link is Link.LABEL
        scope = use.scope
        while scope != NOWHERE and scope not in scopes:
            scope = self._tree.scopes[scope].parent
        return scope != NOWHERE

    def _holder_of(self, scope: int) -> int:
        while scope != NOWHERE and self._tree.scopes[scope].owner not in self._rows:
            scope = self._tree.scopes[scope].parent
        return NOWHERE if scope == NOWHERE else self._tree.scopes[scope].owner

    def imports(self) -> list[Import]:
        """Those that give a name another."""
        bindings = (definition for definition in self._tree.definitions if definition.sort is Sort.IMPORT)
        named = ((self._name_of(binding.value), binding.name) for binding in bindings)
        return [Import("", name, alias) for name, alias in named if name not in ("", alias)]

    def import_lines(self) -> list[int]:
        tree = self._tree
        bindings = (binding for binding in tree.definitions if binding.sort is Sort.IMPORT)
        lines = {binding.line for binding in bindings if not binding.traits & Trait.EXPORT_ONLY}
        return sorted({*lines, *(use.line for use in tree.uses if use.is_import), *(line for line, _ in tree.modules)})

    def _name_of(self, term: Term) -> str:
        if isinstance(term, terms.Defined):
            return self._tree.definitions[term.definition].name
        return self._tree.uses[term].name if isinstance(term, int) else ""

    def roles(self) -> bytes:
        words = set()
        for definition in self._tree.definitions:
            if definition.sort in _NAMES_A_TYPE:
                words.add(Role.TYPE + definition.name)
            if (
                definition.sort is Sort.EXTENSION
                or definition.traits & Trait.UNSPELLED
                or self._is_shorthand(definition)
            ):
                words.add(definition.name)
        for use in self._tree.uses:
            if not use.is_spelled:
                words.update((use.name, Role.UNSPELLED + use.name))
            if use.link is not Link.NONE and (use.arguments is not None or use.is_called_element):
                words.add(Role.CALLED + use.name)
            if use.link is not Link.NONE and isinstance(use.assigned, int):
                words.add(Role.STORED + use.name)
        return " ".join(words).encode("utf-8", "replace")


def _has_code(definition: Definition) -> bool:
    """False for a member that the language makes by itself, which has no text of its own."""
    return definition.body != NOWHERE and definition.last_line > definition.line
