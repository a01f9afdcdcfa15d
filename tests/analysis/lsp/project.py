"""Small projects for a language server to read, and ways to ask about them."""

import json
import time
from pathlib import Path

from xreftui.analysis.lsp.trust import trust
from xreftui.model.question import Inquiry, Place, Question


def add_compile_commands(root, folder=".", trusted=True):
    """Write `folder`/compile_commands.json for every C and C++ file under `root`, and allow clangd there."""
    root = Path(root)
    compilers = {".c": ["cc"], ".cpp": ["c++", "-std=c++17"]}
    commands = [
        {"directory": str(root), "file": str(file), "arguments": [*compilers[file.suffix], "-c", str(file)]}
        for file in sorted(root.rglob("*"))
        if file.suffix in compilers
    ]
    (root / folder).mkdir(exist_ok=True)
    (root / folder / "compile_commands.json").write_text(json.dumps(commands, ensure_ascii=False))
    if trusted:
        trust(root)


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def place_of(root, path, context, name):
    """Where `name` stands within the first `context` in that file."""
    text = (root / path).read_bytes().decode("utf-8-sig", "replace")
    before = text[: text.index(context) + context.index(name)]
    return Place(path, before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


class Answer:
    """All that one question gave."""

    def __init__(self, answerer, name, relation, place=None, **inquiry):
        self.warnings, self.progress, unseen = [], [], set()
        listeners = {"warn": self.warnings.append, "progress": self.progress.append, "report_blind_spot": unseen.add}
        self.files = list(answerer.answer(Question((name,), relation, place), Inquiry(**listeners | inquiry)))
        self.blind_spots = sorted(map(str, unseen))
        self.hits = [hit for hits in self.files for hit in hits]
        self.lines = [f"{hit.path}:{hit.line} {hit.kind.label}" for hit in self.hits]
        self.places = [(hit.line, hit.column, hit.detail.certainty) for hit in self.hits]
        self.texts = [(hit.kind.label, hit.text.strip().decode("latin-1")) for hit in self.hits]


def until(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return value
