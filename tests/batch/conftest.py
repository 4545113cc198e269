import pytest
from small_course import FILES


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def course(submission, shared_cache, monkeypatch):
    """A course folder that a test may change. Builds are shared between tests."""
    monkeypatch.setenv("WARPGRADE_CACHE", str(shared_cache))
    return submission(FILES)
