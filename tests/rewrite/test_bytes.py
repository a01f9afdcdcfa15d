"""No byte moves but those that were shown to."""

import os
import re
import stat
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rewrite.projects import git, read, rewriter, write
from xreftui.model.errors import XreftuiError
from xreftui.rewrite.diff import diffs
from xreftui.rewrite.rows_as_text import MisplacedRowError

ENCODINGS = {"utf-8": "", "utf-8 with a mark": "\ufeff", "utf-16-le": "\ufeff", "utf-16-be": "\ufeff"}
ENCODINGS |= {"latin-1": "", "koi8-r": "", "shift-jis": ""}
# Stretches of a line, with % for the symbol. U+010A has a newline among its bytes in UTF-16.
PIECES = ["%", "%(1)", "regrow", "grow_", "é", "ж", "表", "Ċ", "😀", "\t", "\f", "\r", "\x85", "x"]
LINES = st.lists(
    st.tuples(st.lists(st.sampled_from(PIECES), max_size=4), st.sampled_from(["\n", "\r\n", " \t\n"])),
    min_size=1,
    max_size=12,
)


def encoded(lines, words, encoding, ends_in_newline):
    text = "".join(" ".join(pieces).replace("%", word) + end for (pieces, end), word in zip(lines, words, strict=True))
    text = ENCODINGS[encoding] + (text if ends_in_newline else text[:-1])
    return text.encode(encoding.split()[0], "ignore")


@given(
    LINES,
    st.sampled_from(list(ENCODINGS)),
    st.booleans(),
    st.booleans(),
    st.sets(st.integers(0, 11), max_size=3),
    st.booleans(),
)
def test_only_the_symbol_changes_and_undo_gives_every_byte_back(lines, encoding, newline, by_hand, touched, grew):
    lines = [*lines, (["%"], "\n")]
    if grew:  # lines that are alike cannot then be told apart, which is the next test
        lines = [([*pieces, str(at)], end) for at, (pieces, end) in enumerate(lines)]
    with tempfile.TemporaryDirectory() as folder:
        root = write(Path(folder), {"a b.txt": encoded(lines, ["grow"] * len(lines), encoding, newline)})
        with rewriter("--root", root, "-s", "grow") as user:
            if by_hand:
                rows = user.as_text()
                plan = rows.plan(re.sub(rb"\bgrow\b", b"expand", rows.text))
            else:
                plan = user.replacing("grow", "expand")
                plan.take_in(["comments"])
            # Someone else changes some lines, and adds one, while the diff is on the screen.
            lines = [([*pieces, "theirs"] if at in touched else pieces, end) for at, (pieces, end) in enumerate(lines)]
            lines += [(["%", "new"], "\n")] * grew
            words = ["grow" if "theirs" in pieces or "new" in pieces else "expand" for pieces, _ in lines]
            before, after = (encoded(lines, each, encoding, newline) for each in (["grow"] * len(lines), words))
            write(root, {"a b.txt": before})
            if any("theirs" in pieces and any("%" in piece for piece in pieces) for pieces, _ in lines):
                with pytest.raises(XreftuiError, match="the line has changed since it was shown"):
                    user.apply(plan)
                assert read(root) == {"a b.txt": before}
            if diff := b"".join(diffs(plan)):  # which leaves out the lines that have changed
                git(root, "apply", stdin=diff)
            assert read(root) == {"a b.txt": after}
            write(root, {"a b.txt": before})
            report = user.apply(plan)
            assert (read(root), report.failures) == ({"a b.txt": after}, [])
            assert len(plan.left) == sum("theirs" in pieces and any("%" in p for p in pieces) for pieces, _ in lines)
            if report.written:
                user.undo()
            assert read(root) == {"a b.txt": before}


def test_a_line_that_slid_under_a_change_is_not_taken_for_it(tmp_path):
    write(tmp_path, {"a.c": b"a;\ngrow();\ngrow();\n"})
    with rewriter("--root", tmp_path, "-s", "grow") as user:
        plan = user.replacing("grow", "expand")
        plan.edits[0].taken = False
        write(tmp_path, {"a.c": b"new;\na;\ngrow();\ngrow();\n"})
        with pytest.raises(XreftuiError, match="lines have moved"):
            user.apply(plan)
    assert read(tmp_path) == {"a.c": b"new;\na;\ngrow();\ngrow();\n"}


def test_permissions_and_links_stay_and_nothing_outside_the_root_is_written(tmp_path):
    files = dict.fromkeys(["run.sh", "locked.c", "twice.c", "real.c", ".git/hook", "swapped/a.c"], b"grow\n")
    root, outside = write(tmp_path / "root", files), write(tmp_path / "outside", {"a.c": b"grow\n"})
    (root / "run.sh").chmod(0o751)
    (root / "locked.c").chmod(0o444)
    os.link(root / "twice.c", outside / "twice.c")
    (root / "link.c").symlink_to("real.c")
    (root / "away.c").symlink_to(outside / "a.c")
    listed = [*files, "link.c", "away.c", "../outside/a.c", outside / "a.c"]
    (tmp_path / "listing").write_text("".join(f"{path}:1:grow\n" for path in listed))
    with rewriter(tmp_path / "listing", "--root", root) as user:
        plan = user.replacing("grow", "expand")
        (root / "swapped").rename(root / "kept")
        (root / "swapped").symlink_to(outside)
        with pytest.raises(XreftuiError, match=r"swapped/a\.c: the file is not in the checkout"):
            user.apply(plan)
        next(edit for edit in plan.edits if edit.path == "swapped/a.c").taken = False
        user.apply(plan)
    assert {path for path, data in read(tmp_path).items() if data == b"expand\n"} == {
        "root/run.sh",
        "root/real.c",
        "root/link.c",
    }
    assert (root / ".git/hook").read_bytes() == b"grow\n"
    assert stat.S_IMODE((root / "run.sh").stat().st_mode) == 0o751 and (root / "link.c").is_symlink()
    left = {edit.path: edit.why_left for edit in plan.left}
    assert "read-only" in left["locked.c"] and "hard links" in left["twice.c"]
    assert "not in the checkout" in left["away.c"]


def test_a_letter_is_not_written_in_an_encoding_that_is_only_guessed(tmp_path):
    write(tmp_path, {"old.c": b"grow(); /* \xe9 */\n", "new.c": b"grow();\n"})
    with rewriter("--root", tmp_path, "-s", "grow") as user:
        assert "not UTF-8" in str(*user.replacing("grow", "größer").left)
        user.apply(user.replacing("grow", "élargir"))
    assert read(tmp_path) == {"old.c": b"\xe9largir(); /* \xe9 */\n", "new.c": "élargir();\n".encode()}


@pytest.mark.parametrize(
    ("edited", "wanted"),
    [
        (b"a:1:b.c:2:\tgrow(3) \r\n", b"grow(1)\r\n\tgrow(3)  \n"),
        (b"\xef\xbb\xbfa:1:b.c:2:x:2:y\n\na:1:b.c:1:", b"\r\nx:2:y  \n"),
        (b"", b"grow(1)\r\n\tgrow(2)  \n"),
    ],
)
def test_edited_rows_may_be_deleted_reordered_or_saved_differently(tmp_path, edited, wanted):
    write(tmp_path, {"a:1:b.c": b"grow(1)\r\n\tgrow(2)  \n"})
    with rewriter("--root", tmp_path, "-s", "grow") as user:
        rows = user.as_text()
        assert rows.text == b"a:1:b.c:1:grow(1)\na:1:b.c:2:\tgrow(2)\n"
        user.apply(rows.plan(edited))
    assert read(tmp_path) == {"a:1:b.c": wanted}


@pytest.mark.parametrize("second", [b"a.c:3:x", b"b.c:2:x", b"the rest of a row", b"a.c:1:again"])
def test_a_row_whose_place_was_altered_is_an_error(tmp_path, second):
    write(tmp_path, {"a.c": b"grow(1)\ngrow(2)\nend\n"})
    with rewriter("--root", tmp_path, "-s", "grow") as user, pytest.raises(MisplacedRowError, match="line 2 of"):
        user.as_text().plan(b"a.c:1:x\n" + second)
