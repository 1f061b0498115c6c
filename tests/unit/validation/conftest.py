import pytest
from ansible_collections.daxready.pmem.validation.pmem_validate import geometry


@pytest.fixture
def pictured_mounts(monkeypatch):
    """A pictured node's mounts aren't on this machine. Returns a function that sets what they look like."""

    def look_like(**changes):
        shape = geometry.Geometry(free=1 << 30, stripe_unit=2 << 20)._replace(**changes)
        monkeypatch.setattr(geometry, "read", lambda *_: shape)

    look_like()
    return look_like
