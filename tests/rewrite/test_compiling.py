"""A compiler accepts each marked case, before and after the symbols that it asks about are renamed."""

import re
from pathlib import Path

import pytest

from tests.meaning.asking import catalog_of
from tests.meaning.marked import read_cases
from tests.rewrite.applying import independent_batches, new_name, renamed
from tests.rewrite.compilers import COMPILERS
from tests.rewrite.projects import write
from xreftui.analysis.context import Context
from xreftui.analysis.names import Name
from xreftui.analysis.rename.whole import rename
from xreftui.analysis.sought import sought
from xreftui.model.question import Inquiry, Place

CASES = Path(__file__).parents[1] / "meaning/cases"


def renames_of(case):
    """Each by its word and a number. A label with no cursor stands for the first definition of its name."""
    context, renames = Context(catalog_of(case.files), Inquiry()), {}
    for number, question in enumerate(case.questions.values()):
        word = Name.parse(question.names[0]).word
        place = question.place or Place(*context.symbol(sought(context, question).targets[0])[1:])
        renames[word, number] = rename(context, question._replace(names=(word,), place=place), new_name(word, number))
    return renames


@pytest.mark.parametrize("language", COMPILERS)
def test_the_marked_cases_compile_before_and_after_a_rename(tmp_path, language):
    cases = [case for case in read_cases(CASES / f"{language}.txt") if not case.title.endswith("(does not compile)")]
    trees = {}
    for number, case in enumerate(cases):
        name = f"{number}-{re.sub(r'[^a-z]+', '-', case.title.partition(':')[2].strip())[:40]}"
        made = {key: outcome for key, outcome in renames_of(case).items() if not outcome.refusal}
        trees[f"{name}-before"] = case.files
        for turn, batch in enumerate(independent_batches(made)):
            trees[f"{name}-after{turn}"] = renamed(case.files, [(key[0], made[key]) for key in batch])
    assert len(trees) > len(cases), "every rename was refused"
    folders = [write(tmp_path / name, {p: text.encode() for p, text in tree.items()}) for name, tree in trees.items()]
    complaints = list(COMPILERS[language](folders))
    assert not complaints, "\n".join(complaints)
