import pytest
from browser import running_browser
from small_course import FILES


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    with running_browser(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture
def course(submission, shared_cache, monkeypatch):
    """A course folder that a test may change. Builds are shared between tests."""
    monkeypatch.setenv("WARPGRADE_CACHE", str(shared_cache))
    return submission(FILES)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def words(course, out):
    return lambda source, *more: [
        "batch",
        source,
        "--out",
        out,
        "--assignment",
        course,
        "--device",
        "cpu",
        *more,
    ]


@pytest.fixture
def batch(warpgrade, words):
    def call(source, *more, status=0, **options):
        result = warpgrade(*words(source, *more), **options)
        assert result.returncode == status, result.stdout + result.stderr
        assert "Traceback" not in result.stderr
        return result.stdout + result.stderr

    return call
