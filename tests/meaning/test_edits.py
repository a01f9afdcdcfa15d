"""After any edits, the answers are those of a fresh start."""

import random
import re
from contextlib import closing

import pytest

from tests.checkout.trees import tree
from tests.meaning.asking import catalog_of, resolver_of
from tests.meaning.marked import all_cases
from xreftui.analysis.analysis import Analysis
from xreftui.analysis.context import new_resolver
from xreftui.analysis.kept import goes_on
from xreftui.index.index import Index
from xreftui.model.languages import language_of
from xreftui.model.question import Inquiry, Question, Relation

CASES = all_cases()
WORD = re.compile(r"[A-Za-z_]\w*")


def with_other_word(files, path, rng):
    words = list(WORD.finditer(files[path]))
    if not words:
        return files
    old, new = rng.choice(words), rng.choice(words)[0]
    return files | {path: files[path][: old.start()] + new + files[path][old.end() :]}


def with_line_gone_or_doubled(files, path, rng):
    lines = files[path].split("\n")
    at = rng.randrange(len(lines))
    return files | {path: "\n".join([*lines[:at], *[lines[at]] * rng.choice([0, 2]), *lines[at + 1 :]])}


def with_file_moved(files, path, rng):
    folder = rng.choice(["", "moved/", *(other.rpartition("/")[0] + "/" for other in files if "/" in other)])
    return {folder + other.rpartition("/")[2] if other == path else other: text for other, text in files.items()}


def edited(files, rng):
    """A manifest is as likely to change as all the sources together."""
    manifests = [path for path in files if not language_of(path).grammar]
    path = rng.choice(manifests if manifests and rng.random() < 0.5 else sorted(files))
    edit = rng.choice([with_other_word] * 5 + [with_line_gone_or_doubled] * 2 + [with_file_moved])
    return edit(files, path, rng)


def meanings(resolver):
    """Of every use."""
    files = resolver.program.files_among(sorted(resolver.program.paths), "")
    return {
        (file.path, use.line, use.offset, use.name): (
            sorted(map(repr, meant.certain)),
            sorted(map(repr, meant.entities)),
        )
        for file in files
        for at, use in enumerate(file.uses)
        for meant in [resolver.resolve(file, at)]
    }


@pytest.mark.parametrize("case", CASES, ids=[case.title for case in CASES])
def test_a_kept_resolver_agrees_with_a_fresh_one(case):
    rng, files = random.Random(case.title), case.files
    kept = new_resolver(catalog := catalog_of(files))
    meanings(kept)
    for _ in range(4):
        before, catalog = catalog, catalog_of(files := edited(files, rng))
        if goes_on(kept, before, catalog):
            assert meanings(kept) == meanings(new_resolver(catalog)), files
        else:
            meanings(kept := new_resolver(catalog))


def answers(analysis, words):
    questions = (Question((word,), relation) for word in words for relation in (Relation.CALLERS, Relation.REFERENCES))
    return [
        sorted(
            (hit.path, hit.line, hit.detail.certainty or "")
            for hits in analysis.answer(question, Inquiry())
            for hit in hits
        )
        for question in questions
    ]


@pytest.mark.parametrize("case", random.Random(0).sample(CASES, 12), ids=lambda case: case.title)
def test_a_kept_index_agrees_with_a_fresh_one(case, tmp_path):
    rng, files = random.Random(case.title), case.files
    words = sorted({WORD.findall(label)[-1] for label in case.questions})
    with closing(Index(tree(tmp_path / "kept", files))) as index:
        kept = Analysis(index)
        answers(kept, words)
        for step in range(3):
            before, files = files, edited(files, rng)
            for path in before.keys() - files.keys():
                (tmp_path / "kept" / path).unlink()
            tree(tmp_path / "kept", dict(files.items() - before.items()))
            with closing(Index(tree(tmp_path / f"fresh{step}", files))) as fresh:
                assert answers(kept, words) == answers(Analysis(fresh), words), files


BODIES = {
    "py": (
        "class Pool:\n    def grow(self) -> int:\n        return BODY\n",
        "from pool import Pool\nPool().grow().real\n",
    ),
    "java": ("class Pool { int grow() { return BODY; } }", "class App { int run() { return new Pool().grow(); } }"),
    "go": ("package p\nfunc Grow() int { return BODY }", "package p\nfunc run() { Grow() }"),
    "ts": ("export function grow(): number { return BODY }", "import { grow } from './pool'\ngrow().toFixed()"),
    "c": ("int grow(void) { return BODY; }", "int grow(void);\nint run(void) { return grow(); }"),
}


@pytest.mark.parametrize("ending", BODIES)
def test_editing_a_body_resolves_no_other_file_again(ending):
    pool, app = BODIES[ending]
    before, after = (
        {f"pool.{ending}": pool.replace("BODY", body), f"app.{ending}": app} for body in ("1", "(2 +\n 3)")
    )
    resolver = resolver_of(before)
    meanings(resolver)
    assert goes_on(resolver, resolver.program.catalog, catalog_of(after))
    computed, file = resolver.stack.computed, resolver.program.file(f"app.{ending}")
    grown = [resolver.resolve(file, at).certain for at in file.syntax.using("grow") or file.syntax.using("Grow")]
    assert all(grown) and grown and resolver.stack.computed == computed
