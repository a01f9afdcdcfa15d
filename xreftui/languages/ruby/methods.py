"""Finds the method that a call means."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from xreftui.languages.ruby.chains import class_in, is_prepended_later
from xreftui.languages.ruby.constants import path_of
from xreftui.languages.ruby.notation import GETTER, MODULE, MODULE_FUNCTION
from xreftui.semantics.classes import class_of, owner_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.memo import Results, query
from xreftui.semantics.resolution import Resolution, either, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import UNKNOWN, Instance, Outside, Static, Unknown, Value, name_of
from xreftui.syntax.tree import Trait


class Namesakes(NamedTuple):
    """All the methods of one name."""

    by_holder: dict[Value, list[Entity]]  # by their places in a chain
    loose: list[Entity]  # those whose class is not known
    in_modules: list[Entity]
    patches: list[Entity]  # those of the classes in a namespace from outside, which may be bases of outside classes

    def all(self) -> list[Entity]:
        return [*self.loose, *(method for methods in self.by_holder.values() for method in methods)]


class Methods:
    """`form` is GETTER or SETTER."""

    def __init__(self, semantics: Semantics) -> None:
        self._semantics = semantics
        self.results: Results = {}  # of the queries that are about no one file

    def namesakes(self, name: str, form: int) -> Namesakes:
        return _namesakes(self._semantics, self, name, form)

    def first_in(self, file: File, chain: Sequence[Value], name: str, form: int) -> Resolution:
        """`file` is the one that asks."""
        namesakes = self.namesakes(name, form)
        for position, holder in enumerate(chain):
            if methods := namesakes.by_holder.get(holder):
                method = self._unless_hidden(_one_method(file, methods), chain[:position], name)
                if is_prepended_later(self._semantics, chain, position):
                    unpatched = self.first_in(file, chain[position + 1 :], name, form)
                    return either(
                        [method, unpatched], f"whether `{name_of(holder) or 'a module'}` is prepended by then"
                    )
                return _with_loose_methods(method, namesakes, chain[0])
        return self._missing(chain, namesakes, name)

    def _unless_hidden(self, method: Resolution, before: Sequence[Value], name: str) -> Resolution:
        """A base that is not at hand may have the name too."""
        unseen = [holder for holder in before if not class_in(holder)]
        if hidden := next((holder for holder in unseen if isinstance(holder, Unknown)), None):
            is_built_in = all(entity.file.is_prelude for entity in method.entities)
            return (
                replace(method.doubted(hidden.because), unknown=name)
                if not is_built_in
                else unknown(name, hidden.because)
            )
        if not unseen or all(entity.file.is_prelude or not entity.is_member for entity in method.entities):
            return method
        return replace(method.doubted(f"whether `{name_of(unseen[0])}` has `{name}` too"), value=UNKNOWN)

    def _missing(self, chain: Sequence[Value], namesakes: Namesakes, name: str) -> Resolution:
        """It lies outside the checkout only if some class of the receiver does. Any module may be mixed in later."""
        if hidden := next((holder for holder in chain if isinstance(holder, Unknown)), None):
            return unknown(name, hidden.because)
        forwarders = self.namesakes("method_missing", GETTER).by_holder
        if any(not method.file.is_prelude for holder in chain for method in forwarders.get(holder, ())):
            return unknown(name, "what `method_missing` does")
        receiver = f"`{name_of(chain[0])}`" if chain and name_of(chain[0]) else "the class"
        if not (self._semantics.program.catalog.is_whole and any(map(_is_from_outside, chain))):
            return unknown(name, f"where {receiver} gets `{name}`")
        is_own = any((cls := class_in(holder)) and not cls.file.is_prelude for holder in chain[:1])
        added = [*namesakes.loose, *(namesakes.in_modules if is_own else ())]
        added += () if all(map(class_in, chain)) else namesakes.patches
        return (
            replace(one_of(added, f"whether {receiver} is given `{name}` at run time"), value=UNKNOWN)
            if added
            else outside()
        )


_ROOTS = (
    "Object",
    "Kernel",
    "BasicObject",
    "Class",
    "Module",
    "Comparable",
    "Enumerable",
)  # which the prelude has whole


def _is_from_outside(holder: Value) -> bool:
    cls = class_in(holder)
    return cls is None or (cls.file.is_prelude and cls.name not in _ROOTS)


def _with_loose_methods(method: Resolution, namesakes: Namesakes, receiver: Value) -> Resolution:
    """`def object.name`, or a `def` in a block, may be for any object of the checkout's classes."""
    cls = class_in(receiver)
    if not (namesakes.loose and method.certain and cls and not cls.file.is_prelude):
        return method
    because = method.because or f"which object is given its own `{namesakes.loose[0].name}`"
    return replace(method, candidates=(*method.candidates, *namesakes.loose), because=because)


def _one_method(file: File, methods: Sequence[Entity]) -> Resolution:
    """Where several files give a class one method, a file means its own, unless another replaces that."""
    own = [method for method in methods if not method.file.is_prelude]
    if len({method.file for method in own}) < 2:
        return one_symbol(own or methods)
    here = tuple(method for method in own if method.file is file)
    others = tuple(method for method in own if method.file is not file)
    return Resolution(here, others, because=f"which `{own[0].qualified}` is loaded last")


def holders_of(semantics: Semantics, member: Entity) -> list[Value]:
    """Where a method or an instance variable stands in chains. Nowhere if its class is not known."""
    root = semantics.rules(member.file).builtin("Object")
    owner = Instance(root) if root and member.definition.scope == 0 else owner_of(semantics, member)
    if not isinstance(owner, Instance | Outside):
        return []
    if member.has(MODULE_FUNCTION):
        return [owner, Static(owner)]
    return [Static(owner)] if member.has(Trait.STATIC) else [owner]


@query(in_cycle=Namesakes({}, [], [], []))
def _namesakes(semantics: Semantics, methods: Methods, name: str, form: int) -> Namesakes:
    program, namesakes = semantics.program, Namesakes(defaultdict(list), [], [], [])
    for method in (*program.prelude_definitions(name, "ruby"), *program.definitions(name, "ruby")):
        if not (method.is_function and method.has(form)):
            continue
        holders = holders_of(semantics, method)
        for holder in holders:
            namesakes.by_holder[holder].append(method)
        if not holders:
            namesakes.loose.append(method)
        elif (cls := class_of(holders[0])) and cls.has(MODULE) and not method.file.is_prelude:
            namesakes.in_modules.append(method)
        elif not method.file.is_prelude and _is_patch(semantics, holders[0]):
            namesakes.patches.append(method)
    return namesakes


def _is_patch(semantics: Semantics, holder: Value) -> bool:
    if (cls := class_in(holder)) is None:
        return True
    outermost, *inner = path_of(semantics, cls)
    is_own = any(entity.definition.scope == 0 for entity in semantics.program.definitions(outermost, "ruby"))
    return bool(inner) and (not is_own or bool(semantics.program.prelude_definitions(outermost, "ruby")))
