import pytest
from ansible_collections.daxready.pmem.validation import build
from ansible_collections.daxready.pmem.validation.pmem_validate import geometry


@pytest.fixture(scope="session")
def program():
    """The built pmem-validate. Building it also puts the probe where the package looks for it in a checkout."""
    built = build.build("pmem-validate", build.ROOT / "build")
    if not (build.ROOT / build.PROBE).exists():
        build.build("pmem-validate", build.ROOT / "build", force=True)
    return built


@pytest.fixture
def pictured_mounts(monkeypatch):
    """A pictured node's mounts aren't on this machine. Returns a function that sets what they look like."""

    def look_like(**changes):
        shape = geometry.Geometry(free=1 << 30, stripe_unit=2 << 20)._replace(**changes)
        monkeypatch.setattr(geometry, "read", lambda *_: shape)

    look_like()
    return look_like
