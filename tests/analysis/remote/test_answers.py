"""What each kind of server's answer holds, and what it says of what it lacks."""

import subprocess

import pytest

from tests.analysis.lsp.project import write
from tests.analysis.remote.asking import Answer, many_files
from tests.analysis.remote.conftest import SMALL
from tests.analysis.remote.stand_ins import KINDS
from tests.building import printed, xreftui
from tests.conftest import require
from xreftui.analysis.remote import opengrok, zoekt
from xreftui.analysis.remote.client import CONNECTIONS
from xreftui.model.question import Relation

each_kind = pytest.mark.parametrize("kind", KINDS)
EMPTY = {"resultCount": 0, "results": {}}
AWKWARD = {
    "garden/busy.c": b"void busy(void)\n{\n" + b"\tgrow(0);\n" * 25 + b"}\n",
    "garden/pairs.c": b"void pairs(void)\n{\n" + b"\tgrow(grow(0));\n" * 8 + b"}\n",
    "garden/late.c": b"void early(void) { grow(0); }\n"
    + b"/* filler */\n" * 90_000
    + b"void late(void) { grow(0); }\n",
    "garden/long.c": b"void wide(void)\n{\n\tgrow(" + b"1 + " * 60 + b"1);\n}\n",
    "garden/remark.c": b"/* Nothing here calls grow. */\n",
    "garden/capital.c": b"int GROW;\n",
    "garden/latin.c": b"void f(void)\r\n{\r\n\tgrow(0); /* caf\xe9 */\r\n}\r\n",
    "garden/a b (c)+#?%.c": b"void odd(void) { grow(0); }\n",
}


@each_kind
def test_the_rows_are_those_of_rg_with_the_functions_of_a_checkout(kind, serve, tmp_path):
    files = many_files(210) | AWKWARD | {"garden/pool.c": SMALL["garden/src/pool.c"]}
    root = write(tmp_path, files) / "garden"
    server = serve(kind, files, latency=0.002)

    def described(row):
        fields = ("line", "text", "qualified_function", "function_lines", "kind")
        return [row["path"].rpartition("/")[2], *(row[field] for field in fields)]

    rows = printed("--remote", server.url, "-s", "grow")
    assert sorted(map(described, rows)) == sorted(map(described, printed("--root", root, "-s", "grow")))
    by_rg = subprocess.check_output([require("rg"), "-nw", "grow", "."], cwd=root, encoding="latin-1").split("\n")[:-1]
    assert sorted("./{}:{}".format(*described(row)) for row in rows) == sorted(
        ":".join(line.split(":")[:2]) for line in by_rg
    )
    assert {row["answered_by"] for row in rows} == {server.url.split("/")[2]}
    fetches = [(request.route, str(request.body)) for request in server.requests if request.is_fetch]
    assert len(fetches) == len(set(fetches)) and 1 < server.busiest <= CONNECTIONS


def test_a_screen_gets_an_old_servers_ten_rows_at_once_and_the_rest_later(serve):
    server = serve("old", many_files(101) | AWKWARD)
    answer = Answer(server, patient=False)
    assert answer.places == Answer(server).places and not answer.blind_spots
    lines = [hit.line if hit.path.endswith("busy.c") else None for hit in answer.hits]
    assert [line for line in lines if line] == list(range(3, 28)) and lines.index(13) > lines.index(12) + 1


@each_kind
def test_other_relations_are_judged_from_the_text(kind, serve):
    shapes = b"struct Base { virtual int run(); };\nstruct Mid : Base {};\nstruct Leaf : Mid { int run(); };\n"
    server = serve(kind, SMALL | {"garden/shapes.cpp": shapes})
    assert Answer(server, "grow()", Relation.DEFINITIONS).places == [("pool.c", 2)]
    assert Answer(server, "Leaf::run", Relation.DECLARATIONS).places == [("shapes.cpp", 3)]
    assert Answer(server, "Base", Relation.DERIVED).places == [("shapes.cpp", 2)]
    assert Answer(server, "run", Relation.OVERRIDES).places == [("shapes.cpp", 3)]
    kinds = sorted(hit.kind.label for hit in Answer(server, "grow", Relation.RELATED).hits)
    assert kinds == ["call", "call", "comment", "definition"]


@each_kind
@pytest.mark.parametrize("name", ["AND", "operator[]", "a.*b+", "two words", 'say"(', "$price", "größe", "x\\y", "a/b"])
def test_a_name_stays_text(kind, name, serve):
    answer = Answer(serve(kind, {"garden/a.txt": f"aab\n {name} \n".encode()}), name)
    assert (answer.places, answer.error, answer.blind_spots) == ([("a.txt", 2)], None, [])


@pytest.mark.parametrize(("kind", "project"), [("old", "shed"), ("new", "shed"), ("zoekt", "team/shed")])
def test_a_project_narrows_the_answer_and_a_mistyped_one_is_an_error(kind, project, serve):
    server = serve(kind)
    assert Answer(server, projects=(project,)).places == [("tools.c", 3)]
    nothing = Answer(server, "fill", projects=(project,))
    assert (nothing.hits, nothing.error) == ([], None)
    for relation in (Relation.REFERENCES, Relation.DEFINITIONS):
        assert Answer(server, "grow", relation, projects=(project, "src")).error == "code has no project named src"
    for relation in ("references", "callers"):
        done = xreftui("--remote", server.url, "--project", "she", "-s", "grow", "--relation", relation, "--print=json")
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
        assert done.stderr.endswith("has no project named she\n")


@pytest.mark.parametrize("name", ["grow", "absent"])
def test_an_opengrok_with_no_projects_has_none_of_any_name(name, serve):
    server = serve()
    server.has_projects = False
    assert Answer(server, name, projects=("src",)).error == "code has no project named src"


def test_an_old_opengrok_with_no_projects_is_known_to_stop(serve):
    server = serve("old", many_files(130))
    server.has_projects = False
    answer = Answer(server)
    assert len(answer.hits) == 125 and "just 125 files" in answer.blind_spots[0]


def test_a_search_that_fails_quietly_part_way_says_how_far_it_got(serve, monkeypatch):
    monkeypatch.setattr(opengrok, "PAGE", 5)
    server = serve("new", many_files(12))
    server.fault = lambda request: request.query["start"] != ["0"] and request.reply(200, EMPTY)
    answer = Answer(server)
    assert (len(answer.hits), answer.blind_spots) == (5, ["code gave 5 of the 12 files that match, and then no more"])


def test_pages_without_end_are_bounded(serve, monkeypatch):
    monkeypatch.setattr(opengrok, "MOST_FILES", 3 * opengrok.PAGE)
    server, rows = serve(), [{"line": "<b>grow</b>", "lineNumber": str(n)} for n in range(1, 12)]
    server.fault = lambda request: request.reply(
        200, {"resultCount": 10**9, "results": {f"/p/{request.query['start']}": rows}}
    )
    answer = Answer(server)
    assert len(answer.hits) == 33 and "--project narrows it" in answer.blind_spots[0]


@pytest.mark.parametrize(
    ("counts", "said"),
    [
        ({"FileCount": 17}, "code held back 17 files that match"),
        ({"FilesSkipped": 36}, "code stopped at its limit with 36 files unsearched"),
        ({"ShardsSkipped": 1, "Crashes": 2}, "code skipped 1 shard and failed in 2 shards"),
    ],
)
def test_zoekts_counters_say_how_an_answer_is_cut(counts, said, serve):
    server = serve("zoekt")
    server.fault = lambda request: request.body and request.reply(200, {"Result": counts})
    assert Answer(server).blind_spots == [said]


def test_zoekt_is_sent_a_limit_and_reaching_it_is_said(serve, monkeypatch):
    monkeypatch.setattr(zoekt, "MOST_MATCHES", 10)
    said = ["code stopped at the limit of 10 matches, so narrow the search with --project"]
    assert Answer(serve("zoekt", many_files(9))).blind_spots == []
    cut = Answer(serve("zoekt", many_files(30)))
    assert (len(cut.hits), cut.blind_spots) == (11, said)
    assert Answer(serve("zoekt", {"garden/a.c": b"grow(grow(0));\n" * 5})).blind_spots == said


SKIPPED = {
    "garden/big.c": b"int size;\n" * 20,
    "garden/big.json": b'{"size": 1}\n' * 20,
    "garden/wide.C": "int size;\n".encode("utf-16"),
    "garden/logo.png": b"\0\1\2\3",
    "garden/__init__.py": b"\n",
    "garden/a.c": b"int size, binary, NOT, trigrams;\n",
    "shed/big.c": b"int size;\n" * 20,
}


@pytest.mark.parametrize("name", ["size", "binary", "NOT", "trigrams"])
def test_a_file_that_zoekt_skipped_is_no_row_but_a_blind_spot(name, serve):
    server = serve("zoekt", SKIPPED)
    server.largest_file = 100
    big, data, wide = (
        "team/garden/big.c is not indexed by code (exceeds the maximum size limit)",
        "team/garden/big.json is not indexed by code (exceeds the maximum size limit)",
        "team/garden/wide.C is not indexed by code (contains binary content)",
    )
    mentions = Answer(server, name, projects=("team/garden",))
    assert (mentions.places, mentions.blind_spots) == ([("a.c", 1)], [big, data, wide])
    definitions = Answer(server, name, Relation.DEFINITIONS, projects=("team/garden",))
    assert (definitions.places, definitions.blind_spots) == ([("a.c", 1)], [big, wide])


def test_finding_nothing_beside_such_a_file_says_so(serve):
    server = serve("zoekt", {"garden/big.c": b"int grow;\n" * 20})
    server.largest_file = 100
    done = xreftui("--remote", server.url, "-s", "grow", "--print", "json")
    assert not done.stdout and "may be incomplete: team/garden/big.c is not indexed" in done.stderr
    done = xreftui("--remote", server.url, "--at", "team/garden/big.c:1:5", "--print", "json")
    assert done.returncode == 2 and "has not indexed it" in done.stderr


@each_kind
def test_a_byte_order_mark_is_no_part_of_the_first_line(kind, serve, tmp_path):
    files = {"garden/a.c": b"\xef\xbb\xbfint grow(void);\r\n"}
    server, root = serve(kind, files), write(tmp_path, files) / "garden"
    for where in ((), ("--root", root)):
        (row,) = printed("--remote", server.url, *where, "-s", "grow")
        assert (row["text"], row["kind"], row["status"]) == ("int grow(void);", "declaration", "exact")


@pytest.mark.parametrize("relation", [Relation.REFERENCES, Relation.RELATED])
def test_files_that_cannot_be_fetched_keep_the_rows_of_the_page(relation, serve):
    server = serve("old", many_files(150))
    server.fault = lambda request: request.is_fetch and request.reply(200, b"<form>Sign in</form>", "text/html")
    answer = Answer(server, relation=relation)
    assert len(answer.hits) == 150 and sum(request.is_fetch for request in server.requests) < 20
    (warning,) = answer.blind_spots
    assert warning.startswith("150 files could not be fetched, so rows may be cut or missing") and "log in" in warning


def test_a_servers_paths_lead_nowhere(serve, tmp_path, private_home):
    server, row = serve(), [{"line": "<b>grow</b>();", "lineNumber": "1"}]
    paths = ["/../../admin", f"{tmp_path}/planted.c", "//127.0.0.1:1/a.c", "/p/\x1b[2J.c"]
    server.files[paths[1][1:]] = b"grow();\n"
    found = {"resultCount": 4, "results": dict.fromkeys(paths, row)}
    server.fault = lambda request: not request.is_fetch and request.reply(200, found)
    done = xreftui("--remote", server.url, "-s", "grow", "--print", "quickfix")
    assert len(done.stdout.splitlines()) == 4 and "\x1b" not in done.stdout + done.stderr
    assert all(
        one.route.startswith(("/source/raw/", "/source/api/")) and ".." not in one.route for one in server.requests
    )
    assert [file for folder in (tmp_path, private_home) for file in folder.rglob("*") if file.is_file()] == []


@pytest.mark.parametrize(("kind", "trips"), [("old", 1), ("new", 1), ("zoekt", 2)])
def test_the_first_rows_need_few_round_trips(kind, trips, serve):
    server = serve(kind, many_files(450))
    server.fault = lambda request: len(server.requests) > trips and request.reply(403)
    assert len(Answer(server, patient=False).hits) >= opengrok.PAGE


@each_kind
def test_callers_come_level_by_level_without_those_of_a_static_namesake(kind, serve):
    namesake = b"static int fill(void) { return 0; }\nint other(void) { return fill(); }\n"
    server = serve(kind, SMALL | {"shed/other.c": namesake, "shed/ops.c": b"struct ops ops = { .up = grow };\n"})
    rows = printed("--remote", server.url, "-s", "grow", "--relation", "callers", "--depth", "all")
    assert sorted((row["depth"], row["function"] or "", row["kind"], row["certainty"]) for row in rows) == [
        *((1, "", "reference", "possible"), (1, "fill", "call", "possible"), (1, "oil", "call", "possible")),
        (2, "start", "call", "certain"),
    ]


def test_callees_are_followed_by_the_servers_tags(serve, tmp_path):
    server = serve("new", SMALL | {"shed/main.c": b"int main(void)\n{\n\tstart();\n\tputs(0);\n}\n"})
    root = write(tmp_path / "mine", {"src/pool.c": b"\n" + SMALL["garden/src/pool.c"]})
    rows = printed("--remote", server.url, "--root", root, "-s", "main", "--relation", "callees", "--depth", "3")
    assert [(row["depth"], row["symbol"], row["current_line"]) for row in rows] == [
        *((1, "start", None), (1, "puts", None), (2, "fill", 16), (3, "grow", 11))
    ]


def test_at_takes_a_file_of_the_server_or_of_the_checkout(serve, tmp_path):
    server, root = serve(), write(tmp_path / "mine", {"a.c": "\toil();\n"})
    asking = ("--remote", server.url, "--relation", "definitions", "--at")
    assert [row["line"] for row in printed(*asking, "/garden/src/pool.c:10:14")] == [7]  # the parameter
    assert [row["function"] for row in printed(*asking, "a.c:1:2", cwd=root)] == ["oil"]


def test_a_name_that_is_common_in_another_case_is_not_sought_in_comments(serve, monkeypatch):
    monkeypatch.setattr(opengrok, "_MOST_OTHER_CASES", 5)
    answer = Answer(serve("new", SMALL | many_files(20)), "Grow")
    assert answer.places == [("pool.c", 9)] and "too many to search for it in comments" in answer.blind_spots[0]
