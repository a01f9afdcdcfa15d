"""The terms of a query that leave files out of a whole walk of calls, and not only out of its rows."""

from collections.abc import Callable
from functools import cache

from xreftui.model.test_paths import is_test
from xreftui.query.language import Query, Term, Test


def pruning_terms(query: Query) -> list[Term]:
    """Each `!path:` and `!is:test` that stands by itself."""
    alone = (clause[0] for clause in query.clauses if len(clause) == 1 and clause[0].negated)
    return [term for term in alone if term.test is Test.PATH or (term.test, term.value) == (Test.IS, "test")]


def leaves_out(query: Query) -> Callable[[str], bool] | None:
    """None if it leaves out nothing."""

    def holds(term: Term, path: str) -> bool:
        if term.test is Test.IS:
            return is_test(path)
        glob = term.pattern
        return term.value in (path.lower() if term.ignores_case else path) or bool(glob and glob.is_in(path))

    terms = pruning_terms(query)
    return cache(lambda path: any(holds(term, path) for term in terms)) if terms else None
