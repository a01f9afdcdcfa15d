"""clangd's flags, and the corrections that make its replies mean what the specification says.

Its replies suit an editor's "go to" keys: a definition leads to the declaration and back, and a virtual method's
references take in its overrides and the methods that it overrides.
"""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from xreftui.analysis.lsp.connection import Json
from xreftui.analysis.lsp.database import database_folder
from xreftui.analysis.lsp.positions import Spot, occurrences
from xreftui.analysis.lsp.programs import CLANGD
from xreftui.analysis.lsp.relations import Found, Relations, Subject, labelled, name_parts
from xreftui.model.blind_spots import BlindSpot
from xreftui.model.question import Relation
from xreftui.model.reference import Kind
from xreftui.runtime.printable import plural

_FLAGS = (
    "--limit-references=0",  # by default it stops at 1,000
    "--limit-results=0",  # and at 100 symbols
    "--background-index",
    "--background-index-priority=normal",  # by default it gets no time on a busy machine, and someone is waiting
    "--pch-storage=memory",  # a killed server would leave its files behind
    "--log=error",  # its last complaint is quoted if it exits
)
_UNKNOWN_FLAG = re.compile(r"Unknown command line argument '([^']+)'")


def added_flags(command: Sequence[str], root: Path) -> list[str]:
    """What to add to `command` if it runs clangd. A flag that it already has is left to it."""
    if not command or not CLANGD.fullmatch(os.path.basename(command[0])):
        return []
    folder = database_folder(root)
    flags = [*_FLAGS, *([f"--compile-commands-dir={folder}"] if folder else [])]
    given = set(map(_flag_name, command[1:]))
    return [flag for flag in flags if _flag_name(flag) not in given]


def refused_flags(complaints: Collection[str]) -> set[str]:
    """The flags that an older clangd named as it exited."""
    return {match[1] for line in complaints if (match := _UNKNOWN_FLAG.search(line))}


def _flag_name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


class ClangdRelations(Relations):
    def find(self, subject: Subject, relation: Relation) -> Found:
        if not self.identity(subject):
            raise self._unknown(subject)
        self.subjects.append(subject)
        for uri, complaint in list(self.session.missing_headers.items()):
            if complaint and self.positions.path_of(uri) == subject.spot.path:
                self.blind_spots.add(
                    BlindSpot(subject.spot.path, f"does not compile for {self.session.name}: {complaint}")
                )
        return self._find(subject, relation)

    def find_all(self, subjects: Sequence[Subject], relation: Relation) -> Found:
        """Asking about a definition would cost a parse of its file."""
        plain = [
            one for one in subjects if relation is Relation.DEFINITIONS and self._syntax_defines(one.spot, one.name)
        ]
        rest = super().find_all([one for one in subjects if one not in plain], relation)
        return labelled((one.spot for one in plain), Kind.DEFINITION) + rest

    def identity(self, subject: Subject) -> set[object]:
        # In a comment or a branch that is compiled out clangd would guess, and at a keyword pick a neighbour.
        return {info.get("usr") or subject for info in self._infos(subject) if occurrences(info["name"], subject.name)}

    def _definitions(self, subject: Subject) -> set[Spot]:
        defined, declared = self._ranges(subject, "definitionRange"), self._ranges(subject, "declarationRange")
        if subject.spot in defined:
            return {subject.spot}
        targets = self._targets(subject)
        if not declared:  # a macro, or a clangd before 15
            if self._syntax_defines(subject.spot, subject.name) and subject.spot in self._introduced(subject):
                return {subject.spot}
            declared = set() if self._is_macro(subject) else targets
        # What clang counts as declared only, such as a typedef, is a definition if it reads as one.
        return {spot for spot in targets if spot not in declared - defined or self._syntax_defines(spot, subject.name)}

    def _definitions_or_nearest(self, subject: Subject) -> Found:
        if definitions := self._definitions(subject):
            return labelled(definitions, Kind.DEFINITION)
        self.warnings.append(f"{self.session.name} knows no definition of {subject.name}, only its declaration")
        return labelled(self._targets(subject), Kind.DECLARATION)

    def _introductions(self, subject: Subject) -> Found:
        definitions = self._definitions(subject)
        others = self._declared_method(subject) if self._is_overridden(subject) else self._introduced(subject)
        # One name may be defined once in each program, or each configuration, of a checkout.
        unsure = others - definitions - self._ranges(subject, "declarationRange")
        definitions |= {spot for spot in unsure if self._syntax_defines(spot, subject.name)}
        return labelled(definitions, Kind.DEFINITION) + labelled(others - definitions, Kind.DECLARATION)

    def _uses(self, subject: Subject) -> set[Spot]:
        uses = self._references(subject, declarations=False)
        if not uses or not self._is_method(subject):
            return uses
        # A symbol's own declarations were not asked for, so those that came are of the methods that it overrides.
        foreign, declarations = set[Spot](), set[Spot]()
        for base in (other for other in self.named(subject.name) if other.spot in uses):
            if base.spot.inside:
                foreign |= uses & self._references(base, declarations=True)
                declarations |= self._introduced(base)
            else:
                self.warnings.append(f"these may include uses of the method that {subject.name} overrides")
        if indirect := len({spot[:2] for spot in foreign - declarations}):
            self.warnings.append(f"left out: {plural(indirect, 'use')} of the method that {subject.name} overrides")
        return uses - foreign

    def _derived(self, subject: Subject) -> set[Spot]:
        # Only a class is asked for its hierarchy: clangd 16 crashes on some variables.
        direct = set() if self._is_method(subject) else set(self._locations("implementation", subject))
        # The hierarchy gives definitions where the above may give forward declarations.
        return super()._derived(subject) if direct and self.session.offers("typeHierarchy") else direct

    def _overrides(self, subject: Subject) -> set[Spot]:
        """At any depth. clangd gives one level at a time, and omits the definitions of those in an open header."""
        if not self._is_overridden(subject):
            return set()
        found = self._introduced(subject) - {spot for spot, _ in self._introductions(subject)}
        shortcuts = self._methods_of_leaves(subject)
        settled = set(shortcuts.values())
        while pending := sorted(spot for spot in found - settled if spot.inside):
            for spot in pending:
                settled.add(spot)
                scopes = [
                    (mention.definition.scope if mention.definition else ())
                    for mention in self._syntax_at(spot, subject.name)
                ]
                if len(scopes) == 1 and scopes[0] and scopes[0][-1] in shortcuts:
                    found.add(shortcuts[scopes[0][-1]])
                else:
                    found |= self._introduced(Subject(subject.name, spot))
        return found

    def _methods_of_leaves(self, subject: Subject) -> dict[str, Spot]:
        """Per class with no subclass, its only method of the subject's name, at the definition if there is one.

        The index alone knows these, while asking about an override costs a parse of its file.
        """
        leaves, methods = self._leaf_classes(subject), defaultdict(list)
        for symbol in self._symbols(subject.name):
            for owner in leaves.intersection(name_parts(symbol.get("containerName") or "")[-1:]):
                methods[owner].append(self.positions.spot(symbol["location"], subject.name))
        return {owner: spots[0] for owner, spots in methods.items() if len(spots) == 1}

    def _leaf_classes(self, subject: Subject) -> set[str]:
        """The names of the classes below a method's own that have no subclass."""
        pending = list(self._types(subject)) if self.session.offers("typeHierarchy") else []
        seen, leaves, parents = set(), set[str](), set[str]()
        while pending:
            item = pending.pop()
            if (key := (item["uri"], repr(item["selectionRange"]), item["name"])) not in seen:
                seen.add(key)
                subtypes = self._subtypes(item)
                (parents if subtypes else leaves).update(name_parts(item["name"])[-1:])
                pending += subtypes
        return leaves - parents

    def _introduced(self, subject: Subject) -> set[Spot]:
        """Declarations and definitions: the symbol's own, and those of its direct overrides."""
        return self._references(subject, declarations=True) - self._references(subject, declarations=False)

    def _declared_method(self, subject: Subject) -> set[Spot]:
        """A method's one declaration."""
        if declared := self._ranges(subject, "declarationRange"):
            return declared
        return {*self._locations("declaration", subject)[:1], subject.spot} & self._introduced(subject)

    def _targets(self, subject: Subject) -> set[Spot]:
        """Where "go to definition" leads. From a pure virtual method, its overrides would follow it."""
        targets = self._locations("definition", subject)
        return set(targets[:1] if len(targets) > 1 and self._is_overridden(subject) else targets)

    def _is_overridden(self, subject: Subject) -> bool:
        return self._is_method(subject) and bool(self._locations("implementation", subject))

    def _is_method(self, subject: Subject) -> bool:
        """By the USR, clang's identifier of a symbol, such as `c:@S@Job@F@run#`."""
        method = r"@S[TP]?[@>].*@F@{}#"
        infos = self._infos(subject)
        return any(re.search(method.format(re.escape(info["name"])), info.get("usr") or "") for info in infos)

    def _is_macro(self, subject: Subject) -> bool:
        return any("@macro@" in (info.get("usr") or "") for info in self._infos(subject))

    def _ranges(self, subject: Subject, field: str) -> set[Spot]:
        """Where the subject's own translation unit declares or defines it."""
        return {self.positions.spot(info[field], subject.name) for info in self._infos(subject) if info.get(field)}

    def _infos(self, subject: Subject) -> list[Json]:
        return self._ask("symbolInfo", subject) or []
