"""Programs that the lab takes from Debian's packages. They are unpacked in its cache, and nothing is installed."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
from pathlib import Path
from typing import Callable

from .image import LabError, mirrors_of


def made_once(directory: Path, make: Callable[[Path], None]) -> Path:
    """The directory appears only when `make` has filled it."""
    directory.parent.mkdir(parents=True, exist_ok=True)
    with directory.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not directory.exists():
            staging = directory.with_suffix(".partial")
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            make(staging)
            staging.rename(directory)
    return directory


def unpack_command(package: str, release: str, tree: Path) -> list[str]:
    """Unpacks a package and all that it needs. mmdebstrap runs an apt of its own, which checks Debian's signatures."""
    mode = "root" if os.geteuid() == 0 else "chrootless"
    unpack_only = ["--variant=extract", f"--mode={mode}", "--architectures=amd64"]
    return ["mmdebstrap", *unpack_only, f"--include={package}", release, str(tree), *mirrors_of(release)]


def run(*command: str) -> None:
    ended = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    if ended.returncode:
        ending = "\n".join(ended.stderr.splitlines()[-20:])
        raise LabError(f"`{' '.join(command)}` failed:\n{ending}")
