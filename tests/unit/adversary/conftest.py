import io
import subprocess
import sys
import tarfile
from pathlib import Path
from types import ModuleType

import pytest
from adversary import first_release, second_release
from adversary.this_release import ThisRelease
from hypothesis.configuration import set_hypothesis_home_dir

CHECKOUT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True, scope="package")
def hypothesis_home(tmp_path_factory):
    """Hypothesis keeps caches in the working directory unless it is told otherwise."""
    set_hypothesis_home_dir(tmp_path_factory.mktemp("hypothesis"))


def _unpack(commit, name, directory):
    """Makes a release's node code, from git's history, importable under a name."""
    archived = subprocess.run(["git", "archive", commit, "plugins/module_utils"], cwd=CHECKOUT, capture_output=True)
    assert not archived.returncode, f"This test needs commit {commit}. Run `git fetch --unshallow`. {archived.stderr}"
    with tarfile.open(fileobj=io.BytesIO(archived.stdout)) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (directory / member.name).parent.mkdir(parents=True, exist_ok=True)
            (directory / member.name).write_bytes(archive.extractfile(member).read())
    package = sys.modules[name] = ModuleType(name)
    package.__path__ = [str(directory / "plugins/module_utils")]


@pytest.fixture(scope="session")
def old_releases(tmp_path_factory):
    for old in (first_release, second_release):
        _unpack(old.COMMIT, old.PACKAGE, tmp_path_factory.mktemp(old.PACKAGE))


@pytest.fixture
def release(monkeypatch):
    return ThisRelease().install(monkeypatch)


@pytest.fixture
def release_1_0_0(old_releases, monkeypatch):
    return first_release.FirstRelease().install(monkeypatch)


@pytest.fixture
def release_1_1_0(old_releases, monkeypatch):
    return second_release.SecondRelease().install(monkeypatch)
