import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.building import LOCKS, outline_of, store_of
from xreftui.listing.batch import Batch
from xreftui.model.reference import NO_DETAIL, Row
from xreftui.outline.excerpt import Excerpt
from xreftui.outline.groups import Grouping
from xreftui.outline.outline import Order
from xreftui.outline.shapes import tree_of
from xreftui.outline.tree import Folds, Level, RangeTree, Tier
from xreftui.outline.view import Criteria, Viewer
from xreftui.query.language import parse
from xreftui.store.store import Store


def drawn(outline, folds=Folds()):  # noqa: B008
    tree, groups = tree_of(outline, folds), outline.groups
    labels = {Level.ROOT: lambda _: "*", Level.LISTING: lambda at: groups.snapshot.listings[at].name}
    labels |= {Level.BRANCH: groups.branch_label, Level.LEAF: groups.leaf_label}
    nodes = map(tree.node, range(len(tree)))
    return [f"{' ' * n.depth}{labels[n.level](n.id)} {outline.count(n.low, n.high)}" for n in nodes]


def test_files_hold_functions_from_the_top_down():
    assert drawn(outline_of(store_of(LOCKS))) == [
        *("* 8", "src/pool.c 4", " (no function) 1", " pool_grow 2", " pool_drain 1"),
        *("src/net/socket.c 4", " getOrCreateConnInfoRecord 3", " circuit 1"),
    ]


def test_a_level_with_nothing_to_tell_is_left_out():
    assert drawn(outline_of(store_of("a.c f 1 x();\na.c g 2 y();\n"))) == ["* 2", "f 1", "g 1"]
    assert drawn(outline_of(store_of("a.c:1:x();\nb.c:2:y();\n"))) == ["* 2", "a.c 1", "b.c 1"]
    assert drawn(outline_of(store_of("a.c:1:x();\n"))) == ["* 1", "(no function) 1"]


def test_the_best_match_leads_even_from_a_later_listing():
    store = store_of("a.c regrow_all 1 x();\n", "a.c other_grow 1 x();\nb.c grow 1 x();\n")
    assert drawn(outline_of(store, "grow")) == [
        "* 3",
        "b 2",
        " b.c 1",
        "  grow 1",
        " a.c 1",
        "  other_grow 1",
        "a 1",
        " regrow_all 1",
    ]


def test_regrouping_and_sorting():
    store = store_of(LOCKS)
    assert drawn(outline_of(store, grouping=Grouping.DIRECTORY))[1:] == [
        "src/ 4",
        " src/pool.c 4",
        "src/net/ 4",
        " src/net/socket.c 4",
    ]
    assert drawn(outline_of(store, grouping=Grouping.FILE, order=Order.NAME))[1:] == [
        "src/net/socket.c 4",
        "src/pool.c 4",
    ]
    assert drawn(outline_of(store, grouping=Grouping.TEXT, order=Order.COUNT))[1:3] == [
        "lock(&p->guard); 2",
        "unlock(&table); 2",
    ]
    assert drawn(outline_of(store, "text:unlock", order=Order.COUNT))[1] == "src/net/socket.c 2"


def test_folding_all_leaves_the_files():
    outline = outline_of(store_of(LOCKS))
    assert drawn(outline, Folds(all=True)) == ["* 8", "src/pool.c 4", "src/net/socket.c 4"]
    assert drawn(outline, tree_of(outline, Folds(all=True)).revealing(4))[-1] == " circuit 1"


def test_the_next_wanted_reference_is_found_round_the_end():
    outline = outline_of(store_of(LOCKS))
    line = outline.store.line

    def found(lines, position, ref, step):
        ref = outline.next_where(lambda refs: np.isin(line[refs], lines), position, ref, step)
        return None if ref is None else line[ref]

    assert [found([3, 14], 1, 0, 1), found([3, 14], 1, 1, 1), found([3, 40], 0, 2, -1)] == [14, 3, 40]
    assert [found([10], 1, None, 1), found([10], 1, 0, 1), found([], 1, 0, 1)] == [10, 10, None]


ROWS = st.builds(
    Row,
    st.sampled_from(["a.c", "d/b.c", "d/c.c"]),
    st.integers(1, 50),
    st.sampled_from([b"x", b"y"]),
    st.sampled_from([None, "f", "fg"]),
    occurrences=st.just(1),
    column=st.just(0),
    detail=st.just(NO_DETAIL),
)


@given(
    st.lists(st.tuples(st.integers(0, 1), st.lists(ROWS, min_size=1, max_size=6)), min_size=1, max_size=5),
    st.builds(
        Criteria,
        st.sampled_from(["", "f", "text:x", "path:d"]).map(parse),
        st.sampled_from([each for each in Grouping if each is not Grouping.CALLS]),
        st.sampled_from(Order),
    ),
    st.booleans(),
)
def test_a_view_kept_up_as_rows_arrive_equals_a_fresh_one_and_its_rows_lead_back(batches, criteria, folded):
    store = Store()
    listings, viewer = [store.add_listing("a"), store.add_listing("b")], Viewer(store)
    viewer.view(criteria)
    for listing, rows in batches:
        store.append(listings[listing], Batch.from_rows(rows))
        outline = viewer.view(criteria).outline
    shown = outline.refs(0, len(outline.leaves)).tolist()
    fresh = Viewer(store).view(criteria).outline
    assert shown == fresh.refs(0, len(fresh.leaves)).tolist()
    assert sorted(shown) == np.flatnonzero(outline.kept).tolist()
    tree = tree_of(outline, Folds(all=folded))
    for row in range(len(tree)):
        node = tree.node(row)
        excerpt, refs = Excerpt(outline, node), outline.refs(node.low, node.high).tolist()
        assert [ref for at in range(len(excerpt)) if (ref := excerpt.entry(at).ref) is not None] == refs
        assert all(excerpt.entry(excerpt.row_of(ref)).ref == ref for ref in refs)
        over = tree.rows_over(node.high - 1)
        assert row in over and (not row or over.index(row) == node.depth + 1)
        assert node.level in (Level.ROOT, Level.LEAF) or tree.row_of(node) == row


def test_a_tree_has_any_depth_and_a_fold_hides_all_that_lies_under_it():
    outline = outline_of(store_of("".join(f"a.c f{at} {at + 1} x();\n" for at in range(6))))
    ranges = [(0, 5), (0, 3), (1, 3), (2, 3)]
    tiers = [Tier(Level.BRANCH, *(np.array([value]) for value in (at, *span))) for at, span in enumerate(ranges)]

    def rows(folds):
        tree = RangeTree(outline, tiers, folds)
        return [
            f"{'+' if n.level is Level.BRANCH else ''}{n.low}@{n.depth}" for n in map(tree.node, range(1, len(tree)))
        ]

    assert " ".join(rows(Folds())) == "+0@0 +0@1 0@2 +1@2 1@3 +2@3 2@4 3@1 4@1 5@0"
    folds = Folds(all=True, exceptions=frozenset({(Level.BRANCH, 1)}))
    assert " ".join(rows(folds)) == "+0@0 +0@1 3@1 4@1 5@0"
    assert rows(RangeTree(outline, tiers, folds).revealing(2)) == rows(Folds())
