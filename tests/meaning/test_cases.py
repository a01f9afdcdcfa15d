import pytest

from tests.meaning.asking import resolver_of, rows
from tests.meaning.marked import all_cases, verdicts

CASES = all_cases()


@pytest.mark.parametrize("case", CASES, ids=[case.title for case in CASES])
def test_the_answer_is_what_is_marked(case):
    resolver = resolver_of(case.files)
    assert {label: verdicts(rows(resolver, question)) for label, question in case.questions.items()} == case.expected
