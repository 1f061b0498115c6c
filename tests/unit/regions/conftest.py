import pytest
from optane_server import Server


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Two sockets of six modules, fresh from the factory."""
    return Server(monkeypatch, tmp_path)
