"""Parses expressions, as far as their types go.

A use stands for the whole chain that ends at it, so a chain is read from its end, and only one step back.
"""

import re

from xreftui.languages.c.lowering.tokens import is_name
from xreftui.languages.c.lowering.types import CALLABLE, SCALAR_WORDS, TypeParser, pointer_to, scalar
from xreftui.syntax import terms
from xreftui.syntax.terms import Term

# The names of `Special` terms, beside the operators, which go by their signs.
ARROW, DEREFERENCE, ADDRESS, INDEX = "->", "unary *", "unary &", "[]"
NAME = "name"  # of one use, which may turn out to be that of a macro
ELEMENT = "element"  # what a loop over a range takes from it
PART = "part"  # of one `Item`: an element of an array, or a field of a struct, by its position
BRACES = "{}"  # as a type: that of a list in braces
ZERO = "0"  # as a type: that of the number which is a null pointer too
INTEGER = "an integer"  # as a type: a built-in one, of which the width and the sign are not known
CASTS = frozenset(("static_cast", "dynamic_cast", "const_cast", "reinterpret_cast"))

_LOOSEST_FIRST = (
    *(",", "= += -= *= /= %= &= |= ^= <<= >>= ?", "||", "&&", "|", "^", "&"),
    *("== !=", "< > <= >= <=>", "<< >>", "+ -", "* / %"),
)
_PRECEDENCE = {sign: level for level, signs in enumerate(_LOOSEST_FIRST) for sign in signs.split()}
_ASSIGNING = _PRECEDENCE["="]
_TESTS = frozenset(["||", "&&", "==", "!=", "<", ">", "<=", ">="])
_INTEGER = re.compile(r"(0[xX][\da-fA-F']+|0[bB][01']+|[\d']+)([uUlL]*)")
_BOOL, _SIZE = terms.Builtin("bool"), terms.Builtin("unsigned long")
_WORDS: dict[str, Term] = {"true": _BOOL, "false": _BOOL, "nullptr": terms.Null(), "NULL": terms.Null()}


class Parser(TypeParser):
    def expression(self, start: int, end: int) -> Term:
        if start >= end or self.is_too_deep:
            return None
        self.depth += 1
        operator = self._loosest_operator(start, end) if end > start + 2 else None
        parsed = self._unary(start, end) if operator is None else self._binary(start, operator, end)
        self.depth -= 1
        return parsed

    def _loosest_operator(self, start: int, end: int) -> int | None:
        words, loosest, level = self.words, None, len(_LOOSEST_FIRST)
        is_after_operand = False
        for at in self.tokens.forward(start, end):
            word = words[at]
            if word == "new" and not is_after_operand:
                break
            if is_after_operand and word in _PRECEDENCE and not self.tokens.opens(at):
                if _PRECEDENCE[word] < level or (_PRECEDENCE[word] == level != _ASSIGNING):
                    loosest, level = at, _PRECEDENCE[word]
                is_after_operand = False
            elif word == "(" and not is_after_operand:
                is_after_operand = not self._is_cast(at, end)
            elif word not in ("++", "--"):
                is_after_operand = self.tokens.opens(at) or word[0].isalnum() or word[0] in "_$\"'"
        return loosest

    def _binary(self, start: int, at: int, end: int) -> Term:
        sign = self.words[at]
        if sign == "?":
            colon = self.tokens.find(at + 1, end, ":")
            chosen = self.expression(at + 1, colon) if colon > at + 1 else self.expression(start, at)
            return terms.Special("?", (chosen, self.expression(colon + 1, end)))
        if sign == ",":
            return self.expression(at + 1, end)
        if _PRECEDENCE[sign] == _ASSIGNING:
            return self.expression(start, at)
        if sign in _TESTS:
            return _BOOL
        return terms.Special(sign, (self.expression(start, at), self.expression(at + 1, end)))

    def _unary(self, start: int, end: int) -> Term:
        word = self.words[start]
        if word in ("*", "&"):
            return terms.Special(DEREFERENCE if word == "*" else ADDRESS, (self.expression(start + 1, end),))
        if word in ("-", "+", "~", "++", "--", "__extension__"):
            return self.expression(start + 1, end)
        if word == "!":
            return _BOOL
        if word in ("sizeof", "alignof"):
            return _SIZE
        if word == "new" and end > start + 1 and self.words[start + 1] not in ("->", ".", "["):
            return self._new(start + 1, end)
        if word == "[":
            return self._lambda(start, end)
        if word == "(" and self._is_cast(start, end):
            return terms.New(self.type_in(start + 1, self.partner[start]))
        if word == "{" and self.partner[start] == end - 1:
            return terms.Builtin(
                BRACES, tuple([terms.TypeOf(self.expression(*s)) for s in self.tokens.items(start)[:1]])
            )
        return self.operand(end - 1)

    def _is_cast(self, opener: int, end: int) -> bool:
        closer = self.partner[opener]
        if closer <= opener + 1 or closer + 1 >= end:
            return False
        following = self.words[closer + 1]
        if following in ("->", ".", "[", "++", "--"):
            return False
        if self.is_plainly_type(opener + 1, closer):
            return True
        return self.words[opener + 1] != "*" and (following[0].isalnum() or following[0] in "_$\"'({!~")

    def _new(self, start: int, end: int) -> Term:
        start = self.partner[start] + 1 if self.words[start] == "(" else start
        return terms.New(pointer_to(self.type_in(start, self.tokens.find(start, end, "(", "{", "["))))

    def _lambda(self, start: int, end: int) -> Term:
        body = self.tokens.find(start, end, "{")
        arrow = self.tokens.find(start, body, "->")
        returned = self.type_in(arrow + 1, body) if arrow < body else terms.TypeOf(self.first_returned(body))
        return terms.Builtin(CALLABLE, (returned, None))  # the second argument tells it from a pointer to a function

    def first_returned(self, body: int) -> Term:
        """What the first `return` gives that is in no block of its own, and so in no lambda."""
        start = self.tokens.find(body + 1, self.partner[body], "return") + 1
        if self.words[start - 1] != "return":
            return None
        return self.expression(start, self.tokens.find(start, None, ";"))

    def operand(self, last: int) -> Term:
        """The name, literal, call or bracket that ends with a token, with all that it is a member of."""
        word, opener = self.words[last], self.partner[last]
        if self.is_too_deep:
            return None
        if word in ("++", "--"):
            return self._operand_before(last)
        if opener < last:
            return self._bracketed(opener)
        if is_name(word):
            name = self.names.value_name(self.tokens.offsets[last])
            if word == "this" and name is None:
                return terms.New(pointer_to(terms.Own(self.scope)))
            return _WORDS.get(word, name)
        return _literal(word)

    def _operand_before(self, at: int) -> Term:
        self.depth += 1
        operand = self.operand(at - 1)
        self.depth -= 1
        return operand

    def _bracketed(self, opener: int) -> Term:
        words, bracket = self.words, self.words[opener]
        if bracket == "[":
            return terms.Special(INDEX, (self._operand_before(opener),))
        if bracket == "<":
            return self._operand_before(opener)
        name = self.partner[opener - 1] - 1 if words[opener - 1] == ">" else opener - 1
        if bracket == "{":
            return terms.New(self.initialised_by(opener))
        if words[name] in CASTS and name < opener - 1:
            return terms.New(self.type_in(name + 2, opener - 1))
        if words[name] in SCALAR_WORDS:
            return terms.Builtin(scalar([words[name]]))
        if self.is_plain_name(name) and (name == opener - 1 or self.tokens.closes(opener - 1)):
            return self.names.value_name(self.tokens.offsets[name])
        if words[opener - 1] in ")]" and self._is_called_bracket(opener - 1):
            is_through_name = words[self.partner[opener - 1] + 1] == "*" and is_name(words[opener - 2])
            return self.operand(opener - 2) if is_through_name else terms.Call(self._operand_before(opener))
        if words[opener + 1] == "{":
            return self._last_statement(opener + 1)
        return self.expression(opener + 1, self.partner[opener])

    def _is_called_bracket(self, closer: int) -> bool:
        """Not the condition of `if (a) (b).c()`, and no cast."""
        opener = self.partner[closer]
        is_condition = self.words[opener - 1] in ("if", "while", "for")
        return opener < closer and not is_condition and not self.is_plainly_type(opener + 1, closer)

    def _last_statement(self, brace: int) -> Term:
        """The value of GNU's `({ ...; value; })`."""
        end = self.partner[brace] - 1
        start = next((at for at in self.tokens.backward(end) if self.words[at] in (";", "}")), brace)
        return self.expression(start + 1, end)

    def receiver_of(self, member: int, *, has_operators: bool) -> Term:
        """What stands before the `.` or `->` of a name."""
        link = member - 1 - (self.words[member - 1] in ("template", "~"))
        if self.words[link] == "." and self._is_designator(link):
            return terms.New(self._designated_before(link))
        operand = self.operand(link - 1)
        return terms.Special(ARROW, (operand,)) if has_operators and self.words[link] == "->" else operand

    def _is_designator(self, at: int) -> bool:
        while self.words[at - 1] == "]" and self.tokens.closes(at - 1):
            at = self.partner[at - 1]
        return self.words[at - 1] in ("{", ",", ";")

    def _designated_before(self, at: int) -> Term:
        """The type that a designator at a token selects from. `[1].name` selects from an element."""
        if self.words[at - 1] == "]":
            return terms.TypeOf(terms.Special(INDEX, (terms.New(self._designated_before(self.partner[at - 1])),)))
        return self.initialised_by(self.tokens.position_of(at)[0])

    def initialised_by(self, brace: int) -> Term:
        """The type of what a list in braces initialises."""
        return self.initialised_at(brace) if self.words[brace] == "{" else None

    def initialised_at(self, start: int) -> Term:
        """The same for whatever begins at a token."""
        words, before = self.words, start - 1
        if self.is_too_deep:
            return None
        self.depth += 1
        if words[before] in ("{", ","):
            initialised: Term = terms.TypeOf(self.listed_at(start))
        elif words[before] == ")":
            initialised = self.type_in(self.partner[before] + 1, before)
        elif words[before] == "=":
            initialised = terms.TypeOf(self._assigned_before(before))
        elif is_name(words[before]) and (declared := self.names.declared_at(self.tokens.offsets[before])) is not None:
            initialised = terms.TypeOf(declared)
        elif self.is_plain_name(before) or (words[before] == ">" and self.tokens.closes(before)):
            initialised = self.qualified(self.start_of_name(before), start)[0]
        else:
            initialised = None
        self.depth -= 1
        return initialised

    def listed_at(self, item: int) -> Term:
        """The element or field that an item of a list in braces initialises by its position."""
        brace, position = self.tokens.position_of(item)
        return terms.Special(PART, (terms.Item(terms.New(self.initialised_by(brace)), position),))

    def _assigned_before(self, sign: int) -> Term:
        """What is declared, designated or assigned to before an `=`."""
        if self.words[sign - 1] == "]" and self._is_designator(sign):
            return terms.New(self._designated_before(sign))
        for at in self.tokens.backward(sign):  # `name[] __annotation(1) =`
            if not (is_name(self.words[at]) or self.tokens.closes(at)) or self.words[at] == "}":
                break
            if (declared := self.names.declared_at(self.tokens.offsets[at])) is not None:
                return declared
        return self.operand(sign - 1)

    def initialiser_of(self, name: int) -> Term:
        """The value of a variable whose type is left to the compiler."""
        if self.words[name + 1] in (",", "]"):  # `auto [a, b] =`
            opener, position = self.tokens.position_of(name)
            return terms.Special(PART, (terms.Item(self._value_after(self.partner[opener] + 1), position),))
        return self._value_after(name + 1)

    def _value_after(self, at: int) -> Term:
        word = self.words[at]
        if word in ("(", "{"):
            return self.expression(at + 1, self.partner[at])
        if word not in ("=", ":"):
            return None
        value = self.expression(at + 1, self.tokens.find(at + 1, None, ";", ","))
        return value if word == "=" else terms.Special(ELEMENT, (value,))


def _literal(word: str) -> Term:
    if word[0] in "\"'":
        return pointer_to(terms.Builtin("char")) if word[0] == '"' else terms.Builtin("char")
    if not word.lstrip(".")[:1].isdigit():
        return None
    if word == "0":
        return terms.Builtin(ZERO)
    if integer := _INTEGER.fullmatch(word):
        suffix = integer[2].lower()
        is_small = len(integer[1]) < 10
        spelling = ["unsigned"] * ("u" in suffix) + ["long"] * suffix.count("l")
        return terms.Builtin(scalar(spelling)) if is_small or "l" in suffix else terms.Builtin(INTEGER)
    return terms.Builtin("float" if word[-1] in "fF" else "double") if word[-1] in "0123456789.fF" else None
