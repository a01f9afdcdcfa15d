"""What Ruby does in its own way."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from xreftui.languages.ruby import dispatch, variables
from xreftui.languages.ruby.chains import (
    chain_for,
    class_in,
    exactly,
    is_mixin,
    is_of_module,
    linearise,
    or_below,
    rescued_as,
)
from xreftui.languages.ruby.constants import Constants, path_of
from xreftui.languages.ruby.files import required_file
from xreftui.languages.ruby.methods import Methods, holders_of
from xreftui.languages.ruby.notation import (
    ATTRIBUTE,
    BLOCK,
    CLASS_VARIABLE,
    CONSTANT,
    GETTER,
    GLOBAL,
    HIDDEN,
    LOCAL,
    MODULE_FUNCTION,
    SETTER,
)
from xreftui.languages.ruby.selves import self_in
from xreftui.semantics.classes import subject_of
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import as_type as type_named
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.memo import Results, query
from xreftui.semantics.resolution import Resolution, either, one_of, outside, unknown
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Function,
    Instance,
    Intersection,
    Module,
    Outside,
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

_OPERATORS = (
    "[]",
    "[]=",
    "+",
    "-",
    "*",
    "/",
    "%",
    "**",
    "<<",
    ">>",
    "&",
    "|",
    "^",
    "==",
    "===",
    "=~",
    "<",
    "<=",
    ">",
    ">=",
    "<=>",
)
# These call no method of an object but those that the prelude declares, and the hooks in `conventions.py`.
_INERT_BASES = ("BasicObject", "Object", "Kernel", "Module", "Class", "Comparable", "Enumerable", "Struct")
_EXCEPTIONS = r"Exception|(?:Standard|Runtime|Argument|Type|NotImplemented|IO)Error"
_USED_BY_EXCEPTIONS = (
    "message",
    "detailed_message",
    "full_message",
    "backtrace",
    "backtrace_locations",
    "cause",
    "exception",
)
_GIVING_SELF = ("dup", "clone", "freeze", "tap", "itself")


class RubyRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self.constants, self.methods = Constants(semantics), Methods(semantics)
        self.results: Results = {}  # of the queries that are about no one file

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        required = required_file(self.program, file, term.spelling)
        if required.certain:
            return Module(required.certain[0])
        return Unknown(required.because) if required.candidates else Foreign(term.spelling, is_module=True)

    # Names

    def resolve(self, file: File, use: int) -> Resolution | None:
        record = file.uses[use]
        if isinstance(record.receiver, terms.ModuleNamed):
            return required_file(self.program, file, record.receiver.spelling)
        if record.link is Link.LABEL:
            return self._keyword(file, record)
        if record.want is Want.DATA:
            return self._variable(file, record)
        if record.want is Want.VALUE:
            return self.constants.resolve(file, record)
        if isinstance(record.receiver, terms.Parent):
            return self._super(file, record)
        if record.receiver is None and record.arguments is None:
            return replace(unknown(record.name, f"whether `:{record.name}` is sent"), value=self._builtin("Symbol"))
        method = self._method(file, self.semantics.value_of(file, record.receiver), record)
        return replace(method, dispatches=False) if record.link is Link.SCOPE else method

    def _variable(self, file: File, use: Use) -> Resolution:
        match use.receiver:
            case terms.Special("$"):
                return variables.global_variable(self.semantics, use.name)
            case terms.Special("@@", ()):
                return variables.class_variable(self.semantics, self.methods, None, use.name)
            case terms.Special("@@"):
                classes = (o for o in file.owners_around(use.scope) if o.sort is Sort.TYPE and not o.has(BLOCK))
                return variables.class_variable(
                    self.semantics, self.methods, self._first_body(next(classes, None)), use.name
                )
            case terms.Special(operands=operands):
                own = self_in(self.semantics, file, use.scope, self.methods) if operands else UNKNOWN
                return variables.instance_variable(self.semantics, self.methods, own, use.name)
        return variables.local(file, use)

    def _first_body(self, cls: Entity | None) -> Entity | None:
        return class_in(subject_of(self.semantics, cls)) if cls else None

    def _keyword(self, file: File, label: Use) -> Resolution:
        """A key of a hash may become a keyword anywhere, through `**`."""
        callee = self.semantics.resolve(file, label.receiver) if isinstance(label.receiver, int) else outside()
        own = tuple(p for method in callee.certain for p in method.parameters if _is_keyword(p, label.name))
        keywords = [*_keywords(self.semantics, self, label.name), *_keywords_of_blocks(file, label.name)]
        if not own:
            return one_of(keywords, f"which method gets the key `{label.name}`") if keywords else outside()
        base = callee.certain[0]
        of_overriders = (p for p in keywords if callee.dispatches and p.parent and self.overrides(p.parent, base))
        others = tuple(parameter for parameter in of_overriders if parameter not in own)
        return Resolution(own, others, because=f"which `{base.name}` runs" if others else "")

    def qualifiers_of(self, entity: Entity) -> list[str]:
        return entity.definition.prefix.split(".")[:-1]

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        if entity.has(CONSTANT):
            same = self.constants.at(path_of(self.semantics, entity))
            classes = [body for body in same if body.sort is Sort.TYPE]
            alike = classes if entity.sort is Sort.TYPE else [other for other in same if other.sort is not Sort.TYPE]
            return alike or [entity]
        if entity.has(GLOBAL):
            return variables.global_variable(self.semantics, entity.name).certain
        if entity.has(LOCAL | Trait.UNBOUND) or not entity.name:
            return [entity]
        holders = holders_of(self.semantics, entity)
        if entity.sort is Sort.FIELD or entity.has(ATTRIBUTE):
            return self._with_attributes(entity, holders)
        namesakes = self.methods.namesakes(entity.name, entity.definition.traits & (GETTER | SETTER))
        same = namesakes.by_holder.get(holders[0], []) if holders else []
        return [method for method in same if method.file is entity.file] or [entity]

    def why_name_is_fixed(self, entity: Entity) -> str:
        """`binding` hands all the locals in sight to a template, or to `eval`."""
        file = entity.file
        calls = (file.uses[at] for at in file.syntax.using("binding") if file.uses[at].want is Want.FUNCTION)
        scopes = {scope for call in calls for scope, _ in file.scopes_around(call.scope)}
        is_handed_on = entity.has(LOCAL) and entity.definition.scope in scopes
        return "`binding` may hand it to code that reads it by this name" if is_handed_on else ""

    def _with_attributes(self, entity: Entity, holders: list[Value]) -> list[Entity]:
        """`attr_reader :size` spells the method and `@size` at once."""
        if entity.has(CLASS_VARIABLE):
            fields = variables.class_variable(
                self.semantics, self.methods, class_in(holders[0]) if holders else None, entity.name
            )
        else:
            fields = variables.instance_variable(
                self.semantics, self.methods, holders[0] if holders else UNKNOWN, entity.name
            )
        same = fields.certain or [entity]
        at_same_places = (
            e
            for field in same
            for e in field.file.bound(field.definition.scope, field.name)
            if e.definition.offset == field.definition.offset
        )
        return list(dict.fromkeys([*at_same_places, entity]))

    # Classes

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        return linearise(self.semantics, own)

    def initialisers(self, cls: Entity) -> Sequence[Entity]:
        chain = chain_for(self.semantics, Instance(cls))
        return self.methods.first_in(cls.file, chain, "initialize", GETTER).certain

    def may_use_member(self, base: Value, name: str) -> bool:
        if (class_in(base) or isinstance(base, Outside)) and re.fullmatch(_EXCEPTIONS, name_of(base)):
            return name in _USED_BY_EXCEPTIONS
        return not (class_in(base) and name_of(base) in _INERT_BASES)

    def _builtin(self, name: str) -> Value:
        return Instance(cls) if (cls := self.builtin(name)) else UNKNOWN

    # Methods

    def _method(self, file: File, receiver: Value, use: Use) -> Resolution:
        if isinstance(receiver, Union) and receiver.options:
            ways = [self._method(file, option, use) for option in receiver.options]
            return replace(either(ways, "which of several classes it has"), receiver=receiver)
        exact, name = exactly(receiver), use.name
        if isinstance(exact, Foreign):
            exact = Static(Outside(exact.name))
        if not isinstance(exact, Instance | Static | Outside):
            return unknown(name, receiver.because if isinstance(receiver, Unknown) else "")
        method = self.methods.first_in(file, chain_for(self.semantics, exact), name, _form(use))
        if method.certain and method.certain[0].file.is_prelude:
            method = self._built_in(file, method, receiver, use)
        if not isinstance(receiver, Intersection):
            return method
        return replace(self._with_overriders(method, exact, use), receiver=exact, dispatches=True)

    def _built_in(self, file: File, method: Resolution, receiver: Value, use: Use) -> Resolution:
        if use.name == "new" and use.arguments is None:
            made = self._allocated(receiver)
            return replace(self._method(file, made, replace(use, name="initialize")), dispatches=False, unknown="")
        if use.name == "class" and isinstance(exact := exactly(receiver), Instance):
            return replace(method, value=_giving(or_below(Static(exact)) if exact != receiver else Static(exact)))
        return replace(method, value=_giving(receiver)) if use.name in _GIVING_SELF else method

    def _with_overriders(self, method: Resolution, own: Value, use: Use) -> Resolution:
        """What a call on `self` gives depends on the method that runs."""
        if not method.certain or method.value is not None or method.certain[0].file.is_prelude:
            return method
        base = method.certain[0]
        if dispatch.is_unplaced(self.semantics, own) and not base.has(MODULE_FUNCTION):
            others = tuple(m for m in self.methods.namesakes(use.name, _form(use)).all() if m not in method.certain)
            because = f"which class has `{name_of(own) or 'the module'}`"
            return replace(method, candidates=others, because=because) if others else method
        by_holder = dispatch.overriders(self.semantics, self.methods, use.name, _form(use))
        below = [overrider for holder in holders_of(self.semantics, base) for overrider in by_holder.get(holder, ())]
        return replace(method, value=union(Function((m,)) for m in (*method.certain, *below))) if below else method

    def _super(self, file: File, use: Use) -> Resolution:
        """In a module, what comes next depends on the class that has it."""
        owner = next((o for o in file.owners_around(use.scope) if not o.has(BLOCK)), None)
        holders = holders_of(self.semantics, owner) if owner and owner.is_function else []
        if not holders:
            return unknown(use.name, "the class around `super`")
        holder, because = holders[0], f"which class has `{name_of(holders[0])}`"
        chains = [chain for chain in dispatch.chains_with(self.semantics, holder) if holder in chain]
        if is_mixin(holder):
            chains = [chain for chain in chains if not is_of_module(chain)]
        rests = dict.fromkeys(tuple(chain[chain.index(holder) + 1 :]) for chain in chains)
        ways = [self.methods.first_in(file, rest, use.name, _form(use)) for rest in rests]
        return either(ways, because) if ways else unknown(use.name, because)

    def overrides(self, method: Entity, base: Entity) -> bool | None:
        return dispatch.overrides(self.semantics, method, base)

    def may_be_of(self, receiver: Value, member: Entity) -> bool | None:
        if isinstance(receiver, Union):
            selves = [exactly(option) for option in receiver.options if isinstance(option, Intersection)]
            return any(self.may_be_of(own, member) for own in selves)
        return member.is_function and dispatch.may_have(self.semantics, receiver, member)

    def runs(self, file: File, use: int, code: Entity) -> bool | None:
        """An operator has no arguments noted, and nor has `new`, whose arguments are noted for `initialize`."""
        if code.is_type:
            allocated = terms.Special("allocate", (use,))
            return any(file.uses[at].receiver == allocated for at in file.syntax.using("initialize"))
        return self.may_run_unasked(file, use) and code.name == file.uses[use].name

    def may_run_unasked(self, file: File, use: int) -> bool:
        record = file.uses[use]
        return record.name in ("new", *_OPERATORS) and record.receiver is not None and not record.is_import

    def is_exposed(self, entity: Entity) -> bool:
        return not entity.has(HIDDEN)

    def is_importable(self, entity: Entity, *, by_star: bool) -> bool:
        return not entity.has(LOCAL)

    # Values

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        value = self._special(file, term)
        return type_named(exactly(value)) if as_type else value

    def _special(self, file: File, term: terms.Special) -> Value:
        match term:
            case terms.Special("self", (terms.Own(scope),)):
                return self_in(self.semantics, file, scope, self.methods)
            case terms.Special("attribute", (terms.Own(scope), terms.Field(name=name))):
                field = variables.instance_variable(
                    self.semantics, self.methods, self_in(self.semantics, file, scope, self.methods), name
                )
                return value_of_resolution(self.semantics, field)
            case terms.Special("allocate", (cls,)):
                return self._allocated(self.semantics.value_of(file, cls))
            case terms.Special("rescued", classes):
                return union(rescued_as(self.semantics.value_of(file, cls)) for cls in classes)
            case terms.Special("new", (cls,)):
                return self._made_by(file, self.semantics.value_of(file, cls))
            case terms.Special("superclass" | "prepend", (cls,)):
                return self.semantics.value_of(file, cls)
            case terms.Special("group"):
                return Foreign("ExampleGroup")
        return UNKNOWN

    def _allocated(self, cls: Value) -> Value:
        match cls:
            case Union(options) if options:
                return union(map(self._allocated, options))
            case Intersection():
                return or_below(self._allocated(exactly(cls)))
            case Static(instance):
                return instance
            case Foreign(name):
                return Outside(name)
            case Instance():  # it is no class, so its `new` makes nothing
                return Outside()
        return cls if isinstance(cls, Unknown) else Unknown("the class that `new` is called on")

    def _made_by(self, file: File, cls: Value) -> Value:
        """A `new` of the class's own may give anything."""
        overriding = self.methods.namesakes("new", GETTER).by_holder
        options = map(exactly, cls.options if isinstance(cls, Union) else (cls,))
        chains = (chain_for(self.semantics, option) for option in options if class_in(option))
        own = (method for chain in chains for holder in chain for method in overriding.get(holder, ()))
        return Unknown("what `new` returns") if any(not m.file.is_prelude for m in own) else self._allocated(cls)

    def call(self, file: File, callee: Value, arguments: Sequence[Term]) -> Value | None:
        """See `_giving`."""
        return callee.items[0] if isinstance(callee, Product) else None


def _giving(result: Value) -> Value:
    """Stands for a built-in method whose result is known."""
    return Product((result,))


def _form(use: Use) -> int:
    return SETTER if use.access is Access.WRITE else GETTER


def _is_keyword(entity: Entity, name: str) -> bool:
    """A parameter, or a member of a `Struct`."""
    is_labelled = entity.is_data and entity.has(Trait.LABEL_ONLY)
    return is_labelled and entity.name == name and not entity.has(Trait.VARIADIC | BLOCK)


def _is_of_block(keyword: Entity) -> bool:
    return keyword.parent is not None and keyword.parent.is_function and keyword.parent.has(BLOCK)


def _keywords_of_blocks(file: File, name: str) -> list[Entity]:
    return [entity for entity in file.named(name) if _is_keyword(entity, name) and _is_of_block(entity)]


@query(in_cycle=[])
def _keywords(semantics: Semantics, rules: RubyRules, name: str) -> list[Entity]:
    files = semantics.program.files_among(semantics.program.having(name), "ruby")
    return [e for file in files for e in file.named(name) if _is_keyword(e, name) and not _is_of_block(e)]


DIALECTS = {
    "ruby": Dialect(
        "ruby",
        implicit_self=True,
        counts_arguments=True,
        has_extensions=True,
        dynamic=True,
        signs_in_names=True,
        unspelled_words=("initialize", "call", *_OPERATORS),
    )
}
RULES = {"ruby": RubyRules}
