"""Says what each use means. Every relation, and renaming, reads this one answer.

A use is resolved in two steps. First its name is found: a bare name in the scopes around it (`scopes.py`), and a member
in whatever its receiver is (`members.py`). Then, if it is a call, an overload is chosen (`overloads.py`). The type
of a receiver or an argument comes from `evaluation.py`, which resolves the names in it in turn.

A term that is an `int` is the index of a use in its file. So in `pool.grow()`, the `receiver` of the use `grow` is the
index of the use `pool`. The text that is given to `unknown` or `doubted` tells the user what is not known.
"""

from collections.abc import Callable, Iterable
from typing import Any

from msgspec.structs import replace

from xreftui.semantics import evaluation
from xreftui.semantics.classes import ancestry, own_type, unseen_ancestors
from xreftui.semantics.contracts import Fit, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.members import constructors, first_among, member
from xreftui.semantics.memo import Stack, query, remembered
from xreftui.semantics.overloads import applicability, best_overloads
from xreftui.semantics.program import Program
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.scopes import look_up
from xreftui.semantics.values import (
    NULL,
    PENDING,
    UNKNOWN,
    Function,
    Instance,
    Outside,
    Static,
    Union,
    Unknown,
    Value,
    name_of,
)
from xreftui.semantics.variables import inferred
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

_CIRCULAR = Resolution(value=UNKNOWN)  # for a use whose meaning depends on itself: it leads to no definition that way
_NOT_YET_KNOWN = Resolution(value=PENDING)  # what such a use is taken to mean in the first round of its cycle


class Resolver:
    """The `Semantics` of `contracts.py`, which describes its methods. For one thread at a time.

    It keeps what it has worked out, until `take_edits` says that this no longer holds.
    """

    def __init__(self, program: Program, rules_of: Callable[[Dialect], type[Rules]]) -> None:
        self.program, self.stack = program, Stack()
        self.searches: dict[object, Any] = {}  # results that rest on many files, so that any edit clears them
        self._rules_of = rules_of
        self._rules: dict[Dialect, Rules] = {}

    def rules(self, file: File) -> Rules:
        """Dialects that have one class of rules, as C and C++ do, share one object of it, with all that it keeps."""
        dialect = file.dialect
        if dialect not in self._rules:
            rules_class = self._rules_of(dialect)
            shared = (rules for rules in self._rules.values() if type(rules) is rules_class)
            self._rules[dialect] = next(shared, None) or rules_class(self, dialect.family)
        return self._rules[dialect]

    def resolve(self, file: File, use: int) -> Resolution:
        return _resolve(self, file, use)

    def value_of(self, file: File, term: Term) -> Value:
        return evaluation.value_of(self, file, term)

    def type_of(self, file: File, term: Term) -> Value:
        return evaluation.type_of(self, file, term)

    def result_of(self, function: Entity) -> Value:
        return evaluation.result_of(self, function)

    def take_edits(self, paths: Iterable[str]) -> bool:
        """Take in the new texts of some files. If this returns False, the resolver must be replaced by a new one.

        That is when names in other files may now mean something else. They depend on what a file declares, which
        `Program.take_edit` compares, and on the types that were inferred from its bodies, which are compared here.
        """
        self.searches.clear()
        inferences: list[tuple[Entity, Value]] = []
        for path in paths:
            if file := self.program.files.get(path):
                known = remembered(file.results, inferred)
                inferences += [(entity, value) for entity, value in known if not entity.is_local]
            if not self.program.take_edit(path):
                return False
        current = [(entity, before) for entity, before in inferences if entity.file.holds(entity)]
        return all(inferred(self, entity) == before for entity, before in current)


@query(in_cycle=_CIRCULAR, at_first=_NOT_YET_KNOWN)
def _resolve(semantics: Semantics, file: File, at: int) -> Resolution:
    """What the use at an index means. Its language may find the name by a rule of its own."""
    use = file.uses[at]
    resolution = semantics.rules(file).resolve(file, at) or _find_name(semantics, file, use)
    if resolution.unknown and not resolution.because:
        resolution = replace(resolution, because=_what_is_unknown(file, use))
    chosen = choose_overload(semantics, file, use, resolution)
    return _allow_for_unseen_overloads(semantics, file, use, chosen)


def _find_name(semantics: Semantics, file: File, use: Use) -> Resolution:
    if use.link is Link.NONE:
        return look_up(semantics, file, use)
    if use.link is Link.LABEL:
        return _labelled_parameter(semantics, file, use)
    if use.link is Link.CONSTRUCTOR:  # the keyword of `super(…)` has no definition, but its value is the class
        return outside(Static(semantics.type_of(file, use.receiver)))
    if isinstance(use.receiver, terms.Parent):
        return _member_of_parent(semantics, file, use, use.receiver.scope)
    resolution = member(semantics, file, semantics.value_of(file, use.receiver), use.name, use.want)
    return replace(resolution, dispatches=False) if use.link is Link.SCOPE else resolution  # `Base::f` runs no override


def _member_of_parent(semantics: Semantics, file: File, use: Use, scope: int) -> Resolution:
    """`super.name` is sought in the classes that follow the enclosing one, and runs no override."""
    own = own_type(semantics, file, scope)
    if not isinstance(own, Instance):
        return unknown(use.name, "the class around `super`")
    ancestors = ancestry(semantics, own)
    above = ancestors[ancestors.index(own) + 1 :] if own in ancestors else ancestors[1:]
    is_static = any(owner.is_function and owner.has(Trait.STATIC) for owner in file.owners_around(scope))
    if resolution := first_among(semantics, above, use.name, use.want, is_static):
        return resolution.through(own, dispatches=False)
    unknown_bases = [ancestor for ancestor in above if isinstance(ancestor, Unknown)]
    return unknown(use.name, unknown_bases[0].because) if unknown_bases else outside()


def _labelled_parameter(semantics: Semantics, file: File, use: Use) -> Resolution:
    """The `size` of `make(size=1)` is a parameter of what is called, or a field of a class with no constructor."""
    if not isinstance(use.receiver, int):
        return unknown(use.name, "what is called")
    callee = semantics.resolve(file, use.receiver)
    if callee.is_outside and callee.value is not None and not isinstance(callee.value, Static):
        return outside()
    called = evaluation.named_by(semantics, file, use.receiver)
    alternatives = called.options if isinstance(called, Union) and called != NULL else (called,)
    parameters = [_parameter_of(semantics, file, alternative, use) for alternative in alternatives]
    return either(parameters, f"which `{file.uses[use.receiver].name}` is called")


def _parameter_of(semantics: Semantics, file: File, callee: Value, label: Use) -> Resolution:
    """What a label means if one particular class or function is called. A `Static` is a class itself, as a value."""
    assert isinstance(label.receiver, int)
    call = file.uses[label.receiver]
    if isinstance(callee, Static) and isinstance(callee.instance, Instance):
        functions = [e for e in constructors(semantics, callee.instance.cls) if not e.file.is_prelude]
        if not functions:
            return member(semantics, file, callee.instance, label.name, Want.DATA)
        functions = list(choose_overload(semantics, file, call, one_symbol(functions)).entities)
    elif isinstance(callee, Function):
        functions = list(callee.entities)
    else:
        is_known = isinstance(callee, Static) and not isinstance(callee.instance, Unknown)
        return outside() if is_known else unknown(label.name, f"what `{call.name}` is")
    parameters = [p for function in functions for p in function.parameters if p.name == label.name]
    if not parameters:
        is_passed_on = any(p.has(Trait.VARIADIC) and not p.file.is_prelude for f in functions for p in f.parameters)
        return unknown(label.name, f"where `{call.name}` passes it on") if is_passed_on else outside()
    if file.dialect.overloads and not semantics.rules(file).are_one_overload(functions):
        return one_symbol(parameters).doubted(f"which overload of `{call.name}` is meant")
    return one_symbol(parameters)


def choose_overload(semantics: Semantics, file: File, use: Use, resolution: Resolution) -> Resolution:
    """Narrow the functions of a name to those that the use can reach, and that fit its arguments best.

    If several overloads remain, they become candidates. An import is left as it is, since it takes all of them.
    """
    entities = resolution.certain or resolution.candidates
    if not file.dialect.overloads or len(entities) < 2 or use.is_import or resolution.are_overloads:
        return resolution
    if not all(entity.sort is Sort.FUNCTION for entity in entities):
        return resolution
    if resolution.certain and semantics.rules(file).are_one_overload(entities):
        return resolution
    entities = tuple(e for e in entities if semantics.rules(file).is_accessible(file, use, e)) or entities
    if use.arguments is not None:
        entities = tuple(best_overloads(semantics, file, entities, use.arguments, resolution.receiver))
    if not resolution.certain:
        return replace(resolution, candidates=entities)
    if semantics.rules(file).are_one_overload(entities):
        return replace(resolution, certain=entities)
    because = _unknown_argument(semantics, file, use) or f"which overload of `{use.name}` is meant"
    return replace(
        resolution, certain=(), candidates=entities + resolution.candidates, because=because, are_overloads=True
    )


def _allow_for_unseen_overloads(semantics: Semantics, file: File, use: Use, resolution: Resolution) -> Resolution:
    """A call that fits none of a class's methods means an overload in a base that is not at hand.

    That is sure only if all such bases are known to lie outside the checkout. A method that overrides shows that a base
    has the name too, so a call that only may fit it is doubted as well.
    """
    receiver, arguments = resolution.receiver, use.arguments
    if not file.dialect.inherits_overloads or arguments is None or receiver is None or resolution.unknown:
        return resolution
    if not resolution.entities or not all(
        entity.is_function and not entity.file.is_prelude for entity in resolution.entities
    ):
        return resolution
    unseen = unseen_ancestors(semantics, receiver.instance if isinstance(receiver, Static) else receiver)
    if not unseen:
        return resolution
    best = max(applicability(semantics, file, entity, arguments, receiver) for entity in resolution.entities)
    if best is Fit.NO and all(isinstance(base, Outside) for base in unseen):
        return outside().through(receiver, dispatches=resolution.dispatches)
    if best is Fit.NO or (best is Fit.MAYBE and any(entity.has(Trait.OVERRIDES) for entity in resolution.entities)):
        return resolution.doubted(f"whether `{name_of(unseen[0]) or 'a base'}` has another `{use.name}`")
    return resolution


def _unknown_argument(semantics: Semantics, file: File, use: Use) -> str:
    """What is not known of the first argument that has no type. Empty if all have one."""
    values = (semantics.value_of(file, argument) for argument in use.arguments or ())
    return next((value.because for value in values if isinstance(value, Unknown)), "")


def _what_is_unknown(file: File, use: Use) -> str:
    """The reason to show for a look-up that failed and gave none."""
    if isinstance(use.receiver, int):
        receiver = file.uses[use.receiver]
        return f"the type of `{receiver.name}`" if receiver.arguments is None else f"what `{receiver.name}` returns"
    return f"what `{use.name}` is a member of" if use.link is not Link.NONE else f"where `{use.name}` is defined"
