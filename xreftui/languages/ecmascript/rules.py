"""What JavaScript and TypeScript do in their own way."""

from collections.abc import Sequence
from dataclasses import replace as replace_fields
from functools import cached_property

from xreftui.languages.ecmascript import members, operators
from xreftui.languages.ecmascript.contexts import contextual_members
from xreftui.languages.ecmascript.exports import aliases_in, is_exported_by_name, member_of_whole
from xreftui.languages.ecmascript.fitting import fit
from xreftui.languages.ecmascript.fixed_names import why_key_is_fixed
from xreftui.languages.ecmascript.forms import (
    ATTACHED,
    CALL_SIGNATURE,
    DEFAULT,
    ES_MODULE,
    EXPRESSION,
    GLOBAL_OBJECTS,
    GLOBALS,
    OBJECT_LITERAL,
    VARIABLE_FUNCTION,
    Form,
)
from xreftui.languages.ecmascript.modules import FAMILY, Modules, typings_or_script
from xreftui.languages.ecmascript.values import (
    TYPE_OPERATORS,
    awaited,
    builtin,
    is_builtin,
    operated,
    settled,
)
from xreftui.model.reference import Kind
from xreftui.semantics.bindings import meaning_of
from xreftui.semantics.classes import ancestry, descends, subject_of
from xreftui.semantics.contracts import Fit, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.inference import signature
from xreftui.semantics.members import inherited, member
from xreftui.semantics.modules import module_member
from xreftui.semantics.overrides import class_of_member, descendants
from xreftui.semantics.resolution import Resolution, one_of, outside, unknown
from xreftui.semantics.stubs import with_stubs
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Module,
    Outside,
    Package,
    Static,
    Unknown,
    Value,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Special, Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait, Use, Want


class EcmaScriptRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._modules = Modules(self.program)

    # Modules

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return self._modules.locate(file, term.spelling).module

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        match record.receiver:
            case _ if record.link is not Link.MEMBER:
                return None
            case _ if record.kind is Kind.COMMENT and record.want is Want.ANY:
                return members.linked_member(self.semantics, file, record)
            case _ if record.name.startswith("#"):
                return members.private_member(self.semantics, file, record)
            case Special(Form.NO_SYMBOL):
                return outside()
            case Special(Form.KEY, (terms.Defined(literal),)):
                return members.key_of_literal(self.semantics, file.entity(literal), record.name)
            case Special(Form.REQUIRE, (terms.ModuleNamed() | None as source,)) | (terms.ModuleNamed() as source):
                return self._imported(file, record, source)
            case int(receiver) if self._is_unknown_module(file, receiver):
                return self._any_export(record.name, self.semantics.resolve(file, receiver).because)
        return None

    def _imported(self, file: File, use: Use, source: terms.ModuleNamed | None) -> Resolution:
        """Of a module that cannot be found, a default export most likely has the name that it is imported under."""
        module, likely = (
            self._modules.locate(file, source.spelling) if source else (Unknown("which module is required"), None)
        )
        if not isinstance(module, Unknown):
            return self._from_module(file, use, module)
        is_renamed = use.name == DEFAULT and use.initialises != NOWHERE
        name = file.entity(use.initialises).name if is_renamed else use.name
        guess = self._from_module(file, use, likely) if likely else None
        return guess.doubted(module.because) if guess and guess.entities else unknown(name, module.because)

    def _from_module(self, file: File, use: Use, module: Value) -> Resolution:
        """`require` gives the module itself, and so does a default import of one that is written for `require`."""
        if use.name != DEFAULT or operators.whole_export(module):
            return member(self.semantics, file, module, use.name, use.want)
        if not isinstance(module, Module) or module.entity is None:
            return outside(module)
        is_native = module.entity.has(ES_MODULE) and not module.entity.file.is_prelude
        has_default = is_native or module.entity.file.bound(module.entity.definition.body, DEFAULT)
        if has_default and not isinstance(use.receiver, Special):
            return module_member(self.semantics, file, module, use.name, use.want)
        return Resolution((module.entity,), value=module)

    def _is_unknown_module(self, file: File, at: int) -> bool:
        """A bare name can be unknown only by way of an import."""
        use = file.uses[at]
        is_module = use.link is Link.NONE or (use.name == DEFAULT and isinstance(use.receiver, Special))
        return is_module and use.arguments is None and bool(self.semantics.resolve(file, at).unknown)

    def _any_export(self, name: str, because: str) -> Resolution:
        namesakes = self.program.definitions(name, FAMILY)
        exported = tuple(entity for entity in namesakes if entity.definition.scope == 0)
        return Resolution(candidates=exported, unknown=name, because=because)

    def submodule(self, module: Module, name: str) -> Resolution | None:
        """After `module.exports = value`, the members of that value are the module's."""
        whole = operators.whole_export(module)
        if whole is None or any(entity.has(Trait.EXPORTED) for entity in whole.file.bound(0, name)):
            return None
        return member_of_whole(self.semantics, whole, name)

    def is_exposed(self, entity: Entity) -> bool:
        if entity.is_member and entity.parent and not entity.parent.has(OBJECT_LITERAL):
            return entity.has(Trait.VIRTUAL | Trait.STATIC | Trait.CONSTRUCTOR) and not entity.name.startswith("#")
        return super().is_exposed(entity) or is_exported_by_name(entity)

    def is_importable(self, entity: Entity, *, by_star: bool) -> bool:
        if by_star and entity.name == DEFAULT:
            return False
        is_ambient = entity.definition.scope != 0 or entity.file.path.endswith(".d.ts")
        return entity.has(Trait.EXPORTED) or (is_ambient and entity.sort is not Sort.IMPORT)

    def names_of_module(self, file: File) -> Sequence[str]:
        return [DEFAULT]

    def other_names(self, entity: Entity) -> Sequence[str]:
        return aliases_in(self.semantics, entity.file).get(entity.at, ())

    def qualifiers_of(self, entity: Entity) -> list[str]:
        """A member of an object literal is qualified by the variable that holds that."""
        literal, file = entity.parent, entity.file
        if literal is None or not literal.has(OBJECT_LITERAL):
            return super().qualifiers_of(entity)
        value = terms.New(terms.Defined(literal.at))
        holders = [file.entity(at) for at in file.syntax.bound_in(literal.definition.scope)]
        return [
            *super().qualifiers_of(entity),
            *(holder.name for holder in holders if holder.definition.value == value),
        ]

    # Globals

    def package_of(self, file: File, scope: int) -> str | None:
        """A script finds its own globals as it finds locals. Those of other files are found by `unbound`."""
        return None

    def unbound(self, file: File, use: Use) -> Resolution:
        if use.name == "exports":
            return outside(self.semantics.value_of(file, Special(Form.REQUIRE, (terms.Defined(0),))))
        if use.name in GLOBAL_OBJECTS:
            return outside(Package(GLOBALS))
        return self._hoisted(file, use) or self._global(file, use.name, use.want)

    def _hoisted(self, file: File, use: Use) -> Resolution | None:
        """Outside strict mode, a function that is declared in a block is known in all of the function around it."""
        if not file.dialect.dynamic or file.entity(0).has(ES_MODULE):
            return None
        around = set(file.owners_around(use.scope))
        in_blocks = [
            e
            for e in file.named(use.name)
            if e.is_function and e.parent in around and file.scopes[e.definition.scope].owner == NOWHERE
        ]
        return one_of(in_blocks, "whether the code is in strict mode") if in_blocks else None

    def _global(self, file: File, name: str, want: Want) -> Resolution:
        if built_in := meaning_of(self.semantics, self._globals_file.bound(0, name), want):
            return built_in
        meant = meaning_of(self.semantics, self._globals(name), want)
        if meant is None:
            return outside(Foreign(name))
        files = {entity.file for entity in meant.certain}
        if len(files) > 1 and not all(
            entity.sort is Sort.NAMESPACE or entity.has(Trait.PARTIAL) for entity in meant.certain
        ):
            return meant.doubted(f"which file's `{name}` is meant")
        is_loaded = file.scopes[0].package == GLOBALS or not any(other.dialect.dynamic for other in files)
        return meant if is_loaded else meant.doubted(f"whether {meant.certain[0].file.path} is loaded as a script")

    def _member_of_global_object(self, file: File, name: str, want: Want) -> Resolution:
        """It has the globals, and what the checkout adds to the interface `Window`."""
        for window in self._globals("Window")[:1]:
            if added := inherited(self.semantics, Instance(window), name, want):
                return added.through(Instance(window), dispatches=False)
        meant = self._global(file, name, want)
        return outside() if meant.is_outside else meant

    def _globals(self, name: str) -> list[Entity]:
        namesakes = self.program.definitions(name, FAMILY)
        return [entity for entity in namesakes if entity.file.scopes[entity.definition.scope].package == GLOBALS]

    @cached_property
    def _globals_file(self) -> File:
        file = self.program.prelude(FAMILY, "globals.d.ts")
        assert file
        return file

    def builtin(self, name: str) -> Entity | None:
        return next((entity for entity in self._globals_file.bound(0, name) if entity.is_type), None)

    # Symbols and members

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        file, parent = entity.file, entity.parent
        if described := with_stubs(self.program, entity, typings_or_script(file.path)):
            return described
        if entity.has(Trait.PARTIAL):
            is_global = file.scopes[entity.definition.scope].package == GLOBALS
            namesakes = self._globals(entity.name) if is_global else file.bound(entity.definition.scope, entity.name)
            return [other for other in namesakes if other.has(Trait.PARTIAL)]
        twins = (
            [other for other in file.named(entity.name) if other.definition.offset == entity.definition.offset]
            if entity.is_data
            else []
        )
        if {twin.sort for twin in twins} == {Sort.PARAMETER, Sort.FIELD}:  # a parameter property
            return twins
        if parent and parent.has(OBJECT_LITERAL) and entity.is_data:
            return members.key_of_literal(self.semantics, parent, entity.name).certain
        if (
            entity.is_member
            or entity.has(Trait.UNBOUND)
            or entity.sort in (Sort.PARAMETER, Sort.TYPE_PARAMETER, Sort.MODULE)
        ):
            return None
        # A value, a type and a namespace of one name are imported as one.
        merged = [
            e for e in file.bound(entity.definition.scope, entity.name) if e.sort not in (Sort.IMPORT, Sort.EXTENSION)
        ]
        return [other for other in merged if other.has(Trait.EXPORT_ONLY) == entity.has(Trait.EXPORT_ONLY)]

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Package):
            return self._member_of_global_object(file, name, want)
        if is_builtin(receiver, *TYPE_OPERATORS):
            return member(self.semantics, file, settled(self.semantics, receiver), name, want)
        return members.special_member(self.semantics, file, receiver, name, want)

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        return members.missing_member(self.semantics, file, receiver, name, want)

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """Functions go by structure too. That two types have data of one name does not make that one field."""
        owner = method.parent
        if owner is None or not (method.is_member and base.is_member):
            return False
        cls, above = class_of_member(self.semantics, method), class_of_member(self.semantics, base)
        if owner.has(OBJECT_LITERAL) and base in contextual_members(self.semantics, owner, method.name).entities:
            return method.is_function
        if owner.has(ATTACHED) and cls and above and not base.has(Trait.STATIC):
            return method is not base and base.parent is not owner and descends(self.semantics, cls, above)
        if not (method.is_data and base.is_data):
            data, code = (method, base) if method.is_data else (base, method)
            return None if code.has(Trait.PROPERTY) or members.may_hold_function(self.semantics, data) else False
        heirs = [cls, *descendants(self.semantics, cls)] if cls else []
        return None if above and any(descends(self.semantics, heir, above) for heir in heirs) else False

    def may_stand_for(self, member: Entity, namesake: Entity) -> bool:
        return members.may_stand_for(self.semantics, member, namesake)

    def why_name_is_fixed(self, entity: Entity) -> str:
        return why_key_is_fixed(self.semantics, entity)

    # Types and calls

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        return operators.evaluate(self.semantics, file, term)

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        return (
            operated(self.semantics, Instance(entity, arguments))
            if entity.name in TYPE_OPERATORS and arguments
            else None
        )

    def result(self, function: Entity, returned: Value) -> Value:
        file, owner = function.file, function.parent
        if owner and owner.sort is Sort.EXTENSION and isinstance(subject_of(self.semantics, owner), Outside | Unknown):
            return UNKNOWN  # it patches something, and may not be what runs
        if function.definition.type is not None:
            return returned
        if function.has(Trait.GENERATOR):
            return builtin(
                self.semantics, file, "AsyncGenerator" if function.has(Trait.ASYNC) else "Generator", returned
            )
        if function.has(Trait.ASYNC):
            return builtin(self.semantics, file, "Promise", awaited(self.semantics, file, returned))
        return returned

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        if isinstance(callee, Function) and callee.entities and callee.entities[0].file.is_prelude:
            return operators.builtin_call(self.semantics, file, callee.entities[0], arguments)
        return UNKNOWN if isinstance(callee, Static) and is_builtin(callee.instance, "Object", "Function") else None

    def signature(self, value: Value) -> Function | None:
        """An intersection is called as its callable part, and a type parameter as its bound."""
        if is_builtin(value, *TYPE_OPERATORS):
            return signature(self.semantics, self._globals_file, settled(self.semantics, value))
        if isinstance(value, Intersection):
            return next(
                filter(None, (signature(self.semantics, self._globals_file, part) for part in value.parts)), None
            )
        return next((base for base in ancestry(self.semantics, value) if isinstance(base, Function)), None)

    def variadic(self, parameter: Entity, each: Value) -> Value:
        return builtin(self.semantics, parameter.file, "Array", each)

    def fit(self, argument: Value, parameter: Value) -> Fit | None:
        return fit(self.semantics, argument, parameter)

    # Functions as values

    def runs(self, file: File, use: int, code: Entity) -> bool | None:
        """`name.call(…)` and `name.apply(…)` run a function. The key of a literal runs no accessor."""
        record, following = file.uses[use], file.uses[min(use + 1, len(file.uses) - 1)]
        is_accessor = code.has(Trait.PROPERTY) and not code.has(VARIABLE_FUNCTION)
        if is_accessor:
            is_key = isinstance(record.receiver, Special) and record.receiver.name == Form.KEY
            return False if is_key or record.kind is Kind.COMMENT else None
        if following.receiver == use and following.name in ("call", "apply") and following.arguments is not None:
            return True
        return record.is_annotation

    def is_expression(self, function: Entity) -> bool:
        """So is a variable that holds what a call makes of a lambda, since that call may do anything."""
        return function.has(EXPRESSION | VARIABLE_FUNCTION)

    def only_exports(self, file: File, use: int) -> bool:
        """The closing tag of an element does no more than that either."""
        record = file.uses[use]
        return record.is_import or (record.access is Access.NONE and record.arguments is None)


_TYPESCRIPT = Dialect(
    FAMILY,
    inherits_constructors=True,
    separate_statics=True,
    has_extensions=True,
    structural=True,
    erases_types=True,
    root_class="Object",
    call_method=CALL_SIGNATURE,
    constructing_words=("super", "this", "constructor", "call", "apply"),
    unspelled_words=(DEFAULT,),
)
DIALECTS = {"typescript": _TYPESCRIPT, "tsx": _TYPESCRIPT, "javascript": replace_fields(_TYPESCRIPT, dynamic=True)}
RULES = dict.fromkeys(DIALECTS, EcmaScriptRules)
