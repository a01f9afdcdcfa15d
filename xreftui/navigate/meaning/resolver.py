"""Says what each use means, by the type of what stands before it."""

import re
from itertools import chain

from xreftui.model.reference import Kind
from xreftui.navigate.meaning.dialects import BUILT_IN, WRAPPERS
from xreftui.navigate.meaning.entities import ANY_MEMBER, NOTHING, Entity, File, Meaning, Sureness, Type
from xreftui.navigate.meaning.program import Program
from xreftui.navigate.meaning.scopes import Scopes
from xreftui.syntax.facts import MANY, UseRow
from xreftui.syntax.tree import Access, Flow, Link, Sort, Trait

_LONGEST_CHAIN = 40  # of uses whose types depend on one another
_TAG = re.compile(rb"(?:struct|union|enum|class)$")
_ELEMENT_OF = re.compile(rb"\s*(?::(?![:=])|in\b|of\b)")
_VALUE_OF = re.compile(rb"\s*=\s*(?:new\b|(\*))")


class Resolver:
    """For one thread at a time."""

    def __init__(self, program: Program) -> None:
        self.program, self.scopes = program, Scopes(program)
        self._meanings: dict[tuple[File, int], Meaning] = {}
        self._types: dict[tuple[File, int], Type | None] = {}
        self._depth = 0

    def meaning(self, file: File, at: int) -> Meaning:
        if (found := self._meanings.get((file, at))) is None:
            found = self._meanings[file, at] = self._resolve(file, at)
        return found

    def _resolve(self, file: File, at: int) -> Meaning:
        use, scopes = file.use(at), self.scopes
        if use.local:
            return NOTHING
        holder, arguments = file.holder(use), use.arguments if use.kind is Kind.CALL else None
        if use.link is Link.NONE:
            return self._bare(file, use, holder, arguments)
        if (found := scopes.qualified(file, at, arguments)) is not None:
            return found
        if use.link in (Link.SELF, Link.SUPER):
            if not (owner := scopes.own_class(holder)):
                return ANY_MEMBER
            if use.link is Link.SELF:
                return self._member(file, use, Type(owner.name, (owner,)))
            bases = (self._member(file, use, base)._replace(classes=()) for base in scopes.bases(owner))
            return max(bases, key=lambda meaning: bool(meaning.candidates), default=ANY_MEMBER)
        if use.receiver < 0:
            return self._member(file, use, scopes.declared(file, use.type, use.line, use.column))
        if use.link is Link.SCOPE:
            return self._member(file, use, scopes.spelled(file, use.receiver))._replace(classes=())
        return self._member(file, use, self._object(file, use))

    def _bare(self, file: File, use: UseRow, holder: Entity | None, arguments: int | None) -> Meaning:
        scopes = self.scopes
        if use.kind is Kind.DERIVED or (file.is_c and arguments is None and _TAG.search(file.before(use))):
            return scopes.lookup(file, holder and scopes.parent(holder), use.name, None, types=True)
        found = scopes.lookup(file, holder, use.name, arguments)
        if holder and holder.sort is Sort.MACRO:
            if holder in found.candidates:  # a macro is not expanded within itself
                found = found._replace(candidates=tuple(one for one in found.candidates if one.sort is not Sort.MACRO))
            is_cpp = file.dialect.overloads and b"::" in file.source.data
            return found if found.candidates or not is_cpp else ANY_MEMBER  # it may be expanded in a method
        if found.candidates or not file.dialect.implicit_self or not holder:
            return found
        owner = scopes.own_class(holder)
        is_inherited = scopes.has_unknown_base(owner) if owner else any(map(scopes.is_member, scopes.around(holder)))
        # In Kotlin and Ruby a block may have some other object as its `self`.
        return ANY_MEMBER if is_inherited or not file.dialect.counts_arguments else found

    def _member(self, file: File, use: UseRow, type_: Type | None) -> Meaning:
        if type_ is None:
            return ANY_MEMBER
        arguments = use.arguments if use.kind is Kind.CALL and (file.is_c or use.link is not Link.SCOPE) else MANY
        is_new = use.name == "new" and file.dialect.family == "ruby"
        found = [one for owner in type_.classes for one in self.scopes.members(owner, use.name, arguments)]
        if found := list(dict.fromkeys(found)) or list(type_.classes if is_new else ()):
            sure = len({one.file for one in found}) == 1 or len(type_.classes) == 1
            sure = sure and not any(self.scopes.may_be_hidden(owner, found[0]) for owner in type_.classes)
            return Meaning.of(found, sure=sure)._replace(classes=type_.classes)
        if type_.argument and not file.is_c and re.fullmatch(WRAPPERS, type_.name):
            return self._member(file, use, type_.argument)
        if type_.classes or (file.is_c and not type_.name.islower()):  # a macro or a generated file may declare it
            return ANY_MEMBER
        if file.is_c:
            return ANY_MEMBER if not file.dialect.overloads else Meaning((), Sureness.FOREIGN)
        is_closed = re.fullmatch(BUILT_IN, type_.name) and not file.dialect.open_classes
        return NOTHING if is_closed else Meaning((), Sureness.FOREIGN)

    def _object(self, file: File, use: UseRow) -> Type | None:
        """The type of what stands before a member's name."""
        type_, before = self.type_of(file, use.receiver), file.before(use)
        if not type_:
            return None
        rest = before.rstrip(b"->.?!")
        if rest.endswith(b"]") and not (type_ := self._element(file, type_)):
            return None
        is_dereferenced = rest.endswith(b")") and b"(*" in rest and file.use(use.receiver).kind is not Kind.CALL
        if file.is_c and (before.endswith(b"->") or is_dereferenced):
            pointed = self._pointed(type_)
            has_it = pointed and any(self.scopes.members(one, use.name) for one in pointed.classes)
            return pointed if has_it or not type_.classes else type_
        return type_

    def _element(self, file: File, type_: Type) -> Type | None:
        if type_.argument or not file.is_c:
            return type_.argument or (None if file.dialect.dynamic or not type_.classes else type_)
        found = [one for owner in type_.classes for one in self.scopes.members(owner, "operator[]")]
        return self.scopes.type_of(found[0]) if found else type_ if type_.classes else None

    def _pointed(self, type_: Type) -> Type | None:
        """What `->` leads to, in C++."""
        if not type_.classes:
            return type_.argument
        found = [one for owner in type_.classes for one in self.scopes.members(owner, "operator->")]
        return (type_.argument or self.scopes.type_of(found[0])) if found else type_

    def type_of(self, file: File, at: int) -> Type | None:
        """Of the value of the chain that ends at a use."""
        if (file, at) not in self._types and self._depth < _LONGEST_CHAIN:
            self._types[file, at] = None
            self._depth += 1
            try:
                self._types[file, at] = self._infer(file, at)
            finally:
                self._depth -= 1
        return self._types.get((file, at))

    def _infer(self, file: File, at: int) -> Type | None:
        use, scopes = file.use(at), self.scopes
        if use.local:
            return None if use.kind is Kind.CALL else self._local(file, at)
        if use.link is Link.NONE and use.name in ("self", "this", "cls"):
            return Type(owner.name, (owner,)) if (owner := scopes.own_class(file.holder(use))) else None
        is_generic = use.kind is Kind.CALL and use.type and (use.link is Link.NONE or use.receiver >= 0)
        given = scopes.declared(file, use.type, use.line, use.column) if is_generic else None
        if given and file.is_c and use.name.endswith(("cast", "cast_or_null", "cast_if_present")):
            return given
        meaning = self.meaning(file, at)
        if not meaning.candidates:
            if given and re.match(r"make_?[A-Za-z]+$", use.name):
                return Type("unique_ptr", (), given)
            is_class = use.name[:1].isupper() and not meaning.is_open and not file.is_c and file.dialect.family != "go"
            return (
                scopes.spelled(file, at)
                if is_class and (use.kind is not Kind.CALL or not file.dialect.dynamic)
                else None
            )
        types = [self._value(one, file, use, given) for one in meaning.candidates]
        if given and given in types:  # only the template takes a type argument
            return given
        if None in types or len({one.name for one in types if one}) > 1:
            return None
        first = types[0]
        return first and first._replace(classes=tuple(dict.fromkeys(chain(*(one.classes for one in types if one)))))

    def _value(self, one: Entity, file: File, use: UseRow, given: Type | None) -> Type | None:
        """The type of a use that means `one`. `given` is the call's type argument."""
        scopes, is_call = self.scopes, use.kind is Kind.CALL
        if one.is_type:
            found = scopes.as_type(one)
            return found._replace(argument=given) if found and given else found
        if one.is_data and not is_call:
            return scopes.type_of(one) or (None if one.type else self._stored_in(one))
        if not one.is_function or not (is_call or file.dialect.dynamic):
            return None
        name = one.type.partition("<")[0]
        if given and (inner := [each for owner in given.classes for each in scopes.members(owner, name, types=True)]):
            return self._value(inner[0], file, use, None)  # `typename T::Result`
        found = scopes.type_of(one)
        if not (one.file.is_c and (found is None or (found.argument is None and "<" in one.type))):
            return found or given
        # It is written in terms of a template's parameter.
        owner = self._object(file, use) if use.link is Link.MEMBER and use.receiver >= 0 and not given else None
        argument = given or (owner.argument if owner and one.type else None)
        return found._replace(argument=argument) if found else argument

    def _stored_in(self, one: Entity) -> Type | None:
        """The type of all that its own file stores in a variable or field that has none declared."""
        file = one.file
        values = [at for at in file.held_by(one) if file.use(at).flow is Flow.STORED and file.use(at).target < 0]
        link = Link.SELF if one.sort is Sort.FIELD else Link.NONE
        return self._agreed(file, [at for at in file.using(one.name) if file.use(at).link is link], values[-1:])

    def _local(self, file: File, at: int) -> Type | None:
        use = file.use(at)
        same = [each for each in file.using(use.name) if (other := file.use(each)).local and other.holder == use.holder]
        starts = [each for each in same if each <= at and file.use(each).kind in (Kind.DEFINITION, Kind.DECLARATION)]
        first = file.use(starts[-1]) if starts else use
        if (text := use.type or (first.type if not file.dialect.dynamic else "")) and text not in ("auto", "var"):
            return self.scopes.declared(file, text, first.line, first.column)
        if use.name in ("self", "cls") and (owner := self.scopes.own_class(file.holder(use))):
            return Type(owner.name, (owner,))
        if not starts:
            return None
        if file.dialect.dynamic and len([each for each in same if file.use(each).access is Access.WRITE]) > 1:
            return self._agreed(file, same, []) if file.use(starts[0]).access is Access.WRITE else None
        if starts[-1] in file.stored and not _VALUE_OF.match(file.after(first)):
            is_default = file.dialect.dynamic and (holder := file.holder(use)) and first.line == holder.line
            return None if is_default else self.type_of(file, file.stored[starts[-1]])
        return self._written_after(file, starts[-1])

    def _agreed(self, file: File, uses: list[int], values: list[int]) -> Type | None:
        """The one type of `values` and of what is written to `uses`, leaving aside a null."""
        for at in uses:
            if at in file.stored:
                values.append(file.stored[at])
            elif file.use(at).access is Access.WRITE and not re.match(
                rb"\s*=\s*(None|null|nil)\b", file.after(file.use(at))
            ):
                return None
        types = {self.type_of(file, at) for at in values}
        return types.pop() if len(types) == 1 else None

    def _written_after(self, file: File, start: int) -> Type | None:
        """The type of a local that is followed by `: chain`, `in chain`, `= *chain` or `= new Type`."""
        after, uses = file.after(file.use(start)), file.source.facts.uses
        if not (form := _ELEMENT_OF.match(after) or _VALUE_OF.match(after)) or (last := start + 1) >= len(uses):
            return None
        if re.search(rb"[,\[(]$", file.before(file.use(start))) and not re.search(
            rb"for\($", file.before(file.use(start))
        ):
            return None
        for at in range(last + 1, min(last + 16, len(uses))):
            last = at if file.use(at).receiver == last else last
        if not (type_ := self.type_of(file, last)):
            return None
        if form.re is _VALUE_OF:
            return self._pointed(type_) if form[1] else type_
        if not file.is_c:
            return None if re.search(r"(?i)map|dict|record", type_.name) else type_.argument
        begins = [
            one for owner in type_.classes for one in self.scopes.members(owner, "begin") if one.has(Trait.METHOD)
        ]
        cursor = self.scopes.type_of(begins[0]) if begins else None
        if type_.name == "iterator_range" or type_.name.endswith("Range"):
            cursor = type_.argument
        return (self._pointed(cursor) if cursor else None) or (None if cursor else type_.argument)
