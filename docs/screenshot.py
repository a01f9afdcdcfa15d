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
    demo = shutil.copytree(DOCS.parent / "demo_data", home / "jobserver")
    os.chdir(demo)
    source = Path("src/pool.cpp")  # edited since the listing was made, so that some rows have moved
    source.write_text(
        source.read_text().replace("bool Pool::grow() {", "// Grows as far as it can.\nbool Pool::grow() {")
    )
    async with browsing("grow.opengrok.txt", "--marks", "audit.marks", size=(128, 36)) as screen:
        await screen.press("enter", *["space"] * 5, "!", "c", *"retries without a limit?", "enter", *"jjjjjj")
        return screen.app.export_screenshot(title="xreftui grow.opengrok.txt", simplify=True)


with tempfile.TemporaryDirectory() as folder:
    os.environ["HOME"] = folder
    picture = asyncio.run(take(Path(folder)))
# Without the web font that it would fetch, the reader's own fixed-width font is used.
picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL).replace("Fira Code,", "Menlo, DejaVu Sans Mono,")
picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
(DOCS / "screenshot.svg").write_text(picture, "utf-8")
