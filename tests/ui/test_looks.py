"""Whole screens as text. After a deliberate change, renew them with RENEW_SNAPSHOTS=1."""

import os
import time
from pathlib import Path

import pytest

from tests.ui.driving import browsing
from xreftui.model.reference import Signature
from xreftui.review.location import MarksFiles


@pytest.mark.parametrize(
    ("name", "size", "keys"),
    [
        ("start", (80, 24), []),
        ("filtered", (80, 24), [*"/pool has:grow"]),
        ("marked", (132, 32), ["enter", "space", "space", "!", "c", *"check this", "enter"]),
    ],
)
async def test_the_screen_looks_as_it_did(demo, name, size, keys, monkeypatch):
    monkeypatch.setenv("HOME", str(demo.parent))
    monkeypatch.setattr(MarksFiles, "sign", lambda _: Signature("dev", f"2026-03-02T09:30:{time.time()}"))
    async with browsing(demo / "grow.opengrok.txt", "--marks", "marks.txt", size=size) as screen:
        await screen.press(*keys)
        snapshot = Path(__file__).parent / "snapshots" / f"{name}.txt"
        if os.environ.get("RENEW_SNAPSHOTS"):
            snapshot.write_text(screen.text + "\n", "utf-8")
        await screen.until(snapshot.read_text("utf-8")[:-1])
        assert screen.text + "\n" == snapshot.read_text("utf-8")
