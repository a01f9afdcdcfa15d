"""The places where C++ runs a constructor with no call of its name. Each becomes a use that has no row."""

import re

from xreftui.languages.c.lowering.records import Named, Used
from xreftui.syntax import terms
from xreftui.syntax.terms import Term
from xreftui.syntax.tree import NOWHERE, Access, Link, Sort, Trait

MADE_BY = "made by"  # the `Special` for the type that a call of one of the `MAKERS` constructs
# The names under which the standard library, and containers that are modelled on it, hand arguments to a constructor.
MAKERS = frozenset(("make_unique", "make_shared", "make_optional", "emplace", "emplace_back", "emplace_front"))
_MAY_CONSTRUCT = re.compile(r"\s*+(?:[<({;]|\w++\s*+[({;,])")


def construction_at(use: Used) -> int | None:
    """The one that a use stands at the head of."""
    if use.is_local or (constructed := _constructed(use)) is None:
        return None
    written, opener = constructed
    parser = use.parser
    spans = parser.tokens.items(opener) if parser.words[opener] in ("(", "{") else []
    is_spread = any(parser.words[end - 1] == "..." for _, end in spans)
    arguments = (terms.Spread(),) if is_spread else tuple(parser.expression(*span) for span in spans)
    place = use.offset, use.line, use.column
    made = Named(use.name, use.scope, *place, use.holder, link=Link.CONSTRUCTOR, receiver=written, arguments=arguments)
    return use.source.uses.add(("construction", use.at), lambda _: made.adopt(use.source))


def _constructed(use: Used) -> tuple[Term, int] | None:
    """The type, and the token at which the arguments would begin."""
    if use.arguments is not None:
        return (terms.Special(MADE_BY, (use.at,)), use.argument_list) if use.name in MAKERS else None
    if use.holder == NOWHERE or use.link is Link.MEMBER:
        return None
    holder = use.source.definitions[use.holder]
    if holder.sort is Sort.TYPE or not _MAY_CONSTRUCT.match(use.source.columns.text.code, use.end):
        return None
    parser, after = use.parser, use.argument_list
    words, start = parser.words, parser.start_of_name(use.token)
    if holder.traits & Trait.CONSTRUCTOR and words[start - 1] in (":", ",") and words[after] in ("(", "{"):
        is_initialiser = use.access is Access.WRITE or not parser.tokens.position_of(start)[0] > parser.tokens.first
        return (terms.Special(MADE_BY, (use.at,)), after) if is_initialiser else None
    is_variable = use.source.declared_at(parser.tokens.offsets[after]) is not None and words[after + 1] in "({;,"
    if is_variable and words[parser.tokens.position_of(after)[0]] != "(" and words[start - 1] != "extern":
        return parser.qualified(start, after)[0], after + 1
    is_temporary = words[after] == "{" and words[start - 1] in ("return", "=", "(", ",", "new", "throw", "?")
    if is_temporary or (words[start - 1] == "new" and words[after] == ";"):
        return parser.qualified(start, after)[0], after
    return None
