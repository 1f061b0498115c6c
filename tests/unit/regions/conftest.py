import pytest
from optane_server import PAIR, Server

from lab.optane.host import VERSIONS


@pytest.fixture(params=[pytest.param(each, marks=pytest.mark.slow) for each in VERSIONS], ids="ipmctl{}".format)
def version(request):
    return request.param


@pytest.fixture
def build(monkeypatch, tmp_path, version):
    """Makes a server fresh from the factory, from each socket's module sizes and the platform's settings."""
    return lambda *sockets, **settings: Server(monkeypatch, tmp_path, version, *sockets, **settings)


@pytest.fixture
def server(build):
    """Two sockets of two modules, with so little DRAM that half of them can be in Memory Mode."""
    return build(PAIR, PAIR, dram_gib=5)
