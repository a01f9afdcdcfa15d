"""What Java does in its own way."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from xreftui.languages.jvm.common import COMPONENT, GIVES_NOTHING, GIVES_VALUE, PACKAGE_PRIVATE
from xreftui.languages.jvm.interop import facade_of, is_kotlin, is_property, property_names
from xreftui.languages.jvm.kotlin.receivers import as_object
from xreftui.languages.jvm.platform import PlatformRules
from xreftui.languages.jvm.types import (
    NUMBERS,
    array_element,
    fit_arrays,
    is_type_parameter,
    library_name,
    primitive,
    unboxed,
    widens,
)
from xreftui.model.reference import Kind
from xreftui.semantics.classes import ancestry, class_of
from xreftui.semantics.contracts import Fit
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import value_of_entity
from xreftui.semantics.inference import any_result
from xreftui.semantics.members import constructors, inherited, member
from xreftui.semantics.overloads import applicability, fit
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside
from xreftui.semantics.scopes import look_up
from xreftui.semantics.signatures import takes
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Foreign,
    Function,
    Instance,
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
from xreftui.syntax.tree import Access, Link, Sort, Trait, Use, Want


class JavaRules(PlatformRules):
    # Names

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if record.kind is Kind.COMMENT and record.want is Want.ANY:
            return self._linked_member(file, record)
        if isinstance(record.receiver, terms.Special) and record.receiver.name == "selector":
            return self._case_label(file, record, self.semantics.value_of(file, record.receiver.operands[0]))
        is_reference = record.want is Want.FUNCTION and record.arguments is None and record.access is Access.READ
        if is_reference and not isinstance(record.receiver, terms.Parent):
            return self.method_reference(file, record)
        return None

    def _case_label(self, file: File, label: Use, selector: Value) -> Resolution:
        """A switch on an enum names its constants bare. Any other has the constants that are in scope."""
        if unboxed(selector) or library_name(selector) == "String":
            return look_up(self.semantics, file, label)
        constant = member(self.semantics, file, selector, label.name, Want.DATA)
        if name_of(selector) and not isinstance(selector, Foreign | Package):
            return replace(constant, dispatches=False)
        in_scope = look_up(self.semantics, file, label)
        if not isinstance(selector, Unknown):  # it comes from outside, and so does its enum if it has one
            return in_scope
        return either([constant, in_scope], selector.because)

    def _linked_member(self, file: File, link: Use) -> Resolution:
        """In Javadoc a name alone is a field's before it is a method's, and that of the class is a constructor's."""
        ways = (
            look_up(self.semantics, file, replace(link, want=want))
            if link.link is Link.NONE
            else member(self.semantics, file, self.semantics.value_of(file, link.receiver), link.name, want)
            for want in ((Want.FUNCTION, Want.TYPE) if link.type_arguments else (Want.DATA, Want.FUNCTION))
        )
        found = replace(min(ways, key=lambda way: not way.entities), dispatches=False)
        if found.certain and found.certain[0].has(Trait.CONSTRUCTOR) and (cls := found.certain[0].parent):
            return one_symbol([cls])
        listed = self.semantics.type_of(file, link.type_arguments[0]) if link.type_arguments else None
        if isinstance(listed, Product):
            counted = [e for e in found.entities if len(e.definition.parameters) == len(listed.items)]
            return found.keeping(
                [e for e in counted if self._is_listed_as(e, listed.items)] or counted or found.entities
            )
        return found

    def _is_listed_as(self, method: Entity, types: Sequence[Value]) -> bool:
        declared = (value_of_entity(self.semantics, parameter, None) for parameter in method.parameters)
        return all(self._erasure(own) == self._erasure(listed) for own, listed in zip(declared, types, strict=True))

    def _erasure(self, value: Value) -> str:
        classes = (
            a for a in ancestry(self.semantics, value) if not ((c := class_of(a)) and c.sort is Sort.TYPE_PARAMETER)
        )
        erased = next(classes, value)
        is_array = isinstance(erased, Instance) and erased.arguments and not erased.cls.name.isidentifier()
        return (
            f"{self._erasure(erased.arguments[0])}[]" if is_array and isinstance(erased, Instance) else name_of(erased)
        )

    # What Kotlin defines

    def may_serve_outside_base(self, member: Entity) -> bool:
        """An override is never less visible than what it overrides."""
        return not member.has(PACKAGE_PRIVATE)

    def respellings(self, entity: Entity, old: str, new: str) -> Mapping[str, str]:
        properties = self.other_names(entity) if old == entity.name else ()
        return dict.fromkeys(properties, next(iter(property_names(new)), ""))

    def why_name_is_fixed(self, entity: Entity) -> str:
        """Kotlin assigns to a property only while its getter and its setter have like names."""
        for name in self.other_names(entity) if not entity.parameters else ():
            for file in filter(is_kotlin, self.program.files_among(self.program.having(name), self.family)):
                writes = (at for at in file.syntax.using(name) if file.uses[at].access is Access.WRITE)
                setters = (setter for at in writes for setter in self.semantics.resolve(file, at).entities)
                if any(setter.parent is entity.parent for setter in setters):
                    return f"{file.path} assigns to `{name}`, which needs this getter beside its setter"
        return ""

    def files_named_after(self, entity: Entity) -> Sequence[str]:
        """A compiler seeks a top-level class in the file of its name, and a public one has to be there."""
        is_top_level = entity.sort is Sort.TYPE and not (entity.is_member or entity.is_local)
        return [entity.file.path] if is_top_level and f"/{entity.file.path}".endswith(f"/{entity.name}.java") else []

    def other_names(self, entity: Entity) -> Sequence[str]:
        return property_names(entity.name) if self.is_mixed and entity.is_function else ()

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """The top level of a file in Kotlin is a class that no source declares."""
        if not (self.is_mixed and isinstance(receiver, Package | Foreign) and want is not Want.TYPE):
            return super().member(file, receiver, name, want)
        package, _, facade = receiver.name.rpartition(".")
        stars = (self.semantics.value_of(file, star) for star in file.scopes[0].stars if not package)
        packages = (
            [package]
            if package
            else [file.scopes[0].package, *(star.name for star in stars if isinstance(star, Package))]
        )
        for own_name in (name, *property_names(name)):
            shared = (
                e
                for e in self.program.definitions(own_name, self.family)
                if is_kotlin(e.file) and not e.definition.scope
            )
            if named := [e for e in shared if facade_of(e.file) == facade and e.file.scopes[0].package in packages]:
                return _called_from_java(named, None)
        return None

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """A property has accessors, an object is `INSTANCE`, and a companion's members may be static."""
        if not self.is_mixed:
            return None
        single = as_object(self.semantics, receiver)
        if single != receiver and name == "INSTANCE":
            return outside(single)
        if single != receiver and (own := inherited(self.semantics, single, name, want)):
            return own
        for own_name in property_names(name) if want is Want.FUNCTION else ():
            own = inherited(self.semantics, single, own_name, Want.DATA)
            if own and own.certain and is_property(own.certain[0]):
                return _called_from_java(own.certain, single)
        return None

    # Operators

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        if term.name not in ("sum", "promoted", "choice", "components"):
            return super().special(file, term, as_type=as_type)
        operands = [self.semantics.value_of(file, operand) for operand in term.operands]
        if term.name == "components":
            return self._components(operands[0])
        if term.name == "choice":
            return self._choice(operands)
        if term.name == "sum" and any(self._is_no_number(operand) for operand in operands):
            return self.instance("String")
        return self._promoted(operands)

    def _is_no_number(self, value: Value) -> bool:
        return value == NULL or (
            isinstance(value, Instance) and unboxed(value) not in NUMBERS and value.cls.sort is Sort.TYPE
        )

    def _promoted(self, operands: Sequence[Value]) -> Value:
        """Arithmetic is done in the widest type of its operands, and at least in `int`."""
        names = [unboxed(operand) for operand in operands]
        if "boolean" in names:
            return self.instance("boolean")
        if not all(name in NUMBERS for name in names):
            return Outside()
        return self.instance(max(["int", *names], key=NUMBERS.index))

    def _choice(self, options: Sequence[Value]) -> Value:
        """The type of `?:` or of a switch."""
        names = {unboxed(option) for option in options}
        if len(set(options)) == 1:
            return options[0]
        if len(names) == 1 and "" not in names:
            return self.instance(names.pop())
        if names and names <= set(NUMBERS):
            is_constant_narrowed = names <= {"byte", "short", "char", "int"}  # `c ? 'a' : 0` is a `char`
            return union(map(self.instance, sorted(names))) if is_constant_narrowed else self._promoted(options)
        return self.type_argument(union(options))

    def _components(self, record: Value) -> Value:
        if not isinstance(record, Instance):
            return UNKNOWN
        fields = (field for field in record.cls.members if field.is_data and field.has(COMPONENT))
        return Product(tuple(value_of_entity(self.semantics, field, record) for field in fields))

    # Overloads

    def best_overloads(
        self, file: File, functions: Sequence[Entity], arguments: Sequence[Term], receiver: Value | None
    ) -> list[Entity] | None:
        """An extension in Kotlin takes its receiver as the first argument."""
        if all(function.definition.receiver is None for function in functions):
            return None
        fitting = []
        for function in functions:
            extended, own = function.definition.receiver, arguments
            if extended is not None:
                first = self.semantics.value_of(file, arguments[0]) if arguments else None
                if not (first and fit(self.semantics, file, first, self.semantics.type_of(function.file, extended))):
                    continue
                own = arguments[1:]
            fitting += [function] if applicability(self.semantics, file, function, own, None) else []
        return fitting or list(functions)

    def fit(self, argument: Value, parameter: Value) -> Fit | None:
        if isinstance(argument, Foreign | Package) and (cls := class_of(parameter)) and cls.sort is Sort.TYPE:
            return None if cls.file.is_prelude else Fit.NO  # a constant from outside is of no class of the checkout
        if isinstance(argument, Function | Static):
            return self._fit_function(argument, parameter)
        if isinstance(parameter, Unknown) or (isinstance(argument, Union) and argument != NULL):
            return None
        if primitive(parameter):
            return self._fit_primitive(argument, primitive(parameter))
        if primitive(argument) and isinstance(box := self.boxed(argument), Instance):
            is_open = not isinstance(parameter, Outside)
            return min(fit(self.semantics, box.cls.file, box, parameter), Fit.CONVERTED) if is_open else Fit.NO
        return fit_arrays(argument, parameter)

    def _fit_primitive(self, argument: Value, parameter: str) -> Fit:
        """A primitive type is a subtype of the wider ones. A box is opened only if no overload does without that."""
        if not name_of(argument) or isinstance(argument, Foreign | Package):
            return Fit.NO if argument == NULL or isinstance(argument, Function) else Fit.MAYBE
        given = next(filter(None, map(unboxed, ancestry(self.semantics, argument))), "")
        if given != parameter and not widens(given, parameter):
            return Fit.NO
        if not primitive(argument):
            return Fit.CONVERTED
        return Fit.EXACT if given == parameter else Fit.SUBTYPE

    def _fit_function(self, argument: Function | Static, parameter: Value) -> Fit:
        """A lambda or a method reference stands only for an interface with one abstract method."""
        if (expected := self.signature(parameter)) is None:
            return Fit.MAYBE if self.may_be_functional(parameter) else Fit.NO
        count, result = len(expected.entities[0].definition.parameters), any_result(self.semantics, expected)
        if isinstance(argument, Static):
            return self._fit_constructor(argument.instance, count, result)
        if argument.entities[0].name:
            return self._fit_reference(argument, count, result)
        function = argument.entities[0]
        is_void = primitive(result) == "void"
        if len(function.definition.parameters) != count or function.has(GIVES_VALUE if is_void else GIVES_NOTHING):
            return Fit.NO
        if any(parameter.definition.type is None for parameter in function.parameters):
            return Fit.SUBTYPE
        return self._fit_result(self.semantics.result_of(function), result, function)

    def _fit_constructor(self, made: Value, count: int, result: Value) -> Fit:
        """An array is made of its length."""
        cls = class_of(made)
        own = constructors(self.semantics, cls) if cls and not cls.file.is_prelude else []
        if (array_element(made) and count != 1) or (own and not any(takes(made_by, [None] * count) for made_by in own)):
            return Fit.NO
        return Fit.SUBTYPE if (own or array_element(made)) and is_type_parameter(result) else Fit.MAYBE

    def _fit_reference(self, reference: Function, count: int, result: Value) -> Fit:
        """`Type::method` may take its object as the first argument."""
        is_unbound = isinstance(reference.receiver, Static)
        counts = ((method, count - (is_unbound and not method.has(Trait.STATIC))) for method in reference.entities)
        methods = [method for method, own in counts if own >= 0 and takes(method, [None] * own)]
        if len(methods) > 1 or reference.entities[0].file.is_prelude:  # which may give one for all its overloads
            return Fit.MAYBE
        return self._fit_result(self.semantics.result_of(methods[0]), result, methods[0]) if methods else Fit.NO

    def _fit_result(self, given: Value, expected: Value, function: Entity) -> Fit:
        """A function's result may be dropped, but an overload that takes it is preferred."""
        if given == UNKNOWN and function.definition.value is None:  # it never returns, or returns nothing
            return Fit.CONVERTED if primitive(expected) == "void" and not function.has(GIVES_NOTHING) else Fit.SUBTYPE
        if primitive(given) == "void":
            return Fit.SUBTYPE if primitive(expected) == "void" else Fit.NO
        if primitive(expected) == "void":
            return Fit.CONVERTED
        if is_type_parameter(expected) and (given == NULL or name_of(given) or function.has(GIVES_VALUE)):
            return Fit.SUBTYPE
        if not name_of(given) or is_type_parameter(given):
            return Fit.MAYBE
        own_fit = fit(self.semantics, function.file, given, expected)
        return Fit.SUBTYPE if own_fit is Fit.CONVERTED else own_fit


def _called_from_java(entities: Sequence[Entity], receiver: Value | None) -> Resolution:
    """A property is called like a method."""
    if is_property(entities[0]):
        return replace(one_symbol(entities), value=Function(tuple(entities), receiver=receiver))
    return one_symbol(entities)
