import os

import pytest

from tests.checkout.trees import tree
from xreftui.checkout.paths.root import Checkout, default_root

FILES = [
    "Makefile",
    "inode.c",
    "main.c",
    "src/a.c",
    "src/b.c",
    "src/main.c",
    "fs/b/inode.c",
    "b/inode.c",
    "include/io.h",
]


@pytest.fixture
def checkout(tmp_path):
    return tree(tmp_path / "tree", FILES)


def resolved(checkout, *paths):
    checkout.learn(paths)
    return [checkout.resolve(path) for path in paths]


def test_only_regular_files_inside_the_root_are_read(tmp_path):
    checkout = tree(tmp_path / "tree", {"src/a.c": "inside"})
    tree(tmp_path / "tree-two", {"a.c": "outside"})
    (checkout.root / "out.c").symlink_to(tmp_path / "tree-two/a.c")
    (checkout.root / "out").symlink_to(tmp_path / "tree-two")
    (checkout.root / "loop").symlink_to("loop")
    (checkout.root / "in.c").symlink_to("src/a.c")
    os.mkfifo(checkout.root / "fifo")
    assert checkout.read("src/a.c") == checkout.read("in.c") == b"inside"
    assert checkout.absolute("src/../src/a.c") == checkout.root / "src/a.c"
    for name in ("../tree-two/a.c", f"{tmp_path}/tree-two/a.c", "out.c", "out/a.c", "loop", "fifo", "src", "", "a\0b"):
        assert (checkout.read(name), checkout.absolute(name)) == (None, None), name


@pytest.mark.parametrize("learn", [True, False])
@pytest.mark.parametrize(
    "listed",
    [
        "src/a.c",
        "./src//a.c",
        "/src/a.c",
        "/project/src/a.c",
        "/home/build/work/project/src/a.c",
        "project/src/a.c",
        "C:\\src\\a.c",
        "C:\\work\\project\\src\\a.c",
        "src\\a.c",
        ".\\src\\a.c",
        "HEAD:src/a.c",
        "origin/main:src/a.c",
        "../src/a.c",
        "../../tree/src/a.c",
        "include/../src/a.c",
        "{root}/src/a.c",
    ],
)
def test_a_listed_path_finds_its_file(checkout, listed, learn):
    listed = listed.format(root=checkout.root)
    assert (resolved(checkout, listed)[0] if learn else checkout.resolve(listed)) == "src/a.c"


@pytest.mark.parametrize("listed", ["HEAD:main.c", "/project/main.c", "C:\\work\\main.c", "../main.c"])
def test_a_file_at_the_top_is_found_behind_a_plain_prefix(checkout, listed):
    assert resolved(checkout, listed) == ["main.c"]


@pytest.mark.parametrize("name", ["a:b.c", "a\\b.c", "two words/é.c", "+q.c"])
def test_an_odd_name_is_taken_as_it_is(tmp_path, name):
    assert resolved(tree(tmp_path, [name, "b.c"]), name) == [name]


@pytest.mark.parametrize("prefix", ["", "/proj/", "C:/proj/", "HEAD:", "{root}/"])
@pytest.mark.parametrize("gone", ["fs/a/inode.c", "fs/inode.c", "src/b/inode.c", "old/lib/inode.c"])
@pytest.mark.parametrize("company", [[], ["src/a.c", "src/b.c"]])
def test_a_deleted_file_is_not_taken_for_a_namesake(checkout, prefix, gone, company):
    prefix = prefix.format(root=checkout.root)
    assert resolved(checkout, *(prefix + path for path in [gone, *company])) == [None, *company]


def test_a_later_lot_of_deleted_files_does_not_undo_the_prefix(checkout):
    checkout.learn(["/proj/src/a.c"])
    assert resolved(checkout, "/proj/old/inode.c", "/proj/old/main.c") == [None, None]


def test_another_project_on_the_server_is_not_this_one(checkout):
    assert resolved(checkout, "/one/src/a.c", "/one/src/b.c", "/two/Makefile") == ["src/a.c", "src/b.c", None]


def test_a_real_file_elsewhere_is_not_its_namesake(checkout, tmp_path):
    tree(tmp_path / "usr", ["include/io.h"])
    assert resolved(checkout, "src/a.c", f"{tmp_path}/usr/include/io.h") == ["src/a.c", None]


def test_listings_of_several_kinds_share_a_checkout(checkout):
    assert resolved(checkout, "/proj/src/a.c", "src/b.c", "HEAD:main.c") == ["src/a.c", "src/b.c", "main.c"]


def test_paths_may_start_from_the_current_directory(checkout, monkeypatch):
    monkeypatch.chdir(checkout.root / "src")
    found = resolved(Checkout(checkout.root), "a.c", "b.c", "main.c", "../include/io.h", "inode.c")
    assert found == ["src/a.c", "src/b.c", "src/main.c", "include/io.h", None]


def test_files_lists_a_folder_or_one_file(checkout):
    assert checkout.files() == sorted(FILES, key=lambda path: path.split("/"))
    assert checkout.files("./fs/") == ["fs/b/inode.c"]
    assert checkout.files("src/a.c") == ["src/a.c"]
    assert checkout.files("..") == checkout.files("missing") == []


def test_the_default_root_is_the_first_folder_that_holds_the_paths(checkout, tmp_path, monkeypatch):
    top, saved = checkout.root, tree(tmp_path / "saved", ["lib/z.c", "a.c"]).root
    (top / ".git").mkdir()
    monkeypatch.chdir(top / "src")
    assert default_root(["a.c"], saved) == top / "src"
    assert default_root(["src/a.c", "include/io.h"], saved) == top
    assert default_root(["/project/include/io.h"], saved) == top
    assert default_root(["a.c", "../main.c"], saved) == top
    assert default_root(["lib/z.c"], saved) == saved
    assert default_root(["nowhere.c"], saved) is None
    assert default_root([], saved) == top


def test_a_listing_with_no_paths_has_no_root_outside_a_repository(checkout, monkeypatch):
    monkeypatch.chdir(checkout.root)
    assert default_root([], checkout.root) is None


def test_one_namesake_does_not_make_a_folder_the_root(checkout, monkeypatch):
    monkeypatch.chdir(checkout.root)
    assert default_root(["/other/Makefile", "/other/x.c", "/other/lib/y.c"], None) is None
