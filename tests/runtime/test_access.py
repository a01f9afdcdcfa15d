"""A file that is replaced is open to exactly those who could open it before."""

import ctypes
import ctypes.util
import errno
import os
import stat
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import xattr

from xreftui.runtime import access
from xreftui.runtime.files import DRAFT_SUFFIX, replacing

ME, OTHER, TEAM, STRANGERS = 1201, 1202, 1301, 1302
ACCESS_LIST, DEFAULT_LIST = "system.posix_acl_access", "system.posix_acl_default"
# The imports come first: the other user may be unable to read the interpreter's own files.
REPLACE_AS_ME = f"""
import os, sys, xreftui.runtime.access
from xreftui.runtime.files import replacing
os.setgroups([{TEAM}]); os.setgid({ME}); os.setuid({ME})
try:
    with replacing(sys.argv[1]) as file:
        file.write(b"new")
except OSError as error:
    print(error.strerror)
"""


def access_list(reader):
    """As Linux stores `u::rw, u:READER:r, g::r, m::r, o::-`."""
    entries = [(0x01, 6, -1), (0x02, 4, reader), (0x04, 4, -1), (0x10, 4, -1), (0x20, 0, -1)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


def set_attribute(path, name, value):
    try:
        xattr.setxattr(path, name, value)
    except OSError as error:
        if error.errno != errno.ENOTSUP:
            raise
        pytest.skip(f"this file system has no {name}")


def rights(path):
    status = os.stat(path)
    attributes = {name: xattr.getxattr(path, name) for name in xattr.listxattr(path)}
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode), attributes


def replace(path):
    with replacing(path) as file:
        file.write(b"new")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    (tmp_path / "a").chmod(0o640)
    return tmp_path / "a"


@pytest.fixture
def shared_file():
    """In a folder that everyone may write."""
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        os.chmod(folder, 0o777)
        Path(folder, "a").write_bytes(b"old")
        yield Path(folder, "a")


def refusal_to_me(file):
    done = subprocess.run([sys.executable, "-c", REPLACE_AS_ME, file], capture_output=True, text=True, check=True)
    return done.stdout


def test_extended_attributes_stay(file):
    set_attribute(file, "user.origin", b"\0binary")
    set_attribute(file, "user.empty", b"")
    before = rights(file)
    replace(file)
    assert (file.read_bytes(), rights(file)) == (b"new", before)


@pytest.mark.skipif(sys.platform != "linux", reason="access lists are set as Linux stores them")
@pytest.mark.parametrize("has_own_list", [False, True])
def test_the_folders_default_access_list_opens_neither_the_file_nor_its_draft(file, has_own_list):
    set_attribute(file.parent, DEFAULT_LIST, access_list(OTHER))
    if has_own_list:
        set_attribute(file, ACCESS_LIST, access_list(ME))
    before = rights(file)
    with replacing(file):
        _, _, mode, attributes = rights(file.with_name(f".a{DRAFT_SUFFIX}"))
        assert mode & ~0o640 == 0 and attributes == before[3]
    assert rights(file) == before


@pytest.mark.skipif(not ctypes.util.find_library("acl"), reason="libacl is not installed")
@pytest.mark.parametrize("has_own_list", [False, True])
def test_the_calls_that_macos_needs_copy_an_access_list(file, has_own_list):
    """Linux's libacl has the same POSIX.1e calls as the C library of macOS."""
    if has_own_list:
        set_attribute(file, ACCESS_LIST, access_list(ME))
    set_attribute(file.parent, DEFAULT_LIST, access_list(OTHER))
    library = ctypes.CDLL(ctypes.util.find_library("acl"), use_errno=True)
    with open(file) as source, open(file.with_name("draft"), "w") as draft:
        access.copy_access_list(library, source.fileno(), draft.fileno())
    assert rights(draft.name) == rights(file)


@pytest.mark.parametrize(
    ("owner", "group", "mode", "cause"),
    [
        (OTHER, TEAM, 0o644, "you may not write the file"),
        (OTHER, TEAM, 0o664, "another user's"),
        (OTHER, TEAM, 0o4777, "another user's"),
        (ME, TEAM, 0o464, "you may not write the file"),
        (ME, TEAM, 0o444, "read-only"),
        (ME, STRANGERS, 0o660, "would lose its group"),
    ],
)
def test_a_file_whose_rights_would_change_is_refused(shared_file, owner, group, mode, cause):
    os.chown(shared_file, owner, group)
    shared_file.chmod(mode)
    before = rights(shared_file)
    assert cause in refusal_to_me(shared_file)
    assert (shared_file.read_bytes(), rights(shared_file), os.listdir(shared_file.parent)) == (b"old", before, ["a"])


@pytest.mark.parametrize("mode", [0o640, 0o6750])
def test_my_file_keeps_its_group_and_its_mode(shared_file, mode):
    os.chown(shared_file, ME, TEAM)
    shared_file.chmod(mode)
    assert refusal_to_me(shared_file) == ""
    assert (shared_file.read_bytes(), rights(shared_file)[:3]) == (b"new", (ME, TEAM, mode))


def test_a_folder_that_i_may_not_write_is_named_as_the_cause(shared_file):
    os.chown(shared_file, ME, TEAM)
    shared_file.parent.chmod(0o755)
    assert "its folder is not writable" in refusal_to_me(shared_file)
