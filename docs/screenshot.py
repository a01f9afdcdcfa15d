"""Renews the README's picture from the running program: `python -m docs.screenshot`."""

import asyncio
import os
import re
import shutil
import tempfile
from pathlib import Path

from tests.ui.driving import browsing

DOCS = Path(__file__).resolve().parent


async def take(home: Path) -> str:
    os.chdir(shutil.copytree(DOCS.parent / "demo_data/src", home / "jobserver"))
    question = "-s", "Pool::grow", "--relation", "callers", "--depth", "3"
    async with browsing(*question, "--marks", home / "audit.marks", size=(124, 32)) as screen:
        await screen.press(*"jj", "space", "space")
        for _ in range(len(screen.browser.step.tree)):
            if "via" in screen.cursor:
                break
            await screen.press("j")
        return screen.app.export_screenshot(title=f"xreftui {' '.join(question)}", simplify=True)


with tempfile.TemporaryDirectory() as folder:
    os.environ["HOME"] = folder
    picture = asyncio.run(take(Path(folder)))
# Without the web font that it would fetch, the reader's own fixed-width font is used.
picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL).replace("Fira Code,", "Menlo, DejaVu Sans Mono,")
picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
(DOCS / "screenshot.svg").write_text(picture, "utf-8")
