"""A QEMU that is new enough for CXL. With QEMU 7.2, Linux finds no CXL device."""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

from .image import cache_directory
from .packages import made_once, run, unpack_command
from .qemu import HOST_QEMU

OLDEST_MAJOR_VERSION = 10  # the oldest that the lab's CXL node is known to run on
DEBIAN_RELEASE = "trixie"


def ensure_newer_qemu() -> list[str]:
    """The start of a command line: the host's QEMU if it will do, and otherwise Debian 13's, from the cache."""
    if _host_major_version() >= OLDEST_MAJOR_VERSION:
        return [HOST_QEMU]
    tree = made_once(cache_directory() / "qemu" / DEBIAN_RELEASE, _fetch)
    libraries = tree / "usr/lib/x86_64-linux-gnu"
    # With its own loader and libraries, it runs whatever the host's C library is.
    loader = [str(libraries / "ld-linux-x86-64.so.2"), "--inhibit-cache", "--library-path", str(libraries)]
    firmware = ["-L", str(tree / "usr/share/qemu"), "-L", str(tree / "usr/share/seabios")]
    return ["env", f"QEMU_MODULE_DIR={libraries / 'qemu'}", *loader, str(tree / "usr/bin" / HOST_QEMU), *firmware]


def _host_major_version() -> int:
    answer = subprocess.run([HOST_QEMU, "--version"], capture_output=True, text=True, check=False)
    version = re.search(r"version (\d+)\.", answer.stdout)
    return int(version[1]) if version else 0


def _fetch(tree: Path) -> None:
    print(f"lab: this host's QEMU is too old for CXL; fetching Debian {DEBIAN_RELEASE}'s, once", file=sys.stderr)
    run(*unpack_command("qemu-system-x86", DEBIAN_RELEASE, tree))
