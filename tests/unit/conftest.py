import os
from pathlib import Path

import pytest


@pytest.fixture
def captures():
    """Output of ndctl and ipmctl from real Optane machines, kept outside the repository."""
    directory = os.environ.get("DAXREADY_CAPTURES")
    if not directory:
        pytest.skip("DAXREADY_CAPTURES is not set")
    return Path(directory)
