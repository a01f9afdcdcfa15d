"""What a question is about: the symbol at a place, or the symbols that go by a name."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from xreftui.analysis.names import Name
from xreftui.semantics.bindings import imported
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of
from xreftui.semantics.matching import could_name
from xreftui.semantics.members import constructors, declared_in, inherited
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.symbols import symbol_of, symbols_of
from xreftui.semantics.values import Instance, Static
from xreftui.syntax.tree import Definition, Sort, Trait, Use, Want


class Subject(NamedTuple):
    targets: list[Entity]  # definitions and declarations; none if it lies outside the checkout
    because: str = ""  # if the question may mean only some of them: what is not known


def at_place(semantics: Semantics, file: File, word: str, line: int, column: int) -> Subject | None:
    """By the nearest `word` on a line. None if there is none in code. `column` counts bytes from 0."""
    spellings = (word, f"#{word}", *_names_around(file, word, line, column))
    defined = [entity for name in spellings for entity in file.named(name) if entity.definition.line == line]
    used = [at for name in spellings for at in file.syntax.using(name) if file.uses[at].line == line]
    # A definition and a use may share a place. Then the use says more only if the definition is of an import.
    places: list[tuple[int, int, Entity | int]] = [
        *(
            (abs(e.definition.column - column), 2 * (e.sort is Sort.IMPORT), e)
            for e in defined
            if e.sort is not Sort.EXTENSION
        ),
        *((abs(file.uses[at].column - column), 1, at) for at in used),
    ]
    if not places:
        return None
    there = min(places, key=lambda place: place[:2])[2]
    if isinstance(there, int):
        return _meant_by(semantics, file, semantics.resolve(file, there), there)
    if there.sort is Sort.IMPORT:
        return _meant_by(semantics, file, imported(semantics, there, Want.ANY) or Resolution(), None)
    return Subject(symbol_of(semantics, there))


def _names_around(file: File, word: str, line: int, column: int) -> set[str]:
    """The names at a place of which `word` is only a part, since they have signs in them: `empty?`, `clean-up`."""
    if not file.dialect.signs_in_names:
        return set()
    records: list[Definition | Use] = [*file.syntax.definitions, *file.uses]
    there = (r.name for r in records if r.line == line and r.column <= column < r.column + len(r.name))
    return {name for name in there if name != word and word in re.findall(r"\w+", name) and "(" not in name}


def _meant_by(semantics: Semantics, file: File, resolution: Resolution, at: int | None) -> Subject:
    entities = [entity for entity in resolution.entities if not entity.file.is_prelude]
    if resolution.unknown:
        namesakes = semantics.program.definitions(resolution.unknown, file.dialect.family)
        guesses = [e for e in namesakes if at is None or could_name(semantics, file, file.uses[at], e)]
        entities += sorted(guesses, key=lambda entity: _unlikeliness(file, at, entity))
    return Subject(
        symbols_of(semantics, entities), resolution.because if resolution.candidates or resolution.unknown else ""
    )


def _unlikeliness(file: File, at: int | None, entity: Entity) -> tuple[bool, bool, bool, int]:
    """An order in which to show guesses. It rules none out."""
    is_called = at is not None and file.uses[at].arguments is not None
    parent = entity.parent
    is_class_named = parent is not None and bool(file.syntax.using(parent.name) or file.syntax.defining(parent.name))
    shared_folders = len(posixpath.commonpath([file.path, entity.file.path]))
    return entity.is_function != is_called, not is_class_named, entity.file is not file, -shared_folders


def named(semantics: Semantics, name: Name) -> list[Entity]:
    """What goes by a name as a user types it. A class's name also qualifies the members that it inherits."""
    found = _members_named(semantics, name)
    if not found:
        namesakes = [e for word in (name.word, f"#{name.word}") for e in semantics.program.definitions(word, "")]
        is_defined = any(not (entity.has(Trait.DECLARATION) or entity.is_member) for entity in namesakes)
        if not is_defined and (file := semantics.program.file_with_macros):
            namesakes += semantics.rules(file).generated(name.word)
        found = [entity for entity in namesakes if entity.sort is not Sort.EXTENSION and _fits(semantics, name, entity)]
    return symbols_of(semantics, found)


def classes_named(semantics: Semantics, parts: Sequence[str]) -> list[Entity]:
    name = Name(parts[-1], tuple(parts[:-1]), "type")
    types = semantics.program.definitions(name.word, "", Role.TYPE)
    fitting = [entity for entity in types if entity.is_type and _fits(semantics, name, entity)]
    classes = (class_of(instance_of(semantics, entity)) for entity in fitting)
    return list(dict.fromkeys(cls for cls in classes if cls and not cls.file.is_prelude))


def _members_named(semantics: Semantics, name: Name) -> list[Entity]:
    qualifier = name.qualifier or ((name.holder,) if name.holder else ())
    found: list[Entity] = []
    for cls in classes_named(semantics, qualifier) if qualifier else ():
        if name.word == cls.name and (made := constructors(semantics, cls)):
            found += made
            continue
        receivers = (Instance(cls), Static(Instance(cls)))
        members = (
            inherited(semantics, on, word, Want.ANY) for on in receivers for word in (name.word, f"#{name.word}")
        )
        seen = [entity for each in members if each for entity in each.entities]
        own = declared_in(semantics, cls, name.word)  # which a module that is put before the class may hide
        found += [entity for entity in (own if set(own).isdisjoint(seen) else ()) or seen if not entity.file.is_prelude]
    return found


def _fits(semantics: Semantics, name: Name, entity: Entity) -> bool:
    is_sort = {"": True, "type": entity.is_type, "member": entity.is_member}[name.only]
    if not is_sort or not name.qualifier:
        return is_sort
    scope = semantics.rules(entity.file).qualifiers_of(entity)
    if entity.has(Trait.DECLARATION) and entity.is_type:
        return False
    if len(name.qualifier) > len(scope) and class_of_member(semantics, entity):  # so nothing is missing from `scope`
        return name.fits_module(entity.file.path, scope)
    return name.fits(entity.file.path, scope)
