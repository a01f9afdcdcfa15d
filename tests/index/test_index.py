import os
import random
import shutil
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.checkout.trees import tree
from xreftui.analysis.analysis import Analysis
from xreftui.checkout.paths.root import Checkout
from xreftui.index import folder, segment, survey, updating
from xreftui.index.index import Index
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Inquiry, Place, Question, Relation
from xreftui.source import source

FILES = {
    "lib/kiln.c": '/* heat */\nint heat(int a) { return cool("heat"); }\nstruct ops o = { .run = heat };\n',
    "lib/kiln.h": "struct A { virtual int heat(int); };\nstruct B : A {};\n",
    "lib/oven.cpp": "struct C : B { int heat(int) { return 0x1f; } };\nvoid idle() {}\n",
    "tool.py": "def cool():\n    heat()\n",
    "notes.txt": "heat and naïve\n",
    "image.bin": b"heat\0",
}
TEXTS = [*FILES.values(), "", "void cool(void) {\n\theat(2);\n}\n", "lib/\n", "*.c\n"]
QUESTIONS = [
    *(Question((name,), Relation.RELATED) for name in ("heat", "cool", "0x1f", "naïve")),
    Question(("heat",), Relation.DEFINITIONS, Place("lib/kiln.c", 3, 25)),
]


@pytest.fixture
def checkout(tmp_path):
    return tree(tmp_path / "tree", FILES)


@pytest.fixture
def index(checkout):
    with closing(Index(checkout)) as index:
        yield index


def hits(index, question=QUESTIONS[0], inquiry=None):
    return [hit for hits in Analysis(index).answer(question, inquiry or Inquiry()) for hit in hits]


def answers(index, inquiry=None):
    found = [hits(index, question, inquiry) for question in QUESTIONS]
    return [sorted((*hit[:6], hit.column, hit.detail) for hit in some) for some in found]


def by_search(checkout):
    with closing(Index(checkout)) as index:
        index._storage.close()  # so it has none
        return answers(index)


def functions(index, under="", inquiry=None):
    found = []
    for paths, table, names, texts in index.functions(under, inquiry or Inquiry()):
        start = 0
        for row, text in zip(table, texts.splitlines(), strict=True):
            found.append(
                (paths[row["file"]], int(row["line"]), names[start : (start := start + row["name_length"])], text)
            )
    return found


def built(checkout):
    with closing(Index(checkout)) as index:
        return index.build(Inquiry())


def test_a_question_builds_no_index_and_a_built_one_answers_with_no_parse(index, monkeypatch):
    searched = answers(index)
    assert {hit.answered_by for hit in hits(index)} == {"name"} and not index.exists()
    assert index.build(Inquiry())[:3] == (6, 6, 4)
    monkeypatch.setattr(source, "read_facts", None)
    monkeypatch.setattr(segment, "read_facts", lambda files, only: files and pytest.fail("a parse"))
    assert answers(index) == searched and all(searched)
    assert {hit.answered_by for hit in hits(index)} == {"index"}
    assert [hit.function.name for hits in Analysis(index).unreferenced("", Inquiry()) for hit in hits] == [
        "idle",
        "cool",
    ]


def test_functions_come_in_path_order_with_their_lines(index):
    assert functions(index, "lib") == [
        ("lib/kiln.c", 2, b"heat", b'int heat(int a) { return cool("heat"); }'),
        ("lib/oven.cpp", 1, b"C::heat", b"struct C : B { int heat(int) { return 0x1f; } };"),
        ("lib/oven.cpp", 2, b"idle", b"void idle() {}"),
    ]
    assert functions(index, "li") == []


def test_functions_stream_once_each_while_a_long_build_goes_on(tmp_path, monkeypatch):
    checkout = tree(tmp_path, {f"{at:03}.c": f"void f{at}(void) {{}}" for at in range(300)})
    monkeypatch.setattr(updating, "FEW", 10)
    with closing(Index(checkout)) as index:
        next(index.functions("", Inquiry(patient=False)))
        assert 0 < len(index._storage.use(lambda database: database.numbers)) < 300
        assert {hit.answered_by for hit in hits(index, Question(("f299",), Relation.REFERENCES))} == {"name"}
        progress = []
        streamed = functions(index, inquiry=Inquiry(progress=progress.append, patient=False))
        assert streamed == functions(index) and len(streamed) == 300
        assert progress[-2:] == ["indexing: 284 of 284 files", ""] and index.progress is None


def test_only_changed_files_are_read_again(checkout):
    built(checkout)
    file = checkout.root / "lib/kiln.c"
    before = file.stat()
    file.write_text(FILES["lib/kiln.c"].replace("heat", "warm"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    (checkout.root / "tool.py").unlink()
    assert built(checkout)[:3] == (5, 1, 3)
    assert built(checkout).read == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")
def test_with_a_watch_only_what_changed_is_looked_at(index, monkeypatch):
    index.start()
    index._background.join()
    if not index._updater.survey.wants_watch:
        pytest.skip("this file system cannot be watched")
    looked = []
    stamped = survey.Survey._stamped
    monkeypatch.setattr(survey.Survey, "_stamped", lambda self, paths: looked.extend(paths) or stamped(self, paths))
    (index.checkout.root / "tool.py").write_text("\n\nheat()")
    assert ("tool.py", 3) in [hit[:2] for hit in hits(index)]
    assert looked == ["tool.py"]


PATHS = st.sampled_from([*FILES, "lib/new.c", "app/deep/main.c", "app/a.py", ".ignore", "app/.ignore"])
STEPS = st.one_of(
    st.tuples(st.just("write"), PATHS, st.sampled_from(TEXTS)),
    st.tuples(st.just("rename"), PATHS | st.sampled_from(["lib", "app"]), PATHS | st.just("moved")),
    st.tuples(st.sampled_from(["delete", "kill", "restart"]), PATHS, st.integers(0, 3)),
)
KILLED = """
import os, sys
from pathlib import Path
from xreftui.index import database, index, updating
updating.SLOTS, left, learn = 1, int(sys.argv[2]), database.Database._learn
one = index.Index(index.Checkout(Path(sys.argv[1])))
one._storage.use(lambda database: None)
def dying(self, *arguments):  # inside the transaction that adds a segment
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
    learn(self, *arguments)
database.Database._learn = dying
one.build(index.Inquiry())
"""


def kill_while_building(root, segments):
    return subprocess.run([sys.executable, "-c", KILLED, root, str(segments)]).returncode


@settings(max_examples=8, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, min_size=3, max_size=7), st.booleans())
def test_after_any_edits_and_kills_the_index_answers_like_a_fresh_one_and_like_a_search(
    tmp_path_factory, monkeypatch, steps, watched
):
    monkeypatch.setattr(survey, "_UNSETTLED_SECONDS", 0.02)
    checkout = tree(tmp_path_factory.mktemp("tree"), FILES)
    root, index = checkout.root, None
    for action, path, argument in [("restart", "", 0), *steps]:
        if action == "write":
            if not (root / path).is_dir():
                tree(root, {path: argument})
        elif action == "rename":
            try:
                (root / argument).parent.mkdir(parents=True, exist_ok=True)
                (root / path).rename(root / argument)
            except OSError:
                continue
        elif action == "delete" and (root / path).is_file():
            (root / path).unlink()
        elif action == "kill":
            for file in root.rglob("*.c"):
                file.touch()
            assert kill_while_building(root, argument) in (0, -signal.SIGKILL)
        elif action == "restart":
            index and index.close()
            index = Index(checkout)
            index._updater.survey.wants_watch = watched
            index.build(Inquiry())
        warnings = []
        assert answers(index, Inquiry(warn=warnings.append)) == by_search(checkout)
        assert index.finder(Inquiry()).is_ready and not [warning for warning in warnings if "index" in warning]
    copy = Checkout(Path(shutil.copytree(root, tmp_path_factory.mktemp("copy") / "tree")))
    with closing(index), closing(Index(copy)) as fresh:
        assert (functions(index), answers(index)) == (functions(fresh), answers(fresh))


def test_a_killed_build_resumes_and_meanwhile_answers_are_whole(checkout, index):
    assert kill_while_building(checkout.root, 2) == -signal.SIGKILL
    assert answers(index) == by_search(checkout)
    assert index.build(Inquiry())[:2] == (6, 4)


def test_two_programs_build_one_index(tmp_path):
    checkout = tree(tmp_path, {f"{at}.py": f"def f{at}(): heat()" for at in range(600)})
    command = [sys.executable, "-m", "xreftui", "--root", tmp_path, "--functions", "--print", "quickfix"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(2)]
    outputs = [program.communicate()[0] for program in both]
    assert outputs[0] == outputs[1] and outputs[0].count(b"\n") == 600
    assert built(checkout)[:3] == (600, 0, 600)


@pytest.mark.parametrize("seed", range(12))
def test_damage_costs_a_rebuild_and_never_a_wrong_answer(checkout, seed):
    file = built(checkout).place / "index.sqlite"
    with closing(Index(checkout)) as index:
        expected = answers(index), functions(index)
    data, chance = bytearray(file.read_bytes()), random.Random(seed)
    used = [at for at, byte in enumerate(data) if byte]
    for at in chance.sample(used, 4 ** (seed % 6)):
        data[at] ^= chance.randrange(1, 256)
    file.write_bytes(data[: len(data) // 2] if seed == 6 else data)
    warnings = []
    with closing(Index(checkout)) as index:
        inquiry = Inquiry(warn=warnings.append)
        assert (answers(index, inquiry), functions(index, "", inquiry)) == expected
    assert seed % 6 < 5 or any("was damaged" in warning for warning in warnings)
    assert built(checkout)[:2] == (6, 0)


@pytest.mark.parametrize("fault", ["no folder", "full"])
def test_a_cache_that_takes_nothing_is_said_and_answers_stay_whole(checkout, index, monkeypatch, tmp_path, fault):
    if fault == "full":
        monkeypatch.setattr(folder, "MOST_BYTES", 140_000)
        tree(checkout.root, {"big.txt": " ".join(f"w{at}" for at in range(50_000))})
    else:
        index._storage.folder.path = checkout.root / "notes.txt" / "cache"
    warnings = []
    assert len(functions(index, inquiry=Inquiry(warn=warnings.append))) == 4
    assert len(warnings) == 1 and "the index cannot be kept in" in warnings[0]
    assert answers(index) == by_search(checkout)
    with pytest.raises(XreftuiError, match="cannot be kept"):
        index.build(Inquiry())


def test_indexes_of_vanished_checkouts_go_and_so_do_the_oldest_beyond_the_bound(tmp_path, monkeypatch):
    gone, old, in_use, new = (tree(tmp_path / name, FILES) for name in "abcd")
    figures = [built(checkout) for checkout in (gone, old, in_use)]
    shutil.rmtree(gone.root)
    places = [*(one.place for one in figures), built(new).place]
    assert [place.exists() for place in places] == [False, True, True, True]
    monkeypatch.setattr(folder, "MOST_BYTES", figures[0].size * 3 // 2)
    with closing(Index(in_use)) as index:
        hits(index)
        built(new)
    assert [place.exists() for place in places] == [False, False, True, True]


def test_many_small_updates_are_gathered_up(checkout, index, monkeypatch):
    monkeypatch.setattr(updating, "_SPARE_SEGMENTS", 5)
    index.build(Inquiry())
    for at in range(8):
        tree(checkout.root, {f"new{at}.c": "int heat;"})
        hits(index)
    assert len(index.segments()) > 8
    index.build(Inquiry())
    assert len(index.segments()) == 3 and answers(index) == by_search(checkout)


def test_a_file_too_large_to_index_is_searched(checkout, index, monkeypatch):
    monkeypatch.setattr(segment, "MAX_BYTES", 10)
    monkeypatch.setattr(updating, "imap", lambda work, jobs, *_: map(work, jobs))
    index.build(Inquiry())
    assert answers(index) == by_search(checkout)


def test_home_and_the_folders_above_it_are_not_indexed_unasked(private_home):
    for root in (private_home, private_home.parent):
        with closing(Index(Checkout(root))) as index:
            index.start()
            assert not index.may_build_unasked and not index.exists() and index._background is None
    assert Index(tree(private_home / "project", ["a.c"])).may_build_unasked


def test_a_fault_in_reading_one_file_costs_only_that_file_its_kinds(index, monkeypatch):
    def faulty(files, only):
        if any(path == "lib/kiln.c" for path, _ in files):
            raise IndexError
        return source.read_facts(files, only)

    monkeypatch.setattr(segment, "read_facts", faulty)
    monkeypatch.setattr(updating, "imap", lambda work, jobs, *_: map(work, jobs))
    index.build(Inquiry())
    spots = set()
    found = hits(index, inquiry=Inquiry(report_blind_spot=spots.add))
    assert {hit.path for hit in found if not hit.kind} == {"lib/kiln.c", "notes.txt"}
    assert {spot.path for spot in spots} == {"lib/kiln.c"}
