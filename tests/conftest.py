import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each run of the command would compile the package again

PROJECT = Path(__file__).parent.parent
DEMO = PROJECT / "demo_data"


def require(program):
    """The path of `program`. Without it the test is skipped, except in CI, which installs them all."""
    if path := shutil.which(program):
        return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep each test away from the user's marks, cache, config and editor."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for name in ("STATE", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{name}_HOME", str(home / name.lower()))
    for name in ("VISUAL", "EDITOR", "NO_COLOR", "TMUX", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture
def llvm_listings():
    """Real listings that quote LLVM, and so live outside the project."""
    folder = PROJECT.parent / "shared" / "listings" / "llvm"
    if not folder.is_dir():
        pytest.skip("the LLVM listings are not beside this checkout")
    return folder


@pytest.fixture
def demo(tmp_path):
    """A copy of the demo that a test may change."""
    return Path(shutil.copytree(DEMO, tmp_path / "demo"))
