"""The one format for tests of meaning, in every language.

    #### callers: a method of a generic class
    == pool.py
    class Pool:
        def grow(self): ...          <@ grow
    == app.py
    def a(pool: Pool): pool.grow()   << grow
    def b(thing): thing.grow()       <? grow

A heading names the relation that is asked, and `== PATH` starts a file. Marks end a line, and are cut off it.

    <@ LABEL    the cursor is on the first occurrence in this line of the label's word, or with `<@2`, on the second
    << LABEL    the line is in the answer about LABEL, and is certain
    <? LABEL    it is in the answer, and is possible
    <~ LABEL    it is in the answer, and is possible by way of something else, which its `via` names

A label's word is its last, so `Pool.grow` and `other:grow` are two labels on a `grow`. A label with no cursor is asked
about as a name, as by `-s`. The whole answer is compared, so a line without a mark must not be in it, and a label that
has only a cursor must have an empty answer. The cursor's own line needs its mark like any other.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from xreftui.model.question import Place, Question, Relation

MARK = re.compile(r" +<([<?~]|@\d?) (\S+)(?=(?: +<(?:[<?~]|@\d?) \S+)* *$)", re.MULTILINE)
VERDICTS = {"<": "certain", "?": "possible", "~": "via"}


@dataclass
class Case:
    title: str
    files: dict[str, str]
    questions: dict[str, Question]  # by label
    expected: dict[str, dict[tuple[str, int], str]]  # by label, and by path and line


def read_cases(file: Path) -> list[Case]:
    _, *parts = re.split(r"^#### (\w+): (.*)\n", file.read_text(encoding="utf-8"), flags=re.MULTILINE)
    headed = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [_case(f"{file.stem}: {title}", Relation(relation), text) for relation, title, text in headed]


def all_cases() -> list[Case]:
    return [case for file in sorted(Path(__file__).parent.glob("cases/*.txt")) for case in read_cases(file)]


def _case(title, relation, text):
    _, *parts = re.split(r"^== (\S+)\n", text, flags=re.MULTILINE)
    marked = dict(zip(parts[::2], parts[1::2], strict=True))
    cursors, expected = {}, defaultdict(dict)
    for path, content in marked.items():
        for number, line in enumerate(content.split("\n"), 1):
            for sign, label in MARK.findall(line):
                if sign.startswith("@"):
                    cursors[label] = _cursor(relation, label, path, number, MARK.sub("", line), int(sign[1:] or 1))
                else:
                    expected[label][path, number] = VERDICTS[sign]
    questions = {label: Question((label,), relation) for label in expected} | cursors
    assert questions, f"{title} asks nothing"
    files = {path: MARK.sub("", content) for path, content in marked.items()}
    return Case(title, files, questions, {label: expected[label] for label in questions})


def _cursor(relation, label, path, number, line, which):
    word = re.findall(r"\w+", label)[-1]
    starts = [found.start() for found in re.finditer(rf"(?<!\w){word}(?!\w)", line)]
    return Question((word,), relation, Place(path, number, starts[which - 1] + 1))


def verdicts(rows):
    """By line, of (path, line, is_certain, via). A line with several rows has the surest."""
    ranked = sorted(rows, key=lambda row: (row[2], not row[3]))
    return {
        (path, line): "certain" if is_certain else "via" if via else "possible"
        for path, line, is_certain, via in ranked
    }
