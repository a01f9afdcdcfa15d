"""What PHP does in its own way."""

import posixpath
from collections.abc import Sequence

from xreftui.languages.php import lookup
from xreftui.languages.php.composer import autoloaded_paths
from xreftui.languages.php.facts import CLOSURE, CONSTANT, MIXIN, PROMOTED
from xreftui.languages.php.fixed_names import why_variable_is_fixed
from xreftui.languages.php.references import may_be_passed_by_reference
from xreftui.model.reference import Kind
from xreftui.semantics.calls import call_result
from xreftui.semantics.classes import ancestry, as_ancestor, bases, class_of
from xreftui.semantics.contracts import Rules, Semantics
from xreftui.semantics.entities import Dialect, Entity, File
from xreftui.semantics.evaluation import value_of_resolution
from xreftui.semantics.members import constructors, inherited, member
from xreftui.semantics.overrides import descendants
from xreftui.semantics.program import Role
from xreftui.semantics.resolution import Resolution, either, outside, unknown
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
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
    union,
)
from xreftui.syntax import terms
from xreftui.syntax.tree import Link, Sort, Trait, Use, Want

_SCALARS = ("string", "int", "float", "bool")


class PhpRules(Rules):
    def __init__(self, semantics: Semantics, family: str) -> None:
        super().__init__(semantics, family)
        self._builtins: dict[str, Entity | None] = {}

    # Names

    def module(self, file: File, term: terms.ModuleNamed) -> Value:
        """A namespace, or a file that is included."""
        if not term.spelling.startswith("./"):
            return Package(term.spelling)
        included = self.program.file(posixpath.normpath(posixpath.join(file.folder, term.spelling)))
        return Module(included.entity(0)) if included else Unknown("which folders are on the include path")

    def is_exposed(self, entity: Entity) -> bool:
        return not entity.is_member or entity.has(Trait.VIRTUAL) or entity.has(CONSTANT)

    def resolve(self, file: File, use: int) -> Resolution | None:
        record, semantics = file.uses[use], self.semantics
        if record.link is Link.NONE:
            return (lookup.variable if record.want is Want.DATA else lookup.unqualified)(semantics, file, record)
        if isinstance(record.receiver, terms.ModuleNamed):
            return lookup.qualified(semantics, file, record, record.receiver)
        if record.link is Link.CONSTRUCTOR and isinstance(record.receiver, terms.Own):
            return self._constructed_by_static(semantics.type_of(file, record.receiver))
        return self._callable(file, use) if record.kind is Kind.STRING else None

    def _constructed_by_static(self, own: Value) -> Resolution:
        """`new static` makes an object of its class, or of one below that."""
        heirs = descendants(self.semantics, own.cls) if isinstance(own, Instance) else []
        by_constructor = {tuple(constructors(self.semantics, heir)): Instance(heir) for heir in heirs}
        return outside(union(map(Static, [own, *by_constructor.values()])))

    def _callable(self, file: File, use: int) -> Resolution:
        """`[$object, 'name']` may be a mere pair. It is taken for a method only where the object has that one."""
        record = file.uses[use]
        receiver = self.semantics.value_of(file, record.receiver)
        method = member(self.semantics, file, receiver, record.name, Want.FUNCTION)
        return method if method.entities or isinstance(receiver, Unknown) else outside()

    def definitions_of_symbol(self, entity: Entity) -> Sequence[Entity] | None:
        namesakes = entity.file.named(entity.name)
        if entity.has(PROMOTED):
            return [other for other in namesakes if other.definition.offset == entity.definition.offset]
        if entity.is_data and entity.sort is not Sort.PARAMETER and not entity.has(Trait.IMPLIED):
            bound = entity.file.bound(entity.definition.scope, entity.name)
            return [
                other for other in bound if other.sort is entity.sort and other.has(CONSTANT) == entity.has(CONSTANT)
            ]
        return None

    def why_name_is_fixed(self, entity: Entity) -> str:
        return why_variable_is_fixed(self.semantics, entity)

    def files_named_after(self, entity: Entity) -> Sequence[str]:
        """The autoloader finds a class by the name of its file."""
        path, parts = entity.file.path, [*self.qualifiers_of(entity), entity.name]
        return [path] if entity.sort is Sort.TYPE and path in autoloaded_paths(self.program, path, parts) else []

    def other_names(self, entity: Entity) -> Sequence[str]:
        """Its name in any other case in which the checkout has it."""
        if entity.sort not in (Sort.FUNCTION, Sort.TYPE) or not entity.name.isidentifier() or entity.has(CLOSURE):
            return ()
        files = self.program.files_among(self.program.having(entity.name.lower(), Role.ANY_CASE), self.family)
        key = "spellings", entity.name
        if key not in self.semantics.searches:
            spellings = {use.name for file in files for use in file.uses if entity.is_named(use.name)}
            self.semantics.searches[key] = sorted(spellings - {entity.name})
        return list(self.semantics.searches[key])

    def could_name(self, file: File, use: Use, target: Entity) -> bool | None:
        """Only a member comes after `->` or `::`, and a private one only in its own class."""
        if use.link in (Link.LABEL, Link.CONSTRUCTOR) or isinstance(use.receiver, terms.ModuleNamed):
            return None
        if not lookup.is_wanted(target, use.want) or target.is_member == (use.link is Link.NONE):
            return False
        owner = target.parent
        is_private = (
            target.is_member
            and not target.has(Trait.VIRTUAL | Trait.CONSTRUCTOR)
            and target.sort is not Sort.ENUMERATOR
        )
        return False if is_private and owner and not owner.has(MIXIN) and file is not target.file else None

    # Classes

    def builtin(self, name: str) -> Entity | None:
        if name not in self._builtins:
            self._builtins[name] = super().builtin(name)
        return self._builtins[name]

    def _builtin(self, name: str, *arguments: Value) -> Value:
        cls = self.builtin(name)
        return Instance(cls, arguments) if cls else UNKNOWN

    def linearise(self, own: Instance, bases: list[Value], ancestries: list[list[Value]]) -> list[Value] | None:
        """A class's traits come before its parent, and interfaces last."""
        traits_first = sorted(ancestries, key=lambda ancestors: not _has(ancestors[0], MIXIN))
        order = {class_of(ancestor) or ancestor: ancestor for some in reversed(traits_first) for ancestor in some}
        above = dict.fromkeys(order[class_of(ancestor) or ancestor] for some in traits_first for ancestor in some)
        return [own, *sorted(above, key=lambda ancestor: _has(ancestor, Trait.INTERFACE))]

    def member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        if isinstance(receiver, Union) and name != "offsetGet" and any(map(_is_array, receiver.options)):
            others = [option for option in receiver.options if not _is_array(option)]
            return member(self.semantics, file, union(others), name, want) if others else None
        if isinstance(receiver, Product):
            return member(self.semantics, file, self._builtin("array", UNKNOWN, union(receiver.items)), name, want)
        if isinstance(receiver, Union) and len(options := self._with_members(receiver)) < len(receiver.options):
            return member(self.semantics, file, union(options), name, want)
        own = inherited(self.semantics, receiver, name, want) if want in (Want.DATA, Want.VALUE) else None
        if own and len(own.certain) > 1:  # a constant and a property may have one name
            kept = [entity for entity in own.certain if lookup.is_wanted(entity, want)]
            return own.keeping(kept).through(receiver, dispatches=not isinstance(receiver, Static)) if kept else None
        return None

    def _with_members(self, union_: Union) -> list[Value]:
        """Its options, without those that have no members, and those that another one covers."""
        objects = [option for option in union_.options if not _is_scalar(option)] or list(union_.options)
        classes = [option.cls for option in objects if isinstance(option, Instance) and not option.arguments]
        return [
            option
            for option in objects
            if not any(cls is not class_of(option) and as_ancestor(self.semantics, option, cls) for cls in classes)
        ] or objects

    def missing_member(self, file: File, receiver: Value, name: str, want: Want) -> Resolution | None:
        """A method may be written in another case. A trait may rely on the classes that use it."""
        instance = receiver.instance if isinstance(receiver, Static) else receiver
        if not isinstance(instance, Instance):
            return None
        if want is Want.FUNCTION and (spelling := self._spelling_of_method(instance, name)):
            return inherited(self.semantics, receiver, spelling, want)
        users = (
            [cls for cls in descendants(self.semantics, instance.cls) if not cls.has(MIXIN)]
            if _has(instance, MIXIN)
            else []
        )
        ways = [
            member(self.semantics, file, Instance(cls), name, want)
            for cls in users
            if instance.cls in self._traits_of(cls)
        ]
        if ways:
            return either(ways, f"which class uses `{instance.cls.name}`")
        return unknown(name, f"where `{instance.cls.name}` gets `{name}`") if self._is_all_seen(instance) else None

    def _is_all_seen(self, instance: Instance) -> bool:
        """The prelude has all the members of its interfaces, so they explain no other."""
        classes = map(class_of, ancestry(self.semantics, instance))
        return all(cls and (cls.has(Trait.INTERFACE) or not cls.file.is_prelude) for cls in classes)

    def _traits_of(self, cls: Entity) -> list[Entity]:
        """Those that it uses itself, and those that they use."""
        used = (base for base in bases(self.semantics, cls) if _has(base, MIXIN))
        return [above.cls for trait in used for above in ancestry(self.semantics, trait) if isinstance(above, Instance)]

    def _spelling_of_method(self, instance: Instance, name: str) -> str | None:
        classes = filter(None, map(class_of, ancestry(self.semantics, instance)))
        return next((m.name for cls in classes for m in cls.members if m.is_function and m.is_named(name)), None)

    # Types and calls

    def denoted(self, entity: Entity, arguments: tuple[Value, ...]) -> Value | None:
        """`Iterator<V>` leaves out the type of the keys."""
        is_short = len(arguments) == 1 and len(entity.definition.type_parameters) > 1
        return Instance(entity, (UNKNOWN, *arguments)) if is_short else None

    def special(self, file: File, term: terms.Special, *, as_type: bool) -> Value:
        semantics = self.semantics
        match term.name, term.operands:
            case "class", (cls,):
                return Static(semantics.type_of(file, cls))
            case "parent", (own,):
                return self._parent(semantics.type_of(file, own))
            case "documented", (in_comment, declared):
                refined = semantics.type_of(file, in_comment)
                return semantics.type_of(file, declared) if isinstance(refined, Unknown) or refined == NULL else refined
            case "narrowed", (cls, variable):
                return self._narrowed(semantics.type_of(file, cls), semantics.value_of(file, variable))
            case "asserted", (int(call), cls, variable):
                is_of_phpunit = any(method.file.is_prelude for method in semantics.resolve(file, call).certain)
                tested = semantics.type_of(file, cls) if is_of_phpunit else UNKNOWN
                return self._narrowed(tested, semantics.value_of(file, variable))
            case "keyed", (array, terms.Labelled(key, otherwise)):
                shape = semantics.value_of(file, array)
                known = inherited(semantics, shape, key, Want.DATA) if not isinstance(shape, Static) else None
                return (
                    value_of_resolution(semantics, known.through(shape, dispatches=False))
                    if known
                    else semantics.value_of(file, otherwise)
                )
            case "element" | "key", (iterable,):
                return self._iterated(file, semantics.value_of(file, iterable), is_key=term.name == "key")
        return UNKNOWN

    def _parent(self, own: Value) -> Value:
        """That of a trait is the parent of whichever class uses it."""
        cls = class_of(own)
        written = bases(self.semantics, cls) if cls and not cls.has(MIXIN) else []
        return written[0] if written else Unknown("the parent class")

    def _narrowed(self, cls: Value, before: Value) -> Value:
        """After `instanceof`, an object still has the members that it was known to have."""
        known, tested = class_of(before), class_of(cls)
        if known is None or isinstance(cls, Unknown) or as_ancestor(self.semantics, cls, known):
            return cls
        return before if tested and as_ancestor(self.semantics, before, tested) else Intersection((cls, before))

    def _iterated(self, file: File, iterable: Value, *, is_key: bool) -> Value:
        if isinstance(iterable, Union):
            return union(self._iterated(file, option, is_key=is_key) for option in iterable.options)
        if isinstance(iterable, Product):
            return self._builtin("int") if is_key else union(iterable.items)
        traversable = self.builtin("Traversable")
        for source in (iterable, self._invoke(file, iterable, "getIterator")):
            seen = as_ancestor(self.semantics, source, traversable) if traversable else None
            if seen and len(seen.arguments) == 2 and not isinstance(part := seen.arguments[not is_key], Unknown):
                return part
        return self._invoke(file, iterable, "key" if is_key else "current")

    def _invoke(self, file: File, receiver: Value, name: str) -> Value:
        method = value_of_resolution(self.semantics, member(self.semantics, file, receiver, name, Want.FUNCTION))
        return call_result(self.semantics, file, method, ())

    def result(self, function: Entity, returned: Value) -> Value:
        if function.has(Trait.GENERATOR) and function.definition.type is None:
            return self._builtin("Generator", UNKNOWN, UNKNOWN if returned == NULL else returned)
        return returned

    def may_be_replaced_by_callee(self, file: File, use: int) -> bool:
        return may_be_passed_by_reference(self.program, file, use)

    def variadic(self, parameter: Entity, each: Value) -> Value:
        return self._builtin("array", UNKNOWN, each)


def _has(value: Value, trait: int) -> bool:
    return isinstance(value, Instance) and value.cls.has(trait)


def _is_scalar(value: Value) -> bool:
    """It has no members, so where one is asked of a union, it is not that."""
    return isinstance(value, Outside) and value.is_exact and value.name in _SCALARS


def _is_array(value: Value) -> bool:
    return isinstance(value, Product) or (isinstance(value, Instance) and value.cls.name == "array")


DIALECTS = {
    "php": Dialect(
        "php",
        inherits_constructors=True,
        dynamic=True,
        ignores_case=True,
        call_method="__invoke",
        constructing_words=("self", "static", "parent", "class"),
        unspelled_words=("static",),
    )
}
RULES = {"php": PhpRules}
