"""Every file that git tracks is searched, in the same way by ripgrep, the built-in search and the index."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from tests.checkout.trees import git, tree
from tests.conftest import require
from xreftui.checkout.paths.root import Checkout
from xreftui.checkout.paths.search import files_with
from xreftui.index.index import Index
from xreftui.index.survey import Survey
from xreftui.model.question import Inquiry

HIT = "grow()\n"
NEVER = threading.Event()
NOBODY = 65534


def repository(top, names, ignored="", *init_options):
    """It tracks each of `names`, whatever the `ignored` lines say."""
    tree(top, dict.fromkeys(names, HIT) | {".gitignore": ignored})
    git(top, "init", "-q", *init_options)
    git(top, "add", "-Af")
    git(top, "commit", "-qm", "all")
    return top


def add_untracked(top, *names):
    tree(top, dict.fromkeys(names, HIT))


@pytest.fixture
def only_on_path(tmp_path_factory, monkeypatch):
    programs = {name: require(name) for name in ("git", "rg")}

    def set_path(*names):
        folder = tmp_path_factory.mktemp("bin")
        for name in names:
            (folder / name).symlink_to(programs[name])
        monkeypatch.setenv("PATH", str(folder))

    return set_path


@pytest.fixture
def searched(only_on_path, monkeypatch):
    """The files with the word, on which all three ways of searching must agree."""

    def search_in_each_way(root):
        usual_path = os.environ["PATH"]
        only_on_path("git")
        built_in = list(files_with(Checkout(root), ["grow"], NEVER))
        monkeypatch.setenv("PATH", usual_path)
        assert list(files_with(Checkout(root), ["grow"], NEVER)) == built_in
        with closing(Index(Checkout(root))) as index:
            index.build(Inquiry())
            assert index.files_by_word(["grow"]) == [set(built_in)]
        return built_in

    return search_in_each_way


def blind_spots(root):
    survey = Survey(root)
    survey.refresh()
    assert survey.blind_spots == Checkout(root).blind_spots()
    return [str(spot) for spot in survey.blind_spots]


def test_tracked_files_are_searched_though_hidden_or_ignored(tmp_path, searched):
    tracked = [".env", ".github/scripts/a.py", ".venv/kept.py", "gen/deep/b.py", "lib/c.py", "lib/d.gen.py", "no/e.py"]
    repository(tmp_path, tracked, "gen/\n*.gen.py\n")
    tree(tmp_path, {".ignore": "no/\n", "gen/.gitignore": "!*\n"})
    add_untracked(tmp_path, "gen/x.py", "gen/deep/x.py", "gen/more/x.py", "lib/x.gen.py", "no/x.py", ".venv/x.py")
    assert searched(tmp_path) == tracked
    assert searched(tmp_path / "lib") == ["c.py", "d.gen.py"]
    assert Checkout(tmp_path).files("gen/deep") == ["gen/deep/b.py"]
    assert Checkout(tmp_path).files("gen/more") == []
    assert blind_spots(tmp_path) == []


def test_hidden_source_is_searched_before_it_is_added_but_not_what_tools_keep(tmp_path, searched):
    repository(tmp_path, ["a.py"], ".ignored/\n")
    add_untracked(tmp_path, ".ci/run", ".ci/b.py", ".hook.py", ".ignored/x.py", ".env", ".a.py.swp", ".git/x.py")
    add_untracked(tmp_path, ".venv/x.py", ".py312/pyvenv.cfg", ".py312/x.py", ".checks/CACHEDIR.TAG", ".checks/x.py")
    git(tmp_path, "worktree", "add", "-q", ".worktrees/other")
    assert searched(tmp_path) == [".ci/b.py", ".ci/run", ".hook.py", "a.py"]


def test_in_a_repository_of_dotfiles_only_the_tracked_hidden_files_are_searched(private_home, searched):
    repository(private_home, [".bashrc"], "cache/\n")
    add_untracked(private_home, ".local/lib/x.py")
    assert searched(private_home) == [".bashrc"]


def test_submodules_nested_repositories_and_work_trees_go_by_their_own_lists(tmp_path, searched):
    inner = repository(tmp_path / "inner", ["gen/a.py"], "gen/\n")
    top = repository(tmp_path / "top", ["gen/b.py"], "gen/\nvendor/\n")
    git(top, "worktree", "add", "-q", tmp_path / "linked")
    git(top, "submodule", "add", "-q", "-f", inner, "vendor/module")
    git(top, "clone", "-q", inner, "nested")
    git(top, "clone", "-q", inner, "vendor/ignored")
    add_untracked(top, "nested/gen/x.py", "vendor/module/gen/x.py")
    assert searched(top) == ["gen/b.py", "nested/gen/a.py", "vendor/module/gen/a.py"]
    assert searched(tmp_path / "linked") == ["gen/b.py"]
    assert blind_spots(top) == []
    git(top, "submodule", "deinit", "-q", "-f", "vendor/module")
    assert blind_spots(top) == ["vendor/module is a submodule that is not checked out"]
    assert blind_spots(top / "gen") == []


def test_any_form_of_gits_index_and_any_name_is_read(tmp_path, searched):
    names = sorted(f"gen/{name}.py" for name in ("a\tb", "new\nline", "é", os.fsdecode(b"\xe9"), '"q"'))
    repository(tmp_path, names, "gen/\n", "--object-format=sha256")
    git(tmp_path, "update-index", "--index-version=4", "--split-index")
    assert searched(tmp_path) == names


@pytest.mark.parametrize("form", ["--sparse-index", "--no-sparse-index"])
def test_a_sparse_checkout_is_a_blind_spot(tmp_path, form):
    repository(tmp_path, ["app/a.py", "app/b.py", "lib/c.py"])
    git(tmp_path, "update-index", "--skip-worktree", "lib/c.py")
    assert blind_spots(tmp_path) == []
    git(tmp_path, "sparse-checkout", "set", "--cone", form, "lib")
    assert blind_spots(tmp_path) == ["the checkout is sparse, and lacks 2 files such as app/a.py"]
    assert blind_spots(tmp_path / "lib") == []


def test_without_gits_list_there_is_a_blind_spot(tmp_path, only_on_path):
    forced = repository(tmp_path, [".ci/a.py", "gen/a.py"], "gen/")
    only_on_path()
    assert Checkout(forced).files() == [".ci/a.py"]
    assert blind_spots(forced) == ["the checkout may track files that were not searched (git is not on PATH)"]
    only_on_path("git")
    assert blind_spots(forced) == []
    (forced / ".git/index").write_bytes(b"damaged" * 20)
    (spot,) = blind_spots(forced)
    assert spot.startswith("the checkout may track files that were not searched (git says: ")


def test_listing_the_files_runs_nothing_that_the_repository_configures(tmp_path):
    origin = repository(tmp_path / "origin", ["gen/a.py", "far/away/b.py"], "gen/\n")
    git(origin, "config", "uploadpack.allowFilter", "true")
    top, witness, program = tmp_path / "top", tmp_path / "ran", tmp_path / "program"
    git(tmp_path, "clone", "-q", "--filter=tree:0", f"file://{origin}", top)
    git(top, "sparse-checkout", "set", "--sparse-index", "gen")
    program.write_text(f"#!/bin/sh\n: >{witness}\n")
    program.chmod(0o755)
    for hook in ("post-index-change", "fsmonitor-watchman"):
        shutil.copy(program, top / ".git/hooks" / hook)
    git(top, "config", "protocol.file.allow", "always")
    for setting in ("remote.origin.uploadpack", "core.pager", "pager.ls-files", "core.fsmonitor"):
        git(top, "config", setting, program)
    assert "gen/a.py" in Checkout(top).files()
    shutil.rmtree(top / ".git/objects/pack")  # so that git would have to fetch the trees
    (top / ".git/index").touch()
    assert blind_spots(top) and not witness.exists()


def test_a_hooks_variables_do_not_lead_to_another_repository(tmp_path, monkeypatch):
    top, other = repository(tmp_path / "top", ["gen/a.py"], "gen/\n"), repository(tmp_path / "other", ["b.py"])
    monkeypatch.setenv("GIT_DIR", str(other / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / ".git/index"))
    assert Checkout(top).files() == [".gitignore", "gen/a.py"]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files away")
def test_another_users_repository_is_listed(tmp_path, searched):
    repository(tmp_path, ["gen/a.py"], "gen/\n")
    for path in (tmp_path, *tmp_path.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    assert searched(tmp_path) == ["gen/a.py"]


@pytest.mark.parametrize("watched", [True, False])
def test_the_survey_follows_what_git_tracks(tmp_path, monkeypatch, watched):
    monkeypatch.setattr("xreftui.index.survey._UNSETTLED_SECONDS", -1)
    repository(tmp_path, [".env"], "gen/\n")
    add_untracked(tmp_path, "gen/a.py")
    with closing(Survey(tmp_path)) as survey:
        survey.wants_watch = watched

        def surveyed():
            survey.refresh()
            return {path: stamp for path, stamp in survey.stamps.items() if path != ".gitignore"}

        assert list(surveyed()) == [".env"]
        git(tmp_path, "add", "-f", "gen/a.py")
        added = surveyed()
        assert list(added) == [".env", "gen/a.py"]
        (tmp_path / "gen/a.py").write_text("edited\n")
        git(tmp_path, "add", "-f", "gen/a.py")
        paths = survey.layout.paths
        assert surveyed()["gen/a.py"] != added["gen/a.py"] and survey.layout.paths is paths  # with no new walk
        (tmp_path / ".env").unlink()
        assert list(surveyed()) == ["gen/a.py"]
        add_untracked(tmp_path, ".env", ".new.py")
        assert list(surveyed()) == [".env", ".new.py", "gen/a.py"]
        git(tmp_path, "rm", "-qf", "--cached", "gen/a.py")
        assert list(surveyed()) == [".env", ".new.py"]


@pytest.mark.parametrize("programs", [(), ("rg",)])
def test_what_may_not_be_read_is_not_passed_over_in_silence(tmp_path, only_on_path, programs):
    tree(tmp_path, dict.fromkeys(["a.py", "b.py", "listed/c.py", "shut/d.py", "out/e.py"], HIT) | {".ignore": "out/"})
    code = "import sys, threading, pathlib; from xreftui.checkout.paths import root, search\n"
    code += "checkout = root.Checkout(pathlib.Path(sys.argv[1]))\n"
    code += "print(*search.files_with(checkout, ['grow'], threading.Event()), *checkout.blind_spots(), sep='\\n')"
    as_a_user = [require("setpriv"), "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    only_on_path(*programs)
    modes = {"b.py": 0, "listed": 0o400, "shut": 0, "out": 0}
    for name, mode in modes.items():
        (tmp_path / name).chmod(mode)
    lines = subprocess.check_output([*as_a_user, sys.executable, "-c", code, tmp_path], text=True).splitlines()
    for name in modes:
        (tmp_path / name).chmod(0o700)
    assert lines == ["a.py", "b.py", *(f"{name}/ cannot be read (permission denied)" for name in ("listed", "shut"))]
