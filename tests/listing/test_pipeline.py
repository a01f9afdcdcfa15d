import gzip

import psutil
import pytest

from tests.listing.reading import rows_of
from xreftui.listing import stream
from xreftui.listing.offload import pipeline, standby
from xreftui.listing.parser import Parser
from xreftui.listing.report import ListingError
from xreftui.listing.sources import CommandSource, FileSource, Reading
from xreftui.listing.stream import FIRST_CHUNK
from xreftui.model.errors import XreftuiError

ROWS = b"".join(
    b"src/f%d.c fn%d %d grow(%d);\n" % (n // 50, n // 7, n + 1, n) + b"what?\n" * (n % 400 == 9) for n in range(3000)
)


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(pipeline, "CORES", 2)
    monkeypatch.setattr(pipeline, "LARGE", 100)
    monkeypatch.setattr(stream, "FIRST_CHUNK", 200)


def read(source):
    parser, reading, rows = Parser(), Reading(), []
    try:
        for batches in pipeline.parse_chunks(source.chunks(reading), reading, parser):
            rows += rows_of(batches)
    except XreftuiError as error:
        rows.append(str(error))
    return rows, parser.report, bool(reading.stream and reading.stream.handed_over)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    "data",
    [ROWS, ROWS[:-1], gzip.compress(ROWS), gzip.compress(ROWS)[:-2000], b"Some words.\n" * 900],
    ids=["plain", "no last newline", "gzip", "cut gzip", "prose"],
)
def test_a_second_process_gives_the_same_rows_report_and_errors(data, piped, tmp_path, monkeypatch):
    (tmp_path / "in").write_bytes(data)
    source = CommandSource(f"dd bs=999 status=none <{tmp_path}/in") if piped else FileSource(tmp_path / "in")
    *there, moved = read(source)
    monkeypatch.setattr(pipeline, "CORES", 1)
    assert moved and there[0] and (*there, False) == read(source)


@pytest.mark.parametrize("meanwhile", ["nothing", "rewritten", "another file", "another format"])
def test_a_process_that_began_on_a_file_is_used_only_if_that_is_what_is_read(meanwhile, tmp_path, monkeypatch):
    data = ROWS * 3  # several chunks, since the process has the usual size for them
    for name, value in (("CORES", 2), ("LARGE", 100)):
        monkeypatch.setattr(standby, name, value)
    monkeypatch.setattr(stream, "FIRST_CHUNK", FIRST_CHUNK)
    for name in ("in", "other"):
        (tmp_path / name).write_bytes(data.replace(b"grow", b"trim") if name == "other" else data)
    first = tmp_path / ("other" if meanwhile == "another file" else "in")
    standby.prepare_for([str(first)], "grep" if meanwhile == "another format" else None)
    if meanwhile == "rewritten":
        (tmp_path / "other").replace(tmp_path / "in")
    started, begin = [], standby.ParserProcess
    monkeypatch.setattr(standby, "ParserProcess", lambda: started.append(1) or begin())
    *there, moved = read(FileSource(tmp_path / "in"))
    monkeypatch.setattr(pipeline, "CORES", 1)
    assert moved and bool(started) == (meanwhile != "nothing")
    assert len(there[0]) == 9000 and (*there, False) == read(FileSource(tmp_path / "in"))


def test_a_command_s_failure_is_still_told(tmp_path):
    (tmp_path / "in").write_bytes(ROWS)
    rows, _, moved = read(CommandSource(f"cat {tmp_path}/in; exit 3"))
    assert moved and (len(rows), rows[-1]) == (3001, "the command failed with status 3")


def test_a_second_process_that_dies_is_an_error_and_no_hang():
    reading = Reading()
    chunks = CommandSource("yes 'a.c:1:grow();' | head -n 99; exec sleep 600").chunks(reading)
    batches = pipeline.parse_chunks(chunks, reading, Parser())
    next(batches)
    (other,) = (child for child in psutil.Process().children() if "offload.process" in " ".join(child.cmdline()))
    other.kill()
    with pytest.raises(ListingError, match="ended early"):
        list(batches)
    chunks.close()


def test_where_no_process_can_start_parsing_goes_on_here(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.executable", "/nonesuch")
    (tmp_path / "in").write_bytes(ROWS)
    rows, _, moved = read(FileSource(tmp_path / "in"))
    assert (len(rows), moved) == (3000, False)
