from hypothesis import given
from hypothesis import strategies as st

from xreftui.ui.terminal.pastes import END, START, Input, PasteSplitter

PIECES = st.lists(st.sampled_from(["\x1b", "[", "2", "0", "1", "~", "q", "\r", "\x1b[A", "\x1b[20"]), max_size=12)
TEXT = PIECES.map("".join).filter(lambda text: START not in text and END not in text)


def split(reads):
    """`reads` are texts, and between them seconds of silence."""
    splitter, now, found = PasteSplitter(), 0.0, []
    for read in [*reads, 5]:
        text, now = (read, now) if isinstance(read, str) else ("", now + read)
        found += splitter.feed(text, now)
    return found


def keys(found):
    return "".join(piece.text for piece in found if not piece.pasted)


@given(TEXT, TEXT, TEXT, st.sets(st.integers(0, 60)))
def test_keys_and_a_paste_are_told_apart_however_they_are_split(before, text, after, cuts):
    whole = before + START + text + END + after + "j"
    bounds = sorted({0, 999, *cuts})
    found = split(whole[low:high] for low, high in zip(bounds, bounds[1:], strict=False))  # noqa: RUF007
    at = found.index(Input(text, True))
    assert (keys(found[:at]), keys(found[at:])) == (before, after + "j")


@given(TEXT)
def test_at_a_crawl_only_the_opening_escape_can_pass_for_a_key(text):
    found = split(step for character in START + text + END for step in (character, 0.05))
    assert found == [Input("\x1b"), Input(text, True)]


def test_escape_and_a_bracket_typed_by_hand_are_keys():
    assert split(["\x1b", 0.03, "[", 0.1, "j"]) == [Input("\x1b"), Input("["), Input("j")]


def test_brackets_in_the_text_let_no_key_out():
    assert split([f"{START}a{END}q", 0.01, f"{START}b{END}"]) == [Input("aqb", True)]


def test_ctrl_c_ends_a_paste_that_is_never_closed():
    assert split([START + "a", "\x03", 2, "q", 2, "\x03"]) == [Input("\x03")]
