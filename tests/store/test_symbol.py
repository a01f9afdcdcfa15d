import pytest

from xreftui.store.symbol import Sample, infer_symbol


@pytest.mark.parametrize(
    ("texts", "origin", "symbol"),
    [
        (["a = grow(1);", "if (grow(b))"], "list", "grow"),
        (["return grow(1);", "return x.grow();"], "list", "grow"),
        (["struct a x;", "struct b *y"], "list", "struct"),
        (["p->grow(1);", "p->grow(2);"], "list", None),
        (["p->grow(1);", "p->grow(2);"], "rg -n grow", "grow"),
        (["grow(n);"], "rg -n grow", "grow"),
        (["grow();"], "list", None),
        (["one();", "two();", "one(3);"], "list", None),
        (["größe(1)", "x = größe"], "list", "größe"),
        ([], "list", None),
    ],
)
def test_a_symbol_is_inferred_only_where_one_stands_out(texts, origin, symbol):
    sample = Sample()
    sample.add(texts[:1])
    sample.add(texts[1:])
    assert infer_symbol(sample.shared_words(), len(texts), origin) == symbol
