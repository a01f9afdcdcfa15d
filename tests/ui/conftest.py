import pytest

from tests.building import LOCKS


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def locks(tmp_path):
    (tmp_path / "locks.txt").write_text(LOCKS)
    return tmp_path / "locks.txt"
