import pytest
from cxl.cards import Card
from cxl.cxl_machine import CxlMachine, CxlRelease
from hypothesis.configuration import set_hypothesis_home_dir
from support.formats import GIB

pytest.register_assert_rewrite("cxl.oracle", "cxl.stories")


@pytest.fixture(autouse=True, scope="package")
def hypothesis_home(tmp_path_factory):
    """Hypothesis keeps caches in the working directory unless it is told otherwise."""
    set_hypothesis_home_dir(tmp_path_factory.mktemp("hypothesis"))


@pytest.fixture
def release(monkeypatch):
    return CxlRelease().install(monkeypatch)


@pytest.fixture
def new_machine(release):
    """Persistent devices 1 to 3 on one bridge and 4 on another, where the volatile 8 and 9 are too."""

    def make(cards=None, **options):
        volatile = [Card(serial, 0, 8 * GIB, "port2") for serial in (8, 9)]
        usual = [Card(1), Card(2), Card(3), Card(4, bridge="port2"), *volatile]
        return CxlMachine(release, usual if cards is None else cards, **options)

    return make


@pytest.fixture
def machine(new_machine):
    return new_machine()
