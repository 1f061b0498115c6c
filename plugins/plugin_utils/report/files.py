"""The report's directory."""

from __future__ import annotations

import hashlib
import json
import os
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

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
    directory.mkdir(parents=True, exist_ok=True)
    try:
        _write_files(fleet, directory)
    except BaseException:
        # An earlier run's page must not pass for this one's.
        for name in (PAGE, _JUNIT):
            with suppress(OSError):
                (directory / name).unlink()
        raise


def _write_files(fleet: Fleet, directory: Path) -> None:
    stems = {outcome.host: file_stem(outcome.host) for outcome in fleet.outcomes}
    # Worst first, so that a run cut short here has already withdrawn the certificates that no longer hold.
    for outcome in fleet.outcomes:
        _replace(directory / f"{stems[outcome.host]}.json", json.dumps(outcome.document(fleet.time), indent=2) + "\n")
    _replace(directory / _JUNIT, render_junit(fleet))
    _replace(directory / PAGE, render_page(fleet, stems))


def _replace(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8")
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
