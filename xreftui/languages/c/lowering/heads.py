"""Parses the head of one definition: its type, its parameters, its template's parameters and its bases."""

import re
from functools import cached_property
from typing import NamedTuple

from xreftui.languages.c.lowering.expressions import Parser
from xreftui.languages.c.lowering.tokens import Tokens, is_name
from xreftui.languages.c.lowering.types import QUALIFIERS, SCALAR_WORDS, TAGS, Names, scalar
from xreftui.syntax.facts import DefinitionRow
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import Sort, Trait

_ACCESS = frozenset(("public", "protected", "private", "virtual"))
_NO_PART_OF_SIGNATURE = frozenset(("&", "&&", "::", *QUALIFIERS, *TAGS))


class Parameter(NamedTuple):
    """Of a function, a macro or a template. The places are those of tokens."""

    start: int
    default: int  # its `=`, or else its end
    end: int
    name: int | None
    traits: int


class Head:
    def __init__(self, row: DefinitionRow, tokens: Tokens, offset: int, names: Names, scope: int) -> None:
        """`offset` is that of its name, and `scope` is where the names in it are looked up."""
        self.row, self.tokens, self.words, self._names = row, tokens, tokens.words, names
        self.name, self.parser = tokens.at(offset), Parser(tokens, names, scope)

    @cached_property
    def type(self) -> Term:
        """Declared, returned or aliased. None for `auto`."""
        row, name, tokens = self.row, self.name, self.tokens
        if row.sort is Sort.ALIAS and self.words[name + 1] == "=":
            return self.parser.type_in(name + 2, tokens.find(name + 2, None, ";"))
        if row.sort is Sort.FUNCTION and (opener := self._parameter_list) is not None:
            arrow = tokens.find(opener, None, "->", "{", ";", ":", "=")
            if self.words[arrow] == "->":
                return self.parser.type_in(arrow + 1, tokens.last)
            if self.is_conversion:
                return self.parser.type_in(name + 1, opener)
        return self.parser.declared(name, row.type.partition("<")[0])

    @property
    def is_conversion(self) -> bool:
        following = self.words[self.name + 1]
        return self.words[self.name] == "operator" and is_name(following) and following not in ("new", "delete")

    def has_specifier(self, word: str) -> bool:
        return word in (self.words[at] for at in range(self._start, self.name))

    @cached_property
    def _start(self) -> int:
        """Of its declaration."""
        start = self.name
        for at in self.tokens.backward(self.name):
            if self.words[at] in (";", "}", ":"):
                break
            start = self.tokens.partner[at]
        return start

    # Functions and macros

    @cached_property
    def _parameter_list(self) -> int | None:
        words, at = self.words, self.name + 1
        if words[self.name] == "operator" and words[at : at + 3] == ["(", ")", "("]:
            at += 2
        at += words[at] == ")"  # `int (name)(int)`
        opener = self.tokens.find(at, None, "(", ";", "{")
        if words[opener] != "(" or not self.tokens.opens(opener):
            return None
        is_doubled = words[opener + 1] == "(" and self.tokens.partner[opener + 1] == self.tokens.partner[opener] - 1
        return opener + is_doubled  # `int name __P((int))`

    @cached_property
    def parameters(self) -> list[Parameter]:
        if (opener := self._parameter_list) is None:
            return []
        spans = self.tokens.items(opener)
        return [self._parameter(start, end) for start, end in spans if self.words[start:end] != ["void"]]

    def _parameter(self, start: int, end: int) -> Parameter:
        tokens = self.tokens
        default = tokens.find(start, end, "=")
        is_variadic = tokens.find(start, default, "...") < default
        introduced = (at for at in range(start, default) if self._names.introduces_local(tokens.offsets[at]))
        traits = Trait.OPTIONAL * (default < end) | Trait.VARIADIC * is_variadic
        return Parameter(start, default, end, next(introduced, None), traits)

    @cached_property
    def signature(self) -> tuple[str, ...]:
        """The types of its parameters as written, without their qualifiers, references and `const`."""
        return tuple(self._spelling(parameter) for parameter in self.parameters)

    def _spelling(self, parameter: Parameter) -> str:
        words = self.words
        places = (at for at in range(parameter.start, parameter.default) if at != parameter.name)
        kept = [words[at] for at in places if words[at] not in _NO_PART_OF_SIGNATURE and words[at + 1] != "::"]
        if scalars := [word for word in kept[: kept.index("<") if "<" in kept else None] if word in SCALAR_WORDS]:
            kept = [scalar(scalars), *(word for word in kept if word not in SCALAR_WORDS)]
        return re.sub(r"\[ \[.*?\] \] ?", "", " ".join(kept)).replace("[ ]", "*")

    @cached_property
    def qualifiers(self) -> frozenset[str]:
        """The words between a function's parameters and its body, such as `const`."""
        if (opener := self._parameter_list) is None:
            return frozenset()
        start = self.tokens.partner[opener] + 1
        return frozenset(self.words[start : self.tokens.find(start, None, "{", ";", ":", "->")])

    # Templates

    @cached_property
    def template_parameters(self) -> list[Parameter]:
        """A member that is defined outside its class has those of the class first."""
        openers = (at + 1 for at in self.tokens.forward(self._start, self.name) if self.words[at] == "template")
        lists = [opener for opener in openers if self.words[opener] == "<" and self.tokens.opens(opener)]
        return [self._template_parameter(*span) for opener in lists for span in self.tokens.items(opener)]

    def _template_parameter(self, start: int, end: int) -> Parameter:
        parameter = self._parameter(start, end)
        last = parameter.default - 1
        is_named = last > start and self.parser.is_plain_name(last) and self.words[last - 1] != "::"
        return parameter._replace(name=last if is_named and self.words[last] != "class" else None)

    @cached_property
    def is_constrained(self) -> bool:
        """Whether a template may refuse the types that are deduced for it. Any default of a parameter may do so."""
        words = self.words[self._start : self.tokens.last]
        has_default = any(parameter.default < parameter.end for parameter in self.template_parameters)
        return has_default or any(word == "requires" or word.startswith("enable_if") for word in words)

    @property
    def specialises(self) -> bool:
        return self.words[self.name + 1] == "<" and self.tokens.opens(self.name + 1)

    @cached_property
    def specialised_for(self) -> tuple[Term, ...]:
        return self.parser.type_arguments(self.name + 1) if self.specialises else ()

    # Types

    @cached_property
    def is_enum(self) -> bool:
        return self.has_specifier("enum")

    @property
    def is_scoped_enum(self) -> bool:
        return self.is_enum and (self.has_specifier("class") or self.has_specifier("struct"))

    @cached_property
    def bases(self) -> tuple[Term, ...]:
        tokens, bases = self.tokens, []
        at = tokens.find(self.name, None, ":", "{", ";")
        while self.words[at] in (":", ",") and not self.is_enum:
            start = at + 1
            while self.words[start] in _ACCESS:
                start += 1
            at = tokens.find(start, None, ",", "{", ";")
            is_pack = self.words[at - 1] == "..."
            bases.append(None if is_pack else self.parser.type_in(start, at))
        return tuple(bases)
