import pytest
from adversary import first_release
from hypothesis.configuration import set_hypothesis_home_dir
from support.current_release import CurrentRelease


@pytest.fixture(autouse=True, scope="package")
def hypothesis_home(tmp_path_factory):
    """Hypothesis keeps caches in the working directory unless it is told otherwise."""
    set_hypothesis_home_dir(tmp_path_factory.mktemp("hypothesis"))


@pytest.fixture(scope="session")
def unpacked_first_release(tmp_path_factory):
    first_release.unpack(tmp_path_factory.mktemp("first-release"))


@pytest.fixture
def release(monkeypatch):
    return CurrentRelease().install(monkeypatch)


@pytest.fixture
def release_1_0_0(unpacked_first_release, monkeypatch):
    return first_release.FirstRelease().install(monkeypatch)
