"""What Python does in its own way."""

import posixpath
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from xreftui.languages.python.doctests import doctests
from xreftui.languages.python.generics import type_variables
from xreftui.languages.python.library import (
    is_plain,
    lacks,
    may_use_member,
    named_outside,
    passed_on,
    plain_value,
    why_field_is_fixed,
    why_name_is_fixed,
)
from xreftui.languages.python.metaclasses import is_new_to_type, member_of_metaclass
from xreftui.languages.python.mixins import supplied_by_subclasses
from xreftui.languages.python.modules import Modules, stub_or_source
from xreftui.languages.python.order import identity, resolution_order
from xreftui.languages.python.reader import HAS_ALL
from xreftui.semantics import evaluation
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import ancestry, as_ancestor, class_of, descends
from xreftui.semantics.contracts import Examples, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.inference import any_result, method_of
from xreftui.semantics.members import inherited, member
from xreftui.semantics.modules import module_member
from xreftui.semantics.resolution import Resolution, one_symbol, outside, unknown
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.stubs import with_stubs
from xreftui.semantics.values import (
    NULL,
    PENDING,
    UNKNOWN,
    Foreign,
    Instance,
    Intersection,
    Module,
    Outside,
    Product,
    Static,
    Union,
    Unknown,
    Value,
    union,
)
from xreftui.semantics.variables import within
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

_OPERATORS = {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__", "%": "__mod__", "|": "__or__"}
_TRANSPARENT = ("ClassVar", "Final", "Required", "NotRequired", "ReadOnly", "InitVar")


class PythonRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._modules = Modules(self.program)

    # Modules and names

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return self._modules.find(file, term.spelling)

    def resolve(self, file: File, use: int) -> Resolution | None:
        """The parts of a path in an import are modules, whatever else their packages have by those names."""
        record = file.uses[use]
        if record.link is Link.LABEL:
            return passed_on(self.semantics, file, record)
        if isinstance(record.receiver, int):
            return named_outside(self.semantics, file, record) or supplied_by_subclasses(self.semantics, file, record)
        if record.want is not Want.TYPE or not isinstance(record.receiver, terms.ModuleNamed):
            return None
        module = self.module(file, record.receiver)
        return unknown(record.name, module.because) if isinstance(module, Unknown) else _as_resolution(module)

    def submodule(self, module: Module, name: str) -> Resolution | None:
        entity = module.entity
        if entity and entity.file.is_prelude:
            inner = self._modules.outside(path := f"{entity.file.path.removesuffix('.pyi')}.{name}")
            return _as_resolution(inner) if isinstance(inner, Module) else outside(Foreign(path))
        if entity and not module.folders and entity.file.path.rpartition("/")[2].startswith("__init__."):
            module = Module(entity, (entity.file.folder,))
        found = self._modules.within(module, name)
        return _as_resolution(found) if found else None

    def names_of_module(self, file: File) -> Sequence[str]:
        stem = posixpath.splitext(file.path)[0].removesuffix("/__init__")
        return [posixpath.basename(stem)]

    def is_exposed(self, entity: Entity) -> bool:
        is_private = entity.name.startswith("_") and not entity.name.endswith("__")
        return entity.has(Trait.EXPORTED) or not is_private

    def is_importable(self, entity: Entity, *, by_star: bool) -> bool:
        if entity.sort is Sort.IMPORT and self._is_from_own_module(entity):
            return False
        if not by_star or entity.has(Trait.EXPORTED):
            return True
        return not (entity.file.entity(0).has(HAS_ALL) or entity.name.startswith("_"))

    def _is_from_own_module(self, binding: Entity) -> bool:
        """A script may import itself, and a package its own submodule. Neither gives the module anything new."""
        file, source = binding.file, binding.definition.value
        use = file.uses[source] if isinstance(source, int) else None
        if use is None or use.want is Want.TYPE or use.name != binding.name:
            return False
        module = self.module(file, use.receiver) if isinstance(use.receiver, terms.ModuleNamed) else None
        return isinstance(module, Module) and module.entity is file.entity(0)

    def unbound(self, file: File, use: Use) -> Resolution:
        builtins = self._modules.outside("builtins")
        assert isinstance(builtins, Module)
        return module_member(self.semantics, file, builtins, use.name, use.want)

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        return with_stubs(self.program, entity, stub_or_source(entity.file.path))

    # Renaming

    def why_name_is_fixed(self, entity: Entity) -> str:
        return why_name_is_fixed(self.semantics, entity) or why_field_is_fixed(self.semantics, entity)

    def examples(self, path: str) -> Examples | None:
        return doctests(path, self.program.catalog.text(path), is_document=self.program.file(path) is None)

    def may_serve_outside_base(self, member: Entity) -> bool:
        return not is_new_to_type(member)

    def may_use_member(self, base: Value, name: str) -> bool:
        return may_use_member(base, name)

    # Classes

    def builtin(self, name: str) -> Entity | None:
        for path in ("builtins.pyi", "typing.pyi"):
            file = self.program.prelude("python", path)
            if file and (classes := [entity for entity in file.bound(0, name) if entity.sort is Sort.TYPE]):
                return classes[0]
        return None

    def _builtin(self, name: str, *arguments: Value) -> Value:
        cls = self.builtin(name)
        return Instance(cls, arguments) if cls else UNKNOWN

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        return resolution_order(own, bases, ancestries) if len(bases) > 1 else None

    def type_parameters(self, entity: Entity) -> Sequence[Entity]:
        if entity.definition.type_parameters or entity.sort not in (Sort.TYPE, Sort.FUNCTION) or not entity.name:
            return super().type_parameters(entity)
        return type_variables(self.semantics, entity)

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Product):
            return member(self.semantics, file, self._builtin("tuple", union(receiver.items)), name, want)
        if isinstance(receiver, Union):
            able = union(option for option in receiver.options if not lacks(option, name))
            return None if able in (receiver, NULL) else member(self.semantics, file, able, name, want)
        if isinstance(receiver, Outside) and is_plain(receiver):
            return outside(plain_value()).through(receiver, dispatches=not receiver.is_exact)
        if name == "__class__" and isinstance(receiver, Instance):
            return outside(Static(receiver))
        if isinstance(receiver, Static) and self._is_enum(receiver.instance):
            if name == "__iter__":
                return member(self.semantics, file, self._builtin("list", receiver.instance), name, want)
            if name == "__getitem__":
                return member(self.semantics, file, self._builtin("dict", UNKNOWN, receiver.instance), name, want)
            found = inherited(self.semantics, receiver, name, want)
            if found and all(entity.is_data and not entity.file.is_prelude for entity in found.entities):
                return replace(found, value=receiver.instance)
        return self._through_descriptor(receiver, name, want) if isinstance(receiver, Instance) else None

    def _through_descriptor(self, receiver: Instance, name: str, want: Want) -> Resolution | None:
        """A field of a class whose value has `__get__` gives what that returns. Its last signature is for objects."""
        found = inherited(self.semantics, receiver, name, want)
        field = found.certain[0] if found and found.certain else None
        if found is None or field is None or not field.is_data or self._is_plain_field(field):
            return None
        descriptor = self.semantics.value_of(field.file, field.definition.value)
        getter = inherited(self.semantics, descriptor, "__get__", Want.FUNCTION)
        if getter is None or not getter.certain or not isinstance(descriptor, Instance):
            return None
        signatures = [entity for entity in getter.certain if entity.has(Trait.DECLARATION)] or getter.certain
        got = any_result(self.semantics, method_of(self.semantics, signatures[-1:], descriptor))
        if field.definition.type is not None and isinstance(got, Unknown):
            return None
        return replace(found, value=got).through(receiver, dispatches=True)

    def _is_enum(self, instance: Value) -> bool:
        classes = filter(None, map(class_of, ancestry(self.semantics, instance)))
        return any(cls.file.is_prelude and cls.name == "Enum" for cls in classes)

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """An object may get it from `__getattr__`, and a class from its metaclass."""
        if is_plain(receiver):
            return outside(plain_value())
        if isinstance(receiver, Static) and (method := member_of_metaclass(self.semantics, receiver, name, want)):
            return method
        forwarder = inherited(self.semantics, receiver, "__getattr__", Want.FUNCTION)
        return unknown(name, "what `__getattr__` gives") if forwarder else None

    # Types and calls

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        if entity.name in ("Optional", "Union", *_TRANSPARENT):
            return union(arguments) if arguments else UNKNOWN
        if entity.name == "type":
            return Static(arguments[0]) if arguments else UNKNOWN
        return UNKNOWN if entity.name in ("Any", "Callable") else None

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        if term.name in ("is", "is not"):
            return self._tested(file, term)
        if term.name == "stored":
            return self._stored(file, *term.operands)
        value = self._special(file, term)
        return evaluation.as_type(value) if as_type else value

    def _tested(self, file: File, term: terms.Special) -> Value:
        """What is left of a variable's type where `isinstance` has held, or has failed."""
        held, tested = self.semantics.value_of(file, term.operands[0]), self.semantics.type_of(file, term.operands[1])
        classes = _options(tested)

        def is_tested(value: Value) -> bool:
            own = self._builtin("tuple") if isinstance(value, Product) else value
            above = {identity(ancestor) for ancestor in ancestry(self.semantics, own)}
            return not isinstance(value, Unknown) and any(identity(cls) in above for cls in classes)

        if held == PENDING:
            return held
        if term.name == "is not":
            return union(option for option in _options(held) if not is_tested(option))
        passing = [option for option in _options(held) if is_tested(option)]
        if passing and len(passing) == len(_options(held)):
            return held
        if (own := class_of(held)) and not own.file.is_prelude and not as_ancestor(self.semantics, tested, own):
            return held if isinstance(tested, Unknown) else Intersection((tested, held))
        matched = set(map(identity, passing))
        return union([*passing, *(cls for cls in classes if identity(cls) not in matched)])

    def _stored(self, file: File, attribute: Term, value: Term) -> Value:
        """What an attribute holds after an assignment. A property or a descriptor may give back something else."""
        assert isinstance(attribute, int)
        fields = self.semantics.resolve(file, attribute).certain
        if not fields or not all(field.is_data and self._is_plain_field(field) for field in fields):
            return UNKNOWN
        declared = next((declared_type(self.semantics, f) for f in fields if f.definition.type is not None), UNKNOWN)
        return within(self.semantics, declared, self.semantics.value_of(file, value)) or UNKNOWN

    def _is_plain_field(self, field: Entity) -> bool:
        return not isinstance(field.definition.value, int) or field.file.uses[field.definition.value].arguments is None

    def _special(self, file: File, term: terms.Special) -> Value:
        first, *others = term.operands
        if term.name == "unpacked" and isinstance(first, terms.Item):
            return self._field_by_position(file, first) or self.semantics.value_of(file, first)
        if term.name == "type":
            return Static(self.semantics.type_of(file, first))
        if term.name == "subscript" and self._takes_type_arguments(file, first):
            arguments = tuple(other if not isinstance(other, terms.Builtin) else None for other in others)
            return Static(self.semantics.type_of(file, terms.Applied(first, arguments)))
        operand = self.semantics.value_of(file, first)
        if operand == PENDING:
            return operand
        if term.name == "class":
            return Static(operand)
        if term.name == "subscript":
            return self._invoke(file, operand, "__getitem__", others)
        if term.name == "await":
            return self._awaited(operand)
        if term.name == "enter":
            is_async = not inherited(self.semantics, operand, "__enter__", Want.FUNCTION)
            entered = self._invoke(file, operand, "__aenter__" if is_async else "__enter__", ())
            return self._awaited(entered) if is_async else entered
        if term.name == "|" and isinstance(operand, Static | Foreign):
            return Static(self.semantics.type_of(file, terms.Either(term.operands)))
        return self._operated(file, operand, term) if term.name in _OPERATORS else UNKNOWN

    def _field_by_position(self, file: File, item: terms.Item) -> Value | None:
        """Of a named tuple."""
        whole = self.semantics.value_of(file, item.of)
        classes = list(filter(None, map(class_of, ancestry(self.semantics, whole))))
        for cls, base in pairwise(classes):
            if base.file.is_prelude and base.name == "NamedTuple":
                fields = [field for field in cls.members if field.is_data and field.definition.type is not None]
                is_there = -len(fields) <= item.position < len(fields)
                return evaluation.value_of_entity(self.semantics, fields[item.position], whole) if is_there else None
        return None

    def _operated(self, file: File, left: Value, term: terms.Special) -> Value:
        """A built-in type leaves an operand that it does not know to that operand's reflected method."""
        cls, right = class_of(left), class_of(self.semantics.value_of(file, term.operands[1]))
        is_text = cls is not None and cls.name in ("str", "bytes") and term.name != "/"
        if cls and cls.file.is_prelude and not is_text and not (right and right.file.is_prelude):
            return UNKNOWN
        if cls and cls.file.is_prelude and right and not right.file.is_prelude and term.name != "%":
            return UNKNOWN
        return self._invoke(file, left, _OPERATORS[term.name], term.operands[1:])

    def _takes_type_arguments(self, file: File, term: Term) -> bool:
        """Brackets after an enum look a member up instead."""
        return self._names_class(file, term) and not self._is_enum(self.semantics.type_of(file, term))

    def _names_class(self, file: File, term: Term) -> bool:
        is_name = isinstance(term, int) and file.uses[term].arguments is None
        return isinstance(term, int) and is_name and any(e.is_type for e in self.semantics.resolve(file, term).certain)

    def _invoke(self, file: File, receiver: Value, name: str, arguments: Sequence[Term]) -> Value:
        method = evaluation.value_of_resolution(
            self.semantics, member(self.semantics, file, receiver, name, Want.VALUE)
        )
        return call_result(self.semantics, file, method, arguments)

    def _awaited(self, value: Value) -> Value:
        if isinstance(value, Union):
            return union(map(self._awaited, value.options))
        cls = self.builtin("Awaitable")
        awaitable = as_ancestor(self.semantics, value, cls) if cls else None
        return awaitable.arguments[0] if awaitable and awaitable.arguments else UNKNOWN

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        return plain_value() if isinstance(callee, Foreign | Outside) and is_plain(callee) else None

    def result(self, function: Entity, returned: Value) -> Value:
        if function.has(Trait.GENERATOR) and function.definition.type is None:
            element = UNKNOWN if returned == NULL else returned
            returned = self._builtin("AsyncIterator" if function.has(Trait.ASYNC) else "Iterator", element)
        elif function.has(Trait.ASYNC) and not function.has(Trait.GENERATOR):
            return self._builtin("Awaitable", returned)
        if function.definition.type is None and self._is_placeholder(function, returned):
            return Unknown(f"what the overrides of `{function.name}` return")
        file = function.file
        decorators = {file.uses[term].name for term in function.definition.annotations if isinstance(term, int)}
        if decorators & {"contextmanager", "asynccontextmanager"}:
            yielded = returned.arguments[0] if isinstance(returned, Instance) and returned.arguments else UNKNOWN
            return self._builtin("ContextManager", yielded)
        return returned

    def _is_placeholder(self, method: Entity, returned: Value) -> bool:
        """A method that returns `""` or `[]` tells nothing of what those that override it return."""
        cls, owner = class_of(returned), method.parent
        if cls is None or not cls.file.is_prelude or owner is None or not method.has(Trait.VIRTUAL):
            return False
        holders = (other.parent for other in self.program.definitions(method.name, self.family) if other.is_member)
        others = (holder for holder in holders if holder and holder is not owner and not holder.is_local)
        return any(descends(self.semantics, other, owner) for other in others)

    def variadic(self, parameter: Entity, each: Value) -> Value:
        if parameter.has(Trait.LABEL_ONLY):
            return self._builtin("dict", self._builtin("str"), each)
        return self._builtin("tuple", each)


def _as_resolution(module: Value) -> Resolution:
    if isinstance(module, Module) and module.entity:
        return replace(one_symbol([module.entity]), value=module)
    return outside(module)


def _options(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Union) else (value,)


DIALECTS = {
    "python": Dialect(
        "python",
        class_body_is_scope=True,
        inherits_constructors=True,
        structural=True,
        dynamic=True,
        narrows_by_assignment=True,
        root_class="object",
        call_method="__call__",
        constructing_words=("__class__",),
    )
}
RULES = {"python": PythonRules}
