import pytest
from provisioning.machine import Machine


@pytest.fixture
def new_machine(monkeypatch):
    return lambda *regions, **options: Machine(*regions, **options).install(monkeypatch)


@pytest.fixture
def machine(new_machine):
    """Two sockets, each with an empty labelled region of 64 GiB."""
    return new_machine()
