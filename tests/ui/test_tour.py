"""Each stop of the demo's tour shows what the help says of it."""

from tests.ui.driving import browsing


async def test_the_tour_can_be_followed_from_start_to_end():
    async with browsing("--demo") as screen:
        await screen.press("?")
        assert "A tour of the demo" in screen.text
        await screen.press("escape", "/", *"'to_stream", "enter", "(")
        await screen.until("log_line? via sink.emit")
        await screen.press("ctrl+o", "S", *"SlowAlert.describe", "enter")
        await screen.until("not known: the class of the `Alert` at run time")
        await screen.press("S", *"Job", "enter")
        await screen.press("{")
        assert "Derived classes" in screen.text and "RetryJob" in screen.text and "} bases" in screen.text
        await screen.press("S", *"Panel.render", "enter")
        await screen.press("%", *"draw", "enter")
        await screen.until("panel.draw()")
