"""Runs the real ipmctl on a simulated server, as an ordinary process on this machine."""

from __future__ import annotations

import os
import subprocess

from .programs import DEBIAN_RELEASES, ensure_ipmctl
from .server import Server

VERSIONS = tuple(DEBIAN_RELEASES)
_SECONDS = 120


def environment(server: Server, version: int = 3) -> dict[str, str]:
    """The variables with which `ipmctl` is that major version, on this server."""
    return {
        "PATH": f"{ensure_ipmctl(version) / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "OPTANE_SIM": str(server.folder),
    }


def ipmctl(server: Server, *words: str, version: int = 3, answer: str = "") -> subprocess.CompletedProcess[str]:
    """`answer` is its standard input."""
    return subprocess.run(
        [str(ensure_ipmctl(version) / "bin/ipmctl"), *words],
        input=answer,
        capture_output=True,
        text=True,
        cwd=server.folder / "host",  # ipmctl reads and writes files in its working directory
        env={**os.environ, "OPTANE_SIM": str(server.folder)},
        timeout=_SECONDS,
        check=False,
    )
