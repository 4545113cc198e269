import pytest


@pytest.fixture(scope="session")
def common_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def compiled_once(common_cache, monkeypatch):
    """Tests that differ only in their course's files share their builds."""
    monkeypatch.setenv("WARPGRADE_CACHE", str(common_cache))
