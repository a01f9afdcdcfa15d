import pytest

from tests.browse.keys import using
from tests.checkout.trees import tree
from tests.listing.samples import FIELD_SAMPLES
from tests.review.test_findings import C_FILES, GCC
from xreftui.browse.target import row_target, target


def leaves(user):
    outline, store = user.step.outline, user.step.session.store
    return [
        (outline.groups.leaf_label(leaf), [store.reference(ref).line for ref in outline.leaf_refs(at).tolist()])
        for at, leaf in enumerate(outline.leaves.tolist())
    ]


async def test_notes_stand_under_their_finding_by_function_by_rule_and_when_filtered(tmp_path):
    tree(tmp_path, C_FILES | {"log": GCC})
    async with using("--root", tmp_path, tmp_path / "log") as user:
        assert leaves(user) == [("f", [3, 1, 3])]
        await user.press("b")
        assert leaves(user) == [("-Wunused", [3, 1]), ("(error)", [3])]
        await user.press("/", *"rule:unused", "enter")
        assert leaves(user) == [("-Wunused", [3, 1])]


async def test_the_symbol_of_a_finding_is_the_one_at_its_column(tmp_path):
    tree(tmp_path, C_FILES | {"log": "a.c:3:9: error: no\n"})
    async with using("--root", tmp_path, tmp_path / "log") as user:
        await user.press("tab")
        assert target(user.step, "w")[0] == "m"


async def test_traces_open_by_trace_and_a_repeated_one_is_another(tmp_path):
    tree(tmp_path, {"log": FIELD_SAMPLES["mill go-panic"] * 2})
    async with using("--no-root", tmp_path / "log") as user:
        assert leaves(user) == [("panic: runtime error: index out of range [2] with length 0", [6, 10])] * 2


@pytest.mark.parametrize("line", ["result = self.serve(job)", "result = super().serve(job)"])
async def test_a_frame_is_about_the_function_that_it_calls(tmp_path, line):
    (tmp_path / "app.py").write_text(f"def main(self, job):\n    {line}\n")
    frame = f'  File "app.py", line 2, in main\n    {line}\n'
    (tmp_path / "crash").write_text(f"Traceback (most recent call last):\n{frame}KeyError: 1\n")
    async with using(tmp_path / "crash", "--root", tmp_path) as user:
        assert row_target(user.step)[0] == "serve"


@pytest.mark.parametrize(
    ("log", "line"),
    [
        ("#0  stop () at ../libc/stop.c:9\n#1  0x01 in f () at a.c:3\n#2  0x02 in f () at a.c:2\n", 3),
        (
            "Traceback (most recent call last):\n"
            + "".join(
                f'  File "{path}", line {line}, in f\n' for path, line in [("a.py", 1), ("a.py", 2), ("/x.py", 9)]
            )
            + "KeyError: 1\n",
            2,
        ),
    ],
)
async def test_a_trace_opens_on_its_innermost_frame_in_the_checkout(tmp_path, log, line):
    tree(tmp_path, C_FILES | {"a.py": "def f():\n    f()\n", "log": log})
    async with using("--root", tmp_path, tmp_path / "log") as user:
        assert user.step.fresh_reference().line == line
        await user.press("j")
        assert user.step.fresh_reference().line == line
