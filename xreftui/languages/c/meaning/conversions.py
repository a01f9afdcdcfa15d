"""How well an argument fits a parameter. A standard conversion is a `SUBTYPE`, and a class's own is `CONVERTED`."""

from xreftui.languages.c.lowering.expressions import BRACES, INTEGER, ZERO
from xreftui.languages.c.lowering.types import CALLABLE
from xreftui.languages.c.meaning.templates import matches
from xreftui.languages.c.meaning.values import (
    class_in,
    is_built_in,
    is_named,
    is_scalar,
    is_type_parameter,
    pointed_to,
    settled,
)
from xreftui.languages.c.meaning.written import has_row, head_of, is_enum, lowered
from xreftui.semantics.classes import ancestry, as_ancestor, bindings_of, class_of, unseen_ancestors
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import substitute
from xreftui.semantics.members import constructors
from xreftui.semantics.memo import query
from xreftui.semantics.signatures import declared_type, takes
from xreftui.semantics.values import NULL, Function, Instance, Outside, Union, Unknown, Value, parts_of
from xreftui.syntax.tree import Sort, Trait, Use


def fit(semantics: Semantics, argument: Value, parameter: Value) -> Fit:
    argument, parameter = settled(semantics, argument), settled(semantics, parameter)
    if isinstance(argument, Union) and argument != NULL:
        fits = {fit(semantics, option, parameter) for option in argument.options}
        return Fit.MAYBE if Fit.NO in fits and len(fits) > 1 else min(fits)
    standard = _standard(semantics, argument, parameter)
    if standard is not Fit.NO or _is_deduced(parameter):  # a class's own conversions take no part in deduction
        return standard
    ways = [
        *_by_constructors(semantics, argument, parameter),
        *_by_operators(semantics, argument, parameter),
    ]
    return min(max(ways, default=Fit.NO), Fit.CONVERTED)


def _standard(semantics: Semantics, argument: Value, parameter: Value) -> Fit:
    argument, parameter = settled(semantics, argument), settled(semantics, parameter)
    if not isinstance(parameter, Instance | Outside) or is_type_parameter(parameter) or is_type_parameter(argument):
        return Fit.EXACT if argument == parameter and is_type_parameter(parameter) else Fit.MAYBE
    if argument == NULL:
        return _of_null(parameter)
    if isinstance(argument, Function) or is_named(argument, CALLABLE):
        return Fit.MAYBE if _is_opaque(parameter) else Fit.SUBTYPE if _takes_function(parameter) else Fit.NO
    if not isinstance(argument, Instance | Outside) or is_named(argument, BRACES):
        return Fit.MAYBE
    if _is_opaque(argument) or _is_opaque(parameter):
        return _of_opaque(semantics, argument, parameter)
    if (pointed := pointed_to(argument)) is not None:
        return _of_pointer(semantics, pointed, parameter)
    if isinstance(argument, Outside):
        return _of_scalar(argument, parameter)
    if is_scalar(parameter):
        is_promoted = is_enum(argument.cls) and not head_of(argument.cls).is_scoped_enum
        return Fit.SUBTYPE if is_promoted else Fit.NO
    return _of_object(semantics, argument, parameter)


def _is_opaque(value: Value) -> bool:
    return isinstance(value, Outside) and not is_built_in(value)


def _takes_function(parameter: Value) -> bool:
    return is_named(pointed_to(parameter) or parameter, CALLABLE)


def _of_null(parameter: Instance | Outside) -> Fit:
    if (cls := class_of(parameter)) is not None:
        return Fit.EXACT if cls.name == "nullptr_t" else Fit.NO
    return Fit.NO if is_scalar(parameter) else Fit.MAYBE if _is_opaque(parameter) else Fit.SUBTYPE


def _of_opaque(semantics: Semantics, argument: Instance | Outside, parameter: Instance | Outside) -> Fit:
    """A type from outside the checkout may be anything but one of the checkout's classes."""
    if isinstance(argument, Outside) and isinstance(parameter, Outside):
        return Fit.EXACT if argument.name and matches(parameter, argument, (), {}) else Fit.MAYBE
    is_own_class = isinstance(parameter, Instance) and not parameter.cls.file.is_prelude
    return Fit.NO if is_own_class and isinstance(argument, Outside) and argument.name else Fit.MAYBE


def _of_scalar(argument: Outside, parameter: Value) -> Fit:
    if is_scalar(parameter) and isinstance(parameter, Outside):
        is_same = parameter.name == ("int" if argument.name == ZERO else argument.name) != INTEGER
        return Fit.EXACT if is_same else Fit.SUBTYPE
    return Fit.SUBTYPE if argument.name == ZERO and pointed_to(parameter) is not None else Fit.NO


def _of_pointer(semantics: Semantics, pointed: Value, parameter: Value) -> Fit:
    if (wanted := pointed_to(parameter)) is None:
        is_callable = is_named(pointed, CALLABLE) and _takes_function(parameter)
        return Fit.SUBTYPE if is_named(parameter, "bool") or is_callable else Fit.NO
    pointed, wanted = settled(semantics, pointed), settled(semantics, wanted)
    if class_in(pointed) and class_in(wanted):
        assert isinstance(pointed, Instance)
        return _of_object(semantics, pointed, wanted)
    is_same = matches(wanted, pointed, _deduced_in(wanted), {})
    if is_same is False:
        return Fit.SUBTYPE if is_named(wanted, "void") else Fit.NO
    return Fit.EXACT if is_same else Fit.MAYBE


def _of_object(semantics: Semantics, argument: Instance, parameter: Value) -> Fit:
    cls = class_in(parameter)
    if cls is None:
        return Fit.NO
    seen = as_ancestor(semantics, argument, cls)
    if seen is None:
        is_variant = (cls.name, cls.file) == (argument.cls.name, argument.cls.file) and bool(
            cls.definition.type_parameters
        )
        is_open = any(isinstance(ancestor, Unknown) for ancestor in unseen_ancestors(semantics, argument))
        return Fit.MAYBE if is_variant or is_open else Fit.NO
    # Only the first argument of a template is held against it, as the others are often numbers and defaults.
    verdicts = [
        matches(*pair, _deduced_in(parameter), {}) for pair in zip(parts_of(parameter), seen.arguments, strict=False)
    ]
    if False in verdicts:
        return Fit.NO
    if verdicts[:1] == [None]:
        return Fit.MAYBE
    return Fit.EXACT if argument.cls is cls else Fit.SUBTYPE


def _is_deduced(parameter: Value) -> bool:
    cls = class_of(parameter)
    if cls and cls.sort is Sort.TYPE_PARAMETER:
        return cls.parent is not None and cls.parent.is_function
    return any(map(_is_deduced, parts_of(parameter)))


def _deduced_in(parameter: Value) -> list[Entity]:
    """The parameters of function templates in a type, for which any type at all is deduced."""
    cls = class_of(parameter)
    if cls and cls.sort is Sort.TYPE_PARAMETER:
        owner = cls.parent
        return [cls] if owner and owner.is_function and not head_of(owner).is_constrained else []
    return [deduced for part in parts_of(parameter) for deduced in _deduced_in(part)]


def can_deduce(semantics: Semantics, file: File, use: Use, function: Entity) -> bool:
    """False for what is no template though the call has a template's arguments, and where two arguments disagree."""
    if not function.definition.type_parameters:
        return not use.type_arguments
    deduced: dict[Entity, Value] = {}
    free = [function.file.entity(at) for at in function.definition.type_parameters[len(use.type_arguments) :]]
    for argument, parameter in zip(use.arguments or (), function.parameters, strict=False):
        wanted = class_of(declared_type(semantics, parameter))
        if wanted in free and wanted and not wanted.has(Trait.VARIADIC):
            given = settled(semantics, semantics.value_of(file, argument))
            is_object = class_in(given) or class_in(deduced.get(wanted, given))
            if is_object and matches(deduced.setdefault(wanted, given), given, (), {}) is False:
                return False
            deduced.setdefault(wanted, given)
    return True


def _by_constructors(semantics: Semantics, argument: Value, parameter: Value) -> list[Fit]:
    if not isinstance(parameter, Instance) or class_in(parameter) is None:
        return []
    bindings = bindings_of(semantics, parameter)
    sources = (substitute(source, bindings) for source in _converted_from(semantics, parameter.cls))
    return [_standard(semantics, argument, source) for source in sources]


@query(in_cycle=[])
def _converted_from(semantics: Semantics, cls: Entity) -> list[Value]:
    """The parameters of its constructors that one argument is enough for. Inherited ones may take anything."""
    callable_ = (made for made in constructors(semantics, cls) if made.definition.parameters and takes(made, [None]))
    implicit = (made for made in callable_ if not head_of(made).has_specifier("explicit"))
    sources = [
        declared_type(semantics, made.parameters[0]) for made in implicit if "delete" not in head_of(made).qualifiers
    ]
    imports = (cls.file.entity(using.definition) for using in lowered(cls.file).usings if using.scope == cls.at)
    inherited = [binding for binding in imports if binding.sort is Sort.IMPORT and _inherits_constructors(binding)]
    return [*sources, *(Unknown() for _ in inherited)]


def _inherits_constructors(binding: Entity) -> bool:
    """`using Base::Base;`"""
    return lowered(binding.file).columns.text.before(binding.definition.offset).count(binding.name) > 0


def _by_operators(semantics: Semantics, argument: Value, parameter: Value) -> list[Fit]:
    fits = []
    for ancestor in ancestry(semantics, argument):
        if isinstance(ancestor, Instance) and class_in(ancestor):
            results = (
                substitute(to, bindings_of(semantics, ancestor)) for to in _converted_to(semantics, ancestor.cls)
            )
            fits += [_standard(semantics, result, parameter) for result in results]
    return fits


@query(in_cycle=[])
def _converted_to(semantics: Semantics, cls: Entity) -> list[Value]:
    operators = (e for e in cls.members if e.has(Trait.METHOD) and e.name.startswith("operator ") and has_row(e))
    implicit = (e for e in operators if head_of(e).is_conversion and not head_of(e).has_specifier("explicit"))
    return [declared_type(semantics, operator) for operator in implicit]
