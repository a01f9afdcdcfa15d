import pytest

from tests.browse.keys import using
from xreftui.browse.keyboard import COMMANDS
from xreftui.browse.pages import help_page
from xreftui.model.reference import Mark
from xreftui.outline.groups import Grouping


@pytest.fixture
def listing(demo):
    return demo / "mutex_lock.cscope.txt"


async def test_keys_filter_mark_follow_and_quit_with_no_screen(listing):
    async with using(listing) as user:
        await user.press(*"/countreq", "enter", "!")
        assert (user.reference.function, user.reference.mark) == ("countRequest", Mark.FLAGGED)
        await user.press("r")
        assert user.step.question.names == ("ConnectionTable::countRequest",)
        await user.press("ctrl+o", "q")
        assert (user.step.query_text, user.status) == ("countreq", 0)


@pytest.mark.parametrize("typed", ["regroup", "group by", "regrup"])
async def test_the_palette_finds_a_command_by_its_name_or_its_help_and_runs_it(listing, typed):
    async with using(listing) as user:
        await user.press(":")
        assert len(user.browser.dialog.rows) == len(COMMANDS)
        await user.press(*typed, "enter")
        assert user.step.criteria.grouping is Grouping.FILE and not user.browser.is_asking


@pytest.mark.parametrize("keys", [[*"zzzz", "enter"], [*"quit", "escape"]])
async def test_the_palette_can_be_left_with_nothing_done(listing, keys):
    async with using(listing) as user:
        await user.press(":", *keys)
        assert (user.status, user.browser.is_asking) == (None, False)


async def test_a_key_of_the_users_wins_over_the_palettes(listing, private_home):
    (private_home / "config/xreftui").mkdir(parents=True)
    (private_home / "config/xreftui/config.toml").write_text('[keys]\nquit = ":"\n')
    async with using(listing) as user:
        await user.press(":")
        assert user.status == 0


async def test_the_footer_offers_only_what_applies(listing):
    async with using(listing) as user:
        assert {"back", "definition"}.isdisjoint(user.keyboard.hints())
        await user.press("enter", "d")
        assert {"back", "definition"} <= user.keyboard.hints().keys()


def test_long_words_in_the_help_leave_its_second_column_straight():
    page = help_page({"Some": [("x", "far too many words " * 9), ("y", "few")]}, 200)
    assert len({sum(len(text) for text, _ in line) for line in page}) == 1
    assert "".join(text for line in page for text, _ in line).count("far") == 9
