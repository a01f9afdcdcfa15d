"""A file is told from a stream by what it is, and not by the folder that it lies in."""

import os
import tempfile
from pathlib import Path

import pytest

from tests.building import printed, xreftui
from xreftui.listing.sources import FileSource, PipeSource, Reading, is_named_file, open_sources

LISTING = b"a.c:1:go();\n"


@pytest.fixture
def file_under_dev():
    if not os.access("/dev/shm", os.W_OK):
        pytest.skip("there is no /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        Path(folder, "hits.txt").write_bytes(LISTING)
        yield Path(folder, "hits.txt")


def test_a_regular_file_under_dev_is_a_file(file_under_dev):
    (source,) = open_sources([str(file_under_dev)])
    assert (type(source), source.name, source.file) == (FileSource, "hits.txt", file_under_dev)


def test_a_marks_file_under_dev_reopens_its_review(file_under_dev):
    marks = file_under_dev.with_name("audit.marks")
    assert xreftui(file_under_dev, "--marks", marks, "--mark", "flagged", cwd=marks.parent).returncode == 0
    assert [(row["text"], row["mark"]) for row in printed(marks, cwd=marks.parent)] == [("go();", "flagged")]


def test_a_descriptor_is_a_stream_by_any_name(tmp_path, monkeypatch):
    (tmp_path / "hits.txt").write_bytes(LISTING)
    monkeypatch.chdir(tmp_path)
    with open("hits.txt", "rb") as file:
        os.symlink(f"/dev/fd/{file.fileno()}", "descriptor")
        os.symlink("hits.txt", "link")
        os.mkfifo("pipe")
        names = ["hits.txt", "link", "descriptor", f"/dev/fd/{file.fileno()}", "pipe", "/dev/null", ".", "absent"]
        assert list(filter(is_named_file, names)) == ["hits.txt", "link"]
        (source,) = open_sources(["descriptor"])
    assert (type(source), b"".join(source.chunks(Reading()))) == (PipeSource, LISTING)
