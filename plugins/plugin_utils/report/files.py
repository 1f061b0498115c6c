"""The report's directory."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from .. import controller_files
from .fleet import Fleet
from .junit import render_junit
from .page import render_page

PAGE = "index.html"
_JUNIT = "junit.xml"
_LONGEST_STEM = 200


def file_stem(host: str) -> str:
    """An ordinary host name as it is; any other, escaped so that it is one visible file and no other host's."""
    stem = quote(host, safe="", errors="surrogatepass")
    if stem.startswith("."):
        stem = "%2E" + stem[1:]
    if len(stem) > _LONGEST_STEM:
        stem = f"{stem[: _LONGEST_STEM - 17]}+{hashlib.sha256(stem.encode()).hexdigest()[:16]}"
    return stem


def write_report(fleet: Fleet, directory: Path) -> None:
    """Files of hosts outside this run are left as they are."""
    try:
        _write_files(fleet, directory)
    except BaseException:
        # An earlier run's page must not pass for this one's.
        for name in (PAGE, _JUNIT):
            with suppress(OSError):
                controller_files.remove(directory / name)
        raise


def _write_files(fleet: Fleet, directory: Path) -> None:
    stems = {outcome.host: file_stem(outcome.host) for outcome in fleet.outcomes}
    # Worst first, so that a run cut short here has already withdrawn the certificates that no longer hold.
    for outcome in fleet.outcomes:
        controller_files.write(
            directory / f"{stems[outcome.host]}.json", json.dumps(outcome.document(fleet.time), indent=2) + "\n"
        )
    controller_files.write(directory / _JUNIT, render_junit(fleet))
    controller_files.write(directory / PAGE, render_page(fleet, stems))
