import threading

import pytest

from xreftui.runtime import pace


@pytest.fixture
def busy_screen(monkeypatch):
    monkeypatch.setattr(pace, "_screen_idle", threading.Event())
    monkeypatch.setattr(pace.ScreenSelector, "woke_at", 0.0)
    with pace.ScreenSelector() as selector:
        selector.select(0.001)
        yield selector


def test_background_work_waits_until_the_screen_is_idle(busy_screen, monkeypatch):
    monkeypatch.setattr(pace, "FRAME_SECONDS", 3600)
    worker = threading.Thread(target=pace.let_screen_finish, daemon=True)
    worker.start()
    busy_screen.select(0)  # a poll, with more to do
    worker.join(0.05)
    assert worker.is_alive()
    for _ in range(1000):
        if worker.is_alive():
            busy_screen.select(0.01)
    assert not worker.is_alive()


def test_a_screen_that_stays_busy_holds_nothing_up(busy_screen):
    worker = threading.Thread(target=pace.let_screen_finish, daemon=True)
    worker.start()
    worker.join(60)
    assert not worker.is_alive()
