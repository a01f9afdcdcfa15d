"""What C# does in its own way."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from xreftui.languages.csharp import members, operators, renaming
from xreftui.languages.csharp.conversions import common_type, conversion, delegate_in
from xreftui.languages.csharp.facts import (
    ATTRIBUTE,
    ENUM,
    HIDDEN,
    INDEXER,
    POSITIONAL,
    PROTECTED,
    PUBLIC,
    RECORD,
    REPEATABLE,
    VALUE_TYPE,
)
from xreftui.languages.csharp.methods import MethodCall, is_method, may_have_unseen_member
from xreftui.languages.csharp.namespaces import Namespaces
from xreftui.languages.csharp.overloads import Choice
from xreftui.model.reference import Kind
from xreftui.semantics.calls import expected_type
from xreftui.semantics.classes import bodies, class_of, own_instance, unseen_ancestors
from xreftui.semantics.contracts import Fit, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import instance_of, value_of_resolution
from xreftui.semantics.inference import any_result, method_of, signature
from xreftui.semantics.members import constructors, inherited, member
from xreftui.semantics.memo import query
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.scopes import look_up
from xreftui.semantics.signatures import unlabelled
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Value,
    name_of,
    parts_of,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Flow, Link, Sort, Trait, Use, Want


class CSharpRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self.namespaces = Namespaces(semantics)
        self._builtins: dict[str, Entity | None] = {}

    # Names

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return Package(term.spelling)

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if record.link is Link.CONSTRUCTOR:
            return self._constructed(file, record)
        if record.link not in (Link.NONE, Link.MEMBER) or isinstance(record.receiver, terms.Parent):
            return None
        first = _without_lambdas(self.semantics, file, use)
        has_lambda = any(isinstance(unlabelled(argument), terms.Defined) for argument in record.arguments or ())
        return self.resolve_call(file, use, reads_lambdas=True) if has_lambda and first.candidates else first

    def _constructed(self, file: File, use: Use) -> Resolution:
        """The class of `new(…)`, `this(…)` or `base(…)`. Overloads may each expect another."""
        expected = operators.unwrapped(self.semantics.type_of(file, use.receiver))
        is_several = isinstance(expected, Union) and expected.options
        return outside(union(map(Static, parts_of(expected))) if is_several else Static(expected))

    def resolve_call(self, file: File, use: int, *, reads_lambdas: bool) -> Resolution:
        record = file.uses[use]
        suffixed = self._named(file, replace(record, name=record.name + ATTRIBUTE)) if record.is_annotation else None
        named = suffixed if suffixed and suffixed.entities else self._named(file, record)
        if record.is_import and any(term is not None for term in record.type_arguments) and named.certain:
            given = tuple(self.semantics.type_of(file, term) for term in record.type_arguments)
            return replace(named, value=Static(instance_of(self.semantics, named.certain[0], given)))
        if record.want is Want.TYPE:
            return named
        if (
            record.link is Link.NONE
            and record.arguments is None
            and record.flow is Flow.NONE
            and record.target != NOWHERE
        ):
            return self._type_of_same_name(file, record, named) or named
        return MethodCall(self.semantics, self.namespaces, file, use, reads_lambdas=reads_lambdas).resolve(named)

    def _named(self, file: File, use: Use) -> Resolution:
        if use.link is Link.NONE:
            return look_up(self.semantics, file, use)
        receiver = self.semantics.value_of(file, use.receiver)
        named = member(self.semantics, file, receiver, use.name, use.want)
        if not named.entities:
            return named
        if admitted := self.admitted(file, use, named, is_member=True):
            return admitted
        return (
            outside(Package(f"{receiver.name}.{use.name}"))
            if isinstance(receiver, Package)
            else replace(
                named, certain=(), candidates=(), unknown=use.name, because=f"which `{use.name}` is within reach"
            )
        )

    def _type_of_same_name(self, file: File, use: Use, named: Resolution) -> Resolution | None:
        """In `Color.Red`, a property `Color` of the type `Color` gives way to that type if `Red` is static."""
        if not named.certain or named.certain[0].is_type or is_method(named.certain[0]):
            return None
        held = value_of_resolution(self.semantics, named)
        if isinstance(held, Static | Package) or name_of(held) != use.name:
            return None
        following = inherited(self.semantics, held, file.uses[use.target].name, Want.VALUE)
        if following and all(e.has(Trait.STATIC) or e.is_type or e.sort is Sort.ENUMERATOR for e in following.entities):
            return look_up(self.semantics, file, replace(use, want=Want.TYPE))
        if following is None and may_have_unseen_member(self.semantics, held):
            doubted = named.doubted(f"whether `{use.name}.{file.uses[use.target].name}` is static")
            return replace(doubted, value=held)
        return None

    def admitted(self, file: File, use: Use, found: Resolution, *, is_member: bool = False) -> Resolution | None:
        kept = [entity for entity in found.entities if members.can_mean(self.semantics, file, use, entity)]
        if kept and not is_member and any(entity.sort is Sort.NAMESPACE for entity in kept):
            kept = self.namespaces.without_imported_namespaces(file, use, kept)
        if not kept:
            return None if found.entities else found
        if kept[0].sort is Sort.NAMESPACE and found.certain:
            return replace(
                found.keeping(kept[:1]),
                certain=tuple(kept),
                value=self.semantics.value_of(kept[0].file, kept[0].definition.value),
            )
        if found.candidates and not found.unknown and all(entity.sort is Sort.TYPE for entity in kept):
            return self.namespaces.as_one_type(file, kept) or found.keeping(kept)
        return found if len(kept) == len(found.entities) else found.keeping(kept)

    def choose(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        """`admitted` goes on from here, as it knows the number of type arguments."""
        return one_of(namesakes, f"which project's `{namesakes[0].name}` is meant")

    def unbound(self, file: File, use: Use) -> Resolution:
        imported = self.namespaces.global_alias(file, use) or self.namespaces.in_global_usings(file, use)
        if imported := imported or self._implied_variable(file, use):
            return imported
        if broken := self.namespaces.projects.broken_manifest(self.namespaces.projects.of(file.path)):
            return unknown(use.name, f"what `{broken}` imports, as it is broken")
        return outside(Foreign(use.name))

    def _implied_variable(self, file: File, use: Use) -> Resolution | None:
        """The `field` of a property, or a parameter of a primary constructor in another part of its class."""
        for owner in file.owners_around(use.scope) if use.want is Want.VALUE else ():
            if use.name == "field" and owner.has(Trait.PROPERTY):
                return outside(self.semantics.result_of(owner))
            if owner.has(Trait.PARTIAL):
                primary = (
                    c
                    for c in constructors(self.semantics, own_instance(self.semantics, owner).cls)
                    if c.has(POSITIONAL)
                )
                if parameters := [p for constructor in primary for p in constructor.parameters if p.name == use.name]:
                    return one_symbol(parameters)
        return None

    def could_name(self, file: File, use: Use, target: Entity) -> bool | None:
        if target.has(Trait.UNBOUND) and target.definition.bases:  # an interface's member, implemented explicitly
            return use.link is Link.MEMBER and is_method(target) == (use.arguments is not None)
        return None if members.can_mean(self.semantics, file, use, target) else False

    def other_names(self, entity: Entity) -> Sequence[str]:
        short = entity.name.removesuffix(ATTRIBUTE)
        return [short] if entity.sort is Sort.TYPE and short not in ("", entity.name) else ()

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        parent = entity.parent
        if entity.sort is Sort.NAMESPACE:
            namesakes = self.program.definitions(entity.name, self.family)
            return [other for other in namesakes if other.definition.value == entity.definition.value]
        if entity.sort is Sort.TYPE and entity.has(Trait.PARTIAL):
            return self.namespaces.parts_of(entity)
        if entity.sort is Sort.TYPE and not entity.has(Trait.UNBOUND):
            count, namesakes = (
                len(entity.definition.type_parameters),
                entity.file.bound(entity.definition.scope, entity.name),
            )
            return [other for other in namesakes if other.is_type and len(other.definition.type_parameters) == count]
        if entity.sort is Sort.TYPE_PARAMETER and parent and parent.has(Trait.PARTIAL):
            return [
                other
                for body in bodies(self.semantics, parent)
                for other in self.type_parameters(body)
                if other.name == entity.name
            ]
        if entity.sort is Sort.PARAMETER and not (parent and entity.at in parent.definition.parameters):
            return [entity]
        if entity.sort is Sort.FIELD and entity.is_member:
            return members.definitions_of_property(self.semantics, entity)
        return members.definitions_of_method(self.semantics, entity) if entity.has(REPEATABLE) else None

    # Classes

    def builtin(self, name: str) -> Entity | None:
        if name not in self._builtins:
            self._builtins[name] = super().builtin(name)
        return self._builtins[name]

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Union) and (common := common_type(self.semantics, receiver)) is not receiver:
            return member(self.semantics, file, common, name, want)
        if isinstance(receiver, Static) and operators.builtin_name(receiver.instance) and _is_enum(receiver.instance):
            return outside(receiver.instance)  # the prelude lists no enumerators
        if operators.builtin_name(receiver) == "Void":  # valid code means an overload that the prelude lacks
            return unknown(name, "what the call before it returns")
        is_record = isinstance(receiver, Instance) and receiver.cls.has(RECORD)
        if name == "Deconstruct" and is_record and not inherited(self.semantics, receiver, name, want):
            return outside()  # the compiler writes it
        if name == "Invoke" and delegate_in(receiver) == receiver:
            return outside(self.signature(receiver) or UNKNOWN)
        tuple_ = operators.as_product(self.semantics, receiver)
        if isinstance(tuple_, Product) and not inherited(self.semantics, receiver, name, want):
            by_number = {f"Item{number}": item for number, item in enumerate(tuple_.items, 1)}
            return outside(by_number.get(name, UNKNOWN))
        return None

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        return members.overrides(self.semantics, method, base)

    def may_be_of(self, receiver: Value, member: Entity) -> bool | None:
        """Any public member may implement an interface that is not at hand, with no word that says so."""
        owner = class_of_member(self.semantics, member)
        if not isinstance(receiver, Outside) or receiver.is_exact or owner is None:
            return None
        is_open = not member.has(HIDDEN | PROTECTED | Trait.STATIC | Trait.CONSTRUCTOR)
        return True if is_open and unseen_ancestors(self.semantics, Instance(owner)) else None

    def is_accessible(self, file: File, use: Use, entity: Entity) -> bool:
        return members.is_accessible(self.semantics, file, use, entity)

    # Types and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        semantics = self.semantics
        match term.name, term.operands:
            case "integer" | "zero", _:
                return operators.builtin(semantics, file, "Int32")
            case "nullable", (underlying,):
                return operators.nullable(semantics, file, semantics.type_of(file, underlying))
            case "unwrapped", (operand,):
                return operators.unwrapped(semantics.value_of(file, operand))
            case "reference", (variable,):
                return semantics.value_of(file, variable)
            case "element", (sequence,):
                return operators.element(semantics, file, semantics.value_of(file, sequence))
            case "deconstructed", (whole, *parts):
                return operators.deconstructed(semantics, semantics.value_of(file, whole), len(parts))
            case "passed", (terms.Expected(call, position),):
                return _expected_of_lambda(semantics, file, call, position)
            case "returned", (terms.Defined(at),):
                return self._expected_result(file.entity(at))
            case name, _ if name == "common" or not name.isalpha():
                return _operated(semantics, file, term)
        return UNKNOWN

    def _expected_result(self, lambda_: Entity) -> Value:
        semantics, file = self.semantics, lambda_.file
        expected = signature(semantics, file, semantics.type_of(file, lambda_.definition.expected))
        result = any_result(semantics, expected) if expected else UNKNOWN
        return next(iter(parts_of(result)), UNKNOWN) if lambda_.has(Trait.ASYNC) else result

    def result(self, function: Entity, returned: Value) -> Value:
        if function.definition.type is not None:
            return returned
        returned = common_type(self.semantics, returned)
        return (
            operators.builtin(self.semantics, function.file, "Task", returned)
            if function.has(Trait.ASYNC)
            else returned
        )

    def type_argument(self, inferred: Value) -> Value:
        return common_type(self.semantics, inferred)

    def signature(self, value: Value) -> Function | None:
        delegate = delegate_in(value)
        if delegate is None:
            return None
        return method_of(self.semantics, [entity for entity in delegate.cls.members if entity.is_function], delegate)

    def variadic(self, parameter: Entity, each: Value) -> Value:
        return self.semantics.value_of(parameter.file, parameter.definition.value)

    def best_overloads(
        self, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
    ) -> list[Entity] | None:
        return Choice(self.semantics, file, arguments, receiver).among(functions)

    def are_one_overload(self, functions: Sequence[Entity]) -> bool:
        first = functions[0]
        if len(functions) == 1 or not any(map(is_method, functions)):
            return True
        return first.has(REPEATABLE) and set(functions) <= set(members.definitions_of_method(self.semantics, first))

    def fit(self, argument: Value, parameter: Value) -> Fit | None:
        """An integer may be a constant, which fits narrower types too."""
        is_number = operators.builtin_name(argument) == "Int32" and (cls := class_of(parameter)) and cls.has(VALUE_TYPE)
        return conversion(self.semantics, argument, parameter) or (Fit.MAYBE if is_number else None)

    def runs(self, file: File, use: int, code: Entity) -> bool | None:
        """`nameof` and doc comments name a property without running it."""
        return False if file.uses[use].access is Access.NONE else None

    def is_exposed(self, entity: Entity) -> bool:
        is_of_interface = bool(entity.parent and entity.parent.has(Trait.INTERFACE))
        return entity.has(PUBLIC | PROTECTED) or is_of_interface or entity.sort is Sort.ENUMERATOR

    def only_exports(self, file: File, use: int) -> bool:
        """What `nameof` names is needed too."""
        return file.uses[use].is_import or file.uses[use].kind is Kind.COMMENT

    # Renaming

    def why_used_by_convention(self, member: Entity) -> str:
        return renaming.why_used_by_convention(self.semantics, member)

    def why_name_is_fixed(self, entity: Entity) -> str:
        return self.why_used_by_convention(entity)

    def may_serve_outside_base(self, member: Entity) -> bool:
        return renaming.may_serve_outside_base(self.semantics, member)

    def may_use_member(self, base: Value, name: str) -> bool:
        """A class of the library reaches only the members that say `override`."""
        return class_of(base) is None

    def sharing_name(self, entity: Entity) -> Iterable[Entity]:
        return renaming.sharing_name(self.semantics, entity)

    def respellings(self, entity: Entity, old: str, new: str) -> Mapping[str, str]:
        return renaming.respellings_of_attribute(entity, old, new) if self.other_names(entity) else {}


def _is_enum(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.has(ENUM)


@query(in_cycle=UNKNOWN)
def _operated(semantics: Semantics, file: File, term: terms.Special) -> Value:
    """A query, since operators nest deeply, and choosing one evaluates its operands again."""
    if term.name == "common":
        return common_type(semantics, semantics.value_of(file, terms.Either(term.operands)))
    return common_type(semantics, operators.operated(semantics, file, term.name, term.operands))


@query(in_cycle=outside())
def _without_lambdas(semantics: Semantics, file: File, use: int) -> Resolution:
    """What a use may mean before the bodies of the lambdas among its arguments are looked at."""
    rules = semantics.rules(file)
    assert isinstance(rules, CSharpRules)
    return rules.resolve_call(file, use, reads_lambdas=False)


@query(in_cycle=UNKNOWN)
def _expected_of_lambda(semantics: Semantics, file: File, call: int, position: int) -> Value:
    use = file.uses[call]
    if use.link not in (Link.NONE, Link.MEMBER) or isinstance(use.receiver, terms.Parent):
        return semantics.type_of(file, terms.Expected(call, position))
    callee = value_of_resolution(semantics, _without_lambdas(semantics, file, call))
    return expected_type(semantics, file, callee, call, position)


DIALECTS = {
    "csharp": Dialect(
        "csharp",
        data_implements=True,
        implicit_self=True,
        overloads=True,
        inherits_overloads=True,
        counts_arguments=True,
        root_class="Object",
        constructing_words=("new", "this", "base"),
        unspelled_words=("new", "Add", INDEXER, "GetEnumerator", "GetAsyncEnumerator", "Deconstruct"),
    )
}
RULES = {"csharp": CSharpRules}
