"""The rules that the two languages share: packages, visibility, and the types of `types.py`."""

import posixpath
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from xreftui.languages.jvm.common import ARRAY, COMPONENT, INTERNAL, PACKAGE_PRIVATE, PROTECTED
from xreftui.languages.jvm.interop import header_of, is_multiplatform
from xreftui.languages.jvm.types import BOXES, array_element, common_supertype, is_type_parameter, primitive
from xreftui.model.reference import Kind
from xreftui.semantics.classes import as_ancestor, bases, class_of, descends, unseen_ancestors
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.inference import any_result, parameter_types, signature, single_abstract_method
from xreftui.semantics.members import member
from xreftui.semantics.modules import defined_in_package
from xreftui.semantics.overloads import applicability, best_overloads
from xreftui.semantics.overrides import may_be_of, overrides
from xreftui.semantics.resolution import Resolution, one_symbol, outside
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Outside,
    Package,
    Product,
    Static,
    Union,
    Value,
    may_hold_own_type,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait, Use, Want

_CORE = "java/lang/Object.java"  # the file of the prelude that has the commonest types, and arrays

_OF_THROWABLE = ("getMessage", "getLocalizedMessage", "getCause", "initCause", "getReason", "getPath")


class PlatformRules(Rules):
    implicit_packages: tuple[str, ...] = ("java.lang",)  # that every file imports whole

    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._builtins: dict[str, Entity | None] = {}

    # Packages and names

    def unbound(self, file: File, use: Use) -> Resolution:
        for package in self.implicit_packages:
            if implicit := defined_in_package(self.semantics, file, package, use.name, use.want):
                return implicit
        may_be_package = use.want is Want.TYPE or (use.arguments is None and self._begins_package(file, use.name))
        return outside(Package(use.name) if may_be_package else Foreign(use.name))

    def _begins_package(self, file: File, name: str) -> bool:
        return name in self._folder_names or name == (file.scopes[0].package or "").partition(".")[0]

    @cached_property
    def _folder_names(self) -> set[str]:
        """A package's first part names a folder, in the checkout or in the prelude."""
        in_prelude = ("java", "kotlin", "kotlinx")
        return {*in_prelude, *(posixpath.basename(folder).partition(".")[0] for folder in self.program.folders)}

    @cached_property
    def is_mixed(self) -> bool:
        """Whether the checkout has both languages."""
        return all(any(path.endswith(suffix) for path in self.program.paths) for suffix in (".java", ".kt"))

    def choose(self, file: File, namesakes: list[Entity]) -> Resolution | None:
        """Modules, variants and samples may each have a class of one name. A module's own comes first on its path."""
        if all(map(is_multiplatform, namesakes)):
            return one_symbol(namesakes)
        own = [entity for entity in namesakes if entity.file is file]
        root = _source_root(file)
        module = root.rpartition("/src/")[0]
        in_root = [entity for entity in namesakes if _source_root(entity.file) == root]
        in_module = [e for e in namesakes if _source_root(e.file).startswith(f"{module}/src/")] if module else []
        nearest = own or in_root or in_module
        return one_symbol(nearest) if len({entity.file for entity in nearest}) == 1 else None

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        if not entity.has(COMPONENT):
            return None
        return [
            other
            for other in entity.file.named(entity.name)
            if other.has(COMPONENT) and _record(other) is _record(entity)
        ]

    def is_exposed(self, entity: Entity) -> bool:
        return not entity.has(Trait.PRIVATE | PACKAGE_PRIVATE | INTERNAL)

    def only_exports(self, file: File, use: int) -> bool:
        return file.uses[use].is_import or file.uses[use].kind is Kind.COMMENT

    # Classes

    def builtin(self, name: str) -> Entity | None:
        if name not in self._builtins:
            core = self.program.prelude(self.family, _CORE)
            own = core.bound(0, name) if core else []
            self._builtins[name] = own[0] if own else super().builtin(name)
        return self._builtins[name]

    def instance(self, name: str, *arguments: Value) -> Value:
        """Of a class of the prelude."""
        cls = self.builtin(name)
        return Instance(cls, arguments) if cls else UNKNOWN

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Union) and not isinstance(shared := self.type_argument(receiver), Union):
            return member(self.semantics, file, shared, name, want)
        return None

    def is_inherited(self, member: Entity) -> bool:
        parent = member.parent
        is_of_interface = parent is not None and parent.has(Trait.INTERFACE)
        return not (member.has(Trait.PRIVATE) or (is_of_interface and member.is_function and member.has(Trait.STATIC)))

    def is_accessible(self, file: File, use: Use, entity: Entity) -> bool:
        if entity.file.is_prelude or entity.file is file:
            return True
        if entity.has(Trait.PRIVATE):
            return False
        if not entity.has(PACKAGE_PRIVATE | PROTECTED) or entity.file.scopes[0].package == file.scopes[0].package:
            return True
        around = (owner for owner in file.owners_around(use.scope) if owner.sort is Sort.TYPE)
        parent = entity.parent
        return entity.has(PROTECTED) and parent is not None and any(descends(self.semantics, c, parent) for c in around)

    def may_use_member(self, base: Value, name: str) -> bool:
        """Enums and records have no method to override but those of `Object`, and exceptions those of `Throwable`."""
        cls = class_of(base)
        if cls is None:
            return True
        if cls.name.endswith(("Throwable", "Exception", "Error")):
            return name in _OF_THROWABLE or name.endswith("StackTrace")
        return cls.name not in ("Enum", "Record")

    def may_be_of(self, receiver: Value, member: Entity) -> bool | None:
        """A reference `Type::method` is called on any object of that type."""
        return may_be_of(self.semantics, receiver.instance, member) if isinstance(receiver, Static) else None

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """From another package, a method that only its own sees is overridden only by way of one that opens it."""
        is_apart = not base.file.is_prelude and method.file.scopes[0].package != base.file.scopes[0].package
        if not (base.has(PACKAGE_PRIVATE) and is_apart):
            return None
        between = (
            other for other in self.program.definitions(base.name, self.family) if not other.has(PACKAGE_PRIVATE)
        )
        near = (other for other in between if other.file.scopes[0].package == base.file.scopes[0].package)
        return any(
            overrides(self.semantics, other, base) and overrides(self.semantics, method, other) for other in near
        )

    # Types and calls

    def boxed(self, value: Value) -> Value:
        return self.instance(BOXES[name]) if (name := primitive(value)) else value

    def type_argument(self, inferred: Value) -> Value:
        options = inferred.options if isinstance(inferred, Union) else (inferred,)
        return common_supertype(self.semantics, list(dict.fromkeys(map(self.boxed, options))))

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        if term.name == "type parameters":
            cls = class_of(self.semantics.type_of(file, term.operands[0]))
            return (
                Product(tuple(Static(self._erased_bound(parameter)) for parameter in self.type_parameters(cls)))
                if cls
                else UNKNOWN
            )
        if term.name == "expected result" and isinstance(function := term.operands[0], terms.Defined):
            expected = self.expected_signature(file, file.entity(function.definition).definition.expected)
            return any_result(self.semantics, expected) if expected else UNKNOWN
        if term.name == "expected parameters":
            expected = self.expected_signature(file, term.operands[0])
            return Product(tuple(parameter_types(self.semantics, expected))) if expected else UNKNOWN
        operand = self.semantics.value_of(file, term.operands[0]) if term.operands else UNKNOWN
        match term.name:
            case "class":
                return Static(operand)
            case "boxed":
                return self.boxed(operand)
            case "element":
                return self.element(operand)
        return UNKNOWN

    def _erased_bound(self, parameter: Entity) -> Value:
        """It names no type parameter, in whose place a receiver's type argument would be put."""
        bounds = (bound for bound in bases(self.semantics, parameter) if not is_type_parameter(bound))
        erased = tuple(Instance(bound.cls) if isinstance(bound, Instance) else bound for bound in bounds)
        return Intersection(erased) if len(erased) > 1 else erased[0] if erased else self.instance("Object")

    def expected_signature(self, file: File, expected: Term) -> Function | None:
        return signature(self.semantics, file, self.semantics.type_of(file, expected))

    def method_reference(self, file: File, reference: Use) -> Resolution:
        """Through `Type::method` an override may run too."""
        receiver = self.semantics.value_of(file, reference.receiver)
        found = member(self.semantics, file, receiver, reference.name, reference.want)
        return replace(self.referred_overloads(file, reference, found), dispatches=found.receiver is not None)

    def referred_overloads(self, file: File, reference: Use, found: Resolution) -> Resolution:
        """A reference to a method means the overload that takes the parameters of the type which it is given as."""
        if len(found.certain) < 2 or not (expected := self.expected_signature(file, reference.expected)):
            return found
        given = terms.Special("expected parameters", (reference.expected,))
        arguments = [terms.Item(given, at) for at, _ in enumerate(expected.entities[0].parameters)]
        unbound = [e for e in found.certain if isinstance(found.receiver, Static) and not e.has(Trait.STATIC)]
        bound = [entity for entity in found.certain if entity not in unbound]
        chosen = []
        for functions, own in (bound, arguments), (unbound if arguments else [], arguments[1:]):
            fitting = [f for f in functions if applicability(self.semantics, file, f, own, found.receiver)]
            chosen += best_overloads(self.semantics, file, fitting, own, found.receiver) if fitting else []
        return found.keeping(chosen or found.certain)

    def element(self, container: Value) -> Value:
        if isinstance(container, Union):
            return union(map(self.element, container.options))
        iterable = as_ancestor(self.semantics, container, cls) if (cls := self.builtin("Iterable")) else None
        if element := array_element(container) or (iterable and iterable.arguments and iterable.arguments[0]):
            return element
        is_outside = isinstance(container, Outside | Foreign | Package) and not may_hold_own_type(container)
        return Outside() if is_outside else UNKNOWN

    def are_one_overload(self, functions: Sequence[Entity]) -> bool:
        return len(functions) == 1 or (
            all(map(is_multiplatform, functions)) and len(set(map(header_of, functions))) == 1
        )

    def variadic(self, parameter: Entity, each: Value) -> Value:
        return self.instance(ARRAY, each)

    def may_be_functional(self, type_: Value) -> bool:
        """Whether a lambda may stand for a type of which no single abstract method is known."""
        cls = class_of(type_)
        if cls is None or cls.sort is Sort.TYPE_PARAMETER:
            return True
        return cls.has(Trait.INTERFACE) and bool(unseen_ancestors(self.semantics, type_))

    def signature(self, value: Value) -> Function | None:
        return single_abstract_method(self.semantics, value)


def _source_root(file: File) -> str:
    """Its folder without that of its package, between slashes."""
    package = (file.scopes[0].package or "").replace(".", "/")
    return f"/{file.folder}/".removesuffix(f"{package}/" if package else "")


def _record(component: Entity) -> Entity | None:
    return next((o for o in component.file.owners_around(component.definition.scope) if o.sort is Sort.TYPE), None)
