"""What C# does in its own way."""

from collections.abc import Sequence

from xreftui.languages.csharp import operators
from xreftui.languages.csharp.extensions import with_extensions
from xreftui.languages.csharp.facts import DELEGATE, POSITIONAL
from xreftui.languages.csharp.namespaces import Namespaces
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.inference import any_result, method_of, signature
from xreftui.semantics.members import member
from xreftui.semantics.resolution import Resolution, outside
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Outside,
    Package,
    Product,
    Value,
)
from xreftui.syntax import terms
from xreftui.syntax.tree import Link, Sort, Use


class CSharpRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._namespaces = Namespaces(semantics)
        self._builtins: dict[str, Entity | None] = {}

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return Package(term.spelling)

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if record.link is not Link.MEMBER or isinstance(record.receiver, terms.Parent):
            return None
        receiver = self.semantics.value_of(file, record.receiver)
        own = member(self.semantics, file, receiver, record.name, record.want)
        if isinstance(receiver, Instance | Outside | Product):
            return with_extensions(self.semantics, self._namespaces, file, record, receiver, own)
        return own

    def unbound(self, file: File, use: Use) -> Resolution:
        imported = self._namespaces.global_alias(file, use) or self._namespaces.in_global_usings(
            file, use, lambda way: way
        )
        return imported or outside(Foreign(use.name))

    def builtin(self, name: str) -> Entity | None:
        if name not in self._builtins:
            self._builtins[name] = super().builtin(name)
        return self._builtins[name]

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        semantics = self.semantics
        match term.name, term.operands:
            case "integer", _:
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
            case "returned", (terms.Defined(at),):
                expected = signature(semantics, file, semantics.type_of(file, file.entity(at).definition.expected))
                return any_result(semantics, expected) if expected else UNKNOWN
            case sign, (_, _) if not sign.isalpha():
                return operators.operated(semantics, file, sign, term.operands)
        return UNKNOWN

    def signature(self, value: Value) -> Function | None:
        cls = class_of(value)
        if cls and cls.has(DELEGATE):
            return method_of(self.semantics, [entity for entity in cls.members if entity.is_function], value)
        return None

    def variadic(self, parameter: Entity, each: Value) -> Value:
        return operators.builtin(self.semantics, parameter.file, "Array", each)

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        return [entity] if entity.has(POSITIONAL) and entity.sort is Sort.PARAMETER else None


DIALECTS = {
    "csharp": Dialect(
        "csharp",
        implicit_self=True,
        overloads=True,
        inherits_overloads=True,
        counts_arguments=True,
        root_class="Object",
        constructing_words=("new", "this", "base"),
        unspelled_words=("new",),
    )
}
RULES = {"csharp": CSharpRules}
