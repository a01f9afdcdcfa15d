import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.building import ranked, store_of_names
from xreftui.model.reference import Function
from xreftui.query import language, names
from xreftui.query.alignment import align
from xreftui.query.language import NAME_TESTS, Term
from xreftui.query.windows import Windows

NAME = st.text("abAB_1:", min_size=1, max_size=14)
LONG = st.builds(lambda a, b: a + "x" * 60 + b, NAME, NAME)
TERM = st.text("abB_1", min_size=1, max_size=5)


def functions_of(pairs):
    functions = store_of_names(["seed"]).functions
    for qualifier, name in pairs:
        functions.define(0, Function(name, qualifier + name, 1, 1, 1), False, None)
    return functions


QUALIFIED = st.tuples(st.sampled_from(["", "Ab::", "b."]), NAME)


@settings(max_examples=400)
@given(st.lists(QUALIFIED, min_size=1, max_size=12), TERM)
def test_bulk_costs_equal_the_plain_alignment(pairs, term):
    windows = Windows(functions_of(pairs), np.arange(1, len(pairs) + 1), term == term.lower())
    found = zip(windows.hold_in_order(term.encode()), windows.align(term.encode())[0], strict=True)
    plain = [align(term, qualifier + name, len(qualifier)) for qualifier, name in pairs]
    assert [int(cost) if holds else None for holds, cost in found] == [each and each[0] for each in plain]


@settings(max_examples=300)
@given(
    st.lists(QUALIFIED | st.tuples(st.just(""), LONG), max_size=12), st.sampled_from(sorted(NAME_TESTS, key=str)), TERM
)
def test_windows_keep_the_names_that_rapidfuzz_and_plain_strings_keep(pairs, test, value):
    functions, found = functions_of(pairs), []
    for few in (1000, -1):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(names, "FEW", few)
            patch.setattr(names, "BLOCK", 5)
            search = names.Names(functions)
            search.prepare(functions.count, lambda: None, fully=few < 0)
            matches = search.search(Term(test, value), functions.count, lambda: None)
        found.append((matches.ids.tolist(), matches.penalty.tolist()))
    assert found[0] == found[1]


@given(st.lists(NAME, min_size=1, max_size=12, unique=True), TERM, st.integers(0, 12))
def test_narrowing_as_one_types_and_names_arrive_loses_nothing(all_names, value, seen):
    functions = store_of_names(all_names).functions
    search = names.Names(functions)
    search.search(Term(language.Test.FUZZY, value[:1]), min(seen, functions.count), lambda: None)
    found = search.search(Term(language.Test.FUZZY, value), functions.count, lambda: None).ids
    assert [all_names[at] for at in found] == [name for name in all_names if align(value, name)]


@pytest.mark.parametrize(
    ("query", "best", "others"),
    [
        ("gocir", "getOrCreateConnInfoRecord", ["regoCircle", "getOrCreateIntCompositeOrNull"]),
        ("grow", "grow", ["grow_pool", "get_row", "regrow"]),
        ("set", "set_flag", ["scan_entry_table", "reset"]),
        ("netfilewr", "net_file_write", ["net_filter_new_reader", "net_file_write_all"]),
        ("mip", "MIParser", ["minimap"]),
    ],
)
def test_the_intended_name_comes_first(query, best, others):
    order = ranked([*others, best], query)
    assert order[0] == best and len(order) == len(others) + 1


def test_case_is_ignored_unless_the_term_has_a_capital():
    assert ranked(["getReg", "getreg"], "reg") == ["getReg", "getreg"]
    assert ranked(["getReg", "getreg"], "Reg") == ["getReg"]
    assert ranked(["Größe", "grosse"], "grö") == ["Größe"]


@pytest.mark.parametrize("typo", ["recrodOutcome", "recordOutcame", "recordOuttcome", "outcmoe"])
def test_a_typo_finds_near_misses_only_when_asked(typo):
    known = ["recordOutcome", "shutDown", "recordIncome2"]
    assert ranked(known, typo, near_misses=True)[0] == "recordOutcome"
    assert ranked(known, typo) == []


def test_nonsense_has_no_near_miss():
    assert ranked(["recordOutcome", "shutDown"], "zzqqxx", near_misses=True) == []
