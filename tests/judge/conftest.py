import pytest


@pytest.fixture(autouse=True)
def compiled_once(common_cache, monkeypatch, request):
    """The tests share their builds, unless they look into the cache."""
    if not request.node.get_closest_marker("own_cache"):
        monkeypatch.setenv("WARPGRADE_CACHE", str(common_cache))
