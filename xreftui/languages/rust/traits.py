"""Which traits a type implements, and what its associated types are.

An impl applies if its type fits and its bounds hold. That is followed a few steps deep, and what lies deeper may hold.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

from xreftui.languages.rust import shapes
from xreftui.languages.rust.notation import Form, is_form
from xreftui.languages.rust.shapes import (
    OPAQUE,
    argument,
    built_in_name,
    from_outside,
    generics_of,
    is_trait,
    made_by,
    members_named,
    unify,
)
from xreftui.model.reference import Kind
from xreftui.semantics.classes import class_of, subject_of
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.memo import query
from xreftui.semantics.program import Role
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Product,
    Union,
    Unknown,
    Value,
    bounded,
    parts_of,
    union,
)
from xreftui.semantics.variables import inferred
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Use

_DEEPEST = 6  # impls and projections that depend on one another
_MOST_BOUNDS = 60
Kept = TypeVar("Kept")


class Implementation(NamedTuple):
    """That a type implements a trait, or may."""

    trait: Value  # with its arguments
    fit: Fit
    block: Entity | None = None  # the impl; None for a bound, and for what is derived
    bindings: tuple[tuple[Entity, Value], ...] = ()  # of the impl's type parameters


class Traits:
    def __init__(self, semantics: Semantics, builtin: Callable[[str], Entity | None]) -> None:
        self.semantics, self.stack, self._builtin = semantics, semantics.stack, builtin
        self._depth = 0

    def built_in(self, name: str, *arguments: Value) -> Instance:
        cls = self._builtin(name)
        assert cls, name
        return Instance(cls, arguments)

    def kept(self, key: object, compute: Callable[[], Kept]) -> Kept:
        """For what rests on all the impls in the checkout, and on no body of a function."""
        searches: dict[object, Any] = self.semantics.searches
        if ("rust", key) not in searches:
            searches["rust", key] = compute()
        result: Kept = searches["rust", key]
        return result

    # Bounds

    def bounds(self, value: Value) -> list[Value]:
        """Of an abstract type, with their supertraits. Each is a trait, a `Function`, an `Outside` or unknown."""
        bounds = list(self._direct_bounds(value))
        for bound in bounds:
            if isinstance(bound, Instance) and is_trait(bound) and len(bounds) < _MOST_BOUNDS:
                named = tuple(part for part in bound.arguments if shapes.is_binding(part))
                bindings = shapes.trait_bindings(bound, value)
                above = (substitute(base, bindings) for base in written_bounds(self, bound.cls))
                carried = (Instance(b.cls, b.arguments + named) if isinstance(b, Instance) else b for b in above)
                bounds += [base for base in carried if base not in bounds]
        return bounds

    def _direct_bounds(self, value: Value) -> Iterator[Value]:
        if isinstance(value, Intersection):
            yield from value.parts
        elif not isinstance(value, Instance) or is_trait(value):
            yield value
        elif value.cls.sort is Sort.TYPE_PARAMETER:
            yield from written_bounds(self, value.cls)
        elif (trait := value.cls.parent) and shapes.is_projection(value):
            bindings = shapes.trait_bindings(Instance(trait), argument(value))
            yield from (substitute(bound, bindings) for bound in written_bounds(self, value.cls))
            yield from self._predicates(value)

    def _predicates(self, projection: Value) -> Iterator[Value]:
        """What `where T::Item: Bound` says."""
        root = projection
        while shapes.is_projection(root):
            root = argument(root)
        if isinstance(root, Instance) and root.cls.sort is Sort.TYPE_PARAMETER:
            for predicate in root.cls.definition.annotations:
                assert isinstance(predicate, terms.Special)
                bounded_type, *bounds = predicate.operands
                if self.semantics.type_of(root.cls.file, bounded_type) == projection:
                    yield from (self.semantics.type_of(root.cls.file, bound) for bound in bounds)

    def associated_type(self, trait: Entity, name: str) -> Entity | None:
        """In a trait, or in the bounds of a type parameter or of an associated type. No type argument is evaluated,
        since those may name this very type."""
        pending = [trait]
        for owner in pending:
            if owner.sort is Sort.TYPE and (own := members_named(owner, name, Sort.ALIAS)):
                return own[0]
            heads = (class_of(self.semantics.type_of(owner.file, _head(term))) for term in owner.definition.bases)
            pending += [head for head in heads if head and head not in pending]
        return None

    # Impls

    def trait_of(self, impl: Entity) -> Value | None:
        """None for an inherent impl."""
        bases = impl.definition.bases
        return self.semantics.type_of(impl.file, bases[0]) if bases else None

    def applied(self, impl: Entity, value: Value) -> Implementation:
        """An impl, tried on a type."""
        bindings: Bindings = dict.fromkeys(generics_of(impl), UNKNOWN)
        fit = unify(subject_of(self.semantics, impl), value, bindings)
        if fit is Fit.NO:
            return Implementation(UNKNOWN, fit)
        if bindings and self._depth >= _DEEPEST:
            fit = Fit.MAYBE
        elif bindings:
            self._depth += 1
            try:
                fit = min(fit, self._bounds_hold(impl, bindings))
            finally:
                self._depth -= 1
        return Implementation(substitute(self.trait_of(impl) or UNKNOWN, bindings), fit, impl, tuple(bindings.items()))

    def _bounds_hold(self, impl: Entity, bindings: Bindings) -> Fit:
        """What they say of the impl's other type parameters is added to `bindings`."""
        fit = Fit.EXACT
        for parameter in generics_of(impl):
            for term in parameter.definition.bases:
                if not is_form(term, Form.ASSUMED) and fit is not Fit.NO:
                    bound = self.semantics.type_of(impl.file, term)
                    fit = min(fit, self._satisfies(bindings[parameter], bound, is_listed=impl.file.is_prelude))
                    self.infer_from_bound(bindings[parameter], bound, bindings)
        return fit

    def _satisfies(self, value: Value, bound: Value, *, is_listed: bool) -> Fit:
        """With `is_listed`, the prelude has all the impls that matter."""
        if isinstance(bound, Function):
            return Fit.EXACT if self.signature(value) else Fit.NO if class_of(value) else Fit.MAYBE
        is_in_sight = isinstance(value, Instance | Product | Intersection | Function)
        if not (is_in_sight and isinstance(bound, Instance) and is_trait(bound)):
            return Fit.MAYBE
        if bound.cls.file.is_prelude and not bound.cls.members:  # a marker, which no impl tells apart from another
            return Fit.EXACT
        fit = max((found.fit for found in self.implementations(value, bound.cls)), default=Fit.NO)
        if fit is not Fit.NO or (is_listed and not self.has_unseen_bounds(value)):
            return fit
        is_open = bound.cls.file.is_prelude or self.has_unseen_bounds(value)
        return Fit.MAYBE if is_open else Fit.NO

    def has_unseen_bounds(self, value: Value) -> bool:
        return shapes.is_abstract(value) and any(isinstance(bound, Outside | Unknown) for bound in self.bounds(value))

    def infer_from_bound(self, value: Value, bound: Value, bindings: Bindings) -> None:
        """In `I: Iterator<Item = T>` and in `F: Fn() -> T`, what `I` and `F` are tells what `T` is."""
        if shapes.is_unknown(value) or not _mentions_hole(bound, bindings):
            return
        if isinstance(bound, Function) and (given := self.signature(value)):
            unify(self.semantics.result_of(bound.entities[0]), self.any_result(given), bindings)
        elif isinstance(bound, Intersection):
            for part in bound.parts:
                self.infer_from_bound(value, part, bindings)
        elif isinstance(bound, Instance) and is_trait(bound):
            for name, pattern in shapes.bindings_in(bound).items():
                if alias := self.associated_type(bound.cls, name):
                    unify(pattern, self.project(value, alias), bindings)
            found = self.implementations(value, bound.cls) if shapes.type_arguments(bound) else []
            if len(found) == 1 and (found[0].block is None or not bound.cls.file.is_prelude):
                unify(bound, found[0].trait, bindings)

    def completed(self, value: Value, bound: Value, depth: int = 0) -> Value:
        """`Vec<_>` is `Vec<T>` if it has to implement `FromIterator<T>`."""
        is_open = isinstance(value, Instance) and shapes.has_holes(value) and not shapes.is_abstract(value)
        if not (is_open and isinstance(bound, Instance) and is_trait(bound) and bound.arguments) or depth > _DEEPEST:
            return value
        found = self.implementations(value, bound.cls)
        if len(found) != 1 or (impl := found[0].block) is None:
            return value
        bindings = dict(found[0].bindings)
        unify(self.trait_of(impl) or UNKNOWN, bound, bindings)
        for parameter in generics_of(impl):
            for inner in written_bounds(self, parameter):
                bindings[parameter] = self.completed(bindings[parameter], substitute(inner, bindings), depth + 1)
        return shapes.merged(value, substitute(subject_of(self.semantics, impl), bindings))

    def implementations(self, value: Value, trait: Entity) -> list[Implementation]:
        if shapes.is_abstract(value):
            if bounds := [bound for bound in self.bounds(value) if class_of(bound) is trait]:
                return [Implementation(bound, Fit.EXACT) for bound in bounds]
        elif trait.file.is_prelude and derives(value, trait.name):
            return [Implementation(Instance(trait), Fit.EXACT)]
        tried = (self.applied(impl, value) for impl in self._impls(shapes.referent(value), trait))
        found = [implementation for implementation in tried if implementation.fit is not Fit.NO]
        if not found and derives(value, trait.name):
            return [Implementation(Instance(trait), Fit.MAYBE)]
        # Two impls cannot overlap, unless the trait has arguments in which they differ.
        sure = [implementation for implementation in found if implementation.fit is Fit.EXACT]
        return sure if sure and not generics_of(trait) else found

    def _impls(self, value: Value, trait: Entity) -> list[Entity]:
        """The impls of a trait that may be for a type, or for a reference to it."""
        if not trait.file.is_prelude:
            return self.kept(trait, lambda: self._of_trait(trait, self._impls_naming(trait)))
        cls = class_of(value)
        return self.kept((trait, cls), lambda: self._of_trait(trait, self._impls_near(cls, trait)))

    def _of_trait(self, trait: Entity, impls: list[Entity]) -> list[Entity]:
        with_traits = (impl for impl in dict.fromkeys(impls) if impl.definition.bases)
        return [
            i for i in with_traits if class_of(self.semantics.type_of(i.file, _head(i.definition.bases[0]))) is trait
        ]

    def names_of(self, trait: Entity) -> list[str]:
        """Its own, and those that imports give to anything of that name."""
        return self.kept(("names", trait), lambda: self._names_of(trait))

    def _names_of(self, trait: Entity) -> list[str]:
        names = [trait.name]
        for name in names:
            aliases = (
                file.entity(use.initialises).name
                for file, use in self._uses_of(name)
                if use.is_import and use.initialises > 0
            )
            names += [alias for alias in dict.fromkeys(aliases) if alias not in (*names, "_")]
        return names

    def _uses_of(self, name: str) -> Iterator[tuple[File, Use]]:
        program = self.semantics.program
        files = program.files_among(program.having(name), "rust")
        return ((file, file.uses[at]) for file in files for at in file.syntax.using(name))

    def _impls_naming(self, trait: Entity) -> list[Entity]:
        uses = (place for name in self.names_of(trait) for place in self._uses_of(name))
        owners = (file.entity(file.scopes[use.scope].owner) for file, use in uses if use.kind is Kind.DERIVED)
        return [owner for owner in owners if owner.sort is Sort.EXTENSION]

    def _impls_near(self, cls: Entity | None, trait: Entity) -> list[Entity]:
        """An impl of a standard trait stands beside the trait or the type, or it is for a type of the checkout."""
        impls = _impls_in(self, trait.file)
        if cls is None or cls.sort is not Sort.TYPE:
            return impls
        if cls.file.is_prelude:
            return [*impls, *_impls_in(self, cls.file)]
        namesakes = self.semantics.program.definitions(cls.name, "rust", Role.TYPE)
        return [*impls, *(entity for entity in namesakes if entity.sort is Sort.EXTENSION)]

    # Associated types

    def project(self, value: Value, alias: Entity, arguments: tuple[Value, ...] = ()) -> Value:
        """`<value as Trait<arguments>>::Alias`."""
        trait = alias.parent
        if shapes.is_unknown(value) or trait is None or self._depth >= _DEEPEST:
            return value if isinstance(value, Unknown) else UNKNOWN
        if isinstance(value, Union):
            return union(self.project(option, alias) for option in value.options)
        if isinstance(shapes.referent(value), Outside) and trait.file.is_prelude:
            return from_outside(value)
        self._depth += 1
        try:
            found = self.implementations(value, trait)
            found = [i for i in found if unify(Instance(trait, arguments), i.trait, {}) is not Fit.NO] or found
            types = list(dict.fromkeys(self._assigned(implementation, value, alias) for implementation in found))
        finally:
            self._depth -= 1
        if bound := next((given for given in types if not shapes.is_projection(given)), None):
            return bound if len(types) == 1 or found[0].block is None else UNKNOWN
        if types:
            return types[0]
        return from_outside(Product((value, *arguments))) if built_in_name(value) else UNKNOWN

    def _assigned(self, implementation: Implementation, value: Value, alias: Entity) -> Value:
        if implementation.block is None:
            bound = shapes.bindings_in(implementation.trait).get(alias.name)
            return self.normalised(bound) if bound else Instance(alias, (value,))
        assigned = members_named(implementation.block, alias.name, Sort.ALIAS)
        written = declared_type(self.semantics, assigned[0]) if assigned else UNKNOWN
        return self.normalised(substitute(written, dict(implementation.bindings)))

    def normalised(self, value: Value) -> Value:
        """With each projection replaced by the type that it stands for, as far as that is known."""
        match value:
            case Instance(cls, arguments) if arguments:
                inner = tuple([self.normalised(part) for part in arguments])
                if cls.sort is Sort.ALIAS:
                    return bounded(self.project(inner[0], cls))
                return self._indexed(*inner) if cls.name == "Indexed" and cls.file.is_prelude else Instance(cls, inner)
            case Outside(name, arguments) if arguments:
                return Outside(name, tuple([self.normalised(part) for part in arguments]))
            case Product(items):
                return Product(tuple([self.normalised(item) for item in items]))
            case Foreign():
                return OPAQUE
        return value

    def _indexed(self, element: Value, index: Value) -> Value:
        """A number picks one element of a slice, and a range picks a slice."""
        whole = self.built_in("Slice", element)
        if built_in_name(index) in shapes.NUMBERS:
            return element
        return whole if built_in_name(index).startswith("Range") else union([element, whole])

    def target(self, value: Value) -> Value | None:
        """What `*value` is. None if it cannot be dereferenced."""
        if shapes.is_reference(value):
            return argument(value)
        deref = self.built_in("Deref").cls
        if not isinstance(value, Instance | Intersection) or not self.implementations(value, deref):
            return None
        return self.project(value, members_named(deref, "Target", Sort.ALIAS)[0])

    # Functions as values

    def signature(self, value: Value) -> Function | None:
        """How a value is called, be it through a reference, a box or a bound."""
        while built_in_name(value) in ("Reference", "Box", "Rc", "Arc"):
            value = argument(value)
        bounds = self.bounds(value) if shapes.is_abstract(value) else []
        return next((bound for bound in bounds if isinstance(bound, Function)), None)

    def declared_result(self, function: Entity) -> Value:
        """A macro, a tuple struct and a tuple variant are functions too."""
        if function.is_function:
            return self.semantics.result_of(function)
        if function.sort is Sort.MACRO:
            expansion = inferred(self.semantics, function)
            return UNKNOWN if isinstance(expansion, Union) and expansion.options else expansion
        return subject_of(self.semantics, made_by(function))

    def any_result(self, callee: Function) -> Value:
        """What a call gives, whatever its arguments."""
        function = callee.entities[0]
        unbound: Bindings = dict.fromkeys(generics_of(made_by(function)), UNKNOWN)
        return self.normalised(substitute(self.declared_result(function), unbound | dict(callee.bindings)))


def derives(value: Value, name: str) -> bool:
    """Whether a macro of that name is derived for it, or is an attribute of it."""
    cls = class_of(value)
    annotations = cls.definition.annotations if cls and cls.sort is Sort.TYPE else ()
    return any(isinstance(term, int) and cls and cls.file.uses[term].name == name for term in annotations)


def _head(bound: Term) -> Term:
    """A bound without its type arguments."""
    if isinstance(bound, terms.Special) and bound.name == Form.ASSUMED:
        bound = bound.operands[0]
    return bound.type if isinstance(bound, terms.Applied) else bound


def _mentions_hole(bound: Value, bindings: Bindings) -> bool:
    if isinstance(bound, Function):
        return True
    cls = class_of(bound)
    if cls and cls in bindings:
        return shapes.has_holes(bindings[cls])
    return any(_mentions_hole(part, bindings) for part in parts_of(bound))


@query(in_cycle=[])
def written_bounds(traits: Traits, entity: Entity) -> list[Value]:
    """Those of a type parameter or an associated type, or the supertraits of a trait."""
    return [traits.semantics.type_of(entity.file, term) for term in entity.definition.bases]


@query(in_cycle=[])
def _impls_in(traits: Traits, file: File) -> list[Entity]:
    return [file.entity(at) for at, item in enumerate(file.syntax.definitions) if item.sort is Sort.EXTENSION]
