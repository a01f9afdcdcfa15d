"""Evaluates terms: what an expression holds, and what a type names."""

from xreftui.semantics.calls import call_result, expected_type
from xreftui.semantics.classes import ancestry, bodies, class_of, own_type, owner_of
from xreftui.semantics.contracts import Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.generics import bind, substitute
from xreftui.semantics.inference import enclosing_type_parameters, method_of, receiver_bindings
from xreftui.semantics.members import member
from xreftui.semantics.memo import query
from xreftui.semantics.resolution import Resolution
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    NULL,
    PENDING,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Module,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    bounded,
    explained,
    union,
)
from xreftui.semantics.variables import held_by, inferred, read_at
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Use, Want


def value_of(semantics: Semantics, file: File, term: Term) -> Value:
    match term:
        case int():
            return _value_of_use(semantics, file, term)
        case terms.Null():
            return NULL
        case terms.Builtin():
            return type_of(semantics, file, term)
        case terms.New(type_):
            return type_of(semantics, file, type_)
        case terms.Defined(definition):
            return value_of_entity(semantics, file.entity(definition), None)
        case terms.Applied():
            return Static(type_of(semantics, file, term))
        case terms.Either(options):
            return union(value_of(semantics, file, option) for option in options)
        case terms.Items(items):
            return Product(tuple(value_of(semantics, file, item) for item in items))
        case terms.Item():
            return _item(semantics, file, term, value_of(semantics, file, term.of))
        case terms.Call(callee, arguments):
            return call_result(semantics, file, value_of(semantics, file, callee), arguments)
        case terms.Field(receiver, name):
            found = member(semantics, file, value_of(semantics, file, receiver), name, Want.VALUE)
            return value_of_resolution(semantics, found)
        case terms.Own(scope):
            return own_type(semantics, file, scope)
        case terms.Parent(scope):
            return next(iter(ancestry(semantics, own_type(semantics, file, scope))[1:]), UNKNOWN)
        case terms.ModuleNamed():
            return semantics.rules(file).module(file, term)
        case terms.Root():
            return Package("")
        case terms.Labelled(_, value):
            return value_of(semantics, file, value)
        case terms.Special():
            return semantics.rules(file).special(file, term, as_type=False)
        case terms.Deep(number):
            return _deep(semantics, file, number, False)
    return UNKNOWN


def type_of(semantics: Semantics, file: File, term: Term) -> Value:
    """An object of the type that a term names."""
    match term:
        case int():
            return _type_of_use(semantics, file, term)
        case terms.Builtin(name, arguments):
            cls = semantics.rules(file).builtin(name)
            given = _types_of(semantics, file, arguments)
            return instance_of(semantics, cls, given) if cls else Outside(name, given, is_exact=True)
        case terms.Applied(generic, arguments):
            return _applied(semantics, file, generic, _types_of(semantics, file, arguments))
        case terms.TypeOf(value):
            held = value_of(semantics, file, value)
            return UNKNOWN if held == NULL else held
        case terms.Either(options):
            return union(_types_of(semantics, file, options))
        case terms.Both(several):
            return Intersection(_types_of(semantics, file, several)) if several else UNKNOWN
        case terms.Items(items):
            return Product(_types_of(semantics, file, items))
        case terms.Expected(call, position):
            return _expected(semantics, file, call, position)
        case terms.Special():
            return semantics.rules(file).special(file, term, as_type=True)
        case terms.Deep(number):
            return _deep(semantics, file, number, True)
        case terms.Null() | terms.Own() | terms.Parent():
            return value_of(semantics, file, term)
    return as_type(value_of(semantics, file, term))


def _types_of(semantics: Semantics, file: File, written: tuple[Term, ...]) -> tuple[Value, ...]:
    return tuple([type_of(semantics, file, term) for term in written])


def as_type(value: Value) -> Value:
    """An object of the type that a value is."""
    match value:
        case Static(instance):
            return instance
        case Foreign(name) | Package(name):
            return Outside(name)
        case Union(options) if options:
            return union(map(as_type, options))
        case Function() | Unknown():
            return value
    return UNKNOWN


@query(in_cycle=UNKNOWN)
def _deep(semantics: Semantics, file: File, number: int, is_type: bool) -> Value:
    return bounded((type_of if is_type else value_of)(semantics, file, file.syntax.deep[number]))


@query(in_cycle=UNKNOWN)
def _type_of_use(semantics: Semantics, file: File, at: int) -> Value:
    """A use that is called names a type too, as in `new Base() { }`."""
    named = as_type(value_of_resolution(semantics, semantics.resolve(file, at)))
    if file.uses[at].type_arguments and isinstance(named, Instance):
        return Instance(named.cls, _types_of(semantics, file, file.uses[at].type_arguments))
    return explained(named, f"the type `{file.uses[at].name}`") if named != NULL else named


def _applied(semantics: Semantics, file: File, generic: Term, arguments: tuple[Value, ...]) -> Value:
    entities = semantics.resolve(file, generic).certain if isinstance(generic, int) else ()
    if entities and entities[0].sort in (Sort.TYPE, Sort.ALIAS):
        fitting = (e for e in entities if len(e.definition.type_parameters) == len(arguments))
        named = next(fitting, entities[0])
        return instance_of(semantics, named, _with_defaults(semantics, named, arguments))
    return _with_arguments(semantics, type_of(semantics, file, generic), arguments)


def _with_defaults(semantics: Semantics, generic: Entity, arguments: tuple[Value, ...]) -> tuple[Value, ...]:
    """The default of a type parameter is its `value`."""
    parameters = [generic.file.entity(at) for at in generic.definition.type_parameters]
    for parameter in parameters[len(arguments) :]:
        if parameter.definition.value is None or generic.has(Trait.INTERFACE):
            break
        arguments += (substitute(_default_of(semantics, parameter), bind(parameters, arguments)),)
    return arguments


@query(in_cycle=UNKNOWN)
def _default_of(semantics: Semantics, parameter: Entity) -> Value:
    return type_of(semantics, parameter.file, parameter.definition.value)


def _with_arguments(semantics: Semantics, named: Value, arguments: tuple[Value, ...]) -> Value:
    match named:
        case Union(options) if options:
            return union(_with_arguments(semantics, option, arguments) for option in options)
        case Outside(name):
            return Outside(name, arguments)
        case Instance(cls, ()):
            return instance_of(semantics, cls, arguments)
    return named if isinstance(named, Unknown) else UNKNOWN


def instance_of(semantics: Semantics, named: Entity, arguments: tuple[Value, ...] = ()) -> Value:
    """An object of a class, or of what an alias stands for."""
    rules = semantics.rules(named.file)
    if named.file.is_prelude and (special := rules.denoted(named, arguments)) is not None:
        return special
    if named.sort is Sort.ALIAS:
        return bounded(substitute(_aliased(semantics, named), bind(rules.type_parameters(named), arguments)))
    if not named.name:
        return Instance(named, tuple(map(Instance, enclosing_type_parameters(semantics, named))))
    return Instance(bodies(semantics, named)[0] if named.has(Trait.PARTIAL) else named, arguments)


@query(in_cycle=UNKNOWN)
def _aliased(semantics: Semantics, alias: Entity) -> Value:
    return declared_type(semantics, alias)


@query(in_cycle=UNKNOWN)
def _expected(semantics: Semantics, file: File, call: int, position: int) -> Value:
    callee = _named_by(semantics, file, file.uses[call], semantics.resolve(file, call))
    return expected_type(semantics, file, callee, call, position)


def _item(semantics: Semantics, file: File, term: terms.Item, whole: Value) -> Value:
    match whole:
        case Product(items):
            return items[term.position] if -len(items) <= term.position < len(items) else UNKNOWN
        case Union(options):
            return union(_item(semantics, file, term, option) for option in options)
        case Unknown():
            return whole
    return value_of(semantics, file, term.otherwise)


@query(in_cycle=UNKNOWN, at_first=PENDING)
def _value_of_use(semantics: Semantics, file: File, at: int) -> Value:
    use = file.uses[at]
    named = _named_by(semantics, file, use, semantics.resolve(file, at))
    if use.arguments is None:
        return named if named != UNKNOWN else Unknown(f"the type of `{use.name}`")
    if use.want is Want.TYPE and isinstance(named, Foreign | Package):  # a class from outside is constructed
        named = Static(as_type(named))
    result = call_result(semantics, file, named, use.arguments, use.type_arguments, use.expected)
    return explained(result, f"what `{use.name}` returns")


def named_by(semantics: Semantics, file: File, at: int) -> Value:
    """The value of a name itself, before any call of it."""
    return _named_by(semantics, file, file.uses[at], semantics.resolve(file, at))


def _named_by(semantics: Semantics, file: File, use: Use, resolution: Resolution) -> Value:
    is_variable = len(resolution.certain) == 1 and resolution.certain[0].is_data
    known_here = read_at(semantics, resolution.certain[0], file, use) if is_variable else None
    return known_here or value_of_resolution(semantics, resolution)


def value_of_resolution(semantics: Semantics, resolution: Resolution) -> Value:
    if resolution.value is not None:
        return resolution.value
    if resolution.unknown:
        return Unknown(resolution.because)
    entities, receiver = resolution.certain or resolution.candidates, resolution.receiver
    if isinstance(receiver, Union):  # each option binds type parameters in its own way
        ways = (resolution.keeping(_had_by(semantics, entities, option)) for option in receiver.options)
        pairs = zip(ways, receiver.options, strict=True)
        return union(value_of_resolution(semantics, way.through(own, dispatches=False)) for way, own in pairs)
    functions = [entity for entity in entities if _is_called_by_name(entity)]
    others = [entity for entity in entities if entity not in functions]
    if resolution.certain:
        others = _most_telling(others)
    values = [value_of_entity(semantics, entity, receiver) for entity in others]
    if resolution.certain or resolution.are_overloads:
        values += [method_of(semantics, functions, receiver)] if functions else []
    else:
        values += [method_of(semantics, [function], receiver) for function in functions]
    return union(values) if values else UNKNOWN


def _had_by(semantics: Semantics, entities: tuple[Entity, ...], receiver: Value) -> list[Entity]:
    instance = receiver.instance if isinstance(receiver, Static) else receiver
    classes = set(map(class_of, ancestry(semantics, instance)))
    owners = (owner_of(semantics, entity) for entity in entities)
    return [e for e, owner in zip(entities, owners, strict=True) if owner is None or class_of(owner) in classes]


def _is_called_by_name(entity: Entity) -> bool:
    is_variant_with_fields = entity.sort is Sort.ENUMERATOR and bool(entity.definition.parameters)
    return is_variant_with_fields or (entity.is_function and not entity.has(Trait.PROPERTY))


def _most_telling(definitions: list[Entity]) -> list[Entity]:
    """Of the definitions of one symbol: a getter and not its setter, a class and not its namespace, a declared type."""
    getters = [entity for entity in definitions if entity.is_function and not entity.definition.parameters]
    classes = [entity for entity in definitions if entity.sort is Sort.TYPE]
    declared = [entity for entity in definitions if entity.is_data and entity.definition.type is not None]
    return getters or classes[:1] or declared or definitions


def value_of_entity(semantics: Semantics, entity: Entity, receiver: Value | None) -> Value:
    definition = entity.definition
    if entity.is_type:
        return Static(instance_of(semantics, entity))
    if entity.sort in (Sort.MODULE, Sort.NAMESPACE):
        return Module(entity) if definition.value is None else value_of(semantics, entity.file, definition.value)
    if _is_called_by_name(entity):
        return method_of(semantics, [entity], receiver)
    if entity.is_function:
        held = explained(result_of(semantics, entity), f"the type of `{entity.name}`")
    elif entity.sort is Sort.ENUMERATOR and definition.type is None:
        held = owner_of(semantics, entity) or UNKNOWN
    else:
        held = held_by(semantics, entity) if entity.sort is not Sort.MACRO else UNKNOWN
    return substitute(held, receiver_bindings(semantics, entity, receiver))


def result_of(semantics: Semantics, function: Entity) -> Value:
    if function.definition.type is not None:
        returned = declared_type(semantics, function)
    elif function.sort is Sort.ENUMERATOR:
        returned = owner_of(semantics, function) or UNKNOWN
    else:
        returned = inferred(semantics, function)
    return semantics.rules(function.file).result(function, returned)
