import pytest

from tests.review.project import Project


@pytest.fixture
def path(tmp_path):
    return tmp_path / "audit.marks"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
