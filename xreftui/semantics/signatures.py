"""Parameters: which arguments go to which, and whether two methods have the same."""

from collections.abc import Sequence

from xreftui.semantics.classes import as_ancestor, bindings_of, class_of, owner_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity
from xreftui.semantics.generics import substitute
from xreftui.semantics.values import Bindings, Instance, Product, Unknown, Value, name_of
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait


def paired(function: Entity, arguments: Sequence[Term]) -> list[Entity | None]:
    """The parameter of each argument; None where there is none, or after a spread, where it cannot be told."""
    parameters = function.parameters
    positional = [parameter for parameter in parameters if not parameter.has(Trait.LABEL_ONLY)]
    pairs: list[Entity | None] = []
    for argument in arguments:
        if isinstance(argument, terms.Labelled):
            named = (
                parameters[-1:] if argument.label == terms.LAST else [p for p in parameters if p.name == argument.label]
            )
            pairs.append(named[0] if named and named[0] not in pairs else None)
            if named and named == positional[:1]:  # it stands in its own place, so others may follow by position
                positional.pop(0)
        elif isinstance(argument, terms.Spread) or not positional:
            positional = []
            pairs.append(None)
        else:
            pairs.append(positional[0] if positional[0].has(Trait.VARIADIC) else positional.pop(0))
    return pairs


def takes(function: Entity, arguments: Sequence[Term]) -> bool:
    """Whether their number and labels allow a call."""
    if not function.is_function or any(isinstance(argument, terms.Spread) for argument in arguments):
        return True
    parameters, pairs = function.parameters, paired(function, arguments)
    takes_any_label = any(parameter.has(Trait.VARIADIC) and parameter.has(Trait.LABEL_ONLY) for parameter in parameters)
    for argument, parameter in zip(arguments, pairs, strict=True):
        if parameter is None and not (takes_any_label and isinstance(argument, terms.Labelled)):
            return False
    return all(parameter in pairs or parameter.has(Trait.OPTIONAL | Trait.VARIADIC) for parameter in parameters)


def unlabelled(argument: Term) -> Term:
    return argument.value if isinstance(argument, terms.Labelled) else argument


def declared_type(semantics: Semantics, entity: Entity) -> Value:
    return semantics.type_of(entity.file, entity.definition.type)


def has_same_parameters(semantics: Semantics, method: Entity, base: Entity) -> bool:
    """As far as can be told, with the type arguments that the class of `method` gives to that of `base`."""
    if len(method.definition.parameters) != len(base.definition.parameters):
        return False
    bindings = _inherited_bindings(semantics, method, base)
    return all(
        _may_be_same(_whole_type(semantics, own), substitute(_whole_type(semantics, inherited), bindings))
        for own, inherited in zip(method.parameters, base.parameters, strict=True)
    )


def _whole_type(semantics: Semantics, parameter: Entity) -> Value:
    """That of a variadic parameter is the container of its arguments."""
    declared = declared_type(semantics, parameter)
    return semantics.rules(parameter.file).variadic(parameter, declared) if parameter.has(Trait.VARIADIC) else declared


def _inherited_bindings(semantics: Semantics, method: Entity, base: Entity) -> Bindings:
    owner, base_owner = owner_of(semantics, method), owner_of(semantics, base)
    base_class = class_of(base_owner) if base_owner else None
    seen = as_ancestor(semantics, owner, base_class) if owner and base_class else None
    return bindings_of(semantics, seen) if seen else {}


def _may_be_same(one: Value, other: Value) -> bool:
    """Without regard to type arguments. Type parameters of two methods go by their places, so any two may be."""
    if isinstance(one, Unknown) or isinstance(other, Unknown):
        return True
    if isinstance(one, Instance) and isinstance(other, Instance):
        if one.cls.sort is other.cls.sort is Sort.TYPE_PARAMETER:
            return True
        is_array = one.cls is other.cls and not one.cls.name.isidentifier()
        return all(map(_may_be_same, one.arguments, other.arguments)) if is_array else one.cls is other.cls
    if isinstance(one, Product) and isinstance(other, Product):
        return len(one.items) == len(other.items) and all(map(_may_be_same, one.items, other.items))
    return name_of(one) == name_of(other)
