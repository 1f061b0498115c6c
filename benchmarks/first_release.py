"""Release 1.0.0, which the benchmarks measure beside this checkout."""

from __future__ import annotations

from pathlib import Path

from .provisioning_speed import output_of

COMMIT = "b27fd98"


def unpack(directory: Path) -> Path:
    """From git, so it needs a clone with the history."""
    archive, release = directory / "release.tar", directory / "release"
    release.mkdir()
    output_of("git", "archive", "--output", str(archive), COMMIT)
    output_of("tar", "-xf", str(archive), "-C", str(release))
    return release
