"""Finds the program on the controller, and builds it if need be."""

from __future__ import annotations

import os
from pathlib import Path

from ...validation import build, sources
from . import run_notes


def fingerprint() -> str:
    return str(run_notes.once("fingerprint", sources.fingerprint))


def find(needs_probe: bool = True) -> Path:
    """Raises BuildError. Provisioning needs no probe, and so no C compiler."""
    own, without_probe = sources.ROOT / "build", run_notes.path("without-probe")
    cache = Path(
        os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "daxready/programs", fingerprint()[:16]
    )
    for directory in (own, cache) if needs_probe else (own, cache, without_probe):
        if build.is_built(directory, fingerprint()):
            return directory / build.NAMES[0]
    places = [path for path in (own / "work" / "lock", own / "work", own) if path.exists()] or [sources.ROOT]
    try:
        return build.build(own if all(os.access(place, os.W_OK) for place in places) else cache)
    except (build.BuildError, OSError) as error:
        if needs_probe:
            raise build.BuildError(f"pmem-validate could not be built on the controller. {error}") from None
    return build.build(without_probe, with_probe=False)
