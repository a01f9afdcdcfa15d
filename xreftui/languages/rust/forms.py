"""Evaluates the terms that only Rust has. `notation.Form` lists them."""

from collections.abc import Sequence

from xreftui.languages.rust import shapes
from xreftui.languages.rust.candidates import Site
from xreftui.languages.rust.inference import Inference
from xreftui.languages.rust.notation import REFERENCE, Form
from xreftui.languages.rust.shapes import (
    argument,
    built_in_name,
    from_outside,
    generics_of,
    has_holes,
    made_by,
    members_named,
    merged,
)
from xreftui.semantics.classes import class_of
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.signatures import declared_type
from xreftui.semantics.values import (
    NULL,
    UNKNOWN,
    Bindings,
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
from xreftui.syntax.tree import Sort


class Forms:
    def __init__(self, inference: Inference) -> None:
        self._inference, self._members, self._traits = inference, inference.members, inference.traits
        self._semantics, self._value = inference.semantics, inference.value

    def as_type(self, file: File, term: terms.Special) -> Value:
        match term.name, term.operands:
            case Form.BINDING, (int(name), type_):
                return shapes.binding(file.uses[name].name, self._semantics.type_of(file, type_))
            case Form.TYPE | Form.ASSUMED | Form.QUALIFIED, (type_, *_):
                return self._semantics.type_of(file, type_)
        return UNKNOWN

    def as_value(self, file: File, term: terms.Special) -> Value:
        match term.name, term.operands:
            case Form.TYPE | Form.QUALIFIED, _:
                return Static(self.as_type(file, term))
            case Form.LOCAL, (terms.Defined(at), initialiser, written):
                return self._inference.local(file.entity(at), initialiser, written)
            case Form.PARAMETER, (terms.Defined(at),):
                return self._inference.closure_parameter(file.entity(at))
            case Form.JOIN, branches:
                return self._joined(file, branches)
            case Form.FIELDS, (path,):
                return self._with_fields(file, path)
            case Form.LITERAL, (path, *given):
                return self._literal(file, path, given)
            case Form.PART, (terms.Field(matched, name), path):
                return self._part(file, self._value(file, matched), name, path)
            case Form.OPERATOR, (terms.Builtin(trait), left, *right):
                return self._operated(file, self._value(file, left), trait, right)
            case Form.INDEX, (indexed, index):
                return self._indexed(self._value(file, indexed), self._value(file, index))
            case form, (operand,):
                return self._of_one(form, self._value(file, operand))
        return UNKNOWN

    def _of_one(self, form: str, value: Value) -> Value:
        if isinstance(value, Union):
            return union(self._of_one(form, option) for option in value.options)
        if isinstance(value, Unknown | Outside):
            return value if isinstance(value, Unknown) else from_outside(value)
        match form:
            case Form.DEREF:
                return argument(value) if built_in_name(value) == "Pointer" else self._traits.target(value) or value
            case Form.TRY:
                return self._tried(value)
            case Form.AWAIT:
                return self._associated(value, "Future", "Output")
            case Form.ITERATE:
                return self._associated(value, "IntoIterator", "Item")
            case Form.ELEMENT:
                return self._like(value, self._indexed(value, self._traits.built_in("usize")))
        return UNKNOWN

    def _associated(self, value: Value, trait: str, name: str, arguments: tuple[Value, ...] = ()) -> Value:
        alias = members_named(self._traits.built_in(trait).cls, name, Sort.ALIAS)[0]
        is_given_own = isinstance(shapes.referent(value), Outside) and any(map(may_hold_own_type, arguments))
        return UNKNOWN if is_given_own else self._traits.project(value, alias, arguments)

    def _tried(self, value: Value) -> Value:
        if built_in_name(value) == "Poll":
            return self._traits.built_in("Poll", self._tried(argument(value)))
        return argument(value) if built_in_name(value) in ("Option", "Result") else UNKNOWN

    def _joined(self, file: File, branches: Sequence[Term]) -> Value:
        value: Value = NULL
        for branch in branches:
            if not has_holes(value := merged(value, self._value(file, branch))):
                break
        return value

    def _operated(self, file: File, left: Value, trait: str, right: Sequence[Term]) -> Value:
        """`2.0 * vector` is no number if the checkout implements that operator for numbers."""
        operand = shapes.referent(left)
        is_plain = built_in_name(operand) in (*shapes.NUMBERS, "bool", "String")
        if is_plain and not self._members.candidates.namesakes(Site(file, 0, trait.lower())).impls_for(operand):
            return operand
        others = tuple(self._value(file, term) for term in right)
        if is_plain:
            return UNKNOWN if any(map(may_hold_own_type, others)) else operand
        return self._associated(left, trait, "Output", others)

    def _indexed(self, indexed: Value, index: Value) -> Value:
        trait = self._traits.built_in("Index").cls
        for step, _ in self._members.steps(indexed):
            if isinstance(step, Unknown | Outside):
                return step if isinstance(step, Unknown) else from_outside(step)
            if built_in_name(step) == "Slice":
                return self._traits.normalised(self._traits.built_in("Indexed", argument(step), index))
            if built_in_name(step) == "str":
                return step
            if not shapes.is_reference(step) and self._traits.implementations(step, trait):
                return self._associated(step, "Index", "Output", (index,))
        return UNKNOWN

    # Structs, variants and patterns

    def _with_fields(self, file: File, path: Term) -> Value:
        """An `Instance` of a variant stands for its enum's object, with that variant's fields."""
        named = self._semantics.resolve(file, path).entities if isinstance(path, int) else ()
        if named and (named[0].sort is Sort.ENUMERATOR or (named[0].sort is Sort.TYPE and len(named) == 1)):
            return Instance(named[0])
        return self._traits.normalised(self._semantics.type_of(file, path))

    def _literal(self, file: File, path: Term, given: Sequence[Term]) -> Value:
        made = self._with_fields(file, path)
        if isinstance(made, Outside):
            is_given_own = any(self._inference.gives_own_type(file, term) for term in given)
            return shapes.FILLED if is_given_own else made
        if not isinstance(made, Instance) or made.arguments:
            return made
        bindings: Bindings = dict.fromkeys(generics_of(made_by(made.cls)), UNKNOWN)
        for initialiser in given if bindings else ():
            assert isinstance(initialiser, terms.Labelled)
            for field in members_named(made.cls, initialiser.label, Sort.FIELD)[:1]:
                if any(map(has_holes, bindings.values())):
                    declared = declared_type(self._semantics, field)
                    self._inference.pass_as(declared, self._value(file, initialiser.value), bindings)
        return Instance(made_by(made.cls), tuple(bindings.values()))

    def _part(self, file: File, matched: Value, name: str, path: Term) -> Value:
        whole = shapes.referent(matched)
        if isinstance(whole, Union) and whole.options:
            whole = next((option for option in whole.options if built_in_name(option) != "Slice"), whole)
        if path is not None:
            whole = self._as_written(self._with_fields(file, path), whole)
        site = Site(file, file.uses[path].scope if isinstance(path, int) else 0, name, sees_private=True)
        part = self._members.field(site, whole).value
        return self._like(matched, part) if part else whole if isinstance(whole, Unknown) else UNKNOWN

    def _as_written(self, written: Value, matched: Value) -> Value:
        """The struct or variant that a pattern names, with the type arguments of the value that it matches."""
        if not isinstance(written, Instance):
            return matched if isinstance(matched, Outside | Unknown) else from_outside(matched)
        made: Entity = made_by(written.cls)
        if isinstance(matched, Instance) and class_of(matched) is made:
            return Instance(written.cls, matched.arguments)
        each: Value = matched if isinstance(matched, Unknown) else UNKNOWN
        each = from_outside(matched) if isinstance(matched, Outside) else each
        return Instance(written.cls, written.arguments or (each,) * len(generics_of(made)))

    def _like(self, matched: Value, part: Value) -> Value:
        """A pattern that matches through a reference takes references to the parts."""
        is_borrowed = shapes.is_reference(matched) and not isinstance(part, Unknown)
        return self._traits.built_in(REFERENCE, part) if is_borrowed else part
