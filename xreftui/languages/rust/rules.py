"""What Rust does in its own way, and which part of this folder says how."""

from collections.abc import Sequence

from msgspec.structs import replace

from xreftui.languages.rust import shapes
from xreftui.languages.rust.candidates import Candidates, Site
from xreftui.languages.rust.doctests import doctests
from xreftui.languages.rust.forms import Forms
from xreftui.languages.rust.inference import Inference, constructor
from xreftui.languages.rust.macros import macro_around
from xreftui.languages.rust.members import Members
from xreftui.languages.rust.modules import module_around, name_of_file
from xreftui.languages.rust.names import NAMESPACES, Names, in_path, is_in_namespace, missing
from xreftui.languages.rust.notation import FROM_TOKENS, Form, is_form
from xreftui.languages.rust.shapes import made_by, members_named
from xreftui.languages.rust.traits import Traits
from xreftui.languages.rust.twins import twins_of
from xreftui.model.reference import Kind
from xreftui.semantics.classes import class_of
from xreftui.semantics.contracts import Examples, Fit, Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.resolution import Resolution, either, one_symbol, outside, unknown
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    UNKNOWN,
    Bindings,
    Foreign,
    Function,
    Instance,
    Outside,
    Static,
    Union,
    Unknown,
    Value,
    may_hold_own_type,
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

_ASSOCIATED_SORTS = {
    Want.TYPE: (Sort.ALIAS,),
    Want.VALUE: (Sort.FUNCTION, Sort.VARIABLE),
    Want.ANY: (Sort.FUNCTION, Sort.VARIABLE, Sort.ALIAS),
}


class RustRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._names, self._traits = Names(semantics), Traits(semantics, self.builtin)
        self._modules, self._candidates = self._names.modules, Candidates(self._names, self._traits)
        self._members = Members(self._candidates)
        self._inference = Inference(self._members)
        self._forms = Forms(self._inference)
        self._builtins: dict[str, Entity | None] = {}

    # Modules

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        return self._modules.find(file, term)

    def is_exposed(self, entity: Entity) -> bool:
        """A `pub use` may show an item of a private module, so modules do not count. A program shows nothing."""
        package = self._modules.cargo.package_around(entity.file.folder)
        return entity.has(Trait.EXPORTED) and (package is None or package.library in self.program.paths)

    def names_of_module(self, file: File) -> Sequence[str]:
        return self._modules.path_names(file.entity(0))[-1:] or [name_of_file(file)]

    def qualifiers_of(self, entity: Entity) -> list[str]:
        file, scope = entity.file, max(entity.definition.scope, 0)
        owners = [owner.name for owner in file.owners_around(scope) if owner.name and owner.sort is not Sort.NAMESPACE]
        return [*self._modules.path_names(module_around(file, scope)), *reversed(owners)]

    def reach(self, entity: Entity) -> Sequence[str] | None:
        return [entity.file.path] if entity.sort is Sort.PARAMETER else None

    def files_named_after(self, entity: Entity) -> Sequence[str]:
        return self._modules.files_named_after(entity) if entity.sort is Sort.NAMESPACE else ()

    def examples(self, path: str) -> Examples | None:
        package = self._modules.cargo.package_around(path.rpartition("/")[0])
        return doctests(package, self.program.catalog.text(path), is_document=self.program.file(path) is None)

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        return twins_of(self._candidates, entity)

    # Names

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if record.link is Link.MEMBER:
            found = self._member(file, record)
        elif is_form(record.receiver, Form.INERT):
            return outside()
        else:
            found = self._in_macro_body(file, record, self._path(file, use))
        if record.kind is Kind.COMMENT and not found.entities:  # brackets in prose
            return outside()
        found = self._with_twins(found)
        if is_form(record.receiver, Form.PERHAPS) and found.certain:
            return found.doubted(f"whether a macro takes `{record.name}` for code")
        return self._with_type_arguments(file, record, found) if record.type_arguments else found

    def _with_twins(self, found: Resolution) -> Resolution:
        first = found.entities[0] if found.entities and not found.unknown else None
        twins = twins_of(self._candidates, first) if first and not first.is_local else ()
        if len(twins) < 2 or not set(found.entities) <= set(twins) or (found.candidates and len(found.candidates) < 2):
            return found
        value = value_of_resolution(self.semantics, found)
        return replace(found, certain=twins, candidates=(), because="", value=value)

    def _member(self, file: File, use: Use) -> Resolution:
        receiver = self._inference.value(file, use.receiver)
        if use.want is Want.FUNCTION:
            return self._members.method(Site(file, use.scope, use.name, arguments=use.arguments), receiver)
        return self._members.field(
            Site(file, use.scope, use.name, sees_private=is_form(use.receiver, Form.FIELDS)), receiver
        )

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """Only the fields of tuples come this way, as they have no uses."""
        return self._members.field(Site(file, 0, name), self._traits.normalised(receiver))

    def _path(self, file: File, at: int) -> Resolution:
        use = file.uses[at]
        is_root = isinstance(use.receiver, terms.ModuleNamed) and use.receiver.spelling == "::"
        container = UNKNOWN if use.link is Link.NONE or is_root else self.semantics.value_of(file, use.receiver)
        options = container.options if isinstance(container, Union) else (container,)
        if not use.is_import and options and all(isinstance(option, Static | Foreign) for option in options):
            return either([self._in_type(file, at, option) for option in options], "which `cfg` is in force")
        return self._as_value(use, self._in_modules(file, use) or missing(self._names, file, use))

    def _in_modules(self, file: File, use: Use) -> Resolution | None:
        """An import takes a name in all namespaces, and a macro's token in the first that has it."""
        wants = NAMESPACES if use.want is Want.ANY else (use.want,)
        ways = [way for want in wants if (way := in_path(self._names, file, use, want))]
        if not ways:
            return self._constant_argument(file, use) if use.want is Want.TYPE else None
        if use.is_import and len(named := [way for way in ways if way.certain]) > 1:
            return one_symbol(dict.fromkeys(entity for way in named for entity in way.certain))
        return next((way for way in ways if way.entities), ways[0])

    def _constant_argument(self, file: File, use: Use) -> Resolution | None:
        """The `SIZE` of `Buffer<SIZE>` stands where a type would."""
        value = in_path(self._names, file, use, Want.VALUE)
        return value if value and any(entity.is_data and entity.has(Trait.STATIC) for entity in value.certain) else None

    def _as_value(self, use: Use, found: Resolution, arguments: tuple[Value, ...] = ()) -> Resolution:
        first = found.entities[0] if found.entities and found.value is None else None
        if use.want is Want.MACRO:
            return replace(found, value=self._expansion(use.name, found))
        if first is None or use.want is Want.TYPE or use.is_import:
            return found
        if first.sort in (Sort.TYPE, Sort.ENUMERATOR) and is_in_namespace(first, Want.VALUE):
            return replace(found, value=constructor(first, arguments))
        if first.sort is Sort.TYPE_PARAMETER and is_in_namespace(first, Want.VALUE):
            return replace(found, value=declared_type(self.semantics, first))
        return found

    def _expansion(self, name: str, macro: Resolution) -> Value:
        """A macro as a function. The prelude gives the standard ones so."""
        if not macro.is_outside:
            return union(Function((entity,)) for entity in macro.certain) if macro.certain else UNKNOWN
        file = self.program.prelude("rust", "macros.rs")
        functions = file.bound(0, name) if file else []
        return Function(tuple(functions)) if functions else UNKNOWN

    def _in_type(self, file: File, at: int, container: Value) -> Resolution:
        use = file.uses[at]
        site = Site(file, use.scope, use.name, _ASSOCIATED_SORTS.get(use.want, ()), use.arguments)
        if isinstance(container, Foreign):
            return self._in_foreign(file, at, site, container)
        assert isinstance(container, Static)
        owner = container.instance
        if isinstance(use.receiver, terms.Special) and use.receiver.name == Form.QUALIFIED:
            return self._qualified(site, use, owner, self.semantics.type_of(file, use.receiver.operands[1]))
        if isinstance(owner, Instance) and (variants := members_named(owner.cls, use.name, Sort.ENUMERATOR)):
            return self._as_value(use, one_symbol(variants), owner.arguments)
        if own := self._in_own_impl(file, use):
            return one_symbol(own)
        if shapes.is_abstract(owner) and (projection := self._projection(use, owner, owner)):
            return projection
        owner = self._traits.normalised(owner)
        if shapes.is_trait(owner) and all(c.trait for c in self._candidates.inherent(site, owner)):
            return self._qualified(site, use, self._implementer(file, at, site, owner), owner)
        found = self._members.associated(site, owner)
        if isinstance(owner, Instance) and use.kind is Kind.COMMENT and not found.entities:
            return one_symbol(members_named(owner.cls, use.name, Sort.FIELD))
        return replace(found, value=Static(UNKNOWN)) if use.want is Want.TYPE and found.is_outside else found

    def _in_own_impl(self, file: File, use: Use) -> list[Entity]:
        """`Self::Name` is first sought in the impl around it, since other traits may have a type of that name too."""
        match use.receiver:
            case terms.Special(Form.TYPE, (terms.Own(scope),)) if use.want is Want.TYPE:
                impls = (owner for owner in file.owners_around(scope) if owner.sort is Sort.EXTENSION)
                return members_named(impl, use.name, Sort.ALIAS) if (impl := next(impls, None)) else []
        return []

    def _qualified(self, site: Site, use: Use, owner: Value, trait: Value) -> Resolution:
        return self._projection(use, owner, trait) or self._members.qualified(
            site, self._traits.normalised(owner), trait
        )

    def _projection(self, use: Use, owner: Value, bounded: Value) -> Resolution | None:
        """An associated type that is named through a trait, or through what that bounds."""
        cls = class_of(bounded) if use.want is Want.TYPE else None
        alias = self._traits.associated_type(cls, use.name) if cls else None
        return Resolution((alias,), value=Static(Instance(alias, (owner,)))) if alias else None

    def _in_foreign(self, file: File, at: int, site: Site, container: Foreign) -> Resolution:
        """An outside module, trait or type. The checkout may implement such a trait, or a trait for such a type."""
        use, named = file.uses[at], Outside(container.name)
        if use.want is Want.VALUE and self._members.is_implemented(site, named):
            first = self._inference.value(file, use.arguments[0]) if use.arguments else UNKNOWN
            return self._members.qualified(
                site, shapes.argument(first) if shapes.is_reference(first) else UNKNOWN, named
            )
        found = self._members.associated(site, named) if use.want is Want.VALUE else outside()
        return found if found.entities else outside(Foreign(f"{container.name}.{use.name}"))

    def _implementer(self, file: File, at: int, site: Site, trait: Value) -> Value:
        """What `Self` is in `Trait::name(…)`, by the arguments or else by the type that is expected."""
        declared, arguments = self._members.qualified(site, UNKNOWN, trait).value, file.uses[at].arguments
        if not isinstance(declared, Function) or arguments is None or not (parent := declared.entities[0].parent):
            return UNKNOWN
        own = shapes.self_parameter(parent)
        bindings: Bindings = self._inference.bindings(file, declared, arguments, needed_for=Instance(own))
        if isinstance(bindings[own], Unknown):
            expected = self._inference.expected(file, at)
            if not shapes.is_trait(expected):
                shapes.unify(self._traits.declared_result(declared.entities[0]), expected, bindings)
        # A reference may have been coerced to one that implements the trait.
        steps = (step for step, doubt in self._members.steps(bindings[own]) if not doubt)
        otherwise = bindings[own] if shapes.built_in_name(shapes.referent(bindings[own])) else UNKNOWN
        return next((step for step in steps if self._traits.implementations(step, parent)), otherwise)

    def _with_type_arguments(self, file: File, use: Use, found: Resolution) -> Resolution:
        given = [self.semantics.type_of(file, term) for term in use.type_arguments]
        callee = found.value or (
            Function(found.certain[:1]) if found.certain and found.certain[0].is_function else None
        )
        if not isinstance(callee, Function):
            return replace(found, value=UNKNOWN) if found.is_outside and any(map(may_hold_own_type, given)) else found
        pairs = zip(shapes.generics_of(made_by(callee.entities[0])), given, strict=False)
        return replace(found, value=replace(callee, bindings=(*callee.bindings, *pairs)))

    def _in_macro_body(self, file: File, use: Use, found: Resolution) -> Resolution:
        """A name in a `macro_rules!` that is no local means what it means where the macro is used."""
        macro = macro_around(file, use.scope)
        if macro is None or use.link is not Link.NONE or macro.is_local or any(e.is_local for e in found.certain):
            return found
        namesakes = [e for e in self.program.definitions(use.name, "rust") if not e.is_member and not e.is_local]
        rivals = [e for e in namesakes if is_in_namespace(e, use.want) and e not in found.entities]
        if not rivals or any(entity.file.is_prelude for entity in found.certain):
            return found
        return replace(unknown(use.name, f"where `{macro.name}!` is used"), value=found.value)

    def could_name(self, file: File, use: Use, target: Entity) -> bool | None:
        if use.want is Want.ANY and not use.is_import:  # a macro may make anything of a token
            return target.sort is Sort.FIELD or target.is_member or not target.is_local
        if target.has(FROM_TOKENS) and use.want is Want.FUNCTION:
            return target.is_function
        if use.link is Link.MEMBER and use.want is Want.DATA:
            return target.sort is Sort.FIELD
        if use.link is Link.MEMBER:
            is_visible = self._modules.is_visible(target, module_around(file, use.scope))
            return None if is_visible and not target.has(Trait.STATIC) else False
        if use.want is not Want.ANY and not is_in_namespace(target, use.want):
            return False
        return True if target.sort is Sort.ENUMERATOR else None

    # Types and calls

    def builtin(self, name: str) -> Entity | None:
        if name not in self._builtins:
            own = (entity for entity in self._modules.standard.named(name) if entity.sort is Sort.TYPE)
            self._builtins[name] = next(own, None) or super().builtin(name)
        return self._builtins[name]

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        """An item of an impl stands for the item of that name in the impl's trait, and for no other."""
        impl = method.parent
        if impl is None or impl.sort is not Sort.EXTENSION or method.sort is not base.sort or not method.is_member:
            return False
        return base.parent is not None and class_of(self._traits.trait_of(impl) or UNKNOWN) is base.parent

    def may_be_of(self, receiver: Value, member: Entity) -> bool | None:
        """The receiver of a call that dispatches is the trait, which any of its impls may stand behind."""
        implemented = self._traits.trait_of(member.parent) if member.parent and member.has(Trait.OVERRIDES) else None
        if implemented is None:
            return False
        return isinstance(implemented, Outside) or shapes.unify(receiver, implemented, {}) is not Fit.NO

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        return self._forms.as_type(file, term) if as_type else self._forms.as_value(file, term)

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        return self._inference.call(file, callee, arguments)

    def result(self, function: Entity, returned: Value) -> Value:
        return self._traits.built_in("Pending", returned) if function.has(Trait.ASYNC) else returned

    def signature(self, value: Value) -> Function | None:
        return self._traits.signature(shapes.argument(value) if shapes.built_in_name(value) == "Option" else value)


DIALECTS = {"rust": Dialect("rust", counts_arguments=True, has_extensions=True, bases_dispatch=False)}
RULES = {"rust": RustRules}
