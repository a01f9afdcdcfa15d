"""The query language: text in, terms out. Any text parses; what makes no sense is listed in `problems`."""

import re
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

from xreftui.model.errors import XreftuiError
from xreftui.model.reference import CERTAIN, POSSIBLE, SEVERITIES, Change, Kind, Status

if TYPE_CHECKING:
    from xreftui.query.patterns import Pattern

KINDS = {kind.name.lower(): kind for kind in Kind if kind}
STATUSES = {status.name.lower(): status for status in Status if status}
CHANGES = {change.name.lower(): change for change in Change if change}
STATES = (
    "todo",
    "done",
    "flagged",
    "recheck",
    "noted",
    "test",
    "import",
    "public",
    *STATUSES,
    *CHANGES,
    CERTAIN,
    POSSIBLE,
)
ACCESSES = ("read", "write", "address")

# Quotes count only around a whole value, so `text:puts("x")` needs no escaping.
_TERM = re.compile(
    r"""(?P<bang>!?)(?:(?P<field>path|text|re|kind|has|uses|is|access|rule|severity):(?!:)|(?P<operator>['^]))?
        (?:"(?P<quoted>.*?)(?:"(?P<dollar>\$?)(?=\s|\Z)|\Z)|(?P<plain>\S*))""",
    re.VERBOSE | re.DOTALL,
)


class Test(Enum):
    """What a term asks of a reference."""

    FUZZY = "fuzzy"
    SUBSTRING = "substring"
    PREFIX = "prefix"
    SUFFIX = "suffix"
    WHOLE = "whole"
    PATH = "path"
    TEXT = "text"
    REGEX = "re"
    KIND = "kind"
    HAS = "has"
    USES = "uses"  # the same, but for rows that are comments or strings
    IS = "is"
    ACCESS = "access"
    RULE = "rule"
    SEVERITY = "severity"


NAME_TESTS = frozenset({Test.FUZZY, Test.SUBSTRING, Test.PREFIX, Test.SUFFIX, Test.WHOLE})
FINDING_TESTS = (Test.RULE, Test.SEVERITY)


class Term(NamedTuple):
    test: Test
    value: str
    negated: bool = False

    @property
    def ignores_case(self) -> bool:
        letters = re.sub(r"\\[pP]\{\w*\}|\\.", "", self.value) if self.test is Test.REGEX else self.value
        return letters == letters.lower()

    @property
    def pattern(self) -> "Pattern | None":
        """What it means as a regular expression or a glob, if it is one."""
        if self.test is Test.REGEX or (self.test is Test.PATH and ("*" in self.value or "?" in self.value)):
            from xreftui.query.patterns import Pattern

            return (Pattern if self.test is Test.REGEX else Pattern.of_glob)(self.value, self.ignores_case)
        return None


class Query(NamedTuple):
    """Every clause must hold; a clause holds if any of its terms does."""

    clauses: tuple[tuple[Term, ...], ...] = ()
    problems: tuple[str, ...] = ()

    def wanted(self, *tests: Test) -> list[Term]:
        """The terms with one of `tests` that are not negated: those worth highlighting."""
        return [term for clause in self.clauses for term in clause if term.test in tests and not term.negated]

    def admits(self, kind: Kind) -> bool:
        """Whether something of that kind can pass the clauses that speak of kinds alone."""
        clauses = (clause for clause in self.clauses if all(term.test is Test.KIND for term in clause))
        return all(any((KINDS[term.value] is kind) != term.negated for term in clause) for clause in clauses)


def clause_texts(text: str) -> list[str]:
    """The query as typed, cut into its clauses."""
    clauses: list[str] = []
    last = ""
    for word in filter(None, (match[0] for match in _TERM.finditer(text))):
        clauses.append(f"{clauses.pop()} {word}" if clauses and "|" in (word, last) else word)
        last = word
    return clauses


def parse(text: str) -> Query:
    clauses: list[list[Term]] = []
    problems = []
    joined = False
    for match in _TERM.finditer(text):
        if match[0] == "|":
            joined = bool(clauses)
        elif term := _term(match):
            if problem := _problem(term):
                problems.append(problem)
            elif joined:
                clauses[-1].append(term)
            else:
                clauses.append([term])
            joined = False
    return Query(tuple(map(tuple, clauses)), tuple(problems))


def _term(match: re.Match[str]) -> Term | None:
    negated, value = bool(match["bang"]), match["quoted"] or match["plain"] or ""
    anchored = bool(match["dollar"])
    if match["field"]:
        test = Test(match["field"])
        return (
            Term(test, value.lower() if test in (Test.KIND, Test.IS, Test.ACCESS, Test.SEVERITY) else value, negated)
            if value
            else None
        )
    if match["plain"] and len(value) > 1 and value.endswith("$"):
        value, anchored = value[:-1], True
    if match["operator"] == "^":
        test = Test.WHOLE if anchored else Test.PREFIX
    elif anchored:
        test = Test.SUFFIX
    else:  # as in fzf, `!` and `'` each flip between fuzzy and exact
        test = Test.SUBSTRING if negated != bool(match["operator"]) else Test.FUZZY
    return Term(test, value, negated) if value else None


def _problem(term: Term) -> str | None:
    values = {Test.KIND: tuple(KINDS), Test.IS: STATES, Test.ACCESS: ACCESSES, Test.SEVERITY: SEVERITIES}
    known = values.get(term.test)
    if known and term.value not in known:
        likely = [value for value in known if value.startswith(term.value)] or known
        return f"{term.test.value}:{term.value} is not known; try {', '.join(likely)}"
    try:
        if pattern := term.pattern:
            pattern.check()
    except XreftuiError as error:
        return f"{term.test.value}:{term.value} is not a pattern: {error}"
    return None
