import pytest
from ansible_collections.daxready.pmem.validation import build


@pytest.fixture(scope="session")
def program():
    """The built pmem-validate. Building it also puts the probe where the package looks for it in a checkout."""
    built = build.build("pmem-validate", build.ROOT / "build")
    if not (build.ROOT / build.PROBE).exists():
        build.build("pmem-validate", build.ROOT / "build", force=True)
    return built
