import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from xreftui.runtime.files import DRAFT_SUFFIX, is_within, replacing, stamp


def write(path, data):
    with replacing(path, durable=True) as file:
        file.write(data)


def test_the_link_the_permissions_and_the_owner_stay(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o751)
    if os.geteuid() == 0:
        os.chown(real, 12, 34)
    link.symlink_to("real")
    before = real.stat()
    write(link, b"new")
    after = real.stat()
    assert link.is_symlink() and real.read_text() == "new"
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    write(tmp_path / "a", b"old")
    with pytest.raises(KeyError), replacing(tmp_path / "a") as file:
        file.write(b"half")
        raise KeyError
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "old"}


def test_the_next_write_clears_what_a_kill_left(tmp_path):
    code = "import os, sys, xreftui.runtime.files as f\nwith f.replacing(sys.argv[1]): os.kill(os.getpid(), 9)"
    subprocess.run([sys.executable, "-c", code, tmp_path / "a"])
    assert os.listdir(tmp_path) == [f".a{DRAFT_SUFFIX}"]
    write(tmp_path / "a", b"new")
    assert os.listdir(tmp_path) == ["a"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_in_the_drafts_place_is_not_written_through(tmp_path, link):
    (tmp_path / "other").write_text("kept")
    link(tmp_path / "other", tmp_path / f".a{DRAFT_SUFFIX}")
    write(tmp_path / "a", b"new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"a": "new", "other": "kept"}


def test_writers_at_once_never_mix(tmp_path):
    file = tmp_path / ("é" * 127)

    def write_and_read(number):
        with replacing(file) as out:
            for _ in range(4):
                out.write(bytes([number]) * 10_000)
        data = file.read_bytes()
        return len(data), len(set(data))

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(write_and_read, range(200))) == {(40_000, 1)}
    assert list(tmp_path.iterdir()) == [file]


def test_only_a_regular_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(OSError, match="Not a regular file"):
        write(tmp_path / "fifo", b"")


def test_a_stamp_tells_a_replacement_of_the_same_size_and_time(tmp_path):
    file = tmp_path / "a"
    assert stamp(file) is None
    write(file, b"old")
    before = stamp(file)
    write(file, b"new")
    os.utime(file, ns=(0, before.modified_ns))
    assert stamp(file) == stamp(file) != before


def test_a_folder_is_the_same_under_another_spelling(tmp_path, monkeypatch):
    """As where case is ignored: both spellings lead to the folder, and neither is resolved to the other."""
    (tmp_path / "project/bin").mkdir(parents=True)
    (tmp_path / "other").mkdir()
    if not (tmp_path / "Project").exists():
        (tmp_path / "Project").symlink_to("project")
        monkeypatch.setattr(os.path, "realpath", os.path.abspath)
    assert is_within(tmp_path / "Project/bin/git", tmp_path / "project")
    assert not is_within(tmp_path / "other/bin/git", tmp_path / "project")
