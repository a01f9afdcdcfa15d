"""What Kotlin does in its own way. `lookup.py` finds the names in its expressions."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from xreftui.languages.jvm.common import ARRAY, COMPANION, COMPONENT, IMPLICIT_IT, OBJECT, OPERATOR
from xreftui.languages.jvm.interop import accessor_names, header_of, is_multiplatform, is_property
from xreftui.languages.jvm.kotlin.expressions import LABEL
from xreftui.languages.jvm.kotlin.lookup import Lookup
from xreftui.languages.jvm.kotlin.receivers import as_object, callee_of, receivers_at
from xreftui.languages.jvm.platform import PlatformRules
from xreftui.languages.jvm.types import NUMBERS, library_name, primitive, unboxed
from xreftui.model.reference import Kind
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import as_ancestor, bases, class_of, descends, parts
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_entity, value_of_resolution
from xreftui.semantics.members import constructors, inherited
from xreftui.semantics.modules import defined_in_package
from xreftui.semantics.overloads import best_overloads, fit
from xreftui.semantics.overrides import class_of_member
from xreftui.semantics.resolution import Resolution, one_symbol, outside
from xreftui.semantics.signatures import paired
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Function,
    Instance,
    Intersection,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    name_of,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

_MOST_COMPONENTS = 8


class KotlinRules(PlatformRules):
    implicit_packages = ("kotlin", "java.lang")  # the prelude has in the first what lies in `kotlin.*`

    # Names

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if record.link in (Link.LABEL, Link.CONSTRUCTOR):
            return None
        if record.is_import:
            return self._imported(file, record)
        if record.name == "this" and record.link is Link.NONE:
            return outside(self._this(file, record))
        if record.receiver == LABEL:
            return self._labelled(file, record)
        if record.want is Want.TYPE or isinstance(record.receiver, terms.Parent):
            return None
        if record.kind is Kind.COMMENT and (parameter := self._documented_parameter(file, record)):
            return one_symbol([parameter])
        found = Lookup(self, file, record).resolve()
        return self.referred_overloads(file, record, found) if record.arguments is None else found

    def _imported(self, file: File, use: Use) -> Resolution | None:
        """An import takes the functions, the property and the class of its name, from any files of the package."""
        package = self.semantics.value_of(file, use.receiver)
        if not isinstance(package, Package) or use.want is not Want.ANY:
            return None
        wants = (Want.FUNCTION, Want.DATA, Want.TYPE)
        ways = [
            way for want in wants if (way := defined_in_package(self.semantics, file, package.name, use.name, want))
        ]
        if not ways:
            return None
        certain = tuple(dict.fromkeys(entity for way in ways for entity in way.certain))
        return replace(max(ways, key=lambda way: len(way.candidates)), certain=certain)

    def _this(self, file: File, use: Use) -> Value:
        label = file.uses[use.receiver].name if isinstance(use.receiver, int) else None
        for value, owner in receivers_at(self.semantics, file, use):
            if not isinstance(value, Static) and label in (None, _label_of(owner)):
                return value or Unknown("the receiver of a lambda")
        return UNKNOWN

    def _labelled(self, file: File, use: Use) -> Resolution:
        """A label is the name of a class or a function around it, or of the function that a lambda is passed to."""
        owner = next((owner for owner in file.owners_around(use.scope) if _label_of(owner) == use.name), None)
        call = callee_of(owner) if owner and not owner.name else None
        if call is not None:
            return replace(self.semantics.resolve(file, call), dispatches=False)
        return one_symbol([owner]) if owner else outside()

    def _documented_parameter(self, file: File, link: Use) -> Entity | None:
        """A class's comment names the parameters of its primary constructor."""
        cls = next(file.owners_around(link.scope))
        primary = (
            [made for made in constructors(self.semantics, cls) if made.has(Trait.UNSPELLED)]
            if cls.sort is Sort.TYPE
            else []
        )
        parameters = (parameter for made in primary for parameter in made.parameters)
        return next((p for p in parameters if p.name == link.name and link.link is Link.NONE), None)

    def only_exports(self, file: File, use: int) -> bool:
        return file.uses[use].receiver == LABEL or super().only_exports(file, use)

    def runs(self, file: File, use: int, code: Entity) -> bool | None:
        """To name a property runs its accessor, be that in Java."""
        record = file.uses[use]
        if self.only_exports(file, use) or record.want is Want.ANY:
            return False
        return True if record.want is Want.DATA and code.is_function else None

    def qualifiers_of(self, entity: Entity) -> list[str]:
        """An extension goes by the type that it extends, and a companion's member by the class around that."""
        package = entity.file.scopes[0].package or ""
        return [name for name in f"{package}.{entity.definition.prefix}".split(".") if name]

    def why_used_by_convention(self, member: Entity) -> str:
        return "it is an operator, which the language calls by this name" if member.has(OPERATOR) else ""

    def may_serve_outside_base(self, member: Entity) -> bool:
        """Android's layouts name, as `onClick`, an activity's methods that take a view."""
        types = [name_of(self.semantics.type_of(member.file, p.definition.type)) for p in member.parameters]
        return member.has(Trait.OVERRIDES) or (len(types) == 1 and types[0].rpartition(".")[2] == "View")

    def respellings(self, entity: Entity, old: str, new: str) -> Mapping[str, str]:
        return dict(zip(self.other_names(entity), accessor_names(new), strict=False)) if old == entity.name else {}

    def other_names(self, entity: Entity) -> Sequence[str]:
        return accessor_names(entity.name) if self.is_mixed and is_property(entity) and not entity.is_local else ()

    def constructions(self, cls: Entity, naming: Iterable[File]) -> Iterable[tuple[File, int]]:
        """A call of an object's name, or of that of a companion's class, may run its `invoke`."""
        named = cls.parent if cls.has(COMPANION) else cls
        if named is None or not cls.has(OBJECT):
            return ()
        files = self.program.files_among(self.program.having(named.name), self.family)
        return [
            (file, at) for file in files for at in file.syntax.using(named.name) if file.uses[at].arguments is not None
        ]

    # One symbol in several places

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        """What is expected is one with what is actual on each platform."""
        if entity.has(COMPANION) and entity.sort is Sort.TYPE and (cls := entity.parent):
            members = (member for part in parts(self.semantics, cls) for member in part.members)
            return [member for member in members if member.sort is Sort.TYPE and member.has(COMPANION)]
        if not is_multiplatform(entity) or entity.is_type:
            return super().definitions_of_symbol(entity)
        namesakes = self.program.definitions(entity.name, self.family)
        same = [other for other in namesakes if is_multiplatform(other) and header_of(other) == header_of(entity)]
        return list(dict.fromkeys([*same, *(super().definitions_of_symbol(entity) or [entity])]))

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """A property overrides a property, whether or not either has code."""
        if not (is_property(method) or is_property(base)):
            return super().overrides(method, base) if method.has(Trait.OVERRIDES) else False
        cls, above = class_of_member(self.semantics, method), class_of_member(self.semantics, base)
        is_below = cls is not None and above is not None and cls is not above and descends(self.semantics, cls, above)
        return is_below and is_property(method) == is_property(base) and method.has(Trait.OVERRIDES)

    # Types

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        """The prelude gives Java's generic classes their other names without type parameters."""
        if entity.sort is not Sort.ALIAS:
            return None
        if entity.name == "Array":
            return self.instance(ARRAY, *arguments)
        aliased = self.semantics.type_of(entity.file, entity.definition.type)
        return Instance(aliased.cls, arguments) if isinstance(aliased, Instance) and arguments else aliased

    def type_argument(self, inferred: Value) -> Value:
        options = inferred.options if isinstance(inferred, Union) else (inferred,)
        objects = (as_object(self.semantics, option) for option in options if library_name(option) != "Nothing")
        return super().type_argument(union(objects))

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        if term.name == "arithmetic":
            return self._arithmetic(file, *term.operands)
        if term.name == "unary":
            return self._unary(file, *term.operands)
        if term.name not in ("choice", "class literal", "components", "delegated", "narrowed", "spread", "superclass"):
            return super().special(file, term, as_type=as_type)
        operands = [self.semantics.value_of(file, operand) for operand in term.operands]
        match term.name, operands:
            case "class literal", [operand]:
                return self.instance("KClass", operand.instance if isinstance(operand, Static) else operand)
            case "components", [whole]:
                return self._components(file, whole)
            case "delegated", [delegate]:
                if inherited(self.semantics, delegate, "provideDelegate", Want.FUNCTION):
                    delegate = self._called(file, delegate, "provideDelegate")
                return self._called(file, delegate, "getValue")
            case "spread", [array]:
                return self.element(array)
            case "narrowed", [tested, declared]:
                return self._narrowed(self.type_argument(tested), declared)
            case "superclass", [Instance(cls)]:
                classes = (b for b in bases(self.semantics, cls) if not ((c := class_of(b)) and c.has(Trait.INTERFACE)))
                return min(classes, key=lambda base: not class_of(base), default=Outside())
        return operands[0] if len(set(operands)) == 1 else self.type_argument(union(operands))

    def _arithmetic(self, file: File, left: Term, right: Term, call: Term) -> Value:
        first, second = (unboxed(self.semantics.value_of(file, operand)) for operand in (left, right))
        if first not in NUMBERS or second not in NUMBERS:
            return self.semantics.value_of(file, call)
        if first == "char":
            return self.instance("int" if second == "char" else "char")
        return self.instance(max(["int", first, second], key=NUMBERS.index))

    def _unary(self, file: File, operand: Term, call: Term) -> Value:
        """A number or a truth value keeps its type."""
        given = self.semantics.value_of(file, operand)
        return given if unboxed(given) else self.semantics.value_of(file, call)

    def _narrowed(self, tested: Value, declared: Value) -> Value:
        cls = class_of(declared)
        if (
            isinstance(tested, Unknown)
            or isinstance(declared, Unknown)
            or (cls and as_ancestor(self.semantics, tested, cls))
        ):
            return tested
        flat = (
            part
            for value in (tested, declared)
            for part in (value.parts if isinstance(value, Intersection) else (value,))
        )
        return Intersection(tuple(dict.fromkeys(flat)))

    def _components(self, file: File, whole: Value) -> Value:
        """Those of a data class, of a map's entry, of a list, or what `component1` and the like give."""
        cls = class_of(whole)
        if cls and any(method.name == "copy" and method.has(Trait.UNSPELLED) for method in cls.members):
            fields = (field for field in cls.members if field.sort is Sort.FIELD and field.has(COMPONENT))
            return Product(tuple(value_of_entity(self.semantics, field, whole) for field in fields))
        if (entry_class := self.builtin("Entry")) and (entry := as_ancestor(self.semantics, whole, entry_class)):
            return Product(entry.arguments)
        if cls and cls.file.is_prelude:
            return Product((self.element(whole),) * _MOST_COMPONENTS)
        return Product(tuple(self._called(file, whole, f"component{at + 1}") for at in range(_MOST_COMPONENTS)))

    def _called(self, file: File, receiver: Value, name: str) -> Value:
        if not (method := inherited(self.semantics, receiver, name, Want.FUNCTION)):
            return UNKNOWN
        callee = value_of_resolution(self.semantics, method.through(receiver, dispatches=False))
        return call_result(self.semantics, file, callee, ())

    def element(self, container: Value) -> Value:
        """A loop also runs over a map, a text, an iterator, and anything that has one."""
        for name in ("Map", "CharSequence", "Iterator"):
            if (cls := self.builtin(name)) and (seen := as_ancestor(self.semantics, container, cls)):
                if name == "Iterator":
                    return seen.arguments[0] if seen.arguments else UNKNOWN
                return self.instance("Entry", *seen.arguments) if name == "Map" else self.instance("char")
        element = super().element(container)
        if element == UNKNOWN and isinstance(container, Instance):
            file = container.cls.file
            return self._called(file, self._called(file, container, "iterator"), "next")
        return element

    # Overloads

    def best_overloads(
        self, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
    ) -> list[Entity] | None:
        """An array is spread only into a variadic parameter."""
        spread = [
            at
            for at, argument in enumerate(arguments)
            if isinstance(argument, terms.Special) and argument.name == "spread"
        ]
        variadic = [
            f for f in functions if all((p := paired(f, arguments)[at]) and p.has(Trait.VARIADIC) for at in spread)
        ]
        return (
            best_overloads(self.semantics, file, variadic, arguments, receiver)
            if 0 < len(variadic) < len(functions)
            else None
        )

    def fit(self, argument: Value, parameter: Value) -> Fit | None:
        """Numbers do not widen, but a literal may be of any integral type."""
        if isinstance(argument, Function):
            return self._fit_function(argument, parameter)
        if isinstance(parameter, Function) and isinstance(argument, Instance):
            is_callable = (
                inherited(self.semantics, argument, "invoke", Want.FUNCTION) or argument.cls.sort is not Sort.TYPE
            )
            return Fit.MAYBE if is_callable else Fit.NO
        if library_name(argument) == "Nothing":
            return Fit.SUBTYPE
        if (given := unboxed(argument)) and (taken := unboxed(parameter)):
            if given == taken:
                return Fit.EXACT if argument == parameter else Fit.SUBTYPE
            return Fit.CONVERTED if given == "int" and taken in ("byte", "short", "long") else Fit.NO
        if primitive(parameter):
            return Fit.NO if argument == NULL else None
        single = self.boxed(as_object(self.semantics, argument))
        if single != argument and isinstance(single, Instance):
            return fit(self.semantics, self.prelude_file, single, parameter)
        return None

    @property
    def prelude_file(self) -> File:
        """Any file in Kotlin, for the queries that take one only to find these rules."""
        file = self.program.prelude(self.family, "kotlin/Types.kt")
        assert file
        return file

    def _fit_function(self, argument: Function, parameter: Value) -> Fit | None:
        """A lambda stands for an interface only where no overload takes a function."""
        expected, function = (
            parameter if isinstance(parameter, Function) else self.signature(parameter),
            argument.entities[0],
        )
        if expected is None:
            is_root = library_name(parameter) == "Object"
            return None if is_root or self.may_be_functional(parameter) else Fit.NO
        count, own = len(expected.entities[0].definition.parameters), len(function.definition.parameters)
        if function.name:
            return Fit.MAYBE
        if function.has(Trait.DECLARATION):  # a function type, whose receiver counts as a parameter
            count += expected.entities[0].definition.receiver is not None
            own += function.definition.receiver is not None
        if count != own and not (function.has(IMPLICIT_IT) and count == 0):
            return Fit.NO
        return Fit.SUBTYPE if isinstance(parameter, Function) else Fit.CONVERTED


def _label_of(owner: Entity) -> str:
    call = callee_of(owner) if not owner.name else None
    return owner.name if call is None else owner.file.uses[call].name
