"""Looks a name up: among locals, in the classes around it, and in namespaces from the inside out."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from msgspec.structs import replace

from xreftui.languages.c.lowering.records import Named, Used
from xreftui.languages.c.meaning.classes import Classes
from xreftui.languages.c.meaning.linkage import Linkage
from xreftui.languages.c.meaning.macros.expanded import Expansion
from xreftui.languages.c.meaning.macros.inline import Effect
from xreftui.languages.c.meaning.macros.preprocessor import Preprocessor
from xreftui.languages.c.meaning.namespaces import GLOBAL, Form, Levels, Namespaces, is_in_class, namespace_of, usable
from xreftui.languages.c.meaning.surroundings import surroundings
from xreftui.languages.c.meaning.templates import template_of
from xreftui.languages.c.meaning.values import class_in, is_type_parameter
from xreftui.languages.c.meaning.written import (
    Path,
    has_row,
    head_of,
    is_cpp,
    is_defined,
    is_specialisation,
    lowered,
    row_of,
    scope_of,
    use_of,
)
from xreftui.semantics.bindings import meaning_of
from xreftui.semantics.classes import ancestry, own_instance, owner_of, unseen_ancestors
from xreftui.semantics.contracts import Fit, Semantics
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.evaluation import instance_of
from xreftui.semantics.members import member
from xreftui.semantics.overloads import applicability
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside, unknown
from xreftui.semantics.values import (
    UNKNOWN,
    Foreign,
    Instance,
    Outside,
    Package,
    Static,
    Unknown,
    Value,
    parts_of,
    union,
)
from xreftui.syntax.tree import NOWHERE, Flow, Link, Sort, Trait, Want

_AFTER_NAMESPACE = re.compile(r"\bnamespace(?:\s+\w+\s*=)?[\s:]*(?:\w+::)*\Z")


class Lookup:
    def __init__(
        self, semantics: Semantics, linkage: Linkage, namespaces: Namespaces, classes: Classes, macros: Preprocessor
    ) -> None:
        self._semantics, self._program = semantics, semantics.program
        self._linkage, self._namespaces, self._classes = linkage, namespaces, classes
        self._macros = macros

    def resolve(self, file: File, at: int) -> Resolution | None:
        """None for a member of an object, which the general rule finds."""
        use = use_of(file, at)
        if isinstance(use, Used) and ((use.link is Link.MEMBER and use.is_pasted) or use.is_head_in_macro):
            return self._local(file, use) or outside()
        if use.link is not Link.NONE:
            return self._local(file, use) or (self._qualified(file, use) if use.link is Link.SCOPE else None)
        effect = self._effect_on(file, at)
        if Effect.MEMBER in effect and (as_member := self._macros.inline.as_member(file, at)) is not None:
            return self._semantics.resolve(file, as_member)
        resolution = self._local(file, use) or self._of_generated_signature(file, use)
        is_only_part = (Effect.CONSUMED in effect and Effect.KEPT not in effect) or (
            isinstance(use, Used) and use.is_pasted
        )
        if resolution is None and is_only_part and not self._macros.library.macros(file, use.name):
            return Resolution(tuple(self._macros.generated.made_from(file, use.offset)), value=UNKNOWN)
        if resolution is None and self._namespaces.has_overloads(file):
            return self._in_cpp(file, use)
        return resolution or self._in_namespaces(file, use, None) or self._unfound(file, use)

    def _effect_on(self, file: File, at: int) -> Effect:
        """A macro that is an argument is replaced before anything is done with it."""
        use = use_of(file, at)
        if use.arguments is not None or use.flow is not Flow.PASSED:
            return Effect.NONE
        is_macro = not use.is_local and self._macros.library.macros(file, use.name)
        return Effect.NONE if is_macro else self._macros.inline.effect_on(file, at)

    def _of_generated_signature(self, file: File, use: Named) -> Resolution | None:
        """A body that follows an invocation has the parameters and the class that the macro writes before it."""
        holder = file.entity(use.holder) if use.holder != NOWHERE else None
        if holder is None or (invocation := self._macros.generated.invocation_of_body(holder)) is None:
            return None
        may_be_parameter = use.name in invocation.words or use.arguments is None
        if not (may_be_parameter or is_cpp(file)) or not (function := self._macros.generated.signature_of_body(holder)):
            return None
        if parameter := next((entity for entity in function.parameters if entity.name == use.name), None):
            return one_symbol([parameter])
        owner = owner_of(self._semantics, function)
        return self._classes.in_class(owner, use.name, use.want) if owner and class_in(owner) else None

    def _local(self, file: File, use: Named) -> Resolution | None:
        syntax = lowered(file)
        if not isinstance(use, Used) or not syntax.columns.named(use.name)[1]:
            return None
        if use.link is Link.NONE:
            at = syntax.label(use) or (syntax.local(use) if use.is_local else None)
        else:
            at = syntax.parameter_of_macro(use)
        return one_symbol([file.entity(at)]) if at else None

    # Bare names in C++

    def _in_cpp(self, file: File, use: Named) -> Resolution:
        semantics, around = self._semantics, surroundings(self._semantics, file, use.scope)
        is_open = around.is_in_unknown_class  # some class around it may have members that are not at hand
        for owner in around.owners:
            if declared := self._declared_by(file, owner, use):
                return declared
            if owner.sort is Sort.TYPE and use.want is not Want.TYPE:
                is_open = is_open or any(isinstance(a, Unknown) for a in unseen_ancestors(semantics, Instance(owner)))
        is_open = is_open or (use.holder != NOWHERE and file.entity(use.holder).sort is Sort.MACRO)
        free = self._in_namespaces(file, use, around.levels)
        if not is_open or use.want is Want.TYPE or not self._is_name_of_member(use):
            return free or self._unfound(file, use)
        because = f"whether the class around it has `{use.name}`"
        if free is None:
            return unknown(use.name, because)
        return replace(free, unknown=use.name, because=because) if any(e.is_function for e in free.entities) else free

    def _is_name_of_member(self, use: Named) -> bool:
        return any(map(is_in_class, self._namespaces.namesakes(use.name, Form.of(use))))

    def _declared_by(self, file: File, owner: Entity, use: Named) -> Resolution | None:
        """By a function, a class or a template around the use."""
        parameters = (owner.file.entity(at) for at in owner.definition.type_parameters)
        if parameter := next((entity for entity in parameters if entity.name == use.name), None):
            return one_symbol([parameter])
        if owner.sort is Sort.FUNCTION:
            syntax = lowered(owner.file)
            types = [at for at in syntax.columns.named(use.name)[0] if syntax.columns.row(at).sort is Sort.TYPE]
            declared = map(owner.file.entity, [*types, *syntax.usings_of(use.name, Sort.IMPORT, Sort.ALIAS)])
            own = [e for e in declared if e.definition.scope == owner.at and e.definition.offset != use.offset]
            return meaning_of(self._semantics, own, use.want) if own else None
        is_among_bases = owner.file is file and owner.at == use.scope and has_row(owner) and owner.sort is Sort.TYPE
        if owner.sort is not Sort.TYPE or (is_among_bases and use.offset < head_of(owner).tokens.end):
            return None
        own_type = own_instance(self._semantics, owner)
        declared_member = self._classes.in_class(own_type, use.name, use.want)
        return declared_member and self._as_template(self._classes.as_class(declared_member, own_type), file, use)

    def _as_template(self, resolution: Resolution, file: File, use: Named) -> Resolution | None:
        """With arguments after it, the name of a specialisation means its template."""
        is_specialised = resolution.certain and is_specialisation(resolution.certain[0])
        return None if is_specialised and lowered(file).columns.text.after(use.end).startswith("<") else resolution

    def _in_namespaces(
        self, file: File, use: Named, levels: Levels | None, form: Form | None = None
    ) -> Resolution | None:
        """Without `levels`, as C does. Other files' invocations are expanded only if nothing else defines the name."""
        form = form or Form.of(use)
        may_be_own = isinstance(file, Expansion) or not self._namespaces.is_declared_for(file, use.name, form)
        own = self._macros.generated.in_file(file, use.name) if may_be_own else []
        if levels and form is Form.CALL and not file.is_prelude:
            own = [*own, *self._macros.overloads(use.name)]
        resolution = self._among(file, use, form, levels, own)
        if resolution and (resolution.is_outside or any(map(is_defined, resolution.certain or resolution.candidates))):
            return resolution
        if file.is_prelude or (resolution and resolution.entities[0].file.is_prelude) or _may_name_namespace(file, use):
            return resolution
        more = self._macros.definitions(use.name) if resolution else self._macros.seen_by(file, use.name)
        return self._among(file, use, form, levels, more) if more else resolution

    def _among(
        self, file: File, use: Named, form: Form, levels: Levels | None, made: list[Entity]
    ) -> Resolution | None:
        if levels is None:
            return self._typed(self._namespaces.in_c(file, use.name, form, made))
        paths = frozenset().union(*levels)
        made = [entity for entity in usable(made, form) if namespace_of(entity) in paths and not is_in_class(entity)]
        namesakes = (*self._namespaces.visible(file, use.name, form, levels), *made, *self._imported(file, use))
        if form is Form.CALL and use.link is Link.NONE and all(entity.is_function for entity in namesakes):
            namesakes = (*namesakes, *self._by_arguments(file, use, namesakes))
        chosen = self._namespaces.choose(file, use, list(dict.fromkeys(namesakes)))
        return self._typed(chosen and self._unless_standard(file, use, chosen))

    def _unless_standard(self, file: File, use: Named, chosen: Resolution) -> Resolution:
        """What the checkout adds to `std` stands beside that namespace's own overloads, which are not at hand."""
        added = [e for e in chosen.entities if e.is_function and namespace_of(e) == ("std",) and not e.file.is_prelude]
        if not added or len(added) < len(chosen.entities) or use.arguments is None:
            return chosen
        best = max(applicability(self._semantics, file, function, use.arguments, None) for function in added)
        if best is Fit.NO:
            return outside()
        return chosen if best is Fit.EXACT else chosen.doubted(f"whether the standard library's `{use.name}` is meant")

    def _imported(self, file: File, use: Named) -> list[Entity]:
        """By the file's `using a::name;` outside any class or function."""
        if use.is_import or use.link is not Link.NONE:
            return []
        imports = map(file.entity, lowered(file).usings_of(use.name, Sort.IMPORT))
        outer = (e for e in imports if file.entity(e.definition.scope).sort in (Sort.NAMESPACE, Sort.MODULE))
        resolutions = (self._semantics.resolve(file, cast(int, binding.definition.value)) for binding in outer)
        return [entity for resolution in resolutions for entity in resolution.entities if has_row(entity)]

    def _by_arguments(self, file: File, use: Named, found: Sequence[Entity]) -> list[Entity]:
        """Argument-dependent look-up: the functions in the namespaces of the arguments' classes."""
        paths = frozenset(self._namespaces.paths_having(use.name, Form.CALL)) - set(map(namespace_of, found))
        elsewhere = [entity for entity in self._namespaces.within(use.name, Form.CALL, paths) if entity.is_function]
        elsewhere = [e for e in elsewhere if not e.has(Trait.METHOD) and self._linkage.is_seen(file, e)]
        if not elsewhere or not use.arguments:
            return []
        values = [self._semantics.value_of(file, argument) for argument in use.arguments]
        associated = {path for value in values for path in self._associated(value)}
        is_open = any(isinstance(value, Unknown) or is_type_parameter(value) for value in values)
        return [e for e in elsewhere if namespace_of(e) in associated or (is_open and not e.file.is_prelude)]

    def _associated(self, value: Value) -> Iterator[Path]:
        for ancestor in ancestry(self._semantics, value):
            if cls := class_in(ancestor):
                yield (
                    row_of(cls).scope[: len(row_of(cls).scope) - cls.definition.prefix.count("::")]
                    if has_row(cls)
                    else ()
                )
        for part in parts_of(value):
            yield from self._associated(part)

    # Qualified names

    def _qualified(self, file: File, use: Named) -> Resolution:
        semantics = self._semantics
        qualifier = semantics.value_of(file, use.receiver)
        if (written := _as_namespace(qualifier)) is None:
            resolution = member(semantics, file, qualifier, use.name, use.want)
            is_constructor = use.is_import or ((cls := class_in(qualifier)) is not None and cls.name == use.name)
            return resolution if is_constructor else self._classes.as_class(resolution, qualifier)
        around = surroundings(semantics, file, use.scope).levels if written else GLOBAL
        levels = tuple(frozenset((*path, *written) for path in level) for level in around)
        return self._in_namespaces(file, use, levels) or self._unfound(file, use, written)

    # Types

    def _typed(self, resolution: Resolution | None) -> Resolution | None:
        """A template stands for its specialisations, and the variants of a type are all of them at once."""
        if resolution is None or not resolution.certain or not all(entity.is_type for entity in resolution.certain):
            return resolution
        types = [e for e in resolution.certain if not is_specialisation(e)] or template_of(resolution.certain[0])
        value = Static(union(instance_of(self._semantics, entity) for entity in types)) if len(types) > 1 else None
        return replace(resolution, certain=tuple(types), value=value)

    # What no look-up finds

    def _unfound(self, file: File, use: Named, written: Path = ()) -> Resolution:
        name = ".".join((*written, use.name))
        if not self._program.catalog.is_whole:
            return unknown(use.name, f"where `{use.name}` is defined")
        if use.arguments is None and _may_name_namespace(file, use):
            return self._namespace(file, use, written)
        if Form.of(use) is Form.TYPE and not file.is_prelude and (macro := self._as_macro(file, use)):
            return macro
        if is_cpp(file) and written[:1] != ("std",) and (elsewhere := self._in_other_namespace(file, use, written)):
            return elsewhere
        declared = self._only_declared(use) if isinstance(use, Used) else ()
        if Form.of(use) is Form.TAG:  # it is no alias, whatever else it is
            if any(e.sort is Sort.TYPE and is_defined(e) for e in self._program.definitions(use.name, "c")):
                return Resolution(declared, value=Unknown(f"which `{use.name}` this file sees"))
            return Resolution(declared, value=Static(Outside(name, is_exact=True)))
        is_generated = (
            is_cpp(file) and written[:1] != ("std",) and self._linkage.includes.may_lack_own_header(file.path)
        )
        if Form.of(use) is Form.VALUE and not written and use.name.islower() and not file.is_prelude:
            return Resolution(declared, value=Unknown(f"the type of `{use.name}`"))  # a macro may have declared it
        value = Unknown(f"what `{use.name}` is, which the checkout lacks") if is_generated else Foreign(name)
        return Resolution(declared, value=value)

    def _only_declared(self, use: Named) -> tuple[Entity, ...]:
        """A type that the checkout never defines."""
        if use.arguments is not None:
            return ()
        namesakes = self._program.definitions(use.name, "c")
        return tuple(entity for entity in namesakes if entity.sort is Sort.TYPE and not is_defined(entity))

    def _namespace(self, file: File, use: Named, written: Path) -> Resolution:
        """Its value is as it is written: which namespace that is turns out when a member is sought in it."""
        path = (*written, use.name)
        namesakes = self._program.definitions(use.name, "c") if isinstance(use, Used) else []
        opened = [entity for entity in namesakes if entity.sort is Sort.NAMESPACE]
        for level in surroundings(self._semantics, file, use.scope).levels if opened else ():
            if meant := next((e for e in opened if (*scope_of(e), e.name) in {(*o, *path) for o in level}), None):
                return Resolution((meant,), value=Package(".".join(path)))
        return outside(Package(".".join(path)))

    def _as_macro(self, file: File, use: Named) -> Resolution | None:
        """A name in the place of a type that is none: a macro, or an operand that was taken for a type."""
        if not isinstance(use, Used):
            macros = [e for e in self._namespaces.namesakes(use.name, Form.VALUE) if e.sort is Sort.MACRO]
            resolution = self._namespaces.meaning_of_symbol(
                file, [e for e in macros if self._linkage.includes.sees(file.path, e.file.path)]
            )
            types = (self._replacement(macro) for macro in (resolution.entities if resolution else ()))
            return resolution and replace(resolution, value=Static(union(types)))
        levels = surroundings(self._semantics, file, use.scope).levels if is_cpp(file) else None
        return self._in_namespaces(file, use, levels, Form.VALUE)

    def _replacement(self, macro: Entity) -> Value:
        head = head_of(macro)
        return self._semantics.type_of(macro.file, head.parser.type_in(head.name + 1, head.tokens.last))

    def _in_other_namespace(self, file: File, use: Named, written: Path) -> Resolution | None:
        """A header's `using`, or a macro that opens a namespace, may bring in what the file sees elsewhere."""
        form = Form.of(use)
        paths = frozenset(self._namespaces.paths_having(use.name, form))
        namesakes = [e for e in self._namespaces.within(use.name, form, paths) if not e.has(Trait.METHOD)]
        seen = [e for e in namesakes if not e.file.is_prelude and self._linkage.is_seen(file, e)]
        if reached := [entity for entity in seen if self._is_reached_through_macro(file, use, written, entity)]:
            return self._typed(self._namespaces.choose(file, use, reached))
        resolution = self._typed(self._namespaces.choose(file, use, seen))
        if resolution is None or self._is_brought_in(file, use.name, resolution):
            return resolution
        because = f"which namespace `{use.name}` is in"
        return replace(one_of(resolution.entities, because), value=Unknown(because))

    def _is_reached_through_macro(self, file: File, use: Named, written: Path, entity: Entity) -> bool:
        """Whether the look-up finds it, but for the namespaces that macros open in either file."""
        opened = self._macros.generated.namespaces_opened(file) | self._macros.generated.namespaces_opened(entity.file)
        own = [name for name in namespace_of(entity) if name not in opened]
        tried = ((*path, *written) for level in surroundings(self._semantics, file, use.scope).levels for path in level)
        return bool(opened) and any([name for name in path if name not in opened] == own for path in tried)

    def _is_brought_in(self, file: File, name: str, resolution: Resolution) -> bool:
        """By a `using` in one of the file's headers."""
        spaces = {path[-1] for entity in resolution.certain if (path := namespace_of(entity))}
        if len(spaces) != 1:
            return False
        space, having = spaces.pop(), self._program.having
        paths = set(having("using")).intersection(having(space))
        headers = (path for path in sorted(paths) if path != file.path and self._linkage.includes.sees(file.path, path))
        for header in self._program.files_among(headers, "c"):
            usings = lowered(header).usings
            if lowered(header).usings_of(name, Sort.IMPORT) or any(u.namespace[-1:] == (space,) for u in usings):
                return True
        return False


def _may_name_namespace(file: File, use: Named) -> bool:
    text = lowered(file).columns.text
    return is_cpp(file) and (
        text.after(use.end).startswith("::") or bool(_AFTER_NAMESPACE.search(text.before(use.offset)))
    )


def _as_namespace(qualifier: Value) -> Path | None:
    """An alias of a namespace is read as that of a type from outside the checkout."""
    named = qualifier.instance if isinstance(qualifier, Static) else qualifier
    if isinstance(named, Package | Foreign) or (isinstance(named, Outside) and not (named.arguments or named.is_exact)):
        return tuple(named.name.split(".")) if named.name else ()
    return None
