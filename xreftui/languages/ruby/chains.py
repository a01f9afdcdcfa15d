"""The order in which Ruby seeks a method, for an object and for a class."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeGuard

from xreftui.languages.ruby.notation import MODULE
from xreftui.semantics.classes import ancestry, class_of, parts
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.evaluation import as_type
from xreftui.semantics.memo import query
from xreftui.semantics.values import Instance, Intersection, Outside, Static, Unknown, Value
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort


class Bases(NamedTuple):
    """The modules are in the order in which they are added."""

    superclass: Value | None
    prepended: list[Value]
    included: list[Value]
    extended: list[Value]
    for_includers: list[Value]  # what a module extends the classes that include it with


@query(in_cycle=Bases(None, [], [], [], []))
def bases_of(semantics: Semantics, cls: Entity) -> Bases:
    written: dict[str, list[Value]] = defaultdict(list)
    for part in parts(semantics, cls):
        for default, listed in (("include", part.definition.bases), ("extend", part.definition.annotations)):
            for term in listed:
                word, base = (term.name, term.operands[0]) if _is_marked(term) else (default, term)
                written[word].append(_class_named(semantics, part, base))
    superclass = next(iter(written["superclass"]), None)
    return Bases(superclass, written["prepend"], written["include"], written["extend"], written["includers"])


def _is_marked(term: Term) -> TypeGuard[terms.Special]:
    return isinstance(term, terms.Special) and term.name in ("superclass", "prepend", "includers")


def _class_named(semantics: Semantics, part: Entity, term: Term) -> Value:
    named = as_type(exactly(semantics.value_of(part.file, term)))
    return named if isinstance(named, Instance | Outside) else Unknown(f"a base of `{part.name or 'a class'}`")


def linearise(semantics: Semantics, own: Instance) -> list[Value]:
    """Prepended modules, the class, included modules, and the superclass. Of modules, the last added comes first."""
    bases, root = bases_of(semantics, own.cls), _builtin(semantics, own.cls, "Object")
    is_rooted = not own.cls.has(MODULE) and own.cls not in (
        class_of(root),
        class_of(_builtin(semantics, own.cls, "BasicObject")),
    )
    above = ancestry(semantics, bases.superclass or root) if bases.superclass or is_rooted else []
    if bases.superclass and not isinstance(bases.superclass, Instance):
        above = [*above, *ancestry(semantics, root)]
    return [
        *_mixed_in(semantics, bases.prepended, [own]),
        own,
        *_mixed_in(semantics, bases.included, [own, *above]),
        *above,
    ]


def _mixed_in(semantics: Semantics, modules: Iterable[Value], present: list[Value]) -> list[Value]:
    """A module that is there already keeps its place."""
    order: list[Value] = []
    for module in modules:
        order = [new for new in ancestry(semantics, module) if new not in order and new not in present] + order
    return order


def _builtin(semantics: Semantics, asking: Entity, name: str) -> Value:
    cls = semantics.rules(asking.file).builtin(name)
    return Instance(cls) if cls else Outside(name)


@query(in_cycle=[])
def chain_of(semantics: Semantics, cls: Entity, is_singleton: bool) -> list[Value]:
    """A `Static` in it stands for the singleton methods of a class."""
    ancestors = ancestry(semantics, Instance(cls))
    if not is_singleton:
        return [*ancestors, *ancestry(semantics, _builtin(semantics, cls, "Object"))] if cls.has(MODULE) else ancestors
    chain: list[Value] = []
    for ancestor in [Instance(cls)] if cls.has(MODULE) else ancestors:
        if not isinstance(ancestor, Instance):
            chain.append(ancestor)
        elif ancestor.cls is cls or not ancestor.cls.has(MODULE):
            chain += [Static(ancestor), *_mixed_in(semantics, _extended_by(semantics, ancestor.cls), [])]
    return [*chain, *ancestry(semantics, _builtin(semantics, cls, "Module" if cls.has(MODULE) else "Class"))]


def _extended_by(semantics: Semantics, cls: Entity) -> list[Value]:
    bases = bases_of(semantics, cls)
    modules = filter(None, map(class_of, bases.included))
    return [*(added for module in modules for added in bases_of(semantics, module).for_includers), *bases.extended]


def chain_for(semantics: Semantics, receiver: Value) -> list[Value]:
    """Of an object or a class. One from outside the checkout is still an `Object`."""
    if cls := class_in(receiver):
        return chain_of(semantics, cls, isinstance(receiver, Static))
    root = semantics.program.prelude_definitions("Class" if isinstance(receiver, Static) else "Object", "ruby")[0]
    return [receiver, *chain_of(semantics, root, False)]


def is_prepended_later(semantics: Semantics, chain: Sequence[Value], position: int) -> bool:
    """Whether a module in a chain is prepended from outside its class's body, as a patch that may not be applied."""
    cls = next((class_of(holder) for holder in chain[position:] if not is_mixin(holder)), None)
    if cls is None or chain[position] not in bases_of(semantics, cls).prepended:
        return False
    patches = (part for part in parts(semantics, cls) if part.sort is Sort.EXTENSION)
    return any(
        _class_named(semantics, part, base) == chain[position] for part in patches for base in part.definition.bases
    )


def is_mixin(holder: Value) -> bool:
    return isinstance(holder, Instance) and holder.cls.has(MODULE)


def is_of_module(chain: list[Value]) -> bool:
    """Whether it is that of a module's includers, which has no class but `Object`."""
    classes = (holder for holder in chain if not is_mixin(holder))
    return is_mixin(chain[0]) and all((cls := class_of(holder)) and cls.file.is_prelude for holder in classes)


def or_below(value: Value) -> Value:
    """What `self` is: of that class, or of any below it. Other values are of just the class that they name."""
    return Intersection((value,)) if isinstance(value, Instance | Static) else value


def rescued_as(named: Value) -> Value:
    """A class from outside, or a module, may stand for exceptions of any of the checkout's classes."""
    cls = class_in(named)
    is_own_class = isinstance(named, Static) and cls is not None and not (cls.file.is_prelude or cls.has(MODULE))
    return or_below(Instance(cls)) if cls and is_own_class else Unknown("which exception is rescued")


def exactly(value: Value) -> Value:
    return value.parts[0] if isinstance(value, Intersection) else value


def class_in(value: Value) -> Entity | None:
    """Of an object, or of a class itself."""
    return class_of(value.instance if isinstance(value, Static) else value)
